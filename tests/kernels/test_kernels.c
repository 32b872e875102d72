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

typedef void (*Copy)(long, const double *, double *);
typedef void (*Scale)(long, double, const double *, double *);
typedef void (*Add)(long, const double *, const double *, double *);
typedef void (*Triad)(long, double, const double *, const double *, double *);
typedef void (*Fill)(long, double, double *);
typedef void (*Saxpy)(long, float, const float *, float *);
typedef void (*SaxpyOut)(long, float, const float *, const float *, float *);

/* Each kernel of this paper is there twice. */
static const char *const forms[] = {"", "intrinsics/"};

/* Long enough for a head, whole vectors and a tail at any width. */
enum { MOST_SHIFT = 16, MOST_LENGTH = 50 };

static NativeFunction load_form(const char *form, const char *function)
{
    g_autofree char *kernel = g_strconcat(form, function, NULL);
    return load(kernel, function);
}

static void check_saxpys(Saxpy in_place, SaxpyOut out_of_place, int shift, int n)
{
    float x[ROOM], y[ROOM], z[ROOM], expected[ROOM];
    for (int v = 0; v < ROOM; v++) {
        x[v] = (float)(v * v % 17) - 8;
        y[v] = z[v] = expected[v] = (float)v / 4;
    }
    cblas_saxpy(n, 1.5F, x, 1, expected + shift, 1);
    out_of_place(n, 1.5F, x, y + shift, z + shift);
    in_place(n, 1.5F, x, y + shift);
    assert_memory_equal(y, expected, sizeof y);
    assert_memory_equal(z, expected, sizeof z);
}

static void both_saxpys_match_blas(void **state G_GNUC_UNUSED)
{
    for (size_t form = 0; form < G_N_ELEMENTS(forms); form++) {
        const Saxpy in_place = (Saxpy)load_form(forms[form], "saxpy");
        const SaxpyOut out_of_place = (SaxpyOut)load_form(forms[form], "saxpy_out");
        for (int shift = 0; shift < MOST_SHIFT; shift++)
            for (int n = 1; n <= MOST_LENGTH; n++)
                check_saxpys(in_place, out_of_place, shift, n);
    }
}

typedef struct {
    Copy copy;
    Scale scale;
    Add add;
    Triad triad;
    Fill fill;
} Streams;

static void check_streams(const Streams *streams, int shift, int n)
{
    g_autofree double *x = noise(1);
    g_autofree double *y = noise(2);
    g_autofree double *found = noise(3);
    g_autofree double *expected = noise(3);
    double *to = expected + shift;
    streams->copy(n, x, found + shift);
    cblas_dcopy(n, x, 1, to, 1);
    assert_all_near(found, expected);
    streams->scale(n, 3, x, found + shift);
    cblas_dscal(n, 3, to, 1);
    assert_all_near(found, expected);
    streams->triad(n, 4, y, x, found + shift);
    cblas_daxpy(n, 1, x, 1, to, 1);
    cblas_daxpy(n, 1, y, 1, to, 1);
    assert_all_near(found, expected);
    streams->add(n, x, y, found + shift);
    cblas_daxpy(n, -3, x, 1, to, 1);
    assert_all_near(found, expected);
    streams->fill(n, *y, found + shift);
    cblas_dcopy(n, y, 0, to, 1);
    assert_all_near(found, expected);
}

static void the_stream_kernels_match_blas(void **state G_GNUC_UNUSED)
{
    for (size_t form = 0; form < G_N_ELEMENTS(forms); form++) {
        const Streams streams = {
            (Copy)load_form(forms[form], "stream_copy"), (Scale)load_form(forms[form], "stream_scale"),
            (Add)load_form(forms[form], "stream_add"),   (Triad)load_form(forms[form], "stream_triad"),
            (Fill)load_form(forms[form], "stream_fill"),
        };
        for (int shift = 0; shift < MOST_SHIFT; shift++)
            for (int n = 1; n <= MOST_LENGTH; n++)
                check_streams(&streams, shift, n);
    }
}

typedef void (*Sweep)(int, int, int, int, int, double *, const double *, double *, double *, double *, const double *,
                      const double *, const double *, double *);

static double mega_stream_total(Sweep sweep, int inner, int middle, int outer)
{
    enum { R, Q, X, Y, Z, A, B, C, SUM, ARRAYS };
    enum { ELEMENTS = 4096, SWEEPS = 100 };
    static const double first[ARRAYS] = {0, 0.01, 0.02, 0.03, 0.04, 0.06, 0.07, 0.08, 0};
    static _Alignas(64) double data[ARRAYS][ELEMENTS];
    for (int e = 0; e < ARRAYS * ELEMENTS; e++)
        data[e / ELEMENTS][e % ELEMENTS] = first[e / ELEMENTS];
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
    for (size_t form = 0; form < G_N_ELEMENTS(forms); form++) {
        const Sweep flat = (Sweep)load_form(forms[form], "mega_stream");
        const Sweep blocked = (Sweep)load_form(forms[form], "mega_stream_blocked");
        assert_near(mega_stream_total(flat, 16, 4, 2), 7704.974213, 1e-6);
        assert_near(mega_stream_total(flat, 1, 16, 1), 14606.381925, 1e-6);
        assert_near(mega_stream_total(blocked, 2, 4, 2), 7704.974213, 1e-6);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matrix_multiply_matches_blas),
        cmocka_unit_test(matrix_vector_matches_blas),
        cmocka_unit_test(the_fdct_loops_turn_a_wave_into_a_peak),
        cmocka_unit_test(fir_matches_dot_products),
        cmocka_unit_test(both_saxpys_match_blas),
        cmocka_unit_test(the_stream_kernels_match_blas),
        cmocka_unit_test(mega_stream_reaches_the_original_benchmarks_totals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
