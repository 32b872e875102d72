#include "nest/affine.h"
#include "nest/count.h"
#include "support/support.h"

#include <math.h>

static double count_text(const char *text, double *enumerated)
{
    isl_ctx *isl = isl_ctx_alloc();
    isl_set *set = isl_set_read_from_str(isl, text);
    const double count = count_points(set);
    if (enumerated) {
        g_autoptr(isl_val) value = isl_set_count_val(set);
        *enumerated = isl_val_get_d(value);
    }
    isl_set_free(set);
    isl_ctx_free(isl);
    return count;
}

static void huge_boxes_and_triangles_match_their_formulas(void **state G_GNUC_UNUSED)
{
    const double n = 100000;
    assert_near(count_text("{ [i, j, k] : 0 <= i, j, k < 100000 }", NULL), n * n * n, 0);
    assert_near(count_text("{ [i, j, k] : 0 <= k < j < i < 100000 }", NULL), n * (n - 1) * (n - 2) / 6, 0);
    assert_near(count_text("{ [t, i] : 0 <= i < 1000001 and 32t <= i < 32t + 32 }", NULL), 1000001, 0);
    assert_near(count_text("{ [] }", NULL), 1, 0);
    assert_near(count_text("{ [i] : 0 <= i < 0 }", NULL), 0, 0);
    assert_true(isnan(count_text("{ [i] : 0 <= i }", NULL)));
}

static void random_sets_match_enumeration(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 60; round++) {
        int c[7];
        for (size_t k = 0; k < G_N_ELEMENTS(c); k++)
            c[k] = g_rand_int_range(random, -2, 3);
        g_autofree char *text = g_strdup_printf(
            "{ [i, j, k] : -3 <= i, j, k < 9 and %d*i + %d*j + k >= %d and (%d*i + %d*j + %d*k <= 5 or i = j + %d) }",
            c[0], c[1], c[2], c[3], c[4], c[5], c[6]);
        double enumerated = 0;
        const double count = count_text(text, &enumerated);
        if (count != enumerated)
            fail_msg("%s has %g points, not %g", text, enumerated, count);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(huge_boxes_and_triangles_match_their_formulas),
        cmocka_unit_test(random_sets_match_enumeration),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
