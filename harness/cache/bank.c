#include "cache/bank.h"

enum {
    LARGE_LINES = 1 << 16, /* smaller caches stay in the host's, where prefetching only costs */
    PREFETCH_DISTANCE = 8,
    TOUCH_MOST_LINES = TOUCH_MOST_BYTES / 4 + 2,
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

G_GNUC_NO_INLINE void books_settle(Books *books, Account *account)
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

/* What the shadow made of the lines of some touches. */
typedef struct {
    LineHistory *const *histories;
    guint32 outcomes[SHADOW_MOST_USES];
} Shadowed;

/* Returns the first touch that it had no room for. */
CACHE_INLINE const Touch *cast_shadow(Bank *bank, const Touch *touch, const Touch *end, Shadowed *shadowed)
{
    const unsigned line_bits = bank->line_bits;
    const LineTable table = bank->shadow.histories;
    LineHistory **first = shadow_next(&bank->shadow), **history = first;
    for (end = touch + MIN(end - touch, SHADOW_MOST_USES - TOUCH_MOST_LINES); touch < end; touch++) {
        const guint64 last = (touch->address + touch->bytes - 1) >> line_bits;
        for (guint64 line = touch->address >> line_bits; G_UNLIKELY(line != last); line++) {
            *history++ = line_table_at(&table, line, sizeof(LineHistory));
            end -= end > touch + 1;
        }
        *history++ = line_table_at(&table, last, sizeof(LineHistory));
    }
    shadowed->histories = first;
    shadow_use(&bank->shadow, (size_t)(history - first), shadowed->outcomes);
    return touch;
}

/* A bank's sets and books, copied so that the compiler knows that no store changes them. */
typedef struct {
    OrderedSets ordered;
    const Cache *cache;
    Books *books;
    Account *accounts;
    char *const *leaves; /* of the histories */
} View;

/* Returns whether it hit, and if not the line that it put out. */
typedef bool UseLine(const View *view, guint64 line, guint64 *evicted);

static inline bool use_cache(const View *view, guint64 line, guint64 *evicted)
{
    const CacheOutcome outcome = cache_access(view->cache, line, CACHE_READ);
    *evicted = outcome.evicted;
    return outcome.is_hit;
}

ORDERED_TARGET static inline bool use_ordered(const View *view, guint64 line, guint64 *evicted)
{
    return ordered_use(&view->ordered, line, evicted);
}

CACHE_INLINE void note_eviction(const View *view, guint64 line, const Touch *touch)
{
    if (G_LIKELY(line != CACHE_NO_LINE))
        ((LineHistory *)line_table_known(view->leaves, line, sizeof(LineHistory)))->evictor =
            view->accounts[touch->account].owner;
}

CACHE_INLINE void book_miss(const View *view, const Touch *touch, guint32 outcome, const LineHistory *history)
{
    Account *account = &view->accounts[touch->account];
    if (G_UNLIKELY(account->evictor != history->evictor) && outcome != SHADOW_NEVER_HELD) {
        books_settle(view->books, account);
        account->evictor = history->evictor;
    }
    account->misses[MIN(outcome, SHADOW_HIT)]++;
}

/* Serves the lines from `first` to `last`, whose entries in `shadowed`, which may be NULL, start at `index`. The cause
 * of a miss is the first that any of them gives. */
CACHE_INLINE bool misses_lines(const View *view, UseLine *use, const Touch *touch, guint64 first, guint64 last,
                               const Shadowed *shadowed, size_t index)
{
    const LineHistory *missed = NULL;
    bool has_missed = false;
    guint32 outcome = G_MAXUINT32;
    for (size_t i = 0; i <= last - first; i++) {
        guint64 evicted;
        const bool is_hit = use(view, first + i, &evicted);
        has_missed |= !is_hit;
        if (shadowed)
            outcome = MIN(outcome, shadowed->outcomes[index + i]);
        if (shadowed && !is_hit) {
            missed = shadowed->histories[index + i];
            note_eviction(view, evicted, touch);
        }
    }
    if (has_missed && shadowed)
        book_miss(view, touch, outcome, missed);
    else if (has_missed)
        view->accounts[touch->account].misses[CAUSE_COLD]++;
    return has_missed;
}

/* What a loop may take for granted. Each combination is compiled on its own. */
typedef struct {
    UseLine *use;
    unsigned stride; /* of ordered sets */
    bool is_large, tells_kinds;
} Traits;

CACHE_INLINE Touch *serve_all(Bank *bank, const Touch *touch, const Touch *end, Touch *missed, Traits traits)
{
    View view = {bank->ordered, &bank->cache, bank->books, bank->books->accounts, bank->shadow.histories.leaves};
    view.ordered.stride = traits.stride;
    const unsigned line_bits = bank->line_bits;
    Shadowed batch;
    const Shadowed *shadowed = traits.tells_kinds ? &batch : NULL;
    while (touch < end) {
        const Touch *stop = traits.tells_kinds ? cast_shadow(bank, touch, end, &batch) : end;
        for (size_t index = 0; touch < stop; touch++, index++) {
            if (traits.is_large && end - touch > PREFETCH_DISTANCE)
                __builtin_prefetch(view.ordered.tags +
                                   (touch[PREFETCH_DISTANCE].address >> line_bits & (bank->set_count - 1)) *
                                       traits.stride);
            const guint64 first = touch->address >> line_bits, last = (touch->address + touch->bytes - 1) >> line_bits;
            if (G_LIKELY(first == last)) {
                if (misses_lines(&view, traits.use, touch, first, first, shadowed, index))
                    *missed++ = *touch;
                continue;
            }
            if (misses_lines(&view, traits.use, touch, first, last, shadowed, index))
                *missed++ = *touch;
            index += last - first;
        }
    }
    return missed;
}

#define LOOP(target, name, ...)                                                                                        \
    target __attribute__((flatten)) static Touch *name(Bank *bank, const Touch *touch, const Touch *end,               \
                                                       Touch *missed)                                                  \
    {                                                                                                                  \
        return serve_all(bank, touch, end, missed, (Traits){__VA_ARGS__});                                             \
    }
LOOP(, count_any, use_cache, 0, false, false)
LOOP(, explain_any, use_cache, 0, false, true)
LOOP(ORDERED_TARGET, count_narrow, use_ordered, ORDERED_LANES, false, false)
LOOP(ORDERED_TARGET, explain_narrow, use_ordered, ORDERED_LANES, false, true)
LOOP(ORDERED_TARGET, count_wide, use_ordered, ORDERED_MOST_WAYS, false, false)
LOOP(ORDERED_TARGET, explain_wide, use_ordered, ORDERED_MOST_WAYS, false, true)
LOOP(ORDERED_TARGET, count_large, use_ordered, ORDERED_MOST_WAYS, true, false)
LOOP(ORDERED_TARGET, explain_large, use_ordered, ORDERED_MOST_WAYS, true, true)

size_t bank_run(Bank *bank, const Touch *touches, size_t count, Touch *missed)
{
    static __typeof__(count_any) *const loops[][2] = {{count_any, explain_any},
                                                      {count_narrow, explain_narrow},
                                                      {count_wide, explain_wide},
                                                      {count_large, explain_large}};
    const unsigned vectors = bank->ordered.stride / ORDERED_LANES;
    const bool is_large = vectors == 2 && bank->set_count * bank->ways >= LARGE_LINES;
    return (size_t)(loops[vectors + is_large][bank->tells_kinds](bank, touches, touches + count, missed) - missed);
}

Service bank_serve(Bank *bank, Touch touch, bool is_stale)
{
    shadow_catch_up(&bank->shadow);
    if (bank_run(bank, &touch, 1, &touch))
        return SERVICE_MISSED;
    bank->books->accounts[touch.account].misses[CAUSE_COHERENCE] += is_stale;
    return is_stale ? SERVICE_STALE : SERVICE_HIT;
}
