#include "strategy/preload_trace.h"

#include <string.h>

enum { STRETCH_EVENTS = 1 << 13, MOST_EVENTS = 1 << 18, RECENT_CYCLES = 1024 };

static void drop_every_other_stretch(MissTrace *trace)
{
    trace->spacing *= 2;
    for (unsigned kept = STRETCH_EVENTS; kept < MOST_EVENTS / 2; kept += STRETCH_EVENTS)
        memcpy(&g_array_index(trace->events, MissEvent, kept),
               &g_array_index(trace->events, MissEvent, 2 * (size_t)kept), STRETCH_EVENTS * sizeof(MissEvent));
    g_array_set_size(trace->events, MOST_EVENTS / 2);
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
    if ((trace->event_count++ / STRETCH_EVENTS & (trace->spacing - 1)) != 0)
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
    trace->event_count = 0;
    trace->spacing = 1;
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
