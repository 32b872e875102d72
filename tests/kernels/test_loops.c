/* Each kernel of suites/loops.ini against GSL, or against what its mathematics implies. */
#include "support/native.h"
#include "support/support.h"

#include <gsl/gsl_cblas.h>
#include <gsl/gsl_linalg.h>
#include <math.h>
#include <string.h>

enum { N = 6, M = 4, ROOM = N * N * N * N };

typedef struct {
    double at[ROOM];
} Doubles;

typedef struct {
    float at[ROOM];
} Floats;

static NativeFunction load(const char *kernel)
{
    g_autofree char *name = g_strdup_printf("kernels/loops/%s.c", kernel);
    g_autofree char *path = project_path(name);
    return native_function(native_load(path), kernel);
}

static Doubles noise(guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Doubles values;
    for (int v = 0; v < ROOM; v++)
        values.at[v] = g_rand_double_range(random, -1, 1);
    return values;
}

/* Symmetric, and diagonally dominant. */
static Doubles heavy_matrix(void)
{
    Doubles a = noise(1);
    for (int i = 0; i < N; i++)
        for (int j = 0; j <= i; j++)
            a.at[i * N + j] = i == j ? N + i : a.at[j * N + i];
    return a;
}

static void assert_same(const double *found, const double *expected, int count)
{
    for (int v = 0; v < count; v++)
        assert_near(found[v], expected[v], 1e-12);
}

static void the_factors_are_gsls(void **state G_GNUC_UNUSED)
{
    Doubles found = heavy_matrix(), expected = found;
    ((void (*)(int, double *))load("cholesky"))(N, found.at);
    gsl_matrix_view view = gsl_matrix_view_array(expected.at, N, N);
    gsl_linalg_cholesky_decomp1(&view.matrix);
    for (size_t i = 0; i < N; i++)
        assert_same(&found.at[i * N], &expected.at[i * N], (int)i + 1);

    /* For a symmetric matrix that needs no pivoting, Crout's factors are the transposes of Doolittle's. */
    found = expected = heavy_matrix();
    ((void (*)(size_t, double *))load("crout"))(N, found.at);
    gsl_permutation *rows = gsl_permutation_alloc(N);
    gsl_linalg_LU_decomp(&view.matrix, rows, &(int){0});
    gsl_permutation_free(rows);
    gsl_matrix_transpose(&view.matrix);
    assert_same(found.at, expected.at, N * N);
}

static void the_triangular_kernels_match_blas(void **state G_GNUC_UNUSED)
{
    const Doubles a = heavy_matrix(), b = noise(2);
    Doubles found = b, expected = b;
    ((void (*)(int, int, const double *, double *))load("back_substitute"))(N, M, a.at, found.at);
    cblas_dtrsm(CblasRowMajor, CblasLeft, CblasUpper, CblasNoTrans, CblasNonUnit, N, M, 1, a.at, N, expected.at, M);
    assert_same(found.at, expected.at, N * M);

    expected = b;
    ((void (*)(int, int, const double *, const double *, double *))load("lower_product"))(N, M, a.at, b.at, found.at);
    cblas_dtrmm(CblasRowMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, N, M, 1, a.at, N, expected.at, M);
    assert_same(found.at, expected.at, N * M);
}

static void the_statistics_match_blas(void **state G_GNUC_UNUSED)
{
    const Doubles x = noise(1), weight = noise(2), centre = noise(3);
    Doubles found = {0}, expected = {0};
    ((void (*)(int, int, const double *, const double *, const double *, double *))load("scatter_matrix"))(
        N, M, x.at, weight.at, centre.at, found.at);
    Doubles gaps = x;
    for (size_t s = 0; s < N; s++) {
        cblas_daxpy(M, -1, centre.at, 1, &gaps.at[s * M], 1);
        cblas_dsyr(CblasRowMajor, CblasLower, M, weight.at[s], &gaps.at[s * M], 1, expected.at, M);
    }
    assert_same(found.at, expected.at, M * M);

    Doubles r = {0}, residual = weight;
    ((void (*)(int, int, const double *, const double *, const double *, double *, double *))load("normal_step"))(
        N, M, x.at, centre.at, weight.at, r.at, found.at);
    cblas_dgemv(CblasRowMajor, CblasNoTrans, N, M, 1, x.at, M, centre.at, 1, -1, residual.at, 1);
    cblas_dgemv(CblasRowMajor, CblasTrans, N, M, 1, x.at, M, residual.at, 1, 1, expected.at, 1);
    assert_same(found.at, expected.at, M);
}

static void the_contraction_is_a_sum_of_products(void **state G_GNUC_UNUSED)
{
    const Doubles t = noise(1), v = noise(2);
    Doubles found = noise(3), expected = found;
    ((void (*)(int, int, const double *, const double *, double *))load("contract"))(N, M, t.at, v.at, found.at);
    for (size_t a = 0; a < N; a++)
        for (size_t b = 0; b < N; b++)
            for (size_t c = 0; c < N; c++)
                cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, M, M, M, 1, &t.at[(a * N + c) * M * M], M,
                            &v.at[(c * N + b) * M * M], M, 1, &expected.at[(a * N + b) * M * M], M);
    assert_same(found.at, expected.at, ROOM);
}

/* The lowest mode of a fixed string, whose second difference is -CURVATURE times itself. */
static double mode(int x)
{
    return sin(G_PI * x / (N - 1));
}
#define CURVATURE (2 - 2 * cos(G_PI / (N - 1)))

static void the_stencils_keep_a_mode_in_shape(void **state G_GNUC_UNUSED)
{
    Doubles shape = {0}, next = {0}, source = {0}, relaxed = {0};
    Floats u = {0}, v = {0};
    for (int at = 0; at < N * N * N; at++) {
        shape.at[at] = mode(at % N) * mode(at / N % N);
        source.at[at] = 2 * CURVATURE * shape.at[at];
        u.at[at] = (float)(shape.at[at] * mode(at / N / N));
    }
    Doubles plate = shape;
    ((void (*)(int, int, double, double *, double *))load("diffuse"))(3, N, 0.2, plate.at, next.at);
    ((void (*)(int, int, double, const double *, double *))load("relax"))(200, N, 1.3, source.at, relaxed.at);
    ((void (*)(int, int, float, float *, float *))load("wave"))(2, N, 0.125F, u.at, v.at);
    const double pull = 0.125 * 3 * CURVATURE;
    for (int at = 0; at < N * N; at++) {
        assert_near(plate.at[at], shape.at[at] * pow(1 - 0.2 * 2 * CURVATURE, 3), 1e-12);
        assert_near(relaxed.at[at], shape.at[at], 1e-12);
        assert_near(u.at[2 * N * N + at], shape.at[at] * mode(2) * (1 - 3 * pull + pull * pull), 1e-6);
    }
}

static void the_filters_answer_an_impulse(void **state G_GNUC_UNUSED)
{
    Floats image = {{1}};
    ((void (*)(int, int, float, float *))load("smooth"))(M, N, 0.5F, image.at);
    for (int y = 0; y < M; y++)
        for (int x = 0; x < N; x++)
            assert_near(image.at[y * N + x], ldexp(1, -x - y), 0);

    /* In the middle of a 5 by 5 image, it gives a 3 by 3 filter back to front. */
    Floats impulse = {{[25 + 12] = 1}}, weights = {0}, out = {0};
    for (int w = 0; w < 2 * 2 * 9; w++)
        weights.at[w] = (float)w;
    ((void (*)(int, int, int, const float *, const float *, float *))load("convolve"))(3, 3, 3, weights.at,
                                                                                       &impulse.at[25], out.at);
    for (int at = 0; at < 9; at++)
        assert_near(out.at[at], 8 - at, 0);
    ((void (*)(int, int, int, const float *, const float *, const float *, float *))load("convolution_layer"))(
        2, 2, 3, weights.at, (const float[]){-12, 1}, impulse.at, out.at);
    for (int at = 0; at < 9; at++) {
        assert_near(out.at[at], MAX(17 - at - 12, 0), 0);
        assert_near(out.at[9 + at], 35 - at + 1, 0);
    }
}

static void small_cases_come_out_as_on_paper(void **state G_GNUC_UNUSED)
{
    float out[6];
    ((void (*)(int, int, const float *, float *))load("transpose"))(2, 3, (const float[]){1, 2, 3, 4, 5, 6}, out);
    assert_memory_equal(out, ((const float[]){1, 4, 2, 5, 3, 6}), sizeof out);
    ((void (*)(int, int, int, const float *, const float *, float *))load("distances"))(
        2, 3, 2, (const float[]){0, 0, 3, 4}, (const float[]){3, 4, 0, 4, 6, 8}, out);
    assert_memory_equal(out, ((const float[]){5, 4, 10, 0, 3, 5}), sizeof out);
    int width[] = {0, 7, 2, 1, 0, 5, 3, 1, 0};
    ((void (*)(int, int *))load("widest_paths"))(3, width);
    assert_memory_equal(width, ((const int[]){3, 7, 5, 3, 3, 5, 3, 3, 3}), sizeof width);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_factors_are_gsls),
        cmocka_unit_test(the_triangular_kernels_match_blas),
        cmocka_unit_test(the_statistics_match_blas),
        cmocka_unit_test(the_contraction_is_a_sum_of_products),
        cmocka_unit_test(the_stencils_keep_a_mode_in_shape),
        cmocka_unit_test(the_filters_answer_an_impulse),
        cmocka_unit_test(small_cases_come_out_as_on_paper),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
