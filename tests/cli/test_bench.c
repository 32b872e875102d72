#include "support/support.h"
#include "table/csv.h"

#include <math.h>
#include <sched.h>
#include <string.h>

#define KERNEL(before)                                                                                                 \
    "void add(int n, const double x[n], double y[n])\n{\n" before                                                      \
    "\n    for (int i = 0; i < n; i++)\n        y[i] += x[i];\n}\n"

static char *folder_with_kernels(void)
{
    static const char *const files[][2] = {
        {"a.c", KERNEL("")},
        {"slow.c", KERNEL("for (volatile int i = 0; i < 200000; i++);")},
        {"wrong.c", KERNEL("n--;")},
        {"crash.c", KERNEL("__builtin_trap();")},
        {"hang.c", KERNEL("for (volatile int i = 1; i;);")},
        {"broken.c", KERNEL("nonsense;")},
    };
    char *folder = temp_folder();
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        g_free(temp_file(folder, files[i][0], files[i][1]));
    return folder;
}

static Table *parse(const char *csv)
{
    g_autoptr(GError) error = NULL;
    Table *table = table_parse("csv", csv, strlen(csv), "variant", &error);
    assert_no_error(error);
    return table;
}

static CommandRun bench(const char *folder, const char *arguments)
{
    g_autofree char *script = g_strconcat("exec \"$CACHETRIAL\" bench ", arguments, NULL);
    return run_shell(folder, script);
}

static void check(const char *folder, const char *arguments, int status, const char *message)
{
    g_auto(CommandRun) run = bench(folder, arguments);
    assert_status(run, status);
    assert_contains(run.err, message);
}

static void a_variant_that_fails_is_a_row_and_the_rest_are_judged(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = folder_with_kernels();
    g_auto(CommandRun) run =
        bench(folder, "a.c slow.c wrong.c crash.c hang.c a.c --set n=99 --repeats 9 --timeout 1 --csv");
    assert_status(run, 1);
    assert_true(g_str_has_prefix(run.out, "variant,median_seconds,speedup,speedup_low,speedup_high,verdict"));
    g_autoptr(Table) table = parse(run.out);
    static const char *const verdicts[] = {"baseline", "slower", "wrong", "crashed", "timeout"};
    assert_int_equal(table_row_count(table), 6);
    for (size_t row = 0; row < G_N_ELEMENTS(verdicts); row++)
        assert_string_equal(table_text(table, row, "verdict"), verdicts[row]);
    assert_string_equal(table_text(table, 5, "variant"), "a.c #2");
    assert_contains(run.err, "wrong.c: wrong: y[98]: expected");
}

static void only_fail_if_makes_slower_a_failure(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = folder_with_kernels();
    g_auto(CommandRun) run = bench(folder, "a.c slow.c --set n=99 --repeats 6");
    assert_status(run, 0);
    assert_contains(run.out, "Noise floor");
    check(folder, "a.c slow.c --set n=99 --repeats 6 --fail-if slower", 1, "slow.c is slower");
    check(folder, "slow.c a.c --set n=99 --repeats 6 --fail-if slower", 0, "");
}

static void bad_input_gets_a_message_and_status_2(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"", "nothing to time"},
        {"a.c broken.c --set n=9", "broken.c:3: "},
        {"a.c missing.c --set n=9", "missing.c"},
        {"a.c a.c", "--set"},
        {"a.c a.c --set n=9 --events no-such-event", "no-such-event"},
        {"a.c a.c --set n=9 --cpu 4000", "4000"},
        {"a.c a.c --fail-if faster", "'slower'"},
        {"a.c a.c --fail-if slower --repeats 5", "--repeats 6"},
        {"a.c --output x", "--out"},
        {"--command true a.c", "quote"},
        {"--command true --set n=1", "--set"},
        {"--command true --command ./missing", "./missing"},
        {"--command \"echo 'a\"", "unclosed quote"},
        {"--command true --ignore '('", "--ignore"},
        {"--command cat --stdin missing", "--stdin"},
    };
    g_autofree char *folder = folder_with_kernels();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        check(folder, cases[i][0], 2, cases[i][1]);
}

static void commands_are_verified_by_stdout_status_and_files(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = temp_folder();
    g_free(temp_file(folder, "in put", "b\na\n"));
    g_auto(CommandRun) run =
        bench(folder, "--stdin 'in put' --output out --ignore '^pid' --repeats 2 --timeout 1 --csv"
                      " --command 'sort | tee out; echo pid $$'"
                      " --command 'tac \"in put\" >out; cat out'"
                      " --command 'tee out' --command 'sort; echo a >out' --command sort"
                      " --command 'sort | tee out; exit 3' --command 'kill -ABRT $$' --command 'sleep 60'");
    assert_status(run, 1);
    static const char *const rows[][2] = {
        {"baseline", ""},
        {"inconclusive", ""},
        {"wrong", "stdout, line 1: expected 'a', got 'b'"},
        {"wrong", "out, line 2: expected 'b', got its end"},
        {"wrong", "did not write out"},
        {"wrong", "status 3"},
        {"crashed", "signal 6"},
        {"timeout", ""},
    };
    g_autoptr(Table) table = parse(run.out);
    for (size_t row = 0; row < G_N_ELEMENTS(rows); row++) {
        assert_string_equal(table_text(table, row, "verdict"), rows[row][0]);
        assert_contains(table_text(table, row, "detail"), rows[row][1]);
    }
}

static void a_baseline_that_fails_or_varies_says_what_to_do(G_GNUC_UNUSED void **state)
{
    check(NULL, "--command false --command true", 1, "exited with status 1");
    check(NULL, "--command 'echo $$' --command 'echo 1'", 1, "--ignore");
    check(NULL, "--command true --output never", 1, "did not write never");
}

static void a_program_runs_as_a_new_copy_unless_it_needs_its_place(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = temp_folder();
    g_auto(CommandRun) run = run_shell(
        folder, "cp /bin/sh shell; echo 'readlink /proc/$$/exe | tee -a $1 >$2' >where\n"
                "\"$CACHETRIAL\" bench --command './shell where moved /dev/null' --repeats 3 >/dev/null &&\n"
                "\"$CACHETRIAL\" bench --command './shell where stayed said' --output said --repeats 3 >/dev/null &&\n"
                "tail -n 6 moved | sort -u | wc -l && tail -n 6 stayed | sort -u | wc -l");
    assert_status(run, 0);
    assert_string_equal(run.out, "6\n1\n");
}

static void trials_are_pinned_within_the_cpus_that_we_may_use(G_GNUC_UNUSED void **state)
{
    cpu_set_t allowed;
    assert_int_equal(sched_getaffinity(0, sizeof allowed, &allowed), 0);
    size_t first = 0;
    while (!CPU_ISSET(first, &allowed))
        first++;
    g_autofree char *script = g_strdup_printf(
        "\"$CACHETRIAL\" bench --repeats 1 --command 'echo 1' --command 'env -i nproc' && taskset -c %zu "
        "\"$CACHETRIAL\" "
        "bench --repeats 1 --command 'echo %zu' --command \"sed -n 's/^Cpus_allowed_list:.//p' /proc/self/status\"",
        first, first);
    g_auto(CommandRun) run = run_shell(NULL, script);
    assert_status(run, 0);
}

static void events_are_counted_or_left_empty_with_a_reason(G_GNUC_UNUSED void **state)
{
    static const char *const workloads[] = {"slow.c a.c --set n=99", "--command 'echo 1' --command 'expr 1'"};
    static const char *const events[] = {"task-clock", "cycles"};
    g_autofree char *folder = folder_with_kernels();
    for (size_t i = 0; i < G_N_ELEMENTS(workloads); i++) {
        g_autofree char *arguments = g_strconcat(workloads[i], " --repeats 2 --csv --events task-clock,cycles", NULL);
        g_auto(CommandRun) run = bench(folder, arguments);
        assert_status(run, 0);
        g_autoptr(Table) table = parse(run.out);
        for (size_t event = 0; event < G_N_ELEMENTS(events); event++) {
            assert_true(table_has_column(table, events[event]));
            if (*table_text(table, 0, events[event]))
                assert_true(table_number(table, 0, events[event]) > 0);
            else
                assert_contains(run.err, events[event]);
        }
    }
}

#define LOGGED "a.c slow.c --set n=99 --out 'the run' "

static void check_log(const char *folder, size_t trials)
{
    g_autofree char *csv = read_file(folder, "the run/trials.csv");
    g_autoptr(Table) table = parse(csv);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t row = 0; row < table_row_count(table); row++)
        g_hash_table_add(seen, g_strconcat(table_text(table, row, "variant"), table_text(table, row, "round"), NULL));
    assert_int_equal(table_row_count(table), trials);
    assert_int_equal(g_hash_table_size(seen), trials);
}

static void after_kill_9_the_same_command_finishes_with_no_trial_lost_or_doubled(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = folder_with_kernels();
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    g_autoptr(GPtrArray) snapshots = g_ptr_array_new_with_free_func(g_free);
    /* The first kills fall while it starts, and the others once the log has so many lines. */
    for (int lines = -40; lines <= 80; lines += 20) {
        g_autofree char *script = g_strdup_printf(
            "\"$CACHETRIAL\" bench " LOGGED "--repeats 40 >/dev/null &\n"
            "while kill -0 $! && [ $(cat 'the run/trials.csv' | wc -l) -lt %d ]; do sleep 0.005; done\n"
            "sleep 0.%03d; kill -9 $!; wait; head -n $(wc -l <'the run/trials.csv') 'the run/trials.csv'",
            lines, g_rand_int_range(random, 0, lines > 0 ? 15 : 150));
        g_auto(CommandRun) run = run_shell(folder, script);
        g_ptr_array_add(snapshots, g_steal_pointer(&run.out));
    }
    check(folder, LOGGED "--repeats 40", 0, "resumed");
    check_log(folder, 120);
    g_autofree char *log = read_file(folder, "the run/trials.csv");
    for (unsigned i = 0; i < snapshots->len; i++)
        assert_true(g_str_has_prefix(log, (const char *)g_ptr_array_index(snapshots, i)));
}

static void a_folder_takes_more_repeats_but_nothing_that_has_changed(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = folder_with_kernels();
    g_free(temp_file(folder, "slow.c", "#include \"local.h\"\n" KERNEL("")));
    g_free(temp_file(folder, "local.h", "#define UNUSED 1\n"));
    check(folder, LOGGED "--repeats 1", 0, "");
    check(folder, LOGGED "--repeats 2", 0, "3 trials were there already, and 3 are new");
    check(folder, LOGGED "--seed 2", 2, "seed '1', not '2'");
    check(folder, "a.c slow.c --set n=98 --out 'the run'", 2, "never mixed");
    g_free(temp_file(folder, "local.h", "#define UNUSED 2\n"));
    check(folder, LOGGED, 2, "never mixed");
    check_log(folder, 6);
    g_autofree char *summary = read_file(folder, "the run/summary.csv");
    assert_contains(summary, "(control)");
}

static void a_full_disk_stops_the_run_and_loses_nothing(G_GNUC_UNUSED void **state)
{
#define ECHOES "--command 'echo 1' --command 'expr 1' --out 'the run'"
    g_autofree char *folder = temp_folder();
    g_auto(CommandRun) run = run_shell(folder, "ulimit -f 4; exec \"$CACHETRIAL\" bench " ECHOES);
    assert_status(run, 1);
    assert_contains(run.err, "trials.csv");
    check(folder, ECHOES, 0, "resumed");
    check_log(folder, 60);
}

int main(void)
{
    g_autofree char *cache = temp_folder();
    g_setenv("XDG_CACHE_HOME", cache, TRUE);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_variant_that_fails_is_a_row_and_the_rest_are_judged),
        cmocka_unit_test(only_fail_if_makes_slower_a_failure),
        cmocka_unit_test(bad_input_gets_a_message_and_status_2),
        cmocka_unit_test(commands_are_verified_by_stdout_status_and_files),
        cmocka_unit_test(a_baseline_that_fails_or_varies_says_what_to_do),
        cmocka_unit_test(a_program_runs_as_a_new_copy_unless_it_needs_its_place),
        cmocka_unit_test(trials_are_pinned_within_the_cpus_that_we_may_use),
        cmocka_unit_test(events_are_counted_or_left_empty_with_a_reason),
        cmocka_unit_test(after_kill_9_the_same_command_finishes_with_no_trial_lost_or_doubled),
        cmocka_unit_test(a_folder_takes_more_repeats_but_nothing_that_has_changed),
        cmocka_unit_test(a_full_disk_stops_the_run_and_loses_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
