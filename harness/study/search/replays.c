#include "study/search/replays.h"

#include "base/process.h"
#include "search/replay.h"
#include "study/search/study.h"

#include <math.h>

Table *space_table(const Design *design, const Survey *survey, Tiled *tiled, ModelCosts *costs, Progress *progress)
{
    Table *table = table_new(SPACE_COLUMNS);
    const double points = (double)design->points;
    *costs = (ModelCosts){0};
    for (size_t point = 0; point < design->points; point++) {
        progress_update(progress, "asking the models", (double)point / points);
        const unsigned tile = design_tile(design, point), unroll = design_unroll(design, point);
        const double start = clock_seconds();
        const double hit_rate = tiled_hit_rate(tiled, tile, unroll);
        const double after_hit_rate = clock_seconds();
        const double working_set_share = tiled_working_set_share(tiled, tile, unroll);
        const double after_working_set = clock_seconds();
        const double estimate = tiled_estimate(tiled, tile, unroll);
        costs->estimate_seconds += (clock_seconds() - after_working_set) / points;
        costs->working_set_seconds += (after_working_set - after_hit_rate) / points;
        costs->hit_rate_seconds += (after_hit_rate - start) / points;

        table_add_row(table);
        table_set_integer(table, "tile", tile);
        table_set_integer(table, "unroll", unroll);
        table_set_number(table, "seconds", isfinite(survey->seconds[point]) ? survey->seconds[point] : NAN);
        table_set_number(table, "hit_rate", hit_rate);
        table_set_number(table, "working_set_share", working_set_share);
        table_set_number(table, "estimate", estimate);
    }
    return table;
}

/* The file has the points in an order of its own. */
static size_t point_of_design(const Replays *replays, size_t point)
{
    const Space *space = &replays->file->space;
    return design_point(replays->design, space_value(space, point, (unsigned)space_parameter(space, PARAMETER_TILE)),
                        space_value(space, point, (unsigned)space_parameter(space, PARAMETER_UNROLL)));
}

static GArray *replay(const Replays *replays, const Search *search, guint32 seed, unsigned budget, double slack,
                      GError **error)
{
    if (!replays->file)
        return g_array_new(false, false, sizeof(SearchStep));
    SearchSettings settings = replays->design->settings;
    settings.seed = seed;
    const Replay request = {
        .space = &replays->file->space, .seconds = replays->file->seconds, .budget = budget, .slack = slack};
    return replay_run(&request, search, &settings, error);
}

bool replays_pick(const Replays *replays, const Search *search, guint32 seed, size_t *pick, GError **error)
{
    g_autoptr(GArray) history = replay(replays, search, seed, replays->design->confirm_after, 0, error);
    *pick = history && search_pick(history) != NO_POINT ? point_of_design(replays, search_pick(history)) : NO_POINT;
    return history != NULL;
}

typedef struct {
    const Replays *replays;
    const Search *search;
    guint32 seed;
    Table *rows;
    GError *error;
} Job;

/* Only `auto` reads the estimates, and it reads them all. */
static double model_seconds(const Job *job, const SearchStep *step)
{
    const ModelCosts *costs = &job->replays->costs;
    const size_t estimates = is_of_paper(job->search) ? 0 : job->replays->design->points;
    return (double)step->hit_rates * costs->hit_rate_seconds + (double)step->working_sets * costs->working_set_seconds +
           (double)estimates * costs->estimate_seconds + step->thinking_seconds;
}

static void run_job(size_t index, void *data)
{
    Job *job = (Job *)data + index;
    const Design *design = job->replays->design;
    const double slack = fmin(design->tie, REPLAY_TARGET - 1);
    g_autoptr(GArray) history = replay(job->replays, job->search, job->seed, design->budget, slack, &job->error);
    job->rows = table_new(REPLAY_COLUMNS);
    double executing_seconds = 0, best_seconds = INFINITY;
    for (guint i = 0; history && i < history->len; i++) {
        const SearchStep *step = &g_array_index(history, SearchStep, i);
        executing_seconds += job->replays->survey->wall_seconds[point_of_design(job->replays, step->execution.point)];
        if (step->incumbent_seconds >= best_seconds)
            continue;
        best_seconds = step->incumbent_seconds;
        table_add_row(job->rows);
        table_set_text(job->rows, "strategy", job->search->name);
        table_set_integer(job->rows, "seed", job->seed);
        table_set_integer(job->rows, "executions", i + 1);
        table_set_number(job->rows, "seconds", best_seconds);
        table_set_format(job->rows, "spent_seconds", "%.3g", executing_seconds + model_seconds(job, step));
        table_set_format(job->rows, "model_seconds", "%.3g", model_seconds(job, step));
    }
}

Table *replays_table(const Replays *replays, guint32 first_seed, Progress *progress, GError **error)
{
    const Design *design = replays->design;
    const size_t count = design->search_count * design->seeds;
    g_autofree Job *jobs = g_new(Job, count);
    for (size_t i = 0; i < count; i++)
        jobs[i] =
            (Job){replays, design->searches[i / design->seeds], .seed = first_seed + (guint32)(i % design->seeds)};
    process_parallel(count, run_job, jobs, progress, "replaying the searches");

    Table *table = table_new(REPLAY_COLUMNS);
    for (Job *job = jobs; job < jobs + count; job++) {
        if (job->error && table) {
            g_propagate_error(error, g_steal_pointer(&job->error));
            g_clear_pointer(&table, table_free);
        }
        for (size_t row = 0; table && row < table_row_count(job->rows); row++)
            table_copy_row(table, job->rows, row);
        table_free(job->rows);
        g_clear_error(&job->error);
    }
    return table;
}
