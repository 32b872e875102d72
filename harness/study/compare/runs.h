/* Runs, opened to be set beside each other. Their verdicts and claims are judged afresh from the raw tables. */
#pragma once

#include "study/study.h"

typedef struct {
    Results *results;
    Findings findings;
    char *name;    /* as much of the end of its path as tells it from the others */
    char *heading; /* of its column: the name, or a letter if names would not fit */
} Run;

/* The run may be unfinished. */
Run *run_open(const char *folder, GError **error);
void run_free(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)

/* Run, in the order given. It is an input error to give a folder twice. */
GPtrArray *runs_open(GStrv folders, Progress *progress, GError **error);

/* The first row with this text in `column`, and with `suite` in that column unless it is NULL; or -1. */
gssize row_where(const Table *table, const char *suite, const char *column, const char *text);

/* The row of its Results.suites, or -1. */
gssize run_find_suite(const Run *run, const char *suite);

/* The study of a row of its Results.suites. */
const Study *run_study(const Run *run, size_t suite);

/* How many of its claims are reproduced or not reproduced. */
size_t run_decided(const Run *run);

/* Whether one verdict on a claim is `reproduced` and the other `not-reproduced`. */
bool verdicts_contradict(const char *one, const char *other);
