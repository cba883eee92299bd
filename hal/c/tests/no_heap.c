// The linker sends every allocation of the library here.
#include <stdio.h>
#include <stdlib.h>

#define FORBID(name)                           \
    void __wrap_##name(void) {                 \
        fputs(#name " was called\n", stderr);  \
        abort();                               \
    }

FORBID(malloc)
FORBID(calloc)
FORBID(realloc)
FORBID(posix_memalign)
