/* A program's instruction fetches and their misses, as Valgrind's Cachegrind simulates them. They include those of the
 * dynamic loader and the libraries. */
#pragma once

#include "platform/topology.h"
#include "workload/program.h"

typedef struct {
    guint64 instructions, l1_misses, l2_misses;
} FetchCounts;

bool cachegrind_is_installed(void);

/* The instruction cache and first two data levels as Cachegrind can simulate them: sets that are not a power of two
 * become fewer, with more ways. An input error if one of the three is unknown. */
bool cachegrind_caches(const Caches *wanted, Caches *simulated, GError **error);

/* "3.19.0"; empty if it is not installed. */
char *cachegrind_version(void);

/* Runs `executable`, a build of the program, on caches that cachegrind_caches gave. Threads may do so at the same time,
 * unless the program writes files. The loader reads every variable of the environment, and each moves the stack. So a
 * program that `is_self_contained`, needing no variable and no working folder, gets neither, and its counts are the
 * same from any shell. */
bool cachegrind_fetches(const Program *program, const char *executable, const Caches *caches, bool is_self_contained,
                        FetchCounts *counts, GError **error);
