#include "console.h"

#include <mgba-util/vfs.h>
#include <mgba/internal/arm/arm.h>

/* A prime, so that the probes fall on all parts of a refresh alike. */
enum { PROBE_INTERVAL = 4999 };

/* As in the logbook of tickstep-gba: this mark, a count of all bytes written, and a ring of them. */
static const char MARK[16] = "tickstep log 1";
enum { RING = sizeof MARK + sizeof(uint32_t), SLOW_RAM = 256 * 1024 };

void fail(const char *reason) {
    fprintf(stderr, "mGBA: %s\n", reason);
    exit(EXIT_FAILURE);
}

static void on_stop(struct mTiming *timing, void *context, uint32_t late) {
    (void)timing, (void)late;
    struct Console *console = context;
    struct GBA *gba = console->core->board;
    console->stopped = gba->earlyExit = true;
}

static void on_probe(struct mTiming *timing, void *context, uint32_t late) {
    struct Console *console = context;
    struct ARMCore *cpu = console->core->cpu;
    console->probes++;
    console->idle_probes += cpu->halted != 0;
    mTimingSchedule(timing, &console->probe, PROBE_INTERVAL - (int32_t)late);
}

static void on_picture(struct mAVStream *stream, const color_t *pixels, size_t stride) {
    (void)stride;
    struct Console *console = OWNER(stream, struct Console, stream);
    for (int index = 0; index < PIXELS; index++) {
        uint32_t red = pixels[index] & 0xff, green = pixels[index] >> 8 & 0xff;
        uint32_t blue = pixels[index] >> 16 & 0xff;
        console->picture[index] = (uint16_t)(red >> 3 << 11 | green >> 2 << 5 | blue >> 3);
    }
}

static void on_sample(struct mAVStream *stream, int16_t left, int16_t right) {
    struct Console *console = OWNER(stream, struct Console, stream);
    if (console->sample_count == MOST_SAMPLES) fail("too much sound for one turn");
    console->samples[console->sample_count++] = (int16_t)((left + right) / 2);
}

void console_switch_on(struct Console *console, const char *rom, uint32_t now, bool watched) {
    struct mCore *core = console->core = mCoreCreate(mPLATFORM_GBA);
    if (!core || !core->init(core)) fail("cannot make a console");
    /* The user's own settings are not read, and no loop is skipped as idle. */
    mCoreInitConfig(core, NULL);
    ((struct GBA *)core->board)->idleOptimization = IDLE_LOOP_IGNORE;
    if (watched) {
        console->stream = (struct mAVStream){.postVideoFrame = on_picture, .postAudioFrame = on_sample};
        core->setVideoBuffer(core, console->canvas, WIDTH);
        core->setAVStream(core, &console->stream);
    }
    struct VFile *file = VFileOpen(rom, O_RDONLY);
    if (!file || !core->loadROM(core, file)) fail("cannot load the ROM");
    core->reset(core);
    console->origin = now - (uint32_t)mTimingCurrentTime(core->timing);
    console->stop = (struct mTimingEvent){
        .context = console, .callback = on_stop, .name = "stop", .priority = 0xff};
    console->probe = (struct mTimingEvent){
        .context = console, .callback = on_probe, .name = "probe", .priority = 0xfe};
    mTimingSchedule(core->timing, &console->probe, PROBE_INTERVAL);
}

void console_switch_off(struct Console *console) {
    mCoreConfigDeinit(&console->core->config);
    console->core->deinit(console->core);
    memset(console, 0, sizeof *console);
}

uint32_t console_now(const struct Console *console) {
    return console->origin + (uint32_t)mTimingCurrentTime(console->core->timing);
}

void console_schedule(struct Console *console, struct mTimingEvent *event, uint32_t time) {
    mTimingDeschedule(console->core->timing, event);
    mTimingSchedule(console->core->timing, event, (int32_t)(time - console_now(console)));
}

void console_run_until(struct Console *console, uint32_t time) {
    if ((int32_t)(time - console_now(console)) <= 0) return;
    console_schedule(console, &console->stop, time);
    for (console->stopped = false; !console->stopped;) console->core->runLoop(console->core);
}

static const uint8_t *find_logbook(const struct GBA *gba) {
    const uint8_t *ram = (const uint8_t *)gba->memory.wram;
    for (size_t at = 0; at + RING + LOGBOOK_BYTES <= SLOW_RAM; at += sizeof(uint32_t)) {
        if (memcmp(ram + at, MARK, sizeof MARK) == 0) return ram + at;
    }
    return NULL;
}

uint32_t console_read_log(struct Console *console, uint8_t bytes[LOGBOOK_BYTES]) {
    if (!console->logbook) console->logbook = find_logbook(console->core->board);
    if (!console->logbook) return 0;
    uint32_t written;
    LOAD_32LE(written, sizeof MARK, console->logbook);
    uint32_t count = written - console->log_read;
    if (count > LOGBOOK_BYTES) fail("a console's logbook has overflowed or been overwritten");
    for (uint32_t index = 0; index < count; index++) {
        bytes[index] = console->logbook[RING + console->log_read++ % LOGBOOK_BYTES];
    }
    return count;
}
