/* Studies, and their registry. A study has a folder here and a row in study.c. */
#pragma once

#include "plot/page.h"
#include "study/keys.h"
#include "study/rule.h"
#include "study/skips.h"
#include "study/tables.h"

typedef struct {
    const Suite *suite; /* with its kernels loaded, and registered in the results */
    size_t row;         /* in Results.suites, which has the values of the study's own keys */
    Results *results;
    TrialSettings settings; /* with the suite's repeats */
    Progress *progress;
    unsigned shard; /* as in Workload */
} StudyRun;

/* What a report comes to, for the terminal and the exit status. */
typedef struct {
    GString *text;     /* the findings, a line each */
    unsigned failures; /* variants that were wrong, crashed or hung, and shards that are not done */
    bool is_unfinished;
    Table *claims; /* as claims.csv */
} Findings;

void findings_clear(Findings *findings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Findings, findings_clear)

typedef struct {
    const Results *results;
    size_t suite; /* its row in Results.suites */
    Page *page;
    Findings *findings;
    const char *plots;        /* the folder for figures; NULL if they are skipped */
    const char *results_link; /* the results' folder as seen from the page */
} StudyReport;

struct Study {
    const char *name;
    bool has_strategies;      /* takes the key `strategies` for members of the registry */
    bool has_programs;        /* its workloads are whole programs, not kernels */
    bool has_kernels_too;     /* but a line with --set, --function or --init is a kernel */
    const StudyKey *keys;     /* of its own, in [suite] and the profiles' sections; may be NULL */
    const StudyKey *flags;    /* of its own, on a workload's line and without the dashes; may be NULL */
    const Measure *measures;  /* for the rules of claims; may be NULL */
    const StudyTable *tables; /* that it writes */
    /* Whether an argument of any measure suits a parameter of that name; says only what to give instead. May be NULL.
     */
    bool (*check_argument)(const char *parameter, const char *argument, GError **error);
    /* Whether what was skipped would count in a condition, which then stays undecided. With NULL it does if an argument
     * names the workload. */
    bool (*rests_on)(const Condition *condition, const Skip *skip);
    /* Whether the values of its keys suit each other; may be NULL. */
    bool (*check)(const Suite *suite, GError **error);
    /* Whether it can use a workload whose kernel is loaded, before anything is measured; may be NULL. */
    bool (*accepts)(const Suite *suite, const Workload *workload, GError **error);
    /* Measures whatever the results still lack, and writes the study's own tables. So that shards can be merged, each
     * is SUITE-KIND.csv with a column `workload`, or else lies in a subfolder and belongs to one workload. */
    bool (*run)(const StudyRun *run, GError **error);
    /* Writes the tables that sum over workloads, for a row of Results.suites and from the CSVs alone; may be NULL. */
    bool (*summarise)(const Results *results, size_t suite, GError **error);
    /* Adds findings and a section to the page, from the CSVs alone, however little of the run is done. It
     * calls claims_decide. */
    bool (*report)(const StudyReport *report, GError **error);
};

/* The error lists the names. */
const Study *study_find(const char *name, GError **error);

/* The workload's trials under the run's settings. An error other than the original's names the suite's line. */
Trials *study_open_trials(const StudyRun *run, const Workload *workload, Progress *progress, GError **error);

typedef struct {
    const StudyRun *run;
    const Workload *workload;
    Trials *trials;     /* a kernel's; a program's depend on how the study builds it */
    Progress *progress; /* this workload's share of the run's */
} Visit;

/* Whether the workload is this process's to measure: it is neither skipped nor another shard's. */
bool study_takes(const StudyRun *run, const Workload *workload);

/* Opens the trials of each of `workloads` that the run takes, and calls `measure`. If its original fails, before or
 * meanwhile, that goes in failures.csv and the next one is taken; the report then says so for every study. Other errors
 * end it. */
bool study_visit(const StudyRun *run, const GPtrArray *workloads,
                 bool (*measure)(const Visit *visit, const void *data, GError **error), const void *data,
                 GError **error);

/* Stores the strategy's proposal for the workload, unless the results have it. */
bool study_propose(const Visit *visit, const Strategy *strategy, GError **error);

/* The text with the kernel's file cited by its name alone, so that results do not depend on this machine's folders. */
char *study_portable_text(const Workload *workload, const char *text);

/* Starts the suite's section of the page. */
void study_section(const StudyReport *report);

/* For the foot of a figure of comparisons. */
char *study_footnote(const StudyReport *report);

/* Each says one thing, on the page and on the terminal. */
void study_finding(const StudyReport *report, const char *topic, const char *format, ...) G_GNUC_PRINTF(3, 4);
void study_warning(const StudyReport *report, const char *format, ...) G_GNUC_PRINTF(2, 3);
void study_unfinished(const StudyReport *report, const char *what_is_left);
