// All that the self-test needs of its machine.
#ifndef CONSOLE_H
#define CONSOLE_H

#include <stddef.h>

void console_write(const char *text);

// A figure that differs between processors.
static inline void console_write_size(const char *label, size_t bytes) {
    char digits[24], *first = digits + sizeof digits;
    *--first = '\0';
    *--first = '\n';
    do *--first = (char)('0' + bytes % 10);
    while (bytes /= 10);
    console_write("bytes here for ");
    console_write(label);
    console_write(": ");
    console_write(first);
}

#endif
