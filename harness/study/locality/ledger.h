/* What a run of the study has on disk: its tables, and each workload as they describe it. */
#pragma once

#include "study/study.h"

#define KIND_COLUMNS "cold,capacity,conflict,coherence,false_sharing"
#define TOTAL_VARIABLE "(all)"

/* A workload's raw file, which is written once all its simulations are in the other tables. */
#define VERSION_COLUMNS "version,cache,timed_cores,advice"

typedef enum { LEDGER_MISSES, LEDGER_SWEEP, LEDGER_SET, LEDGER_TABLES } LedgerTable;

typedef struct {
    const char *name;
    size_t row;         /* in Results.workloads */
    char *key;          /* of its trials */
    Table *versions;    /* a row for each, the baseline first; none until it has been simulated */
    GArray *judgements; /* Judgement, of its trials so far */
} Subject;

typedef struct {
    const Results *results;
    const char *suite;
    unsigned repeats;
    Table *tables[LEDGER_TABLES];
    GArray *subjects; /* Subject: the workloads that were neither skipped nor left out */
} Ledger;

Ledger *ledger_read(const Results *results, size_t suite_row, GError **error);
void ledger_free(Ledger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ledger, ledger_free)

/* Drops what an interrupted run left of a workload. */
void ledger_forget(Ledger *ledger, const char *workload);
bool ledger_write(const Ledger *ledger, GError **error);

/* NULL if there is none of that name. */
const Subject *ledger_subject(const Ledger *ledger, const char *workload);

/* A flag of the workload's line, and its words. */
const char *subject_flag(const Ledger *ledger, const Subject *subject, const char *flag);
GStrv subject_words(const Ledger *ledger, const Subject *subject, const char *flag);

/* The sizes that a value of --sizes lists; none if it is empty or no such list. */
GStrv sweep_sizes(const char *flag);

bool subject_is_timed(const Subject *subject);
bool subject_is_finished(const Ledger *ledger, const Subject *subject);
const Judgement *subject_judgement(const Subject *subject, const char *version);

/* Where measures are taken: at the workloads' own sizes and caches, or at one point of a sweep. */
typedef struct {
    const Ledger *ledger;
    const char *size, *cache; /* both NULL, or as the workload's line spells them */
} Scene;

const Table *scene_table(const Scene *scene);

/* The rows of scene_table, as size_t, that hold a version's first level: a row for each variable, and the total. */
GArray *scene_rows(const Scene *scene, const char *workload, const char *version);

/* A column of one of those rows; NAN if the version was not simulated, and 0 if it never used the variable. */
double scene_count(const Scene *scene, const char *workload, const char *version, const char *variable,
                   const char *column);
