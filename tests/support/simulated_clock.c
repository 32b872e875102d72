#include "support/simulated_clock.h"

#include "support/support.h"

#include <math.h>

static bool execute(Evaluator *self, Execution *execution, double cutoff_seconds, G_GNUC_UNUSED GError **error)
{
    SimulatedClock *clock = (SimulatedClock *)self;
    clock->executions++;
    execution->seconds =
        clock->seconds[execution->point] * (1 + clock->noise * g_rand_double_range(clock->random, -1, 1));
    execution->outcome = execution->seconds > cutoff_seconds ? OUTCOME_CUT : OUTCOME_RAN;
    if (isinf(execution->seconds))
        execution->outcome = OUTCOME_FAILED;
    return true;
}

static double spent(Evaluator *self)
{
    const SimulatedClock *clock = (SimulatedClock *)self;
    return (double)clock->executions / clock->budget;
}

GArray *simulated_search(const char *name, SimulatedClock clock, SearchRequest request)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(request.settings.seed);
    clock.evaluator = (Evaluator){.execute = execute, .spent = spent, .is_noisy = clock.noise > 0};
    clock.executions = (unsigned)request.past_count;
    clock.random = random;
    request.evaluator = &clock.evaluator;
    g_autoptr(GError) error = NULL;
    GArray *history = search_run(search_find(name, NULL), &request, &error);
    assert_no_error(error);
    return history;
}

GArray *simulated_search_resumed(const char *name, SimulatedClock clock, SearchRequest request, unsigned interruptions)
{
    g_autofree Execution *past = g_new(Execution, interruptions);
    request.past = past;
    for (unsigned step = 0; step < interruptions; step++) {
        SimulatedClock sitting = clock;
        sitting.budget = step + 1;
        g_autoptr(GArray) history = simulated_search(name, sitting, request);
        if (history->len <= step)
            break;
        past[request.past_count++] = *execution_at(history, step);
    }
    return simulated_search(name, clock, request);
}

const Execution *execution_at(const GArray *history, unsigned step)
{
    assert_true(step < history->len);
    return &g_array_index(history, SearchStep, step).execution;
}
