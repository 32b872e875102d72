/* Twelve channels of a signal are mixed, and each is a power of two long. */
#include <stdio.h>

enum { CHANNELS = 12, SAMPLES = 4096, PASSES = 6 };
#ifdef CURED
enum { PADDING = 16 };
#else
enum { PADDING = 0 };
#endif

float channels[CHANNELS][SAMPLES + PADDING];

int main(void)
{
    for (int c = 0; c < CHANNELS; c++)
        for (int i = 0; i < SAMPLES; i++)
            channels[c][i] = (float)((c + i) % 9);
    double energy = 0;
    for (int pass = 0; pass < PASSES; pass++)
        for (int i = 0; i < SAMPLES; i++) {
            float mixed = (float)pass;
            for (int c = 0; c < CHANNELS; c++)
                mixed += channels[c][i];
            energy += mixed * mixed;
        }
    printf("%g\n", energy);
    return 0;
}
