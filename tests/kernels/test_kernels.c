/* Each bundled kernel against an answer that does not come from it. */
#include "support/native.h"
#include "support/support.h"

#include <gsl/gsl_cblas.h>
#include <math.h>
#include <string.h>

enum { NI = 5, NJ = 7, NK = 11, ROOM = NK * NK };

typedef void (*Product)(int, int, int, const double *, const double *, double *);
typedef void (*Basis)(int, int, double *);

static NativeFunction load(const char *kernel, const char *function)
{
    g_autofree char *name = g_strdup_printf("kernels/%s.c", kernel);
    g_autofree char *path = project_path(name);
    return native_function(native_load(path), function);
}

static double *noise(guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    double *values = g_new(double, ROOM);
    for (int v = 0; v < ROOM; v++)
        values[v] = g_rand_double_range(random, -1, 1);
    return values;
}

static void assert_all_near(const double *found, const double *expected)
{
    for (int v = 0; v < ROOM; v++)
        assert_true(fabs(found[v] - expected[v]) < 1e-12);
}

static void matrix_multiply_matches_blas(void **state G_GNUC_UNUSED)
{
    g_autofree double *a = noise(1);
    g_autofree double *b = noise(2);
    g_autofree double *found = noise(3);
    g_autofree double *expected = noise(3);
    ((Product)load("mxm", "mxm"))(NI, NJ, NK, a, b, found);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, NI, NJ, NK, 1, a, NK, b, NJ, 1, expected, NJ);
    assert_all_near(found, expected);
}

static void matrix_vector_matches_blas(void **state G_GNUC_UNUSED)
{
    g_autofree double *a = noise(1);
    g_autofree double *x = noise(2);
    g_autofree double *found = noise(3);
    g_autofree double *expected = noise(3);
    ((void (*)(int, const double *, const double *, double *))load("mvm", "mvm"))(NK, a, x, found);
    cblas_dgemv(CblasRowMajor, CblasNoTrans, NK, NK, 1, a, NK, x, 1, 1, expected, 1);
    assert_all_near(found, expected);
}

/* The transform of one product of cosines is a single peak, whose height is the block's norm. */
static void the_fdct_loops_turn_a_wave_into_a_peak(void **state G_GNUC_UNUSED)
{
    double block[ROOM] = {0};
    for (int y = 0; y < NJ; y++)
        for (int x = 0; x < NK; x++)
            block[y * NK + x] = 3 + cos(G_PI * (2 * y + 1) * 2 / (2 * NJ)) * cos(G_PI * (2 * x + 1) * 5 / (2 * NK));
    double basis[ROOM];
    double half[ROOM] = {0};
    double found[ROOM] = {0};
    ((Basis)load("fdct_columns", "basis"))(NJ, NJ, basis);
    ((Product)load("fdct_columns", "fdct_columns"))(NJ, NK, NJ, basis, block, half);
    ((Basis)load("fdct_rows", "basis"))(NK, NK, basis);
    ((Product)load("fdct_rows", "fdct_rows"))(NJ, NK, NK, half, basis, found);
    const double expected[ROOM] = {[0] = 3 * sqrt(NJ * NK), [2 * NK + 5] = sqrt(NJ * NK) / 2};
    assert_all_near(found, expected);
}

static void fir_matches_dot_products(void **state G_GNUC_UNUSED)
{
    g_autofree double *h = noise(1);
    g_autofree double *x = noise(2);
    g_autofree double *found = noise(3);
    g_autofree double *expected = noise(3);
    ((void (*)(int, int, const double *, const double *, double *))load("fir", "fir"))(NK, NJ, h, x, found);
    for (int i = 0; i < NK; i++)
        expected[i] += cblas_ddot(NJ, h, 1, x + i, 1);
    assert_all_near(found, expected);
}

static void both_saxpys_match_blas(void **state G_GNUC_UNUSED)
{
    const float x[] = {1, -2, 3.5F};
    float y[] = {0.25F, 8, -1};
    float z[3];
    float expected[3];
    memcpy(expected, y, sizeof y);
    cblas_saxpy(3, 1.5F, x, 1, expected, 1);
    ((void (*)(long, float, const float *, const float *, float *))load("saxpy_out", "saxpy_out"))(3, 1.5F, x, y, z);
    ((void (*)(long, float, const float *, float *))load("saxpy", "saxpy"))(3, 1.5F, x, y);
    assert_memory_equal(y, expected, sizeof y);
    assert_memory_equal(z, expected, sizeof z);
}

typedef void (*Sweep)(int, int, int, int, int, double *, const double *, double *, double *, double *, const double *,
                      const double *, const double *, double *);

static double mega_stream_total(int inner, int middle, int outer)
{
    enum { R, Q, X, Y, Z, A, B, C, SUM, ARRAYS };
    enum { ELEMENTS = 4096, SWEEPS = 100 };
    static const double first[ARRAYS] = {0, 0.01, 0.02, 0.03, 0.04, 0.06, 0.07, 0.08, 0};
    static double data[ARRAYS][ELEMENTS];
    for (int e = 0; e < ARRAYS * ELEMENTS; e++)
        data[e / ELEMENTS][e % ELEMENTS] = first[e / ELEMENTS];
    const Sweep sweep = (Sweep)load("mega_stream", "mega_stream");
    for (int s = 0; s < SWEEPS; s++)
        sweep(inner, middle, middle, middle, outer, data[s % 2 ? Q : R], data[s % 2 ? R : Q], data[X], data[Y], data[Z],
              data[A], data[B], data[C], data[SUM]);
    double total = 0;
    for (int e = 0; e < ELEMENTS; e++)
        total += data[SUM][e];
    return total;
}

static void mega_stream_reaches_the_original_benchmarks_totals(void **state G_GNUC_UNUSED)
{
    assert_true(fabs(mega_stream_total(16, 4, 2) - 7704.974213) < 1e-6);
    assert_true(fabs(mega_stream_total(1, 16, 1) - 14606.381925) < 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matrix_multiply_matches_blas),
        cmocka_unit_test(matrix_vector_matches_blas),
        cmocka_unit_test(the_fdct_loops_turn_a_wave_into_a_peak),
        cmocka_unit_test(fir_matches_dot_products),
        cmocka_unit_test(both_saxpys_match_blas),
        cmocka_unit_test(mega_stream_reaches_the_original_benchmarks_totals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
