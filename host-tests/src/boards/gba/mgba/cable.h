/* A link cable in multi-player mode. docs/gba.md lists what it assumes.
 *
 * mGBA's own cable renumbers the consoles when one leaves, which a real one cannot do.
 */

#pragma once

#include "console.h"

enum { PLACES = 4 };

struct Plug {
    struct GBASIODriver driver;
    struct Cable *cable;
    int place;
    /* Null while it is off. */
    struct Console *console;
    /* Its port is in multi-player mode. */
    bool ready;
    /* The end of the transfer that is under way, and what that brings. */
    struct mTimingEvent end;
    uint16_t words[PLACES];
    bool had_turn;
};

struct Cable {
    struct Plug plugs[PLACES];
};

void cable_attach(struct Cable *cable, int place, struct Console *console);
void cable_detach(struct Cable *cable, int place);
