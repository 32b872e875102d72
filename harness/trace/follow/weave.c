#include "trace/follow/weave.h"

#include "base/process.h"

#include <linux/futex.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    TURN_RECORDS = 8,
    ROUNDS_A_SURVEY = 256,
    SHORTEST_PAUSE_MICROSECONDS = 100,
    LONGEST_PAUSE_MICROSECONDS = 2000,
};

/* How long to wait for a thread that is busy outside traced code, or napping, and for one to start. */
static const double PATIENCE_SECONDS = 2, START_PATIENCE_SECONDS = 10;

typedef enum { STRAND_RESTING, STRAND_RUNNING, STRAND_MEETING } StrandState;

/* A thread as far as it has been read. */
typedef struct {
    TraceRing *ring;
    StrandState state;
    uint64_t key;   /* that it is meeting at */
    ChunkHead head; /* of the chunk in hand */
    uint32_t taken; /* of its records */
    bool has_chunk;
    bool is_passed_over; /* until it has a chunk again */
    bool is_stray;       /* no other thread was seen to start it */
    bool is_spent;       /* its unfinished last chunk has been taken */
} Strand;

typedef struct {
    TraceFile *file;
    unsigned ring_count;
    const WeaveSink *sink;
    const int *has_ended;
    GPtrArray *running;   /* Strand, in the order of their turns */
    GHashTable *arrivals; /* key -> how many have come */
    unsigned pause_microseconds;
    Strand strands[MOST_RINGS];
} Weave;

static unsigned number_of(const Weave *weave, const Strand *strand)
{
    return (unsigned)(strand - weave->strands);
}

static Strand *strands_end(Weave *weave)
{
    return weave->strands + MIN(__atomic_load_n(&weave->file->used_rings, __ATOMIC_ACQUIRE), weave->ring_count);
}

static TraceRecord *chunk_of(const Strand *strand)
{
    return strand->ring->chunks[strand->ring->consumed % RING_CHUNKS];
}

static void pause_briefly(Weave *weave)
{
    g_usleep(weave->pause_microseconds);
    weave->pause_microseconds = MIN(weave->pause_microseconds * 9 / 8, LONGEST_PAUSE_MICROSECONDS);
}

static bool has_chunk(Weave *weave, Strand *strand)
{
    if (strand->has_chunk || strand->is_spent)
        return strand->has_chunk;
    const TraceRing *ring = &weave->file->rings[number_of(weave, strand)];
    const bool has_ended = g_atomic_int_get(weave->has_ended);
    if (__atomic_load_n(&ring->produced, __ATOMIC_ACQUIRE) != ring->consumed) {
        strand->head = ring->heads[ring->consumed % RING_CHUNKS];
        strand->head.count = MIN(strand->head.count, CHUNK_RECORDS);
    } else if (has_ended) {
        strand->head = (ChunkHead){.sync = SYNC_NONE};
        while (strand->head.count < CHUNK_RECORDS && chunk_of(strand)[strand->head.count].tag)
            strand->head.count++;
        strand->is_spent = true;
        if (!strand->head.count)
            return false;
    } else {
        return false;
    }
    strand->taken = 0;
    strand->is_passed_over = false;
    weave->pause_microseconds = SHORTEST_PAUSE_MICROSECONDS;
    return strand->has_chunk = true;
}

/* A thread that waits for room is woken when there is plenty, so that it is woken seldom. */
static void release_chunk(Strand *strand)
{
    TraceRing *ring = strand->ring;
    memset(chunk_of(strand), 0, strand->head.count * sizeof(TraceRecord));
    strand->has_chunk = false;
    const uint32_t consumed = __atomic_add_fetch(&ring->consumed, 1, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&ring->produced, __ATOMIC_RELAXED) - consumed <= RING_CHUNKS / 2 &&
        __atomic_exchange_n(&ring->is_waiting, 0, __ATOMIC_SEQ_CST))
        syscall(SYS_futex, &ring->consumed, FUTEX_WAKE, 1, NULL, NULL, 0);
}

static bool is_stalled(const Strand *strand)
{
    return __atomic_load_n(&strand->ring->is_waiting, __ATOMIC_RELAXED);
}

static void set_state(Weave *weave, Strand *strand, StrandState state)
{
    if (strand->state == STRAND_RUNNING)
        g_ptr_array_remove(weave->running, strand);
    if (state == STRAND_RUNNING)
        g_ptr_array_add(weave->running, strand);
    strand->state = state;
}

static void take_records(Weave *weave, Strand *strand, uint32_t most)
{
    const uint32_t count = MIN(most, strand->head.count - strand->taken);
    if (count)
        weave->sink->take(weave->sink->data, number_of(weave, strand), chunk_of(strand) + strand->taken, count);
    strand->taken += count;
}

static void start(Weave *weave, Strand *strand, const Strand *parent)
{
    weave->sink->begin(weave->sink->data, number_of(weave, strand), number_of(weave, parent));
    strand->is_stray = strand == parent;
    set_state(weave, strand, STRAND_RUNNING);
}

static bool waits_to_begin(const Strand *strand)
{
    return strand->head.sync == SYNC_BEGIN && strand->taken == strand->head.count;
}

/* Those who met go on in the order in which they came. */
static void arrive(Weave *weave, const ChunkHead *head)
{
    void *key = GSIZE_TO_POINTER(head->key);
    GPtrArray *come = g_hash_table_lookup(weave->arrivals, key);
    if (come->len < head->number)
        return;
    for (unsigned i = 0; i < come->len; i++) {
        Strand *strand = come->pdata[i];
        if (strand->state == STRAND_MEETING && strand->key == head->key)
            set_state(weave, strand, STRAND_RUNNING);
    }
    g_hash_table_remove(weave->arrivals, key);
}

static void come_to(Weave *weave, Strand *strand, const ChunkHead *head)
{
    void *key = GSIZE_TO_POINTER(head->key);
    if (!g_hash_table_contains(weave->arrivals, key))
        g_hash_table_insert(weave->arrivals, key, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(weave->arrivals, key), strand);
    strand->key = head->key;
    set_state(weave, strand, head->sync == SYNC_MEET ? STRAND_MEETING : STRAND_RESTING);
    arrive(weave, head);
    if (head->sync != SYNC_EXIT)
        return;
    weave->sink->end(weave->sink->data, number_of(weave, strand));
    __atomic_store_n(&strand->ring->is_taken, 0, __ATOMIC_RELEASE);
}

static void take_turn(Weave *weave, Strand *strand, uint32_t most);

/* Tasks that a team's threads ran between two regions lie before their SYNC_BEGIN, and are cleared away. */
static void find_beginners(Weave *weave, const Strand *parent, uint64_t key, GPtrArray *found)
{
    g_ptr_array_set_size(found, 0);
    for (Strand *strand = weave->strands, *end = strands_end(weave); strand < end; strand++) {
        while (strand != parent && strand != weave->strands && has_chunk(weave, strand) &&
               strand->head.sync == SYNC_NONE && (strand->state == STRAND_RESTING || strand->is_stray)) {
            if (strand->state == STRAND_RESTING)
                start(weave, strand, strand);
            take_turn(weave, strand, CHUNK_RECORDS);
        }
        if (strand != parent && has_chunk(weave, strand) && strand->head.sync == SYNC_BEGIN && strand->head.key == key)
            g_ptr_array_add(found, strand);
    }
}

static int by_member(const void *a, const void *b)
{
    const uint32_t left = (*(Strand *const *)a)->head.number, right = (*(Strand *const *)b)->head.number;
    return (left > right) - (left < right);
}

static void spawn(Weave *weave, const Strand *parent, const ChunkHead *head)
{
    g_hash_table_remove(weave->arrivals, GSIZE_TO_POINTER(head->thread)); /* of a thread that nobody joined */
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    for (const double deadline = clock_seconds() + START_PATIENCE_SECONDS;; pause_briefly(weave)) {
        const bool is_last_look = g_atomic_int_get(weave->has_ended) || clock_seconds() > deadline ||
                                  __atomic_load_n(&weave->file->lost_threads, __ATOMIC_RELAXED);
        find_beginners(weave, parent, head->key, found);
        if (found->len >= head->number || is_last_look)
            break;
    }
    g_ptr_array_sort(found, by_member);
    for (unsigned i = 0; i < found->len; i++) {
        start(weave, found->pdata[i], parent);
        take_records(weave, found->pdata[i], CHUNK_RECORDS);
        release_chunk(found->pdata[i]);
    }
}

static void take_turn(Weave *weave, Strand *strand, uint32_t most)
{
    take_records(weave, strand, most);
    if (strand->taken < strand->head.count)
        return;
    const ChunkHead head = strand->head;
    if (head.sync == SYNC_BEGIN) {
        set_state(weave, strand, STRAND_RESTING);
        return;
    }
    release_chunk(strand);
    if (head.sync == SYNC_SPAWN)
        spawn(weave, strand, &head);
    else if (head.sync != SYNC_NONE)
        come_to(weave, strand, &head);
}

static bool is_blocked(const Weave *weave, const Strand *strand)
{
    g_autofree char *path = g_strdup_printf("/proc/%u/task/%u/stat", weave->file->process_id, strand->ring->thread_id);
    g_autofree char *text = NULL;
    const char *name_end = g_file_get_contents(path, &text, NULL, NULL) ? strrchr(text, ')') : NULL;
    return (!name_end || g_str_has_prefix(name_end, ") S") || g_str_has_prefix(name_end, ") Z")) &&
           !__atomic_load_n(&strand->ring->is_napping, __ATOMIC_RELAXED);
}

static bool holds_others_up(Weave *weave, const Strand *strand)
{
    for (const Strand *other = weave->strands, *end = strands_end(weave); other < end; other++)
        if (other != strand && is_stalled(other))
            return true;
    return false;
}

/* False if the others are to go on without it. A thread may sleep for a moment in any system call. */
static bool await_chunk(Weave *weave, Strand *strand)
{
    double held_since = 0;
    for (unsigned sleepy_looks = 0; !has_chunk(weave, strand); pause_briefly(weave)) {
        if (strand->is_spent || strand->is_passed_over)
            return false;
        if (!holds_others_up(weave, strand))
            continue;
        held_since = held_since > 0 ? held_since : clock_seconds();
        sleepy_looks = is_blocked(weave, strand) ? sleepy_looks + 1 : 0;
        strand->is_passed_over = sleepy_looks > 2 || clock_seconds() - held_since > PATIENCE_SECONDS;
    }
    return true;
}

/* Starts the threads that have records although nobody was seen to start them, such as the first. */
static bool adopt(Weave *weave)
{
    bool has_adopted = false;
    for (Strand *strand = weave->strands, *end = strands_end(weave); strand < end; strand++) {
        if (strand->state == STRAND_RESTING && has_chunk(weave, strand) && !waits_to_begin(strand)) {
            start(weave, strand, strand);
            has_adopted = true;
        }
    }
    return has_adopted;
}

/* Where nothing else can go on, lets one thread stop waiting for what has not come. */
static bool excuse(Weave *weave, bool has_ended)
{
    for (Strand *strand = weave->strands, *end = strands_end(weave); strand < end; strand++) {
        if (strand->state == STRAND_RUNNING || !(has_ended || is_stalled(strand)) || !has_chunk(weave, strand))
            continue;
        if (strand->state == STRAND_RESTING && waits_to_begin(strand))
            release_chunk(strand);
        start(weave, strand, strand);
        return true;
    }
    return false;
}

static bool run_round(Weave *weave)
{
    bool has_moved = false;
    for (unsigned i = 0; i < weave->running->len;) {
        Strand *strand = weave->running->pdata[i];
        if (strand->has_chunk || await_chunk(weave, strand)) {
            take_turn(weave, strand, weave->running->len == 1 ? CHUNK_RECORDS : TURN_RECORDS);
            has_moved = true;
        }
        i += i < weave->running->len && weave->running->pdata[i] == strand;
    }
    return has_moved;
}

/* Whether a chunk has come to a running thread since it was passed over. */
static bool any_can_run(Weave *weave)
{
    for (unsigned i = 0; i < weave->running->len; i++)
        if (has_chunk(weave, weave->running->pdata[i]))
            return true;
    return false;
}

void weave_run(TraceFile *file, const WeaveSink *sink, const int *has_ended)
{
    g_autoptr(GPtrArray) running = g_ptr_array_new();
    g_autoptr(GHashTable) arrivals = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autofree Weave *weave = g_new(Weave, 1);
    *weave = (Weave){file, file->ring_count, sink, has_ended, running, arrivals, SHORTEST_PAUSE_MICROSECONDS, {{0}}};
    g_assert(weave->ring_count > 0);
    for (unsigned i = 0; i < weave->ring_count; i++)
        weave->strands[i].ring = &file->rings[i];
    for (unsigned rounds = 1;; rounds++) {
        const bool had_ended = g_atomic_int_get(has_ended), has_moved = run_round(weave);
        if (has_moved && rounds % ROUNDS_A_SURVEY)
            continue;
        if (adopt(weave) || has_moved || any_can_run(weave) || excuse(weave, had_ended))
            continue;
        if (had_ended)
            return;
        pause_briefly(weave);
    }
}
