#include "support/support.h"
#include "table/csv.h"

#include <string.h>

#define TRIAD                                                                                                          \
    "void triad(int n, double *a, const double *b, const double *c)\n{\n"                                              \
    "    for (int i = 0; i < n; i++)\n        a[i] = b[i] + 3 * c[i];\n}\n"

/* Line 6 is in a callee, line 11 updates in place, line 17 fills new memory, and line 21 is in a loop that is refused.
 */
#define PROGRAM                                                                                                        \
    "#include <stdio.h>\n#include <stdlib.h>\n"                                                                        \
    "static void scale(int n, double *to, const double *from)\n{\n"                                                    \
    "    for (int i = 0; i < n; i++)\n        to[i] = from[i] / 3;\n}\n"                                               \
    "static void add(int n, double *to, const double *from)\n{\n"                                                      \
    "    for (int i = 0; i < n; i++)\n        to[i] += from[i];\n}\n"                                                  \
    "int main(int argc, char **argv)\n{\n"                                                                             \
    "    int n = atoi(argv[argc - 1]); double *a = calloc(2 * n, 8), *b = calloc(n, 8), sum = 0;\n"                    \
    "    for (int i = 0; i < n; i++)\n        a[i] = i % 7;\n"                                                         \
    "    for (int t = 0; t < 3; t++) { scale(n, b, a); add(n, a, b); }\n"                                              \
    "    for (int i = 0; i < n; i++) {\n        sum += a[i] * (rand() % 5);\n        b[i] = sum;\n    }\n"             \
    "    printf(\"%a\\n\", sum);\n}\n"

/* 64 KiB in all, so the paper's rule streams beyond 65536 bytes and stream/auto beyond 81920. */
#define CACHES "--cache 16K:4:64,48K:12:64 "

/* The rows as "line array decision", joined by commas. */
static char *decisions_on(const char *folder, const char *flags)
{
    g_autofree char *script = g_strconcat("\"$CACHETRIAL\" stream in.c -o out.c --csv " CACHES, flags, " >d.csv", NULL);
    g_auto(CommandRun) run = run_shell(folder, script);
    assert_status(run, 0);
    g_autofree char *path = g_build_filename(folder, "d.csv", NULL);
    g_autoptr(Table) table = table_read(path, NULL, NULL);
    assert_non_null(table);
    GString *rows = g_string_new(NULL);
    for (size_t row = 0; row < table_row_count(table); row++) {
        g_string_append_printf(rows, "%s%s %s %s", row > 0 ? "," : "", table_text(table, row, "line"),
                               table_text(table, row, "array"), table_text(table, row, "decision"));
        assert_true(g_regex_match_simple("after .* bytes|cannot be analysed", table_text(table, row, "reason"), 0, 0));
    }
    return g_string_free(rows, false);
}

static void a_whole_program_is_explained_and_prints_the_same(void **state)
{
    (void)state;
    g_autofree char *folder = folder_with(PROGRAM);
    g_autofree char *rows = decisions_on(folder, "");
    assert_string_equal(rows, "6 to runtime,11 to keep,17 a keep,21 b keep");
    g_auto(CommandRun) run =
        run_shell(folder, "for f in in out; do cc -O2 -Wall -Wextra -Werror -ffp-contract=off $f.c -o $f || exit; "
                          "for n in 1 100 50001; do ./$f $n; done >$f.txt; done; test -s in.txt && cmp in.txt out.txt");
    assert_status(run, 0);
    g_autofree char *one = decisions_on(folder, "--function add");
    assert_string_equal(one, "11 to keep");
    g_autofree char *unchanged = read_file(folder, "out.c");
    assert_string_equal(unchanged, PROGRAM);
}

static void main_streams_all_but_its_first_touch(void **state)
{
    (void)state;
    g_autofree char *folder = folder_with("double a[100000];\nint main(void)\n{\n"
                                          "    for (int i = 0; i < 100000; i++) a[i] = 1;\n"
                                          "    for (int i = 0; i < 100000; i++) a[i] = 2;\n}\n");
    g_autofree char *rows = decisions_on(folder, "");
    assert_string_equal(rows, "4 a keep,5 a stream");
}

static void every_way_to_allocate_gives_new_memory(void **state)
{
    (void)state;
    g_autofree char *folder =
        folder_with("#include <stdlib.h>\n#include <string.h>\nvoid f(long n, double **out)\n{\n"
                    "    double *a = malloc(n * sizeof *a), *b, *c, *d = malloc(n * sizeof(d[0]));\n"
                    "    b = aligned_alloc(64, n * sizeof(*b));\n"
                    "    if (posix_memalign((void **)&c, 64, n * sizeof *c)) return;\n"
                    "    memset(d, 0, n * sizeof *d);\n"
                    "    for (long i = 0; i < n; i++) { a[i] = 1; b[i] = 2; c[i] = 3; d[i] = 4; }\n"
                    "    out[0] = a, out[1] = b, out[2] = c, out[3] = d;\n}\n");
    g_autofree char *rows = decisions_on(folder, "");
    assert_string_equal(rows, "9 a keep,9 b keep,9 c keep,9 d runtime");
}

static void a_loop_that_never_runs_is_said_not_to(void **state)
{
    (void)state;
    g_autofree char *folder = folder_with(TRIAD);
    g_auto(CommandRun) run = run_shell(folder, "\"$CACHETRIAL\" stream in.c -o out.c --set n=-1");
    assert_status(run, 0);
    assert_contains(run.out, "the analysis never reaches it");
}

static void a_store_that_its_loop_reads_later_is_not_called_partial(void **state)
{
    (void)state;
    g_autofree char *folder = folder_with("void f(int n, double *a, double *c)\n{\n"
                                          "    for (int i = 64; i < n; i++) { a[i] = i; c[i] = a[i - 64]; }\n}\n");
    g_auto(CommandRun) run = run_shell(folder, "\"$CACHETRIAL\" stream in.c -o out.c " CACHES);
    assert_status(run, 0);
    assert_contains(run.out, "also uses other elements of the array");
}

static void the_csv_has_every_column_without_a_store(void **state)
{
    (void)state;
    g_autofree char *folder = folder_with("int f(int x) { return x; }\n");
    g_auto(CommandRun) run = run_shell(folder, "\"$CACHETRIAL\" stream in.c -o out.c --csv");
    assert_status(run, 0);
    assert_string_equal(run.out, "line,array,decision,reason,distance_bytes\n");
}

static void many_loops_are_counted_rather_than_listed(void **state)
{
    (void)state;
    g_autofree char *folder = folder_with("#define FILL(a) for (int i = 0; i < n; i++) a[i] = 1\n"
                                          "void f(int n, int *a, int *b, int *c, int *d)\n{\n"
                                          "    FILL(a);\n    FILL(b);\n    FILL(c);\n    FILL(d);\n}\n");
    g_auto(CommandRun) run = run_shell(folder, "\"$CACHETRIAL\" stream in.c -o out.c " CACHES);
    assert_status(run, 0);
    assert_contains(run.out, "Wrote out.c: stores streamed in 4 loops;");
}

static void with_sizes_it_verifies_and_times(void **state)
{
    (void)state;
    g_autofree char *folder = folder_with(TRIAD);
    g_auto(CommandRun) run = run_shell(folder, "\"$CACHETRIAL\" stream in.c -o out.c " CACHES
                                               "--strategy paper --set n=5000 --repeats 6 --out kept");
    assert_status(run, 0);
    assert_contains(run.out, "after 24*n bytes");
    assert_contains(run.out, "as fast as the original: a streamed in whole lines");
    g_autofree char *summary = read_file(folder, "kept/summary.csv");
    assert_contains(summary, "streamed");
}

/* Below the threshold the original loops run, so no timing can take the other version away. */
static void small_sizes_keep_both_versions(void **state)
{
    (void)state;
    g_autofree char *folder = folder_with(TRIAD);
    g_autofree char *rows = decisions_on(folder, "--set n=100 --repeats 6");
    assert_string_equal(rows, "4 a runtime");
    g_autofree char *text = read_file(folder, "out.c");
    assert_contains(text, "cachetrial_stream(&a[i]");
}

static void bad_input_is_refused_and_writes_nothing(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"in.c", "cachetrial stream FILE.c -o OUT.c"},    {"in.c -o in.c", "would overwrite the original"},
        {"none.c -o out.c", "none.c: No such file"},      {"in.c -o out.c --function f", "no function `f`"},
        {"in.c -o out.c --strategy best", "paper, auto"}, {"bad.c -o out.c", "bad.c:1: "},
        {"empty.c -o out.c", "defines no function"},
    };
    g_autofree char *folder = folder_with(TRIAD);
    g_free(temp_file(folder, "bad.c", "void f(void) { g = ; }\n"));
    g_free(temp_file(folder, "empty.c", ""));
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        g_autofree char *script =
            g_strconcat("\"$CACHETRIAL\" stream ", cases[c][0], "; s=$?; test ! -e out.c && exit $s", NULL);
        g_auto(CommandRun) run = run_shell(folder, script);
        assert_status(run, 2);
        assert_contains(run.err, cases[c][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_whole_program_is_explained_and_prints_the_same),
        cmocka_unit_test(main_streams_all_but_its_first_touch),
        cmocka_unit_test(every_way_to_allocate_gives_new_memory),
        cmocka_unit_test(a_loop_that_never_runs_is_said_not_to),
        cmocka_unit_test(a_store_that_its_loop_reads_later_is_not_called_partial),
        cmocka_unit_test(the_csv_has_every_column_without_a_store),
        cmocka_unit_test(many_loops_are_counted_rather_than_listed),
        cmocka_unit_test(with_sizes_it_verifies_and_times),
        cmocka_unit_test(small_sizes_keep_both_versions),
        cmocka_unit_test(bad_input_is_refused_and_writes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
