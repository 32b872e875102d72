/* A loop needs one member of a large structure. */
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 20000, PASSES = 10 };

struct particle {
    double position[3], velocity[3];
#ifndef CURED
    double mass;
#endif
    char name[24];
};

int main(void)
{
    struct particle *particles = calloc(COUNT, sizeof *particles);
#ifdef CURED
    double *masses = calloc(COUNT, sizeof *masses);
#define MASS(i) masses[i]
#else
#define MASS(i) particles[i].mass
#endif
    if (!particles)
        return 1;
    for (int i = 0; i < COUNT; i++)
        MASS(i) = i % 5;
    double total = 0;
    for (int pass = 0; pass < PASSES; pass++)
        for (int i = 0; i < COUNT; i++)
            total += MASS(i) * pass;
    printf("%g\n", total);
    return 0;
}
