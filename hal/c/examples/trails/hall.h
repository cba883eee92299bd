// Cabinets in one program and in virtual time, on a link with a round trip of 100 ms that loses one
// datagram in twenty. It needs no C library, and does the same on every processor.
#ifndef HALL_H
#define HALL_H

#include <tickstep.h>

enum { HALL_CABINETS = 3, HALL_IN_FLIGHT = 48 };

// Start from all zeros, and put a session at its cabinet's number to switch that on.
struct hall {
    tickstep_session *sessions[HALL_CABINETS];
    uint64_t now;
    uint32_t random;
    size_t first, count;
    struct flight {
        uint64_t arrival;
        uint32_t from;
        tickstep_datagram datagram;
    } in_flight[HALL_IN_FLIGHT];
};

uint32_t hall_random(struct hall *hall);

// Plays for so long, or until a call fails.
tickstep_result hall_run(struct hall *hall, uint32_t milliseconds);

#endif
