// A libretro core in a terminal of 128 columns and 58 rows, over UDP, without sound.
#include "core.h"
#include "desktop.h"

#include <libretro.h>
#include <stdio.h>
#include <string.h>

enum { MAX_ROM_SIZE = 32 << 20 };

static uint8_t rom[MAX_ROM_SIZE], picture[CORE_PICTURE_SIZE];

static uint64_t input_of_key(char key) {
    // In the order of the buttons' numbers: B, Y, select, start, up, down, left, right, A, X.
    static const char KEYS[] = "ju\t\nwsadki";
    const char *found = strchr(KEYS, key);
    return found && key ? 1u << (found - KEYS) : 0;
}

static uint64_t bot(const tickstep_prompt *prompt, uint32_t random) {
    static uint64_t held;
    (void)prompt;
    if (random % 8 == 0) held = 1u << random / 8 % (RETRO_DEVICE_ID_JOYPAD_A + 1);
    return held;
}

// Each character is two pixels: the upper half block in one colour, on another.
static void draw(const tickstep_view *view) {
    (void)view;
    for (int y = 0; y < CORE_HEIGHT; y += 2) {
        for (int x = 0; x < CORE_WIDTH; x++) {
            const uint8_t *top = &picture[(y * CORE_WIDTH + x) * 3], *bottom = top + CORE_WIDTH * 3;
            bool is_as_before = x > 0 && !memcmp(top, top - 3, 3) && !memcmp(bottom, bottom - 3, 3);
            if (!is_as_before) {
                printf("\033[38;2;%d;%d;%d;48;2;%d;%d;%dm", top[0], top[1], top[2], bottom[0], bottom[1],
                       bottom[2]);
            }
            fputs("▀", stdout);
        }
        puts("\033[0m");
    }
    puts("w, a, s and d move; j is B, k is A, enter is start, tab is select; q quits.");
}

int main(int argc, char **argv) {
    if (argc < 3) return fputs("arguments: CORE ROM [OPTION...] NUMBER HOST:PORT...\n", stderr), 2;
    FILE *file = fopen(argv[2], "rb");
    if (!file) return perror(argv[2]), 2;
    const tickstep_bytes assets = {rom, fread(rom, 1, sizeof rom, file)};
    bool is_whole = feof(file);
    fclose(file);
    if (!is_whole) return fprintf(stderr, "%s: unreadable, or 32 MiB or more\n", argv[2]), 2;

    const struct desktop_program program = {
        .game = core_open(argv[1], assets),
        .assets = assets,
        .output = picture,
        .output_size = sizeof picture,
        .input_of_key = input_of_key,
        .bot = bot,
        .draw = draw,
    };
    return program.game ? desktop_main(argc - 2, argv + 2, &program) : 2;
}
