/* The stream study's reasoning, on results that are made up so that the answers are known. */
#include "study/stream/growth.h"
#include "study/stream/measures.h"
#include "study/stream/stores.h"
#include "study/stream/study.h"
#include "support/support.h"
#include "table/csv.h"

#include <math.h>

enum { REPEATS = 7, FRESH = 3 * REPEATS };

static Toolchain *toolchain;

static const char comparisons[] = "workload,experiment,label,settings,bytes,cores,working_set_bytes,versions,obstacle\n"
                                  "k,sweep,16000,n=2000,16000,1,,vector-stream stream/auto,\n"
                                  "k,versions,,n=8000,64000,1,,stream/paper stream/auto,\n"
                                  "k,sweep,1000,n=125,1000,1,,vector-stream stream/auto,\n"
                                  "k,sweep,4000,n=500,4000,1,,vector-stream stream/auto,\n"
                                  "k,cores,4,n=8000,64000,4,,stream/auto,\n";

static const char stores[] = STORE_COLUMNS "\n"
                                           "k,stream/auto,a,runtime,no,1000,3,500,5000,\n"
                                           "k,stream/auto,a,runtime,no,4000,3,2000,5000,\n"
                                           "k,stream/auto,b,keep,no,4000,4,64,5000,\n"
                                           "k,stream/auto,a,runtime,yes,16000,3,8000,5000,\n"
                                           "k,stream/auto,a,runtime,yes,64000,3,32000,5000,\n"
                                           "k,stream/paper,b,stream,yes,64000,4,32000,5000,\n";

/* The original takes a millisecond, and each of one or two versions its own `seconds`, give or take `spread` of them.
 */
static void add_rounds(TrialLog *log, const char *key, const char *versions, const double seconds[static 2],
                       double spread, unsigned rounds)
{
    g_autofree char *all = g_strconcat("original ", versions, " " CONTROL_NAME, NULL);
    g_auto(GStrv) names = g_strsplit(all, " ", -1);
    const unsigned last = g_strv_length(names) - 1;
    for (unsigned round = 1; round <= rounds; round++)
        for (unsigned i = 0; i <= last; i++) {
            const Role role = i == 0 ? ROLE_BASELINE : i == last ? ROLE_CONTROL : ROLE_VARIANT;
            const double luck = 1 + spread * ((double)(round % 3) - 1);
            const TrialRecord record = {key,
                                        names[i],
                                        role,
                                        i,
                                        round,
                                        VERDICT_INCONCLUSIVE,
                                        role == ROLE_VARIANT ? seconds[i > 1] * luck : 1e-3,
                                        1,
                                        .fingerprint = "f",
                                        .detail = ""};
            assert_true(trial_log_append(log, &record, NULL));
        }
}

/* In the first sweep stream/auto seems to lose at 1000 and 16000 bytes, and loses less than 3% at 4000. */
static Results *made_up_with(double largest_streamed_seconds, double spread)
{
    g_autofree char *folder = temp_folder();
    g_free(temp_file(folder, "suites.csv", SUITE_COLUMNS ",tolerance\ns,stream,T,,7,,,3%\n"));
    g_free(temp_file(folder, "workloads.csv", WORKLOAD_COLUMNS ",streams\ns,k,k.c,k,,n=8000,64000,,c,a\n"));
    g_free(temp_file(folder, "s-comparisons.csv", comparisons));
    g_free(temp_file(folder, "s-stores.csv", stores));
    Results *results = results_open(folder, NULL, NULL);
    assert_true(
        results_add_proposal(results, "s", "k", "stream/paper", &(Proposal){.kind = PROPOSAL_UNCHANGED}, NAN, NULL));
    add_rounds(results->log, "s/k", "stream/auto", (double[2]){0.5e-3}, 0, REPEATS);
    add_rounds(results->log, "s/k/cores-4", "stream/auto", (double[2]){0.8e-3}, 0, REPEATS);
    static const char swept[] = "vector-stream stream/auto";
    add_rounds(results->log, "s/k/sweep-1000", swept, (double[2]){0.9e-3, 1.1e-3}, 0, REPEATS);
    add_rounds(results->log, "s/k/sweep-4000", swept, (double[2]){2e-3, 1.02e-3}, 0, REPEATS);
    add_rounds(results->log, "s/k/sweep-16000", swept, (double[2]){largest_streamed_seconds, 1.04e-3}, spread, REPEATS);
    return results;
}

static Results *made_up(void)
{
    return made_up_with(0.5e-3, 0);
}

static Estimate estimate(const Agenda *agenda, const char *call)
{
    g_autofree char *rule = g_strconcat(call, " > 0", NULL);
    g_autoptr(GArray) conditions = rule_parse(rule, STREAM_MEASURES, NULL);
    const Condition *condition = &g_array_index(conditions, Condition, 0);
    return condition->measure->estimate(agenda, (const char *const *)condition->arguments, 0.95);
}

static void only_fresh_trials_confirm_a_loss(G_GNUC_UNUSED void **state)
{
    g_autoptr(Results) results = made_up();
    g_autoptr(Agenda) agenda = agenda_read(results, 0, NULL);
    assert_true(agenda_is_pending(agenda, "k"));
    assert_null(agenda_find(agenda, "k", EXPERIMENT_RECHECK, "4000"));
    Estimate losses = estimate(agenda, "losses(k)");
    assert_true(losses.low == 0 && losses.high == 2);

    /* The second's median is a loss again, but its interval reaches above the tolerance. */
    add_rounds(results->log, "s/k/recheck-1000", "stream/auto", (double[2]){1.1e-3}, 0.01, FRESH);
    add_rounds(results->log, "s/k/recheck-16000", "stream/auto", (double[2]){1.04e-3}, 0.05, FRESH);
    agenda_update(agenda);
    assert_false(agenda_is_pending(agenda, "k"));
    losses = estimate(agenda, "losses(k)");
    assert_true(losses.low == 1 && losses.high == 1);
    assert_int_equal(measure_losses(agenda, "k").suspected, 2);
    assert_string_equal(measure_losses(agenda, "k").worst->key, "s/k/recheck-1000");
}

static void a_comparison_is_not_judged_before_its_last_round(G_GNUC_UNUSED void **state)
{
    g_autoptr(Results) results = made_up();
    add_rounds(results->log, "s/k/recheck-1000", "stream/auto", (double[2]){2e-3}, 0, FRESH - 1);
    g_autoptr(Agenda) agenda = agenda_read(results, 0, NULL);
    assert_string_equal(item_outcome(agenda, agenda_find(agenda, "k", EXPERIMENT_RECHECK, "1000"), "stream/auto"),
                        "pending");
    assert_int_equal(measure_losses(agenda, "k").confirmed, 0);
}

static void the_crossover_and_the_switch_lie_between_sizes(G_GNUC_UNUSED void **state)
{
    g_autoptr(Results) results = made_up();
    g_autoptr(Agenda) agenda = agenda_read(results, 0, NULL);
    /* From 1/2× at 4000 to 2× at 16000; the gain at 1000 does not last. */
    assert_near(measure_crossover(agenda, "k"), 8000, 1e-6);
    assert_true(measure_gains_from(agenda, "k", 8000));
    /* The distance is half of the footprint, and the threshold 5000. */
    assert_near(stores_switch_bytes(agenda->stores, "k", "stream/auto"), 10000, 1e-6);
    assert_true(isnan(stores_switch_bytes(agenda->stores, "k", "stream/paper")));
}

static void a_lucky_median_is_no_gain(G_GNUC_UNUSED void **state)
{
    g_autoptr(Results) results = made_up_with(0.95e-3, 0.2);
    g_autoptr(Agenda) agenda = agenda_read(results, 0, NULL);
    const double crossover = measure_crossover(agenda, "k");
    assert_true(crossover > 4000 && crossover < 16000);
    assert_false(measure_gains_from(agenda, "k", crossover));
}

static void measures_read_the_right_comparison(G_GNUC_UNUSED void **state)
{
    g_autoptr(Results) results = made_up();
    g_autoptr(Agenda) agenda = agenda_read(results, 0, NULL);
    assert_near(estimate(agenda, "speedup(k, stream/auto, original)").low, 2, 1e-9);
    assert_near(estimate(agenda, "speedup(k, stream/paper, stream/auto)").high, 0.5, 1e-9);
    assert_near(estimate(agenda, "largest(k, stream/auto)").value, 1 / 1.04, 1e-9);
    assert_near(estimate(agenda, "all_cores(k, stream/auto)").value, 1.25, 1e-9);
    assert_near(estimate(agenda, "misplaced(k, stream/auto)").value, 0, 0);
    assert_near(estimate(agenda, "misplaced(k, stream/paper)").value, 2, 0);
    assert_true(isnan(estimate(agenda, "spared(k, stream/auto, last)").value));
    assert_true(isnan(estimate(agenda, "speedup(k, intrinsics, original)").value));
    assert_true(isnan(estimate(agenda, "losses(other)").value));

    g_autoptr(Table) times = agenda_times(agenda);
    g_autofree char *csv = table_to_csv(times);
    assert_contains(csv, "k,cores,4,n=8000,64000,4,,original,baseline,0.001,0.256,");
    assert_contains(csv, ",stream/paper,unchanged,,");
}

static Suite *suite_of(const char *flags, GError **error)
{
    g_autofree char *folder = temp_folder();
    g_free(temp_file(folder, "k.c",
                     "void k(int steps, int h, int w, int taps, double s, const double in[h][w + taps],\n"
                     "       const double fixed[512], double out[h][w])\n{\n"
                     "    for (int t = 0; t < steps; t++)\n        for (int i = 0; i < h; i++)\n"
                     "            for (int j = 0; j < w; j++)\n"
                     "                out[i][j] = s * in[i][j + taps] + fixed[7];\n}\n"));
    g_free(temp_file(folder, "other.c", "void k(int n) {}\n"));
    g_autofree char *text = g_strconcat(
        "[suite]\nstudy = stream\n[workloads]\nk = k.c --set steps=5000,h=100,w=200,taps=3,s=1000 ", flags, "\n", NULL);
    g_autofree char *path = temp_file(folder, "s.ini", text);
    g_autoptr(Suite) suite = suite_read(path, PROFILE_STANDARD, error);
    return suite && suite_load_kernels(suite, toolchain, error) ? g_steal_pointer(&suite) : NULL;
}

static void assert_grows(const char *flags, double bytes, const char *settings)
{
    g_autoptr(Suite) suite = suite_of(flags, NULL);
    g_autoptr(Growth) growth = growth_new(&g_array_index(suite->workloads, Workload, 0));
    g_autoptr(Kernel) kernel = growth_kernel(growth, bytes, NULL);
    if (!g_regex_match_simple(settings, kernel->settings, 0, 0))
        fail_msg("%s is not %s", kernel->settings, settings);
}

static void only_the_sizes_of_arrays_grow(G_GNUC_UNUSED void **state)
{
    /* 16 h w + 24 h + 4096 bytes, to 2%. */
    assert_grows("", 32e6, "^steps=5000,h=(99.|100.),w=(19[89].|20[01].),taps=3,s=1000");
    assert_grows("--grow h", 4096 + 3224 * 5, "^steps=5000,h=5,w=200,");
    assert_grows("--grow h,w", 100, ",h=1,w=1,");
}

static void bad_settings_are_refused_with_their_line(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"--grow s", "s.ini:4: --grow names s"},
        {"--grow steps", "do not grow with steps"},
        {"--streams in", "s.ini:4: --streams names in"},
        {"--intrinsics none.c", "s.ini:4: there is no file"},
        {"--intrinsics other.c", "other.c"},
        {"--forms simd", "scalar scalar-stream"},
        {"--experiments-paper sweep,none", "sweep pollution cores"},
        {"\n[smoke]\nsizes = 1", "s.ini:6: sizes"},
        {"\n[paper]\nreach = -4", "s.ini:6: reach"},
        {"\n[paper]\nworking_set = 0", "s.ini:6: working_set"},
        {"\n[claim c]\nsays = c\nrule = speedup(k, fast, original) > 1", "no version 'fast'"},
        {"\n[claim c]\nsays = c\nrule = spared(k, stream/auto, memory) > 1", "no level 'memory'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(suite_of(cases[i][0], &error));
        assert_error(error, ERROR_INPUT, cases[i][1]);
    }
}

static void the_bundled_suite_runs_mega_stream_at_the_papers_size(G_GNUC_UNUSED void **state)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Suite) suite = suite_read("stream", PROFILE_STANDARD, &error);
    assert_true(suite && suite_load_kernels(suite, toolchain, &error));
    unsigned found = 0;
    for (guint i = 0; i < suite->workloads->len; i++)
        found += g_array_index(suite->workloads, Workload, i).kernel->bytes == 589302784;
    assert_int_equal(found, 2);
}

int main(void)
{
    toolchain = toolchain_new(NULL, "-O1", NULL, NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_fresh_trials_confirm_a_loss),
        cmocka_unit_test(a_comparison_is_not_judged_before_its_last_round),
        cmocka_unit_test(the_crossover_and_the_switch_lie_between_sizes),
        cmocka_unit_test(a_lucky_median_is_no_gain),
        cmocka_unit_test(measures_read_the_right_comparison),
        cmocka_unit_test(only_the_sizes_of_arrays_grow),
        cmocka_unit_test(bad_settings_are_refused_with_their_line),
        cmocka_unit_test(the_bundled_suite_runs_mega_stream_at_the_papers_size),
    };
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    toolchain_free(toolchain);
    return failed;
}
