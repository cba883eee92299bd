#include "terminal.h"

#include <stdio.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

static struct termios original;
static bool is_open;

static void put_back(void) {
    tcsetattr(STDIN_FILENO, TCSAFLUSH, &original);
}

void terminal_open(void) {
    is_open = isatty(STDOUT_FILENO) && tcgetattr(STDIN_FILENO, &original) == 0;
    if (!is_open) return;
    struct termios keys = original;
    keys.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    keys.c_cc[VMIN] = keys.c_cc[VTIME] = 0;
    tcsetattr(STDIN_FILENO, TCSANOW, &keys);
    atexit(put_back);
    puts("\033[2J\033[HLooking for the other cabinets...");
}

bool terminal_is_open(void) {
    return is_open;
}

bool terminal_read_key(char *key) {
    return is_open && read(STDIN_FILENO, key, 1) == 1;
}

void terminal_begin_picture(void) {
    fputs("\033[H", stdout);
}

void terminal_end_picture(const char *caption) {
    printf("%s\033[J\n", caption);
}
