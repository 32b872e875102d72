#include "cache/bank.h"

enum {
    LARGE_LINES = 1 << 16, /* smaller caches stay in the host's, where prefetching only costs */
    PREFETCH_DISTANCE = 8,
    PARCEL_PREFETCH = 64, /* touches, which come from another core */
    USUAL_LINE_BITS = 6,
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

G_GNUC_NO_INLINE static void settle_tally(Books *books, Account *account, Tally *tally)
{
    for (unsigned cause = 0; cause < G_N_ELEMENTS(tally->misses); cause++) {
        if (cause != CAUSE_COLD && tally->misses[cause])
            *line_map_at(&books->evictions[cause - CAUSE_CAPACITY], (guint64)tally->evictor << 32 | account->owner) +=
                tally->misses[cause];
        account->misses[cause] += tally->misses[cause];
        tally->misses[cause] = 0;
    }
}

void books_settle(Books *books, Account *account)
{
    for (unsigned i = 0; i < ACCOUNT_TALLIES; i++)
        settle_tally(books, account, &account->tallies[i]);
}

G_STATIC_ASSERT((int)CAUSE_COLD == SHADOW_NEVER_HELD && (int)CAUSE_CAPACITY == SHADOW_MISSED &&
                (int)CAUSE_CONFLICT == SHADOW_HIT);

/* A bank's sets and books, copied so that the compiler knows that no store changes them. */
typedef struct {
    OrderedSets ordered;
    const Cache *cache;
    Books *books;
    Account *accounts;
    char *const *leaves; /* of the histories */
    ShadowPen pen;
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

CACHE_INLINE void book_miss(const View *view, const Touch *touch, ShadowOutcome outcome, const LineHistory *history)
{
    Account *account = &view->accounts[touch->account];
    Tally *tally = &account->tallies[history->evictor % ACCOUNT_TALLIES];
    if (G_UNLIKELY(tally->evictor != history->evictor) && outcome != SHADOW_NEVER_HELD) {
        settle_tally(view->books, account, tally);
        tally->evictor = history->evictor;
    }
    tally->misses[outcome]++;
}

/* What a loop may take for granted. Each combination is compiled on its own. */
typedef struct {
    UseLine *use;
    unsigned stride; /* of ordered sets */
    bool is_large;
    bool is_usual; /* its lines have USUAL_LINE_BITS, and its ways fill the stride */
    bool tells_kinds;
} Traits;

CACHE_INLINE LineHistory *history_of(const View *view, guint64 line)
{
    if (G_UNLIKELY(!view->leaves[line >> LINE_TABLE_LEAF_BITS]))
        line_table_add_leaf(view->pen.shadow->histories, line);
    return line_table_known(view->leaves, line, sizeof(LineHistory));
}

/* Serves the lines from `first` to `last`. The cause of a miss is the first that any of them gives. */
CACHE_INLINE bool misses_lines(View *view, Traits traits, const Touch *touch, guint64 first, guint64 last)
{
    const LineHistory *missed = NULL;
    bool has_missed = false;
    ShadowOutcome outcome = SHADOW_HIT;
    for (size_t i = 0; i <= last - first; i++) {
        LineHistory *history = traits.tells_kinds ? history_of(view, first + i) : NULL;
        const ShadowOutcome own = traits.tells_kinds ? shadow_use(&view->pen, history) : SHADOW_HIT;
        outcome = MIN(outcome, own);
        guint64 evicted;
        const bool is_hit = traits.use(view, first + i, &evicted);
        has_missed |= !is_hit;
        if (traits.tells_kinds && !is_hit) {
            missed = history;
            note_eviction(view, evicted, touch);
        }
    }
    if (has_missed && traits.tells_kinds)
        book_miss(view, touch, outcome, missed);
    return has_missed;
}

/* Where a miss is only counted, nothing need branch on it. */
CACHE_INLINE Touch *keep_if(Traits traits, bool has_missed, const Touch *touch, Touch *missed)
{
    if (has_missed || !traits.tells_kinds)
        *missed = *touch;
    return missed + has_missed;
}

CACHE_INLINE Touch *serve_all(Bank *bank, const Touch *touch, const Touch *end, Touch *missed, Traits traits)
{
    View view = {bank->ordered, &bank->cache, bank->books, bank->books->accounts, bank->shadow.histories.leaves, {0}};
    view.ordered.stride = traits.stride;
    view.ordered.ways = traits.is_usual ? traits.stride : view.ordered.ways;
    const unsigned line_bits = traits.is_usual ? USUAL_LINE_BITS : bank->line_bits;
    while (touch < end) {
        if (traits.tells_kinds)
            view.pen = shadow_take_up(&bank->shadow);
        const Touch *stop = traits.tells_kinds ? touch + MIN(end - touch, SHADOW_MOST_USES - TOUCH_MOST_LINES) : end;
        for (; touch < stop; touch++) {
            __builtin_prefetch(touch + PARCEL_PREFETCH);
            if (traits.is_large && end - touch > PREFETCH_DISTANCE) {
                const guint64 ahead = touch[PREFETCH_DISTANCE].address >> line_bits;
                __builtin_prefetch(view.ordered.tags + (ahead & (bank->set_count - 1)) * traits.stride);
                if (traits.tells_kinds)
                    __builtin_prefetch(history_of(&view, ahead));
            }
            const guint64 first = touch->address >> line_bits, last = (touch->address + touch->bytes - 1) >> line_bits;
            if (G_LIKELY(first == last)) {
                missed = keep_if(traits, misses_lines(&view, traits, touch, first, first), touch, missed);
                continue;
            }
            missed = keep_if(traits, misses_lines(&view, traits, touch, first, last), touch, missed);
            if (traits.tells_kinds)
                stop -= MIN((guint64)(stop - touch - 1), last - first);
        }
        if (traits.tells_kinds)
            shadow_put_down(&view.pen);
    }
    return missed;
}

#define LOOP(target, name, ...)                                                                                        \
    target __attribute__((flatten)) static Touch *name(Bank *bank, const Touch *touch, const Touch *end,               \
                                                       Touch *missed)                                                  \
    {                                                                                                                  \
        return serve_all(bank, touch, end, missed, (Traits){__VA_ARGS__});                                             \
    }
#define LOOPS(target, name, ...)                                                                                       \
    LOOP(target, count_##name, __VA_ARGS__, false) LOOP(target, explain_##name, __VA_ARGS__, true)
LOOPS(, any, use_cache, 0, false, false)
LOOPS(ORDERED_TARGET, narrow, use_ordered, ORDERED_LANES, false, false)
LOOPS(ORDERED_TARGET, wide, use_ordered, ORDERED_MOST_WAYS, false, false)
LOOPS(ORDERED_TARGET, large, use_ordered, ORDERED_MOST_WAYS, true, false)
LOOPS(ORDERED_TARGET, usual, use_ordered, ORDERED_LANES, false, true)

static void count_misses(const Books *books, const Touch *missed, size_t count)
{
    if (books->has_one_account) {
        books->accounts->misses[CAUSE_COLD] += count;
        return;
    }
    for (size_t i = 0; i < count; i++)
        books->accounts[missed[i].account].misses[CAUSE_COLD]++;
}

size_t bank_run(Bank *bank, const Touch *touches, size_t count, Touch *missed)
{
    static __typeof__(count_any) *const loops[][2] = {{count_any, explain_any},
                                                      {count_narrow, explain_narrow},
                                                      {count_wide, explain_wide},
                                                      {count_large, explain_large},
                                                      {count_usual, explain_usual}};
    const unsigned vectors = bank->ordered.stride / ORDERED_LANES;
    const bool is_large = vectors == 2 && bank->set_count * bank->ways >= LARGE_LINES;
    const bool is_usual = vectors == 1 && bank->ways == ORDERED_LANES && bank->line_bits == USUAL_LINE_BITS;
    const size_t kind = is_usual ? G_N_ELEMENTS(loops) - 1 : vectors + is_large;
    const size_t misses = (size_t)(loops[kind][bank->tells_kinds](bank, touches, touches + count, missed) - missed);
    if (!bank->tells_kinds)
        count_misses(bank->books, missed, misses);
    return misses;
}

Service bank_serve(Bank *bank, Touch touch, bool is_stale)
{
    if (bank_run(bank, &touch, 1, &touch))
        return SERVICE_MISSED;
    bank->books->accounts[touch.account].misses[CAUSE_COHERENCE] += is_stale;
    return is_stale ? SERVICE_STALE : SERVICE_HIT;
}
