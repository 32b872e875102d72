#include "model/sketch.h"

#include <math.h>

enum {
    FEWEST_SLICES = 8,
    SLICE_LINES = 32, /* of each reference; thinner slices would cost more to set up than to touch */
    RUNS_WORK = 16,
};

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
    for (unsigned r = 0; r < map->distinct->len; r++) {
        const Reference *reference = g_ptr_array_index(map->distinct, r);
        Runs runs;
        runs_of(map, reference, box, &runs);
        double lines = 1 + (double)(runs.run_bytes - 1) / (double)(1L << map->line_shift);
        for (unsigned d = 0; d < runs.rank; d++)
            lines *= (double)runs.lengths[d];
        total += lines;
    }
    return total;
}

CACHE_INLINE void touch_line(const Probe *probe, ProbeCounts *counts, long line, bool is_first)
{
    uint32_t *stamp = &probe->stamps[line];
    if (!is_first) {
        cache_touch(&probe->cache, (uint64_t)line);
    } else if (*stamp != probe->pass) {
        counts->references++;
        counts->fresh += *stamp < probe->first_pass;
        counts->misses += !cache_touch(&probe->cache, (uint64_t)line);
    }
    *stamp = probe->pass;
}

/* The runs along the grid's first dimension. The probe is copied so that the compiler may keep it in registers. */
CACHE_INLINE void touch_plane(Probe *probe, const Runs *runs, long start, bool is_first)
{
    const Probe copy = *probe;
    const long stride = runs->strides[0], reach = runs->run_bytes - 1;
    ProbeCounts counts = probe->counts;
    for (long left = runs->lengths[0]; left > 0; left--, start += stride)
        for (long line = start >> copy.line_shift, last = (start + reach) >> copy.line_shift; line <= last; line++)
            touch_line(&copy, &counts, line, is_first);
    probe->counts = counts;
    probe->work += (uint64_t)(runs->lengths[0] * (1 + (reach >> copy.line_shift)));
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
    for (unsigned r = 0; r < map->distinct->len; r++) {
        const Reference *reference = g_ptr_array_index(map->distinct, r);
        Box box;
        if ((reference->strides[loop] != 0) != moving || !clip(map, span, reference, &box))
            continue;
        Runs runs;
        runs_of(map, reference, &box, &runs);
        probe->work += RUNS_WORK;
        touch_runs(probe, &runs, runs.rank, runs.start, is_first);
    }
}

typedef struct {
    Probe *probe;
    unsigned body; /* references in one copy of the body */
    bool is_first;
} RowSketch;

/* A cursor's move into another line, which recurs once a period. */
typedef struct {
    long trip;
    long address, step; /* of the touch next to the move, and what a period adds to that */
} Crossing;

/* Lists those of the first `moves` trips in order, and returns their end. It leaves out a touch where the same
 * reference in the copy of the body before makes it sooner, or for last touches, in the next copy makes it later. */
CACHE_INLINE Crossing *list_crossings(const RowSketch *row, const Cursor *cursors, unsigned count, long moves,
                                      long period, bool is_first)
{
    Probe *probe = row->probe;
    g_array_set_size(probe->scratch, (guint)((size_t)moves * count * sizeof(Crossing)));
    Crossing *next = (Crossing *)(void *)probe->scratch->data;
    const unsigned shift = probe->line_shift, body = row->body;
    for (long trip = 0; trip < moves; trip++)
        for (unsigned c = 0; c < count; c++) {
            const long stride = cursors[c].stride, from = cursors[c].address + trip * stride;
            if (from >> shift == (from + stride) >> shift)
                continue;
            const long address = is_first ? from + stride : from;
            const unsigned twin = is_first ? c - body : c + body;
            if (twin >= count || cursors[twin].stride != stride ||
                (address + cursors[twin].address - cursors[c].address) >> shift != address >> shift)
                *next++ = (Crossing){trip, address, period * stride};
        }
    probe->work += (uint64_t)moves * count / 3;
    return next;
}

/* A line is first touched in the first trip or just after a crossing, and last just before one or in the last trip. */
CACHE_INLINE void touch_row(const RowSketch *row, const Cursor *cursors, unsigned count, long trips, bool is_first)
{
    Probe *probe = row->probe;
    const Probe copy = *probe;
    ProbeCounts counts = probe->counts;
    long period = 1;
    for (const Cursor *cursor = cursors; cursor < cursors + count; cursor++) {
        period = MAX(period, stride_period(cursor->stride, copy.line_shift));
        if (is_first)
            touch_line(&copy, &counts, cursor->address >> copy.line_shift, true);
    }
    const Crossing *end = list_crossings(row, cursors, count, MIN(period, trips - 1), period, is_first);
    Crossing *begin = (Crossing *)(void *)probe->scratch->data;
    for (long moves = trips - 1; moves > 0 && begin < end; moves -= period)
        for (Crossing *crossing = begin; crossing < end && crossing->trip < moves; crossing++) {
            touch_line(&copy, &counts, crossing->address >> copy.line_shift, is_first);
            crossing->address += crossing->step;
        }
    for (const Cursor *cursor = cursors; !is_first && cursor < cursors + count; cursor++)
        touch_line(&copy, &counts, (cursor->address + (trips - 1) * cursor->stride) >> copy.line_shift, false);
    probe->counts = counts;
    probe->work += count + (uint64_t)((end - begin) * MAX(trips - 1, period) / period);
}

static void sketch_row(Cursor *cursors, unsigned count, long trips, void *data)
{
    const RowSketch *row = data;
    if (row->is_first)
        touch_row(row, cursors, count, trips, true);
    else
        touch_row(row, cursors, count, trips, false);
}

/* Passes over loops of one iteration. */
static bool descend(const Walk *walk, Span *span)
{
    while (span->level + 1 < walk->count && span_trips(walk, span) == 1)
        if (!span_enter(walk, span, 0, span))
            return false;
    return true;
}

/* Slices that are shorter than a period would come to the same lines again and again. */
static long slice_length(const Walk *walk, const Span *span)
{
    const double trips = (double)span_trips(walk, span);
    const double slices = sketch_lines(walk->map, &span->box) / ((double)SLICE_LINES * walk->map->distinct->len);
    return (long)ceil(fmin(trips / (double)FEWEST_SLICES, fmax(trips / slices, (double)walk->periods[span->level])));
}

static void sketch(Probe *probe, const Walk *walk, Span span, bool is_first)
{
    probe->pass++;
    if (!descend(walk, &span))
        return;
    if (span.level + 1 == walk->count) {
        const uint64_t work = span_visit(walk, &span, sketch_row, &(RowSketch){probe, walk->map->count, is_first});
        probe->work += work;
        return;
    }
    if (is_first)
        touch_span(probe, walk, &span, false, is_first);
    const long trips = span_trips(walk, &span), length = slice_length(walk, &span);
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
