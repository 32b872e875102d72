/* After Bennett and Kruskal, "LRU Stack Processing": each line marks the time of its last use, and a distance is the
 * number of later marks. Marks are bits, and a Fenwick tree sums their words. */
#include "cache/reuse.h"

#include "cache/line_map.h"

/* The clock runs out after this many times the number of lines, which spreads the cost of winding it back. */
enum { TIMES_PER_LINE = 8, WORD_BITS = 64 };

struct ReuseStack {
    LineMap times; /* of each line's last use, from 1 */
    guint64 now;
    guint64 *marks;
    guint64 *tree; /* tree[i] sums the marks of the (i & -i) words before word i */
    size_t words;
};

ReuseStack *reuse_stack_new(void)
{
    return g_new0(ReuseStack, 1);
}

void reuse_stack_free(ReuseStack *stack)
{
    if (!stack)
        return;
    line_map_clear(&stack->times);
    g_free(stack->marks);
    g_free(stack->tree);
    g_free(stack);
}

static guint64 marks_up_to(const ReuseStack *stack, guint64 time)
{
    guint64 count = (guint64)__builtin_popcountll(stack->marks[time / WORD_BITS] << (WORD_BITS - 1 - time % WORD_BITS));
    for (size_t i = time / WORD_BITS; i > 0; i &= i - 1)
        count += stack->tree[i];
    return count;
}

/* `change` is 1 to set the mark and -1 to clear it. */
static void change_mark(ReuseStack *stack, guint64 time, int change)
{
    stack->marks[time / WORD_BITS] ^= G_GUINT64_CONSTANT(1) << time % WORD_BITS;
    for (size_t i = time / WORD_BITS + 1; i < stack->words; i += i & -i)
        stack->tree[i] += (guint64)change;
}

/* Renumbers the last uses 1, 2, 3... in their order. */
static void wind_back(ReuseStack *stack)
{
    const LineMap *times = &stack->times;
    for (size_t i = 0; i < times->capacity; i++)
        if (times->entries[i].key)
            times->entries[i].value = marks_up_to(stack, times->entries[i].value);
    g_free(stack->marks);
    g_free(stack->tree);
    stack->words = WORD_BITS + times->count * TIMES_PER_LINE / WORD_BITS;
    stack->marks = g_new0(guint64, stack->words);
    stack->tree = g_new0(guint64, stack->words);
    stack->now = times->count;
    for (guint64 time = 1; time <= stack->now; time++)
        change_mark(stack, time, 1);
}

guint64 reuse_stack_use(ReuseStack *stack, guint64 line)
{
    if (stack->now + 1 >= stack->words * WORD_BITS)
        wind_back(stack);
    guint64 *time = line_map_at(&stack->times, line);
    guint64 distance = REUSE_COLD;
    if (*time) {
        if (*time == stack->now)
            return 0;
        distance = stack->times.count - marks_up_to(stack, *time);
        change_mark(stack, *time, -1);
    }
    *time = ++stack->now;
    change_mark(stack, *time, 1);
    return distance;
}
