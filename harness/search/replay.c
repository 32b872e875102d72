#include "search/replay.h"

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
