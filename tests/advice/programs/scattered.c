/* Three arrays are always read at the same random place. */
#include <stdio.h>

enum { COUNT = 1 << 16, VISITS = 40000 };

#ifdef CURED
struct {
    float red, green, blue;
} pixels[COUNT];
#define AT(colour, i) pixels[i].colour
#else
float red[COUNT + 16], green[COUNT + 16], blue[COUNT + 16];
#define AT(colour, i) colour[i]
#endif

int main(void)
{
    for (int i = 0; i < COUNT; i++)
        AT(red, i) = AT(green, i) = AT(blue, i) = (float)(i % 3);
    double sum = 0;
    for (unsigned visit = 0, state = 1; visit < VISITS; visit++) {
        state = state * 1664525 + 1013904223;
        sum += AT(red, state >> 16) + AT(green, state >> 16) * AT(blue, state >> 16);
    }
    printf("%g\n", sum);
    return 0;
}
