/* Tao and Karl's matrix multiply, at each step of their walk.
 *
 *     multiply N LINE_BYTES naive|blocked|padded
 *
 * `blocked` halves the k loop. `padded` is blocked too, and has one line between b and c. */
#include "../input.h"

/* The matrices start in the same set, as in the paper's Figure 4, of any cache whose ways are no larger than this. */
enum { ALIGNMENT = 1 << 16 };

/* In the paper c is loaded and stored for each product; volatile keeps a compiler from holding it in a register. */
static __attribute__((noinline)) void multiply(long n, long step, const double *a, const double *b, volatile double *c)
{
    for (long block = 0; block < n; block += step) {
        const long end = block + step < n ? block + step : n;
        for (long i = 0; i < n; i++)
            for (long j = 0; j < n; j++)
                for (long k = block; k < end; k++)
                    c[i * n + j] = c[i * n + j] + a[i * n + k] * b[k * n + j];
    }
}

int main(int argc, char **argv)
{
    const long n = argc == 4 ? input_count(argv[1]) : 0, line_bytes = n ? input_count(argv[2]) : 0;
    const bool is_naive = n && strcmp(argv[3], "naive") == 0, is_padded = n && strcmp(argv[3], "padded") == 0;
    if (!line_bytes || (!is_naive && !is_padded && strcmp(argv[3], "blocked") != 0)) {
        fputs("give N LINE_BYTES naive|blocked|padded\n", stderr);
        return 2;
    }
    const size_t bytes = ((size_t)(n * n + line_bytes) * sizeof(double) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    double *a = aligned_alloc(ALIGNMENT, bytes);
    double *b = aligned_alloc(ALIGNMENT, bytes);
    double *c = aligned_alloc(ALIGNMENT, bytes);
    if (!a || !b || !c) {
        fputs("out of memory\n", stderr);
        return 1;
    }
    double *product = c + (is_padded ? line_bytes / (long)sizeof(double) : 0);
    for (long i = 0; i < n * n; i++) {
        a[i] = (double)(i % 7);
        b[i] = (double)(i % 11);
        product[i] = 0;
    }
    multiply(n, is_naive ? n : (n + 1) / 2, a, b, product);
    double sum = 0;
    for (long i = 0; i < n * n; i++)
        sum += product[i] * (double)(i % 13 + 1);
    printf("%.17g\n", sum);
    free(a);
    free(b);
    free(c);
    return 0;
}
