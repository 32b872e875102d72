/* Figures of the matrix and the rates. Each draws in `folder`, and puts what it draws on the page. */
#pragma once

#include "study/compare/runs.h"

/* SUITE-best: each kernel's highest speedup in each run. SUITE-kernel-WORKLOAD: a kernel's strategies in each run. */
bool figures_draw_matrix(const GPtrArray *runs, const Table *speedups, const Table *rates, Page *page,
                         const char *folder, GError **error);

/* SUITE-gflops and SUITE-gigabytes_per_second, for the matrix's kernels. */
bool figures_draw_rates(const GPtrArray *runs, const Table *rates, Page *page, const char *folder, GError **error);
