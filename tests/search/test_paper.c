/* The paper's six on a space small enough to work by hand. */
#include "support/simulated_clock.h"
#include "support/support.h"

#include <math.h>

/* A point is named by a letter: tiles of 10, 20, 30 and 40 are a to d with unroll 1, and e to h with unroll 2. */
enum { POINTS = 8, SEEDS = 20 };
static const double VALUES[] = {10, 1, 20, 1, 30, 1, 40, 1, 10, 2, 20, 2, 30, 2, 40, 2};
static const double SECONDS[POINTS] = {8, 3, 5, 7, 6, 1, 2, 4};
static const double HIT_RATES[POINTS] = {0.90, 0.96, 0.98, 0.97, 0.91, 0.95, 0.93, 0.80};
static const double WORKING_SETS[POINTS] = {0.1, 0.4, 0.5, 0.9, 0.2, 0.45, 0.51, 1.0};

static double hit_rate(G_GNUC_UNUSED Models *self, size_t point)
{
    return HIT_RATES[point];
}

static double working_set_share(G_GNUC_UNUSED Models *self, size_t point)
{
    return WORKING_SETS[point];
}

static Models models = {hit_rate, working_set_share};
static const Parameter PARAMETERS[] = {{.name = PARAMETER_TILE}, {.name = PARAMETER_UNROLL}};
static const Space SPACE = {POINTS, 2, PARAMETERS, VALUES, .models = &models};
static const SimulatedClock CLOCK = {.seconds = SECONDS, .budget = 100};

static SearchRequest request_with(guint32 seed)
{
    SearchRequest request = {&SPACE, .settings = SEARCH_DEFAULTS};
    request.settings.seed = seed;
    return request;
}

/* Takes the history. */
static char *spell(GArray *history)
{
    char *letters = g_new0(char, history->len + 1);
    for (unsigned step = 0; step < history->len; step++)
        letters[step] = (char)('a' + execution_at(history, step)->point);
    g_array_unref(history);
    return letters;
}

static void assert_order(const char *name, SearchRequest request, const char *expected)
{
    g_autofree char *order = spell(simulated_search(name, CLOCK, request));
    assert_string_equal(order, expected);
}

static void the_ranking_strategies_follow_their_models(G_GNUC_UNUSED void **state)
{
    for (guint32 seed = 1; seed <= SEEDS; seed++) {
        assert_order("mod-cs1", request_with(seed), "cdbfgeah");
        assert_order("mod-cs2", request_with(seed), "cfdgbeah");
        assert_order("mod-cm", request_with(seed), "cfbea");
    }
    SearchRequest request = request_with(1);
    request.settings.gamma = 0.95;
    assert_order("mod-cm", request, "dgcfbea");
}

static void eo_executes_each_point_once_and_any_may_come_first(G_GNUC_UNUSED void **state)
{
    unsigned firsts[POINTS] = {0};
    for (guint32 seed = 1; seed <= 100 * POINTS; seed++) {
        g_autofree char *order = spell(simulated_search("eo", CLOCK, request_with(seed)));
        assert_int_equal(strlen(order), POINTS);
        assert_int_equal(strspn("abcdefgh", order), POINTS);
        firsts[order[0] - 'a']++;
    }
    for (unsigned point = 0; point < POINTS; point++)
        assert_in_range(firsts[point], 65, 135);
}

static void exec_cm_keeps_of_eos_order_the_working_sets_from_beta_to_gamma(G_GNUC_UNUSED void **state)
{
    for (guint32 seed = 1; seed <= SEEDS; seed++) {
        g_autofree char *order = spell(simulated_search("eo", CLOCK, request_with(seed)));
        g_autoptr(GString) expected = g_string_new(NULL);
        for (const char *letter = order; *letter; letter++)
            if (strchr("bcf", *letter))
                g_string_append_c(expected, *letter);
        assert_order("exec-cm", request_with(seed), expected->str);
    }
}

static void exec_cs_keeps_of_eos_order_the_rivals_of_the_fastest_so_far(G_GNUC_UNUSED void **state)
{
    /* For each point, those whose hit rate is at least 97.5% of its own. */
    static const char *const rivals[POINTS] = {"bcdefg", "cdf", "bd", "bcf", "abcdfg", "bcdg", "bcdef", "abcdefg"};
    for (guint32 seed = 1; seed <= SEEDS; seed++) {
        g_autofree char *order = spell(simulated_search("eo", CLOCK, request_with(seed)));
        g_autoptr(GString) expected = g_string_new_len(order, 1);
        int fastest = order[0] - 'a';
        for (const char *letter = order + 1; *letter; letter++)
            if (strchr(rivals[fastest], *letter)) {
                g_string_append_c(expected, *letter);
                fastest = SECONDS[*letter - 'a'] < SECONDS[fastest] ? *letter - 'a' : fastest;
            }
        SearchRequest request = request_with(seed);
        request.settings.alpha = 0.975;
        assert_order("exec-cs", request, expected->str);
    }
}

static void a_filter_that_admits_nothing_picks_nothing(G_GNUC_UNUSED void **state)
{
    SearchRequest request = request_with(1);
    request.settings.beta = 0.6;
    request.settings.gamma = 0.7;
    g_autoptr(GArray) history = simulated_search("exec-cm", CLOCK, request);
    assert_int_equal(history->len, 0);
    assert_int_equal(search_pick(history), NO_POINT);
}

static void the_pick_is_the_fastest_within_the_budget_that_did_not_fail(G_GNUC_UNUSED void **state)
{
    const double seconds[POINTS] = {8, INFINITY, 5, 4, 6, 1, 2, 4};
    g_autoptr(GArray) history =
        simulated_search("mod-cs1", (SimulatedClock){.seconds = seconds, .budget = 3}, request_with(1));
    assert_int_equal(history->len, 3);
    assert_int_equal(execution_at(history, 2)->outcome, OUTCOME_FAILED);
    assert_int_equal(search_pick(history), 'd' - 'a');
    assert_int_equal(g_array_index(history, SearchStep, 2).hit_rates, POINTS);
    assert_int_equal(g_array_index(history, SearchStep, 2).working_sets, 0);
}

static void interruptions_change_nothing(G_GNUC_UNUSED void **state)
{
    for (const Search *search = SEARCHES; search < SEARCHES + PAPER_SEARCH_COUNT; search++)
        for (guint32 seed = 1; seed <= SEEDS; seed++) {
            g_autofree char *order =
                spell(simulated_search_resumed(search->name, CLOCK, request_with(seed), seed % POINTS));
            assert_order(search->name, request_with(seed), order);
        }
}

static void shares_are_read_as_fractions_or_percentages(G_GNUC_UNUSED void **state)
{
    SearchSettings settings = SEARCH_DEFAULTS;
    assert_true(search_settings_read(&settings, "99 %", NULL, "0.75", NULL));
    assert_near(settings.alpha, 0.99, 1e-12);
    assert_near(settings.beta, 0.4, 0);
    assert_near(settings.gamma, 0.75, 0);
    static const char *const refused[][4] = {{"99", NULL, NULL, "alpha is '99'"},
                                             {NULL, "nan", NULL, "beta is 'nan'"},
                                             {NULL, NULL, "0,5", "gamma is '0,5'"},
                                             {NULL, "0.6", "0.3", "no working set lies between"}};
    for (size_t r = 0; r < G_N_ELEMENTS(refused); r++) {
        g_autoptr(GError) error = NULL;
        settings = SEARCH_DEFAULTS;
        assert_false(search_settings_read(&settings, refused[r][0], refused[r][1], refused[r][2], &error));
        assert_error(error, ERROR_INPUT, refused[r][3]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_ranking_strategies_follow_their_models),
        cmocka_unit_test(eo_executes_each_point_once_and_any_may_come_first),
        cmocka_unit_test(exec_cm_keeps_of_eos_order_the_working_sets_from_beta_to_gamma),
        cmocka_unit_test(exec_cs_keeps_of_eos_order_the_rivals_of_the_fastest_so_far),
        cmocka_unit_test(a_filter_that_admits_nothing_picks_nothing),
        cmocka_unit_test(the_pick_is_the_fastest_within_the_budget_that_did_not_fail),
        cmocka_unit_test(interruptions_change_nothing),
        cmocka_unit_test(shares_are_read_as_fractions_or_percentages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
