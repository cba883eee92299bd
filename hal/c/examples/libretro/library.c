// The shared library for `tickstep sim --game`. The ROM is the file of `--assets`.
#include "core.h"

#include <stdio.h>
#include <stdlib.h>

const tickstep_game *tickstep_describe(tickstep_bytes assets) {
    const char *path = getenv("LIBRETRO_CORE");
    if (!path) fputs("set LIBRETRO_CORE to the path of a core\n", stderr);
    return path ? core_open(path, assets) : NULL;
}
