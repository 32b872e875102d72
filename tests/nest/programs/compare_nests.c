/* Follows the nests of test_transform_property.c in one file, so that they can run on another machine. For each pair it
 * prints whether the two agree, and whether the new loops ran. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void NestFunction(int n, int m, int w, void *A, void *B, void *C, void *x, void *y, void *f);

typedef struct {
    void (*forms[2])(void); /* the original and the transformed NestFunction; the last pair has none */
    void *globals[2];       /* that stand for C, or NULL */
    size_t element_bytes;
    int is_floating;
} NestPair;

extern const NestPair NEST_PAIRS[];
extern const int NEST_WIDTH, NEST_ARRAYS;
extern unsigned long new_runs;

static size_t nest_array_bytes(const NestPair *pair)
{
    return (size_t)NEST_WIDTH * (size_t)NEST_WIDTH * pair->element_bytes;
}

static void nest_fill(const NestPair *pair, char *memory, size_t bytes)
{
    static unsigned long long state;
    for (size_t at = 0; at < bytes; at += pair->element_bytes) {
        state = state * 6364136223846793005ULL + 1442695040888963407ULL;
        const unsigned long long bits = state >> 32;
        const double real = (double)bits / 3.0e9 - 0.7;
        const float single = (float)real;
        const void *floating = pair->element_bytes == sizeof real ? (const void *)&real : &single;
        memcpy(memory + at, pair->is_floating ? floating : &bits, pair->element_bytes);
    }
}

/* With `overlap`, C starts a little way into A and y into x. */
static void nest_call(const NestPair *pair, int form, const int sizes[2], char *memory, int overlap)
{
    const size_t element = pair->element_bytes, array = nest_array_bytes(pair);
    if (pair->globals[form])
        memcpy(pair->globals[form], memory + 2 * array, array);
    ((NestFunction *)pair->forms[form])(
        sizes[0], sizes[1], NEST_WIDTH, memory, memory + array, overlap ? memory + 3 * element : memory + 2 * array,
        memory + 3 * array, overlap ? memory + 3 * array + element : memory + 4 * array, memory + 5 * array);
    if (pair->globals[form])
        memcpy(memory + 2 * array, pair->globals[form], array);
}

static int nest_is_nan(const NestPair *pair, const void *value)
{
    return pair->is_floating &&
           (pair->element_bytes == sizeof(double) ? isnan(*(const double *)value) : isnan(*(const float *)value));
}

/* Bit for bit, but for the payload of a NaN, which the compiler may take from either operand. */
static int nest_same_values(const NestPair *pair, const char *left, const char *right, size_t bytes)
{
    if (memcmp(left, right, bytes) == 0)
        return 1;
    for (size_t at = 0; at < bytes; at += pair->element_bytes)
        if (memcmp(left + at, right + at, pair->element_bytes) != 0 &&
            !(nest_is_nan(pair, left + at) && nest_is_nan(pair, right + at)))
            return 0;
    return 1;
}

static int nest_agrees(const NestPair *pair)
{
    static const int sizes[][2] = {{0, 0},  {1, 1},  {0, 7},   {13, 1},  {2, 3},
                                   {7, 11}, {16, 8}, {17, 29}, {43, 19}, {23, 37}};
    const size_t count = sizeof sizes / sizeof sizes[0], bytes = (size_t)NEST_ARRAYS * nest_array_bytes(pair);
    char *inputs = malloc(bytes), *outputs[2] = {malloc(bytes), malloc(bytes)};
    nest_fill(pair, inputs, bytes);
    int agrees = 1;
    for (size_t s = 0; s <= count && agrees; s++) {
        for (int form = 0; form < 2; form++)
            nest_call(pair, form, sizes[s - (s == count)], memcpy(outputs[form], inputs, bytes), s == count);
        agrees = nest_same_values(pair, outputs[0], outputs[1], bytes);
    }
    free(inputs);
    free(outputs[0]);
    free(outputs[1]);
    return agrees;
}

int main(void)
{
    for (const NestPair *pair = NEST_PAIRS; pair->forms[0]; pair++) {
        new_runs = 0;
        const int agrees = nest_agrees(pair);
        printf("%s%s\n", agrees ? "agrees" : "differs", new_runs > 0 ? " in new loops" : "");
    }
    return 0;
}
