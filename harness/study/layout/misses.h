/* The misses of one program's layouts: simulated, and counted where the machine can. */
#pragma once

#include "study/layout/cases.h"

/* A program whose layouts are built. */
typedef struct {
    const Visit *visit;
    Cases *cases;
    LayoutRequest request;
    Caches host;
    Executable *executables[LAYOUT_METHODS]; /* NULL where nothing changed */
    Variant variants[LAYOUT_METHODS + 1];    /* the original, and those */
    size_t variant_count;
} Contest;

/* Whether the workload awaits its simulation, and Valgrind is there. */
bool misses_are_due(const Cases *cases, const char *workload);

/* Each fills in its sheet, unless that has the program's rows. A simulation that fails is a row that says why. */
bool misses_simulate(const Contest *contest, Progress *progress, GError **error);
bool misses_count(const Contest *contest, Progress *progress, GError **error);

/* "32K:8:64". */
char *geometry_text(const CacheLevel *level);
