/* One Game Boy Advance in mGBA. Times are cycles on the table's clock, which wraps. */

#pragma once

/* First, as the layout of the library's structs depends on it. */
#include <mgba/flags.h>

#include <mgba/core/core.h>
#include <mgba/core/timing.h>
#include <mgba/internal/gba/gba.h>

enum { WIDTH = 240, PIXELS = WIDTH * 160, LOGBOOK_BYTES = 4096, MOST_SAMPLES = 4096 };

#define OWNER(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

struct Console {
    /* Null while it is off. */
    struct mCore *core;
    /* The table's time less the core's. */
    uint32_t origin;
    struct mTimingEvent stop, probe;
    bool stopped;
    /* Looks at the processor, and those that found it asleep. */
    uint32_t probes, idle_probes;
    const uint8_t *logbook;
    uint32_t log_read;
    struct mAVStream stream;
    color_t canvas[PIXELS];
    /* The last whole one, in RGB565. */
    uint16_t picture[PIXELS];
    int16_t samples[MOST_SAMPLES];
    uint32_t sample_count;
};

_Noreturn void fail(const char *reason);

void console_switch_on(struct Console *console, const char *rom, uint32_t now, bool watched);
void console_switch_off(struct Console *console);
uint32_t console_now(const struct Console *console);
void console_schedule(struct Console *console, struct mTimingEvent *event, uint32_t time);
void console_run_until(struct Console *console, uint32_t time);
/* Returns how many new bytes there were. */
uint32_t console_read_log(struct Console *console, uint8_t bytes[LOGBOOK_BYTES]);
