/* Loops of many strides, widths and distances, which also run from one variable into the next. */
#include <stdint.h>
#include <stdlib.h>

enum { BYTES = 1 << 23, LOOPS = 600, MOST_TRIPS = 900 };

typedef uint64_t __attribute__((aligned(1), may_alias)) Unaligned;

static char first[4096], second[4096];

static long draw(long limit)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (long)(state >> 33) % limit;
}

static long any_stride(void)
{
    static const long usual[] = {0, 1, 4, 8, 8, 8, 16, 24, 32, 64, 72, 512, 1024, 2048, 4000, 4096};
    return (draw(4) ? usual[draw(16)] : draw(4200)) * (draw(4) ? 1 : -1);
}

static __attribute__((noinline)) void walk(char *const at[4], const long strides[4], long shape, long trips)
{
    volatile char *a = at[0], *b = at[1], *c = at[2], *d = at[3];
    const long p = strides[0], q = strides[1], r = strides[2], s = strides[3];
    for (long i = 0; shape == 0 && i < trips; i++)
        a[i * p] = b[i * q];
    for (long i = 0; shape == 1 && i < trips; i++)
        *(volatile Unaligned *)(a + i * p) += *(volatile Unaligned *)(b + i * q);
    for (long i = 0; shape == 2 && i < trips; i++)
        a[i * p] = (char)(b[i * q] + (char)(*(volatile Unaligned *)(c + i * r) >> 60) + d[i * s]);
}

int main(void)
{
    char *block = calloc(BYTES, 1);
    for (int loop = 0; block && loop < LOOPS; loop++) {
        char *at[4] = {block + BYTES / 2 + draw(8192)};
        long strides[4] = {any_stride()};
        const long are_alike = draw(2);
        for (int i = 1; i < 4; i++) {
            at[i] = at[0] + (draw(2) ? 4096 * draw(4) : draw(8192)) + draw(3) * draw(80);
            strides[i] = are_alike ? strides[0] : any_stride();
        }
        if (loop % 50 == 0) {
            at[1] = (uintptr_t)first < (uintptr_t)second ? first : second;
            strides[1] = 9;
        }
        walk(at, strides, draw(3), draw(MOST_TRIPS));
    }
    free(block);
    return 0;
}
