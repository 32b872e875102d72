/* The steps of kernel_load, each in a file of its own. */
#pragma once

#include "nest/read/symbol.h"
#include "workload/kernel.h"

/* Gives each scalar parameter its value from `set`, and each array that it names its length in `lengths`, which has
 * an entry for every argument and holds -1 for the rest. */
bool kernel_apply_settings(Kernel *kernel, const Signature *signature, const char *set, long *lengths, GError **error);

/* Gives each array its elements and origin, and checks that the kernel stays within them and they within memory. */
bool kernel_find_shapes(Kernel *kernel, const Signature *signature, const long *lengths, GError **error);

Valuation kernel_valuation(const Kernel *kernel);

/* Like kernel_sizes, but a size with several values, such as an outer loop's iterator, is kept to their range. */
isl_set *kernel_size_ranges(const Kernel *kernel, const Region *region);
