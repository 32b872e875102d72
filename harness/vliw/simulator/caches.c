#include "vliw/simulator/caches.h"

static Cache cache_of(const CacheLevel *level)
{
    const uint32_t sets = (uint32_t)(level->bytes / level->line_bytes / level->ways);
    return cache_make(sets, level->ways, g_malloc0(cache_memory_bytes(sets, level->ways)));
}

ModelCaches model_caches_new(const VliwMachine *machine)
{
    const CacheLevel *data = &machine->data_cache;
    const unsigned buffer_size = machine->write_buffer_bytes / data->line_bytes;
    return (ModelCaches){
        .data = cache_of(data),
        .code = cache_of(&machine->instruction_cache),
        .line_bits = g_bit_storage(data->line_bytes) - 1,
        .miss_cycles = machine->miss_cycles,
        .write_cycles = machine->write_cycles,
        .fills = g_new0(uint64_t, data->bytes / data->line_bytes),
        .queue = g_new0(uint64_t, machine->pending_loads),
        .queue_size = machine->pending_loads,
        .buffer = g_new0(uint64_t, buffer_size + 1),
        .buffer_size = buffer_size,
    };
}

void model_caches_clear(ModelCaches *caches)
{
    g_free(caches->data.sets);
    g_free(caches->code.sets);
    g_free(caches->fills);
    g_free(caches->queue);
    g_free(caches->buffer);
}

/* The line's place in the write buffer, or `buffered`. */
static unsigned find_buffered(const ModelCaches *caches, uint64_t line)
{
    unsigned place = 0;
    while (place < caches->buffered && caches->buffer[place] != line)
        place++;
    return place;
}

/* Returns when memory starts to take the line. */
static uint64_t write_out(ModelCaches *caches, unsigned place, uint64_t now)
{
    caches->buffered--;
    memmove(&caches->buffer[place], &caches->buffer[place + 1], (caches->buffered - place) * sizeof *caches->buffer);
    const uint64_t start = MAX(now, caches->writes_end);
    caches->writes_end = start + caches->write_cycles;
    return start;
}

uint64_t model_caches_buffer_write(ModelCaches *caches, uint64_t line, uint64_t now)
{
    if (find_buffered(caches, line) < caches->buffered)
        return 0;
    caches->buffer[caches->buffered++] = line;
    return caches->buffered > caches->buffer_size ? write_out(caches, 0, now) - now : 0;
}

uint64_t model_caches_fill(ModelCaches *caches, uint64_t line, uint32_t slot, uint64_t dirty_victim, uint64_t now)
{
    uint64_t issue = caches->queue_size > 0 ? MAX(now, caches->queue[caches->queue_next]) : now, request = 0;
    caches->has_filled_queue |= caches->queue_size == 0 || issue > now;
    const unsigned place = find_buffered(caches, line);
    if (place < caches->buffered)
        request = write_out(caches, place, issue) + caches->write_cycles;
    if (dirty_victim != CACHE_NO_LINE)
        issue += model_caches_buffer_write(caches, dirty_victim, issue);
    const uint64_t fill = MAX(issue, request) + caches->miss_cycles;
    caches->fills[slot] = caches->last_fill = MAX(fill, caches->last_fill);
    if (caches->queue_size > 0) {
        caches->queue[caches->queue_next] = caches->last_fill;
        caches->queue_next = caches->queue_next + 1 < caches->queue_size ? caches->queue_next + 1 : 0;
    }
    return issue - now;
}
