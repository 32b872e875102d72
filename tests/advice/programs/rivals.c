/* Three arrays that each start on a page, in a cache with fewer ways than that. */
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 8192, PAGE = 1 << 16, PASSES = 4 };
#ifdef CURED
enum { SHIFT = 8 };
#else
enum { SHIFT = 0 };
#endif

static __attribute__((noinline)) void step(double *position, const double *velocity, const double *force)
{
    for (int i = 0; i < COUNT; i++)
        position[i] += velocity[i] * force[i];
}

int main(void)
{
    double *position = aligned_alloc(PAGE, (size_t)2 * PAGE);
    double *velocity = aligned_alloc(PAGE, (size_t)2 * PAGE);
    double *force = aligned_alloc(PAGE, (size_t)2 * PAGE);
    if (!position || !velocity || !force)
        return 1;
    for (int i = 0; i < COUNT; i++) {
        position[i] = i;
        velocity[i + SHIFT] = i % 3;
        force[i + 2 * SHIFT] = i % 5;
    }
    for (int pass = 0; pass < PASSES; pass++)
        step(position, velocity + SHIFT, force + (size_t)2 * SHIFT);
    printf("%g\n", position[COUNT - 1]);
    return 0;
}
