/* `tune` on files as people write them, and its options for them. */
#include "support/support.h"
#include "workload/driver.h"

#include <signal.h>
#include <string.h>

static const char PROGRAM[] =
    "#include <stdio.h>\n#include \"sizes.h\"\n"
    "static void fill(int n, real *scale, real a[N][N])\n{\n    *scale = 0.5;\n"
    "    for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) a[i][j] = 1.0 / (1 + i + 2 * j) + (i == j);\n}\n"
    "static void factor(int n, real scale, real a[N][N])\n{\n#pragma scop\n"
    "    for (int i = 0; i < n; i++)\n        for (int j = 0; j <= i; j++) {\n"
    "            for (int k = 0; k < j; k++) a[i][j] -= a[i][k] * a[j][k];\n"
    "            if (j < i) a[i][j] *= scale / a[j][j];\n        }\n#pragma endscop\n}\n"
    "int main(void)\n{\n    static real a[N][N];\n    int n = N;\n    real scale;\n    fill(n, &scale, a);\n"
    "    factor(n, scale, a);\n    for (int i = 0; i < n; i++) printf(\"%a %a\\n\", a[i][i / 2], a[i][i]);\n}\n";

#define DOT                                                                                                            \
    "float dot(int n, const float *a, const float *b)\n{\n    float sum = 0;\n"                                        \
    "    for (int i = 0; i < n; i++)\n        sum += a[i] * b[i];\n    return sum;\n}\n"
#define COLUMNS                                                                                                        \
    "void product(int n, const float *a, const float *b, float *c)\n{\n"                                               \
    "    for (int j = 0; j < n; j++) for (int k = 0; k < n; k++) for (int i = 0; i < n; i++)\n"                        \
    "        c[i * n + j] += a[i * n + k] * b[k * n + j];\n}\n"

static void a_whole_program_goes_through_with_its_builds_flags_and_sizes(void **state G_GNUC_UNUSED)
{
    g_autofree char *folder = folder_with(PROGRAM);
    g_free(temp_file(folder, "include/sizes.h", "typedef double real;\n#ifndef N\n#define N 7\n#endif\n"));
    g_autofree char *database = g_strdup_printf("[{\"directory\": \"%s/build\", \"file\": \"../in.c\", \"command\": "
                                                "\"cc -I../include -DN=300 -o in.o -c ../in.c\"}]",
                                                folder);
    g_free(temp_file(folder, "build/compile_commands.json", database));
    g_auto(CommandRun) tune = run_cachetrial(folder, "tune", "in.c", "-p", "build", "--init", "fill", "-o", "out.c",
                                             "--budget", "12", "--repeats", "10", "--out", "kept", NULL);
    assert_status(tune, 0);
    assert_contains(tune.err, "in.c:24: from this call, factor gets n=300;");
    assert_lacks(tune.err, "left out");
    assert_contains(tune.out, "of one core's roof");
    g_autofree char *manifest = read_file(folder, "kept/manifest.csv");
    assert_contains(manifest, "-O3 -march=native -I");
    g_autofree char *journal = read_file(folder, "kept/executions.csv");
    assert_contains(journal, "its updates");
    g_auto(CommandRun) same =
        run_shell(folder, "for n in 5 211; do for f in in kept/winner; do "
                          "cc -Iinclude -DN=$n -ffp-contract=off $f.c -o program && ./program >${f#*/}.txt || exit; "
                          "done; cmp in.txt winner.txt || exit; done");
    assert_status(same, 0);
}

static void a_sum_is_vectorised_only_if_it_may_be_reassociated(void **state G_GNUC_UNUSED)
{
    g_autofree char *folder = folder_with(DOT);
    g_auto(CommandRun) strict = run_cachetrial(folder, "tune", "in.c", "-o", "out.c", "--set", "n=3001", NULL);
    assert_contains(strict.out, "Wrote the original");
    g_auto(CommandRun) loose = run_cachetrial(folder, "tune", "in.c", "-o", "out.c", "--set", "n=3001", "--budget", "2",
                                              "--reassociate", "--repeats", "10", NULL);
    assert_status(loose, 0);
    assert_contains(loose.out, "sums reassociated");
    assert_lacks(loose.err, "left out");
}

/* Beyond the 24th, the vectors are what rounding leaves of nothing, scaled up. */
static void a_kernel_that_rounding_decides_is_judged_bit_for_bit(void **state G_GNUC_UNUSED)
{
    g_autofree char *folder =
        folder_with("#include <math.h>\nvoid orthogonalise(int n, double a[24][n], double r[n])\n{\n"
                    "    for (int k = 0; k < n; k++) {\n        double norm = 0;\n"
                    "        for (int i = 0; i < 24; i++) norm += a[i][k] * a[i][k];\n"
                    "        for (int i = 0; i < 24; i++) a[i][k] /= sqrt(norm);\n"
                    "        for (int j = k + 1; j < n; j++) {\n            r[j] = 0;\n"
                    "            for (int i = 0; i < 24; i++) r[j] += a[i][k] * a[i][j];\n"
                    "            for (int i = 0; i < 24; i++) a[i][j] -= a[i][k] * r[j];\n        }\n    }\n}\n");
    g_auto(CommandRun) run = run_cachetrial(folder, "tune", "in.c", "-o", "out.c", "--set", "n=200", "--budget", "2",
                                            "--repeats", "6", NULL);
    assert_status(run, 0);
    assert_lacks(run.err, "left out");
}

static void threads_share_a_parallel_loop_and_need_as_many_cores(void **state G_GNUC_UNUSED)
{
    g_autofree char *folder = folder_with(COLUMNS);
    g_auto(CommandRun) many =
        run_cachetrial(folder, "tune", "in.c", "-o", "out.c", "--set", "n=8", "--threads", "1024", NULL);
    assert_status(many, 2);
    assert_contains(many.err, "cores");
    g_auto(CommandRun) run = run_cachetrial(folder, "tune", "in.c", "-o", "out.c", "--set", "n=200", "--threads", "2",
                                            "--budget", "1", "--repeats", "6", "--out", "kept", NULL);
    if (strstr(run.err, "it can have 1;"))
        skip();
    assert_status(run, 0);
    g_autofree char *winner = read_file(folder, "kept/winner.c");
    assert_contains(winner, "#pragma omp parallel for num_threads(2)");
}

/* Only a build that leaves out the unused function gets past the assembler. */
static void candidates_are_built_without_the_rest_of_their_file(void **state G_GNUC_UNUSED)
{
    g_autoptr(Toolchain) toolchain = toolchain_new("gcc", "-O1", NULL, NULL);
    if (!toolchain || toolchain->is_clang)
        skip();
    g_autoptr(GError) error = NULL;
    g_autoptr(Kernel) kernel = kernel_load(&(KernelRequest){"in.c", COLUMNS, .set = "n=4"}, toolchain, &error);
    g_autofree char *runtime = driver_build_runtime(toolchain, &error);
    const Variant candidate = {.path = "in.c",
                               .toolchain = toolchain,
                               .text = "extern long " KNOBS_SYMBOL
                                       "[]; void other(void) { __asm__(\"nonsense\"); }" COLUMNS};
    g_autofree char *worker = driver_build(kernel, &candidate, runtime, false, &error);
    assert_no_error(error);
    assert_non_null(worker);
}

/* A shell's background job ignores Ctrl-C, so the watcher is the one in the background. */
static void ctrl_c_confirms_and_writes_the_best_so_far(void **state G_GNUC_UNUSED)
{
    g_autofree char *folder = folder_with(COLUMNS);
    g_auto(CommandRun) run =
        run_shell(folder, "(until grep -qs ,ran, kept/executions.csv; do sleep 0.05; kill -0 $$ || exit; done; "
                          "kill -INT $$) & exec env --default-signal=INT \"$CACHETRIAL\" tune in.c -o out.c "
                          "--set n=200 --time 1000 --out kept");
    assert_status(run, 128 + SIGINT);
    assert_contains(run.out, "in 6 rounds");
    g_autofree char *tuned = read_file(folder, "out.c");
    assert_contains(tuned, "register tile");
    g_auto(CommandRun) files = run_shell(folder, "ls kept");
    assert_lacks(files.out, "winner");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_whole_program_goes_through_with_its_builds_flags_and_sizes),
        cmocka_unit_test(a_sum_is_vectorised_only_if_it_may_be_reassociated),
        cmocka_unit_test(a_kernel_that_rounding_decides_is_judged_bit_for_bit),
        cmocka_unit_test(threads_share_a_parallel_loop_and_need_as_many_cores),
        cmocka_unit_test(candidates_are_built_without_the_rest_of_their_file),
        cmocka_unit_test(ctrl_c_confirms_and_writes_the_best_so_far),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
