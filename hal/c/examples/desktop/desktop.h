// A cabinet in a POSIX terminal, over UDP, for any game.
#ifndef DESKTOP_H
#define DESKTOP_H

#include <tickstep.h>

struct desktop_program {
    const tickstep_game *game;
    // These three may be left out.
    tickstep_bytes assets;
    uint8_t *output;
    size_t output_size;

    uint64_t (*input_of_key)(char key);
    uint64_t (*bot)(const tickstep_prompt *prompt, uint32_t random);
    // Prints the picture.
    void (*draw)(const tickstep_view *view);
};

// Reads the options, plays, and returns the exit status.
int desktop_main(int argc, char **argv, const struct desktop_program *program);

#endif
