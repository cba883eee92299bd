#include "desktop.h"

#include "network.h"
#include "options.h"
#include "terminal.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

// A terminal does not tell when a key is let go.
enum { KEY_HELD_US = 150000, FAREWELL_US = 500000 };

struct cabinet {
    const struct desktop_program *program;
    struct options options;
    struct network network;
    tickstep_session *session;
    FILE *recording;
    uint64_t pressed, pressed_at;
    bool reached_last_frame, desynced;
    char news[128];
};

static volatile sig_atomic_t interrupted;

static void interrupt(int signal_number) {
    (void)signal_number;
    interrupted = 1;
}

static uint64_t microseconds(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000 + (uint64_t)time.tv_nsec / 1000;
}

static uint64_t now(void) {
    return microseconds(CLOCK_MONOTONIC);
}

static tickstep_result check(tickstep_result result) {
    if (result < 0) {
        fprintf(stderr, "tickstep: %s\n", tickstep_result_text(result));
        exit(2);
    }
    return result;
}

static FILE *create(const char *path) {
    FILE *file = fopen(path, "wb");
    if (!file) perror(path), exit(2);
    return file;
}

static void finish(FILE *file, const char *path) {
    if (ferror(file) || fclose(file) != 0) perror(path), exit(2);
}

static void write_to_file(void *file, const uint8_t *bytes, size_t size) {
    fwrite(bytes, 1, size, file);
}

static void on_recorded(void *user, const uint8_t *bytes, size_t size) {
    struct cabinet *cabinet = user;
    write_to_file(cabinet->recording, bytes, size);
}

static bool on_input(void *user, const tickstep_prompt *prompt, tickstep_input *input) {
    struct cabinet *cabinet = user;
    if (cabinet->options.bot) {
        input->low = cabinet->program->bot(prompt, (uint32_t)rand());
    } else if (now() - cabinet->pressed_at < KEY_HELD_US) {
        input->low = cabinet->pressed;
    }
    return true;
}

static void on_event(void *user, const tickstep_event *event) {
    struct cabinet *cabinet = user;
    cabinet->desynced |= event->kind == TICKSTEP_EVENT_DESYNC;
    snprintf(cabinet->news, sizeof cabinet->news, "%s", event->text);
    if (!terminal_is_open()) puts(event->text);
}

static void on_confirmed(void *user, const tickstep_confirmed *confirmed) {
    struct cabinet *cabinet = user;
    uint32_t last = cabinet->options.last_frame;
    if (confirmed->frame == last) {
        printf("frame %" PRIu32 " seats %" PRIx32 " checksum %08" PRIx32 "\n", last, confirmed->seats,
               confirmed->checksum);
    }
    // By a second later the others have confirmed it too.
    cabinet->reached_last_frame |= last > 0 && confirmed->frame >= last + 60;
}

static void on_view(void *user, const tickstep_view *view) {
    struct cabinet *cabinet = user;
    terminal_begin_picture();
    cabinet->program->draw(view);
    terminal_end_picture(cabinet->news);
}

// Returns the session's memory.
static void *open_session(struct cabinet *cabinet) {
    const struct desktop_program *program = cabinet->program;
    const struct options *options = &cabinet->options;
    tickstep_config config;
    check(tickstep_config_init(&config, sizeof config));
    config.cabinet = options->cabinet;
    config.nonce = microseconds(CLOCK_REALTIME) ^ (uint64_t)getpid() << 40;
    for (size_t number = 0; number < sizeof config.seats; number++) {
        config.seats[number] = number < options->address_count;
    }
    config.recover = true;
    config.run_ahead = options->run_ahead > 0;
    config.assets = program->assets;
    config.output = program->output;
    config.output_size = program->output_size;
    config.user = cabinet;
    config.input = on_input;
    config.event = on_event;
    config.confirmed = on_confirmed;
    config.record = cabinet->recording ? on_recorded : NULL;
    srand((unsigned)config.nonce);

    size_t size;
    check(tickstep_memory_size(program->game, &config, &size));
    void *memory = malloc(size);
    check(tickstep_open(program->game, &config, memory, size, &cabinet->session));
    return memory;
}

static void show(struct cabinet *cabinet) {
    tickstep_view view = {.struct_size = sizeof view};
    if (cabinet->options.run_ahead > 0) {
        check(tickstep_run_ahead(cabinet->session, cabinet->options.run_ahead, on_view, cabinet));
    } else if (check(tickstep_get_view(cabinet->session, &view)) == TICKSTEP_OK) {
        on_view(cabinet, &view);
    }
}

// The whole loop of any cabinet: wait, receive, advance, transmit, draw.
static void take_turn(struct cabinet *cabinet) {
    tickstep_session *session = cabinet->session;
    tickstep_datagram datagram;
    uint64_t deadline;
    uint32_t frames;

    check(tickstep_deadline(session, &deadline));
    network_wait(&cabinet->network, now(), deadline);
    // A flood must not keep the frame from running.
    for (int count = 0; count < 64 && network_receive(&cabinet->network, &datagram); count++) {
        check(tickstep_receive(session, now(), datagram.bytes, datagram.size));
    }
    check(tickstep_advance(session, now(), &frames));
    while (check(tickstep_transmit(session, &datagram)) == TICKSTEP_OK) {
        network_send(&cabinet->network, now(), &datagram);
    }
    if (frames > 0 && terminal_is_open()) show(cabinet);
}

static void keep_capture(struct cabinet *cabinet) {
    tickstep_status status = {.struct_size = sizeof status};
    check(tickstep_get_status(cabinet->session, &status));
    if (!status.capture_ready || !cabinet->options.capture) return;
    FILE *file = create(cabinet->options.capture);
    check(tickstep_write_capture(cabinet->session, write_to_file, file));
    finish(file, cabinet->options.capture);
}

static void play(struct cabinet *cabinet) {
    while (!interrupted && !cabinet->reached_last_frame) {
        take_turn(cabinet);
        keep_capture(cabinet);
        for (char key; terminal_read_key(&key) && !interrupted;) {
            if (key == 'q') interrupted = 1;
            cabinet->pressed = cabinet->program->input_of_key(key);
            cabinet->pressed_at = now();
        }
    }
    check(tickstep_leave(cabinet->session));
    for (uint64_t left_at = now(); now() - left_at < FAREWELL_US;) take_turn(cabinet);
}

int desktop_main(int argc, char **argv, const struct desktop_program *program) {
    static struct cabinet cabinet;
    cabinet.program = program;
    if (!options_read(&cabinet.options, argc, argv)) return 2;
    if (!network_open(&cabinet.network, &cabinet.options)) return 2;
    if (cabinet.options.recording) cabinet.recording = create(cabinet.options.recording);
    void *memory = open_session(&cabinet);

    signal(SIGINT, interrupt);
    signal(SIGTERM, interrupt);
    terminal_open();
    play(&cabinet);

    tickstep_status status = {.struct_size = sizeof status};
    check(tickstep_get_status(cabinet.session, &status));
    printf("rollbacks %" PRIu64 "\n", status.rollbacks);
    check(tickstep_close(cabinet.session));
    if (cabinet.recording) finish(cabinet.recording, cabinet.options.recording);
    free(memory);
    return cabinet.desynced;
}
