// Each wrong argument gives its own error, and leaves a session as it was.
#include "tally.h"

#include <string.h>

static uint8_t memory[128 << 10];
static tickstep_session *session;

static tickstep_result open_with(const tickstep_game *game, const tickstep_config *config) {
    tickstep_result result = tickstep_open(game, config, memory, sizeof memory, &session);
    CHECK((session != NULL) == (result == TICKSTEP_OK));
    return result;
}

// Opens a session after `change` has been made to a sound `game` and `config`.
#define OPENS(change, result)                      \
    do {                                           \
        tickstep_game game = tally_game();         \
        tickstep_config config = tally_config(0);  \
        change;                                    \
        EXPECT(open_with(&game, &config), result); \
    } while (0)

static size_t save_nothing(void *context, void *state, uint8_t *to, size_t capacity) {
    (void)context, (void)state, (void)to, (void)capacity;
    return 0;
}

static bool load_nothing(void *context, void *state, const uint8_t *from, size_t size) {
    (void)context, (void)state, (void)from, (void)size;
    return false;
}

static void wrong_games(void) {
    OPENS(game.struct_size = 0, TICKSTEP_ERROR_STRUCT_SIZE);
    OPENS(game.name = NULL, TICKSTEP_ERROR_NAME);
    OPENS(game.name = "\xff", TICKSTEP_ERROR_NAME);
    OPENS(game.name = "a name that is longer than 32 bytes", TICKSTEP_ERROR_NAME);
    OPENS(game.rate_frames = 9, TICKSTEP_ERROR_RATE);
    OPENS(game.rate_seconds = 1, TICKSTEP_ERROR_RATE);
    OPENS(game.input_bits = 0, TICKSTEP_ERROR_INPUT_BITS);
    OPENS(game.input_bits = 129, TICKSTEP_ERROR_INPUT_BITS);
    OPENS(game.min_cabinets = 9, TICKSTEP_ERROR_MIN_CABINETS);
    OPENS(game.message_size = 65, TICKSTEP_ERROR_MESSAGE_SIZE);
    OPENS(game.step = NULL, TICKSTEP_ERROR_CALLBACK);
    OPENS(game.fields = NULL, TICKSTEP_ERROR_SAVING);
    OPENS(game.save = save_nothing, TICKSTEP_ERROR_SAVING);
    OPENS(game.state_size--, TICKSTEP_ERROR_FIELD);
    OPENS(game.state_size = SIZE_MAX, TICKSTEP_ERROR_STATE_SIZE);
    OPENS(game.memory_size = SIZE_MAX, TICKSTEP_ERROR_STATE_SIZE);
    OPENS(game.memory_size = 100, TICKSTEP_ERROR_WRITTEN_SIZE);
    OPENS((game.memory_size = 100, game.written_size = SIZE_MAX), TICKSTEP_OK);
}

static void wrong_tables(void) {
    const tickstep_field sound[] = {TICKSTEP_FIELD(struct tally, frames, TICKSTEP_I32), {.struct_size = sizeof *sound}};
    tickstep_field table[2];
#define TABLE_OPENS(change, result) \
    OPENS((memcpy(table, sound, sizeof table), game.fields = table, change), result)
    TABLE_OPENS((void)0, TICKSTEP_OK);
    TABLE_OPENS(table[0].name = NULL, TICKSTEP_ERROR_FIELD);
    TABLE_OPENS(table[0].kind = 99, TICKSTEP_ERROR_FIELD);
    TABLE_OPENS(table[0].kind = 0, TICKSTEP_ERROR_FIELD);
    TABLE_OPENS(table[0].size = 3, TICKSTEP_ERROR_FIELD);
    TABLE_OPENS((table[0].kind = TICKSTEP_F32, table[0].size = 8), TICKSTEP_ERROR_FIELD);
    TABLE_OPENS(table[0].offset = SIZE_MAX, TICKSTEP_ERROR_FIELD);
    TABLE_OPENS(table[0].rows = table[0].columns = SIZE_MAX, TICKSTEP_ERROR_FIELD);
    TABLE_OPENS((table[0].kind = 0, table[0].offset = 0, table[0].fields = table), TICKSTEP_ERROR_FIELD);
    TABLE_OPENS(table[1].struct_size = 0, TICKSTEP_ERROR_STRUCT_SIZE);
}

static void wrong_configs(void) {
    OPENS(config.struct_size = 64, TICKSTEP_ERROR_STRUCT_SIZE);
    OPENS(config.cabinet = 16, TICKSTEP_ERROR_CABINET);
    OPENS(config.spectators = 15, TICKSTEP_ERROR_CABINET);
    OPENS(config.seats[0] = 8, TICKSTEP_ERROR_SEATS);
    OPENS(config.seats[0] = config.seats[1] = 0, TICKSTEP_ERROR_SEATS);
    OPENS(config.snapshots = 0, TICKSTEP_ERROR_SNAPSHOTS);
    OPENS(config.snapshots = 17, TICKSTEP_ERROR_SNAPSHOTS);
    OPENS(config.history = 33, TICKSTEP_ERROR_HISTORY);
    OPENS(config.window = 15, TICKSTEP_ERROR_WINDOW);
    OPENS(config.delay = 254, TICKSTEP_ERROR_WINDOW);
    OPENS(config.timeout_ms = 99, TICKSTEP_ERROR_TIMEOUT);
    OPENS(config.countdown_ms = UINT32_MAX, TICKSTEP_ERROR_TIMEOUT);
    OPENS(config.max_datagram = 31, TICKSTEP_ERROR_DATAGRAM_SIZE);
    OPENS((config.line = 0, config.shared_line = 1), TICKSTEP_ERROR_DATAGRAM_SIZE);
    OPENS(config.build = "\xff", TICKSTEP_ERROR_BUILD);
    OPENS(config.assets.size = 1, TICKSTEP_ERROR_POINTER);
    OPENS(config.output_size = 1, TICKSTEP_ERROR_POINTER);
    OPENS(config.input = NULL, TICKSTEP_ERROR_CALLBACK);
    OPENS((config.input = NULL, config.cabinet = 15), TICKSTEP_OK);
    OPENS((config.seats[0] = 7, config.history = 128, config.window = 47, config.snapshots = 16), TICKSTEP_OK);
}

static void memory_of_any_alignment_is_enough_and_no_less(void) {
    tickstep_game game = tally_game();
    tickstep_config config = tally_config(0);
    config.run_ahead = true;
    size_t size;
    OK(tickstep_memory_size(&game, &config, &size));
    for (size_t offset = 0; offset < 17; offset++) {
        memset(memory, 0xaa, sizeof memory);
        EXPECT(tickstep_open(&game, &config, memory + offset, size - 1, &session), TICKSTEP_ERROR_MEMORY);
        OK(tickstep_open(&game, &config, memory + offset, size, &session));
        CHECK(memory[offset + size] == 0xaa);
    }
    EXPECT(tickstep_open(&game, &config, NULL, size, &session), TICKSTEP_ERROR_POINTER);
    EXPECT(tickstep_open(&game, &config, memory, size, NULL), TICKSTEP_ERROR_POINTER);
    EXPECT(tickstep_open(NULL, &config, memory, size, &session), TICKSTEP_ERROR_POINTER);
    EXPECT(tickstep_memory_size(&game, NULL, &size), TICKSTEP_ERROR_POINTER);
    EXPECT(tickstep_memory_size(&game, &config, NULL), TICKSTEP_ERROR_POINTER);
}

static void a_program_from_a_later_header_works_until_it_uses_what_is_new(void) {
    tickstep_game game = tally_game();
    struct {
        tickstep_config config;
        uint64_t novelty;
    } later = {.novelty = 1};
    OK(tickstep_config_init(&later.config, sizeof later));
    later.config.cabinet = 2;
    OK(open_with(&game, &later.config));
    later.novelty = 1;
    EXPECT(open_with(&game, &later.config), TICKSTEP_ERROR_NEWER_HEADER);
}

// These numbers never change, however the structs grow.
static void a_program_from_the_first_header_works(void) {
    if (sizeof(void *) != 8) return;
    tickstep_view view = {.struct_size = 32};
    tickstep_status status = {.struct_size = 96};
    tickstep_link link = {.struct_size = 24};
    const struct {
        uint32_t struct_size, kind;
        const char *name;
        size_t offset, size, rows, columns;
        const void *fields;
    } table[] = {{56, TICKSTEP_U8, "first", 0, 1, 0, 0, NULL}, {.struct_size = 56}};
    OPENS((game.struct_size = 144, config.struct_size = 160, game.fields = (const void *)table), TICKSTEP_OK);
    EXPECT(tickstep_get_view(session, &view), TICKSTEP_NOTHING);
    OK(tickstep_get_status(session, &status));
    OK(tickstep_get_link(session, 1, &link));
}

static bool call_back_in(void *user, const tickstep_prompt *prompt, tickstep_input *input) {
    (void)prompt, (void)input;
    EXPECT(tickstep_advance(session, 0, NULL), TICKSTEP_ERROR_BUSY);
    EXPECT(tickstep_close(session), TICKSTEP_ERROR_BUSY);
    ++*(int *)user;
    return true;
}

static void draw_nothing(void *user, const tickstep_view *view) {
    (void)user, (void)view;
}

// Plays alone from time 0, until a call fails.
static tickstep_result play_for(uint64_t microseconds) {
    tickstep_result result = TICKSTEP_OK;
    for (uint64_t now = 0; now <= microseconds && result == TICKSTEP_OK; now += 5000) {
        result = tickstep_advance(session, now, NULL);
    }
    return result;
}

static void wrong_calls(void) {
    int prompts = 0;
    tickstep_view view = {.struct_size = sizeof view};
    tickstep_status unsized = {0};
    tickstep_link link = {.struct_size = sizeof link};
    OPENS((config.input = call_back_in, config.user = &prompts), TICKSTEP_OK);
    EXPECT(tickstep_get_view(session, &view), TICKSTEP_NOTHING);
    EXPECT(tickstep_pause(session), TICKSTEP_ERROR_NOT_PLAYING);
    OK(play_for(4000000));
    CHECK(prompts > 50);

    EXPECT(tickstep_advance(NULL, 4000000, NULL), TICKSTEP_ERROR_POINTER);
    EXPECT(tickstep_advance(session, 3999999, NULL), TICKSTEP_ERROR_CLOCK);
    EXPECT(tickstep_vblank(session, UINT64_MAX, NULL), TICKSTEP_ERROR_CLOCK);
    EXPECT(tickstep_receive(session, 4000000, NULL, 1), TICKSTEP_ERROR_POINTER);
    EXPECT(tickstep_receive(session, 4000000, memory, SIZE_MAX), TICKSTEP_ERROR_POINTER);
    static const uint8_t NOISE[1000] = {1, 2, 3};
    for (size_t size = 0; size <= sizeof NOISE; size++) OK(tickstep_receive(session, 4000000, NOISE, size));
    EXPECT(tickstep_transmit(session, NULL), TICKSTEP_ERROR_POINTER);
    EXPECT(tickstep_deadline(session, NULL), TICKSTEP_ERROR_POINTER);
    EXPECT(tickstep_get_status(session, &unsized), TICKSTEP_ERROR_STRUCT_SIZE);
    EXPECT(tickstep_get_link(session, 16, &link), TICKSTEP_ERROR_CABINET);
    OK(tickstep_get_link(session, 15, &link));
    EXPECT(tickstep_kick(session, 15), TICKSTEP_ERROR_NOT_MEMBER);
    EXPECT(tickstep_set_delay(session, 8, 0), TICKSTEP_ERROR_SEATS);
    EXPECT(tickstep_set_delay(session, 1, 0), TICKSTEP_ERROR_NOT_LOCAL);
    EXPECT(tickstep_set_delay(session, 0, 256), TICKSTEP_ERROR_WINDOW);
    EXPECT(tickstep_write_capture(session, NULL, NULL), TICKSTEP_ERROR_POINTER);
    EXPECT(tickstep_run_ahead(session, 1, draw_nothing, NULL), TICKSTEP_ERROR_RUN_AHEAD);
    EXPECT(tickstep_send_message(session, NOISE, 4, NULL), TICKSTEP_ERROR_MESSAGE_SIZE);
    for (int count = 0; count < 32; count++) OK(tickstep_send_message(session, NOISE, 3, NULL));
    EXPECT(tickstep_send_message(session, NOISE, 3, NULL), TICKSTEP_ERROR_OUTBOX_FULL);
    EXPECT(tickstep_replay_advance((tickstep_replay *)session), TICKSTEP_ERROR_NOT_OPEN);

    static uint64_t moved[64];
    memcpy(moved, session, sizeof moved);
    EXPECT(tickstep_leave((tickstep_session *)moved), TICKSTEP_ERROR_NOT_OPEN);

    uint32_t frames;
    OK(tickstep_advance(session, 4020000, &frames));
    CHECK(frames == 1);
    OK(tickstep_advance(session, ((uint64_t)1 << 62) - 1, NULL));
    OK(tickstep_close(session));
    EXPECT(tickstep_close(session), TICKSTEP_ERROR_NOT_OPEN);
}

static void a_game_that_cannot_be_saved_is_reported(void) {
    OPENS(config.settings[0] = 127, TICKSTEP_OK);
    EXPECT(play_for(10000000), TICKSTEP_ERROR_FIELD_RANGE);
    OPENS((game.fields = NULL, game.saved_size = 8, game.save = save_nothing, game.load = load_nothing), TICKSTEP_OK);
    EXPECT(play_for(4000000), TICKSTEP_ERROR_SAVE_FAILED);
}

static void every_number_has_a_text(void) {
    CHECK(strstr(tickstep_result_text(TICKSTEP_ERROR_HISTORY), "history"));
    CHECK(strstr(tickstep_result_text(INT32_MIN), "no result"));
}

int main(void) {
    wrong_games();
    wrong_tables();
    wrong_configs();
    memory_of_any_alignment_is_enough_and_no_less();
    a_program_from_a_later_header_works_until_it_uses_what_is_new();
    a_program_from_the_first_header_works();
    wrong_calls();
    a_game_that_cannot_be_saved_is_reported();
    every_number_has_a_text();
    return 0;
}
