/* The values that a function's integers take once its parameters are known. */
#pragma once

#include "nest/nest.h"

#include <clang-c/Index.h>

typedef struct {
    const Function *function;
    GHashTable *parameters;    /* name -> long *, for the integer ones and any globals that are given */
    bool globals_are_pristine; /* nothing has changed a global since the program started */
} Valuation;

/* Every value lies in [low, high]; the ends need not be reached. */
typedef struct {
    bool is_known;
    long low, high;
} Range;

/* Of one of Region.sizes. That of an outer loop's iterator spans the loop. */
Range range_of_size(const Valuation *valuation, const Region *region, const Variable *size);

/* Of all of them, as a parameter set. A size is left free if it is unknown or, with `only_exact`, has several values.
 */
isl_set *ranges_of_sizes(const Valuation *valuation, const Region *region, bool only_exact);

/* False if the region's assumption rules these values out, so that its original loops would run. */
bool region_admits(const Valuation *valuation, const Region *region);

/* Of an expression of the syntax tree. */
struct Node;
Range range_of_node(const Valuation *valuation, const struct Node *node);

/* The value of a floating constant, or of a local that is only ever set to one. */
bool real_of_node(const struct Node *node, double *value);

/* Of one of C's operators on two numbers. Unknown if it overflows. */
Range range_apply(enum CXBinaryOperatorKind operation, long left, long right);
Range range_combine(enum CXBinaryOperatorKind operation, Range left, Range right);

bool range_is_exact(Range range);
Range range_hull(Range one, Range other);
