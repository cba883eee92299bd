// Trails in a terminal, over UDP.
#include "desktop.h"
#include "trails.h"

#include <stdio.h>
#include <string.h>

static uint64_t input_of_key(char key) {
    static const char KEYS[] = "wsad";
    const char *found = strchr(KEYS, key);
    return found && key ? 1u << (found - KEYS) : 0;
}

static void draw(const tickstep_view *view) {
    const struct trails *game = view->state;
    for (int y = 0; y < TRAILS_HEIGHT; y++) {
        for (int x = 0; x < TRAILS_WIDTH; x++) {
            int cell = view->memory[y * TRAILS_WIDTH + x];
            putchar(cell == 0 ? '.' : '0' + (cell - 1) % TICKSTEP_MAX_SEATS);
        }
        putchar('\n');
    }
    printf("w, a, s and d steer; q quits. Wins:");
    for (int seat = 0; seat < TICKSTEP_MAX_SEATS; seat++) printf(" %lu", game->riders[seat].wins);
    putchar('\n');
}

int main(int argc, char **argv) {
    const struct desktop_program program = {
        .game = &trails_game,
        .input_of_key = input_of_key,
        .bot = trails_bot,
        .draw = draw,
    };
    return desktop_main(argc, argv, &program);
}
