/* Euclid's algorithm. */
#pragma once

#include <stdlib.h>

/* The greatest, which is never negative, and 0 only of two zeroes. */
static inline long common_divisor(long one, long other)
{
    return other == 0 ? labs(one) : common_divisor(other, one % other);
}
