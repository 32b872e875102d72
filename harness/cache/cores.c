#include "cache/cores.h"

#include "cache/coherence.h"
#include "cache/hierarchy.h"

enum { QUEUE_LENGTH = 1024, FIRST_ACCOUNTS = 64 };

struct Cores {
    CoresSettings settings;
    Books books[MAX_CACHE_LEVELS];
    guint32 account_count, account_room;
    Bank *banks[MOST_CORES]; /* each core's private levels; core 0's go on with the shared ones */
    Directory *directory;
    size_t queued;
    Touch queue[2 * QUEUE_LENGTH]; /* what missed the first level, and has not been further */
};

static unsigned bank_count(const Cores *cores, unsigned core)
{
    return core ? cores->settings.private_levels : cores->settings.caches.levels;
}

static void add_core(Cores *cores, unsigned core)
{
    const CoresSettings *settings = &cores->settings;
    cores->banks[core] = g_new(Bank, bank_count(cores, core));
    for (unsigned level = 0; level < bank_count(cores, core); level++)
        bank_open(&cores->banks[core][level], &settings->caches.data[level], settings->tells_kinds,
                  &cores->books[level]);
}

Cores *cores_new(const CoresSettings *settings, GError **error)
{
    /* It has the same limits, and costs nothing until it is used. */
    g_autoptr(Hierarchy) possible =
        hierarchy_new(&(HierarchySettings){.caches = settings->caches, .tells_kinds = settings->tells_kinds}, error);
    if (!possible)
        return NULL;
    g_assert(settings->private_levels >= 1 && settings->private_levels <= settings->caches.levels);
    Cores *cores = g_new0(Cores, 1);
    cores->settings = *settings;
    add_core(cores, 0);
    return cores;
}

void cores_free(Cores *cores)
{
    if (!cores)
        return;
    directory_free(cores->directory);
    for (unsigned core = 0; core < MOST_CORES; core++) {
        for (unsigned level = 0; cores->banks[core] && level < bank_count(cores, core); level++)
            bank_close(&cores->banks[core][level]);
        g_free(cores->banks[core]);
    }
    for (Books *books = cores->books; books < cores->books + MAX_CACHE_LEVELS; books++) {
        g_free(books->accounts);
        line_map_clear(&books->evictions[0]);
        line_map_clear(&books->evictions[1]);
    }
    g_free(cores);
}

guint32 cores_open_account(Cores *cores, guint32 owner)
{
    const bool is_full = cores->account_count == cores->account_room;
    if (is_full)
        cores->account_room = MAX(2 * cores->account_room, FIRST_ACCOUNTS);
    for (Books *books = cores->books; books < cores->books + cores->settings.caches.levels; books++) {
        if (is_full)
            books->accounts = g_renew(Account, books->accounts, cores->account_room);
        books->accounts[cores->account_count] = (Account){.owner = owner};
    }
    return cores->account_count++;
}

/* Nothing flows inwards, so each level can work through many accesses while its state is in the host's caches. */
static void drain(Cores *cores)
{
    const unsigned first = cores->directory ? cores->settings.private_levels : 1;
    for (unsigned level = first; level < cores->settings.caches.levels && cores->queued; level++)
        cores->queued = bank_run(&cores->banks[0][level], cores->queue, cores->queued, cores->queue);
    cores->queued = 0;
}

void cores_run(Cores *cores, const Touch *touches, size_t count)
{
    g_assert(!cores->directory);
    for (size_t done = 0; done < count; done += QUEUE_LENGTH) {
        cores->queued +=
            bank_run(cores->banks[0], touches + done, MIN(count - done, QUEUE_LENGTH), cores->queue + cores->queued);
        if (cores->queued >= QUEUE_LENGTH)
            drain(cores);
    }
}

void cores_share(Cores *cores, unsigned core, Touch touch, bool is_write, guint64 label)
{
    if (!cores->directory) {
        drain(cores);
        cores->directory = directory_new(cores->banks, cores->settings.private_levels, cores->settings.protocol);
    }
    if (!cores->banks[core])
        add_core(cores, core);
    if (directory_serve(cores->directory, core, touch, is_write, label))
        cores->queue[cores->queued++] = touch;
    if (cores->queued >= QUEUE_LENGTH)
        drain(cores);
}

void cores_counts(Cores *cores, guint32 account, guint64 accesses, MissCounts *levels)
{
    drain(cores);
    for (unsigned level = 0; level < cores->settings.caches.levels; level++) {
        const guint64 *by = cores->books[level].accounts[account].misses;
        const guint64 misses = by[CAUSE_COLD] + by[CAUSE_CAPACITY] + by[CAUSE_CONFLICT] + by[CAUSE_COHERENCE];
        levels[level] = cores->settings.tells_kinds ? (MissCounts){accesses,           misses,
                                                                   by[CAUSE_COLD],     by[CAUSE_CAPACITY],
                                                                   by[CAUSE_CONFLICT], by[CAUSE_COHERENCE]}
                                                    : (MissCounts){.accesses = accesses, .misses = misses};
        accesses = misses;
    }
}

static void add_evictions(GArray *evictions, unsigned level, Books *books)
{
    LineMap *capacity = &books->evictions[0], *conflict = &books->evictions[1];
    for (size_t i = 0; i < conflict->capacity; i++)
        if (conflict->entries[i].key)
            line_map_at(capacity, conflict->entries[i].key - 1);
    for (size_t i = 0; i < capacity->capacity; i++) {
        const LineEntry *entry = &capacity->entries[i];
        if (!entry->key)
            continue;
        const guint64 pair = entry->key - 1, conflicts = *line_map_at(conflict, pair);
        const Eviction eviction = {level, (guint32)(pair >> 32), (guint32)pair, entry->value + conflicts, conflicts};
        g_array_append_val(evictions, eviction);
    }
}

GArray *cores_evictions(Cores *cores)
{
    drain(cores);
    GArray *evictions = g_array_new(false, false, sizeof(Eviction));
    for (unsigned level = 0; level < cores->settings.caches.levels; level++) {
        Books *books = &cores->books[level];
        for (guint32 account = 0; account < cores->account_count; account++)
            books_settle(books, &books->accounts[account]);
        add_evictions(evictions, level, books);
    }
    return evictions;
}

const GArray *cores_sharings(const Cores *cores)
{
    return cores->directory ? directory_sharings(cores->directory) : NULL;
}

CoherenceTraffic cores_traffic(const Cores *cores)
{
    return cores->directory ? directory_traffic(cores->directory) : (CoherenceTraffic){0};
}
