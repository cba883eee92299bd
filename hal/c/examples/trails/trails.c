#include "trails.h"

enum { FRAMES_PER_CELL = 4, PAGE = 64 };

TICKSTEP_TABLE(rider_fields,
    TICKSTEP_FIELD(struct rider, riding, TICKSTEP_BOOL),
    TICKSTEP_FIELD(struct rider, heading, TICKSTEP_U8),
    TICKSTEP_FIELD(struct rider, x, TICKSTEP_I16),
    TICKSTEP_FIELD(struct rider, y, TICKSTEP_I16),
    TICKSTEP_FIELD(struct rider, wins, TICKSTEP_U32));

TICKSTEP_TABLE(trails_fields,
    TICKSTEP_FIELD(struct trails, random, TICKSTEP_U64),
    TICKSTEP_STRUCT_ARRAY(struct trails, riders, rider_fields),
    TICKSTEP_FIELD(struct trails, starters, TICKSTEP_U8),
    TICKSTEP_FIELD(struct trails, rows_to_clear, TICKSTEP_U8));

static const int STEP_X[] = {0, 0, -1, 1};
static const int STEP_Y[] = {-1, 1, 0, 0};

static int random_below(struct trails *game, uint32_t bound) {
    game->random = game->random * 6364136223846793005u + 1442695040888963407u;
    return (int)((uint32_t)(game->random >> 33) % bound);
}

static bool is_free(const uint8_t *arena, int x, int y) {
    bool inside = x >= 0 && x < TRAILS_WIDTH && y >= 0 && y < TRAILS_HEIGHT;
    return inside && arena[y * TRAILS_WIDTH + x] == 0;
}

static bool is_seated(const tickstep_step *step, unsigned seat) {
    return step->seats >> seat & 1;
}

static void line_up(struct trails *game, const tickstep_step *step) {
    game->starters = 0;
    for (unsigned seat = 0; seat < TICKSTEP_MAX_SEATS; seat++) {
        struct rider *rider = &game->riders[seat];
        rider->riding = is_seated(step, seat);
        rider->heading = seat % 2 ? HEADING_LEFT : HEADING_RIGHT;
        rider->x = (int16_t)((seat % 2 ? TRAILS_WIDTH - 12 : 4) + random_below(game, 8));
        rider->y = (int16_t)((seat * 3 + TRAILS_HEIGHT / 2) % TRAILS_HEIGHT);
        game->starters += rider->riding;
    }
}

// A row a frame, since a rollback has to hold all that its frames wrote.
static void clear_row(struct trails *game, tickstep_step *step) {
    uint8_t *row = step->memory + --game->rows_to_clear * TRAILS_WIDTH;
    tickstep_mark(step, row, TRAILS_WIDTH);
    for (int x = 0; x < TRAILS_WIDTH; x++) row[x] = 0;
}

static void steer(struct rider *rider, uint64_t input) {
    for (unsigned heading = HEADING_UP; heading <= HEADING_RIGHT; heading++) {
        bool is_turn = heading / 2 != (unsigned)rider->heading / 2;
        if (input == 1u << heading && is_turn) rider->heading = (enum heading)heading;
    }
}

static void ride(struct rider *rider, unsigned seat, tickstep_step *step) {
    int x = rider->x + STEP_X[rider->heading], y = rider->y + STEP_Y[rider->heading];
    if (!is_seated(step, seat) || !is_free(step->memory, x, y)) {
        rider->riding = false;
        tickstep_emit(step, TRAILS_CRASH + seat);
        return;
    }
    uint8_t *cell = &step->memory[y * TRAILS_WIDTH + x];
    tickstep_mark(step, cell, 1);
    *cell = (uint8_t)(seat + 1);
    rider->x = (int16_t)x;
    rider->y = (int16_t)y;
}

static void trails_start(void *context, void *state, const tickstep_start *start) {
    (void)context;
    struct trails *game = state;
    game->random = start->seed;
    game->rows_to_clear = 1;
}

static void trails_step(void *context, void *state, tickstep_step *step) {
    (void)context;
    struct trails *game = state;
    if (game->rows_to_clear > 0) {
        clear_row(game, step);
        if (game->rows_to_clear == 0) line_up(game, step);
        return;
    }
    if (step->frame % FRAMES_PER_CELL != 0) return;

    int riding = 0;
    for (unsigned seat = 0; seat < TICKSTEP_MAX_SEATS; seat++) {
        struct rider *rider = &game->riders[seat];
        if (!rider->riding) continue;
        steer(rider, step->inputs[seat].low);
        ride(rider, seat, step);
        riding += rider->riding;
    }
    if (riding > (game->starters > 1)) return;
    for (unsigned seat = 0; seat < TICKSTEP_MAX_SEATS; seat++) {
        game->riders[seat].wins = (game->riders[seat].wins + game->riders[seat].riding) % 1000;
    }
    game->rows_to_clear = TRAILS_HEIGHT;
}

// A state may come from another cabinet or from a file, and `step` indexes with these.
static bool trails_loaded(void *context, void *state) {
    (void)context;
    const struct trails *game = state;
    for (unsigned seat = 0; seat < TICKSTEP_MAX_SEATS; seat++) {
        if (game->riders[seat].heading > HEADING_RIGHT) return false;
    }
    return game->rows_to_clear <= TRAILS_HEIGHT;
}

const tickstep_game trails_game = {
    .struct_size = sizeof(tickstep_game),
    .name = "trails",
    .rules = 1,
    .input_bits = 4,
    .state_size = sizeof(struct trails),
    .fields = trails_fields,
    .loaded = trails_loaded,
    .memory_size = TRAILS_WIDTH * TRAILS_HEIGHT,
    .written_size = TICKSTEP_MAX_SEATS * PAGE,
    .start = trails_start,
    .step = trails_step,
};

const tickstep_game *tickstep_describe(tickstep_bytes assets) {
    (void)assets;
    return &trails_game;
}

uint64_t trails_bot(const tickstep_prompt *prompt, uint32_t random) {
    const struct trails *game = prompt->state;
    const struct rider *rider = &game->riders[prompt->seat];
    unsigned first = random % 16 == 0 ? random / 16 : rider->heading;
    for (unsigned attempt = 0; attempt < 4; attempt++) {
        unsigned heading = (first + attempt) % 4;
        if (is_free(prompt->memory, rider->x + STEP_X[heading], rider->y + STEP_Y[heading])) {
            return 1u << heading;
        }
    }
    return 0;
}
