#include "cache/bank.h"

enum {
    LARGE_LINES = 1 << 16, /* smaller caches stay in the host's, where prefetching only costs */
    PREFETCH_DISTANCE = 8,
};

void bank_open(Bank *bank, const CacheLevel *shape, bool tells_kinds, Books *books)
{
    const guint32 sets = (guint32)(shape->bytes / shape->line_bytes / shape->ways);
    const size_t lines = (size_t)sets * shape->ways;
    *bank = (Bank){.cache = cache_make(sets, shape->ways, sparse_new(cache_memory_bytes(sets, shape->ways))),
                   .line_bits = (unsigned)__builtin_ctz(shape->line_bytes),
                   .books = books};
    if (!tells_kinds)
        return;
    bank->shadow = shadow_make(lines);
    bank->histories =
        line_table_make(G_GUINT64_CONSTANT(1) << (CORES_ADDRESS_BITS - bank->line_bits), sizeof(LineHistory));
    bank->residents = sparse_new(lines * sizeof(LineHistory *));
}

void bank_close(Bank *bank)
{
    const Cache *cache = &bank->cache;
    sparse_free(bank->residents, (size_t)cache->set_count * cache->ways * sizeof(LineHistory *));
    if (cache->sets)
        sparse_free(cache->sets, cache_memory_bytes(cache->set_count, cache->ways));
    shadow_clear(&bank->shadow);
    line_table_clear(&bank->histories);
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

CACHE_INLINE Cause cause_of(guint32 stamp)
{
    return (Cause)MIN(stamp, STAMP_FIRST);
}
G_STATIC_ASSERT((int)CAUSE_COLD == STAMP_NEVER_HELD && (int)CAUSE_CAPACITY == STAMP_EVICTED &&
                (int)CAUSE_CONFLICT == STAMP_FIRST);

CACHE_INLINE void move_in(const Bank *bank, guint32 slot, LineHistory *history, const Account *account)
{
    if (G_LIKELY(bank->residents[slot]))
        bank->residents[slot]->evictor = account->owner;
    bank->residents[slot] = history;
}

CACHE_INLINE void book_miss(Books *books, Account *account, Cause cause, guint32 evictor)
{
    if (G_UNLIKELY(account->evictor != evictor) && cause != CAUSE_COLD) {
        books_settle(books, account);
        account->evictor = evictor;
    }
    account->misses[cause]++;
}

Cause bank_serve(Bank *bank, Touch touch, bool is_stale)
{
    Account *account = &bank->books->accounts[touch.account];
    const guint64 last = (touch.address + touch.bytes - 1) >> bank->line_bits;
    bool has_missed = false, has_shadow_missed = false, is_cold = !bank->residents;
    guint32 evictor = 0;
    if (bank->residents && bank->shadow.end - bank->shadow.now <= TOUCH_MOST_BYTES)
        shadow_reserve(&bank->shadow);
    for (guint64 line = touch.address >> bank->line_bits; line <= last; line++) {
        const CacheOutcome outcome = cache_access(&bank->cache, line, CACHE_READ);
        has_missed |= !outcome.is_hit;
        if (!bank->residents)
            continue;
        LineHistory *history = line_table_at(&bank->histories, line, sizeof(LineHistory));
        const guint32 stamp = shadow_use(&bank->shadow, history);
        has_shadow_missed |= stamp < STAMP_FIRST;
        is_cold |= stamp == STAMP_NEVER_HELD;
        if (!outcome.is_hit) {
            evictor = history->evictor;
            move_in(bank, outcome.slot, history, account);
        }
    }
    if (!has_missed) {
        account->misses[CAUSE_COHERENCE] += is_stale;
        return is_stale ? CAUSE_COHERENCE : CAUSES;
    }
    const Cause cause = is_cold ? CAUSE_COLD : has_shadow_missed ? CAUSE_CAPACITY : CAUSE_CONFLICT;
    book_miss(bank->books, account, cause, evictor);
    return cause;
}

CACHE_INLINE void prefetch(const Bank *bank, guint64 line, bool tells_kinds)
{
    const size_t set = cache_set_of(&bank->cache, line), first = set * bank->cache.ways;
    __builtin_prefetch(&bank->cache.sets[set]);
    __builtin_prefetch(&bank->cache.tags[first]);
    __builtin_prefetch(&bank->cache.tags[first + bank->cache.ways - 1]);
    if (tells_kinds)
        __builtin_prefetch(line_table_at(&bank->histories, line, sizeof(LineHistory)));
}

/* What a loop may take for granted. Each combination is compiled on its own. */
typedef struct {
    bool tells_kinds, is_large;
    bool is_usual; /* lines of 64 bytes, in sets that are a power of two and searched by vector */
} Traits;

enum { USUAL_LINE_BITS = 6 };

/* Stops before a touch that spans lines. It works on a copy, so that the compiler knows that no store changes that. */
CACHE_INLINE const Touch *run_within_lines(Bank *shared, const Touch *touch, const Touch *end, Touch **missed,
                                           Traits traits)
{
    Bank bank = *shared;
    if (traits.is_usual) {
        bank.line_bits = USUAL_LINE_BITS;
        bank.cache.reciprocal = 0;
    }
    const Cache *cache = &bank.cache;
    Account *accounts = bank.books->accounts;
    Touch *out = *missed;
    for (; touch < end; touch++) {
        const guint64 line = touch->address >> bank.line_bits;
        if (G_UNLIKELY((touch->address + touch->bytes - 1) >> bank.line_bits != line))
            break;
        if (traits.is_large && touch + PREFETCH_DISTANCE < end)
            prefetch(&bank, touch[PREFETCH_DISTANCE].address >> bank.line_bits, traits.tells_kinds);
        LineHistory *history = traits.tells_kinds ? line_table_at(&bank.histories, line, sizeof(LineHistory)) : NULL;
        const guint32 stamp = traits.tells_kinds ? shadow_use(&bank.shadow, history) : STAMP_NEVER_HELD;
        const guint32 set = cache_set_of(cache, line);
        if (cache->sets[set].last_tag == cache_tag(line))
            continue;
        const CacheOutcome outcome = traits.is_usual ? cache_search_vector(cache, set, line, CACHE_READ)
                                                     : cache_access(&shared->cache, line, CACHE_READ);
        if (outcome.is_hit)
            continue;
        Account *account = &accounts[touch->account];
        if (traits.tells_kinds) {
            book_miss(bank.books, account, cause_of(stamp), history->evictor);
            move_in(&bank, outcome.slot, history, account);
        } else {
            account->misses[CAUSE_COLD]++;
        }
        *out++ = *touch;
    }
    shared->shadow = bank.shadow;
    *missed = out;
    return touch;
}

#define LOOP(name, ...)                                                                                                \
    G_GNUC_NO_INLINE static const Touch *name(Bank *bank, const Touch *touch, const Touch *end, Touch **missed)        \
    {                                                                                                                  \
        return run_within_lines(bank, touch, end, missed, (Traits){__VA_ARGS__});                                      \
    }
LOOP(count_any, .tells_kinds = false)
LOOP(count_usual, .is_usual = true)
LOOP(count_large, .is_usual = true, .is_large = true)
LOOP(explain_any, .tells_kinds = true)
LOOP(explain_usual, .tells_kinds = true, .is_usual = true)
LOOP(explain_large, .tells_kinds = true, .is_usual = true, .is_large = true)

size_t bank_run(Bank *bank, const Touch *touches, size_t count, Touch *missed)
{
    static __typeof__(count_any) *const loops[2][3] = {{count_any, count_usual, count_large},
                                                       {explain_any, explain_usual, explain_large}};
    const Cache *cache = &bank->cache;
    const bool is_usual = bank->line_bits == USUAL_LINE_BITS && !cache->reciprocal && !cache->links;
    const bool is_large = cache->set_count * cache->ways >= LARGE_LINES;
    __typeof__(count_any) *loop = loops[bank->residents != NULL][is_usual ? 1 + is_large : 0];
    Touch *out = missed;
    for (const Touch *touch = touches, *end = touches + count; touch < end;) {
        const size_t room = bank->residents ? shadow_reserve(&bank->shadow) : count;
        const Touch *stop = touch + MIN(room, (size_t)(end - touch));
        touch = loop(bank, touch, stop, &out);
        if (touch == stop)
            continue;
        if (bank_serve(bank, *touch, false) != CAUSES)
            *out++ = *touch;
        touch++;
    }
    return (size_t)(out - missed);
}
