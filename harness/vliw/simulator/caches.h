/* When accesses complete: the two caches, the pending-load queue and the write buffer. Times are clock cycles. */
#pragma once

#include "runtime/cache_core.h"
#include "vliw/machine.h"

typedef struct {
    Cache data, code;
    unsigned line_bits;
    unsigned miss_cycles, write_cycles;
    uint64_t *fills; /* by slot of the data cache: when its line came, or will */

    /* Memory answers in order, so the queue is full until the miss `queue_size` before this one is answered. */
    uint64_t *queue; /* a ring of those times */
    unsigned queue_size, queue_next;
    uint64_t last_fill;
    bool has_filled_queue;

    uint64_t *buffer; /* lines, oldest first */
    unsigned buffer_size, buffered;
    uint64_t writes_end; /* when memory can take the next line */
} ModelCaches;

ModelCaches model_caches_new(const VliwMachine *machine);
void model_caches_clear(ModelCaches *caches);

/* Puts a line in the write buffer, and returns the cycles for which that stalls the core. */
uint64_t model_caches_buffer_write(ModelCaches *caches, uint64_t line, uint64_t now);

/* Asks memory for the line that a read has just missed, and sets its slot's fill. Returns the cycles before the read
 * could issue. The victim is CACHE_NO_LINE if it was clean. */
uint64_t model_caches_fill(ModelCaches *caches, uint64_t line, uint32_t slot, uint64_t dirty_victim, uint64_t now);
