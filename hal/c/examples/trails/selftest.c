// Two bots play a lossy match, which the second joins late. Its recording is then played again.
// But for sizes, all that this prints is the same on every processor.
#include "console.h"
#include "hall.h"
#include "trails.h"

enum { FRAMES = 1800, SESSION_BYTES = 40 << 10, RECORDING_BYTES = 16 << 10 };

static struct hall hall;

static struct cabinet {
    uint8_t memory[SESSION_BYTES];
    // By frame; 0 for those that it has not confirmed.
    uint32_t checksums[FRAMES + 1];
    uint32_t crashes;
} cabinets[2];

static uint8_t recording[RECORDING_BYTES];
static size_t recording_size;
static bool failed;

static void print(const char *label, uint32_t value) {
    char digits[] = " 00000000\n";
    for (int at = 8; at > 0; at--, value >>= 4) digits[at] = "0123456789abcdef"[value & 15];
    console_write(label);
    console_write(digits);
}

static bool expect(bool holds, const char *complaint) {
    if (!holds && !failed) {
        console_write(complaint);
        console_write("\n");
    }
    failed |= !holds;
    return holds;
}

static bool succeeds(tickstep_result result) {
    return expect(result == TICKSTEP_OK, tickstep_result_text(result));
}

static bool on_input(void *user, const tickstep_prompt *prompt, tickstep_input *input) {
    (void)user;
    input->low = trails_bot(prompt, hall_random(&hall));
    return true;
}

static void on_event(void *user, const tickstep_event *event) {
    console_write(user == &cabinets[0] ? "0: " : "1: ");
    console_write(event->text);
    console_write("\n");
}

static void on_effect(void *user, uint32_t frame, uint32_t effect, tickstep_stage stage) {
    (void)frame;
    struct cabinet *cabinet = user;
    cabinet->crashes += effect >= TRAILS_CRASH && stage == TICKSTEP_STAGE_CONFIRMED;
}

static void on_confirmed(void *user, const tickstep_confirmed *confirmed) {
    struct cabinet *cabinet = user;
    if (confirmed->frame <= FRAMES) cabinet->checksums[confirmed->frame] = confirmed->checksum;
}

static void on_recorded(void *user, const uint8_t *bytes, size_t size) {
    (void)user;
    if (!expect(size <= sizeof recording - recording_size, "the recording does not fit")) return;
    while (size-- > 0) recording[recording_size++] = *bytes++;
}

static void switch_on(uint32_t number) {
    struct cabinet *cabinet = &cabinets[number];
    tickstep_config config;
    tickstep_config_init(&config, sizeof config);
    config.cabinet = number;
    config.nonce = hall_random(&hall);
    config.user = cabinet;
    config.input = on_input;
    config.event = on_event;
    config.effect = on_effect;
    config.confirmed = on_confirmed;
    config.record = number == 1 ? on_recorded : NULL;
    size_t size;
    if (number == 0 && succeeds(tickstep_memory_size(&trails_game, &config, &size))) {
        console_write_size("a session", size);
    }
    succeeds(tickstep_open(&trails_game, &config, cabinet->memory, sizeof cabinet->memory,
                           &hall.sessions[number]));
}

static void play(void) {
    switch_on(0);
    succeeds(hall_run(&hall, 6000));
    switch_on(1);
    succeeds(hall_run(&hall, 29000));

    tickstep_status status = {.struct_size = sizeof status};
    succeeds(tickstep_get_status(hall.sessions[1], &status));
    expect(status.players == 3, "the two are not in one match");
    expect(status.rollbacks > 20 && cabinets[1].crashes > 0, "too little has happened");
    print("rollbacks", (uint32_t)status.rollbacks);
    succeeds(tickstep_close(hall.sessions[0]));
    succeeds(tickstep_close(hall.sessions[1]));

    expect(cabinets[1].checksums[100] == 0, "the second has not joined late");
    for (uint32_t frame = 300; frame <= FRAMES; frame += 300) {
        uint32_t checksum = cabinets[0].checksums[frame];
        expect(checksum != 0 && checksum == cabinets[1].checksums[frame], "the two disagree");
        print("checksum", checksum);
    }
}

static void play_again(void) {
    uint32_t hash = 0;
    for (size_t at = 0; at < recording_size; at++) hash = hash * 31 + recording[at];
    print("recording", hash);

    tickstep_replay *replay;
    tickstep_view view = {.struct_size = sizeof view};
    const tickstep_bytes file = {recording, recording_size}, no_assets = {NULL, 0};
    if (succeeds(tickstep_replay_open(&trails_game, file, no_assets, cabinets[1].memory,
                                      SESSION_BYTES, &replay))) {
        while (succeeds(tickstep_replay_get_view(replay, &view)) && view.frame < FRAMES) {
            if (!succeeds(tickstep_replay_advance(replay))) break;
        }
        expect(view.checksum == cabinets[0].checksums[FRAMES], "the replay disagrees");
    }
}

int main(void) {
    play();
    play_again();
    console_write(failed ? "failed\n" : "passed\n");
    return failed;
}
