#include "tally.h"

#include <string.h>

TICKSTEP_TABLE(tally_fields,
    TICKSTEP_ARRAY(struct tally, initials, TICKSTEP_U8),
    TICKSTEP_FIELD(struct tally, frames, TICKSTEP_I16),
    TICKSTEP_GRID(struct tally, sums, TICKSTEP_U64));

void tally_expect(tickstep_result actual, tickstep_result expected, const char *file, int line) {
    if (actual == expected) return;
    fprintf(stderr, "%s:%d: expected \"%s\", got \"%s\"\n", file, line, tickstep_result_text(expected),
            tickstep_result_text(actual));
    exit(1);
}

static void tally_start(void *context, void *state, const tickstep_start *start) {
    (void)context;
    *(struct tally *)state = (struct tally){.frames = start->settings[0] * 256};
}

static void tally_step(void *context, void *state, tickstep_step *step) {
    (void)context;
    struct tally *tally = state;
    tally->frames++;
    for (int seat = 0; seat < 2; seat++) {
        tally->sums[seat][0] = tally->sums[seat][0] * 3 + step->inputs[seat].low;
        tally->sums[seat][1] |= step->inputs[seat].high;
        const tickstep_bytes *message = &step->messages[seat];
        if (message->data) memcpy(tally->initials, message->data, message->size);
    }
}

static void tally_output(void *context, const void *state, const uint8_t *memory, uint8_t *to, size_t size) {
    (void)context, (void)memory;
    memset(to, (uint8_t)((const struct tally *)state)->frames, size);
}

tickstep_game tally_game(void) {
    return (tickstep_game){
        .struct_size = sizeof(tickstep_game),
        .name = "tally",
        .input_bits = 8,
        .message_size = 3,
        .state_size = sizeof(struct tally),
        .fields = tally_fields,
        .start = tally_start,
        .step = tally_step,
        .output = tally_output,
    };
}

static bool press(void *user, const tickstep_prompt *prompt, tickstep_input *input) {
    (void)user;
    input->low = input->high = prompt->frame / (5 + prompt->seat) * 0x9e3779b97f4a7c15u;
    return true;
}

tickstep_config tally_config(uint32_t cabinet) {
    tickstep_config config;
    OK(tickstep_config_init(&config, sizeof config));
    config.cabinet = cabinet;
    config.nonce = 7 + cabinet;
    config.input = press;
    return config;
}
