/* `h263 WIDTH HEIGHT QUANTISER` codes frames of YUV 4:2:0 from stdin to a bit stream on stdout, in the manner of H.263:
 * one intra frame, then macroblocks predicted to half a pixel, the 8 by 8 DCT, and runs and levels in variable-length
 * codes. Those codes are Golomb's, so the stream is not the standard's. The mean squared error goes to stderr. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { BLOCK = 8, AREA = BLOCK * BLOCK, MACROBLOCK = 16, MOST_SIDE = 4096 };
enum { RANGE = 15, STILL_BIAS = 100, INTRA_BIAS = 500, PICTURE_START = 0x20, PICTURE_START_BITS = 22 };

typedef struct {
    int x, y; /* in half pixels */
} Vector;

typedef struct {
    int width, height, quantiser;
    uint8_t *source, *reference, *decoded; /* each holds Y, U and V in turn */
    Vector *vectors;                       /* by column: of this row so far, and then of the row above */
    uint32_t bits;
    int bit_count;
    uint64_t squared_error;
} Encoder;

static void put_bits(Encoder *encoder, uint32_t value, int count)
{
    encoder->bits = encoder->bits << count | value;
    for (encoder->bit_count += count; encoder->bit_count >= 8; encoder->bit_count -= 8)
        putchar((int)(encoder->bits >> (encoder->bit_count - 8) & 255));
}

static void put_unsigned(Encoder *encoder, int value)
{
    const int zeros = 31 - __builtin_clz((unsigned)value + 1);
    put_bits(encoder, 0, zeros);
    put_bits(encoder, (uint32_t)value + 1, zeros + 1);
}

static void put_signed(Encoder *encoder, int value)
{
    put_unsigned(encoder, value > 0 ? 2 * value - 1 : -2 * value);
}

/* The DCT's cosines, cos(k pi / 16) / 2, in 4096ths. */
enum { C1 = 2009, C2 = 1892, C3 = 1703, C4 = 1448, C5 = 1138, C6 = 784, C7 = 400 };

static inline void forward_line(const int *in, int *out, int shift)
{
    const int half = 1 << (shift - 1);
    const int s0 = in[0] + in[7], s1 = in[1] + in[6], s2 = in[2] + in[5], s3 = in[3] + in[4];
    const int d0 = in[0] - in[7], d1 = in[1] - in[6], d2 = in[2] - in[5], d3 = in[3] - in[4];
    out[0] = (C4 * (s0 + s1 + s2 + s3) + half) >> shift;
    out[8] = (C1 * d0 + C3 * d1 + C5 * d2 + C7 * d3 + half) >> shift;
    out[16] = (C2 * (s0 - s3) + C6 * (s1 - s2) + half) >> shift;
    out[24] = (C3 * d0 - C7 * d1 - C1 * d2 - C5 * d3 + half) >> shift;
    out[32] = (C4 * (s0 - s1 - s2 + s3) + half) >> shift;
    out[40] = (C5 * d0 - C1 * d1 + C7 * d2 + C3 * d3 + half) >> shift;
    out[48] = (C6 * (s0 - s3) - C2 * (s1 - s2) + half) >> shift;
    out[56] = (C7 * d0 - C5 * d1 + C3 * d2 - C1 * d3 + half) >> shift;
}

static inline void inverse_line(const int *in, int *out, int shift)
{
    const int sum = C4 * (in[0] + in[4]) + (1 << (shift - 1)), difference = sum - 2 * C4 * in[4];
    const int outer = C2 * in[2] + C6 * in[6], inner = C6 * in[2] - C2 * in[6];
    const int even[4] = {sum + outer, difference + inner, difference - inner, sum - outer};
    const int odd[4] = {
        C1 * in[1] + C3 * in[3] + C5 * in[5] + C7 * in[7], C3 * in[1] - C7 * in[3] - C1 * in[5] - C5 * in[7],
        C5 * in[1] - C1 * in[3] + C7 * in[5] + C3 * in[7], C7 * in[1] - C5 * in[3] + C3 * in[5] - C1 * in[7]};
    for (size_t i = 0; i < 4; i++) {
        out[BLOCK * i] = (even[i] + odd[i]) >> shift;
        out[BLOCK * (7 - i)] = (even[i] - odd[i]) >> shift;
    }
}

/* Each pass takes rows and writes columns, and the first keeps three more bits. */
static void forward_dct(int block[AREA])
{
    int turned[AREA];
    for (size_t i = 0; i < BLOCK; i++)
        forward_line(&block[BLOCK * i], &turned[i], 9);
    for (size_t i = 0; i < BLOCK; i++)
        forward_line(&turned[BLOCK * i], &block[i], 15);
}

static void inverse_dct(int block[AREA])
{
    int turned[AREA];
    for (size_t i = 0; i < BLOCK; i++)
        inverse_line(&block[BLOCK * i], &turned[i], 9);
    for (size_t i = 0; i < BLOCK; i++)
        inverse_line(&turned[BLOCK * i], &block[i], 15);
}

/* Gives the levels in zigzag order, leaves in `block` what a decoder would see, and returns how many are not 0. */
static int quantise(int block[AREA], int quantiser, bool is_intra, int levels[AREA])
{
    static const uint8_t zigzag[AREA] = {0,  1,  8,  16, 9,  2,  3,  10, 17, 24, 32, 25, 18, 11, 4,  5,
                                         12, 19, 26, 33, 40, 48, 41, 34, 27, 20, 13, 6,  7,  14, 21, 28,
                                         35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23, 30, 37, 44, 51,
                                         58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63};
    const int reciprocal = 32768 / quantiser, dead_zone = is_intra ? 0 : quantiser / 2;
    int count = 0;
    for (int i = 0; i < AREA; i++) {
        const int value = block[zigzag[i]], size = abs(value) - dead_zone;
        const int level = size > 0 ? size * reciprocal >> 16 : 0;
        const int restored = level > 0 ? quantiser * (2 * level + 1) - (quantiser % 2 == 0) : 0;
        levels[i] = value < 0 ? -level : level;
        block[zigzag[i]] = value < 0 ? -restored : restored;
        count += level > 0;
    }
    return count;
}

static void put_levels(Encoder *encoder, const int levels[AREA], int count)
{
    put_unsigned(encoder, count);
    for (int i = 0, run = 0; count > 0; i++, run++)
        if (levels[i] != 0) {
            put_unsigned(encoder, run);
            put_signed(encoder, levels[i]);
            run = -1;
            count--;
        }
}

/* A square of `side` pixels from the reference, displaced by the vector and interpolated. */
static void predict(const uint8_t *reference, int stride, Vector vector, int side, uint8_t *prediction)
{
    const int offset = (vector.y >> 1) * stride + (vector.x >> 1), right = vector.x & 1, down = (vector.y & 1) * stride;
    reference += offset;
    for (int y = 0; y < side; y++, reference += stride, prediction += side)
        for (int x = 0; x < side; x++)
            prediction[x] = (uint8_t)((reference[x] + reference[x + right] + reference[x + down] +
                                       reference[x + down + right] + 2) >>
                                      2);
}

static int absolute_differences(const uint8_t *one, int stride, const uint8_t *other, int other_stride)
{
    int sum = 0;
    for (int y = 0; y < MACROBLOCK; y++, one += stride, other += other_stride)
        for (int x = 0; x < MACROBLOCK; x++)
            sum += abs(one[x] - other[x]);
    return sum;
}

static int deviation(const uint8_t *pixels, int stride)
{
    static const uint8_t black[MACROBLOCK];
    uint8_t mean[MACROBLOCK];
    const int sum = absolute_differences(pixels, stride, black, 0);
    for (int x = 0; x < MACROBLOCK; x++)
        mean[x] = (uint8_t)(sum / (MACROBLOCK * MACROBLOCK));
    return absolute_differences(pixels, stride, mean, 0);
}

typedef struct {
    const Encoder *encoder;
    int x, y; /* of the macroblock */
    Vector best;
    int cost;
} Search;

static bool try_vector(Search *search, Vector vector)
{
    const Encoder *encoder = search->encoder;
    const int width = encoder->width, x = 2 * search->x + vector.x, y = 2 * search->y + vector.y;
    if (abs(vector.x) > 2 * RANGE || abs(vector.y) > 2 * RANGE || x < 0 || y < 0 || x > 2 * (width - MACROBLOCK) ||
        y > 2 * (encoder->height - MACROBLOCK))
        return false;
    const int here = search->y * width + search->x, there = y / 2 * width + x / 2;
    int cost;
    if ((x | y) & 1) {
        uint8_t prediction[MACROBLOCK * MACROBLOCK];
        predict(encoder->reference + here, width, vector, MACROBLOCK, prediction);
        cost = absolute_differences(encoder->source + here, width, prediction, MACROBLOCK);
    } else {
        cost = absolute_differences(encoder->source + here, width, encoder->reference + there, width);
    }
    cost -= vector.x == 0 && vector.y == 0 ? STILL_BIAS : 0;
    if (cost >= search->cost)
        return false;
    search->best = vector;
    search->cost = cost;
    return true;
}

static bool try_diamond(Search *search, int step)
{
    const Vector centre = search->best;
    bool has_moved = false;
    for (int sign = -1; sign <= 1; sign += 2) {
        has_moved |= try_vector(search, (Vector){centre.x + sign * step, centre.y});
        has_moved |= try_vector(search, (Vector){centre.x, centre.y + sign * step});
    }
    return has_moved;
}

/* From the best of the neighbours' vectors, downhill by whole pixels, and then by one half. */
static Search estimate_motion(const Encoder *encoder, int x, int y, Vector left, Vector above)
{
    Search search = {encoder, x, y, .cost = INT32_MAX};
    try_vector(&search, (Vector){0, 0});
    try_vector(&search, (Vector){left.x & ~1, left.y & ~1});
    try_vector(&search, (Vector){above.x & ~1, above.y & ~1});
    while (try_diamond(&search, 2))
        continue;
    try_diamond(&search, 1);
    return search;
}

/* `offset` is its first pixel's in each frame. An intra block has no vector. */
static void encode_block(Encoder *encoder, int offset, int stride, const Vector *vector)
{
    uint8_t prediction[AREA] = {0};
    if (vector)
        predict(encoder->reference + offset, stride, *vector, BLOCK, prediction);
    int block[AREA], levels[AREA], squared_error = 0;
    for (int y = 0; y < BLOCK; y++)
        for (int x = 0; x < BLOCK; x++)
            block[y * BLOCK + x] = encoder->source[offset + y * stride + x] - prediction[y * BLOCK + x];
    forward_dct(block);
    const int count = quantise(block, encoder->quantiser, !vector, levels);
    put_levels(encoder, levels, count);
    if (count > 0)
        inverse_dct(block);
    for (int y = 0; y < BLOCK; y++)
        for (int x = 0; x < BLOCK; x++) {
            const int sum = prediction[y * BLOCK + x] + block[y * BLOCK + x], at = offset + y * stride + x;
            const int pixel = sum < 0 ? 0 : sum > 255 ? 255 : sum, error = pixel - encoder->source[at];
            encoder->decoded[at] = (uint8_t)pixel;
            squared_error += error * error;
        }
    encoder->squared_error += (unsigned)squared_error;
}

static void encode_macroblock(Encoder *encoder, int x, int y, bool is_intra)
{
    const int width = encoder->width, luma = width * encoder->height, first = y * width + x;
    Vector *kept = &encoder->vectors[x / MACROBLOCK], vector = {0, 0};
    const Vector left = x > 0 ? kept[-1] : vector;
    if (!is_intra) {
        const Search search = estimate_motion(encoder, x, y, left, *kept);
        is_intra = deviation(encoder->source + first, width) < search.cost - INTRA_BIAS;
        put_bits(encoder, is_intra, 1);
        vector = is_intra ? vector : search.best;
    }
    *kept = vector;
    if (!is_intra) {
        put_signed(encoder, vector.x - left.x);
        put_signed(encoder, vector.y - left.y);
    }
    for (int b = 0; b < 4; b++)
        encode_block(encoder, first + b / 2 * BLOCK * width + b % 2 * BLOCK, width, is_intra ? NULL : &vector);
    const Vector halved = {vector.x / 2, vector.y / 2};
    for (int plane = 0; plane < 2; plane++)
        encode_block(encoder, luma + plane * luma / 4 + y / 2 * width / 2 + x / 2, width / 2,
                     is_intra ? NULL : &halved);
}

static void encode_frame(Encoder *encoder, int number)
{
    put_bits(encoder, PICTURE_START, PICTURE_START_BITS);
    put_bits(encoder, (uint32_t)number & 255, 8);
    put_bits(encoder, (uint32_t)encoder->quantiser, 5);
    for (int y = 0; y < encoder->height; y += MACROBLOCK)
        for (int x = 0; x < encoder->width; x += MACROBLOCK)
            encode_macroblock(encoder, x, y, number == 0);
    put_bits(encoder, 0, -encoder->bit_count & 7);
    uint8_t *spare = encoder->reference;
    encoder->reference = encoder->decoded;
    encoder->decoded = spare;
}

static int number_or_zero(const char *text, int multiple, int most)
{
    const long number = strtol(text, NULL, 10);
    return number > 0 && number <= most && number % multiple == 0 ? (int)number : 0;
}

int main(int argc, char **argv)
{
    Encoder encoder = {0};
    if (argc != 4 || !(encoder.width = number_or_zero(argv[1], MACROBLOCK, MOST_SIDE)) ||
        !(encoder.height = number_or_zero(argv[2], MACROBLOCK, MOST_SIDE)) ||
        !(encoder.quantiser = number_or_zero(argv[3], 1, 31))) {
        fputs("give WIDTH and HEIGHT, multiples of 16, and a QUANTISER from 1 to 31\n", stderr);
        return 2;
    }
    const size_t bytes = (size_t)encoder.width * (size_t)encoder.height * 3 / 2;
    static Vector vectors[MOST_SIDE / MACROBLOCK];
    uint8_t *frames = malloc(3 * bytes);
    if (!frames)
        return 1;
    encoder.vectors = vectors;
    encoder.source = frames;
    encoder.reference = frames + bytes;
    encoder.decoded = frames + 2 * bytes;
    int count = 0;
    while (fread(encoder.source, 1, bytes, stdin) == bytes)
        encode_frame(&encoder, count++);
    if (count > 0)
        fprintf(stderr, "%d frames, mean squared error %d\n", count,
                (int)(encoder.squared_error / bytes / (unsigned)count));
    free(frames);
    return count == 0;
}
