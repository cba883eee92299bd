#include "hall.h"

enum { TURN_MS = 2, ONE_WAY_US = 50000, LOSS_PERCENT = 5 };

uint32_t hall_random(struct hall *hall) {
    hall->random = hall->random * 1664525u + 1013904223u;
    return hall->random >> 8;
}

static tickstep_result deliver(struct hall *hall, const struct flight *flight) {
    const tickstep_datagram *datagram = &flight->datagram;
    tickstep_result result = TICKSTEP_OK;
    for (uint32_t to = 0; to < HALL_CABINETS && result == TICKSTEP_OK; to++) {
        bool is_meant = datagram->to == to || datagram->to == TICKSTEP_EVERYONE;
        if (hall->sessions[to] && is_meant && to != flight->from) {
            result = tickstep_receive(hall->sessions[to], hall->now, datagram->bytes, datagram->size);
        }
    }
    return result;
}

static tickstep_result take_turn(struct hall *hall, uint32_t cabinet) {
    struct flight flight;
    flight.arrival = hall->now + ONE_WAY_US;
    flight.from = cabinet;
    tickstep_result result = tickstep_advance(hall->sessions[cabinet], hall->now, NULL);
    while (result == TICKSTEP_OK) {
        result = tickstep_transmit(hall->sessions[cabinet], &flight.datagram);
        bool is_sent = result == TICKSTEP_OK && hall->count < HALL_IN_FLIGHT;
        if (is_sent && hall_random(hall) % 100 >= LOSS_PERCENT) {
            hall->in_flight[(hall->first + hall->count++) % HALL_IN_FLIGHT] = flight;
        }
    }
    return result == TICKSTEP_NOTHING ? TICKSTEP_OK : result;
}

tickstep_result hall_run(struct hall *hall, uint32_t milliseconds) {
    for (uint32_t turn = 0; turn < milliseconds / TURN_MS; turn++) {
        hall->now += TURN_MS * 1000;
        while (hall->count > 0 && hall->in_flight[hall->first].arrival <= hall->now) {
            tickstep_result result = deliver(hall, &hall->in_flight[hall->first]);
            hall->first = (hall->first + 1) % HALL_IN_FLIGHT;
            hall->count--;
            if (result != TICKSTEP_OK) return result;
        }
        for (uint32_t cabinet = 0; cabinet < HALL_CABINETS; cabinet++) {
            tickstep_result result = hall->sessions[cabinet] ? take_turn(hall, cabinet) : TICKSTEP_OK;
            if (result != TICKSTEP_OK) return result;
        }
    }
    return TICKSTEP_OK;
}
