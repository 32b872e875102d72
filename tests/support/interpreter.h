/* Runs a region of the loop-nest form one statement instance at a time, trusting all that the form claims: a private
 * scalar starts each iteration as NaN, and an access outside its own domain, or two names for one element, fail. */
#pragma once

#include "nest/nest.h"

/* A flat array, whatever the type of its elements. */
typedef struct {
    const char *name;
    double *origin;
    long lowest, highest; /* the subscripts that were used; lowest > highest at first */
} InterpretedArray;

/* `sizes` fixes every size. Scalars that are not sizes must be assigned before they are read. */
void interpret(const Region *region, isl_set *sizes, InterpretedArray *arrays, unsigned array_count);
