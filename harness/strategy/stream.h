/* Non-temporal stores for a kernel: which stores get them and why, and the file with them in it. */
#pragma once

#include "strategy/strategy.h"

typedef enum {
    STREAM_RULE_PAPER, /* Liu and Fan's: a store streams if its reuse distance exceeds the caches */
    STREAM_RULE_AUTO,  /* that, unless streaming is known to lose; decided at run time where sizes matter */
} StreamRule;

StreamRule stream_rule_of(const Strategy *strategy);

typedef enum { DECISION_KEEP, DECISION_STREAM, DECISION_RUNTIME } Decision;

const char *decision_name(Decision decision);

/* One store to an array. */
typedef struct {
    unsigned line;
    char *array;
    Decision decision;
    char *reason;
    double
        distance_bytes; /* that the rule compares with its threshold, at the given sizes; NaN if they leave it open */
    bool streams;       /* at the given sizes */
} StoreDecision;

/* The distance above which a rule streams, so a run-time choice flips where distance_bytes passes it. */
double stream_threshold_bytes(StreamRule rule, const Caches *caches);

/* A StoreDecision for each store, in the source's order, without measuring anything. The array frees its strings. */
GArray *stream_decisions(const Kernel *kernel, StreamRule rule, const Caches *caches, GError **error);

/* stream/auto's simplest form, without measuring. False if nothing streams at the kernel's sizes. */
bool stream_simplest(const StrategyRequest *request, Proposal *proposal);

enum { STREAM_DUEL_EXECUTIONS = 4 };

/* Times that form against another strategy's proposal, and swaps the two if it wins every time. */
bool stream_duel(const StrategyRequest *request, Proposal *streamed, Proposal *proposal, GError **error);

/* The kernel's file with the stores to `arrays` (ended by NULL) streamed at every size, whether or not that pays. With
 * `as_vectors` the loops work in whole lines, else one element at a time. With no arrays, they are the same loops with
 * plain stores; a compiler may then vectorise the scalar ones unless flags forbid it. */
char *stream_force(const Kernel *kernel, const char *const *arrays, bool as_vectors, GError **error);
