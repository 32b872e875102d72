#include "support/support.h"

#include "study/speedups.h"

static void a_speedup_and_its_interval_have_one_precision_and_keep_their_side_of_1(G_GNUC_UNUSED void **state)
{
    static const struct {
        double speedup, low, high;
        const char *text;
    } cases[] = {
        {1.04, 1.0002, 1.08, "1.04× (1.00–1.08)"}, {1.04, 0.9998, 1.08, "1.04× (0.99–1.08)"},
        {0.95, 0.9, 1.0002, "0.95× (0.90–1.01)"},  {0.95, 0.9, 0.9998, "0.95× (0.90–1.00)"},
        {10.2, 9.87, 10.61, "10.2× (9.9–10.6)"},   {0.095, 0.09, 0.11, "0.095× (0.090–0.110)"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const Judgement judgement = {.role = ROLE_VARIANT,
                                     .speedup = cases[i].speedup,
                                     .speedup_low = cases[i].low,
                                     .speedup_high = cases[i].high};
        assert_string_equal(phrase_speedup(&judgement).text, cases[i].text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_speedup_and_its_interval_have_one_precision_and_keep_their_side_of_1),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
