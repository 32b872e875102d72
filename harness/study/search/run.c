#include "study/search/study.h"

#include "base/files.h"
#include "study/matrix/study.h"
#include "study/search/executions.h"
#include "study/search/replays.h"
#include "study/search/sweep.h"
#include "table/csv.h"

#include <math.h>

/* Roughly where each step ends, as a share of a benchmark's time. */
static const double SWEPT = 0.6, MODELLED = 0.7, REPLAYED = 0.75;

typedef struct {
    const StudyRun *run;
    const Design *design;
    Table *benchmarks;
    const Matrix *picks;
    const Workload *workload;
    Progress *progress;
} Step;

/* A NULL table is a failure that `error` already tells. */
static bool write_table(const char *path, const Table *table, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return table && folder_create(folder, error) && table_write(table, path, error);
}

static bool store_pick(const Step *step, Tiled *tiled, const char *name, size_t point, GError **error)
{
    const Design *design = step->design;
    if (results_find_proposal(step->run->results, design->suite, step->workload->name, name) >= 0)
        return true;
    g_auto(Proposal) proposal = {.kind = PROPOSAL_NOT_APPLICABLE};
    if (point == NO_POINT)
        proposal.detail = g_strdup("no point was admitted that ran");
    else
        tiled_propose(tiled, design_tile(design, point), design_unroll(design, point), &proposal);
    return results_add_proposal(step->run->results, design->suite, step->workload->name, name, &proposal, NAN, error);
}

static bool store_picks(const Step *step, Tiled *tiled, const Replays *replays, size_t best, GError **error)
{
    g_auto(GStrv) names = g_strsplit(g_hash_table_lookup(step->run->suite->keys, "strategies"), " ", -1);
    for (size_t i = 0; i < step->design->search_count; i++) {
        size_t pick;
        if (!replays_pick(replays, step->design->searches[i], step->run->settings.seed, &pick, error) ||
            !store_pick(step, tiled, names[i], pick, error))
            return false;
    }
    return store_pick(step, tiled, BEST_POINT, best, error);
}

static bool store_benchmark(const Step *step, const Replays *replays, size_t best, GError **error)
{
    const Survey *survey = replays->survey;
    gint64 failed = 0, executions = 0;
    for (size_t point = 0; point < survey->points; point++) {
        failed += !isfinite(survey->seconds[point]);
        executions += survey->executions[point];
    }
    Table *table = step->benchmarks;
    table_add_row(table);
    table_set_text(table, "workload", step->workload->name);
    table_set_integer(table, "points", (gint64)survey->points);
    table_set_integer(table, "failed_points", failed);
    table_set_integer(table, "executions", executions);
    table_set_number(table, "original_seconds", survey->original_seconds);
    if (best != NO_POINT) {
        table_set_number(table, "best_seconds", survey->seconds[best]);
        table_set_integer(table, "best_tile", design_tile(step->design, best));
        table_set_integer(table, "best_unroll", design_unroll(step->design, best));
    }
    table_set_number(table, "drift", survey->drift);
    table_set_number(table, "noise", survey->noise);
    table_set_number(table, "hit_rate_seconds", replays->costs.hit_rate_seconds);
    table_set_number(table, "working_set_seconds", replays->costs.working_set_seconds);
    table_set_number(table, "estimate_seconds", replays->costs.estimate_seconds);
    g_autofree char *path = g_strdup_printf(BENCHMARKS_FILE, step->run->results->folder, step->design->suite);
    return table_write(table, path, error);
}

/* All of this follows from the log of executions. The benchmark's row is written last, and stands for the rest. */
static bool replay_space(const Step *step, Tiled *tiled, const Survey *survey, GError **error)
{
    const char *folder = step->run->results->folder, *suite = step->design->suite, *name = step->workload->name;
    g_autofree char *space_path = g_strdup_printf(SPACE_FILE, folder, suite, name);
    g_autofree char *replays_path = g_strdup_printf(REPLAYS_FILE, folder, suite, name);
    ProgressPart modelling = progress_part(step->progress, NULL, SWEPT, MODELLED);
    ProgressPart replaying = progress_part(step->progress, NULL, MODELLED, REPLAYED);
    Replays replays = {.design = step->design, .survey = survey};
    g_autoptr(Table) space = space_table(step->design, survey, tiled, &replays.costs, &modelling.progress);
    if (!write_table(space_path, space, error))
        return false;

    g_autoptr(GArray) leaders = survey_leaders(survey, 1);
    const size_t best = leaders->len > 0 ? g_array_index(leaders, size_t, 0) : NO_POINT;
    const SpaceColumns columns = {"seconds", "s", PARAMETER_TILE "," PARAMETER_UNROLL};
    g_autoptr(SpaceFile) file = NULL;
    if (best != NO_POINT && !(replays.file = file = space_file_read(space_path, &columns, error)))
        return false;
    g_autoptr(Table) finds = replays_table(&replays, step->run->settings.seed, &replaying.progress, error);
    return write_table(replays_path, finds, error) && store_picks(step, tiled, &replays, best, error) &&
           store_benchmark(step, &replays, best, error);
}

static bool explore(const Step *step, Trials *trials, GError **error)
{
    const char *name = step->workload->name;
    ProgressPart part = progress_part(step->progress, NULL, 0, SWEPT);
    g_autoptr(Tiled) tiled =
        tiled_new(&(StrategyRequest){.kernel = step->workload->kernel, .caches = step->run->suite->caches}, error);
    g_autofree char *log_path = results_raw_path(step->run->results, step->design->suite, name);
    const SweepRequest request = {step->design, name, tiled, trials, &step->run->settings, log_path, &part.progress};
    g_auto(Survey) survey = {0};
    return tiled && sweep_space(&request, &survey, error) && replay_space(step, tiled, &survey, error);
}

static bool measure(const Visit *visit, const void *data, GError **error)
{
    Step step = *(const Step *)data;
    step.workload = visit->workload;
    step.progress = visit->progress;
    ProgressPart confirming = progress_part(visit->progress, "confirming", REPLAYED, 1);
    return (benchmarks_find(step.benchmarks, step.workload->name) >= 0 || explore(&step, visit->trials, error)) &&
           matrix_compare(step.run, step.picks, step.workload, visit->trials, &confirming.progress, error);
}

bool search_study_summarise(const Results *results, size_t suite, GError **error)
{
    g_autoptr(Outcomes) outcomes = outcomes_read(results, suite, error);
    g_autoptr(Table) executions = outcomes ? executions_table(outcomes) : NULL;
    g_autofree char *name = g_strconcat(table_text(results->suites, suite, "suite"), "-executions.csv", NULL);
    return executions && results_write(results, name, executions, error);
}

bool search_study_run(const StudyRun *run, GError **error)
{
    g_auto(Design) design = {0};
    g_autoptr(Table) benchmarks =
        design_read(&design, run->results, run->row, error) ? benchmarks_read(run->results, design.suite, error) : NULL;
    if (!benchmarks)
        return false;
    g_autoptr(Matrix) picks = matrix_new(run->results, design.suite, BEST_POINT);
    g_autoptr(GPtrArray) left = g_ptr_array_new();
    for (size_t i = 0; i < picks->row_count; i++)
        if (!picks->rows[i].is_finished || benchmarks_find(benchmarks, picks->rows[i].name) < 0)
            g_ptr_array_add(left, &g_array_index(run->suite->workloads, Workload, i));
    const Step shared = {.run = run, .design = &design, .benchmarks = benchmarks, .picks = picks};
    return study_visit(run, left, measure, &shared, error) && matrix_write(run, BEST_POINT, error);
}
