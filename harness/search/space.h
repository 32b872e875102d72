/* What a search knows before it executes anything: points, their parameters, and whatever models there are. */
#pragma once

#include "base/error.h"

/* The paper's strategies that work in batches find their two parameters by these names. */
#define PARAMETER_TILE "tile"
#define PARAMETER_UNROLL "unroll"

typedef struct {
    const char *name;
    bool is_categorical; /* its values are labels, which are equal or not but have no order */
} Parameter;

/* Either may be NULL. A search asks for each value at most once, and only when it needs it. */
typedef struct Models Models;
struct Models {
    double (*hit_rate)(Models *self, size_t point);          /* in the first-level cache, from 0 to 1 */
    double (*working_set_share)(Models *self, size_t point); /* of that cache's size */
};

typedef struct {
    size_t points; /* at least one */
    unsigned parameter_count;
    const Parameter *parameters;
    const double *values; /* [point * parameter_count + parameter], all finite */

    /* Each of the rest may be NULL. Families and builds are numbered from 0, and a build lies within one family. */
    const double *estimates;  /* of each point's cost, above 0 and in any unit */
    const unsigned *families; /* the estimates' error is alike within a family */
    const unsigned *builds;   /* a point is far cheaper to execute once another of its build has been */
    Models *models;
} Space;

/* The index of the parameter of that name, or -1. */
int space_parameter(const Space *space, const char *name);

static inline double space_value(const Space *space, size_t point, unsigned parameter)
{
    return space->values[point * space->parameter_count + parameter];
}
