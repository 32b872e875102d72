/* C, with the kinds of control flow and of symbol that moving code could break. */
#include <setjmp.h>
#include <stdlib.h>

static __thread long per_thread = 5;
static long zeroed[4];
static jmp_buf escape;
extern long absent(long) __attribute__((weak));

__attribute__((noinline)) static long twin(long value)
{
    return value > 40 ? value - 3 : value * 7;
}
long twin_alias(long) __attribute__((alias("twin")));

/* Named like a condition of AArch64. */
__attribute__((noinline)) static long eq(long one, long other)
{
    return one == other ? twin(one) : zeroed[other & 3]++;
}

__attribute__((cold, noinline)) static void give_up(long value)
{
    longjmp(escape, (int)value);
}

__attribute__((section("own_text"), noinline)) long apart(long value)
{
    return value & 1 ? twin(value) : 2;
}

#define CASE(n) case n: value = value * (n + 3) + zeroed[n % 4]++ % (n + 2); break;

__attribute__((noinline)) static long step(long value)
{
    switch (value % 17) {
        CASE(0) CASE(1) CASE(2) CASE(3) CASE(4) CASE(5) CASE(6) CASE(7) CASE(8) CASE(9) CASE(10) CASE(11) CASE(12)
    case 13:
        return eq(value, value / 2);
    }
    if (value < 0)
        abort();
    return value % 100003 + 1;
}

long interpret(long steps)
{
    static void *const handlers[] = {&&add, &&mix, &&test};
    long value = 1;
add:
    value += per_thread++;
mix:
    value = step(value);
test:
    if (--steps == 0)
        return value;
    goto *handlers[(value + steps) % 3];
}

__attribute__((noinline)) static long by_distance(long value)
{
    static const int distances[] = {&&even - &&even, &&odd - &&even};
    goto *(&&even + distances[value & 1]);
even:
    return value / 2;
odd:
    return value * 3 + 1;
}

long oddities(long seed)
{
    volatile long kept = seed;
    if (setjmp(escape))
        return kept + 1000;
    for (int i = 0; i < 3; i++) {
        long value = kept;
        __asm__ volatile("1: nop; nop /* a ; comment */" : "+r"(value));
        if (value % 19 == 0)
            give_up(value);
        kept = by_distance(value) + apart(value) + twin_alias(i) + (absent ? absent(i) : per_thread);
    }
    return kept;
}
