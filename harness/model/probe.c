#include "model/probe.h"

#include <string.h>

Probe probe_new(const AddressMap *map, unsigned sets, unsigned ways)
{
    const size_t bytes = cache_memory_bytes(sets, ways);
    return (Probe){cache_make(sets, ways, g_malloc0(bytes)), bytes, .line_shift = map->line_shift,
                   .scratch = g_array_new(false, false, 1)};
}

void probe_clear(Probe *probe)
{
    g_clear_pointer(&probe->cache.sets, g_free);
    g_clear_pointer(&probe->scratch, g_array_unref);
}

void probe_reset(Probe *probe)
{
    memset(probe->cache.sets, 0, probe->bytes);
    probe->counts = (ProbeCounts){0};
    probe->work += probe->bytes / 256;
    probe->first_pass = ++probe->pass;
}

/* One iteration, after which the cursors move on by `trips`. Returns its misses. */
CACHE_INLINE uint64_t run_iteration(Probe *probe, const Cache *cache, Cursor *cursors, unsigned count, long trips)
{
    const unsigned shift = probe->line_shift;
    uint32_t *stamps = probe->stamps;
    uint64_t misses = 0;
    probe->work += count;
    for (Cursor *cursor = cursors; cursor < cursors + count; cursor++) {
        const uint64_t line = (uint64_t)cursor->address >> shift;
        cursor->address += trips * cursor->stride;
        if (cache_touch(cache, line))
            continue;
        misses++;
        if (stamps) {
            probe->counts.fresh += stamps[line] < probe->first_pass;
            stamps[line] = probe->pass;
        }
    }
    return misses;
}

/* How many of `trips` iterations leave every cursor in its line, the first included. */
static long trips_in_lines(const Cursor *cursors, unsigned count, long trips, long line_bytes)
{
    for (const Cursor *cursor = cursors; cursor < cursors + count && trips > 1; cursor++) {
        const long offset = cursor->address & (line_bytes - 1), step = ABS(cursor->stride);
        const long room = cursor->stride > 0 ? line_bytes - 1 - offset : offset;
        if (step > 0 && room < (trips - 1) * step)
            trips = room / step + 1;
    }
    return trips;
}

/* Under LRU a sequence of lines leaves the same cache whether it runs once or many times, so every run after the
 * second misses as the second does. */
static void run_row(Cursor *cursors, unsigned count, long trips, void *data)
{
    enum { WORTH_SKIPPING = 3, PATIENCE = 2 };
    Probe *probe = data;
    const Cache cache = probe->cache;
    uint64_t misses = 0;
    probe->counts.references += (uint64_t)trips * count;
    for (unsigned short_runs = 0; trips > 0 && short_runs < PATIENCE;) {
        const long alike = trips_in_lines(cursors, count, trips, 1L << probe->line_shift);
        short_runs = alike < WORTH_SKIPPING ? short_runs + 1 : 0;
        misses += run_iteration(probe, &cache, cursors, count, 1);
        if (alike > 1)
            misses += (uint64_t)(alike - 1) * run_iteration(probe, &cache, cursors, count, alike - 1);
        trips -= alike;
    }
    for (; trips > 0; trips--)
        misses += run_iteration(probe, &cache, cursors, count, 1);
    probe->counts.misses += misses;
}

void probe_run(Probe *probe, const Walk *walk, const Span *span)
{
    const uint64_t work = span_visit(walk, span, run_row, probe);
    probe->work += work;
}
