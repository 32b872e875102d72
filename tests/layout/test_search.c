/* The genetic algorithm and the race, on made-up times. */
#include "layout/evolve.h"
#include "layout/race.h"
#include "support/support.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

enum { SITES = 100 };

/* Even sites help and odd ones hurt. */
static void time_all(Population *population, unsigned first)
{
    for (unsigned i = first; i < population->individuals->len; i++) {
        Individual *individual = &g_array_index(population->individuals, Individual, i);
        assert_true(isnan(individual->seconds));
        assert_in_range(individual->genes->len, 0, GA_DEFAULTS.most_genes);
        individual->seconds = 100;
        for (unsigned g = 0; g < individual->genes->len; g++) {
            const Gene gene = g_array_index(individual->genes, Gene, g);
            assert_in_range(gene.site, 0, SITES - 1);
            assert_in_range(gene.bytes, 1, GA_DEFAULTS.most_padding_bytes);
            individual->seconds += gene.site % 2 ? 1 : -1;
        }
    }
    population_rank(population);
}

static void evolution_replaces_the_worst_and_beats_drawing_at_random(G_GNUC_UNUSED void **state)
{
    g_auto(Population) population = population_new(&GA_DEFAULTS, SITES, 1);
    time_all(&population, 0);
    for (unsigned generation = 0; generation < GA_DEFAULTS.generations; generation++) {
        const double best = population_summary(&population).best_seconds;
        const unsigned first = population_breed(&population);
        assert_int_equal(first, 21);
        assert_int_equal(population.individuals->len, 30);
        time_all(&population, first);
        assert_true(population_summary(&population).best_seconds <= best);
    }
    GaSettings as_many = GA_DEFAULTS;
    as_many.population = 390;
    g_auto(Population) drawn = population_new(&as_many, SITES, 1);
    time_all(&drawn, 0);
    assert_true(population_summary(&population).best_seconds < population_summary(&drawn).best_seconds);
}

typedef struct {
    Race race;
    const double *seconds;
    GRand *random;
    unsigned runs[8], total, budget;
} Track;

static bool run(Race *race, unsigned entrant, double *seconds, G_GNUC_UNUSED GError **error)
{
    Track *track = (Track *)race;
    track->runs[entrant]++;
    track->total++;
    *seconds = track->seconds[entrant] * exp(gsl_cdf_gaussian_Pinv(g_rand_double_range(track->random, 1e-9, 1), 0.035));
    return true;
}

static double spent(Race *race, G_GNUC_UNUSED unsigned rounds)
{
    return (double)((Track *)race)->total / ((Track *)race)->budget;
}

/* With one run each, the best of these would win about one time in three. */
static void a_race_finds_a_small_lead_and_spends_little_on_losers(G_GNUC_UNUSED void **state)
{
    const double seconds[] = {1, 1.3, 0.99, INFINITY, 0.97, 1, 1.01, 1.5};
    unsigned wins = 0;
    for (guint32 seed = 0; seed < 50; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        Track track = {{run, spent, 8, seed}, seconds, random, .budget = 240};
        RaceOutcome outcome;
        assert_true(race_run(&track.race, &outcome, NULL));
        wins += outcome.winner == 4;
        assert_in_range(track.total, 8, track.budget + 8);
        assert_in_range(track.runs[1] + track.runs[7], 2, 10);
        assert_int_equal(track.runs[3], 1);
    }
    assert_in_range(wins, 44, 50);
}

static void a_race_of_failures_has_no_winner(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Track track = {{run, spent, 2, 1}, (const double[]){INFINITY, INFINITY}, random, .budget = 100};
    RaceOutcome outcome;
    assert_true(race_run(&track.race, &outcome, NULL));
    assert_int_equal(outcome.winner, NO_WINNER);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(evolution_replaces_the_worst_and_beats_drawing_at_random),
        cmocka_unit_test(a_race_finds_a_small_lead_and_spends_little_on_losers),
        cmocka_unit_test(a_race_of_failures_has_no_winner),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
