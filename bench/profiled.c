/* The array-heavy programs of bench_profile.c: `profiled NAME SIDE`. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void Loops(long n, double *restrict a, double *restrict b, double *restrict c);

static void naive(long n, double *restrict a, double *restrict b, double *restrict c)
{
    for (long i = 0; i < n; i++)
        for (long j = 0; j < n; j++)
            for (long k = 0; k < n; k++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
}

static void rows(long n, double *restrict a, double *restrict b, double *restrict c)
{
    for (long i = 0; i < n; i++)
        for (long k = 0; k < n; k++)
            for (long j = 0; j < n; j++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
}

static void stencil(long n, double *restrict a, double *restrict b, double *restrict c)
{
    for (int step = 0; step < 20; step++) {
        for (long at = n; at < n * n - n; at++)
            c[at] = (a[at - n] + a[at - 1] + a[at + 1] + a[at + n]) / 4 + b[at];
        memcpy(a, c, sizeof(double) * (size_t)(n * n));
    }
}

static void transpose(long n, double *restrict a, double *restrict b, double *restrict c)
{
    for (int step = 0; step < 10; step++)
        for (long i = 0; i < n; i++)
            for (long j = 0; j < n; j++)
                c[i * n + j] += a[j * n + i] * b[(i * 31 + j * 7) % n * n + step];
}

int main(int argc, char **argv)
{
    static const char *const names[] = {"naive", "rows", "stencil", "transpose"};
    static Loops *const loops[] = {naive, rows, stencil, transpose};
    const long n = argc == 3 ? strtol(argv[2], NULL, 10) : 1;
    const size_t count = (size_t)(n * n);
    double *a = calloc(count, sizeof *a), *b = calloc(count, sizeof *b), *c = calloc(count, sizeof *c);
    if (argc != 3 || !a || !b || !c)
        abort();
    for (int i = 0; i < n * n; i++) {
        a[i] = i % 7;
        b[i] = i % 5;
        c[i] = 1;
    }
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(argv[1], names[i]) == 0)
            loops[i](n, a, b, c);
    printf("%g\n", c[n * n / 2]);
    return 0;
}
