// Keys and pictures, where the program runs in a terminal.
#ifndef TERMINAL_H
#define TERMINAL_H

#include <stdbool.h>

// Does nothing if input or output is redirected. The terminal is put back at the program's exit.
void terminal_open(void);
bool terminal_is_open(void);

// Never waits.
bool terminal_read_key(char *key);

void terminal_begin_picture(void);
void terminal_end_picture(const char *caption);

#endif
