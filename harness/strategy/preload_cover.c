/* A candidate is a site and a distance in bytes. Replayed over the site's events, it covers a later miss to the extent
 * that it asks for the line early, but not so early that the line would be evicted again. It costs a memory slot each
 * time the site runs, and a place in the queue for each line that nobody wanted. Candidates are taken greedily. */
#include "strategy/preload_cover.h"

#include <stdlib.h>

enum {
    VOTERS = 48,        /* events of a site that nominate distances */
    NOMINATED = 24,     /* misses that each of them nominates */
    ELECTED = 8,        /* distances */
    LEAST_EVIDENCE = 4, /* votes for a distance, and misses that it covers */
    MOST_STRIDES = 32,
    RESIDENT_CYCLES = 1 << 14, /* for which a line is taken to stay after it missed */
    POLLUTION_CYCLES = 8,      /* that a useless line costs by what it evicts */
};
static const double SLOT_CYCLES = 0.7;
static const double LEAD_MARGIN = 1.25; /* of a miss's cycles, since the new schedule will be tighter than the traced */

typedef struct {
    uint32_t line;
    uint64_t time;
    uint64_t earliest; /* time of a prefetch that would survive */
    float stall;       /* that it costs */
    float covered;     /* the part of that which chosen candidates save */
} Miss;

typedef struct {
    Miss *miss;
    float saving;
} Saving;

typedef struct {
    uint32_t site;
    int32_t ahead_bytes;
    GArray *savings;
    double cost;
    double worth; /* when last worked out; it can only fall */
} Candidate;

typedef struct {
    const MissTrace *trace;
    const Simulation *simulation;
    const VliwMachine *machine;
    uint64_t *times;           /* by event */
    GArray *in_time, *by_line; /* of Miss */
    GSequence *candidates;     /* the worthiest first */
} Cover;

static const MissEvent *event_at(const Cover *cover, size_t index)
{
    return &g_array_index(cover->trace->events, MissEvent, index);
}

/* Misses that overlap share one wait, so each of a function's counts for the mean. */
static float *mean_stalls(const Image *image, const Simulation *simulation)
{
    float *stalls = g_new0(float, image->function_count);
    g_autofree uint64_t *misses = g_new0(uint64_t, image->function_count);
    for (uint32_t s = 0; s < image->site_count; s++) {
        if (image->sites[s].is_store)
            continue;
        stalls[image->sites[s].function] +=
            (float)(simulation->sites[s].wait_cycles + simulation->sites[s].queue_cycles);
        misses[image->sites[s].function] += simulation->sites[s].misses;
    }
    for (uint32_t f = 0; f < image->function_count; f++)
        stalls[f] /= (float)MAX(misses[f], 1);
    return stalls;
}

/* Time is that of a run with perfect prefetching, which stalls only when the queue is full. */
static void find_misses(Cover *cover, const Image *image)
{
    const CacheLevel *cache = &cover->machine->data_cache;
    const size_t sets = cache->bytes / cache->line_bytes / cache->ways, rivals = MAX(cache->ways, 2) - 1;
    g_autofree float *stalls = mean_stalls(image, cover->simulation);
    g_autofree uint64_t *queue = g_new0(uint64_t, cover->machine->pending_loads);
    g_autofree uint64_t *fills = g_new0(uint64_t, sets *rivals), *fill_counts = g_new0(uint64_t, sets);
    uint64_t stalled = 0;
    for (unsigned e = 0; e < cover->trace->events->len; e++) {
        const MissEvent *event = event_at(cover, e);
        cover->times[e] = event->cycle + stalled;
        if (!event->has_missed || image->sites[event->site].is_store)
            continue;
        uint64_t *place = &queue[cover->in_time->len % cover->machine->pending_loads];
        cover->times[e] = MAX(cover->times[e], *place);
        stalled = cover->times[e] - event->cycle;
        *place = cover->times[e] + cover->machine->miss_cycles;

        const uint32_t line = event->address >> cover->trace->line_bits;
        uint64_t *rival = &fills[line % sets * rivals + fill_counts[line % sets]++ % rivals];
        const Miss miss = {line, cover->times[e], *rival, stalls[image->sites[event->site].function], 0};
        *rival = miss.time;
        g_array_append_val(cover->in_time, miss);
    }
}

static int compare_times(const void *first, const void *second)
{
    const Miss *x = first, *y = second;
    return (x->time > y->time) - (x->time < y->time);
}

static int compare_lines(const void *first, const void *second)
{
    const Miss *x = first, *y = second;
    return x->line != y->line ? (x->line < y->line ? -1 : 1) : compare_times(x, y);
}

static inline unsigned first_after(const GArray *misses, const Miss *key, GCompareFunc compare)
{
    unsigned low = 0;
    for (unsigned high = misses->len; low < high;) {
        const unsigned middle = (low + high) / 2;
        if (compare(&g_array_index(misses, Miss, middle), key) > 0)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void replay(const Cover *cover, Candidate *candidate, uint32_t event)
{
    const VliwMachine *machine = cover->machine;
    const Miss asked = {.line = (event_at(cover, event)->address + (uint32_t)candidate->ahead_bytes) >>
                                cover->trace->line_bits,
                        .time = cover->times[event]};
    const unsigned after = first_after(cover->by_line, &asked, compare_lines);
    Miss *next = after < cover->by_line->len ? &g_array_index(cover->by_line, Miss, after) : NULL;
    const Miss *last = after > 0 ? &g_array_index(cover->by_line, Miss, after - 1) : NULL;
    if (next && next->line == asked.line && asked.time >= next->earliest) {
        const double part = (double)(next->time - asked.time) / (LEAD_MARGIN * machine->miss_cycles);
        const Saving saving = {next, next->stall * (float)MIN(part, 1)};
        const unsigned count = candidate->savings->len;
        if (count == 0 || g_array_index(candidate->savings, Saving, count - 1).miss != next)
            g_array_append_val(candidate->savings, saving);
    } else if (event_at(cover, event)->has_missed &&
               !(last && last->line == asked.line && asked.time - last->time < RESIDENT_CYCLES)) {
        candidate->cost += (double)machine->miss_cycles / machine->pending_loads + (double)POLLUTION_CYCLES;
    }
}

static double worth_now(const Candidate *candidate)
{
    double worth = -candidate->cost;
    for (unsigned i = 0; i < candidate->savings->len; i++) {
        const Saving *saving = &g_array_index(candidate->savings, Saving, i);
        worth += MAX(saving->saving - saving->miss->covered, 0);
    }
    return worth;
}

static void candidate_free(void *candidate)
{
    g_array_unref(((Candidate *)candidate)->savings);
    g_free(candidate);
}

/* Of two that are as good, the nearer depends less on this input. */
static int compare_candidates(const void *first, const void *second, G_GNUC_UNUSED void *data)
{
    const Candidate *x = first, *y = second;
    if (x->worth != y->worth)
        return x->worth > y->worth ? -1 : 1;
    return (llabs(x->ahead_bytes) > llabs(y->ahead_bytes)) - (llabs(x->ahead_bytes) < llabs(y->ahead_bytes));
}

static void propose(Cover *cover, const GArray *events, int32_t ahead_bytes)
{
    const uint32_t site = event_at(cover, g_array_index(events, uint32_t, 0))->site;
    const double runs =
        (double)cover->simulation->sites[site].accesses * events->len / (double)cover->trace->event_counts[site];
    Candidate *candidate = g_new(Candidate, 1);
    *candidate = (Candidate){site, ahead_bytes, g_array_new(false, false, sizeof(Saving)), runs * SLOT_CYCLES, 0};
    for (unsigned i = 0; i < events->len; i++)
        replay(cover, candidate, g_array_index(events, uint32_t, i));
    candidate->worth = worth_now(candidate);
    if (candidate->worth > 0 && candidate->savings->len >= LEAST_EVIDENCE)
        g_sequence_insert_sorted(cover->candidates, candidate, compare_candidates, NULL);
    else
        candidate_free(candidate);
}

typedef struct {
    int32_t lines;
    unsigned votes;
} Nominee;

static int compare_nominees(const void *first, const void *second)
{
    const Nominee *x = first, *y = second;
    if (x->votes != y->votes)
        return x->votes > y->votes ? -1 : 1;
    return abs(x->lines) != abs(y->lines) ? abs(x->lines) - abs(y->lines) : y->lines - x->lines;
}

/* Adds the distances that most often lead from the site's events to the misses just beyond a miss's time. */
static void elect(const Cover *cover, const GArray *events, GArray *distances)
{
    Nominee nominees[VOTERS * NOMINATED];
    unsigned count = 0, distinct = 0;
    const unsigned voters = MIN(events->len, VOTERS);
    for (unsigned v = 0; v < voters; v++) {
        const uint32_t event = g_array_index(events, uint32_t, (size_t)v * events->len / voters);
        const Miss due = {.time = cover->times[event] + cover->machine->miss_cycles};
        const uint32_t line = event_at(cover, event)->address >> cover->trace->line_bits;
        const unsigned first = first_after(cover->in_time, &due, compare_times);
        for (unsigned m = first; m < MIN(first + NOMINATED, cover->in_time->len); m++)
            nominees[count++] = (Nominee){(int32_t)(g_array_index(cover->in_time, Miss, m).line - line), 1};
    }
    qsort(nominees, count, sizeof *nominees, compare_nominees);
    for (unsigned i = 0; i < count; i++) {
        if (distinct > 0 && nominees[distinct - 1].lines == nominees[i].lines)
            nominees[distinct - 1].votes++;
        else
            nominees[distinct++] = nominees[i];
    }
    qsort(nominees, distinct, sizeof *nominees, compare_nominees);
    for (unsigned i = 0; i < MIN(distinct, ELECTED) && nominees[i].votes >= LEAST_EVIDENCE; i++) {
        const int32_t bytes = (int32_t)((uint32_t)nominees[i].lines << cover->trace->line_bits);
        g_array_append_val(distances, bytes);
    }
}

static int compare_bytes(const void *first, const void *second)
{
    return (*(const int32_t *)first > *(const int32_t *)second) - (*(const int32_t *)first < *(const int32_t *)second);
}

/* The lines nearby, whole trips of the site's loop, and whatever the trace suggests. */
static void propose_for_site(Cover *cover, const GArray *events, int32_t stride)
{
    const int32_t line_bytes = 1 << cover->trace->line_bits;
    const int32_t nearby[] = {0, line_bytes, -line_bytes, 2 * line_bytes};
    g_autoptr(GArray) distances = g_array_new(false, false, sizeof(int32_t));
    g_array_append_vals(distances, nearby, G_N_ELEMENTS(nearby));
    for (uint32_t trips = 1; trips <= MOST_STRIDES && llabs(stride) > line_bytes; trips *= 2) {
        const int32_t bytes = (int32_t)((uint32_t)stride * trips);
        g_array_append_val(distances, bytes);
    }
    elect(cover, events, distances);
    g_array_sort(distances, compare_bytes);
    for (unsigned d = 0; d < distances->len; d++)
        if (d == 0 || g_array_index(distances, int32_t, d) != g_array_index(distances, int32_t, d - 1))
            propose(cover, events, g_array_index(distances, int32_t, d));
}

static void propose_all(Cover *cover, const Image *image)
{
    g_autofree GArray **events = g_new0(GArray *, image->site_count);
    for (uint32_t e = 0; e < cover->trace->events->len; e++) {
        GArray **of_site = &events[event_at(cover, e)->site];
        *of_site = g_array_append_val(*of_site ? *of_site : g_array_new(false, false, sizeof e), e);
    }
    for (uint32_t s = 0; s < image->site_count; s++) {
        g_autoptr(GArray) of_site = events[s];
        if (of_site && of_site->len >= LEAST_EVIDENCE && !image->sites[s].is_frame)
            propose_for_site(cover, of_site, cover->simulation->sites[s].stride);
    }
}

/* Taking one lowers the worth of others, so the first is taken only if its worth is still what it was sorted by. */
static void choose(GSequence *candidates, SiteDistance *distances)
{
    while (!g_sequence_is_empty(candidates)) {
        GSequenceIter *first = g_sequence_get_begin_iter(candidates);
        Candidate *candidate = g_sequence_get(first);
        const double worth = distances[candidate->site].prefetches ? 0 : worth_now(candidate);
        if (worth > 0 && worth < candidate->worth) {
            candidate->worth = worth;
            g_sequence_sort_changed(first, compare_candidates, NULL);
            continue;
        }
        for (unsigned i = 0; worth > 0 && i < candidate->savings->len; i++) {
            const Saving *saving = &g_array_index(candidate->savings, Saving, i);
            saving->miss->covered = MAX(saving->miss->covered, saving->saving);
        }
        if (worth > 0) {
            distances[candidate->site].prefetches = true;
            distances[candidate->site].ahead_bytes = candidate->ahead_bytes;
        }
        g_sequence_remove(first);
    }
}

bool preload_cover(const MissTrace *trace, const Image *image, const Simulation *simulation, const VliwMachine *machine,
                   SiteDistance *distances)
{
    g_autofree uint64_t *times = g_new(uint64_t, trace->events->len);
    g_autoptr(GArray) in_time = g_array_new(false, false, sizeof(Miss));
    g_autoptr(GSequence) candidates = g_sequence_new(candidate_free);
    Cover cover = {trace, simulation, machine, times, in_time, NULL, candidates};
    find_misses(&cover, image);
    if (in_time->len == 0)
        return false;
    g_autoptr(GArray) by_line = cover.by_line = g_array_copy(in_time);
    g_array_sort(by_line, compare_lines);
    propose_all(&cover, image);
    const bool has_any = !g_sequence_is_empty(candidates);
    choose(candidates, distances);
    return has_any;
}
