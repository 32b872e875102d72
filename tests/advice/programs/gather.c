/* A large table is read once, through a list of places. */
#include <stdio.h>

enum { COUNT = 1 << 19, VISITS = 100000 };

double table[COUNT];
unsigned places[VISITS];

int main(int argc, char **argv)
{
    (void)argv;
    table[argc] = 1;
    for (unsigned visit = 0, state = 1; visit < VISITS; visit++)
        places[visit] = (state = state * 1664525 + 1013904223) >> 13;
    double sum = 0;
    for (int visit = 0; visit < VISITS; visit++)
        sum += table[places[visit]];
    printf("%g\n", sum);
    return 0;
}
