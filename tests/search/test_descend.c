/* The search on a made-up space whose best point is known, and whose estimates point elsewhere. */
#include "search/search.h"
#include "support/support.h"

#include <math.h>

enum { FAMILIES = 4, BUILDS = 5, TILES = 8, POINTS = FAMILIES * BUILDS * TILES };
enum { BEST_FAMILY = 2, BEST_BUILD = 1, BEST_TILE = 5, BEST = (BEST_FAMILY * BUILDS + BEST_BUILD) * TILES + BEST_TILE };

typedef struct {
    Evaluator evaluator;
    GRand *random;
    double noise;
    unsigned executions, budget;
    bool first_family_fails;
} Table;

static double true_seconds(size_t point)
{
    const double tile = (double)(point % TILES) - BEST_TILE;
    return (point / TILES / BUILDS == BEST_FAMILY ? 1 : 1.3) * (point / TILES % BUILDS == BEST_BUILD ? 1 : 1.1) *
           (1 + 0.06 * fabs(tile));
}

static void prepare(Evaluator *self, const size_t *points, size_t count)
{
    (void)self;
    for (size_t p = 0; p < count; p++)
        assert_in_range(points[p], 0, POINTS - 1);
}

static bool execute(Evaluator *self, Execution *execution, double cutoff_seconds, GError **error)
{
    (void)error;
    Table *table = (Table *)self;
    table->executions++;
    const size_t point = execution->point;
    execution->seconds = true_seconds(point) * (1 + table->noise * g_rand_double_range(table->random, -1, 1));
    execution->outcome = execution->seconds > cutoff_seconds ? OUTCOME_CUT : OUTCOME_RAN;
    if (table->first_family_fails && point < (size_t)BUILDS * TILES)
        execution->outcome = OUTCOME_FAILED;
    return true;
}

static double spent(Evaluator *self)
{
    return (double)((Table *)self)->executions / ((Table *)self)->budget;
}

static size_t search(Table *table, guint32 seed)
{
    static double values[POINTS], estimates[POINTS];
    static unsigned families[POINTS], builds[POINTS];
    for (unsigned point = 0; point < POINTS; point++) {
        values[point] = 16U << point % TILES;
        builds[point] = point / TILES;
        families[point] = builds[point] / BUILDS;
        estimates[point] =
            1 + 0.1 * families[point] + 0.01 * (builds[point] % BUILDS) + 0.01 * fabs(point % TILES - 3.0);
    }
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    table->evaluator = (Evaluator){prepare, execute, spent, true};
    table->random = random;
    const Space space = {POINTS, 1, &(Parameter){"size", false}, values, estimates, families, builds, NULL};
    const SearchRequest request = {&space, &table->evaluator, SEARCH_DEFAULTS, &(size_t){3}, .start_count = 1};
    g_autoptr(GArray) history = search_run(search_find("auto", NULL), &request, NULL);
    return search_pick(history);
}

static void it_finds_the_best_point_despite_noise(void **state)
{
    (void)state;
    for (guint32 seed = 1; seed <= 20; seed++)
        assert_int_equal(search(&(Table){.noise = 0.03, .budget = 60}, seed), BEST);
}

static void it_goes_on_when_the_start_fails(void **state)
{
    (void)state;
    assert_int_equal(search(&(Table){.budget = 60, .first_family_fails = true}, 1), BEST);
}

static void it_keeps_to_any_budget(void **state)
{
    (void)state;
    for (unsigned budget = 1; budget < 40; budget++) {
        Table table = {.budget = budget};
        assert_true(true_seconds(search(&table, 1)) <= true_seconds(3));
        assert_in_range(table.executions, 1, budget);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_finds_the_best_point_despite_noise),
        cmocka_unit_test(it_goes_on_when_the_start_fails),
        cmocka_unit_test(it_keeps_to_any_budget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
