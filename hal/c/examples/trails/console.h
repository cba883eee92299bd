// All that the self-test needs of its machine.
#ifndef CONSOLE_H
#define CONSOLE_H

void console_write(const char *text);

#endif
