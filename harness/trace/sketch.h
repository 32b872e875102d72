/* A profile of an address trace, for its patterns and advice. A trace has no names, so a site is the instruction last
 * fetched, and a variable is a range of addresses that sites sweep, named by its start. Both are found in the
 * recording, whose counts are then scaled to the whole trace's. */
#pragma once

#include "cache/hierarchy.h"
#include "trace/follow/recorder.h"

typedef struct {
    Recorder recorder;
    guint64 total; /* data accesses so far */
    guint64 pc;
} TraceSketch;

TraceSketch trace_sketch_new(void);
void trace_sketch_clear(TraceSketch *sketch);

void trace_sketch_add(TraceSketch *sketch, const MemoryAccess *accesses, size_t count);

/* `hierarchy` has run the whole trace, and told kinds. The sketch cannot be added to afterwards. */
CacheProfile *trace_sketch_profile(TraceSketch *sketch, const Hierarchy *hierarchy, const Caches *caches,
                                   GError **error);
