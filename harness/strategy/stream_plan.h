/* The decisions on a file's stores, and the transformations that carry them out. */
#pragma once

#include "nest/read/read.h"
#include "strategy/stream.h"

typedef struct {
    const char *text;  /* the original file */
    GArray *decisions; /* StoreDecision, by line */

    GArray *functions; /* these three are the plan's own */
    GHashTable *conditions;
    GPtrArray *analyses, *read_functions;
} StreamPlan;

/* For a kernel's function and those that it calls. `caches` is NULL for this machine's. */
StreamPlan *stream_plan_kernel(const Kernel *kernel, StreamRule rule, const Caches *caches, GError **error);

/* With no sizes given: for the request's function likewise, or for all the file's if it names none. */
StreamPlan *stream_plan_file(const ReadRequest *request, unsigned vector_bytes, StreamRule rule, const Caches *caches,
                             GError **error);

void stream_plan_free(StreamPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StreamPlan, stream_plan_free)

/* Whether any store streams at the given sizes. */
bool stream_plan_streams(const StreamPlan *plan);

/* What a loop adds to its non-temporal stores, if it can. */
typedef struct {
    unsigned interleave;
    bool prefetch;
} StreamExtras;

/* The file, or the reason why no store is to stream. */
void stream_plan_propose(const StreamPlan *plan, StreamExtras extras, Proposal *proposal);
