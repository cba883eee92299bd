// Trails with one change, chosen by a macro, for the tools to find or to cope with.
#include <tickstep.h>

#define trails_game sound_game
#define tickstep_describe describe_sound_game
#include "trails.c"
#undef trails_game
#undef tickstep_describe

enum { FAULTY_FRAME = 100 };

struct variant {
    struct trails trails;
    // No field has this, so it is lost wherever the state is saved.
    unsigned birth;
};

#ifdef GLOBAL
static struct variant global;
#endif

static void variant_start(void *context, void *state, const tickstep_start *start) {
    static unsigned births;
    trails_start(context, state, start);
    ((struct variant *)state)->birth = births++;
}

static void variant_step(void *context, void *state, tickstep_step *step) {
    struct variant *game = state;
    trails_step(context, state, step);
#ifdef WIDE
    game->trails.random ^= step->inputs[0].high + step->inputs[1].high;
#endif
    if (step->frame != FAULTY_FRAME) return;
#if defined(WRONG_SCORE)
    game->trails.riders[1].wins += 40;
#elif defined(HIDDEN_STATE)
    game->trails.riders[1].wins += game->birth % 2 * 40;
#elif defined(UNMARKED_WRITE)
    step->memory[TRAILS_WIDTH * 3 + 5] ^= 1;
#elif defined(STRAY_MARK)
    tickstep_mark(step, game, 1);
#endif
    (void)game;
}

const tickstep_game trails_game = {
    .struct_size = sizeof(tickstep_game),
#ifndef NAMELESS
    .name = "trails",
#endif
    .rules = 1,
#ifdef WIDE
    .input_bits = 100,
    .message_size = 8,
#else
    .input_bits = 4,
#endif
#ifdef GLOBAL
    .state = &global,
#endif
    .state_size = sizeof(struct variant),
    .fields = trails_fields,
    .loaded = trails_loaded,
    .memory_size = TRAILS_WIDTH * TRAILS_HEIGHT,
    .written_size = TICKSTEP_MAX_SEATS * PAGE,
    .start = variant_start,
    .step = variant_step,
};

const tickstep_game *tickstep_describe(tickstep_bytes assets) {
    (void)assets;
    return &trails_game;
}
