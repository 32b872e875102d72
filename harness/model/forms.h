/* The reshapings of a function that suit given sizes and caches, and the block sizes to try with each. */
#pragma once

#include "nest/reshape/reshape.h"
#include "platform/topology.h"

typedef struct {
    unsigned sizes[MAX_AXES];
} BlockSizes;

/* BlockSizes, the likeliest first, which the reshaping is left with. Empty if it cannot pay at these `sizes`, with
 * `bytes` of data in all. */
GArray *form_block_sizes(Reshaping *reshaping, isl_set *sizes, double bytes, const Caches *caches);

/* Narrows `sizes`, which it takes, to a block in the middle, and counts the blocks. NULL if they cannot be counted. */
isl_set *form_typical_block(const Reshaping *reshaping, isl_set *sizes, double *blocks);
