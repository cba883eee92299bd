// Trails: each rider leaves a wall behind, and the last one that has not hit any wins the round.
#ifndef TRAILS_H
#define TRAILS_H

#include <tickstep.h>

enum { TRAILS_WIDTH = 64, TRAILS_HEIGHT = 24 };

// An input has the bit of one heading, or none.
enum heading { HEADING_UP, HEADING_DOWN, HEADING_LEFT, HEADING_RIGHT };

// The effect of a crash is this plus the seat.
enum { TRAILS_CRASH = 0x100 };

// Padding, the enum, the long and the size_t all differ between a PC and a Cortex-M. The table of
// fields in trails.c hides that.
struct rider {
    bool riding;
    enum heading heading;
    int16_t x, y;
    unsigned long wins;
};

// The arena is the tracked memory: a byte for each cell, row by row, which is 0 or a seat plus 1.
struct trails {
    struct rider riders[TICKSTEP_MAX_SEATS];
    uint8_t starters;
    size_t rows_to_clear;
    uint64_t random;
};

extern const tickstep_game trails_game;

// Plays a seat: it avoids the next wall, and turns now and then.
uint64_t trails_bot(const tickstep_prompt *prompt, uint32_t random);

#endif
