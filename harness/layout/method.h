/* The ways of finding a layout. Three are from Chevalier-Boisvert and Verbrugge, "A Stochastic Approach to Instruction
 * Cache Optimization"; `auto` is ours.
 *
 *     g_autoptr(Code) code = code_from_program(program, progress, &error);
 *     g_autoptr(Trials) trials = trials_open_program(program, code_original(code)->path, NULL, &settings, ...);
 *     const LayoutRequest request = {.code = code, .trials = trials, .cache = caches.instruction, .ga = GA_DEFAULTS};
 *     g_auto(LayoutResult) result = {0};
 *     layout_find(LAYOUT_GA, &request, &result, &error);
 *
 * `coloring` and `padded` time nothing, so they give the same executables again. `ga` resumes from its journal. To keep
 * what `auto` found, use layout_save. */
#pragma once

#include "layout/layout.h"
#include "platform/topology.h"
#include "table/log.h"
#include "trial/trial.h"

typedef enum { LAYOUT_GA, LAYOUT_COLORING, LAYOUT_PADDED, LAYOUT_AUTO, LAYOUT_METHODS } LayoutMethod;

const char *layout_method_name(LayoutMethod method);

typedef struct {
    unsigned population, generations;
    unsigned children, newcomers; /* that replace the worst in each generation */
    unsigned most_genes;
    unsigned most_padding_bytes; /* of one gene */
    double sigma;                /* a parent's rank is |N(0, sigma)| times the population */
} GaSettings;

/* The paper's. */
#define GA_DEFAULTS ((GaSettings){30, 40, 6, 3, 60, 4096, 0.38})

/* An input error if a generation would replace everyone. The counts must be above 0, and so must sigma. */
bool ga_settings_check(const GaSettings *settings, GError **error);

/* FOLDER/individuals.csv: each timed run of each genetic search, written as it ends. */
TableLog *ga_journal_open(const char *folder, GError **error);

typedef struct {
    Code *code;
    Trials *trials; /* of its original, on the input to train on */
    guint32 seed;
    CacheLevel cache; /* coloring, padded: the instruction cache */
    GaSettings ga;    /* also sets how much coloring may add: what an average newcomer does */

    double seconds;      /* ga, auto: the time to keep to; 0 for no limit */
    unsigned executions; /* ga, auto: the timed runs of candidates to keep to; 0 for no limit */
    bool placement_only; /* auto: never compile again */

    TableLog *journal;    /* ga: NULL to keep nothing */
    const char *workload; /* keys the journal's rows */
    Progress *progress;
} LayoutRequest;

/* The population after a generation; generation 0 is the first draw. A time is an individual's one run. */
typedef struct {
    double mean_seconds, best_seconds;
} GaGeneration;

typedef struct {
    Layout *layout;
    Executable *executable; /* NULL if the layout changes nothing. No fresh trial has confirmed it. */
    char *detail;           /* one line: what was done, or why nothing was */

    /* What the search's own runs say, luck included; NaN if it timed nothing. */
    double original_seconds, believed_speedup;
    size_t rounds_needed; /* auto: to confirm that gain at the noise that it saw; 0 if unknown */
    GArray *generations;  /* ga: GaGeneration; otherwise NULL */
} LayoutResult;

void layout_result_clear(LayoutResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LayoutResult, layout_result_clear)

bool layout_find(LayoutMethod method, const LayoutRequest *request, LayoutResult *result, GError **error);
