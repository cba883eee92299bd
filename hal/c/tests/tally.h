// A game that adds up all that it is given, and the means to check it.
#ifndef TALLY_H
#define TALLY_H

#include <stdio.h>
#include <stdlib.h>
#include <tickstep.h>

#define CHECK(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), exit(1)))
#define EXPECT(call, result) tally_expect(call, result, __FILE__, __LINE__)
#define OK(call) EXPECT(call, TICKSTEP_OK)

struct tally {
    char initials[3];
    long frames;
    uint64_t sums[2][2];
};

#ifdef __cplusplus
extern "C" {
#endif

void tally_expect(tickstep_result actual, tickstep_result expected, const char *file, int line);

// With fields, inputs of 8 bits and messages of 3 bytes. Its output is the low byte of `frames`.
tickstep_game tally_game(void);

// The defaults, with a seat that presses a pattern of all 128 bits.
tickstep_config tally_config(uint32_t cabinet);

#ifdef __cplusplus
}
#endif

#endif
