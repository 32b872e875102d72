#include "strategy/preload_trace.h"

#include <string.h>

enum { STRETCH_BITS = 16, MOST_EVENTS = 1 << 18, RECENT_CYCLES = 1024 };

static bool is_sampled(const MissTrace *trace, uint64_t cycle)
{
    return (cycle >> STRETCH_BITS & trace->skipped_stretches) == 0;
}

static void drop_every_other_stretch(MissTrace *trace)
{
    trace->skipped_stretches = trace->skipped_stretches * 2 + 1;
    unsigned kept = 0;
    for (unsigned i = 0; i < trace->events->len; i++)
        if (is_sampled(trace, g_array_index(trace->events, MissEvent, i).cycle))
            g_array_index(trace->events, MissEvent, kept++) = g_array_index(trace->events, MissEvent, i);
    g_array_set_size(trace->events, MIN(kept, MOST_EVENTS / 4 * 3));
}

static void see(AccessObserver *observer, uint32_t site, uint32_t address, uint64_t cycle, bool has_missed)
{
    MissTrace *trace = (MissTrace *)observer;
    const uint32_t line = address >> trace->line_bits, slot = line * 2654435761U >> 22;
    G_STATIC_ASSERT(RECENT_MISSES == 1 << (32 - 22));
    const bool is_recent = trace->recent[slot].line == line && cycle - trace->recent[slot].cycle < RECENT_CYCLES;
    if (is_recent ? trace->last_lines[site] == line : !has_missed)
        return;
    if (has_missed) {
        trace->recent[slot].line = line;
        trace->recent[slot].cycle = cycle;
    }
    trace->last_lines[site] = line;
    trace->event_counts[site]++;
    if (!is_sampled(trace, cycle))
        return;
    const MissEvent event = {cycle, site, address, has_missed};
    g_array_append_val(trace->events, event);
    if (trace->events->len == MOST_EVENTS)
        drop_every_other_stretch(trace);
}

static void forget(AccessObserver *observer)
{
    MissTrace *trace = (MissTrace *)observer;
    g_array_set_size(trace->events, 0);
    memset(trace->event_counts, 0, trace->site_count * sizeof *trace->event_counts);
    trace->skipped_stretches = 0;
}

MissTrace *miss_trace_new(const Image *image, const VliwMachine *machine)
{
    MissTrace *trace = g_new0(MissTrace, 1);
    trace->observer = (AccessObserver){see, forget};
    trace->events = g_array_new(false, false, sizeof(MissEvent));
    trace->event_counts = g_new0(uint64_t, image->site_count);
    trace->last_lines = g_new0(uint32_t, image->site_count);
    trace->site_count = image->site_count;
    trace->line_bits = g_bit_storage(machine->data_cache.line_bytes) - 1;
    return trace;
}

void miss_trace_free(MissTrace *trace)
{
    if (!trace)
        return;
    g_array_unref(trace->events);
    g_free(trace->event_counts);
    g_free(trace->last_lines);
    g_free(trace);
}
