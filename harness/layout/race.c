#include "layout/race.h"

#include "stats/speedup.h"

#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>
#include <math.h>

/* Dropping a good entrant costs little, as the one that beat it is about as good. */
static const double DROPPING_CONFIDENCE = 0.9;

/* The slowest and the fastest rounds of an entrant are left out, this share at each end. */
static const double TRIMMED = 0.2;

typedef struct {
    unsigned number;
    GArray *seconds;
    double score; /* the logarithm of its time over the field's */
} Entrant;

static int best_first(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    const double first = (*(Entrant *const *)left)->score, second = (*(Entrant *const *)right)->score;
    return (first > second) - (first < second);
}

static const double *times_of(const Entrant *entrant)
{
    return (const double *)entrant->seconds->data;
}

/* The machine's speed drifts, so each time is held against its own round's. */
static void rank(GPtrArray *field, unsigned rounds)
{
    g_autofree double *centres = g_new(double, rounds), *values = g_new(double, MAX(rounds, field->len));
    for (unsigned round = 0; round < rounds; round++) {
        for (unsigned i = 0; i < field->len; i++)
            values[i] = log(times_of(field->pdata[i])[round]);
        centres[round] = stats_median(values, field->len);
    }
    for (unsigned i = 0; i < field->len; i++) {
        for (unsigned round = 0; round < rounds; round++)
            values[round] = log(times_of(field->pdata[i])[round]) - centres[round];
        gsl_sort(values, 1, rounds);
        ((Entrant *)field->pdata[i])->score = gsl_stats_trmean_from_sorted_data(TRIMMED, values, 1, rounds);
    }
    g_ptr_array_sort_with_data(field, best_first, NULL);
}

static bool run_round(Race *race, GPtrArray *field, GRand *random, GError **error)
{
    for (unsigned left = field->len; left > 0; left--) {
        Entrant *entrant = g_ptr_array_steal_index(field, (unsigned)g_rand_int_range(random, 0, (gint32)left));
        double seconds = 0;
        if (!race->run(race, entrant->number, &seconds, error))
            return false;
        g_array_append_val(entrant->seconds, seconds);
        if (isfinite(seconds))
            g_ptr_array_add(field, entrant);
    }
    return true;
}

static void narrow(GPtrArray *field, unsigned rounds, unsigned room)
{
    for (unsigned i = field->len; i-- > 1;)
        if (i >= room ||
            speedup_estimate(times_of(field->pdata[i]), times_of(field->pdata[0]), rounds, DROPPING_CONFIDENCE).low > 1)
            g_ptr_array_remove_index(field, i);
}

static void entrant_clear(void *entrant)
{
    g_array_unref(((Entrant *)entrant)->seconds);
}

bool race_run(Race *race, RaceOutcome *outcome, GError **error)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(race->seed);
    g_autoptr(GArray) all = g_array_sized_new(false, false, sizeof(Entrant), race->entrants);
    g_array_set_clear_func(all, entrant_clear);
    g_autoptr(GPtrArray) field = g_ptr_array_new();
    for (unsigned i = 0; i < race->entrants; i++)
        g_array_append_vals(all, &(Entrant){i, g_array_new(false, false, sizeof(double)), 0}, 1);
    for (unsigned i = 0; i < race->entrants; i++)
        g_ptr_array_add(field, &g_array_index(all, Entrant, i));

    for (unsigned rounds = 1; field->len > (rounds > 1); rounds++) {
        if (!run_round(race, field, random, error))
            return false;
        rank(field, rounds);
        /* The field shrinks by the same factor in each share of the allowance. */
        const double spent = race->spent(race, rounds);
        narrow(field, rounds, spent < 1 ? (unsigned)ceil(pow(race->entrants, 1 - spent)) : 1);
    }
    const Entrant *first = &g_array_index(all, Entrant, 0), *winner = field->len > 0 ? field->pdata[0] : NULL;
    *outcome = (RaceOutcome){NO_WINNER, NAN, 0};
    if (!winner)
        return true;
    const size_t rounds = first->seconds->len;
    *outcome = (RaceOutcome){winner->number,
                             speedup_estimate(times_of(first), times_of(winner), rounds, SPEEDUP_CONFIDENCE).median,
                             speedup_rounds_needed(times_of(first), times_of(winner), rounds, SPEEDUP_CONFIDENCE)};
    return true;
}
