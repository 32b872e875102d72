#include "study/search/benchmark.h"

#include "search/replay.h"
#include "stats/summary.h"
#include "study/search/study.h"
#include "table/csv.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <string.h>

enum { ERRORS = 4093 }; /* a prime, so that all of a time's bits choose among them */

typedef struct Luck {
    double errors[ERRORS];        /* factors */
    unsigned shifts[1 + REDRAWS]; /* where each draw starts among them */
    unsigned seeds[];             /* [draw * Design.seeds + i] */
} Luck;

static Luck *luck_new(const Benchmark *benchmark)
{
    const unsigned seeds = benchmark->design->seeds;
    g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(benchmark->name));
    Luck *luck = g_malloc(sizeof(Luck) + sizeof(unsigned) * (1 + REDRAWS) * seeds);
    for (size_t i = 0; i < ERRORS; i++)
        luck->errors[i] = exp(benchmark->noise * gsl_cdf_ugaussian_Pinv(g_rand_double_range(random, 1e-9, 1)));
    for (unsigned draw = 0; draw <= REDRAWS; draw++) {
        luck->shifts[draw] = (unsigned)g_rand_int_range(random, 0, ERRORS);
        for (unsigned i = 0; i < seeds; i++)
            luck->seeds[draw * seeds + i] = draw == 0 ? i : (unsigned)g_rand_int_range(random, 0, (gint32)seeds);
    }
    return luck;
}

/* A point is known by its time, so that within a draw every search that finds it sees the same error. */
static double drawn_seconds(const Benchmark *benchmark, unsigned draw, double seconds)
{
    guint64 bits;
    memcpy(&bits, &seconds, sizeof bits);
    return draw == 0 ? seconds : seconds * benchmark->luck->errors[(bits + benchmark->luck->shifts[draw]) % ERRORS];
}

static int by_seed_and_executions(const void *left, const void *right)
{
    const Find *a = left, *b = right;
    if (a->seed != b->seed)
        return a->seed > b->seed ? 1 : -1;
    return (a->executions > b->executions) - (a->executions < b->executions);
}

/* Seeds that found nothing come last. NULL if the finds are of more seeds than that. */
static guint *seed_starts(GArray *finds, unsigned seeds)
{
    g_array_sort(finds, by_seed_and_executions);
    g_autoptr(GArray) starts = g_array_new(false, false, sizeof(guint));
    for (guint i = 0; i < finds->len; i++)
        if (i == 0 || g_array_index(finds, Find, i).seed != g_array_index(finds, Find, i - 1).seed)
            g_array_append_val(starts, i);
    if (starts->len > seeds)
        return NULL;
    while (starts->len <= seeds)
        g_array_append_val(starts, finds->len);
    return g_array_steal(starts, NULL);
}

bool benchmark_read(Benchmark *benchmark, const char *path, GError **error)
{
    const Design *design = benchmark->design;
    benchmark->luck = luck_new(benchmark);
    for (size_t i = 0; i < design->search_count; i++)
        benchmark->finds[i] = g_array_new(false, false, sizeof(Find));
    g_autoptr(Table) rows = table_read(path, REPLAY_COLUMNS, error);
    if (!rows || !table_check_numbers(rows, path, REPLAY_NUMBERS, error))
        return false;
    for (size_t row = 0; row < table_row_count(rows); row++) {
        const int search = design_search(design, table_text(rows, row, "strategy"));
        const Find find = {.seed = table_number(rows, row, "seed"),
                           .executions = table_number(rows, row, "executions"),
                           .spent_seconds = table_number(rows, row, "spent_seconds"),
                           .seconds = table_number(rows, row, "seconds")};
        if (search < 0 || !isfinite(find.seed + find.executions + find.spent_seconds + find.seconds) ||
            find.executions < 1)
            return fail_at(error, path, table_line(rows, row),
                           "the row lacks a number, or a strategy of the suite; restore the file");
        g_array_append_val(benchmark->finds[search], find);
    }
    for (size_t i = 0; i < design->search_count; i++)
        if (!(benchmark->starts[i] = seed_starts(benchmark->finds[i], design->seeds)))
            return fail_at(error, path, 1, "%s has more seeds here than the %u of suites.csv; restore the files",
                           design->searches[i]->name, design->seeds);
    return true;
}

void benchmark_clear(void *data)
{
    Benchmark *benchmark = data;
    for (size_t i = 0; i < SEARCH_COUNT; i++) {
        g_clear_pointer(&benchmark->finds[i], g_array_unref);
        g_free(benchmark->starts[i]);
    }
    g_free(benchmark->luck);
}

/* Of the draw's replay at this place; NULL if it never got there. */
static const Find *first_within(const Benchmark *benchmark, unsigned draw, size_t search, unsigned place,
                                double goal_seconds)
{
    const guint *start = benchmark->starts[search] + benchmark->luck->seeds[draw * benchmark->design->seeds + place];
    for (guint i = start[0]; i < start[1]; i++) {
        const Find *find = &g_array_index(benchmark->finds[search], Find, i);
        if (drawn_seconds(benchmark, draw, find->seconds) <= goal_seconds)
            return find;
    }
    return NULL;
}

static double level_seconds(const Benchmark *benchmark, unsigned draw, double level)
{
    const double original = drawn_seconds(benchmark, draw, benchmark->original_seconds);
    const double best = drawn_seconds(benchmark, draw, benchmark->best_seconds);
    return fmax(original / (1 + level * (original / best - 1)), (1 + benchmark->design->tie) * best) * (1 + 1e-12);
}

/* The first cost that covers this one, or their count. */
static size_t cost_place(const CurveRequest *request, double cost)
{
    size_t low = 0, high = request->cost_count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (request->costs[middle] < cost)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

double *benchmark_curve(const Benchmark *benchmark, unsigned draw, const CurveRequest *request)
{
    double *curve = g_new0(double, request->cost_count + 1);
    for (size_t level = 0; level < request->level_count; level++) {
        const double goal_seconds = level_seconds(benchmark, draw, request->levels[level]);
        for (unsigned place = 0; place < benchmark->design->seeds; place++) {
            const Find *find = first_within(benchmark, draw, request->search, place, goal_seconds);
            if (find)
                curve[cost_place(request, request->by_seconds ? find->spent_seconds : find->executions)]++;
        }
    }
    double reached = 0;
    for (size_t at = 0; at < request->cost_count; at++) {
        reached += curve[at];
        curve[at] = reached / benchmark->design->seeds / (double)request->level_count;
    }
    return curve;
}

double benchmark_executions(const Benchmark *benchmark, unsigned draw, size_t search)
{
    const Design *design = benchmark->design;
    const double goal_seconds = REPLAY_TARGET * drawn_seconds(benchmark, draw, benchmark->best_seconds);
    g_autofree double *executions = g_new(double, design->seeds);
    for (unsigned place = 0; place < design->seeds; place++) {
        const Find *find = first_within(benchmark, draw, search, place, goal_seconds);
        executions[place] = find ? find->executions : design->budget + 1.0;
    }
    return stats_median(executions, design->seeds);
}

bool benchmark_is_missed(const Benchmark *benchmark, size_t search)
{
    return benchmark_executions(benchmark, 0, search) > (double)design_longest_search(benchmark->design);
}

bool benchmark_is_in(const Benchmark *benchmark, const char *group)
{
    return g_str_equal(group, "all") || g_str_equal(group, benchmark->group);
}
