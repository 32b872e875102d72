/* Textbook nests, whose legal blocks, skews and fusions are known. The property tests run what is generated. */
#include "nest/affine.h"
#include "nest/read/read.h"
#include "nest/reshape/options.h"
#include "support/support.h"

#define JACOBI                                                                                                         \
    "for (int t = 0; t < n; t++) { for (int i = 1; i < n - 1; i++) y[i] = x[i - 1] + x[i + 1];"                        \
    "for (int i = 1; i < n - 1; i++) x[i] = y[i - 1] + y[i + 1]; }"

static Function *read_body(const char *body)
{
    g_autofree char *text = g_strdup_printf("void f(int n, double A[n][n], double *x, double *y) { %s }\n", body);
    g_autoptr(GError) error = NULL;
    Function *function = function_read(&(ReadRequest){.path = "f.c", .text = text}, &error);
    assert_no_error(error);
    return function;
}

static char *options_of(const char *body)
{
    g_autoptr(Function) function = read_body(body);
    g_autoptr(NestPlan) plan = nest_plan_new(function);
    g_autoptr(GPtrArray) options = reshaping_options(plan);
    GString *all = g_string_new(NULL);
    for (unsigned o = 0; o < options->len; o++) {
        g_autofree char *description = reshaping_describe(options->pdata[o]);
        g_string_append_printf(all, "%s\n", description);
    }
    return g_string_free(all, false);
}

static void textbook_nests_get_their_known_forms(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {JACOBI, "time tiles of 0 t by 0 (2t + i)\n"},
        {"for (int t = 0; t < n; t++) for (int i = 1; i < n - 1; i++) x[i] = x[i - 1] + x[i + 1];", "by 0 (t + i)\n"},
        {"for (int i = 0; i < n; i++) { for (int j = 0; j < i; j++) x[i] -= A[i][j] * x[j]; x[i] /= A[i][i]; }",
         "blocks of 0 j, each followed by its updates of the rest\n"},
        {"for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) x[i] += A[i][j];"
         "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) y[i] += A[j][i];",
         "fused in blocks of 0 i\n"},
        {"for (int k = 0; k < n; k++) for (int i = k + 1; i < n; i++) { A[i][k] /= A[k][k];"
         "for (int j = k + 1; j < n; j++) A[i][j] -= A[i][k] * A[k][j]; }",
         "blocks of 0 k, each followed by its updates of the rest\n"},
        {"for (int i = 0; i < n; i++) { for (int j = 0; j < i; j++) { for (int k = 0; k < j; k++) "
         "A[i][j] -= A[i][k] * A[k][j]; A[i][j] /= A[j][j]; }"
         "for (int j = i; j < n; j++) for (int k = 0; k < i; k++) A[i][j] -= A[i][k] * A[k][j]; }",
         "blocks of 0 k, each followed by its updates of the rest\n"},
        {"for (int k = 0; k < n; k++) for (int j = 0; j < n; j++) x[j] += x[k];", "loop split round"},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        g_autofree char *options = options_of(cases[c][0]);
        assert_contains(options, cases[c][1]);
    }
}

static void nests_that_need_all_of_one_another_are_not_fused(void **state G_GNUC_UNUSED)
{
    g_autofree char *options =
        options_of("for (int i = 0; i < n; i++) y[i] = x[i]; for (int i = 0; i < n; i++) x[i] = y[n - 1 - i];");
    assert_string_equal(options, "");
}

/* The first update needs the finished neighbour, so the others can go ahead of it only if their order is free. */
static bool moves_updates(const char *type, const char *first, const char *others)
{
    g_autofree char *text = g_strdup_printf("#define PICK(a, op, b) (a op b ? a : b)\n"
                                            "void f(int n, %s m[n], const %s w[n][n]) { for (int j = 1; j < n; j++) {"
                                            "%s; for (int k = 0; k < j; k++) %s; } }\n",
                                            type, type, first, others);
    g_autoptr(GError) error = NULL;
    g_autoptr(Function) function = function_read(&(ReadRequest){.path = "f.c", .text = text}, &error);
    assert_no_error(error);
    g_autoptr(NestPlan) plan = nest_plan_new(function);
    g_autoptr(GPtrArray) options = reshaping_options(plan);
    bool moves = false;
    for (unsigned o = 0; o < options->len; o++)
        moves |= ((const Reshaping *)options->pdata[o])->kind == RESHAPE_UPDATES_BEFORE;
    return moves;
}

static void only_integer_extremes_of_one_kind_commute(void **state G_GNUC_UNUSED)
{
    const char *greater = "m[j] = PICK(m[j], >=, m[j - 1])";
    assert_true(moves_updates("int", greater, "m[j] = PICK(m[k] + w[k][j], >, m[j])"));
    assert_true(moves_updates("int", greater, "if (m[j] < m[k] + w[k][j]) m[j] = m[k] + w[k][j]"));
    assert_false(moves_updates("double", greater, "m[j] = PICK(m[k] + w[k][j], >, m[j])"));
    assert_false(moves_updates("short", greater, "m[j] = PICK(m[k] + w[k][j], >, m[j])"));
    assert_false(moves_updates("int", greater, "m[j] = PICK(m[k] + w[k][j], <, m[j])"));
    assert_false(moves_updates("int", greater, "if (m[j] > m[k] + w[k][j]) m[j] = m[k] + w[k][j]"));
    assert_false(moves_updates("int", greater, "if (m[j] < m[k] + w[k][j]) m[j] = m[k]"));
    assert_false(moves_updates("int", greater, "m[j] = PICK(m[j] + m[k], >, m[j])"));
}

/* Blocks of skew * t + i, with the second sweep `lag` behind. */
static bool allows_jacobi(int skew, int lag)
{
    g_autoptr(Function) function = read_body(JACOBI);
    const Region *region = function->regions->pdata[0];
    g_autoptr(Reshaping) reshaping = reshaping_new(RESHAPE_BLOCKS, region, region->statements, 0);
    g_autoptr(GPtrArray) values = affs_new();
    for (unsigned s = 0; s < 2; s++) {
        const Statement *statement = reshaping_statement(reshaping, s);
        const Polynomial time = polynomial_variable(statement->loops[0]->counter);
        Polynomial place = polynomial_variable(statement->loops[1]->counter);
        polynomial_add(&place, skew, &time);
        g_ptr_array_add(values, isl_aff_add_constant_si(polynomial_to_aff(&place, statement), s > 0 ? lag : 0));
    }
    reshaping_add_axis(reshaping, values);
    g_autoptr(GArray) dependences = region_dependences(region);
    return reshaping_is_legal(reshaping, dependences);
}

static void the_proof_refuses_a_skew_or_a_lag_that_is_too_small(void **state G_GNUC_UNUSED)
{
    assert_true(allows_jacobi(2, 1));
    assert_true(allows_jacobi(3, 2));
    assert_false(allows_jacobi(1, 1));
    assert_false(allows_jacobi(2, 0));
    assert_false(allows_jacobi(2, 2));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(textbook_nests_get_their_known_forms),
        cmocka_unit_test(nests_that_need_all_of_one_another_are_not_fused),
        cmocka_unit_test(only_integer_extremes_of_one_kind_commute),
        cmocka_unit_test(the_proof_refuses_a_skew_or_a_lag_that_is_too_small),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
