#include "cache/cores.h"

#include "cache/coherence.h"
#include "cache/hierarchy.h"

enum { PARCEL_TOUCHES = 1 << 14, PARCELS = 16, FIRST_ACCOUNTS = 256 };
enum { PARCEL_FOLDS = 256, PARCEL_STREAMS = 4 * CORES_MOST_STREAMS };

/* Touches of a parcel that are not written out, but given by its next streams. */
typedef struct {
    size_t start, count, stream_count;
} Fold;

/* Accesses on their way through the levels, of which it keeps those that miss. */
typedef struct {
    size_t count;
    unsigned level; /* the next */
    bool is_last;
    size_t fold_count, stream_count;
    Fold folds[PARCEL_FOLDS];
    Stream streams[PARCEL_STREAMS];
    Touch touches[PARCEL_TOUCHES];
} Parcel;

/* Nothing flows inwards, so one thread of our own can see to the first level and another to the rest. */
typedef struct {
    Cores *cores;
    unsigned end; /* of its levels */
    GAsyncQueue *in, *out;
    GThread *thread;
} Stage;

struct Cores {
    CoresSettings settings;
    Books books[MAX_CACHE_LEVELS];
    guint32 account_count, account_room;
    Bank *banks[MOST_CORES]; /* each core's private levels; core 0's go on with the shared ones */
    Directory *directory;
    Parcel *parcel; /* being filled */
    Stage stages[2];
    GAsyncQueue *empty;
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

/* A Touch, so that one addition moves it on. */
typedef guint64 __attribute__((vector_size(sizeof(Touch)), aligned(sizeof(guint64)), may_alias)) TouchBits;

/* Writes out a fold a little at a time, where it stays in the host's first cache. Returns the end of its misses. */
static Touch *run_fold(Bank *bank, const Fold *fold, const Stream *streams, Touch *missed)
{
    Touch touches[CORES_MOST_STREAMS];
    const size_t width = fold->stream_count, turns = CORES_MOST_STREAMS / width;
    for (size_t turn = 0; turn * width < fold->count; turn += turns) {
        const size_t count = MIN(turns * width, fold->count - turn * width);
        for (size_t i = 0; i < width; i++) {
            const Touch first = stream_at(&streams[i], turn);
            const TouchBits stride = {(guint64)streams[i].stride, 0};
            TouchBits touch = *(const TouchBits *)&first;
            for (size_t at = i; at < count; at += width, touch += stride)
                *(TouchBits *)&touches[at] = touch;
        }
        missed += bank_run(bank, touches, count, missed);
    }
    return missed;
}

static void run_level(Bank *bank, Parcel *parcel)
{
    Touch *missed = parcel->touches;
    const Stream *streams = parcel->streams;
    size_t done = 0;
    for (const Fold *fold = parcel->folds; fold < parcel->folds + parcel->fold_count; fold++) {
        missed += bank_run(bank, parcel->touches + done, fold->start - done, missed);
        missed = run_fold(bank, fold, streams, missed);
        streams += fold->stream_count;
        done = fold->start + fold->count;
    }
    missed += bank_run(bank, parcel->touches + done, parcel->count - done, missed);
    parcel->count = (size_t)(missed - parcel->touches);
    parcel->fold_count = parcel->stream_count = 0;
}

static void *run_stage(void *data)
{
    const Stage *stage = data;
    for (bool is_last = false; !is_last;) {
        Parcel *parcel = g_async_queue_pop(stage->in);
        for (; parcel->level < stage->end; parcel->level++)
            run_level(&stage->cores->banks[0][parcel->level], parcel);
        is_last = parcel->is_last;
        g_async_queue_push(stage->out, parcel);
    }
    return NULL;
}

static void start_stages(Cores *cores)
{
    GAsyncQueue *between = g_async_queue_new();
    cores->empty = g_async_queue_new_full(g_free);
    for (unsigned i = 0; i < PARCELS; i++)
        g_async_queue_push(cores->empty, g_new0(Parcel, 1));
    cores->parcel = g_async_queue_pop(cores->empty);
    cores->stages[0] = (Stage){cores, 1, g_async_queue_new(), between, NULL};
    cores->stages[1] = (Stage){cores, cores->settings.caches.levels, between, cores->empty, NULL};
    cores->stages[0].thread = g_thread_new("first-level", run_stage, &cores->stages[0]);
    cores->stages[1].thread = g_thread_new("outer-levels", run_stage, &cores->stages[1]);
}

static void stop_stages(Cores *cores)
{
    cores->parcel->count = cores->parcel->fold_count = 0;
    cores->parcel->is_last = true;
    g_async_queue_push(cores->stages[0].in, cores->parcel);
    for (unsigned i = 0; i < G_N_ELEMENTS(cores->stages); i++) {
        g_thread_join(cores->stages[i].thread);
        g_async_queue_unref(cores->stages[i].in);
    }
    g_async_queue_unref(cores->empty);
}

static void send_parcel(Cores *cores)
{
    cores->parcel->level = cores->directory ? cores->settings.private_levels : 0;
    g_async_queue_push(cores->stages[cores->directory != NULL].in, cores->parcel);
    cores->parcel = g_async_queue_pop(cores->empty);
    cores->parcel->count = 0;
}

/* Afterwards all levels are up to date, and their threads are idle. */
static void drain(Cores *cores)
{
    if (cores->parcel->count)
        send_parcel(cores);
    if (g_async_queue_length(cores->empty) == PARCELS - 1)
        return;
    Parcel *others[PARCELS - 1];
    for (unsigned i = 0; i < G_N_ELEMENTS(others); i++)
        others[i] = g_async_queue_pop(cores->empty);
    for (unsigned i = 0; i < G_N_ELEMENTS(others); i++)
        g_async_queue_push(cores->empty, others[i]);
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
    start_stages(cores);
    return cores;
}

void cores_free(Cores *cores)
{
    if (!cores)
        return;
    stop_stages(cores);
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
    if (is_full || cores->account_count == 1)
        drain(cores);
    if (is_full)
        cores->account_room = MAX(2 * cores->account_room, FIRST_ACCOUNTS);
    for (Books *books = cores->books; books < cores->books + cores->settings.caches.levels; books++) {
        if (is_full)
            books->accounts = g_renew(Account, books->accounts, cores->account_room);
        if (cores->account_count <= 1)
            books->has_one_account = cores->account_count == 0;
        books->accounts[cores->account_count] = (Account){.owner = owner};
    }
    return cores->account_count++;
}

Touch *cores_room(Cores *cores, size_t *count)
{
    g_assert(!cores->directory);
    *count = PARCEL_TOUCHES - cores->parcel->count;
    return cores->parcel->touches + cores->parcel->count;
}

void cores_run(Cores *cores, size_t count)
{
    cores->parcel->count += count;
    if (cores->parcel->count > PARCEL_TOUCHES - CORES_LEAST_ROOM)
        send_parcel(cores);
}

void cores_run_streams(Cores *cores, const Stream *streams, size_t stream_count, size_t count)
{
    for (size_t turn = 0; count;) {
        if (cores->parcel->fold_count == PARCEL_FOLDS || cores->parcel->stream_count + stream_count > PARCEL_STREAMS)
            send_parcel(cores);
        Parcel *parcel = cores->parcel;
        const size_t turns = (PARCEL_TOUCHES - parcel->count) / stream_count, part = MIN(count, turns * stream_count);
        parcel->folds[parcel->fold_count++] = (Fold){parcel->count, part, stream_count};
        for (size_t i = 0; i < stream_count; i++)
            parcel->streams[parcel->stream_count++] = (Stream){stream_at(&streams[i], turn), streams[i].stride};
        cores_run(cores, part);
        count -= part;
        turn += turns;
    }
}

G_GNUC_NO_INLINE static void join_in(Cores *cores, unsigned core)
{
    if (!cores->directory) {
        drain(cores);
        cores->directory = directory_new(cores->banks, cores->settings.private_levels, cores->settings.protocol);
    }
    if (!cores->banks[core])
        add_core(cores, core);
}

void cores_share(Cores *cores, unsigned core, Touch touch, bool is_write, guint64 label)
{
    if (G_UNLIKELY(!cores->directory || !cores->banks[core]))
        join_in(cores, core);
    if (directory_serve(cores->directory, core, touch, is_write, label)) {
        cores->parcel->touches[cores->parcel->count] = touch;
        cores_run(cores, 1);
    }
}

void cores_counts(Cores *cores, guint32 account, guint64 accesses, MissCounts *levels)
{
    drain(cores);
    for (unsigned level = 0; level < cores->settings.caches.levels; level++) {
        books_settle(&cores->books[level], &cores->books[level].accounts[account]);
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
