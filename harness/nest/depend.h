/* Memory dependences: the pairs of statement instances that touch one element, at least one of them writing it.
 * A transformation that keeps each pair in order leaves every value, and its rounding, as it was. */
#pragma once

#include "nest/nest.h"

#include <isl/aff.h>

typedef struct {
    const Statement *source, *sink;
    const Access *source_access, *sink_access;
    isl_map *relation; /* the source's counters -> those of the sink, which runs later */
} Dependence;

/* Of Dependence, none of them empty. The array frees the relations. */
GArray *region_dependences(const Region *region);

/* Whether it joins a statement to itself through the same subscripts, as the steps of `c[i] += ...` are joined. */
bool dependence_is_running_sum(const Dependence *dependence);

/* The pairs that lie in one iteration of the `depth` outermost loops. */
isl_map *dependence_within(const Dependence *dependence, unsigned depth);

/* Those pairs again, from instances of `sources` to instances of `sinks`. Either may hold copies of the region's
 * statements with narrower domains, and the result then refers to the copies. */
GArray *dependences_between(const GArray *dependences, unsigned depth, const GPtrArray *sources,
                            const GPtrArray *sinks);

/* The values of sink - source, two functions of the statements' counters, over all pairs and all sizes. */
isl_set *dependence_steps(const Dependence *dependence, isl_aff *source, isl_aff *sink);

/* The place of the statement, or of a copy of it; the length if there is none. */
unsigned statements_find(const GPtrArray *statements, const Statement *statement);

/* How many outer loops two statements share. */
unsigned statements_shared_depth(const Statement *left, const Statement *right);

/* For i from 0 to statement->reads->len: the reads, then the target. */
const Access *statement_access(const Statement *statement, unsigned i);

/* Whether two accesses have the same array and subscripts. */
bool accesses_match(const Access *left, const Access *right);
