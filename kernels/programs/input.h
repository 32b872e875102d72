/* What the bundled programs share: their arguments, a generator of inputs, and a checksum of results.
 *
 *     PROGRAM SCALE INPUT [show]
 *
 * The work grows in step with SCALE. INPUT seeds the data, and odd and even inputs are also of different kinds, so that
 * one can train and the other measure. `show` adds the data, for checking the results by other means. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int scale, number;
    bool is_odd, is_shown;
    uint64_t state;
} Input;

static inline int input_count(const char *text)
{
    char *end;
    const long value = strtol(text, &end, 10);
    return *end || value < 1 || value > 1000000 ? 0 : (int)value;
}

static inline Input input_read(int argc, char **argv)
{
    const bool is_shown = argc == 4 && strcmp(argv[3], "show") == 0;
    if ((argc != 3 && !is_shown) || !input_count(argv[1]) || !input_count(argv[2])) {
        fputs("give SCALE INPUT [show], with numbers from 1 to 1000000\n", stderr);
        exit(2);
    }
    const int number = input_count(argv[2]);
    const Input input = {input_count(argv[1]), number, number % 2 == 1, is_shown, (uint64_t)number};
    return input;
}

/* From 0 up to 1, by Knuth's 64-bit congruential generator. */
static inline double input_share(Input *input)
{
    input->state = input->state * 6364136223846793005U + 1442695040888963407U;
    return (double)(input->state >> 11) / 9007199254740992.0;
}

static inline int input_between(Input *input, int least, int most)
{
    return least + (int)(input_share(input) * (most - least + 1));
}

/* A word at a time, so that checking stays a small part of the work. */
static inline uint64_t checksum_add(uint64_t sum, const void *data, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += sizeof sum) {
        uint64_t word = 0;
        if (bytes - at >= sizeof word)
            memcpy(&word, (const char *)data + at, sizeof word);
        else
            memcpy(&word, (const char *)data + at, bytes - at);
        sum = (sum ^ word ^ sum >> 32) * 1099511628211U;
    }
    return sum;
}

static inline void require(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "failed: %s\n", what);
        exit(1);
    }
}
