// What a typed game gets, through the C API.
#include "hall.h"
#include "tally.h"

#include <string.h>

static struct hall hall;

static struct cabinet {
    uint8_t memory[64 << 10];
    uint32_t checksums[2048];
    // The last of each kind.
    tickstep_event events[32];
    uint8_t file[16 << 10];
    size_t file_size;
} cabinets[HALL_CABINETS];

static void clear(void) {
    memset(&hall, 0, sizeof hall);
    memset(cabinets, 0, sizeof cabinets);
}

static void on_event(void *user, const tickstep_event *event) {
    CHECK(strlen(event->text) > 0);
    ((struct cabinet *)user)->events[event->kind] = *event;
}

static void on_confirmed(void *user, const tickstep_confirmed *confirmed) {
    ((struct cabinet *)user)->checksums[confirmed->frame] = confirmed->checksum;
}

static void append(void *user, const uint8_t *bytes, size_t size) {
    struct cabinet *cabinet = user;
    CHECK(cabinet->file_size + size <= sizeof cabinet->file);
    memcpy(cabinet->file + cabinet->file_size, bytes, size);
    cabinet->file_size += size;
}

static void switch_on(const tickstep_game *game, tickstep_config config) {
    struct cabinet *cabinet = &cabinets[config.cabinet];
    config.user = cabinet;
    config.event = on_event;
    config.confirmed = on_confirmed;
    OK(tickstep_open(game, &config, cabinet->memory, sizeof cabinet->memory, &hall.sessions[config.cabinet]));
}

static tickstep_view view_of(int cabinet) {
    tickstep_view view = {.struct_size = sizeof view};
    OK(tickstep_get_view(hall.sessions[cabinet], &view));
    return view;
}

static tickstep_status status_of(int cabinet) {
    tickstep_status status = {.struct_size = sizeof status};
    OK(tickstep_get_status(hall.sessions[cabinet], &status));
    return status;
}

static const struct tally *tally_of(int cabinet) {
    return view_of(cabinet).state;
}

static bool has_heard(int cabinet, tickstep_event_kind kind) {
    return cabinets[cabinet].events[kind].kind == kind;
}

static void check_agreed(int cabinet) {
    uint32_t frame = view_of(0).confirmed_frame - 30;
    CHECK(status_of(0).players == 3 && status_of(cabinet).players == 3);
    CHECK(cabinets[0].checksums[frame] != 0 && cabinets[0].checksums[frame] == cabinets[cabinet].checksums[frame]);
}

static void messages_and_wide_inputs_reach_a_late_spectator_over_a_narrow_keyed_line(void) {
    tickstep_game game = tally_game();
#ifdef WIDE_INPUTS
    game.input_bits = 100;
#endif
    for (uint32_t number = 0; number < 3; number++) {
        tickstep_config config = tally_config(number);
        config.spectators = 1;
        config.key = (const uint8_t *)"sixteen bytes...";
        config.max_datagram = 64;
        config.compress = true;
        switch_on(&game, config);
        if (number == 0) OK(tickstep_send_message(hall.sessions[0], (const uint8_t *)"ACE", 3, NULL));
        if (number > 0) OK(hall_run(&hall, 4000));
    }
    CHECK(status_of(2).phase == TICKSTEP_PHASE_SPECTATING && has_heard(0, TICKSTEP_EVENT_MESSAGE_CONFIRMED));
    check_agreed(1);
    check_agreed(2);
    CHECK(memcmp(tally_of(2)->initials, "ACE", 3) == 0);
    CHECK(tally_of(2)->sums[1][1] == (game.input_bits == 100 ? ((uint64_t)1 << 36) - 1 : 0));

    tickstep_link link = {.struct_size = sizeof link};
    OK(tickstep_get_link(hall.sessions[0], 1, &link));
    CHECK(link.connected && link.round_trip_us > 90000 && link.round_trip_us < 120000);
}

static void step_wrongly(void *context, void *state, tickstep_step *step) {
    tally_game().step(context, state, step);
    ((struct tally *)state)->frames += step->frame == 90;
}

static void a_desync_is_captured_and_recovered_from(void) {
    tickstep_game games[] = {tally_game(), tally_game()};
    games[1].step = step_wrongly;
    for (uint32_t number = 0; number < 2; number++) {
        tickstep_config config = tally_config(number);
        config.recover = true;
        switch_on(&games[number], config);
    }
    EXPECT(tickstep_write_capture(hall.sessions[0], append, &cabinets[0]), TICKSTEP_NOTHING);
    OK(hall_run(&hall, 8000));
    const tickstep_event *desync = &cabinets[0].events[TICKSTEP_EVENT_DESYNC];
    CHECK(desync->frame == 90 && desync->cabinets == 2 && has_heard(1, TICKSTEP_EVENT_RECOVERED));
    check_agreed(1);
    CHECK(status_of(0).capture_ready);
    OK(tickstep_write_capture(hall.sessions[0], append, &cabinets[0]));
    CHECK(memcmp(cabinets[0].file, "TSC", 3) == 0 && !status_of(0).capture_ready);
}

static size_t save_global(void *context, void *state, uint8_t *to, size_t capacity) {
    (void)context;
    memcpy(to, state, capacity);
    return capacity;
}

static bool load_global(void *context, void *state, const uint8_t *from, size_t size) {
    (void)context;
    return size == sizeof(struct tally) && memcpy(state, from, size);
}

static void note_frames(void *user, const tickstep_view *view) {
    CHECK(((const struct tally *)view->state)->frames == (long)view->frame);
    *(uint32_t *)user = view->frame;
}

static void run_ahead_leaves_the_match_alone(bool is_global) {
    static struct tally globals[2];
    uint8_t output = 0;
    for (uint32_t number = 0; number < 2; number++) {
        tickstep_game game = tally_game();
        if (is_global) {
            game.state = &globals[number];
            game.fields = NULL;
            game.saved_size = sizeof(struct tally);
            game.save = save_global;
            game.load = load_global;
        }
        tickstep_config config = tally_config(number);
        config.run_ahead = true;
        config.output = &output;
        config.output_size = number == 0;
        switch_on(&game, config);
    }
    OK(hall_run(&hall, 1000));
    for (int turn = 0; turn < 100; turn++) {
        uint32_t drawn;
        OK(hall_run(&hall, 34));
        OK(tickstep_run_ahead(hall.sessions[0], 3, note_frames, &drawn));
        CHECK(drawn == view_of(0).frame + 3 && output == (uint8_t)drawn);
        CHECK(tally_of(0)->frames == (long)view_of(0).frame);
    }
    CHECK(status_of(0).rollbacks > 20);
    check_agreed(1);
}

static void a_match_is_paused_left_and_found_again(void) {
    tickstep_game game = tally_game();
    switch_on(&game, tally_config(0));
    switch_on(&game, tally_config(1));
    OK(hall_run(&hall, 1000));
    OK(tickstep_set_delay(hall.sessions[1], 1, 3));
    OK(tickstep_pause(hall.sessions[1]));
    OK(hall_run(&hall, 1000));
    CHECK(status_of(0).phase == TICKSTEP_PHASE_PAUSED && status_of(1).delay[1] == 3);
    OK(tickstep_unpause(hall.sessions[0]));
    OK(hall_run(&hall, 1000));
    OK(tickstep_leave(hall.sessions[1]));
    OK(hall_run(&hall, 1000));
    CHECK(status_of(1).phase == TICKSTEP_PHASE_LEFT && cabinets[0].events[TICKSTEP_EVENT_DROPPED].cabinet == 1);
    OK(tickstep_restart(hall.sessions[1]));
    OK(hall_run(&hall, 3000));
    check_agreed(1);
    OK(tickstep_kick(hall.sessions[0], 1));
    OK(hall_run(&hall, 1000));
    CHECK(status_of(0).players == 1);
}

static void two_matches_that_meet_become_one(void) {
    tickstep_game game = tally_game();
    switch_on(&game, tally_config(0));
    OK(hall_run(&hall, 8000));
    tickstep_session *unplugged = hall.sessions[0];
    hall.sessions[0] = NULL;
    OK(hall_run(&hall, 100));
    switch_on(&game, tally_config(1));
    OK(hall_run(&hall, 3500));
    CHECK(status_of(1).players == 2);
    hall.sessions[0] = unplugged;
    OK(hall_run(&hall, 5000));
    CHECK(has_heard(1, TICKSTEP_EVENT_MATCH_FOUND));
    check_agreed(1);
}

static void other_assets_are_refused_by_a_cabinet_and_by_a_replay(void) {
    tickstep_game game = tally_game();
    tickstep_config config = tally_config(0);
    const tickstep_bytes rom = {(const uint8_t *)"ROM", 3}, none = {NULL, 0};
    config.assets = rom;
    config.record = append;
    switch_on(&game, config);
    switch_on(&game, tally_config(1));
    OK(hall_run(&hall, 6000));
    CHECK(cabinets[1].events[TICKSTEP_EVENT_REFUSED].reason == TICKSTEP_REASON_ASSETS);
    OK(tickstep_flush_recording(hall.sessions[0]));

    size_t size;
    tickstep_replay *replay;
    tickstep_view view = {.struct_size = sizeof view};
    const tickstep_bytes file = {cabinets[0].file, cabinets[0].file_size};
    uint8_t *memory = cabinets[2].memory + 1;
    OK(tickstep_replay_memory_size(&game, &size));
    EXPECT(tickstep_replay_open(&game, file, none, memory, size, &replay), TICKSTEP_ERROR_OTHER_ASSETS);
    EXPECT(tickstep_replay_open(&game, rom, rom, memory, size, &replay), TICKSTEP_ERROR_FILE);
    OK(tickstep_replay_open(&game, file, rom, memory, size, &replay));
    EXPECT(tickstep_replay_seek(replay, 5000), TICKSTEP_ERROR_NO_SUCH_FRAME);
    OK(tickstep_replay_seek(replay, view_of(0).frame));
    OK(tickstep_replay_get_view(replay, &view));
    CHECK(view.checksum == view_of(0).checksum);
    EXPECT(tickstep_replay_advance(replay), TICKSTEP_NOTHING);

    game.step = step_wrongly;
    OK(tickstep_replay_open(&game, file, rom, memory, size, &replay));
    EXPECT(tickstep_replay_seek(replay, view_of(0).frame), TICKSTEP_ERROR_DIVERGED);
}

int main(void) {
    clear(), messages_and_wide_inputs_reach_a_late_spectator_over_a_narrow_keyed_line();
    clear(), a_desync_is_captured_and_recovered_from();
    clear(), run_ahead_leaves_the_match_alone(false);
    clear(), run_ahead_leaves_the_match_alone(true);
    clear(), a_match_is_paused_left_and_found_again();
    clear(), two_matches_that_meet_become_one();
    clear(), other_assets_are_refused_by_a_cabinet_and_by_a_replay();
    return 0;
}
