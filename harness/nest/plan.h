/* A function's regions with their loops distributed, as far as dependences allow, into perfect bands.
 * Statements that share a body stay together; loops that carry a cycle of dependences stay round their bands. */
#pragma once

#include "nest/band.h"
#include "nest/reshape/reshape.h"

typedef struct {
    GPtrArray *statements;      /* in the source's order */
    unsigned depth;             /* of the loops round its children, or round its band */
    GPtrArray *children;        /* Part, in the order in which they run; empty for a band */
    Band *band;                 /* or NULL for a region's root, a loop that is kept, and a reshaping */
    const Reshaping *reshaping; /* or NULL. Its children are those of all its pieces, at its own depth. */
    GArray *dependences;        /* that hold among its statements, and perhaps others */
    GPtrArray *temporaries;     /* Temporary: those declared in it */
} Part;

typedef struct {
    const Function *function;
    GPtrArray *roots;        /* a Part for each region */
    GPtrArray *bands;        /* Band, by number */
    GHashTable *temporaries; /* Array -> Temporary */
    GPtrArray *reshapings;   /* Reshaping */
} NestPlan;

/* The function must outlive the plan. */
NestPlan *nest_plan_new(const Function *function);

/* The same with some of reshaping_options, no two of which share a statement. They must outlive the plan. */
NestPlan *nest_plan_reshaped(const Function *function, const GPtrArray *reshapings);

/* The same without distribution: every loop keeps its statements, and so every value its reuse distance. */
NestPlan *nest_plan_as_written(const Function *function);
void nest_plan_free(NestPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NestPlan, nest_plan_free)

/* Why there is nothing to transform, as "path:line: reason"; NULL if some band has a loop. */
char *nest_plan_obstacle(const NestPlan *plan);
