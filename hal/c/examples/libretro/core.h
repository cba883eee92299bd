// A libretro core with its ROM as a tickstep game. A core lives in globals, so a process has one.
#ifndef CORE_H
#define CORE_H

#include <tickstep.h>

// An input is a RetroPad: bit n is the button whose RETRO_DEVICE_ID_JOYPAD number is n.
enum { CORE_INPUT_BITS = 16 };

// The game's output is a picture of this size, whatever the core's: rows of red, green and blue bytes.
enum { CORE_WIDTH = 128, CORE_HEIGHT = 112, CORE_PICTURE_SIZE = CORE_WIDTH * CORE_HEIGHT * 3 };

// Loads the core at `path` and gives it `rom`, which has to last. Returns null after it has said why not.
const tickstep_game *core_open(const char *path, tickstep_bytes rom);

#endif
