#include "search/replay.h"

#include "base/process.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

typedef struct {
    Evaluator evaluator;
    const Replay *replay;
    double goal_seconds;
    unsigned executions;
    bool is_done;
} Lookup;

static bool execute(Evaluator *self, Execution *execution, G_GNUC_UNUSED double cutoff_seconds,
                    G_GNUC_UNUSED GError **error)
{
    Lookup *lookup = (Lookup *)self;
    execution->seconds = lookup->replay->seconds[execution->point];
    execution->outcome = isfinite(execution->seconds) ? OUTCOME_RAN : OUTCOME_FAILED;
    lookup->executions++;
    lookup->is_done |= execution->outcome == OUTCOME_RAN && execution->seconds <= lookup->goal_seconds;
    return true;
}

static double spent(Evaluator *self)
{
    const Lookup *lookup = (Lookup *)self;
    return lookup->is_done ? 1 : (double)lookup->executions / lookup->replay->budget;
}

GArray *replay_run(const Replay *replay, const Search *search, const SearchSettings *settings, GError **error)
{
    Lookup lookup = {.evaluator = {.execute = execute, .spent = spent},
                     .replay = replay,
                     .goal_seconds = (1 + replay->slack) * replay_best_seconds(replay)};
    const SearchRequest request = {.space = replay->space, .evaluator = &lookup.evaluator, .settings = *settings};
    return search_run(search, &request, error);
}

double replay_best_seconds(const Replay *replay)
{
    double best = INFINITY;
    for (size_t point = 0; point < replay->space->points; point++)
        if (replay->seconds[point] < best)
            best = replay->seconds[point];
    return best;
}

double replay_executions_to(const GArray *history, double seconds)
{
    for (unsigned step = 0; step < history->len; step++)
        if (g_array_index(history, SearchStep, step).incumbent != NO_POINT &&
            g_array_index(history, SearchStep, step).incumbent_seconds <= seconds)
            return step + 1;
    return INFINITY;
}

typedef struct {
    const Replay *replay;
    const Search *search;
    SearchSettings settings;
    double target_seconds;
    ReplayResult *results;
} Seeds;

static void replay_seed(size_t index, void *data)
{
    const Seeds *seeds = data;
    SearchSettings settings = seeds->settings;
    settings.seed += (guint32)index;
    g_autoptr(GArray) history = replay_run(seeds->replay, seeds->search, &settings, NULL);
    const SearchStep last = history->len > 0 ? g_array_index(history, SearchStep, history->len - 1)
                                             : (SearchStep){.incumbent_seconds = INFINITY};
    seeds->results[index] = (ReplayResult){replay_executions_to(history, seeds->target_seconds), last.incumbent_seconds,
                                           history->len, last.thinking_seconds};
}

ReplayResult *replay_seeds(const Replay *replay, const Search *search, const SearchSettings *settings, unsigned seeds,
                           Progress *progress, GError **error)
{
    if (!search_check(search, replay->space, error))
        return NULL;
    Seeds job = {replay, search, *settings, REPLAY_TARGET * replay_best_seconds(replay), g_new(ReplayResult, seeds)};
    process_parallel(seeds, replay_seed, &job, progress, "replaying");
    return job.results;
}

double replay_median(const ReplayResult *results, unsigned seeds)
{
    g_autofree double *executions = g_new(double, seeds);
    for (unsigned s = 0; s < seeds; s++)
        executions[s] = results[s].executions_to_target;
    gsl_sort(executions, 1, seeds);
    return (executions[(seeds - 1) / 2] + executions[seeds / 2]) / 2;
}

double *replay_random_chances(const Replay *replay, size_t executions)
{
    const double target_seconds = REPLAY_TARGET * replay_best_seconds(replay);
    double on_target = 0;
    for (size_t point = 0; point < replay->space->points; point++)
        on_target += replay->seconds[point] <= target_seconds;
    double *chances = g_new(double, executions);
    double all_missed = 1;
    for (size_t done = 0; done < executions; done++) {
        all_missed *= 1 - on_target / fmax(on_target, (double)replay->space->points - (double)done);
        chances[done] = 1 - all_missed;
    }
    return chances;
}

size_t replay_random_median(const Replay *replay)
{
    g_autofree double *chances = replay_random_chances(replay, replay->space->points);
    size_t executions = 1;
    while (executions < replay->space->points && chances[executions - 1] < 0.5)
        executions++;
    return executions;
}
