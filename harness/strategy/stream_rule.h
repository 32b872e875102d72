/* The two rules that decide whether a store streams. */
#pragma once

#include "model/reuse.h"
#include "nest/band.h"
#include "strategy/stream.h"

/* What the rules know besides the store. */
typedef struct {
    StreamRule rule;
    double threshold_bytes;
    const Function *function; /* whose parameters `sizes` are */
    GHashTable *sizes;        /* or NULL */
} StreamSetting;

/* A store within its band, in a plan that is as written. */
typedef struct {
    const StoreReuse *reuse;
    const Band *band;
    const GArray *dependences; /* of its region */
    unsigned rivals;           /* other operands of the band that stream already */
} StreamStore;

/* `condition` becomes NULL, or the C condition on which the store streams, for the caller to free. */
StoreDecision stream_decide(const StreamSetting *setting, const StreamStore *store, char **condition);
