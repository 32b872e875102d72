#include "cache/bank.h"

#include <string.h>

enum {
    LARGE_LINES = 1 << 16, /* smaller caches stay in the host's, where prefetching only costs */
    PREFETCH_DISTANCE = 8,
    TOUCH_MOST_LINES = TOUCH_MOST_BYTES / 4 + 2,
    BATCH_LINES = SHADOW_MOST_USES,
};

static size_t ordered_bytes(const Bank *bank)
{
    return (size_t)bank->set_count * bank->ordered.stride * sizeof(guint32);
}

void bank_open(Bank *bank, const CacheLevel *shape, bool tells_kinds, Books *books)
{
    const guint32 sets = (guint32)(shape->bytes / shape->line_bytes / shape->ways), ways = shape->ways;
    const unsigned line_bits = (unsigned)__builtin_ctz(shape->line_bytes), set_bits = (unsigned)__builtin_ctz(sets);
    *bank = (Bank){.set_count = sets, .ways = ways, .line_bits = line_bits, .books = books, .tells_kinds = tells_kinds};
    if (ordered_sets_can_run() && ways <= ORDERED_MOST_WAYS && sets == 1U << set_bits &&
        CORES_ADDRESS_BITS - line_bits - set_bits <= 32) {
        bank->ordered = (OrderedSets){NULL, set_bits, ways, ways > ORDERED_LANES ? ORDERED_MOST_WAYS : ORDERED_LANES};
        bank->ordered.tags = sparse_new(ordered_bytes(bank));
    } else {
        bank->cache = cache_make(sets, ways, sparse_new(cache_memory_bytes(sets, ways)));
    }
    if (tells_kinds)
        bank->shadow = shadow_make((size_t)sets * ways, G_GUINT64_CONSTANT(1) << (CORES_ADDRESS_BITS - line_bits));
}

void bank_close(Bank *bank)
{
    sparse_free(bank->ordered.tags, ordered_bytes(bank));
    sparse_free(bank->cache.sets, cache_memory_bytes(bank->set_count, bank->ways));
    shadow_clear(&bank->shadow);
}

guint64 bank_line(const Bank *bank, guint32 set, guint32 way)
{
    return bank->ordered.tags ? ordered_line(&bank->ordered, set, way)
                              : cache_line_in(&bank->cache, set * bank->ways + way);
}

bool bank_holds(const Bank *bank, guint64 line)
{
    if (!bank->ordered.tags)
        return cache_holds(&bank->cache, line);
    for (guint32 way = 0; way < bank->ways; way++)
        if (ordered_line(&bank->ordered, line & (bank->set_count - 1), way) == line)
            return true;
    return false;
}

void books_settle(Books *books, Account *account)
{
    for (unsigned i = 0; i < G_N_ELEMENTS(books->evictions); i++) {
        const guint64 misses = account->misses[CAUSE_CAPACITY + i];
        if (misses > account->settled[i])
            *line_map_at(&books->evictions[i], (guint64)account->evictor << 32 | account->owner) +=
                misses - account->settled[i];
        account->settled[i] = misses;
    }
}

G_STATIC_ASSERT((int)CAUSE_COLD == SHADOW_NEVER_HELD && (int)CAUSE_CAPACITY == SHADOW_MISSED &&
                (int)CAUSE_CONFLICT == SHADOW_HIT);

/* The lines of some touches, on their way through the passes below. Short loops keep their state in registers. */
typedef struct {
    size_t count, miss_count;
    bool has_spans; /* some touch has several */
    guint64 lines[BATCH_LINES + PREFETCH_DISTANCE];
    const Touch *touches[BATCH_LINES];
    LineHistory **histories;
    guint32 outcomes[BATCH_LINES]; /* in the shadow */
    struct {
        size_t index;
        guint64 evicted;
    } misses[BATCH_LINES];
} Batch;

/* Returns the first touch that it had no room for. */
CACHE_INLINE const Touch *list_lines(Bank *bank, const Touch *touch, const Touch *end, Batch *batch, bool tells_kinds)
{
    const unsigned line_bits = bank->line_bits;
    LineHistory **histories = batch->histories = tells_kinds ? shadow_next(&bank->shadow) : NULL;
    const LineTable table = bank->shadow.histories;
    const Touch *first = touch;
    size_t count = 0;
    for (; touch < end && count <= BATCH_LINES - TOUCH_MOST_LINES; touch++) {
        const guint64 last = (touch->address + touch->bytes - 1) >> line_bits;
        guint64 line = touch->address >> line_bits;
        do {
            batch->lines[count] = line;
            batch->touches[count] = touch;
            if (tells_kinds)
                histories[count] = line_table_at(&table, line, sizeof(LineHistory));
            count++;
        } while (G_UNLIKELY(line++ != last));
    }
    batch->count = count;
    batch->has_spans = count != (size_t)(touch - first);
    memset(&batch->lines[count], 0, PREFETCH_DISTANCE * sizeof *batch->lines);
    return touch;
}

/* Each search works on a copy, so that the compiler knows that no store changes that. */
static void search_cache(const Bank *bank, Batch *batch)
{
    const Cache cache = bank->cache;
    const bool is_large = bank->set_count * bank->ways >= LARGE_LINES;
    size_t misses = 0;
    for (size_t i = 0, count = batch->count; i < count; i++) {
        if (is_large)
            __builtin_prefetch(&cache.sets[cache_set_of(&cache, batch->lines[i + PREFETCH_DISTANCE])]);
        const CacheOutcome outcome = cache_access(&cache, batch->lines[i], CACHE_READ);
        if (outcome.is_hit)
            continue;
        batch->misses[misses].index = i;
        batch->misses[misses++].evicted = outcome.evicted;
    }
    batch->miss_count = misses;
}

ORDERED_TARGET CACHE_INLINE void search_vectors(OrderedSets sets, unsigned stride, bool is_large, Batch *batch)
{
    sets.stride = stride;
    __typeof__(&batch->misses[0]) miss = batch->misses;
    for (size_t i = 0, count = batch->count; i < count; i++) {
        if (is_large)
            __builtin_prefetch(sets.tags +
                               (batch->lines[i + PREFETCH_DISTANCE] & ((1U << sets.set_bits) - 1)) * stride);
        if (!ordered_use(&sets, batch->lines[i], &miss->evicted))
            miss++->index = i;
    }
    batch->miss_count = (size_t)(miss - batch->misses);
}

ORDERED_TARGET static void search_ordered(const Bank *bank, Batch *batch)
{
    if (bank->ordered.stride == ORDERED_LANES)
        search_vectors(bank->ordered, ORDERED_LANES, false, batch);
    else if (bank->set_count * bank->ways < LARGE_LINES)
        search_vectors(bank->ordered, ORDERED_MOST_WAYS, false, batch);
    else
        search_vectors(bank->ordered, ORDERED_MOST_WAYS, true, batch);
}

/* Of a touch that spans lines, the cause is the first that any of them gives. */
static guint32 span_outcome(const Batch *batch, size_t index)
{
    const Touch *touch = batch->touches[index];
    while (index > 0 && batch->touches[index - 1] == touch)
        index--;
    guint32 outcome = SHADOW_HIT;
    for (; index < batch->count && batch->touches[index] == touch; index++)
        outcome = MIN(outcome, batch->outcomes[index]);
    return outcome;
}

CACHE_INLINE Touch *book_misses(Bank *bank, const Batch *batch, Touch *missed, bool tells_kinds, bool has_spans)
{
    Account *accounts = bank->books->accounts;
    char *const *leaves = bank->shadow.histories.leaves;
    const Touch *last = NULL;
    guint32 owner = 0;
    for (__typeof__(&batch->misses[0]) miss = batch->misses, end = miss + batch->miss_count; miss < end; miss++) {
        const Touch *touch = batch->touches[miss->index];
        if (!has_spans || touch != last) {
            Account *account = &accounts[touch->account];
            const guint32 cause = !tells_kinds ? CAUSE_COLD
                                  : has_spans  ? span_outcome(batch, miss->index)
                                               : MIN(batch->outcomes[miss->index], SHADOW_HIT);
            if (tells_kinds && G_UNLIKELY(account->evictor != batch->histories[miss->index]->evictor) &&
                cause != CAUSE_COLD) {
                books_settle(bank->books, account);
                account->evictor = batch->histories[miss->index]->evictor;
            }
            account->misses[cause]++;
            owner = account->owner;
            *missed++ = *(last = touch);
        }
        if (tells_kinds && G_LIKELY(miss->evicted != CACHE_NO_LINE))
            ((LineHistory *)line_table_known(leaves, miss->evicted, sizeof(LineHistory)))->evictor = owner;
    }
    return missed;
}

CACHE_INLINE size_t run_batches(Bank *bank, const Touch *touch, const Touch *end, Touch *missed, bool tells_kinds)
{
    Touch *out = missed;
    Batch batch;
    while (touch < end) {
        touch = list_lines(bank, touch, end, &batch, tells_kinds);
        if (tells_kinds)
            shadow_use(&bank->shadow, batch.count, batch.outcomes);
        (bank->ordered.tags ? search_ordered : search_cache)(bank, &batch);
        out = batch.has_spans ? book_misses(bank, &batch, out, tells_kinds, true)
                              : book_misses(bank, &batch, out, tells_kinds, false);
    }
    return (size_t)(out - missed);
}

ORDERED_TARGET static size_t run_ordered(Bank *bank, const Touch *touch, const Touch *end, Touch *missed)
{
    return bank->tells_kinds ? run_batches(bank, touch, end, missed, true)
                             : run_batches(bank, touch, end, missed, false);
}

size_t bank_run(Bank *bank, const Touch *touches, size_t count, Touch *missed)
{
    return bank->ordered.tags ? run_ordered(bank, touches, touches + count, missed)
                              : run_batches(bank, touches, touches + count, missed, bank->tells_kinds);
}

Service bank_serve(Bank *bank, Touch touch, bool is_stale)
{
    if (bank_run(bank, &touch, 1, &touch))
        return SERVICE_MISSED;
    bank->books->accounts[touch.account].misses[CAUSE_COHERENCE] += is_stale;
    return is_stale ? SERVICE_STALE : SERVICE_HIT;
}
