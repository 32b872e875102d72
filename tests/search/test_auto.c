/* auto on made-up spaces whose best point is known. */
#include "support/simulated_clock.h"
#include "support/support.h"

#include <math.h>

enum { SEEDS = 9 };

/* Like a band's candidates, with estimates that point elsewhere than at the best. */
enum { FAMILIES = 4, BUILDS = 5, TILES = 8, POINTS = FAMILIES * BUILDS * TILES, START = 3 };
enum { BEST_FAMILY = 2, BEST_BUILD = 1, BEST_TILE = 5, BEST = (BEST_FAMILY * BUILDS + BEST_BUILD) * TILES + BEST_TILE };

typedef struct {
    double values[POINTS][2], estimates[POINTS], seconds[POINTS];
    unsigned families[POINTS], builds[POINTS];
    Space space;
} Candidates;

static Candidates *candidates_new(void)
{
    static const Parameter parameters[] = {{.name = "rows"}, {.name = "size"}};
    Candidates *made = g_new(Candidates, 1);
    for (unsigned point = 0; point < POINTS; point++) {
        const unsigned family = point / TILES / BUILDS;
        const unsigned rows = point / TILES % BUILDS;
        const double tile = point % TILES;
        made->values[point][0] = rows + 1;
        made->values[point][1] = exp2(4 + tile);
        made->builds[point] = point / TILES;
        made->families[point] = family;
        made->estimates[point] = 1 + 0.1 * family + 0.01 * rows + 0.01 * fabs(tile - (double)START);
        made->seconds[point] = 0.005 * (family == BEST_FAMILY ? 1 : 1.3) * (rows == BEST_BUILD ? 1 : 1.1) *
                               (1 + 0.06 * fabs(tile - (double)BEST_TILE));
    }
    made->space = (Space){POINTS, 2, parameters, made->values[0], made->estimates, made->families, made->builds, NULL};
    return made;
}

static SearchRequest from_start(const Candidates *candidates, guint32 seed)
{
    static const size_t start = START;
    return (SearchRequest){&candidates->space, .settings.seed = seed, .starts = &start, .start_count = 1};
}

/* Every combination of `levels` values of each parameter, with a time that grows with the distance from the best. The
 * first parameter is a label, whose best value lies between two bad ones. */
typedef struct {
    Space space;
    Parameter parameters[8];
    double *values, *seconds;
} Grid;

static void grid_free(Grid *grid)
{
    g_free(grid->values);
    g_free(grid->seconds);
    g_free(grid);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grid, grid_free)

static Grid *grid_new(unsigned parameters, unsigned levels)
{
    Grid *grid = g_new0(Grid, 1);
    const size_t points = (size_t)pow(levels, parameters);
    grid->values = g_new(double, parameters *points);
    grid->seconds = g_new(double, points);
    for (unsigned p = 0; p < parameters; p++)
        grid->parameters[p] = (Parameter){"p", .is_categorical = p == 0};
    for (size_t point = 0; point < points; point++) {
        grid->seconds[point] = 1;
        for (size_t p = 0, rest = point; p < parameters; p++, rest /= levels) {
            const double offset = (double)(rest % levels) - (double)((2 * p + 1) % levels);
            grid->values[point * parameters + p] = exp2((double)(rest % levels));
            grid->seconds[point] *= 1 + (p == 0 ? 0.3 * (offset != 0) : 0.03 * offset * offset);
        }
    }
    grid->space = (Space){points, parameters, grid->parameters, .values = grid->values};
    return grid;
}

static GArray *search_grid(const Grid *grid, unsigned budget, guint32 seed)
{
    return simulated_search("auto", (SimulatedClock){.seconds = grid->seconds, .budget = budget},
                            (SearchRequest){&grid->space, .settings.seed = seed});
}

static unsigned seeds_on_target(const Grid *grid, unsigned budget)
{
    unsigned count = 0;
    for (guint32 seed = 1; seed <= SEEDS; seed++) {
        g_autoptr(GArray) history = search_grid(grid, budget, seed);
        count += grid->seconds[search_pick(history)] <= 1.05;
    }
    return count;
}

static void assert_no_repeats(const GArray *history)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (unsigned step = 0; step < history->len; step++)
        assert_true(g_hash_table_add(seen, GSIZE_TO_POINTER(execution_at(history, step)->point)));
}

/* 9 of 32,768 points are on target, so that random search would need 2,400 executions. */
static void it_learns_a_large_table_without_models(G_GNUC_UNUSED void **state)
{
    g_autoptr(Grid) grid = grid_new(5, 8);
    assert_in_range(seeds_on_target(grid, 70), SEEDS - 2, SEEDS);
}

static void it_finds_the_best_among_failures(G_GNUC_UNUSED void **state)
{
    g_autoptr(Grid) grid = grid_new(4, 6);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t point = 0; point < grid->space.points; point++)
        if (grid->seconds[point] > 1.05 && (space_value(&grid->space, point, 1) > 8 || g_rand_double(random) < 0.2))
            grid->seconds[point] = INFINITY;
    assert_in_range(seeds_on_target(grid, 60), SEEDS - 2, SEEDS);
}

static void it_picks_the_best_despite_noise_and_wrong_estimates(G_GNUC_UNUSED void **state)
{
    g_autofree Candidates *candidates = candidates_new();
    const SimulatedClock clock = {.seconds = candidates->seconds, .budget = 80, .noise = 0.03};
    unsigned found = 0;
    for (guint32 seed = 1; seed <= SEEDS; seed++) {
        g_autoptr(GArray) history = simulated_search("auto", clock, from_start(candidates, seed));
        found += search_pick(history) == BEST;
    }
    assert_in_range(found, SEEDS - 1, SEEDS);
}

static void it_begins_where_the_estimates_point(G_GNUC_UNUSED void **state)
{
    g_autoptr(Grid) grid = grid_new(4, 8);
    grid->space.estimates = grid->seconds;
    assert_int_equal(seeds_on_target(grid, 2), SEEDS);
}

static void a_lucky_run_does_not_win(G_GNUC_UNUSED void **state)
{
    g_autoptr(Grid) grid = grid_new(1, 4);
    const Execution past[] = {{0, OUTCOME_RAN, 0.97}};
    g_autoptr(GArray) history =
        simulated_search("auto", (SimulatedClock){.seconds = grid->seconds, .budget = 40, .noise = 0.01},
                         (SearchRequest){&grid->space, .past = past, .past_count = 1});
    assert_int_equal(search_pick(history), 1);
}

static void it_cuts_hopeless_runs_short_and_no_others(G_GNUC_UNUSED void **state)
{
    g_autoptr(Grid) grid = grid_new(4, 8);
    g_autoptr(GArray) history = search_grid(grid, 40, 1);
    unsigned cuts = 0;
    for (unsigned step = 1; step < history->len; step++) {
        const Execution *execution = execution_at(history, step);
        const double lag =
            grid->seconds[execution->point] / g_array_index(history, SearchStep, step - 1).incumbent_seconds;
        assert_true(execution->outcome == OUTCOME_CUT ? lag > 1.3 : lag < 2);
        cuts += execution->outcome == OUTCOME_CUT;
    }
    assert_true(cuts > 0);
}

static void it_goes_on_when_the_start_and_its_family_fail(G_GNUC_UNUSED void **state)
{
    g_autofree Candidates *candidates = candidates_new();
    for (unsigned point = 0; point < BUILDS * TILES; point++)
        candidates->seconds[point] = INFINITY;
    g_autoptr(GArray) history = simulated_search("auto", (SimulatedClock){.seconds = candidates->seconds, .budget = 60},
                                                 from_start(candidates, 1));
    assert_int_equal(search_pick(history), BEST);
}

static void it_keeps_to_any_budget(G_GNUC_UNUSED void **state)
{
    g_autofree Candidates *candidates = candidates_new();
    for (unsigned budget = 1; budget < 16; budget++) {
        const SimulatedClock clock = {.seconds = candidates->seconds, .budget = budget, .noise = 0.001};
        g_autoptr(GArray) history = simulated_search("auto", clock, from_start(candidates, 1));
        assert_in_range(history->len, 1, budget);
        assert_true(candidates->seconds[search_pick(history)] <= candidates->seconds[START]);
    }
}

static void it_exhausts_a_small_space_whatever_the_times(G_GNUC_UNUSED void **state)
{
    static const double times[][2] = {{1, 1}, {INFINITY, INFINITY}, {1e-300, 1e300}, {INFINITY, 2}};
    for (size_t t = 0; t < G_N_ELEMENTS(times); t++)
        for (unsigned levels = 1; levels <= 13; levels += 6) {
            g_autoptr(Grid) grid = grid_new(2, levels);
            for (size_t point = 0; point < grid->space.points; point++)
                grid->seconds[point] = times[t][point % 2];
            g_autoptr(GArray) history = search_grid(grid, 1000, 1);
            assert_int_equal(history->len, grid->space.points);
            assert_no_repeats(history);
        }
}

static void a_seed_repeats_its_search(G_GNUC_UNUSED void **state)
{
    g_autoptr(Grid) grid = grid_new(4, 8);
    g_autoptr(GArray) first = search_grid(grid, 20, 7);
    g_autoptr(GArray) again = search_grid(grid, 20, 7);
    g_autoptr(GArray) other = search_grid(grid, 20, 8);
    unsigned alike = 0;
    for (unsigned step = 0; step < 20; step++) {
        assert_int_equal(execution_at(first, step)->point, execution_at(again, step)->point);
        alike += execution_at(first, step)->point == execution_at(other, step)->point;
    }
    assert_true(alike < 10);
}

static void it_resumes_with_what_it_had_learnt(G_GNUC_UNUSED void **state)
{
    g_autoptr(Grid) grid = grid_new(4, 8);
    g_autoptr(GArray) history =
        simulated_search_resumed("auto", (SimulatedClock){.seconds = grid->seconds, .budget = 60},
                                 (SearchRequest){&grid->space, .settings.seed = 1}, 55);
    assert_int_equal(history->len, 60);
    assert_no_repeats(history);
    assert_true(grid->seconds[search_pick(history)] <= 1.05);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_learns_a_large_table_without_models),
        cmocka_unit_test(it_finds_the_best_among_failures),
        cmocka_unit_test(it_picks_the_best_despite_noise_and_wrong_estimates),
        cmocka_unit_test(it_begins_where_the_estimates_point),
        cmocka_unit_test(a_lucky_run_does_not_win),
        cmocka_unit_test(it_cuts_hopeless_runs_short_and_no_others),
        cmocka_unit_test(it_goes_on_when_the_start_and_its_family_fail),
        cmocka_unit_test(it_keeps_to_any_budget),
        cmocka_unit_test(it_exhausts_a_small_space_whatever_the_times),
        cmocka_unit_test(a_seed_repeats_its_search),
        cmocka_unit_test(it_resumes_with_what_it_had_learnt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
