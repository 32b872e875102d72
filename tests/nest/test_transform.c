/* Textbook dependences, whose legal transformations are known, and how loops are distributed. */
#include "nest/plan.h"
#include "nest/read/read.h"
#include "nest/transform.h"
#include "support/support.h"

#include <string.h>

static Function *read_body(const char *body)
{
    g_autofree char *text =
        g_strdup_printf("void f(int n, double A[n][n], double B[n][n], double C[n][n], double *s)\n{\n%s\n}\n", body);
    g_autoptr(GError) error = NULL;
    Function *function = function_read(&(ReadRequest){.path = "f.c", .text = text}, &error);
    assert_no_error(error);
    assert_int_equal(function->refusals->len, 0);
    return function;
}

/* The refusal of a transformation of `statement` in loops i and j, or NULL. */
static char *refusal(const char *statement, Transform transform)
{
    g_autofree char *body =
        g_strdup_printf("for (int i = 4; i < n - 4; i++)\nfor (int j = 8; j < n - 8; j++) {\n%s }", statement);
    g_autoptr(Function) function = read_body(body);
    g_autoptr(NestPlan) plan = nest_plan_new(function);
    assert_int_equal(plan->bands->len, 1);
    g_autoptr(GError) error = NULL;
    return transform_check(&transform, g_ptr_array_index(plan->bands, 0), "f.c", &error) ? NULL
                                                                                         : g_strdup(error->message);
}

static void textbook_dependences_allow_what_they_should(void **state)
{
    (void)state;
    static const Transform transforms[] = {
        {.order = {1, 0}, .jam = 1},
        {.order = {0, 1}, .tiles = {8, 8}, .jam = 1},
        {.order = {0, 1}, .jam = 2, .jam_loop = 0},
        {.order = {0, 1}, .jam = 4, .jam_loop = 0},
        {.order = {0, 1}, .jam = 1, .vectors = 1, .lanes = 4, .vector_loop = 1},
        {.order = {0, 1}, .jam = 1, .vectors = 1, .lanes = 8, .vector_loop = 1},
    };
    static const struct {
        const char *statement;
        const char *allowed; /* interchange, tiling, jam by 2 and 4, vectors of 4 and 8 */
    } cases[] = {
        {"A[i][j] = B[j][i];", "yyyyyy"},
        {"A[i][j] = A[i - 1][j] + 1;", "yyyyyy"},
        {"A[i][j] = A[i][j - 1] + 1;", "yyyy--"},
        {"A[i][j] = A[i][j - 4] + 1;", "yyyyy-"},
        {"A[i][j] = A[i - 1][j + 1];", "----yy"},
        {"A[i][j] = A[i + 1][j - 1];", "----yy"},
        {"A[i][j] = A[i - 2][j + 1];", "--y-yy"},
        {"s[0] += A[i][j];", "----yy"},
        {"s[i] += A[i][j];", "yyyyyy"},
        {"A[i][j] = B[i][j]; C[i][j] = A[i][j - 1];", "yyyyyy"},
        {"C[i][j] = A[i][j - 1]; A[i][j] = B[i][j];", "yyyy--"},
        {"double t = A[i][j]; A[i][j] = B[i][j]; B[i][j] = t;", "yyyyyy"},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++)
        for (size_t t = 0; t < G_N_ELEMENTS(transforms); t++) {
            g_autofree char *reason = refusal(cases[c].statement, transforms[t]);
            if ((reason == NULL) != (cases[c].allowed[t] == 'y'))
                fail_msg("%s under transformation %zu: %s", cases[c].statement, t, reason ? reason : "allowed");
        }
}

static void a_refusal_names_the_line_and_the_cause(void **state)
{
    (void)state;
    const Transform vectors = {.order = {0, 1}, .jam = 1, .vectors = 1, .lanes = 4, .vector_loop = 1};
    g_autofree char *dependence = refusal("A[i][j] = A[i][j - 1];", vectors);
    assert_string_equal(dependence, "f.c:5: that would break a dependence on A along loop j");
    assert_null(refusal("A[j][i] = B[i][j];", vectors));
    Transform rows = vectors;
    rows.jam = 2;
    g_autofree char *stores = refusal("A[j][i] = B[i][j];", rows);
    assert_string_equal(stores, "f.c:5: the stores to A are not contiguous along loop j");
    assert_null(refusal("A[i][j] = B[i][j] > 0 ? B[i][j] : 0;", vectors));
    /* The test may be what keeps C's subscript within bounds. */
    g_autofree char *choice = refusal("A[i][j] = B[i][j] > 0 ? C[i][j] : 0;", vectors);
    assert_string_equal(choice, "f.c:5: `?:` has no vector form");
}

static void a_wavefront_needs_enough_skew_and_threads_a_free_loop(void **state)
{
    (void)state;
    const char *statement = "A[i][j] = A[i - 1][j + 2] + A[i][j - 1];";
    g_autofree char *shallow = refusal(statement, (Transform){.order = {0, 1}, .jam = 4, .skew = 1});
    assert_non_null(shallow);
    assert_null(refusal(statement, (Transform){.order = {0, 1}, .jam = 4, .skew = 2}));

    Transform shared = {.order = {0, 1}, .jam = 1, .threads = 2, .parallel_loop = 1};
    assert_null(refusal("A[i][j] = A[i - 1][j];", shared));
    g_autofree char *slanted = refusal("A[i][j] = A[i - 1][j + 1];", shared);
    assert_string_equal(slanted, "f.c:4: loop j carries a dependence");
    shared.outside = 1;
    assert_null(refusal("A[i][j] = A[i - 1][j + 1];", shared));
}

/* Each band as "loops round it/its own loops/statements". */
static void assert_bands(const char *body, const char *expected)
{
    g_autoptr(Function) function = read_body(body);
    g_autoptr(NestPlan) plan = nest_plan_new(function);
    g_autoptr(GString) bands = g_string_new(NULL);
    for (unsigned b = 0; b < plan->bands->len; b++) {
        const Band *band = g_ptr_array_index(plan->bands, b);
        g_string_append_printf(bands, "%s%u/%u/%u", b > 0 ? " " : "", band->depth, band->loops, band->statements->len);
    }
    assert_string_equal(bands->str, expected);
}

static void imperfect_nests_split_as_far_as_dependences_allow(void **state)
{
    (void)state;
    assert_bands("for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) {\n"
                 "double t = 0; for (int k = 0; k < n; k++) t += A[i][k] * B[k][j]; C[i][j] = t; }",
                 "0/2/1 0/3/1 0/2/1");
    assert_bands("for (int k = 0; k < n; k++) for (int i = k + 1; i < n; i++) {\n"
                 "A[i][k] /= A[k][k]; for (int j = k + 1; j < n; j++) A[i][j] -= A[i][k] * A[k][j]; }",
                 "1/1/1 1/2/1");
    assert_bands("for (int t = 0; t < n; t++) { for (int i = 1; i < n; i++) A[0][i] = B[0][i - 1];\n"
                 "for (int i = 1; i < n; i++) B[0][i] = A[0][i - 1]; }",
                 "1/1/1 1/1/1");
    assert_bands("for (int i = 0; i < n; i++) { s[i] = 1; A[0][i] = 2; }", "0/1/2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(textbook_dependences_allow_what_they_should),
        cmocka_unit_test(a_refusal_names_the_line_and_the_cause),
        cmocka_unit_test(a_wavefront_needs_enough_skew_and_threads_a_free_loop),
        cmocka_unit_test(imperfect_nests_split_as_far_as_dependences_allow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
