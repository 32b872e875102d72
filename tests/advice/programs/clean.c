/* Nothing to cure: a few passes through large arrays, many through a small one, and a multiply that is tiled already.
 */
#include <stdio.h>
#include <stdlib.h>

enum { LARGE = 100000, SMALL = 1000, SIZE = 120, TILE = 24 };

double small[SMALL], left[SIZE][SIZE], right[SIZE][SIZE], product[SIZE][SIZE];

static double stream(void)
{
    double *a = calloc(LARGE, sizeof *a);
    double *b = calloc(LARGE, sizeof *b);
    double sum = 0;
    for (int pass = 0; a && b && pass < 4; pass++)
        for (int i = 0; i < LARGE; i++) {
            a[i] = b[i] + i;
            b[i] += pass;
            sum += a[i];
        }
    return sum;
}

static double repeat(void)
{
    for (int pass = 0; pass < 500; pass++)
        for (int i = 0; i < SMALL; i++)
            small[i] = 0.5 * small[i] + pass;
    return small[1];
}

static double multiply(int seed)
{
    left[seed][seed] = right[seed][seed] = 2;
    for (int kk = 0; kk < SIZE; kk += TILE)
        for (int jj = 0; jj < SIZE; jj += TILE)
            for (int i = 0; i < SIZE; i++)
                for (int k = kk; k < kk + TILE; k++)
                    for (int j = jj; j < jj + TILE; j++)
                        product[i][j] += left[i][k] * right[k][j];
    return product[seed][seed];
}

/* Vectorised, each load leaps over the bytes that the others use. */
static double scale(int seed)
{
    static struct {
        float x, y, z, w;
    } points[LARGE];
    points[seed].x = 1;
    for (int pass = 0; pass < 3; pass++)
        for (int i = 0; i < LARGE; i++) {
            points[i].x *= 2;
            points[i].y *= 3;
            points[i].z *= 2;
            points[i].w *= 2;
        }
    return (double)points[seed].x;
}

int main(int argc, char **argv)
{
    const int which = argc > 1 ? *argv[1] : 0;
    printf("%g\n", which == 's' ? stream() : which == 'r' ? repeat() : which == 'v' ? scale(argc) : multiply(argc));
    return 0;
}
