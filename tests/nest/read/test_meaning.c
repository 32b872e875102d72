/* The form of a nest, when interpreted, must compute what the compiled source does. */
#include "nest/affine.h"
#include "support/interpreter.h"
#include "support/native.h"
#include "support/support.h"
#include "workload/kernel.h"

#include <string.h>

enum { ELEMENTS = 4096, ORIGIN = 1024, RANDOM_NESTS = 40 };

typedef struct {
    const char *size_type;
    const char *body;
} Case;

#define I_N "for (int i = 0; i < n; i++) "
#define J_M "for (int j = 0; j < m; j++) "

static const Case cases[] = {
    {"int", I_N J_M "a[i * m + j] += b[j * n + i] * 0.5;"},
    {"int", I_N J_M "for (int k = 0; k < 3; k++) a[(i * m + j) * 3 + k] = b[(k * n + i) * m + j];"},
    {"int", I_N J_M "a[i * m + m - 1 - j] += a[i * m + j];"},
    {"int", I_N J_M "a[(i + 1) * (m + 2) + j + 1] = a[i * (m + 2) + j + 2] + a[(i + 2) * (m + 2) + j];"},
    {"int", I_N "{ a[i * n + i] += 1; for (int j = i + 1; j < n; ++j) a[j * n + i] /= a[i * n + i]; }"},
    {"int", I_N "for (int j = 0; j < n * m; j++) a[i * n * m + j] = b[j] + i;"},
    {"int", I_N J_M "*(a + i * m + j) = *(j + b) - i[b];"},
    {"int", I_N "{ double *row = a + i * m; const double *in = &b[i]; " J_M "row[j] = in[j] + row[j]; }"},
    {"int", "int i, j, at; double *p; for (i = 0; i < n; i++) { p = b + i; for (j = 0; j < m; j++) { at = i * m + j;"
            " a[at] = p[j] * at; } }"},
    {"int", "for (int i = n - 1; i >= 0; i--) for (int j = m; j > i; j -= 2) a[j] += a[i] * j;"},
    {"int", "for (int i = 1; i <= n; i = i + 3) for (int j = i; j != n + 4; j++) a[i] -= b[j];"},
    {"int", "for (int i = 0; i < n && i < m + 2; i++) a[i] = i;"},
    {"int", "for (int i = 0; i < n || i > n + 1; i++) a[i] = i;"},
    {"int",
     "for (int t = 0; t < n; t += TILE) { int end = MIN(t + TILE, n); for (int i = t; i < end; i++) a[i] += t; }"},
    {"int", I_N "for (int j = MAX(0, i - 2); j <= MIN(i + 2, m - 1); j++) a[i] += b[j];"},
    {"int", "for (int i = -n; i < n; i++) for (int j = i / 2; j < i % 3 + (i >> 1); j++) a[i] += b[j];"},
    {"int", "for (int i = 0; i < n / 2; i++) { double t = a[i]; a[i] = a[i + n / 2]; a[i + n / 2] = t; }"},
    {"int", I_N J_M "if (i < j && !(j & 1)) a[i] += b[j]; else if (i == j || j % 3) a[j] *= 2; else b[i]++;"},
    {"int", I_N J_M "if (j > 0 && a[i * m + j - 1] > b[i]) a[i * m + j] = b[j];"},
    {"int", I_N "{ double t; if (b[i] > 1.5) t = b[i]; else { t = -b[i]; } a[i] = t; }"},
    {"int", I_N J_M "a[i * m + j] += j > 0 ? a[i * m + j - 1] : fmax(sqrt(b[i]), 1.2);"},
    {"int", I_N "{ a[i] = b[i] = b[i + 1] / 3; a[i + 1] = (float)a[i], --b[i]; }"},
    {"int", I_N "{ float s = 0.1f; int k = i; unsigned char u = 200; " J_M "{ s += b[j]; k *= 1.5; u += 100; u <<= 1; }"
                " a[i] = s + k / 2 + u; }"},
    {"int", "int i, j; double t; for (i = 0; i < n; i++) { t = 0; for (j = 0; j < m; j++) t += b[j]; a[i] = t; }"
            " for (j = 0; j < m; j++) { t = b[j]; b[j] = t * t; }"},
    {"int", "double t; " I_N "{ if (i == 0) t = 1; a[i] = t; t = b[i]; }"},
    {"int", "double t; " I_N "a[i] = 0; t = 0; " I_N "t += b[i]; " J_M "a[j] = t;"},
    {"int", "int at; " I_N "{ { at = i + 1; } a[i] = at; }"},
    {"int", I_N "{ double t = b[i]; for (int i = 0; i < m; i++) { double t = i; a[i] += t; } a[i] *= t; }"},
    {"int", "FOR(r, n) FOR(c, m) AT(a, r, c) = MAX(AT(a, r, c), b[c]);"},
    {"int", "rows: " I_N "columns: " J_M "{ if (i == j) continue; if (b[j] > 1.5) { continue; } a[i] += b[j]; }"},
    {"int", I_N "{ double best = 0, at = 0;" J_M "if (b[i + j] > best) { best = b[i + j]; at = j; } a[i] = at; }"},
    {"int", I_N "if (a[i] - 1) { a[i] = 0; if (i > 0 && b[i - 1] > 1.5) b[i] = 1; else a[i + 1]--; } else b[i]++;"},
    {"int", I_N "for (int j = (i + 1) % 2; j < m; j += 2) a[i * m + j] += j;"},
    {"int", I_N "for (int j = m - (i & 1); j > 0; j -= 3) a[j] += a[j - 1];"},
    {"int", I_N "for (int j = 0; j < least(i, m); j++) a[place(i, j, m)] += halved(b[j]) + halved(j);"},
    {"int", "for (int i = 0; i < n; i += m) a[i] = 0;"},
    {"int", "const int plane = n * m;"
            "for (int k = 0; k < 2; k++)" I_N J_M "a[k * plane + i * m + j] += k;"},
    {"size_t", "for (size_t i = 0; i < n; i++) for (size_t j = 1; j + 1 < m; j++) a[i * m + j] += a[i * m + j - 1];"},
    {"size_t", "for (size_t i = n; i-- > 0;) a[i] += a[i + 1];"},
    {"size_t", I_N "{ int at = i + m; a[at] = b[i]; }"},
    {"unsigned", "for (unsigned i = n; i > 0; i--) for (unsigned j = 0; j < m; j++) a[(i - 1) * m + j] += b[j];"},
    {"unsigned", "for (unsigned i = 0; i < n; i++) if (i > 0 && i - 1 < m) a[i - 1] += b[i];"},
    {"long", "for (short i = 0; i < n; i++) a[(i << 1) + 1] = b[-i];"},
};

static const char prelude[] = "typedef __SIZE_TYPE__ size_t; double sqrt(double), fmax(double, double);\n"
                              "#define TILE 4\n"
                              "#define MIN(x, y) ((x) < (y) ? (x) : (y))\n"
                              "#define MAX(x, y) ((x) > (y) ? (x) : (y))\n"
                              "#define FOR(i, end) for (int i = 0; i < (end); i++)\n"
                              "#define AT(x, i, j) x[(i) * m + (j)]\n"
                              "static int least(int x, int y) { if (x < y) return x; return y; }\n"
                              "static int place(int i, int j, int n) { return i * n + j; }\n"
                              "static float halved(float x) { return x / least(2, 3); }\n";

static char *function_text(const Case *source, unsigned number)
{
    return g_strdup_printf("void f%u(%s n, %s m, double *a, double *b) { %s }\n", number, source->size_type,
                           source->size_type, source->body);
}

static void *compile(const Case *sources, unsigned count)
{
    g_autoptr(GString) text = g_string_new(prelude);
    for (unsigned c = 0; c < count; c++) {
        g_autofree char *function = function_text(&sources[c], c);
        g_string_append_printf(text, "%svoid call%u(long n, long m, double *a, double *b) { f%u(n, m, a, b); }\n",
                               function, c, c);
    }
    g_autofree char *path = temp_file(NULL, "cases.c", text->str);
    return native_load(path);
}

static void check_shape(const Kernel *kernel, unsigned index, const InterpretedArray *used)
{
    const Argument *argument = &g_array_index(kernel->arguments, Argument, index);
    assert_true(used->lowest >= -(long)argument->origin);
    assert_true(used->highest < (long)argument->elements - (long)argument->origin || used->lowest > used->highest);
}

typedef enum { AGREES, DIFFERS, NOT_ASSUMED } Agreement;

static Agreement compare(const Case *source, void *library, unsigned number, long n, long m)
{
    static double expected[2][ELEMENTS];
    static double found[2][ELEMENTS];
    for (int e = 0; e < 2 * ELEMENTS; e++)
        expected[e % 2][e / 2] = found[e % 2][e / 2] = 1 + (e * 7919 % 1009) / 1009.0;

    g_autofree char *function = function_text(source, number);
    g_autofree char *text = g_strconcat(prelude, function, NULL);
    g_autofree char *set = g_strdup_printf("n=%ld,m=%ld", n, m);
    g_autoptr(GError) error = NULL;
    const Toolchain toolchain = {0};
    g_autoptr(Kernel) kernel = kernel_load(&(KernelRequest){"case.c", text, .set = set}, &toolchain, &error);
    if (error || kernel->function->refusals->len > 0)
        fail_msg("%s: %s", function,
                 error ? error->message : ((Refusal *)kernel->function->refusals->pdata[0])->reason);
    assert_int_equal(kernel->function->regions->len, 1);
    const Region *region = kernel->function->regions->pdata[0];
    g_autoptr(isl_set) sizes = kernel_sizes(kernel, region);
    if (!isl_set_is_subset(sizes, region->assumption))
        return NOT_ASSUMED;

    InterpretedArray arrays[] = {{"a", found[0] + ORIGIN, ELEMENTS, -ELEMENTS},
                                 {"b", found[1] + ORIGIN, ELEMENTS, -ELEMENTS}};
    interpret(region, sizes, arrays, 2);
    check_shape(kernel, 2, &arrays[0]);
    check_shape(kernel, 3, &arrays[1]);
    g_autofree char *name = g_strdup_printf("call%u", number);
    ((void (*)(long, long, double *, double *))native_function(library, name))(n, m, expected[0] + ORIGIN,
                                                                               expected[1] + ORIGIN);
    for (int e = 0; e < 2 * ELEMENTS; e++)
        if (expected[e % 2][e / 2] != found[e % 2][e / 2])
            return DIFFERS;
    return AGREES;
}

static void written_nests_mean_what_their_source_does(void **state G_GNUC_UNUSED)
{
    static const long sizes[][2] = {{0, 3}, {1, 1}, {7, 5}};
    void *library = compile(cases, G_N_ELEMENTS(cases));
    for (unsigned c = 0; c < G_N_ELEMENTS(cases); c++)
        for (size_t s = 0; s < G_N_ELEMENTS(sizes); s++)
            if (compare(&cases[c], library, c, sizes[s][0], sizes[s][1]) != AGREES)
                fail_msg("at n=%ld, m=%ld: %s", sizes[s][0], sizes[s][1], cases[c].body);
}

static const char *pick(GRand *random, const char *const *choices, int count)
{
    return choices[g_rand_int_range(random, 0, count)];
}

#define PICK(random, ...)                                                                                              \
    pick(random, (const char *const[]){__VA_ARGS__}, (int)G_N_ELEMENTS(((const char *const[]){__VA_ARGS__})))

static char *random_nest(GRand *random)
{
    GString *nest = g_string_new("int i, j; double t; ");
    g_string_append(nest, PICK(random, "for (i = 0; i < n; i++) {", "for (i = n; i > 0; --i) {",
                               "for (i = 1; i <= n; i += 2) {", "for (i = n / 2; i != n; i++) {"));
    g_string_append(nest, PICK(random, "t = b[i];", "t = i;", "if (i % 2) t = 1; else t = b[i + 1];"));
    g_string_append(nest, PICK(random, "for (j = 0; j < m; j++)", "for (j = m - 1; j >= i; j -= 3)",
                               "for (j = i / 2; j < MIN(i, m); j++)", "for (j = 0; j <= i && j < m; ++j)"));
    g_string_append(nest, PICK(random, "", " if (i + j < n)", " if (b[j] > t)", " if ((i - j) % 2 == 1)"));
    g_string_append(nest, PICK(random, " t +=", " a[i * m + j] -=", " a[(i + 1) * m + j] =", " b[i - j] *="));
    g_string_append(nest, PICK(random, " a[i * m + j];", " b[2 * j + 1] / t;", " j > 0 ? a[i * m + j - 1] : t;"));
    g_string_append(nest, PICK(random, " b[i] = t; }", " b[n - i] += t; }", " }"));
    return g_string_free(nest, false);
}

static void random_nests_mean_what_their_source_does(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GPtrArray) bodies = g_ptr_array_new_with_free_func(g_free);
    Case nests[RANDOM_NESTS];
    for (unsigned c = 0; c < RANDOM_NESTS; c++) {
        g_ptr_array_add(bodies, random_nest(random));
        nests[c] = (Case){"int", bodies->pdata[c]};
    }
    void *library = compile(nests, RANDOM_NESTS);
    for (unsigned c = 0; c < RANDOM_NESTS; c++) {
        const long n = g_rand_int_range(random, 0, 12);
        const long m = g_rand_int_range(random, 0, 12);
        if (compare(&nests[c], library, c, n, m) != AGREES)
            fail_msg("at n=%ld, m=%ld: %s", n, m, nests[c].body);
    }
}

static void sizes_at_which_the_form_would_be_untrue_are_not_assumed(void **state G_GNUC_UNUSED)
{
    static const struct {
        Case source;
        long good, bad; /* n, with m = 5 */
    } limits[] = {
        {{"int", I_N J_M "a[i * n + j + 1] += 1;"}, 6, 5},
        {{"size_t", "for (size_t i = 0; i < n - 1; i++) a[i] = 0;"}, 1, 0},
        {{"int", "for (int i = m; i != n; i++) b[0] = i;"}, 5, 4},
        {{"int", "for (unsigned char i = 0; i < n; i++) a[i] = 0;"}, 255, 256},
        {{"unsigned", "for (unsigned i = 0; i < m; i++) if (i < n - 3) a[i] = 0;"}, 3, 2},
    };
    for (unsigned l = 0; l < G_N_ELEMENTS(limits); l++) {
        void *library = compile(&limits[l].source, 1);
        assert_int_equal(compare(&limits[l].source, library, 0, limits[l].good, 5), AGREES);
        assert_int_equal(compare(&limits[l].source, library, 0, limits[l].bad, 5), NOT_ASSUMED);
    }
}

static void a_short_stride_is_taken_at_its_value(void **state G_GNUC_UNUSED)
{
    const Case strided = {"int", I_N "for (int j = 0; j < 3; j++) a[i] += b[i * m + j];"};
    assert_int_equal(compare(&strided, compile(&strided, 1), 0, 9, 2), AGREES);
}

static void a_form_of_other_source_is_noticed(void **state G_GNUC_UNUSED)
{
    void *library = compile(&(Case){"int", I_N "a[i] += a[i + 1];"}, 1);
    const Case reversed = {"int", "for (int i = n - 1; i >= 0; i--) a[i] += a[i + 1];"};
    assert_int_equal(compare(&reversed, library, 0, 5, 5), DIFFERS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(written_nests_mean_what_their_source_does),
        cmocka_unit_test(random_nests_mean_what_their_source_does),
        cmocka_unit_test(sizes_at_which_the_form_would_be_untrue_are_not_assumed),
        cmocka_unit_test(a_short_stride_is_taken_at_its_value),
        cmocka_unit_test(a_form_of_other_source_is_noticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
