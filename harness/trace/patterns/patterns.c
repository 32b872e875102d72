#include "trace/patterns/patterns.h"

#include "trace/patterns/groups.h"
#include "trace/patterns/outcomes.h"
#include "trace/patterns/tally.h"

typedef struct {
    StridePattern pattern;
    guint64 last_start;
    Tally outer;
} StrideSum;

typedef struct {
    unsigned site, variable;
    guint32 distance;
    unsigned evictor_site, evictor_variable;
} Miss;

static void histogram_add(ReuseHistogram *histogram, const AccessOutcome *outcome)
{
    histogram->accesses++;
    if (outcome->reuse == OUTCOME_FIRST_USE) {
        histogram->first_uses++;
        return;
    }
    histogram->reuse[outcome->reuse ? g_bit_storage(outcome->reuse) : 0]++;
    histogram->set_reuse[MIN(outcome->set_reuse, SET_REUSE_BINS - 1)]++;
}

double reuse_miss_ratio(const ReuseHistogram *histogram, unsigned bin)
{
    guint64 misses = histogram->first_uses;
    for (unsigned beyond = bin + 1; beyond < REUSE_BINS; beyond++)
        misses += histogram->reuse[beyond];
    return (double)misses / (double)MAX(histogram->accesses, 1);
}

unsigned reuse_bins_used(const ReuseHistogram *histogram)
{
    unsigned bins = REUSE_BINS;
    while (bins > 0 && !histogram->reuse[bins - 1])
        bins--;
    return bins;
}

static guint stride_hash(const void *key)
{
    const Stride *stride = key;
    return (stride->site * 31 + stride->variable) * 1000003 + (guint)stride->distance;
}

static gboolean strides_are_alike(const void *left, const void *right)
{
    const Stride *one = left, *other = right;
    return one->site == other->site && one->variable == other->variable && one->distance == other->distance;
}

/* `next` links each access to the next of its site, variable and thread. */
static void add_stride(GHashTable *sums, const Stride *stride, const AccessOutcome *outcomes, const guint32 *next)
{
    StrideSum *sum = g_hash_table_lookup(sums, stride);
    if (sum) {
        tally_add(&sum->outer, (gint64)(stride->start - sum->last_start), 1);
    } else {
        sum = g_new0(StrideSum, 1);
        sum->pattern.longest = *stride;
        g_hash_table_insert(sums, &sum->pattern.longest, sum);
    }
    StridePattern *pattern = &sum->pattern;
    const bool is_longest = pattern->runs++ == 0 || stride->count > pattern->longest.count;
    if (is_longest)
        pattern->longest = *stride;
    sum->last_start = stride->start;
    pattern->accesses += stride->count;
    for (size_t n = 0, i = stride->first; n < stride->count; n++, i = next[i]) {
        pattern->misses += outcomes[i].is_miss;
        if (is_longest && n < STRIDE_SHOWN_ACCESSES)
            pattern->missed[n] = outcomes[i].is_miss;
    }
}

static void add_window(Patterns *patterns, const RecordedWindow *window, const CacheLevel *cache, GHashTable *strides,
                       GArray *misses)
{
    g_autofree AccessOutcome *outcomes = outcomes_find(window, cache);
    for (size_t i = 0; i < window->count; i++) {
        const RecordedAccess *access = &window->accesses[i], *evictor = access - outcomes[i].push_back;
        histogram_add(&patterns->total, &outcomes[i]);
        histogram_add(&patterns->variables[access->variable], &outcomes[i]);
        const Miss miss = {access->site, access->variable, outcomes[i].push_back, evictor->site, evictor->variable};
        if (miss.distance > 0)
            g_array_append_val(misses, miss);
    }
    g_autofree guint32 *next = g_new(guint32, window->count);
    g_autoptr(GArray) found = strides_find(window, next);
    for (guint s = 0; s < found->len; s++)
        if (g_array_index(found, Stride, s).distance != 0)
            add_stride(strides, &g_array_index(found, Stride, s), outcomes, next);
}

static int compare(guint64 one, guint64 other)
{
    return (one > other) - (one < other);
}

static int strides_by_misses(const void *left, const void *right)
{
    const StridePattern *one = left, *other = right;
    const int orders[] = {compare(other->misses, one->misses), compare(other->accesses, one->accesses),
                          compare(one->longest.site, other->longest.site),
                          compare(one->longest.variable, other->longest.variable)};
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        if (orders[i])
            return orders[i];
    return compare((guint64)one->longest.distance, (guint64)other->longest.distance);
}

static void list_stride(G_GNUC_UNUSED void *key, void *value, void *strides)
{
    StrideSum *sum = value;
    sum->pattern.outer_distance = tally_commonest(&sum->outer, NULL);
    g_array_append_val(strides, sum->pattern);
}

static guint64 use_of(const Miss *miss)
{
    return (guint64)miss->site << 32 | miss->variable;
}

static int misses_by_use(const void *left, const void *right)
{
    const Miss *one = left, *other = right;
    return use_of(one) != use_of(other) ? compare(use_of(one), use_of(other)) : compare(one->distance, other->distance);
}

static int push_backs_by_misses(const void *left, const void *right)
{
    return compare(((const PushBack *)right)->misses, ((const PushBack *)left)->misses);
}

static GArray *push_backs_of(GArray *misses)
{
    GArray *push_backs = g_array_new(false, false, sizeof(PushBack));
    g_array_sort(misses, misses_by_use);
    for (guint begin = 0, end = 0; begin < misses->len; begin = end) {
        const Miss *first = &g_array_index(misses, Miss, begin);
        Tally evictors = {0};
        for (; end < misses->len && use_of(&g_array_index(misses, Miss, end)) == use_of(first); end++) {
            const Miss *miss = &g_array_index(misses, Miss, end);
            tally_add(&evictors, (gint64)miss->evictor_site << 32 | miss->evictor_variable, 1);
        }
        const guint count = end - begin;
        guint64 weight = 0;
        const gint64 evictor = tally_commonest(&evictors, &weight);
        const PushBack push_back = {first->site,
                                    first->variable,
                                    count,
                                    first->distance,
                                    first[count / 2].distance,
                                    first[count - 1].distance,
                                    weight ? (unsigned)(evictor >> 32) : first->evictor_site,
                                    weight ? (unsigned)evictor : first->evictor_variable};
        g_array_append_val(push_backs, push_back);
    }
    g_array_sort(push_backs, push_backs_by_misses);
    return push_backs;
}

Patterns *patterns_find(const CacheProfile *profile)
{
    Patterns *patterns = g_new0(Patterns, 1);
    patterns->variables = g_new0(ReuseHistogram, profile->variable_count);
    g_autoptr(GHashTable) strides = g_hash_table_new_full(stride_hash, strides_are_alike, NULL, g_free);
    g_autoptr(GArray) misses = g_array_new(false, false, sizeof(Miss));
    for (unsigned w = 0; w < profile->recording.window_count; w++)
        add_window(patterns, &profile->recording.windows[w], &profile->caches.data[0], strides, misses);
    patterns->strides = g_array_new(false, false, sizeof(StridePattern));
    g_hash_table_foreach(strides, list_stride, patterns->strides);
    g_array_sort(patterns->strides, strides_by_misses);
    patterns->push_backs = push_backs_of(misses);
    patterns->groups = groups_find(profile);
    return patterns;
}

void patterns_free(Patterns *patterns)
{
    if (!patterns)
        return;
    g_free(patterns->variables);
    g_array_unref(patterns->strides);
    g_array_unref(patterns->groups);
    g_array_unref(patterns->push_backs);
    g_free(patterns);
}
