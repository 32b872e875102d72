/* IMA ADPCM: codes 16-bit samples from stdin in four bits each, decodes them again, and writes the result to stdout. */
#include <stdio.h>

enum { BLOCK = 2048, STEP_COUNT = 89 };

static const short STEPS[STEP_COUNT] = {
    7,    8,     9,     10,    11,    12,    13,    14,    16,    17,    19,    21,    23,    25,    28,
    31,   34,    37,    41,    45,    50,    55,    60,    66,    73,    80,    88,    97,    107,   118,
    130,  143,   157,   173,   190,   209,   230,   253,   279,   307,   337,   371,   408,   449,   494,
    544,  598,   658,   724,   796,   876,   963,   1060,  1166,  1282,  1411,  1552,  1707,  1878,  2066,
    2272, 2499,  2749,  3024,  3327,  3660,  4026,  4428,  4871,  5358,  5894,  6484,  7132,  7845,  8630,
    9493, 10442, 11487, 12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794, 32767,
};
static const signed char ADJUSTMENTS[8] = {-1, -1, -1, -1, 2, 4, 6, 8};

typedef struct {
    int predicted, index;
} Coder;

static int clamp(int value, int least, int most)
{
    return value < least ? least : value > most ? most : value;
}

static void advance(Coder *coder, int code)
{
    const int step = STEPS[coder->index];
    const int change = (step >> 3) + (code & 4 ? step : 0) + (code & 2 ? step >> 1 : 0) + (code & 1 ? step >> 2 : 0);
    coder->predicted = clamp(coder->predicted + (code & 8 ? -change : change), -32768, 32767);
    coder->index = clamp(coder->index + ADJUSTMENTS[code & 7], 0, STEP_COUNT - 1);
}

static void encode(Coder *coder, const short *samples, size_t count, unsigned char *codes)
{
    for (size_t i = 0; i < count; i++) {
        int error = samples[i] - coder->predicted, step = STEPS[coder->index], code = error < 0 ? 8 : 0;
        error = error < 0 ? -error : error;
        for (int bit = 4; bit > 0; bit >>= 1, step >>= 1)
            if (error >= step) {
                code |= bit;
                error -= step;
            }
        advance(coder, code);
        codes[i / 2] = (unsigned char)(i % 2 ? codes[i / 2] | code : code << 4);
    }
}

static void decode(Coder *coder, const unsigned char *codes, size_t count, short *samples)
{
    for (size_t i = 0; i < count; i++) {
        advance(coder, i % 2 ? codes[i / 2] & 15 : codes[i / 2] >> 4);
        samples[i] = (short)coder->predicted;
    }
}

int main(void)
{
    static short samples[BLOCK];
    static unsigned char codes[BLOCK / 2];
    Coder encoder = {0}, decoder = {0};
    for (size_t count; (count = fread(samples, sizeof *samples, BLOCK, stdin)) > 0;) {
        encode(&encoder, samples, count, codes);
        decode(&decoder, codes, count, samples);
        fwrite(samples, sizeof *samples, count, stdout);
    }
    return 0;
}
