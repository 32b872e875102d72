/* A transposition, for which neither order of the loops is right. */
#include <stdio.h>

enum { SIZE = 600 };
#ifdef CURED
enum { TILE = 60 };
#else
enum { TILE = SIZE };
#endif

double from[SIZE][SIZE], to[SIZE][SIZE];

int main(int argc, char **argv)
{
    (void)argv;
    from[argc][2] = 1;
    for (int first = 0; first < SIZE; first += TILE)
        for (int i = 0; i < SIZE; i++)
            for (int j = first; j < first + TILE; j++)
                to[i][j] = from[j][i];
    printf("%g\n", to[2][argc]);
    return 0;
}
