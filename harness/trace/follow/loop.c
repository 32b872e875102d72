#include "trace/follow/loop.h"

#include "base/widest.h"

enum {
    LINE_BYTES = 64,
    BLOCK_RECORDS = 32,
    PREFETCH_BYTES = 2048, /* the records come from another core */
    RECORD_WORDS = sizeof(TraceRecord) / sizeof(guint32),
    LONGEST_STRIDE = 1 << 30,
    KIN_BYTES = 2 * LINE_BYTES,
    STILL_GAP = 8, /* iterations between the touches of a stream that does not move */
    LONGEST_GAP = 64,
};

/* What planning takes, in accesses taken singly: for a loop, and for two streams of a family in each of a period's
 * iterations. */
enum { LOOP_COST = 192, PAIR_COST = 6 };

typedef guint32 __attribute__((may_alias)) Word;

/* How many records, in whole blocks, go on as the two periods before them did. It works on halves of addresses. */
WIDEST static size_t count_steady(const TraceRecord *records, size_t period, size_t count)
{
    size_t at = 0;
    for (; at + BLOCK_RECORDS <= count; at += BLOCK_RECORDS) {
        const Word *oldest = (const Word *)(const void *)(records + at), *older = oldest + period * RECORD_WORDS,
                   *newest = older + period * RECORD_WORDS;
        guint32 bends = 0;
        for (size_t i = 0; i < BLOCK_RECORDS * sizeof(TraceRecord); i += LINE_BYTES)
            __builtin_prefetch((const char *)newest + PREFETCH_BYTES + i);
#pragma GCC unroll 12
        for (size_t i = 0; i < (size_t)BLOCK_RECORDS * RECORD_WORDS; i++)
            bends |= (newest[i] - older[i]) ^ (older[i] - oldest[i]);
        if (bends)
            break;
    }
    return at;
}

static bool is_on_course(const TraceRecord *records, size_t period, size_t at, size_t iteration)
{
    const TraceRecord *first = &records[at], *later = &records[at + iteration * period];
    return later->tag == first->tag && later->value - first->value == iteration * (first[period].value - first->value);
}

bool loop_find(const TraceRecord *records, size_t count, StridedLoop *loop)
{
    size_t period = 1;
    while (period <= LOOP_MOST_STREAMS && period < count && records[period].tag != records->tag)
        period++;
    if (period > LOOP_MOST_STREAMS || period * LOOP_LEAST_ITERATIONS > count || count < LOOP_COST ||
        records[(LOOP_COST - 1) / period * period].tag != records->tag)
        return false;
    for (size_t i = 0; i < period; i++) {
        const guint32 bytes = records[i].tag & TAG_SPECIAL;
        const guint64 stride = records[period + i].value - records[i].value;
        if (!is_on_course(records, period, i, LOOP_LEAST_ITERATIONS - 1) || records[period + i].tag != records[i].tag ||
            bytes - 1 >= LINE_BYTES || stride + LONGEST_STRIDE > (guint64)2 * LONGEST_STRIDE)
            return false;
        loop->streams[i] = (Stream){{records[i].value, 0, bytes}, (gint64)stride};
    }
    size_t end = 2 * period + count_steady(records, period, count - 2 * period);
    while (end < count && records[end].tag == records[end - period].tag &&
           records[end].value - records[end - period].value ==
               records[end - period].value - records[end - 2 * period].value)
        end++;
    loop->stream_count = period;
    loop->iterations = end / period;
    /* The halves may have missed a carry. */
    for (size_t i = 0; i < period; i++)
        if (!is_on_course(records, period, i, loop->iterations - 1))
            return false;
    return loop->iterations >= LOOP_LEAST_ITERATIONS;
}

/* Streams that move side by side, and so may use each other's lines. */
typedef struct {
    guint32 members; /* a bit for each */
    guint64 step;    /* the stride without its sign */
    guint64 low, high;
    size_t life; /* the most iterations between two uses of a line */
} Family;

typedef struct {
    const StridedLoop *loop;
    guint64 class_bytes; /* addresses this far apart may share a set */
    size_t family_count;
    Family families[LOOP_MOST_STREAMS];
    const Family *family_of[LOOP_MOST_STREAMS];
    bool needs_lasts;
    size_t gap;    /* the most iterations between the touches that remain of a series */
    size_t beat;   /* families that live longer keep whole iterations, this far apart: a power of two */
    size_t period; /* in iterations */
} Thinning;

static void find_families(Thinning *plan)
{
    const Stream *streams = plan->loop->streams;
    guint32 rest = (1U << plan->loop->stream_count) - 1;
    for (plan->family_count = 0; rest; plan->family_count++) {
        const Stream *head = &streams[__builtin_ctz(rest)];
        Family *family = &plan->families[plan->family_count];
        *family = (Family){.step = (guint64)ABS(head->stride), .low = head->touch.address};
        guint64 last_start = 0;
        for (guint32 others = rest; others; others &= others - 1) {
            const int number = __builtin_ctz(others);
            const Touch *touch = &streams[number].touch;
            if (streams[number].stride != head->stride ||
                touch->address - head->touch.address + KIN_BYTES > (guint64)2 * KIN_BYTES)
                continue;
            family->members |= 1U << number;
            family->low = MIN(family->low, touch->address);
            family->high = MAX(family->high, touch->address + touch->bytes);
            last_start = MAX(last_start, touch->address);
            plan->family_of[number] = family;
        }
        family->life = family->step ? (LINE_BYTES - 1 + last_start - family->low) / family->step : G_MAXSIZE;
        rest &= ~family->members;
    }
}

static guint64 class_distance(const Thinning *plan, guint64 bytes)
{
    return MIN(bytes & (plan->class_bytes - 1), -bytes & (plan->class_bytes - 1));
}

/* Whether the families stay out of each other's sets, and no line meets another of its own. */
static bool keep_apart(const Thinning *plan)
{
    for (size_t i = 1; i < plan->loop->stream_count; i++)
        if (plan->loop->streams[i].stride != plan->loop->streams->stride)
            return false;
    for (const Family *one = plan->families; one < plan->families + plan->family_count; one++) {
        const guint64 reach = one->high - one->low + one->step + LINE_BYTES;
        if (reach > plan->class_bytes)
            return false;
        for (const Family *other = plan->families; other < one; other++)
            if (class_distance(plan, one->low - other->low) < reach + other->high - other->low)
                return false;
    }
    return true;
}

/* Whether the lines of any gap's iterations surely fit in their sets, and in the shadow. */
static bool gaps_fit(const Thinning *plan, const Sieve *sieve)
{
    size_t ways = plan->family_count;
    for (const Family *family = plan->families; family < plan->families + plan->family_count; family++) {
        const guint64 reach = family->high - family->low + LINE_BYTES;
        for (guint64 way = plan->gap * family->step; way + reach > plan->class_bytes; way -= family->step)
            ways += class_distance(plan, way) < reach;
    }
    return ways <= sieve->ways && 2 * (plan->gap + 1) * plan->loop->stream_count <= sieve->most_lines;
}

static bool choose_gap(Thinning *plan, const Sieve *sieve)
{
    plan->gap = plan->period = 1;
    for (const Family *family = plan->families; family < plan->families + plan->family_count; family++) {
        plan->gap = MAX(plan->gap, family->step ? MIN(family->life, LONGEST_GAP) : STILL_GAP);
        plan->period = MAX(plan->period, (size_t)LINE_BYTES >> __builtin_ctzll(family->step | LINE_BYTES));
    }
    while (plan->needs_lasts && !gaps_fit(plan, sieve)) {
        if (plan->gap <= 2)
            return false;
        plan->gap = (size_t)1 << (g_bit_storage(plan->gap - 1) - 1);
    }
    plan->beat = (size_t)1 << (g_bit_storage(plan->gap) - 1);
    plan->period = MAX(plan->period, plan->beat);
    return plan->period * plan->loop->stream_count <= CORES_MOST_STREAMS;
}

static bool is_worth_planning(const Thinning *plan)
{
    size_t pairs = 0;
    for (size_t i = 0; i < plan->loop->stream_count; i++)
        pairs += (unsigned)__builtin_popcount(plan->family_of[i]->members);
    return plan->loop->iterations * plan->loop->stream_count >= LOOP_COST + PAIR_COST * plan->period * pairs;
}

static bool lies_in(Touch touch, guint64 line_start)
{
    return touch.address - line_start <= LINE_BYTES - touch.bytes;
}

/* An access is left out if its family uses its line less than an iteration before it, and after it. */
static bool remains(const Thinning *plan, size_t number, size_t iteration)
{
    const Stream *streams = plan->loop->streams;
    const Family *family = plan->family_of[number];
    const Touch touch = stream_at(&streams[number], iteration);
    const guint64 line_start = touch.address - touch.address % LINE_BYTES;
    if (!lies_in(touch, line_start) ||
        (plan->needs_lasts && family->life > plan->gap && !(iteration & (plan->beat - 1))))
        return true;
    bool has_earlier = false, has_later = !plan->needs_lasts;
    for (guint32 rest = family->members; rest; rest &= rest - 1) {
        const size_t other = (unsigned)__builtin_ctz(rest);
        has_earlier |= lies_in(stream_at(&streams[other], iteration - (other >= number)), line_start);
        has_later |= lies_in(stream_at(&streams[other], iteration + (other <= number)), line_start);
    }
    return !has_earlier || !has_later;
}

static void pass_iteration(const StridedLoop *loop, size_t iteration, Cores *cores)
{
    size_t room;
    Touch *touches = cores_room(cores, &room);
    for (size_t i = 0; i < loop->stream_count; i++)
        touches[i] = stream_at(&loop->streams[i], iteration);
    cores_run(cores, loop->stream_count);
}

/* Of the iterations between the first and the last. */
static void pass_remainder(const Thinning *plan, Cores *cores)
{
    const StridedLoop *loop = plan->loop;
    const size_t periods = (loop->iterations - 2) / plan->period, odd = (loop->iterations - 2) % plan->period;
    Stream pattern[CORES_MOST_STREAMS];
    size_t length = 0, odd_length = 0;
    for (size_t iteration = 1; iteration <= plan->period; iteration++) {
        for (size_t i = 0; i < loop->stream_count; i++) {
            pattern[length] =
                (Stream){stream_at(&loop->streams[i], iteration), (gint64)plan->period * loop->streams[i].stride};
            length += remains(plan, i, iteration);
        }
        odd_length = iteration == odd ? length : odd_length;
    }
    cores_run_streams(cores, pattern, length, periods * length + odd_length);
}

bool loop_run(const StridedLoop *loop, Sieve *sieve, bool has_shadow)
{
    Thinning plan = {.loop = loop, .class_bytes = (sieve->class_mask + 1) * LINE_BYTES};
    find_families(&plan);
    plan.needs_lasts = has_shadow || !keep_apart(&plan);
    if (!choose_gap(&plan, sieve) || !is_worth_planning(&plan))
        return false;
    sieve_flush(sieve);
    pass_iteration(loop, 0, sieve->cores);
    pass_remainder(&plan, sieve->cores);
    pass_iteration(loop, loop->iterations - 1, sieve->cores);
    return true;
}
