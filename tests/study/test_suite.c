#include "support/support.h"

#include "study/study.h"

#define WORKLOADS "[workloads]\nk = k.c\n"

static Suite *read_suite(const char *text, Profile profile, GError **error)
{
    g_autofree char *folder = temp_folder();
    g_autofree char *kernel =
        temp_file(folder, "k.c", "void k(int n, float a[n]) { for (int i = 0; i < n; i++) a[i]++; }\n");
    g_autofree char *spaced = temp_file(folder, "sub folder/k.c", "");
    g_autofree char *path = temp_file(folder, "my suite.ini", text);
    return suite_read(path, profile, error);
}

static const Workload *workload_at(const Suite *suite, unsigned index)
{
    return &g_array_index(suite->workloads, Workload, index);
}

static void one_line_is_a_suite_of_every_strategy(G_GNUC_UNUSED void **state)
{
    g_autoptr(Suite) suite = read_suite(WORKLOADS, PROFILE_STANDARD, NULL);
    assert_non_null(suite);
    assert_string_equal(suite->name, "my-suite");
    assert_string_equal(suite->study->name, "matrix");
    assert_int_equal(suite->repeats, 20);
    assert_null(strategy_registry()[suite->strategies->len]);
    assert_true(g_file_test(workload_at(suite, 0)->path, G_FILE_TEST_EXISTS));
}

static void a_profile_overrules_the_suite_wherever_it_stands(G_GNUC_UNUSED void **state)
{
    const char *text = "[smoke]\nrepeats = 7\nstrategies = tune/auto, order/132\n[suite]\nrepeats = 30\nbudget = 9\n"
                       "[workloads]\nk = k.c --set n=5,nn=6,a=1.5 --set-smoke 'n = 2' --init=fill --function f\n";
    g_autoptr(Suite) smoke = read_suite(text, PROFILE_SMOKE, NULL);
    g_autoptr(Suite) paper = read_suite(text, PROFILE_PAPER, NULL);
    assert_int_equal(smoke->repeats, 7);
    assert_int_equal(smoke->budget, 9);
    assert_int_equal(smoke->strategies->len, 2);
    assert_string_equal(g_array_index(smoke->strategies, const Strategy *, 0)->name, "tune/auto");
    assert_string_equal(workload_at(smoke, 0)->set, "nn=6,a=1.5,n = 2");
    assert_int_equal(paper->repeats, 30);
    assert_string_equal(workload_at(paper, 0)->set, "n=5,nn=6,a=1.5");
    assert_string_equal(workload_at(paper, 0)->init, "fill");
    assert_string_equal(workload_at(paper, 0)->function, "f");
}

static void it_reads_as_people_type_it(G_GNUC_UNUSED void **state)
{
    g_autofree char *remark = g_strnfill(500, 'x');
    g_autofree char *text =
        g_strdup_printf("\xEF\xBB\xBF# %s\r\n[ Suite ]\r\n  Repeats:\u00A08 # few\r\ntitle = Try #3 # "
                        "again\r\n\tbudget = \"3\" ; %s\r\n\r\n"
                        "[workloads]\r\n  a = 'sub folder/k.c' \\\r\n--set n=1 \\ ; why\r\n   --init f\r\n  b = k.c",
                        remark, remark);
    g_autoptr(GError) error = NULL;
    g_autoptr(Suite) suite = read_suite(text, PROFILE_STANDARD, &error);
    assert_no_error(error);
    assert_int_equal(suite->repeats, 8);
    assert_int_equal(suite->budget, 3);
    assert_string_equal(workload_at(suite, 0)->set, "n=1");
    assert_string_equal(workload_at(suite, 0)->init, "f");
    assert_int_equal(workload_at(suite, 1)->line, 11);
    assert_string_equal(suite->title, "Try #3");
}

static void a_line_stands_for_each_of_its_orders_under_its_profiles(G_GNUC_UNUSED void **state)
{
    const char *text = "[workloads]\nm = bundled:mvm.c --set n=9 --orders ij,ji --orders-smoke ji\n"
                       "k = k.c --only standard,paper\n";
    g_autoptr(Suite) smoke = read_suite(text, PROFILE_SMOKE, NULL);
    g_autoptr(Suite) paper = read_suite(text, PROFILE_PAPER, NULL);
    assert_int_equal(paper->workloads->len, 3);
    assert_string_equal(workload_at(paper, 0)->name, "m-ij");
    assert_false(paper->is_reduced);
    assert_int_equal(smoke->workloads->len, 1);
    assert_true(smoke->is_reduced);

    g_autoptr(Toolchain) toolchain = toolchain_new(NULL, NULL, NULL, NULL);
    assert_true(suite_load_kernels(smoke, toolchain, NULL));
    const char *source = workload_at(smoke, 0)->kernel->function->text;
    assert_true(strstr(source, " j = 0") < strstr(source, " i = 0"));

    g_autoptr(Suite) product =
        read_suite("[workloads]\nm = bundled:mxm.c --set ni=2,nj=3,nk=5 --orders kji\n", PROFILE_PAPER, NULL);
    assert_true(suite_load_kernels(product, toolchain, NULL));
    assert_near(workload_at(product, 0)->kernel->operations, 60, 0);
}

static void lists_of_counts_have_ranges_and_steps(G_GNUC_UNUSED void **state)
{
    static const unsigned expected[] = {1, 2, 3, 7, 10, 14, 18};
    g_autoptr(GArray) counts = key_counts("1-3 7 10-20/4");
    assert_int_equal(counts->len, G_N_ELEMENTS(expected));
    assert_memory_equal(counts->data, expected, sizeof expected);
    static const char *const bad[] = {"", "0", "3 2", "1-4 4", "5-1", "1-9/0", "1-", "4/2", "x", "1-999999", "1.5"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_null(key_counts(bad[i]));
}

static void each_mistake_is_reported_at_its_line(G_GNUC_UNUSED void **state)
{
    g_autofree char *filling = g_strnfill(300, 'x');
    g_autofree char *long_line = g_strconcat(WORKLOADS "j = k.c --set ", filling, NULL);
    const char *const cases[][2] = {
        {"", ":1: the suite has no workloads"},
        {"repeats = 3\n", ":1: 'repeats' is in no section"},
        {WORKLOADS "[kernels]\n\nj = k.c\n", ":3: there is no section [kernels]"},
        {WORKLOADS "[suite\n", ":3: this is neither"},
        {WORKLOADS "k.c\n", ":3: this is neither"},
        {WORKLOADS "[suite]\nrepeat = 3\n", ":4: [suite] has no key 'repeat'"},
        {WORKLOADS "[paper]\ntitle = 3\n", ":4: [paper] has no key 'title'"},
        {WORKLOADS "[paper]\nrepeats = 0\n", ":4: repeats is '0'"},
        {WORKLOADS "[suite]\nbudget = 1 000\n", ":4: budget is '1 000'"},
        {WORKLOADS "[suite]\nbudget =\n", ":4: 'budget' has no value"},
        {WORKLOADS "[suite]\nbudget = 1\n[suite]\nBudget = 2\n", ":6: 'Budget' is already on line 4"},
        {WORKLOADS "[suite]\nstudy = other\n", ":4: there is no study 'other'"},
        {WORKLOADS "[suite]\nstrategies = tune/best\n", ":4: there is no strategy"},
        {WORKLOADS "[suite]\nstrategies = tune/auto tune/auto\n", ":4: tune/auto is listed twice"},
        {WORKLOADS "k = k.c\n", ":3: 'k' is already on line 2"},
        {WORKLOADS "../j = k.c\n", ":3: '../j' cannot name a workload"},
        {WORKLOADS "j = j.c\n", ":3: there is no file"},
        {WORKLOADS "j = bundled:j.c\n", ":3: there is no bundled:j.c; choose from"},
        {WORKLOADS "j = 'k.c\n", ":3: 'j' has a quote that does not end"},
        {WORKLOADS "j = k.c n=3\n", ":3: 'n=3' is not a workload's flag"},
        {WORKLOADS "j = k.c --set\n", ":3: --set has no value"},
        {WORKLOADS "j = k.c --set n=1 --set m=2\n", ":3: --set is given twice"},
        {WORKLOADS "j = k.c --only-smoke quick\n", ":3: only is 'quick'; choose from"},
        {WORKLOADS "j-ij = k.c\nj = k.c --orders ij\n", ":4: line 3 also has a workload j-ij"},
        {long_line, ":3: the line is over"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(read_suite(cases[i][0], PROFILE_STANDARD, &error));
        assert_error(error, ERROR_INPUT, cases[i][1]);
    }
}

static void the_bundled_matrix_loads_away_from_the_sources(G_GNUC_UNUSED void **state)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Toolchain) toolchain = toolchain_new(NULL, NULL, NULL, &error);
    g_autoptr(Suite) suite = suite_read("matrix", PROFILE_STANDARD, &error);
    assert_no_error(error);
    suite_load_kernels(suite, toolchain, &error);
    assert_no_error(error);
    assert_int_equal(suite->repeats, 20);
    assert_near(workload_at(suite, 0)->kernel->operations, 2.0 * 300 * 300 * 300, 0);
}

static void all_stands_for_the_matrix_and_the_papers_each_once(G_GNUC_UNUSED void **state)
{
    g_auto(GStrv) sources = suite_expand((const char *[]){"mine.ini", "all", "search", "./all", NULL});
    g_autofree char *line = g_strjoinv(" ", sources);
    assert_string_equal(line, "mine.ini layout locality matrix preload stream search ./all");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_line_is_a_suite_of_every_strategy),
        cmocka_unit_test(a_profile_overrules_the_suite_wherever_it_stands),
        cmocka_unit_test(it_reads_as_people_type_it),
        cmocka_unit_test(a_line_stands_for_each_of_its_orders_under_its_profiles),
        cmocka_unit_test(lists_of_counts_have_ranges_and_steps),
        cmocka_unit_test(each_mistake_is_reported_at_its_line),
        cmocka_unit_test(the_bundled_matrix_loads_away_from_the_sources),
        cmocka_unit_test(all_stands_for_the_matrix_and_the_papers_each_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
