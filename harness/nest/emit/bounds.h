/* Loop bounds and conditions, worked out by isl from the statements' domains, the windows and the context. */
#pragma once

#include "nest/emit/writer.h"

#include <isl/aff.h>
#include <isl/space.h>

/* A parameter set as a C condition, given the context; NULL if the context implies it. Takes the set. */
const char *bounds_condition(Writer *writer, isl_set *condition);

/* A function of the parameters as an expression that may stand left of + or right of <. Takes the function. */
const char *bounds_value(Writer *writer, isl_pw_aff *value, isl_set *context);

/* Opens an `if` for a parameter set, unless the context implies it. False, and nothing is written, if the context
 * rules it out. Takes the set. */
bool bounds_open_if(Writer *writer, isl_set *condition);

/* The counters' values in a set, which it takes, or a statement's instances, that lie within the windows. */
isl_set *bounds_within(const Writer *writer, isl_set *instances);
isl_set *bounds_instances(const Writer *writer, const Statement *statement);

/* bounds_open_if for the statement's running at the starts of the windows. */
bool bounds_open_statement(Writer *writer, const Statement *statement);

/* The values that the counter at `depth` takes in a set of instances. Takes the set. */
isl_set *bounds_project(isl_set *instances, unsigned depth);

/* An interval [begin, end). */
typedef struct {
    isl_pw_aff *begin, *end;
    isl_set *values; /* a convex set that holds it, which is far cheaper to reason with; only from bounds_open_ */
} Range;

void range_clear(Range *range);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Range, range_clear)

/* The tightest range round a one-dimensional set, which it takes. */
Range bounds_round(isl_set *values);

/* The same. Opens an `if` where the set may be empty, and returns false if it always is. */
bool bounds_open_interval(Writer *writer, isl_set *values, Range *range);

/* The same for the counter at `depth` over the statements' instances within the windows. */
bool bounds_open_range(Writer *writer, const GPtrArray *statements, unsigned depth, Range *range);

/* A function of the parameters as a point, declaring a constant like stem + suffix unless it is one already. */
Point bounds_point(Writer *writer, isl_pw_aff *value, const char *stem, const char *suffix);

bool bounds_are_equal(const Writer *writer, isl_pw_aff *one, isl_pw_aff *other); /* throughout the context */

/* Adds to the context that the window lies within the range's values. */
void bounds_assume_within(Writer *writer, const Window *window, const Range *range);

/* Where a counter ranges in the whole region, by constants in its preamble. */
typedef struct {
    Point first, length;
} Extent;

Extent bounds_extent(Writer *writer, const GPtrArray *statements, unsigned depth);

/* The same for any one-dimensional set, which it takes. */
Extent bounds_extent_of(Writer *writer, isl_set *values, const char *stem);

/* The least value of a one-dimensional set and its greatest plus one, or 0 and 0 where it is empty. Takes the set. */
Range bounds_everywhere(isl_set *values);

/* What generated variables for the counter at `depth` are named after. */
const char *bounds_stem(Writer *writer, const GPtrArray *statements, unsigned depth);
