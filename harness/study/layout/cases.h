/* The study's own tables, and what they and the trials say of each case: one program under one set of flags. */
#pragma once

#include "study/layout/study.h"

/* Each is the file SUITE-NAME.csv. */
typedef enum { SHEET_PROGRAMS, SHEET_LAYOUTS, SHEET_MISSES, SHEET_COUNTERS, SHEET_COUNT } Sheet;

/* Of a case's raw file, which has no rows until the genetic algorithm is done. */
#define GENERATION_COLUMNS "generation,mean_seconds,best_seconds"

typedef struct {
    const Results *results;
    size_t suite_row;
    const char *suite;
    double repeats;
    bool has_method[LAYOUT_METHODS];
    Table *sheets[SHEET_COUNT];
    GArray *finished; /* Case, for those whose comparison has had all its rounds, in the suite's order */
    unsigned listed;  /* the workloads that are neither skipped nor failed */
} Cases;

enum { REDRAWS = 200 };

typedef struct {
    gssize row;                 /* of SHEET_LAYOUTS; -1 if the suite does not run the strategy */
    const Judgement *judgement; /* NULL then too, and if it changed nothing */
    double gain;                /* the share of the original's time that it saves: 0 if unchanged, NAN if it failed */
    double redrawn[REDRAWS]; /* the gain again, from rounds drawn with replacement: the same ones for every strategy */
} Score;

typedef struct {
    const char *name, *sources, *level;
    size_t row; /* of SHEET_PROGRAMS */
    GArray *judgements;
    Table *generations;
    Score scores[LAYOUT_METHODS];
} Case;

/* The results must outlive it. */
Cases *cases_read(const Results *results, size_t suite_row, GError **error);
void cases_free(Cases *cases);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cases, cases_free)

const Case *cases_at(const Cases *cases, size_t index);
bool case_is_at(const Case *self, const char *level);

/* The first row with these values, or -1. A NULL strategy is any; `which` is a cache or an event, or NULL for any. */
gssize cases_find(const Cases *cases, Sheet sheet, const char *workload, const char *strategy, const char *which);

/* Starts a row for the caller to fill in. `strategy` is NULL for a sheet without that column. */
Table *cases_add_row(Cases *cases, Sheet sheet, const char *workload, const char *strategy);
bool cases_write(const Cases *cases, Sheet sheet, GError **error);

/* The share of the original's count in `column` that a strategy saves; NAN if either was not taken. */
double cases_cut(const Cases *cases, Sheet sheet, const Case *self, const char *strategy, const char *which,
                 const char *column);

/* Whether the suite asks to simulate the workload, and that has not been done. */
bool cases_await_simulation(const Cases *cases, const char *workload);

/* The gain that the genetic algorithm's own runs promised; NAN if it did not run. */
double cases_believed(const Cases *cases, const Case *self);
