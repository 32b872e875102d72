#include "model/sketch.h"

enum { SLICES = 8 };

/* What a reference touches in a box: runs of bytes in which no line is left out, one for each point of a grid. */
typedef struct {
    long start, run_bytes;
    unsigned rank;
    long strides[MAX_DEPTH], lengths[MAX_DEPTH]; /* the strides rise */
} Runs;

static void runs_of(const AddressMap *map, const Reference *reference, const Box *box, Runs *runs)
{
    runs->start = reference_address(reference, box->low, map->counters);
    runs->run_bytes = 1;
    unsigned rank = 0;
    for (unsigned c = 0; c < map->counters; c++) {
        const long stride = ABS(reference->strides[c]), length = box->high[c] - box->low[c];
        if (stride == 0 || length == 1)
            continue;
        runs->start += MIN(reference->strides[c], 0) * (length - 1);
        unsigned at = rank++;
        for (; at > 0 && runs->strides[at - 1] > stride; at--) {
            runs->strides[at] = runs->strides[at - 1];
            runs->lengths[at] = runs->lengths[at - 1];
        }
        runs->strides[at] = stride;
        runs->lengths[at] = length;
    }
    runs->rank = 0;
    for (unsigned d = 0; d < rank; d++) {
        const long stride = runs->strides[d], length = runs->lengths[d];
        if (stride - runs->run_bytes < 1L << map->line_shift) {
            runs->run_bytes += stride * (length - 1);
        } else if (runs->rank > 0 && runs->strides[runs->rank - 1] == stride) {
            runs->lengths[runs->rank - 1] += length - 1;
        } else {
            runs->strides[runs->rank] = stride;
            runs->lengths[runs->rank++] = length;
        }
    }
    if (runs->rank == 0) {
        runs->strides[0] = 0;
        runs->lengths[runs->rank++] = 1;
    }
}

double sketch_lines(const AddressMap *map, const Box *box)
{
    double total = 0;
    for (const Reference *reference = map->references; reference < map->references + map->count; reference++) {
        Runs runs;
        runs_of(map, reference, box, &runs);
        double lines = 1 + (double)(runs.run_bytes - 1) / (double)(1L << map->line_shift);
        for (unsigned d = 0; d < runs.rank; d++)
            lines *= (double)runs.lengths[d];
        total += reference->is_repeat ? 0 : lines;
    }
    return total;
}

/* The runs along the grid's first dimension. */
CACHE_INLINE void touch_plane(Probe *probe, const Runs *runs, long start, bool is_first)
{
    const Cache cache = probe->cache;
    const unsigned shift = probe->line_shift;
    const uint32_t pass = probe->pass, first_pass = probe->first_pass;
    const long stride = runs->strides[0], reach = runs->run_bytes - 1;
    uint32_t *stamps = probe->stamps;
    ProbeCounts counts = probe->counts;
    for (long left = runs->lengths[0]; left > 0; left--, start += stride)
        for (long line = start >> shift, last = (start + reach) >> shift; line <= last; line++) {
            if (!is_first) {
                cache_touch(&cache, (uint64_t)line);
            } else if (stamps[line] != pass) {
                counts.references++;
                counts.fresh += stamps[line] < first_pass;
                counts.misses += !cache_touch(&cache, (uint64_t)line);
            }
            stamps[line] = pass;
        }
    probe->counts = counts;
}

static void touch_runs(Probe *probe, const Runs *runs, unsigned rank, long start, bool is_first)
{
    if (rank > 1)
        for (long at = 0; at < runs->lengths[rank - 1]; at++)
            touch_runs(probe, runs, rank - 1, start + at * runs->strides[rank - 1], is_first);
    else if (is_first)
        touch_plane(probe, runs, start, true);
    else
        touch_plane(probe, runs, start, false);
}

static bool clip(const AddressMap *map, const Span *span, const Reference *reference, Box *box)
{
    *box = span->box;
    return span->is_solid || domain_clip(g_ptr_array_index(map->domains, reference->domain), box);
}

/* Those references that move with the span's loop, or else the others. */
static void touch_span(Probe *probe, const Walk *walk, const Span *span, bool moving, bool is_first)
{
    const AddressMap *map = walk->map;
    const unsigned loop = walk->levels[span->level].loop;
    for (const Reference *reference = map->references; reference < map->references + map->count; reference++) {
        Box box;
        if (reference->is_repeat || (reference->strides[loop] != 0) != moving || !clip(map, span, reference, &box))
            continue;
        Runs runs;
        runs_of(map, reference, &box, &runs);
        touch_runs(probe, &runs, runs.rank, runs.start, is_first);
    }
}

/* Passes over loops of one iteration. */
static bool descend(const Walk *walk, Span *span)
{
    while (span->level + 1 < walk->count && span_trips(walk, span) == 1)
        if (!span_enter(walk, span, 0, span))
            return false;
    return true;
}

static long slice_length(long trips)
{
    return (trips + SLICES - 1) / SLICES;
}

static void sketch(Probe *probe, const Walk *walk, Span span, bool is_first)
{
    probe->pass++;
    if (!descend(walk, &span))
        return;
    if (is_first)
        touch_span(probe, walk, &span, false, is_first);
    const long trips = span_trips(walk, &span), length = slice_length(trips);
    for (long begin = 0; begin < trips; begin += length) {
        const Span slice = span_part(walk, &span, begin, MIN(begin + length, trips));
        touch_span(probe, walk, &slice, true, is_first);
    }
    if (!is_first)
        touch_span(probe, walk, &span, false, is_first);
}

void sketch_first_touches(Probe *probe, const Walk *walk, const Span *span)
{
    sketch(probe, walk, *span, true);
}

void sketch_last_touches(Probe *probe, const Walk *walk, const Span *span)
{
    sketch(probe, walk, *span, false);
}

double sketch_references(const Walk *walk, const Span *span)
{
    const AddressMap *map = walk->map;
    if (span->is_solid)
        return span_volume(walk, span) * map->count;
    double references = 0;
    for (unsigned d = 0; d < map->domains->len; d++) {
        unsigned count = 0;
        for (unsigned r = 0; r < map->count; r++)
            count += map->references[r].domain == d;
        if (count > 0)
            references += count * domain_volume(g_ptr_array_index(map->domains, d), &span->box);
    }
    return references;
}
