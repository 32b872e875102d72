/* What a study says of each table that it writes, for `verify` and `reference`. A column is simulated if it is listed
 * so here. Any other comes from the clock, or from a search that the clock steered. Lists of names have commas. */
#pragma once

#include "study/results.h"

/* The manifest's facts that decide a program's machine code, and those that give the geometry. */
#define BASIS_CODE "architecture,compiler,cflags,libs,libc,packages"
#define BASIS_CACHES "caches,assumed_caches"

typedef enum {
    KEPT_PLAIN,
    KEPT_PACKED, /* it is large, and nothing but table_read looks for it */
    KEPT_NOT,    /* no figure needs it */
} Keeping;

/* A list of them is ended by one without a file. */
typedef struct {
    const char *file; /* within the run's folder; SUITE and WORKLOAD stand for their names */
    const char *keys; /* the columns that name a row */
    Keeping keeping;  /* in a reference */

    const char *simulated;    /* columns that repeat exactly, given the same settings and sources; may be NULL */
    const char *basis;        /* and the same values of these facts of the manifest */
    bool has_geometry_in_key; /* so other caches give other rows */
    /* Whether a row's simulated columns repeat; NULL if all do. */
    bool (*is_repeatable)(const Results *results, const char *suite, const Table *table, size_t row);
    const char *sum; /* a column and then those that add up to it; may be NULL */

    /* Works out the keys and some columns afresh, for a row of Results.suites; may be NULL. It returns NULL and no
     * error if the run lacks what they follow from. `workload` is NULL unless the file is named after one. */
    Table *(*derive)(const Results *results, size_t suite, const char *workload, GError **error);
} StudyTable;
