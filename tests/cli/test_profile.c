#include "support/support.h"
#include "table/csv.h"

#include <string.h>

#define CACHES "32K:8:64,256K:8:64"
#define PROFILE "\"$CACHETRIAL\" profile --cache " CACHES " "

static const char PROGRAM[] = "#include <stdio.h>\n"
                              "#include <stdlib.h>\n"
                              "#include <sys/wait.h>\n"
                              "#include <unistd.h>\n"
                              "int main(int argc, char **argv)\n"
                              "{\n"
                              "    const int n = atoi(argv[1]), end = argc > 2 ? argv[2][0] : 0;\n"
                              "    double *a = malloc(8 * n * n), *b = malloc(8 * n * n), *c = malloc(8 * n * n);\n"
                              "    for (int i = 0; i < n * n; i++)\n"
                              "        a[i] = i % 7, b[i] = i % 5, c[i] = 1;\n"
                              "    if (end == 'f' && fork() > 0)\n"
                              "        wait(NULL);\n"
                              "    for (int i = 0; i < n; i++)\n"
                              "        for (int k = 0; k < n; k++)\n"
                              "            for (int j = 0; j < n; j++)\n"
                              "                c[i * n + j] += a[i * n + k] * b[k * n + j];\n"
                              "    printf(\"%.0f\\n\", c[n + 1]);\n"
                              "    if (end == 'k')\n"
                              "        kill(getpid(), 9);\n"
                              "    if (end == 'q')\n"
                              "        _exit(0);\n"
                              "    while (end == 'h')\n"
                              "        pause();\n"
                              "}\n";

static Table *table_of(const CommandRun *run)
{
    g_autoptr(GError) error = NULL;
    Table *table = table_parse("stdout", run->out, strlen(run->out), NULL, &error);
    assert_no_error(error);
    return table;
}

static double count_of(const CommandRun *run, const char *variable, const char *column)
{
    g_autoptr(Table) table = table_of(run);
    for (size_t row = 0; row < table_row_count(table); row++)
        if (strcmp(table_text(table, row, "variable"), variable) == 0)
            return table_number(table, row, column);
    fail_msg("no %s in %s", variable, run->out);
    return 0;
}

static void first_level_misses_are_cachegrinds(G_GNUC_UNUSED void **state)
{
#ifdef __x86_64__
    static const char *const builds[][2] = {{"gcc", "-O2"}, {"clang-19", "-O3 -mavx2"}};
#else
    static const char *const builds[][2] = {{"gcc", "-O2"}, {"clang-19", "-O3"}};
#endif
    g_autofree char *folder = folder_with(PROGRAM);
    for (size_t i = 0; i < G_N_ELEMENTS(builds); i++) {
        g_autofree char *theirs = g_strdup_printf(
            "%s %s in.c -o program && valgrind -q --tool=cachegrind --cache-sim=yes --I1=32768,8,64 --D1=32768,8,64 "
            "--LL=262144,8,64 --cachegrind-out-file=counts ./program 160 >/dev/null && "
            "awk '/^summary/ { print $6 + $9 }' counts",
            builds[i][0], builds[i][1]);
        g_autofree char *ours =
            g_strdup_printf(PROFILE "in.c --cc %s --cflags '%s' --run 160 --csv", builds[i][0], builds[i][1]);
        g_auto(CommandRun) peer = run_shell(folder, theirs), run = run_shell(folder, ours);
        assert_status(peer, 0);
        assert_status(run, 0);
        const double expected = g_ascii_strtod(peer.out, NULL);
        assert_near(count_of(&run, "(all)", "misses"), expected, expected / 100);
        assert_true(count_of(&run, "b", "capacity") > 0.95 * expected);
    }
}

static void reruns_agree_and_an_export_simulates_alike(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = folder_with(PROGRAM);
    g_auto(CommandRun) first = run_shell(folder, PROFILE "in.c --run 40 --csv --out out"),
                       second = run_shell(folder, "LONGER=$(seq 300) " PROFILE "in.c --run 40 --csv --din trace"),
                       again = run_shell(folder, "\"$CACHETRIAL\" simulate trace --csv --cache " CACHES);
    assert_status(first, 0);
    assert_contains(first.out, "level,variable,accesses,misses,cold,capacity,conflict,coherence,");
    assert_string_equal(first.out, second.out);
    g_autofree char *saved = read_file(folder, "out/misses.csv"), *lines = read_file(folder, "out/lines.csv");
    assert_string_equal(saved, first.out);
    assert_contains(lines, "in.c:16,");
    assert_near(count_of(&again, "(all)", "misses"), count_of(&first, "(all)", "misses"), 0);
    assert_near(count_of(&again, "(all)", "conflict"), count_of(&first, "(all)", "conflict"), 0);
}

static void however_it_ends_its_accesses_are_counted(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *flags;
        int status;
        const char *said;
    } endings[] = {{"--run '20 quit'", 0, ""},
                   {"--run '20 fork'", 0, "only the first process"},
                   {"--run '20 kill'", 1, "killed by signal 9"},
                   {"--run '20 hang' --timeout 1", 1, "raise --timeout"}};
    g_autofree char *folder = folder_with(PROGRAM);
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        g_autofree char *script = g_strconcat(PROFILE "in.c --cflags -O0 --csv ", endings[i].flags, NULL);
        g_auto(CommandRun) run = run_shell(folder, script);
        assert_status(run, endings[i].status);
        assert_contains(run.err, endings[i].said);
        assert_near(count_of(&run, "b", "accesses"), 20 * 20 * 21, 0);
    }
}

static void a_kernel_is_called_once_on_empty_caches(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = folder_with("void fill(int n, double A[n][n]) { A[1][1] = 2; }\n"
                                          "void flip(int n, double A[n][n], double *b)\n{\n"
                                          "    for (int i = 0; i < n; i++)\n        for (int j = 0; j < n; j++)\n"
                                          "            b[i * n + j] = A[j][i];\n}\n");
    g_auto(CommandRun) run =
        run_shell(folder, PROFILE "in.c --set n=128 --function flip --init fill --cflags -O1 --csv");
    assert_status(run, 0);
    assert_near(count_of(&run, "A", "accesses"), 128 * 128, 0);
    assert_near(count_of(&run, "A", "cold"), 128 * 16, 0);
    assert_near(count_of(&run, "A", "conflict"), 128 * 128 - 128 * 16, 0);
    assert_near(count_of(&run, "b", "misses"), 128 * 16, 0);
    g_auto(CommandRun) copy = run_shell(folder, "mkdir copy && cp in.c copy && cd copy && " PROFILE
                                                "in.c --set n=128 --function flip --init fill --cflags -O1 --csv");
    assert_contains(copy.err, "in.c:6: note: ");
    assert_null(strstr(copy.err, "../in.c"));
    assert_null(strstr(copy.err, "/in.c:6"));
}

static void bad_input_gets_one_message(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"", "give the sources"},
        {"in.c --protocol dragon", "choose msi, mesi or moesi"},
        {"in.c --private-levels 3", "--private-levels"},
        {"in.c --din in.c", "in.c"},
        {"in.c --cflags -O0 --function absent", "--function absent"},
        {"in.c --set n=3 --run 3", "one kernel's file"},
        {"absent.c --run 3", "absent.c"},
    };
    g_autofree char *folder = folder_with(PROGRAM);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *script = g_strconcat(PROFILE, cases[i][0], NULL);
        g_auto(CommandRun) run = run_shell(folder, script);
        assert_status(run, 2);
        assert_contains(run.err, cases[i][1]);
    }
    g_autofree char *source = read_file(folder, "in.c");
    assert_string_equal(source, PROGRAM);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(first_level_misses_are_cachegrinds),
        cmocka_unit_test(reruns_agree_and_an_export_simulates_alike),
        cmocka_unit_test(however_it_ends_its_accesses_are_counted),
        cmocka_unit_test(a_kernel_is_called_once_on_empty_caches),
        cmocka_unit_test(bad_input_gets_one_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
