/* What the loop-nest form leaves out about a function's stores. */
#pragma once

#include "nest/read/evaluate.h"

/* An assignment through a subscript or pointer, in a loop that is in no region. */
typedef struct {
    unsigned line;
    char *array;
    const Refusal *refusal;
} UnreadStore;

/* Of UnreadStore, in the source's order. The array frees the names. */
GArray *function_unread_stores(const Function *function);

/* The declared length of the last dimension of one of a region's arrays. */
Range array_row_length(const Valuation *valuation, const Region *region, const Array *array);

/* Whether the region seems to be the first code to touch the array's memory: the function has just allocated it, or it
 * is a global in main. */
bool array_is_fresh(const Function *function, const Region *region, const Array *array);
