/* Software prefetches for the operands that a band's innermost loop moves, Transform.ahead iterations before their use.
 * The loop runs in chunks of a constant length, each after its prefetches, so that the compiler can still vectorise. */
#pragma once

#include "nest/transform.h"

/* Iterations from one prefetch of the operand to the next: 1 if it strides, 0 if it gets none. */
unsigned ahead_period(const Band *band, const Transform *transform, const Operand *operand);

/* Iterations in a chunk, and in which the fastest operand passes one line; both 0 if no operand gets prefetches. */
unsigned ahead_chunk(const Band *band, const Transform *transform);
unsigned ahead_line_iterations(const Band *band, const Transform *transform);
