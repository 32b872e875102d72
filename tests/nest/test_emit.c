/* What is promised of generated files: they stay within their arrays, compile cleanly, follow -D flags, fall back when
 * they must, and leave the rest of the file alone. */
#include "nest/emit/emit.h"
#include "nest/read/read.h"
#include "support/native.h"
#include "support/support.h"

#include <clang-c/Index.h>
#include <string.h>

#define STRICT "-std=c99 -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wcast-qual -Werror -ffp-contract=off "

static const Transform PACKED_TILE = {.order = {0, 1, 2},
                                      .tiles = {0, 24, 10},
                                      .jam = 3,
                                      .vectors = 3,
                                      .lanes = 4,
                                      .vector_loop = 1,
                                      .pack = true,
                                      .prefetch = true};

/* The file with `transform` on every band of three loops. */
static char *transformed(const char *text, const char *function_name, Transform transform)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Function) function =
        function_read(&(ReadRequest){.path = "k.c", .text = text, .function = function_name}, &error);
    assert_no_error(error);
    g_autoptr(NestPlan) plan = nest_plan_new(function);
    g_autofree Transform *transforms = g_new(Transform, plan->bands->len);
    for (unsigned b = 0; b < plan->bands->len; b++) {
        const Band *band = g_ptr_array_index(plan->bands, b);
        transforms[b] = band->loops == 3 ? transform : transform_identity();
        transform_check(&transforms[b], band, "k.c", &error);
        assert_no_error(error);
    }
    return nest_plan_emit(plan, &(EmitRequest){.transforms = transforms});
}

/* Runs `kernel` on arrays of exactly their sizes, for every shape up to a few tiles, and prints a hash of the results.
 */
#define DRIVER                                                                                                         \
    "int main(void)\n{\n    unsigned long hash = 0;\n"                                                                 \
    "    for (int ni = 1; ni < 9; ni += 3) for (int nj = 1; nj < 60; nj++) for (int nk = 1; nk < 24; nk += 5) {\n"     \
    "        REAL *m[3];\n        const int lengths[3] = {ni * nk, nj * nk, ni * nj};\n"                               \
    "        for (int a = 0; a < 3; a++) {\n            m[a] = malloc((size_t)lengths[a] * sizeof(REAL));\n"           \
    "            for (int e = 0; e < lengths[a]; e++) m[a][e] = (REAL)((e * 7 + a) % 23 + 1) / 7;\n        }\n"        \
    "        kernel(ni, nj, nk, m[0], m[1], m[2]);\n"                                                                  \
    "        for (size_t b = 0; b < (size_t)lengths[2] * sizeof(REAL); b++) hash = hash * 31 + ((unsigned char "       \
    "*)m[2])[b];\n"                                                                                                    \
    "        for (int a = 0; a < 3; a++) free(m[a]);\n    }\n    printf(\"%lx\\n\", hash);\n}\n"

static char *program_with(const char *statement)
{
    return g_strconcat(
        "#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
        "#ifdef SINGLE\n#define REAL float\n#define ROOT(x) sqrtf(x)\n#else\n#define REAL double\n"
        "#define ROOT(x) sqrt(x)\n#endif\n#ifndef SKIP\n#define SKIP 0\n#endif\n"
        "static void kernel(int ni, int nj, int nk, const REAL *A, const REAL *B, REAL *C)\n{\n"
        "    int i, j, k;\n    for (i = 0; i < ni; i++)\n        for (j = SKIP; j < nj; j++)\n            ",
        statement, "\n}\n" DRIVER, NULL);
}

static void assert_same_output(const char *original, const char *tuned, const char *flags)
{
    g_autofree char *expected = native_output(TARGET_HOST, original, flags);
    g_autofree char *actual = native_output(TARGET_HOST, tuned, flags);
    assert_string_equal(actual, expected);
}

/* Whichever compiler runs the tests, libclang is there to give clang's view. */
static void assert_clang_has_no_warning(const char *text)
{
    static const char *const flags[] = {"-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow"};
    CXIndex index = clang_createIndex(0, 1);
    CXTranslationUnit unit = clang_parseTranslationUnit(index, "k.c", flags, G_N_ELEMENTS(flags),
                                                        &(struct CXUnsavedFile){"k.c", text, strlen(text)}, 1, 0);
    assert_non_null(unit);
    assert_int_equal(clang_getNumDiagnostics(unit), 0);
    clang_disposeTranslationUnit(unit);
    clang_disposeIndex(index);
}

static void clang_finds_nothing_to_warn_of(void **state)
{
    (void)state;
    g_autofree char *product = program_with("for (k = 0; k < nk; k++) C[i * nj + j] += A[i * nk + k] * B[j * nk + k];");
    const char *const originals[] = {
        product,
        "void kernel(int n, const float *A, const float *B, float *C) { for (int i = 0; i < n; i++)\n"
        "for (int j = 0; j < n; j++) for (int k = 0; k < n; k++) C[i * n + j] += 2.0 * A[i * n + k] * B[j * n + k]; "
        "}\n",
        "void kernel(int n, const char *A, const short *B, int *C) { for (int i = 0; i < n; i++)\n"
        "for (int j = 0; j < n; j++) for (int k = 0; k < n; k++) C[i * n + j] += A[i * n + k] * B[j * n + k]; }\n",
    };
    for (size_t o = 0; o < G_N_ELEMENTS(originals); o++)
        for (int pack = 0; pack < 2; pack++) {
            Transform transform = PACKED_TILE;
            transform.pack = pack;
            g_autofree char *tuned = transformed(originals[o], "kernel", transform);
            assert_clang_has_no_warning(tuned);
        }
}

static void the_users_macros_may_have_the_names_of_attributes(void **state)
{
    (void)state;
    const char *original =
        "#define aligned(x) ]\n#define vector_size ]\n#define may_alias ]\n#define unused ]\n#define min_vector_width "
        "]\n"
        "void kernel(int n, const double *A, double *C) { for (int i = 0; i < n; i++)\n"
        "for (int j = 0; j < n; j++) for (int k = 0; k < n; k++) C[i * n + j] += A[i * n + k] * A[j * n + k]; }\n";
    Transform transform = PACKED_TILE;
    transform.lanes = 8;
    g_autofree char *tuned = transformed(original, "kernel", transform);
    assert_clang_has_no_warning(tuned);
}

static void edges_stay_within_the_arrays(void **state)
{
    (void)state;
    static const char *const statements[] = {
        "for (k = 0; k < nk; k++) C[i * nj + j] += A[i * nk + k] * B[k * nj + j];",
        "{ REAL sum = 0; for (k = 0; k < nk; k++) sum += A[i * nk + k] * B[j * nk + k]; C[i * nj + j] = sum; }",
        "for (k = 0; k < nk; k++) C[i * nj + j] += (A[i * nk + k] + A[0]) * B[k * nj + j] - A[k] / 3;",
    };
    for (size_t s = 0; s < G_N_ELEMENTS(statements); s++)
        for (int pack = 0; pack < 2; pack++) {
            g_autofree char *original = program_with(statements[s]);
            Transform transform = PACKED_TILE;
            transform.pack = pack;
            g_autofree char *tuned = transformed(original, "kernel", transform);
            assert_same_output(original, tuned, STRICT "-O0 -fsanitize=address,undefined -fno-sanitize-recover=all");
        }
}

/* One file with a nest for each, since building is what takes the time. */
static void calls_and_tests_have_vector_forms(void **state)
{
    (void)state;
    static const char *const updates[] = {
        "c += (REAL)fabs(a - b)",
        "c = (REAL)fmin(c, a + b)",
        "c = (REAL)fmax(1.5, c - b * a)",
        "c = (REAL)fmin(c, sqrt(b - 1))",
        "c += a / ROOT(b + 1)",
        "c += (REAL)pow(b, a) + (REAL)ldexp(b, k % 3)",
        "c += (REAL)abs((int)(9 * a) - (int)(9 * b))",
        "c += (REAL)((int)(50 * b) / 7 % (2 + 3))",
        "c += (REAL)((a < b) + !(int)b)",
        "c -= a; c += (int)b == 1 || (a > 1 && !(b > 2)) ? a : -b",
        "c += k % 2 ? a * b : (REAL)0.25; c -= a * b",
        "c += a * b; if ((float)b > 2 && a < 2) c = -c",
    };
    g_autoptr(GString) nests =
        g_string_new("{}\n#define a A[i * nk + k]\n#define b B[k * nj + j]\n#define c C[i * nj + j]\n");
    for (size_t u = 0; u < G_N_ELEMENTS(updates); u++)
        g_string_append_printf(
            nests,
            "for (i = 0; i < ni; i++) for (j = 0; j < nj; j++) for (k = 0; k < nk; k++) { %s; }\n"
            "for (i = 0; i < ni * nj; i += ni + nj) printf(\"%%a\\n\", (double)C[ni * nj - 1 - i]);\n",
            updates[u]);
    g_string_append(nests, "#undef a\n#undef b\n#undef c\n");
    g_autofree char *original = program_with(nests->str);
    g_autofree char *tuned = transformed(
        original, "kernel", (Transform){.order = {0, 1, 2}, .jam = 1, .vectors = 1, .lanes = 4, .vector_loop = 1});
    assert_clang_has_no_warning(tuned);
    assert_same_output(original, tuned, STRICT "-O0 -march=native");
    assert_same_output(original, tuned, "-ffp-contract=off -O0");
    assert_same_output(original, tuned, "-ffp-contract=off -O0 -march=native -DSINGLE");
}

/* The new loops print a line each time that they get their scratch memory. */
static char *tracing(const char *tuned)
{
    GString *text = g_string_new(tuned);
    assert_int_equal(g_string_replace(text, "_panel_memory) {", "_panel_memory) { puts(\"new\");", 0), 1);
    return g_string_free(text, false);
}

static void assert_choice(const char *statement, const char *flags, bool runs_new_loops)
{
    g_autofree char *original = program_with(statement);
    g_autofree char *tuned = transformed(original, "kernel", PACKED_TILE);
    g_autofree char *traced = tracing(tuned);
    g_autofree char *expected = native_output(TARGET_HOST, original, flags);
    g_autofree char *actual = native_output(TARGET_HOST, traced, flags);
    assert_true(g_str_has_suffix(actual, expected));
    assert_int_equal(g_str_has_prefix(actual, "new\n"), runs_new_loops);
}

#define PRODUCT "for (k = 0; k < nk; k++) C[i * nj + j] += A[i * nk + k] * B[k * nj + j];"

static void types_and_bounds_follow_flags(void **state)
{
    (void)state;
    assert_choice(PRODUCT, STRICT "-O2 -march=native -DSINGLE -DSKIP=3", true);
}

static void an_expanded_macro_holds_only_for_its_own_type(void **state)
{
    (void)state;
    const char *statement = "for (k = 0; k < nk; k++) C[i * nj + j] += ROOT(A[i * nk + k]) * B[k * nj + j];";
    assert_choice(statement, "-O0 -ffp-contract=off", true);
    assert_choice(statement, "-O0 -ffp-contract=off -DSINGLE", false);
}

static void without_scratch_memory_the_original_loops_run(void **state)
{
    (void)state;
    assert_choice(PRODUCT, "-O0 '-D__builtin_malloc(bytes)=0'", false);
}

static void the_rest_of_the_file_and_its_line_ends_stay(void **state)
{
    (void)state;
    const char *before =
        "// Größe\r\nstatic int other;\r\nvoid f(int n, double C[n][n], const double A[n][n])\r\n{\r\n\tother++;\r\n\t";
    const char *after = " /* done */\r\n}\r\nint last;";
    g_autofree char *text = g_strconcat(before,
                                        "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++)\r\n"
                                        "\t\tfor (int k = 0; k < n; k++) C[i][j] += A[i][k] * A[k][j];",
                                        after, NULL);
    g_autofree char *tuned = transformed(text, NULL, (Transform){.order = {0, 2, 1}, .jam = 1});
    assert_true(g_str_has_prefix(tuned, before) && g_str_has_suffix(tuned, after));
    assert_contains(tuned, "/* cachetrial: order i k j. */\r\n");
    assert_contains(tuned, "for (long k = 0; k < n; k++) {\r\n");
    for (const char *end = strchr(tuned, '\n'); end; end = strchr(end + 1, '\n'))
        assert_int_equal(end[-1], '\r');
    g_autofree char *untouched = transformed(text, NULL, transform_identity());
    assert_string_equal(untouched, text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(edges_stay_within_the_arrays),
        cmocka_unit_test(calls_and_tests_have_vector_forms),
        cmocka_unit_test(clang_finds_nothing_to_warn_of),
        cmocka_unit_test(the_users_macros_may_have_the_names_of_attributes),
        cmocka_unit_test(types_and_bounds_follow_flags),
        cmocka_unit_test(an_expanded_macro_holds_only_for_its_own_type),
        cmocka_unit_test(without_scratch_memory_the_original_loops_run),
        cmocka_unit_test(the_rest_of_the_file_and_its_line_ends_stay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
