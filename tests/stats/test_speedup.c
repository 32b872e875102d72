#include "stats/speedup.h"
#include "support/support.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <math.h>

enum { MAX_ROUNDS = 1000, EXPERIMENTS = 2000 };

/* The share of simulated comparisons that exclude 1, with times that drift together and have 3.5% of noise each. */
static double share_decided(size_t rounds, double true_speedup, double (*noise)(const gsl_rng *, double))
{
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    double baseline[MAX_ROUNDS], variant[MAX_ROUNDS];
    size_t decided = 0;
    for (size_t experiment = 0; experiment < EXPERIMENTS; experiment++) {
        for (size_t i = 0; i < rounds; i++) {
            double drift = 1 + (double)i / 10;
            baseline[i] = drift * exp(noise(random, 0.035));
            variant[i] = drift * exp(noise(random, 0.035)) / true_speedup;
        }
        Speedup speedup = speedup_estimate(baseline, variant, rounds, SPEEDUP_CONFIDENCE);
        decided += speedup.low > 1 || speedup.high < 1;
    }
    gsl_rng_free(random);
    return (double)decided / (double)EXPERIMENTS;
}

static void summaries_skip_what_was_not_measured(G_GNUC_UNUSED void **state)
{
    const double values[] = {8, NAN, 1, 2, 4};
    assert_near(stats_median(values, 5), 3, 0);
    assert_near(stats_quantile(values, 5, 1), 8, 0);
    assert_near(stats_geometric_mean(values, 5), sqrt(8), 1e-12);
    assert_near(stats_relative_spread(values, 5), 1.4826 * 1.5 / 3, 1e-4);
    assert_true(isnan(stats_median(values + 1, 1)) && isnan(stats_geometric_mean(NULL, 0)));
}

/* Against the binomial distribution built by Pascal's triangle. */
static void intervals_use_the_innermost_ranks_that_keep_the_confidence(G_GNUC_UNUSED void **state)
{
    double ranks[200], chance[201] = {1};
    for (size_t count = 1; count <= G_N_ELEMENTS(ranks); count++) {
        ranks[count - 1] = (double)count;
        for (size_t k = count; k > 0; k--)
            chance[k] = (chance[k] + chance[k - 1]) / 2;
        chance[0] /= 2;
        size_t rank = 0;
        double tail = chance[0];
        while (2 * tail <= 0.05)
            tail += chance[++rank];
        MedianInterval interval = stats_median_interval(ranks, count, 0.95);
        if (rank == 0) {
            assert_true(isnan(interval.low) && isnan(interval.high));
            continue;
        }
        assert_near(interval.low, (double)rank, 0);
        assert_near(interval.high, (double)(count + 1 - rank), 0);
    }
    assert_int_equal(stats_least_count(0.95), 6);
    assert_int_equal(stats_least_count(speedup_corrected_confidence(0.95, 10)), 9);
}

static void twenty_rounds_seldom_find_a_difference_that_is_not_there(G_GNUC_UNUSED void **state)
{
    /* The exact rate is 4.14%, whatever the noise. */
    assert_near(share_decided(20, 1, gsl_ran_gaussian), 0.0414, 0.012);
    assert_near(share_decided(20, 1, gsl_ran_exponential), 0.0414, 0.012);
}

static void many_rounds_find_two_percent(G_GNUC_UNUSED void **state)
{
    assert_true(share_decided(150, 1.02, gsl_ran_gaussian) > 0.95);
}

static void the_rounds_asked_for_do_find_the_difference(G_GNUC_UNUSED void **state)
{
    double baseline[20], variant[20];
    for (size_t i = 0; i < 20; i++) {
        baseline[i] = 1.02 * exp(gsl_cdf_gaussian_Pinv(((double)i + 0.5) / 20, 0.035 * M_SQRT2));
        variant[i] = 1;
    }
    size_t needed = speedup_rounds_needed(baseline, variant, 20, SPEEDUP_CONFIDENCE);
    assert_in_range(needed, 21, MAX_ROUNDS);
    assert_near(share_decided(needed, 1.02, gsl_ran_gaussian), 0.9, 0.04);
    assert_int_equal(speedup_rounds_needed(variant, variant, 20, SPEEDUP_CONFIDENCE), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(summaries_skip_what_was_not_measured),
        cmocka_unit_test(intervals_use_the_innermost_ranks_that_keep_the_confidence),
        cmocka_unit_test(twenty_rounds_seldom_find_a_difference_that_is_not_there),
        cmocka_unit_test(many_rounds_find_two_percent),
        cmocka_unit_test(the_rounds_asked_for_do_find_the_difference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
