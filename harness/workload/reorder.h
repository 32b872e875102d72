/* A kernel as if its loops had been written in another order, so that one source serves as a benchmark in each. */
#pragma once

#include "workload/kernel.h"

/* The kernel's file with the loops of its deepest band in `order`, which spells out their iterators: "ikj" or "i k j".
 * An input error if that is no order of them, or not a legal one. */
char *kernel_reordered_text(const Kernel *kernel, const char *order, GError **error);
