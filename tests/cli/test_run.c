#include "support/support.h"

#include "trial/record.h"

#define RUN "\"$CACHETRIAL\" run s.ini --name r --cflags -O1"

enum { REPEATS = 8, WORKLOADS = 2, VARIANTS = 3 /* the original, order/132 and the control */ };

static char *project(void)
{
    char *folder = temp_folder();
    g_free(temp_file(folder, "k.h", "#define FACTOR 2\n"));
    g_free(temp_file(folder, "k.c",
                     "#include \"k.h\"\nvoid k(int n, double a[n][n])\n{\n    for (int i = 0; i < n; i++)\n"
                     "        for (int j = 0; j < n; j++)\n            a[j][i] *= FACTOR;\n}\n"));
    g_free(temp_file(folder, "s.ini",
                     "[suite]\nrepeats = 8\nstrategies = order/123 order/132 order/321\n"
                     "[workloads]\nsmall = k.c --set n=8\nlarge = k.c --set n=24\n"));
    return folder;
}

static void check_script(const char *folder, const char *script, int status, const char *message)
{
    g_auto(CommandRun) run = run_shell(folder, script);
    assert_status(run, status);
    assert_contains(status == 0 ? run.out : run.err, message);
}

static void assert_each_trial_once(const char *folder, unsigned workloads)
{
    g_autofree char *path = g_build_filename(folder, "results/r/trials.csv", NULL);
    g_autoptr(TrialLog) log = trial_log_read(path, NULL);
    assert_non_null(log);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const GArray *records = trial_log_records(log);
    for (guint i = 0; i < records->len; i++) {
        const TrialRecord *trial = &g_array_index(records, TrialRecord, i);
        assert_in_range(trial->round, 1, REPEATS);
        assert_true(g_hash_table_add(seen, g_strdup_printf("%s %s %u", trial->workload, trial->variant, trial->round)));
    }
    assert_int_equal(records->len, workloads * VARIANTS * REPEATS);
}

static void a_run_finishes_once_and_never_mixes_in_changes(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = project();
    check_script(folder, RUN, 0, "plots/r/index.html");
    check_script(folder, "cat results/r/s-cells.csv", 0, "large,order/123,unchanged");
    check_script(folder, "cat results/r/s-cells.csv", 0, "large,order/321,not-applicable");
    check_script(folder, "cat results/r/summary.csv", 0, "s/large,order/132");
    check_script(folder, "cp -r results before; " RUN, 0, "nothing left to do");

    static const char *const changes[][2] = {
        {RUN " --seed 2", "seed"},
        {RUN " --libs -lm", "libs"},
        {RUN " --cache 16K:4:32", "assumed_caches"},
        {RUN " --profile smoke", "profile"},
        {RUN " --repeats 9", "repeats '8', which is now '9'"},
        {"sed -i s/n=24/n=25/ s.ini; " RUN, "s/large with settings 'n=24', which is now 'n=25'"},
        {"sed -i /large/d s.ini; " RUN, "no longer lists"},
        {"sed -i 's/ order.321//' s.ini; " RUN, "strategies"},
        {"sed -i s/2/3/ k.h; " RUN, "k.c or a header of it has changed"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        g_autofree char *script = g_strdup_printf("mkdir -p kept; cp k.h s.ini kept; %s; status=$?; cp kept/* .; "
                                                  "diff -r before results && exit $status",
                                                  changes[i][0]);
        check_script(folder, script, 2, changes[i][1]);
    }
    check_script(folder, "echo 'third = k.c --set n=9' >> s.ini; " RUN, 0, "Report:");
    assert_each_trial_once(folder, WORKLOADS + 1);
}

/* Kills the run when trials.csv reaches a seeded number of lines, so the moments do not depend on the machine's speed.
 */
static void after_kill_9_the_same_command_finishes_the_run(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = project();
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int lines = 1; lines <= WORKLOADS * VARIANTS * REPEATS; lines += g_rand_int_range(random, 3, 13)) {
        g_autofree char *script =
            g_strdup_printf("log=results/r/trials.csv; cat $log > earlier; " RUN " & \n"
                            "while kill -0 $! && [ $(cat $log | wc -l) -lt %d ]; do sleep 0.002; done 2> /dev/null\n"
                            "kill -9 $!; wait $!; status=$?; [ $status = 137 -o $status = 0 ] && cmp -n $(wc -c < "
                            "earlier) earlier $log",
                            lines);
        check_script(folder, script, 0, "");
    }
    check_script(folder, RUN, 0, "Report:");
    assert_each_trial_once(folder, WORKLOADS);
}

static void a_full_disk_loses_no_trial(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = project();
    check_script(folder, "mkdir -p results/r; ln -s /dev/full results/r/summary.csv; " RUN, 1, "summary.csv: cannot");
    check_script(folder, "rm results/r/summary.csv; " RUN, 0, "nothing left to do");
    assert_each_trial_once(folder, WORKLOADS);
}

static void an_original_that_fails_is_recorded_and_the_others_go_on(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = project();
    g_free(temp_file(folder, "bad.c",
                     "void crash(double a[8]) { a[0] = 1; __builtin_trap(); }\n"
                     "void hang(double a[8]) { for (volatile int i = 1; i;) a[0] = 1; }\n"
                     "void idle(double a[8]) { (void)a; }\n"));
    g_auto(CommandRun) run = run_shell(folder, "for f in crash hang idle; do\n"
                                               "  sed -i \"/^large/i $f = bad.c --function $f\" s.ini\n"
                                               "done; " RUN " --timeout 1");
    assert_status(run, 1);
    assert_contains(run.out, "crash is left out, because its original failed (crashed): bad.c:1: crash ");
    assert_contains(run.out, "hang is left out, because its original failed (timeout): bad.c:2: hang ");
    assert_contains(run.out, "idle is left out, because its original failed (wrong): bad.c:3: idle changes no output");
    assert_lacks(run.out, "unfinished");
    assert_each_trial_once(folder, WORKLOADS);
    check_script(folder, "cat results/r/s-cells.csv", 0, "hang,original,timeout");
    check_script(folder, "cat results/r/s-cells.csv", 0, "hang,order/132,not-run");
    check_script(folder, "\"$CACHETRIAL\" report results/r >&2", 1, "crash is left out");

    check_script(folder, "sed -i '/^hang/d; /^idle/d' s.ini; sed -i 's/__builtin_trap();//' bad.c; " RUN " --timeout 1",
                 0, "Report:");
    check_script(folder, "cat results/r/s-cells.csv", 0, "crash,original,baseline");
}

static void a_folder_takes_one_run_at_a_time(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = project();
    g_autofree char *path = temp_file(folder, "results/r/trials.csv", "");
    g_autoptr(TrialLog) held = trial_log_open(path, NULL, NULL);
    g_auto(CommandRun) run = run_shell(folder, RUN);
    assert_int_not_equal(run.status, 0);
    assert_contains(run.err, "another");
    check_script(folder, "ls results/r | tr '\\n' +", 0, "trials.csv+");
}

static void bad_input_stops_before_anything_is_written(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"\"$CACHETRIAL\" run", "no suite given"},
        {"\"$CACHETRIAL\" run matrx", "bundled suites: layout locality"},
        {"\"$CACHETRIAL\" run s.ini --name ../r", "--name is '../r'"},
        {RUN " --profile quick", "smoke, standard or paper"},
        {RUN " ./s.ini", "both called s"},
        {"echo 'last = k.c' >> s.ini; " RUN, "s.ini:7: "},
        {"echo 'oops' >> k.c; " RUN, "k.c:8"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *folder = project();
        g_autofree char *script = g_strconcat(cases[i][0], "; status=$?; test ! -e results && exit $status", NULL);
        check_script(folder, script, 2, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_finishes_once_and_never_mixes_in_changes),
        cmocka_unit_test(after_kill_9_the_same_command_finishes_the_run),
        cmocka_unit_test(a_full_disk_loses_no_trial),
        cmocka_unit_test(an_original_that_fails_is_recorded_and_the_others_go_on),
        cmocka_unit_test(a_folder_takes_one_run_at_a_time),
        cmocka_unit_test(bad_input_stops_before_anything_is_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
