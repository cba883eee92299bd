#include "core.h"

#include <dlfcn.h>
#include <libretro.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The core's callbacks take no argument of ours, so they find this as a global.
static struct core {
    void *library;
    void (*run)(void);
    size_t (*serialize_size)(void);
    bool (*serialize)(void *to, size_t size);
    bool (*unserialize)(const void *from, size_t size);

    tickstep_game game;
    char name[33];
    // A reset keeps some of a console's memory, so each match starts from this saved state.
    uint8_t *power_on;
    const tickstep_step *step;
    enum retro_pixel_format format;
    uint8_t picture[CORE_PICTURE_SIZE];
} core;

// Every option is refused, so that the core has its defaults on all cabinets.
static bool on_environment(unsigned command, void *data) {
    switch (command) {
    case RETRO_ENVIRONMENT_SET_PIXEL_FORMAT:
        core.format = *(const enum retro_pixel_format *)data;
        return true;
    case RETRO_ENVIRONMENT_GET_SYSTEM_DIRECTORY:
        // Cores need one, and a file in it could change the game on one cabinet.
        *(const char **)data = "/nonexistent";
        return true;
    case RETRO_ENVIRONMENT_GET_CAN_DUPE:
        return *(bool *)data = true;
    default:
        return false;
    }
}

static void copy_pixel(uint8_t *to, const uint8_t *row, unsigned x) {
    if (core.format == RETRO_PIXEL_FORMAT_XRGB8888) {
        uint32_t pixel;
        memcpy(&pixel, row + x * sizeof pixel, sizeof pixel);
        for (int colour = 0; colour < 3; colour++) to[colour] = (uint8_t)(pixel >> (16 - 8 * colour));
        return;
    }
    uint16_t pixel;
    memcpy(&pixel, row + x * sizeof pixel, sizeof pixel);
    int green_bits = core.format == RETRO_PIXEL_FORMAT_RGB565 ? 6 : 5;
    to[0] = (uint8_t)(pixel >> (5 + green_bits) << 3);
    to[1] = (uint8_t)(pixel >> 5 << (8 - green_bits));
    to[2] = (uint8_t)(pixel << 3);
}

static void on_video(const void *pixels, unsigned width, unsigned height, size_t pitch) {
    for (unsigned y = 0; pixels && y < CORE_HEIGHT; y++) {
        const uint8_t *row = (const uint8_t *)pixels + y * height / CORE_HEIGHT * pitch;
        for (unsigned x = 0; x < CORE_WIDTH; x++) {
            copy_pixel(&core.picture[(y * CORE_WIDTH + x) * 3], row, x * width / CORE_WIDTH);
        }
    }
}

static void on_sample(int16_t left, int16_t right) {
    (void)left, (void)right;
}

static size_t on_samples(const int16_t *samples, size_t count) {
    (void)samples;
    return count;
}

static void on_poll(void) {}

static int16_t on_input(unsigned port, unsigned device, unsigned index, unsigned button) {
    (void)index;
    bool is_known = port < TICKSTEP_MAX_SEATS && device == RETRO_DEVICE_JOYPAD && button < CORE_INPUT_BITS;
    return core.step && is_known && core.step->inputs[port].low >> button & 1;
}

static size_t game_save(void *context, void *state, uint8_t *to, size_t capacity) {
    (void)context, (void)state;
    // A core may leave some of the bytes alone, and the checksum covers them all.
    memset(to, 0, capacity);
    return core.serialize(to, capacity) ? capacity : 0;
}

static bool game_load(void *context, void *state, const uint8_t *from, size_t size) {
    (void)context, (void)state;
    return size == core.game.saved_size && core.unserialize(from, size);
}

static void game_start(void *context, void *state, const tickstep_start *start) {
    (void)start;
    game_load(context, state, core.power_on, core.game.saved_size);
}

static void game_step(void *context, void *state, tickstep_step *step) {
    (void)context, (void)state;
    core.step = step;
    core.run();
    core.step = NULL;
}

static void game_output(void *context, const void *state, const uint8_t *memory, uint8_t *to, size_t size) {
    (void)context, (void)state, (void)memory;
    memcpy(to, core.picture, size < sizeof core.picture ? size : sizeof core.picture);
}

// C has no cast from an object's pointer to a function's.
static bool find(const char *name, void *function) {
    void *found = dlsym(core.library, name);
    memcpy(function, &found, sizeof found);
    return found != NULL;
}

static const tickstep_game *refuse(const char *path, const char *why) {
    fprintf(stderr, "%s: %s\n", path, why);
    return NULL;
}

// A core's first frames can depend on more than it saves: Nestopia ignores its turbo buttons in them.
// A cabinet that joins late would play those frames where the others play ordinary ones.
static void warm_up(void) {
    for (int frame = 0; frame < 60; frame++) core.run();
    memset(core.picture, 0, sizeof core.picture);
}

static const tickstep_game *describe(const struct retro_system_info *system, double rate) {
    // Cabinets with another core, or another version of it, refuse each other.
    uint16_t version = 0;
    for (const char *at = system->library_version; *at; at++) version = (uint16_t)(version * 31 + *at);
    snprintf(core.name, sizeof core.name, "%s", system->library_name);
    core.game = (tickstep_game){
        .struct_size = sizeof(tickstep_game),
        .name = core.name,
        .rules = version,
        .input_bits = CORE_INPUT_BITS,
        .rate_frames = (uint32_t)(rate * 1000 + 0.5),
        .rate_seconds = 1000,
        .saved_size = core.serialize_size(),
        .save = game_save,
        .load = game_load,
        .start = game_start,
        .step = game_step,
        .output = game_output,
    };
    core.power_on = malloc(core.game.saved_size);
    bool is_saved = core.power_on && game_save(NULL, NULL, core.power_on, core.game.saved_size) > 0;
    if (!is_saved) return refuse(core.name, "this core cannot save its state");
    warm_up();
    return &core.game;
}

const tickstep_game *core_open(const char *path, tickstep_bytes rom) {
    void (*set_environment)(retro_environment_t), (*set_video)(retro_video_refresh_t);
    void (*set_sample)(retro_audio_sample_t), (*set_samples)(retro_audio_sample_batch_t);
    void (*set_poll)(retro_input_poll_t), (*set_input)(retro_input_state_t);
    void (*init)(void), (*plug)(unsigned port, unsigned device);
    void (*get_system)(struct retro_system_info *), (*get_timing)(struct retro_system_av_info *);
    bool (*load_game)(const struct retro_game_info *);

    core.library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!core.library) return refuse("cannot load the core", dlerror());
    bool is_core = find("retro_set_environment", &set_environment) &&
                   find("retro_set_video_refresh", &set_video) &&
                   find("retro_set_audio_sample", &set_sample) &&
                   find("retro_set_audio_sample_batch", &set_samples) &&
                   find("retro_set_input_poll", &set_poll) && find("retro_set_input_state", &set_input) &&
                   find("retro_init", &init) && find("retro_set_controller_port_device", &plug) &&
                   find("retro_get_system_info", &get_system) &&
                   find("retro_get_system_av_info", &get_timing) && find("retro_load_game", &load_game) &&
                   find("retro_run", &core.run) && find("retro_serialize_size", &core.serialize_size) &&
                   find("retro_serialize", &core.serialize) && find("retro_unserialize", &core.unserialize);
    if (!is_core) return refuse(path, "this is no libretro core");

    set_environment(on_environment);
    set_video(on_video);
    set_sample(on_sample);
    set_samples(on_samples);
    set_poll(on_poll);
    set_input(on_input);
    init();

    struct retro_system_info system = {0};
    get_system(&system);
    if (system.need_fullpath) return refuse(path, "this core does not take a ROM from memory");
    // Some cores read a region from the file's name, which the cabinets need not agree on.
    const struct retro_game_info content = {.path = "rom", .data = rom.data, .size = rom.size};
    if (rom.size == 0 || !load_game(&content)) return refuse(path, "the core does not take this ROM");
    plug(0, RETRO_DEVICE_JOYPAD);
    plug(1, RETRO_DEVICE_JOYPAD);

    struct retro_system_av_info timing = {0};
    get_timing(&timing);
    return describe(&system, timing.timing.fps);
}
