/* A simulated cache that a walk's spans are run through, reference by reference. */
#pragma once

#include "model/walk.h"
#include "runtime/cache_core.h"

typedef struct {
    uint64_t references, misses;
    uint64_t fresh; /* the misses on lines that were not used before; counted only with stamps */
} ProbeCounts;

typedef struct {
    Cache cache;
    size_t bytes; /* of the cache's memory, which starts at cache.sets */
    unsigned line_shift;
    ProbeCounts counts;
    /* NULL, or for each line of memory the last pass that brought it in. A line was used since the cache was
     * emptied if its stamp is at least first_pass. */
    uint32_t *stamps;
    uint32_t pass, first_pass;
    uint64_t work;   /* about how long all its runs and sketches have taken, in touches of a line */
    GArray *scratch; /* bytes, for sketches */
} Probe;

Probe probe_new(const AddressMap *map, unsigned sets, unsigned ways);
void probe_clear(Probe *probe);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Probe, probe_clear)

/* Empties the cache and zeroes the counts. */
void probe_reset(Probe *probe);

void probe_run(Probe *probe, const Walk *walk, const Span *span);
