/* Many passes over an array that the cache cannot hold. */
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 1 << 16, PASSES = 16 };
#ifdef CURED
enum { TILE = 2048 };
#else
enum { TILE = COUNT };
#endif

static __attribute__((noinline)) void relax(double *values, double towards)
{
    for (int i = 0; i < TILE; i++)
        values[i] = 0.5 * (values[i] + towards);
}

int main(void)
{
    double *field = calloc(COUNT, sizeof *field);
    if (!field)
        return 1;
    for (int first = 0; first < COUNT; first += TILE)
        for (int pass = 0; pass < PASSES; pass++)
            relax(field + first, pass);
    printf("%g\n", field[COUNT - 1]);
    return 0;
}
