/* Follows the loops of test_streams.c in one file, so that they can run on another machine. It compares each pair at
 * many lengths, misalignments and overlaps, and stops with a message at the first fault. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Every length up to EVERY_LENGTH is tried. Interleaving starts at a page, so a few longer ones follow. */
enum { LONGEST = 20000, LINE = 64, ARRAYS = 3 };

typedef void Loops(int n, void *p, void *q, const void *x);

typedef struct {
    void (*forms[2])(void); /* the original and the streamed Loops; the last pair has none */
    size_t element_bytes;
    size_t stores, rows; /* for each n: the stores, and the elements that an array may need */
    int is_single;
} LoopsPair;

extern const LoopsPair PAIRS[];
extern const int EVERY_LENGTH;
extern unsigned long streamed_bytes, fences;

static char *inputs, *outputs[2];

/* The room for an array, with some to spare on either side. */
static size_t room_bytes(const LoopsPair *pair, int n)
{
    return (pair->rows * (size_t)n * pair->element_bytes / LINE + 4) * LINE;
}

static double next_random(void)
{
    static unsigned long long state;
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (double)(state >> 11) * 0x1p-53;
}

static char *allocate(size_t bytes)
{
    char *memory = malloc(bytes + LINE);
    return memory + LINE - (size_t)memory % LINE;
}

static void prepare(const LoopsPair *pair)
{
    const size_t bytes = ARRAYS * room_bytes(pair, LONGEST);
    inputs = allocate(bytes);
    outputs[0] = allocate(bytes);
    outputs[1] = allocate(bytes);
    for (size_t at = 0; at < bytes; at += sizeof(double)) {
        const double value = next_random() - 0.3;
        const float singles[2] = {(float)value, (float)next_random()};
        memcpy(inputs + at, pair->is_single ? (const void *)singles : &value, sizeof value);
    }
}

static void expect(int holds, const char *fault, const LoopsPair *pair, int n, size_t offset)
{
    if (holds)
        return;
    fprintf(stderr, "case %td %s for n=%d at offset %zu\n", pair - PAIRS, fault, n, offset);
    exit(1);
}

/* Runs both forms with the arrays at these offsets in bytes, and compares all the memory round them too. */
static void compare(const LoopsPair *pair, int n, size_t p, size_t q, size_t x)
{
    const size_t bytes = ARRAYS * room_bytes(pair, n);
    streamed_bytes = fences = 0;
    for (int form = 0; form < 2; form++) {
        char *memory = memcpy(outputs[form], inputs, bytes);
        ((Loops *)pair->forms[form])(n, memory + LINE + p, memory + LINE + q, memory + LINE + x);
    }
    expect(memcmp(outputs[0], outputs[1], bytes) == 0, "differs", pair, n, p);
}

/* A second output meets each misalignment of the first at every other one, over the lengths. */
static void check(const LoopsPair *pair, int n)
{
    const size_t element = pair->element_bytes, room = room_bytes(pair, n);
    for (size_t skew = 0; skew < LINE; skew += element) {
        compare(pair, n, skew, room + (size_t)n * element % LINE, 2 * room + (size_t)n / 3 * element % LINE);
        if (n <= 7) /* too short for some statement to run, which is left to the original loops */
            continue;
        expect(streamed_bytes == (size_t)n * pair->stores * element, "does not stream every store", pair, n, skew);
        expect(fences == 1, "has not one fence", pair, n, skew);
    }
    for (size_t shift = 0; shift <= 2 * element; shift += element) {
        compare(pair, n, element, room, shift);
        expect(n < 16 || streamed_bytes == 0, "streams though its arrays overlap", pair, n, shift);
        compare(pair, n, element, shift, room);
    }
}

int main(void)
{
    const LoopsPair *pair = PAIRS;
    for (; pair->forms[0]; pair++) {
        prepare(pair);
        for (int n = 0; n <= LONGEST; n = n < EVERY_LENGTH ? n + 1 : n * 5 / 2 + 13)
            check(pair, n);
    }
    printf("%td\n", pair - PAIRS);
    return 0;
}
