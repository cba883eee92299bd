// Starts a Cortex-M, and talks to the emulator or a debugger by semihosting.
#include "console.h"

#include <tickstep.h>

enum { WRITE_TEXT = 0x04, EXIT = 0x18, EXIT_WELL = 0x20026, EXIT_BADLY = 0x20023 };

extern char data_start[], data_end[], data_image[], bss_start[], bss_end[], stack_top[];
int main(void);
void reset(void);

static void ask_host(uintptr_t operation, uintptr_t argument) {
    register uintptr_t r0 __asm__("r0") = operation;
    register uintptr_t r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

static _Noreturn void stop(bool well) {
    for (;;) ask_host(EXIT, well ? EXIT_WELL : EXIT_BADLY);
}

void console_write(const char *text) {
    ask_host(WRITE_TEXT, (uintptr_t)text);
}

void tickstep_fatal(const char *message) {
    console_write(message);
    stop(false);
}

static void fault(void) {
    tickstep_fatal("a hard fault\n");
}

void reset(void) {
    for (char *to = data_start, *from = data_image; to < data_end;) *to++ = *from++;
    for (char *to = bss_start; to < bss_end;) *to++ = 0;
    bool well = main() == 0;
    // The emulator's RAM begins as zeros, so the lowest other byte is as deep as the stack has been.
    const char *deepest = bss_end;
    while (*deepest == 0) deepest++;
    console_write_size("the stack", (size_t)(stack_top - deepest));
    stop(well);
}

__attribute__((section(".vectors"), used)) static const struct {
    char *stack;
    void (*handlers[3])(void);
} VECTORS = {stack_top, {reset, fault, fault}};
