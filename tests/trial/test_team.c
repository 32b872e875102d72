/* Trials on several cores at once, and beside a working set. A made-up topology gives any machine three cores. */
#include "platform/topology.h"
#include "support/support.h"
#include "trial/trial.h"

#define HEAD "void f(int n, const double x[n], double y[n])"
#define LOOP "for (int i = 0; i < n; i++) y[i] += x[i];"

static Toolchain *toolchain;

/* `odd_one` runs in just one worker, and `prelude` in each of them before its loop. */
static char *variant_text(const char *folder, const char *prelude, const char *odd_one)
{
    g_autofree char *escaped = g_strescape(folder, NULL);
    return g_strdup_printf("#define _GNU_SOURCE\n#include <sched.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
                           "#include <sys/stat.h>\n#include <unistd.h>\n#define FOLDER \"%s\"\n" HEAD
                           "{ static int is_odd; is_odd |= mkdir(FOLDER \"/taken\", 0700) == 0;\n"
                           "  %s " LOOP " if (is_odd) { %s } }",
                           escaped, prelude, odd_one);
}

typedef struct {
    Verdict verdict;
    double seconds;
    char detail[256];
} Outcome;

static Outcome try(TrialSettings settings, const char *set, const Variant *variant, GError **error)
{
    const KernelRequest request = {.path = "kernel.c", .text = HEAD "{" LOOP "}", .set = set};
    g_autoptr(Kernel) kernel = kernel_load(&request, toolchain, NULL);
    settings.cpu = -1;
    g_autoptr(Trials) trials = trials_open_kernel(kernel, &settings, NULL, error);
    Probe probe;
    if (!trials || !trials_probe(trials, variant, 0, &probe, error))
        return (Outcome){0};
    Outcome outcome = {probe.verdict, probe.seconds, ""};
    g_strlcpy(outcome.detail, probe.detail, sizeof outcome.detail);
    return outcome;
}

static Outcome try_on_three(const char *set, const char *odd_one)
{
    g_autofree char *folder = temp_folder();
    g_autofree char *text = variant_text(folder, "", odd_one);
    g_autoptr(GError) error = NULL;
    g_setenv("HWLOC_SYNTHETIC", "core:3 pu:1", true);
    const Outcome outcome =
        try((TrialSettings){.cores = 3, .timeout_seconds = 30}, set, &(Variant){.text = text}, &error);
    g_unsetenv("HWLOC_SYNTHETIC");
    assert_no_error(error);
    return outcome;
}

static void the_slowest_member_sets_the_time(G_GNUC_UNUSED void **state)
{
    assert_int_equal(try_on_three("n=100", "").verdict, VERDICT_INCONCLUSIVE);
    const Outcome slow = try_on_three("n=100", "usleep(30000);");
    assert_int_equal(slow.verdict, VERDICT_INCONCLUSIVE);
    assert_true(slow.seconds >= 0.03);
}

static void members_do_not_share_large_arrays(G_GNUC_UNUSED void **state)
{
    assert_int_equal(try_on_three("n=4200000", "").verdict, VERDICT_INCONCLUSIVE);
}

static void one_wrong_member_fails_the_trial(G_GNUC_UNUSED void **state)
{
    const Outcome outcome = try_on_three("n=100", "y[7] += 1;");
    assert_int_equal(outcome.verdict, VERDICT_WRONG);
    assert_contains(outcome.detail, "y[7]");
}

static void one_crash_is_named_and_nobody_waits_for_it(G_GNUC_UNUSED void **state)
{
    const Outcome outcome = try_on_three("n=100", "abort();");
    assert_int_equal(outcome.verdict, VERDICT_CRASHED);
    assert_contains(outcome.detail, "signal 6");
}

static void each_member_has_a_core_of_its_own(G_GNUC_UNUSED void **state)
{
    g_autoptr(Topology) topology = topology_load(NULL);
    const unsigned cores = MIN(topology_core_count(topology), 4);
    g_autofree char *folder = temp_folder();
    g_autofree char *text = variant_text(
        folder, "char name[4096]; sprintf(name, \"%s/cpu%d\", FOLDER, sched_getcpu()); mkdir(name, 0700);", "");
    g_autoptr(GError) error = NULL;
    try((TrialSettings){.cores = cores}, "n=100", &(Variant){.text = text}, &error);
    assert_no_error(error);
    g_auto(CommandRun) count = run_shell(folder, "ls -d cpu* | wc -l");
    assert_int_equal(g_ascii_strtoull(count.out, NULL, 10), cores);

    try((TrialSettings){.cores = topology_core_count(topology) + 1}, "n=100", NULL, &error);
    assert_error(error, ERROR_INPUT, "ask for fewer");
}

static void a_bystander_is_timed_in_place_of_the_call_which_is_still_verified(G_GNUC_UNUSED void **state)
{
    const TrialSettings settings = {.bystander_bytes = 4096};
    Variant slow = {.text = "#include <unistd.h>\n" HEAD "{ usleep(200000); " LOOP "}"};
    Variant wrong = {.text = HEAD "{ " LOOP " y[3] = 9; }"};
    for (int spares = 0; spares <= 1; spares++) {
        slow.spares_bystander = wrong.spares_bystander = spares;
        const Outcome outcome = try(settings, "n=100", &slow, NULL);
        assert_int_equal(outcome.verdict, VERDICT_INCONCLUSIVE);
        assert_true(outcome.seconds > 0 && outcome.seconds < 0.2);
        assert_int_equal(try(settings, "n=100", &wrong, NULL).verdict, VERDICT_WRONG);
    }
}

int main(void)
{
    toolchain = toolchain_new(NULL, "-O1", NULL, NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_slowest_member_sets_the_time),
        cmocka_unit_test(members_do_not_share_large_arrays),
        cmocka_unit_test(one_wrong_member_fails_the_trial),
        cmocka_unit_test(one_crash_is_named_and_nobody_waits_for_it),
        cmocka_unit_test(each_member_has_a_core_of_its_own),
        cmocka_unit_test(a_bystander_is_timed_in_place_of_the_call_which_is_still_verified),
    };
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    toolchain_free(toolchain);
    return failed;
}
