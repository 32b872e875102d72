/* Writes a function's file again with its bands transformed. */
#pragma once

#include "nest/plan.h"
#include "nest/transform.h"

/* Unused elements after each row of an array, while a region runs. Only where padding_obstacle finds none. */
typedef struct {
    const Region *region;
    const Array *array;
    unsigned subscript; /* whose rows they follow: 0 for a matrix's */
    unsigned elements;
} Padding;

/* Ends an outermost loop early. That is another program, which a search can time in place of a long one. */
typedef struct {
    const Loop *loop; /* NULL for none */
    int last;         /* value of its counter */
} Shortening;

typedef struct {
    const Transform *transforms; /* one for each band of the plan, all of them passed by transform_check */
    /* NULL, or the name of an external array of long from which the sizes of blocks and tiles are read at run time. */
    const char *knobs;
    unsigned knob_count; /* its length; further tile sizes are constants */
    /* Leaves out the checks and the original loops, giving the kernel as if it had been written in another order. That
     * is another program where arrays overlap. Only for a plan that nest_plan_can_be_bare accepts, and no tiles. */
    bool is_bare;
    /* NULL, or Operand -> a C condition, valid where its region starts, without which it gets plain stores. */
    GHashTable *stream_conditions;
    const Padding *paddings; /* at most one for an array of a region, none of whose bands may have vectors */
    unsigned padding_count;
    Shortening shortening;
} EmitRequest;

/* False if a scalar would need scratch memory. */
bool nest_plan_can_be_bare(const NestPlan *plan);

/* The whole file. A region that is neither reshaped nor transformed keeps its text. Any other becomes a block that runs
 * the new loops if the arrays are disjoint and there is scratch memory, and the original ones if not. */
char *nest_plan_emit(const NestPlan *plan, const EmitRequest *request);

/* The same for several functions of one file, in the file's order, each with a request of its own. */
char *nest_plans_emit(const NestPlan *const *plans, const EmitRequest *requests, unsigned count);

/* Fills `values` with what the text of nest_plan_emit expects in the knobs. */
void nest_plan_knobs(const NestPlan *plan, const EmitRequest *request, long *values);
