// The command line of a desktop cabinet.
#ifndef OPTIONS_H
#define OPTIONS_H

#include <tickstep.h>

struct options {
    uint32_t cabinet;
    // HOST:PORT of each cabinet, by number.
    const char *addresses[TICKSTEP_MAX_SEATS];
    uint32_t address_count;
    bool bot;
    uint32_t last_frame, run_ahead, lag_ms, loss_percent;
    const char *recording, *capture;
};

// Fills `options`, which are all zeros. Returns false after it has explained a wrong call.
bool options_read(struct options *options, int argc, char **argv);

#endif
