#include "support/support.h"

#include "stats/bootstrap.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

enum { STRATA = 16, REDRAWS = 100, WIDTH = 2 };

static double first(const double *means, G_GNUC_UNUSED size_t width)
{
    return means[0];
}

static double difference(const double *means, G_GNUC_UNUSED size_t width)
{
    return means[0] - means[1];
}

/* Stratum s is observed as (s, s - 1). Its redraws move both by 5 plus a standard normal. */
static Bootstrapped resample(MeanStatistic *statistic, double confidence)
{
    static double rows[STRATA][1 + REDRAWS][WIDTH];
    for (int s = 0; s < STRATA; s++)
        for (int draw = 0; draw <= REDRAWS; draw++) {
            rows[s][draw][0] = s + (draw == 0 ? 0 : 5 + gsl_cdf_ugaussian_Pinv((draw - 0.5) / (double)REDRAWS));
            rows[s][draw][1] = rows[s][draw][0] - 1;
        }
    return bootstrap_means(&(Strata){(const double *)rows, STRATA, REDRAWS, WIDTH}, statistic, confidence);
}

static void the_interval_is_that_of_a_mean_of_independent_errors(G_GNUC_UNUSED void **state)
{
    static const double cases[][2] = {{0.95, 1.96}, {0.8, 1.28}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const Bootstrapped mean = resample(first, cases[i][0]);
        assert_near(mean.value, 7.5, 1e-12);
        assert_near(mean.low, 7.5 - cases[i][1] / sqrt(STRATA), 0.04);
        assert_near(mean.high, 7.5 + cases[i][1] / sqrt(STRATA), 0.04);
    }
}

static void an_error_that_columns_share_cancels(G_GNUC_UNUSED void **state)
{
    const Bootstrapped gap = resample(difference, 0.95);
    assert_near(gap.low, 1, 1e-9);
    assert_near(gap.high, 1, 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_interval_is_that_of_a_mean_of_independent_errors),
        cmocka_unit_test(an_error_that_columns_share_cancels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
