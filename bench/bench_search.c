/* How many executions does auto need beside random search, and what does a step of it cost?
 * Usage: bench_search [SPACE.csv...]. Without files, it makes up spaces of several kinds. */
#include "cli/output.h"
#include "search/replay.h"
#include "search/space_file.h"

#include <math.h>

enum { SEEDS = 51, BUDGET = 2000, MOST_PARAMETERS = 16, MOST_LEVELS = 16 };

/* A tenth of a short execution. */
static const double MOST_STEP_SECONDS = 0.5e-3;
static const double LEAST_SAVING = 2;

/* A time is the product of an effect of each parameter, effects of pairs of them, and a point's own luck. */
typedef struct {
    const char *name;
    unsigned parameters, levels;
    bool is_categorical;
    double interaction, roughness; /* the largest such effects, as logarithms */
    double absent, failing;        /* shares of the points */
    bool misleads;                 /* it has estimates, and they are another such space's times */
} Kind;

static const Kind KINDS[] = {
    {"smooth", 5, 7, .roughness = 0.01},
    {"rough", 5, 7, .roughness = 0.15},
    {"entangled", 5, 7, .interaction = 0.6, .roughness = 0.03},
    {"text-valued", 6, 5, true, .interaction = 0.1, .roughness = 0.02},
    {"switches", 14, 2, true, .interaction = 0.1, .roughness = 0.02},
    {"sparse", 7, 6, .interaction = 0.1, .roughness = 0.03, .absent = 0.97},
    {"half failing", 5, 7, .interaction = 0.1, .roughness = 0.03, .failing = 0.5},
    {"wrong estimates", 5, 7, .interaction = 0.1, .roughness = 0.03, .misleads = true},
    {"huge", 6, 9, .interaction = 0.1, .roughness = 0.03},
};

static double made_up_seconds(const Kind *kind, double effects[][MOST_LEVELS], const double *values)
{
    double logarithm = 0;
    double last_offset = 0;
    for (unsigned p = 0; p < kind->parameters; p++) {
        const double offset = (values[p] - 1) / (kind->levels - 1) - effects[p][0];
        logarithm += kind->is_categorical ? 0.4 * effects[p][(int)values[p]] : offset * offset;
        logarithm += kind->interaction * sin(6 * offset) * sin(6 * last_offset);
        last_offset = offset;
    }
    return exp(logarithm);
}

static double *made_up_times(const Kind *kind, const Space *space, GRand *random)
{
    double effects[MOST_PARAMETERS][MOST_LEVELS];
    for (unsigned p = 0; p < MOST_PARAMETERS; p++)
        for (unsigned level = 0; level < MOST_LEVELS; level++)
            effects[p][level] = g_rand_double(random);
    double *seconds = g_new(double, space->points);
    for (size_t point = 0; point < space->points; point++)
        seconds[point] = made_up_seconds(kind, effects, &space->values[point * kind->parameters]) *
                         exp(kind->roughness * g_rand_double(random));
    return seconds;
}

/* Whether it meets the targets. */
static bool measure(Table *table, const char *name, const Space *space, const double *seconds)
{
    const Replay replay = {space, seconds, BUDGET, .slack = REPLAY_TARGET - 1};
    const Search *search = search_find("auto", NULL);
    g_autofree ReplayResult *results = replay_seeds(&replay, search, &SEARCH_DEFAULTS, SEEDS, output_progress(), NULL);
    unsigned misses = 0;
    for (unsigned s = 0; s < SEEDS; s++)
        misses += isinf(results[s].executions_to_target) != 0;

    /* Nothing ends a search for a time below the best. Its first step includes reading the space. */
    g_autoptr(GArray) history =
        replay_run(&(Replay){space, seconds, BUDGET, .slack = -1}, search, &SEARCH_DEFAULTS, NULL);
    const double start_seconds = g_array_index(history, SearchStep, 0).thinking_seconds;
    const double step_seconds =
        (g_array_index(history, SearchStep, history->len - 1).thinking_seconds - start_seconds) / history->len;
    const double median = replay_median(results, SEEDS);
    const double random = (double)replay_random_median(&replay);
    table_add_row(table);
    table_set_text(table, "space", name);
    table_set_integer(table, "points", (gint64)space->points);
    table_set_integer(table, "parameters", space->parameter_count);
    table_set_number(table, "auto", median);
    table_set_integer(table, "seeds_missed", misses);
    table_set_number(table, "random", random);
    table_set_number(table, "start_seconds", start_seconds);
    table_set_number(table, "step_seconds", step_seconds);
    return step_seconds <= MOST_STEP_SECONDS && LEAST_SAVING * median <= random;
}

static bool measure_kind(Table *table, const Kind *kind)
{
    g_assert(kind->parameters > 0);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(double));
    for (size_t number = 0; number < (size_t)pow(kind->levels, kind->parameters); number++) {
        const bool is_absent = g_rand_double(random) < kind->absent;
        for (size_t p = 0, rest = number; p < kind->parameters && !is_absent; p++, rest /= kind->levels)
            g_array_append_vals(values, &(double){(double)(rest % kind->levels + 1)}, 1);
    }
    Parameter parameters[MOST_PARAMETERS];
    for (unsigned p = 0; p < kind->parameters; p++)
        parameters[p] = (Parameter){"parameter", kind->is_categorical};
    Space space = {values->len / kind->parameters, kind->parameters, parameters, .values = (void *)values->data};
    g_autofree double *seconds = made_up_times(kind, &space, random);
    g_autofree double *estimates = kind->misleads ? made_up_times(kind, &space, random) : NULL;
    space.estimates = estimates;
    for (size_t point = 0; point < space.points; point++)
        if (g_rand_double(random) < kind->failing)
            seconds[point] = INFINITY;
    return measure(table, kind->name, &space, seconds);
}

int main(int argc, char **argv)
{
    g_autoptr(Table) table = table_new("space,points,parameters,auto,seeds_missed,random,start_seconds,step_seconds");
    size_t met = 0;
    for (size_t k = 0; argc == 1 && k < G_N_ELEMENTS(KINDS); k++)
        met += measure_kind(table, &KINDS[k]);
    for (int a = 1; a < argc; a++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(SpaceFile) file = space_file_read(argv[a], NULL, &error);
        if (!file)
            return output_finish(output_error(error));
        g_autofree char *name = g_path_get_basename(argv[a]);
        met += measure(table, name, &file->space, file->seconds);
    }
    output_print("Median executions to within 5%% of the best, over %d seeds with a budget of %d\n", SEEDS, BUDGET);
    output_table(table, false);
    const bool is_met = met == table_row_count(table);
    output_print("Target: half of random search's executions, at most %g ms a step: %s on %zu of %zu\n",
                 1e3 * MOST_STEP_SECONDS, is_met ? "met" : "MISSED, met only", met, table_row_count(table));
    return output_finish(is_met ? STATUS_DONE : STATUS_FAILED);
}
