/* A function for each way of missing in the cache, and one that does not miss. */
#include <stdio.h>

#define APART __attribute__((noinline))

enum { WORDS = 1 << 16, SIDE = 248, SMALL = 512 };

unsigned table[WORDS], indices[WORDS / 4], square[SIDE][SIDE];

static unsigned next(unsigned *state)
{
    *state = *state * 1664525 + 1013904223;
    return *state >> 16;
}

APART unsigned stream(const unsigned *from, int n)
{
    unsigned sum = 0;
    for (int i = 0; i < n; i++)
        sum = (sum ^ from[i]) * 3;
    return sum;
}

APART void histogram(unsigned *counts, const unsigned *bins, int n)
{
    for (int i = 0; i < n; i++)
        counts[bins[i]]++;
}

APART unsigned look_up(const unsigned *entries, unsigned state, int n)
{
    unsigned sum = 0;
    for (int i = 0; i < n; i++)
        sum += entries[next(&state)];
    return sum;
}

APART void scatter(unsigned *entries, unsigned state, int n)
{
    for (int i = 0; i < n; i++)
        entries[next(&state)] += 3;
}

APART void fill_columns(unsigned (*to)[SIDE], int n)
{
    for (int column = 0; column < n; column++)
        for (int row = 0; row < n; row++)
            to[row][column] = (unsigned)(row ^ column);
}

APART unsigned hit(const unsigned *from, int rounds)
{
    unsigned sum = 0;
    for (int i = 0; i < rounds * SMALL; i++)
        sum = sum * 5 + from[i % SMALL];
    return sum;
}

int main(int argc, char **argv)
{
    (void)argv;
    unsigned state = 1;
    for (int i = 0; i < WORDS / 4; i++)
        indices[i] = next(&state);
    histogram(table, indices, argc * WORDS / 4);
    scatter(table, state, argc * WORDS / 4);
    fill_columns(square, argc * SIDE);
    const unsigned found = look_up(table, 7, argc * WORDS / 4), streamed = stream(table, argc * WORDS);
    printf("%u %u %u\n", found, streamed, hit(square[3], argc * 100));
    return 0;
}
