/* A finished and sealed run of the standard profile whose figures are known, since no clock had a part in them.
 *
 * The matrix suite `m` has the kernels k1 to k4, each of 2e9 operations and one second. On each, tune/auto has the
 * given speedup and tune/eo 0.5; the claim `doubles` is that the former passes 2 on k1. The locality suite `l` has one
 * simulated program, with 70 misses. */
#pragma once

typedef struct {
    const char *name;    /* a path under the folder */
    double speedup;      /* of tune/auto */
    const char *machine; /* NULL for Abacus */
    unsigned cold;       /* how many of its misses are; the rest are of capacity */
} MadeUpRun;

void made_up_run_write(const char *folder, MadeUpRun run);
