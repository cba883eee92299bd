#include "options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char USAGE[] =
    "arguments: [OPTION...] NUMBER HOST:PORT...\n"
    "  This cabinet's number, from 0, and then the address of every cabinet.\n"
    "  --bot           a bot plays\n"
    "  --until FRAME   prints that frame's checksum, and quits\n"
    "  --record FILE   writes a recording (.tsr)\n"
    "  --capture FILE  writes a capture (.tsc) after a desync\n"
    "  --run-ahead N   draws so many frames ahead\n"
    "  --lag MS        holds back what it sends\n"
    "  --loss PERCENT  loses some of that\n";

static bool read_number(const char *text, uint32_t most, uint32_t *number) {
    char *end;
    unsigned long value = strtoul(text, &end, 10);
    *number = (uint32_t)value;
    return text[0] >= '0' && text[0] <= '9' && *end == '\0' && value <= most;
}

static bool read_option(struct options *options, const char *name, const char *value) {
    if (strcmp(name, "--record") == 0) return (options->recording = value) != NULL;
    if (strcmp(name, "--capture") == 0) return (options->capture = value) != NULL;
    if (strcmp(name, "--until") == 0) return read_number(value, INT32_MAX, &options->last_frame);
    if (strcmp(name, "--run-ahead") == 0) return read_number(value, 8, &options->run_ahead);
    if (strcmp(name, "--lag") == 0) return read_number(value, 1000, &options->lag_ms);
    return strcmp(name, "--loss") == 0 && read_number(value, 100, &options->loss_percent);
}

static bool refuse(const char *problem, const char *word) {
    fprintf(stderr, "%s%s\n%s", problem, word, USAGE);
    return false;
}

bool options_read(struct options *options, int argc, char **argv) {
    const char *number = NULL;
    for (int at = 1; at < argc; at++) {
        const char *word = argv[at];
        if (strcmp(word, "--bot") == 0) {
            options->bot = true;
        } else if (word[0] == '-') {
            bool is_read = ++at < argc && read_option(options, word, argv[at]);
            if (!is_read) return refuse("no such option, or a wrong value for it: ", word);
        } else if (!number) {
            number = word;
        } else if (options->address_count < TICKSTEP_MAX_SEATS) {
            options->addresses[options->address_count++] = word;
        } else {
            return refuse("more than 8 cabinets: ", word);
        }
    }
    if (options->address_count == 0) return refuse("there is no address", "");
    return read_number(number, options->address_count - 1, &options->cabinet) ||
           refuse("there is no address for cabinet ", number);
}
