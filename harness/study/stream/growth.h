/* A workload's kernel at other footprints, by scaling some of its settings in proportion: those that --grow names, or
 * else the ones that change the footprint and are at least an eighth of the largest of those. */
#pragma once

#include "study/suite.h"

typedef struct Growth Growth;

/* Whether --grow names only integer settings. */
bool growth_accepts(const Workload *workload, GError **error);

/* NULL if no setting changes the footprint. */
Growth *growth_new(const Workload *workload);
void growth_free(Growth *growth);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Growth, growth_free)

/* With about that footprint, or as near as whole numbers from 1 up come. */
Kernel *growth_kernel(const Growth *growth, double bytes, GError **error);

/* The workload's kernel under other settings. */
Kernel *workload_kernel_at(const Workload *workload, const char *settings, GError **error);
