#include "support/support.h"
#include "workload/kernel.h"

#define I_N "for (int i = 0; i < n; i++) "
#define SCALE "void f(int n, float alpha, const float x[n], float y[n]) {" I_N "y[i] += alpha * x[i]; }"

static const Toolchain toolchain;

static Kernel *try_load(const char *text, const char *set, const char *init, GError **error)
{
    return kernel_load(&(KernelRequest){"in.c", text, .set = set, .init = init}, &toolchain, error);
}

static Kernel *load(const char *text, const char *set, const char *init)
{
    g_autoptr(GError) error = NULL;
    Kernel *kernel = try_load(text, set, init, &error);
    assert_no_error(error);
    return kernel;
}

/* The arrays and globals, as "name[elements]", with "@origin" unless it is 0 and "w" if it is written. */
static char *describe(const Kernel *kernel)
{
    GString *text = g_string_new(NULL);
    for (unsigned a = 0; a < kernel->arguments->len; a++) {
        const Argument *argument = &g_array_index(kernel->arguments, Argument, a);
        if (!argument->is_array && !argument->is_global)
            continue;
        g_string_append_printf(text, "%s%s", text->len ? " " : "", argument->name);
        if (argument->is_array)
            g_string_append_printf(text, "[%zu]", argument->elements);
        if (argument->origin)
            g_string_append_printf(text, "@%zu", argument->origin);
        g_string_append(text, argument->is_written ? "w" : "");
    }
    return g_string_free(text, false);
}

static void shapes_come_from_the_signature_or_the_accesses(void **state G_GNUC_UNUSED)
{
    static const char *const shapes[][3] = {
        {"void f(int n, int m, double a[n][m + 1], double b[][m], double (*c)[2][m], double d[3][n]) {" I_N
         "a[i][0] = b[i + 1][0] + c[i][1][0]; }",
         "n=5,m=7", "a[40]w b[42] c[70] d[15]"},
        {"typedef float Row[4]; void f(int n, Row a[n], Row *b) {" I_N "b[i][0] = a[i][1]; }", "n=5", "a[20] b[20]w"},
        {"void f(int n, int ld, double *a, double *b) {" I_N "for (int j = 0; j <= i; j++) a[i * ld + j] = b[i - 2]; }",
         "n=5,ld=8", "a[37]w b[5]@2"},
        {"void f(int n, double *a) { int half = n / 2; for (int i = 0; i < half; i++) a[i + half] = 0; }", "n=9",
         "a[8]w"},
        {"void f(int n, double *a) {" I_N "a[i] = i > 0 ? a[i - 1] : 0; }", "n=9", "a[9]w"},
        {"void f(int n, double *a, double *out) { double s = 0; if (!a) return;" I_N "s += a[i]; *out = s; }", "n=9",
         "a[9] out[1]w"},
        {"double g(double); void f(int n, double *a, double *b) {" I_N "a[2 * i + 1] = g(b[n - i]); }", "n=9",
         "a[18]w b[10]"},
        {"void g(void); void f(int n, double *a) { for (int t = 0; t < 3; t++) { g();" I_N "a[t * n + i] = 0; } }",
         "n=9", "a[27]w"},
        {"void f(int n, double *a, const int *k) {" I_N "a[k[i]] = 0; }", "n=9, a=1000", "a[1000]w k[9]"},
        {"#define N 6\nconst int one = 1; int n = 4; static double g[N][N], h[N]; double total;\n"
         "static void note(void) { h[0] = 1; }\n"
         "void f(double *a) { note();" I_N "total += g[i][i] * a[i + one]; }",
         NULL, "a[5] n totalw g[36] h[6]w"},
        {"#include <assert.h>\n#include <string.h>\n"
         "void f(int n, float *a, const float *b) { assert(a && b); memset(a, 0, 2 * n * sizeof *a);" I_N
         "a[i] += b[i]; }",
         "n=9", "a[18]w b[9]"},
        {SCALE, "n=0,alpha=1", "x[0] y[0]w"},
        {"void f(int n, double *u, double *v) { for (int t = 0; t < 3; t++) {" I_N
         "v[i] = u[i + 2]; double *old = u; u = v; v = old; } }",
         "n=9", "u[11]w v[11]w"},
        {"void f(int n, double *a, const double *b) { double (*rows)[n] = (void *)a; const double *in = &b[n] - 1;" I_N
         "rows[i][0] = in[i]; }",
         "n=9", "a[81]w b[17]"},
        {"int n; double *g; void f(void) {" I_N "g[i] = 1; }", "n=7", "n g[7]w"},
        {"int n, m; void f(double *a) {" I_N "a[i + m] = 1; } int main(void) { n = m = 4; }", NULL, "a[8]w n m"},
    };
    for (size_t s = 0; s < G_N_ELEMENTS(shapes); s++) {
        g_autoptr(Kernel) kernel = load(shapes[s][0], shapes[s][1], NULL);
        g_autofree char *found = describe(kernel);
        assert_string_equal(found, shapes[s][2]);
    }
}

static void a_global_that_nothing_fixes_is_pointed_out(void **state G_GNUC_UNUSED)
{
    g_autoptr(Kernel) kernel = load("int n; float w; double a[9]; void f(void) {" I_N "a[i] = w; }"
                                    "int main(int count, char **words) { n = count; w = 0.5; }",
                                    NULL, NULL);
    assert_contains(kernel->assumed, "n=0 (as the program starts), w=0.5;");
    assert_string_equal(kernel->settings, "w=0.5");
}

static void settings_have_one_spelling(void **state G_GNUC_UNUSED)
{
    static const char *const spellings[] = {"n=300,alpha=0.1", " alpha = 1e-1 , n = 3e2 ,", "n=0300,alpha=.10f"};
    for (size_t s = 0; s < G_N_ELEMENTS(spellings); s++) {
        g_autoptr(Kernel) kernel = load(SCALE, spellings[s], NULL);
        assert_string_equal(kernel->settings, "n=300,alpha=0.1");
        assert_string_equal(g_array_index(kernel->arguments, Argument, 1).value, "0.1f");
        assert_int_equal(kernel->bytes, 2400);
        assert_near(kernel->operations, 600, 0);
    }
}

static void bad_input_gets_its_cause(void **state G_GNUC_UNUSED)
{
    static const char *const bad[][3] = {
        {SCALE, NULL, "in.c:1: f has no value for n, alpha; give one with --set, as in --set n=100,alpha=1.5"},
        {SCALE, "n=7", "--set n=7,alpha=1.5"},
        {SCALE, "n=7,alpha=1,5", "decimal point"},
        {SCALE, "n=7 alpha=1", "not one NAME=VALUE"},
        {SCALE, "n=7,n=8", "twice"},
        {SCALE, "N=7", "its scalars are: n, alpha"},
        {SCALE, "n=1.5", "not a whole number"},
        {SCALE, "n=", "not a whole number"},
        {SCALE, "n=2147483648", "to 2147483647"},
        {SCALE, "n=7,alpha=nan", "not a finite float"},
        {SCALE, "n=7,alpha=1e39", "not a finite float"},
        {SCALE, "n=-1,alpha=1", "comes to -1"},
        {SCALE, "n=7,alpha=1,x=3", "needs 7 elements"},
        {"void f(long n, char a[n]) {}", "n=9223372036854775808", "out of range"},
        {"void f(long n, double a[n][n][n]) {}", "n=4294967296", "choose smaller sizes"},
        {"void f(int n, double a[n * n]) {}", "n=50000", "overflows"},
        {"void f(int n, char *a) {" I_N "a[i * n] = 0; }", "n=50000", "overflows an int"},
        {"void f(long n, char *a) { for (long i = 0; i < n; i++) a[i * n] = 0; }", "n=1e10", "choose smaller sizes"},
        {"void f(int n, double a[n][n]) {\n" I_N "a[i][i + 1] = 0; }", "n=4", "in.c:2: subscript 2 of `a` reaches 4"},
        {"double g[8]; void f(int n) {" I_N "g[i - 1] = 0; }", "n=4", "reaches -1"},
        {"void g(double *); void f(double *a) {\n g(a); }", NULL, "in.c:2: cannot tell how far `a`"},
        {"void f(double **a) {}", NULL, "pointer to pointers"},
        {"void f(int n, double *a) {\n while (n--) { *a = 0; a = a + 1; } }", "n=3", "in.c:2: cannot tell how far `a`"},
        {"double *f(double a[1]) { return a; }", NULL, "not a number"},
    };
    for (size_t b = 0; b < G_N_ELEMENTS(bad); b++) {
        g_autoptr(GError) error = NULL;
        assert_null(try_load(bad[b][0], bad[b][1], NULL, &error));
        assert_error(error, ERROR_INPUT, bad[b][2]);
    }
}

static void operations_are_counted_at_any_size(void **state G_GNUC_UNUSED)
{
    g_autoptr(Kernel) kernel = load("void f(int n, double a[n]) {" I_N "for (int j = 0; j < i; j++)"
                                    " for (int k = 0; k < j; k++) a[i] -= a[j] * a[k]; }",
                                    "n=100000", NULL);
    assert_near(kernel->operations, 2 * (1e5 * 99999 * 99998 / 6), 0);
    g_autoptr(Kernel) opaque = load("void f(int n, double a[n]) { while (a[0] < 9)" I_N "a[i] *= 2; }", "n=5", NULL);
    assert_near(opaque->operations, 0, 0);
    assert_true(kernel->is_counted && !opaque->is_counted);
}

static void a_factor_that_results_share_counts_once(void **state G_GNUC_UNUSED)
{
    g_autoptr(Kernel) product = load("void f(int n, double w, double a[n][n], double b[n][n], double c[n][n]) {" I_N
                                     "for (int k = 0; k < n; k++) for (int j = 0; j <= i; j++)"
                                     " c[i][j] += w * a[i][k] * b[k][j]; }",
                                     "n=10,w=2", NULL);
    assert_near(product->operations, 2 * 550 + 100, 0);
    g_autoptr(Kernel) sweeps =
        load("void f(int n, double a[n], double b[n]) { for (int t = 0; t < 7; t++)" I_N "a[i] += 2 * b[i]; }", "n=10",
             NULL);
    assert_near(sweeps->operations, 2 * 70, 0);
}

static void init_takes_arguments_by_name(void **state G_GNUC_UNUSED)
{
    g_autoptr(Kernel) kernel = load(SCALE "void fill(float *x, int n) {" I_N "x[i] = i; }", "n=3,alpha=1", "fill");
    assert_int_equal(kernel->init_arguments->len, 2);
    assert_int_equal(g_array_index(kernel->init_arguments, InitArgument, 0).argument, 2);
    assert_int_equal(g_array_index(kernel->init_arguments, InitArgument, 1).argument, 0);
    static const char *const bad[][2] = {{SCALE, "no function `fill`"},
                                         {SCALE "void fill(float *z) {}", "matched by name"},
                                         {SCALE "void fill(double *x) {}", "one type in fill and another in f"}};
    for (size_t b = 0; b < G_N_ELEMENTS(bad); b++) {
        g_autoptr(GError) error = NULL;
        assert_null(try_load(bad[b][0], "n=3,alpha=1", "fill", &error));
        assert_error(error, ERROR_INPUT, bad[b][1]);
    }
}

static void a_variant_must_take_the_same_parameters(void **state G_GNUC_UNUSED)
{
    g_autoptr(Kernel) kernel = load(SCALE, "n=3,alpha=1", NULL);
    assert_true(kernel_accepts(kernel, "b.c", "void f(int m, float a, float *restrict x, float *y) {}", NULL, NULL));
    static const char *const bad[][2] = {{"void g(void) {}", "no function `f`"},
                                         {"void f(int n) {}", "1 parameters here and 4"},
                                         {"void f(long n, float a, float *x, float *y) {}", "parameter 1"},
                                         {"int f(int n, float a, float *x, float *y) {}", "returns another type"},
                                         {"void f(int n, real a, real *x, real *y) {}", "unknown type name 'real'"},
                                         {"\nvoid f(", "b.c:2: "}};
    for (size_t b = 0; b < G_N_ELEMENTS(bad); b++) {
        g_autoptr(GError) error = NULL;
        assert_false(kernel_accepts(kernel, "b.c", bad[b][0], &toolchain, &error));
        assert_error(error, ERROR_INPUT, bad[b][1]);
    }
}

static void what_gcc_compiles_is_not_refused(void **state G_GNUC_UNUSED)
{
    g_autoptr(Kernel) kernel = load("int index;" SCALE, "n=3,alpha=1", NULL);
    static const char *const bodies[] = {
        "float at(int i) { return x[i]; } y[0] = at(0);",
        "typedef int four __attribute__((vector_size(16))); four v = {0}; v = __builtin_shuffle(v, v);",
    };
    for (size_t b = 0; b < G_N_ELEMENTS(bodies); b++) {
        g_autofree char *text = g_strdup_printf("void f(int n, float a, float *x, float *y) { %s }", bodies[b]);
        assert_true(kernel_accepts(kernel, "b.c", text, NULL, NULL));
    }
}

static void the_parser_sees_the_target_that_the_flags_choose(void **state G_GNUC_UNUSED)
{
    static const char *const text = "#if defined __AVX2__ || defined __ARM_FEATURE_SVE\n#define N 8\n#else\n"
                                    "#define N 2\n#endif\nvoid f(char a[N]) {}";
#ifdef __x86_64__
    static const char *const wide = "-march=haswell";
#else
    static const char *const wide = "-march=armv8.2-a+sve";
#endif
    const struct {
        const char *flags[3];
        size_t bytes;
    } cases[] = {
        {{wide, "-mtune=intel"}, 8}, {{wide, "-monly-gcc-knows-this"}, 8}, {{"-march=newer-than-libclang"}, 2}};
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        g_auto(GStrv) flags = g_strdupv(GSIZE_TO_POINTER((gsize)cases[c].flags));
        const Toolchain targeted = {.cflags = flags};
        g_autoptr(GError) error = NULL;
        g_autoptr(Kernel) kernel = kernel_load(&(KernelRequest){.path = "in.c", .text = text}, &targeted, &error);
        assert_no_error(error);
        assert_int_equal(kernel->bytes, cases[c].bytes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shapes_come_from_the_signature_or_the_accesses),
        cmocka_unit_test(a_global_that_nothing_fixes_is_pointed_out),
        cmocka_unit_test(settings_have_one_spelling),
        cmocka_unit_test(bad_input_gets_its_cause),
        cmocka_unit_test(operations_are_counted_at_any_size),
        cmocka_unit_test(a_factor_that_results_share_counts_once),
        cmocka_unit_test(init_takes_arguments_by_name),
        cmocka_unit_test(a_variant_must_take_the_same_parameters),
        cmocka_unit_test(what_gcc_compiles_is_not_refused),
        cmocka_unit_test(the_parser_sees_the_target_that_the_flags_choose),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
