/* Uses what a back end can get wrong, and prints a line for each. Nothing printed depends on the size of a pointer.
 * Operands are taken to be evaluated from the left, as clang does. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#if defined(__SSE2__) && __SIZEOF_POINTER__ == 4
#error "the native build must take the same path as the model's"
#endif

#define APART static __attribute__((noinline))

/* Unknown to the optimiser. */
static _Thread_local volatile uint32_t seed = 2463534242U;

APART uint32_t draw(void)
{
    uint32_t x = seed;
    x ^= x << 13;
    x ^= x >> 17;
    return seed = x ^ x << 5;
}

static void show(const char *what, uint64_t value)
{
    printf("%s %08x%08x\n", what, (unsigned)(value >> 32), (unsigned)value);
}

APART uint64_t dispatch(int32_t narrow, int64_t wide)
{
    uint64_t result = 0;
    switch (narrow) {
    case -7:
        result += draw();
        /* fall through */
    case 0:
    case 1:
        result += 11;
        break;
    case 2:
        return draw();
    case 5:
    case 9:
        result = draw() % 13;
        break;
    default:
        result = 3;
    }
    switch (wide) {
    case INT64_C(-4294967296):
        return result + draw();
    case INT64_C(4294967296):
        return result * 3;
    case 0:
        return result ^ draw();
    case INT64_C(8589934592):
        return result - draw();
    default:
        return result;
    }
}

typedef struct {
    int16_t x, y;
} Small;

typedef struct {
    uint32_t low, high;
} Pair;

typedef struct {
    int64_t total;
    uint8_t tag[21];
} Large;

APART Pair swap(Pair pair, Small small)
{
    return (Pair){pair.high + (uint16_t)small.x, (uint32_t)((int64_t)pair.low - small.y)};
}

APART Large advance(Large large, int step)
{
    large.total += large.tag[step % 21]++;
    return large;
}

APART uint64_t gather(const char *kinds, ...)
{
    va_list list, again;
    va_start(list, kinds);
    va_copy(again, list);
    uint64_t sum = 0;
    for (; *kinds; kinds++)
        sum = sum * 31 + (*kinds == 'i'   ? (uint64_t)va_arg(list, int)
                          : *kinds == 'w' ? va_arg(list, uint64_t)
                          : *kinds == 'p' ? va_arg(list, Pair).high
                                          : (uint64_t)va_arg(list, Large).total);
    sum += (uint64_t)va_arg(again, int);
    va_end(again);
    va_end(list);
    return sum;
}

/* Not static, so that it keeps all its parameters; the fifth is half in a register and half on the stack. */
__attribute__((noinline)) uint64_t many(int8_t a, uint64_t b, uint64_t c, uint64_t d, int64_t e, uint16_t f, int g)
{
    return (uint64_t)a + 3 * b + 5 * c + 7 * d + 11 * (uint64_t)e + UINT64_C(13) * f + 17 * (uint64_t)g;
}

static uint64_t calls(void)
{
    const Pair pair = swap((Pair){draw(), draw()}, (Small){(int16_t)draw(), -3});
    Large large = {-5, "abcdefghijklmnopqrst"};
    for (int i = 0; i < 30; i++)
        large = advance(large, (int)(draw() % 100));
    return gather("iwpiwlw", -4, UINT64_C(1) << 40, pair, 9, (uint64_t)draw() << 9, large, UINT64_C(77)) +
           many((int8_t)draw(), draw(), UINT64_MAX, 3, -(int64_t)draw(), (uint16_t)draw(), -1) + pair.low;
}

typedef struct __attribute__((packed)) {
    signed int a : 3;
    unsigned int b : 21;
    signed int c : 30;
    unsigned int d : 31;
    unsigned int e : 1;
    uint32_t whole;
} Fields;

APART void stir(Fields *fields)
{
    fields->whole += fields->d;
    fields->b ^= draw() & 0x1FFFFF;
    fields->c = (int16_t)((fields->c / 3 + fields->a * fields->b) % 1000);
    fields->d = (fields->d + draw()) & 0x7FFFFFFF;
    fields->e = !fields->e;
}

APART uint32_t variable_arrays(unsigned n)
{
    _Alignas(128) uint8_t aligned[5] = {1, 2, 3, 4, 5};
    volatile uintptr_t address = (uintptr_t)aligned;
    uint32_t sum = (uint32_t)(address % 128);
    for (unsigned size = 1; size <= n; size++) {
        uint32_t square[size][size];
        for (unsigned i = 0; i < size * size; i++)
            square[i / size][i % size] = draw();
        sum += (uint32_t)gather("iiiiiiiiii", 1, 2, 3, 4, 5, 6, 7, 8, 9, 10) + aligned[size % 5];
        for (unsigned i = 0; i < size; i++)
            sum = sum * 3 + square[i][size - 1 - i];
        if (size == 5)
            sum += variable_arrays(4);
    }
    return sum;
}

APART uint32_t twice(uint32_t x)
{
    return 2 * x;
}

APART uint32_t scramble(uint32_t x)
{
    return x ^ draw();
}

static struct {
    uint32_t (*step)(uint32_t);
    const char *name;
} steps[] = {{twice, "twice"}, {scramble, &"unscramble"[2]}, {NULL, NULL}};

/* A loop with two entries, values that trade places on each trip, and a goto through a pointer. */
APART uint32_t tangle(uint32_t a, uint32_t b, unsigned trips)
{
    void *const ways[] = {__extension__ && top, __extension__ && middle, __extension__ && out};
    if (a & 1)
        goto middle;
top:
    a += draw();
middle:;
    const uint32_t old = a;
    a = b;
    b = old;
    __extension__({ goto *ways[trips-- == 0 ? 2 : a >> 31]; });
out:
    return a - 2 * b;
}

/* More values than registers, live round a loop and across a call. */
APART uint32_t crowd(unsigned trips)
{
    uint32_t v[80];
#pragma GCC unroll 80
    for (int i = 0; i < 80; i++)
        v[i] = draw();
    while (trips-- > 0) {
#pragma GCC unroll 80
        for (int i = 0; i < 80; i++)
            v[i] += v[(i * 7 + 3) % 80] ^ v[79 - i] >> 3;
        v[0] += draw();
    }
    uint32_t sum = 0;
#pragma GCC unroll 80
    for (int i = 0; i < 80; i++)
        sum = sum * 3 + v[i];
    return sum;
}

/* The arrays may be the same, and one of them may end where memory does. */
APART uint32_t overlap(uint32_t *to, const uint32_t *from, const uint32_t *maybe, int n)
{
    for (int i = 0; i < n; i++)
        to[i] = from[i] * 3 + ((uint8_t *)to)[i];
    return maybe ? *maybe + to[0] : to[1];
}

static jmp_buf way_out;

APART uint32_t descend(unsigned depth)
{
    const uint32_t kept = draw();
    if (depth == 0 && kept % 4 != 0)
        longjmp(way_out, (int)(kept % 3));
    return depth == 0 ? 1 : descend(depth - 1) * kept + draw();
}

APART uint32_t escape(uint32_t kept)
{
    switch (setjmp(way_out)) {
    case 0:
        return descend(5) + crowd(kept % 2);
    case 1:
        return kept + 1;
    default:
        return kept * 3;
    }
}

int main(void)
{
    uint64_t sum = 0;
    for (int i = 0; i < 200; i++)
        sum = sum * 3 + dispatch((int32_t)(draw() % 20) - 8, ((int64_t)(draw() % 5) - 2) * INT64_C(4294967296));
    show("switch", sum);
    show("calls", calls());

    Fields fields[2] = {{-3, 5, -7, 9, 1, 0}, {2, 0, 100, 0, 0, 1}};
    for (int i = 0; i < 20; i++)
        stir(&fields[i & 1]);
    show("fields", (uint64_t)fields[0].c * fields[1].whole + fields[1].b + fields[0].e);
    show("arrays", variable_arrays(draw() % 2 + 7));

    steps[2] = steps[draw() % 2];
    for (int i = 0; i < 9; i++)
        sum += steps[i % 3].step((uint32_t)sum) + strlen(steps[i % 3].name);
    show("pointers", sum);
    show("tangle", tangle(draw(), draw(), 40) + tangle(2, 4, 7) + tangle(3, 4, 0));
    show("crowd", crowd(draw() % 4 + 2));
    for (int i = 0; i < 12; i++)
        sum = sum * 7 + escape(draw());
    show("escape", sum);

    uint32_t words[64];
    for (int i = 0; i < 64; i++)
        words[i] = draw();
    for (int n = 0; n < 40; n++)
        sum = sum * 5 + overlap(words + n % 3, words + 1, n % 2 ? words : NULL, n) + words[n];
    show("overlap", sum);
    return 0;
}
