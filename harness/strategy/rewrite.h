/* A kernel whose loops a strategy is rewriting: its plan, and a transformation for each band. */
#pragma once

#include "model/cost.h"
#include "nest/emit/emit.h"
#include "strategy/strategy.h"

typedef struct {
    const Kernel *kernel;
    Setting core;          /* what all bands' settings share */
    Shortening shortening; /* of the variants that a search times */
    NestPlan *plan;
    Transform *transforms; /* by band; at first they change nothing */
    Setting *settings;     /* by band */
    double *iterations;    /* by band, at the kernel's sizes; 0 for a band that is not to be rewritten */
    char *obstacle;        /* why some loops cannot be rewritten; or NULL */
    GHashTable *texts;     /* that rewrite_variant has emitted */
} Rewrite;

bool rewrite_init(Rewrite *rewrite, const StrategyRequest *request, GError **error);
/* The same with another plan than nest_plan_new's, such as nest_plan_as_written's. */
bool rewrite_init_with(Rewrite *rewrite, NestPlan *(*planner)(const Function *), const StrategyRequest *request,
                       GError **error);
/* The same kernel under reshapings, as in nest_plan_reshaped. Its settings are for their present block sizes. */
void rewrite_reshape(const Rewrite *base, const GPtrArray *reshapings, Rewrite *rewrite);
void rewrite_clear(Rewrite *rewrite);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rewrite, rewrite_clear)

double rewrite_iterations(const Rewrite *rewrite); /* of all bands */

/* The band with the most iterations; NULL if there is none to rewrite. */
const Band *rewrite_main_band(const Rewrite *rewrite);

/* Says why there is none. */
const char *rewrite_obstacle(const Rewrite *rewrite);
bool rewrite_decline(const Rewrite *rewrite, Proposal *proposal);

/* The current transformations, for a search to time. Tile sizes are knobs, so that one build serves them all. The text
 * lasts as long as the rewrite. */
Variant rewrite_variant(const Rewrite *rewrite);

/* Proposes the file with the current transformations. If they change nothing, the detail is `if_unchanged`. */
bool rewrite_propose(const Rewrite *rewrite, const char *if_unchanged, Proposal *proposal);
