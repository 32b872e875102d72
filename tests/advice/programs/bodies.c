/* Only five passes, over members that a compiler may load under one place in the source, or in whole vectors. */
#include <stdio.h>

enum { COUNT = 20000 };

struct body {
    float x, speed;
#ifndef CURED
    float y, z;
    float spare[4];
    float colour[8];
#endif
};

struct body bodies[COUNT];

static __attribute__((noinline)) void move(void)
{
    for (int i = 0; i < COUNT; i++)
        bodies[i].x += bodies[i].speed * 0.5F;
}

int main(int argc, char **argv)
{
    for (int i = 0; i < COUNT; i++)
        bodies[i].speed = (float)i;
    for (int pass = 0; pass < 5; pass++)
        move();
    printf("%g\n", (double)bodies[argc].x);
    return !argv;
}
