/* auto: executes the point from which a surrogate expects the most gain for its cost, and learns from the result.
 *
 * It works in rounds. Each draws the surrogate's weights and a pool of points anew, and then executes one point after
 * another. Rounds lengthen as executions add up, so that a step's cost stays level, and end when the best improves. */
#include "search/pool.h"
#include "search/surrogate.h"

#include <math.h>

enum { MOST_OBSERVATIONS = 128, LONGEST_ROUND = 48 };
static const double ROUND_SHARE = 0.15; /* of the executions so far */

/* Speeds are modelled by this power, which keeps slow points apart without letting them rule the fit. */
static const double SPEED_POWER = 0.7;
/* A point that was cut is taken to be this much slower than its cutoff. */
static const double CUT_OVERRUN = 1.4;
static const double BEST_FAILURE_SPEED = 0.7;
/* The variances of those two guesses. A lone failure says little, since its neighbours may well be fast. */
static const double CUT_DOUBT = 0.01;
static const double FAILURE_DOUBT = 0.2;

/* A leap in speed ends its round, and till then must not overflow the forecast. */
static const double MOST_SPEED = 2;

/* What a build and a run add to a kernel's own time, roughly. They are constants so that a search repeats. */
static const double BUILD_SECONDS = 0.1;
static const double RUN_SECONDS = 0.015;

/* With a noisy evaluator, the race starts at this share of the budget, or once no point promises this gain. */
static const double RACE_START = 0.75;
static const double LEAST_GAIN = 0.0002;

typedef struct {
    Searcher *searcher;
    Surrogate *surrogate;
    Pool *pool;
    bool *is_built;  /* by build; NULL if the space has none */
    bool is_settled; /* no point promises enough */

    /* The round's. Its forecast has the observations first, and then the pool. */
    Forecast *forecast;
    unsigned observed;
    double best_seconds, failure_speed;
} Learner;

/* A failure counts as the slowest point seen. */
static double speed_of(const Learner *learner, const PointResult *result)
{
    if (result->outcome == OUTCOME_FAILED || isinf(learner->best_seconds))
        return learner->failure_speed;
    const double seconds = result->seconds * (result->outcome == OUTCOME_CUT ? CUT_OVERRUN : 1);
    return 1 + (pow(learner->best_seconds / seconds, SPEED_POWER) - 1) / SPEED_POWER;
}

static Observation observation_of(const Learner *learner, const PointResult *result)
{
    const double doubts[] = {[OUTCOME_RAN] = 0, [OUTCOME_CUT] = CUT_DOUBT, [OUTCOME_FAILED] = FAILURE_DOUBT};
    return (Observation){result->point, fmin(MOST_SPEED, speed_of(learner, result)), result->times->len,
                         doubts[result->outcome]};
}

static int by_falling_speed(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    const double first = ((const Observation *)left)->speed;
    const double second = ((const Observation *)right)->speed;
    return (first < second) - (first > second);
}

/* Keeps at the front a quarter of the fastest, a random half, and a quarter of the latest. */
static void thin_out(Observation *observations, unsigned count, GRand *random)
{
    const unsigned quarter = MOST_OBSERVATIONS / 4;
    g_qsort_with_data(observations, (int)(count - quarter), sizeof *observations, by_falling_speed, NULL);
    for (unsigned i = quarter; i < 4 * quarter; i++) {
        const unsigned from = i < 3 * quarter ? (unsigned)g_rand_int_range(random, (int)i, (int)(count - quarter))
                                              : count - 4 * quarter + i;
        const Observation chosen = observations[from];
        observations[from] = observations[i];
        observations[i] = chosen;
    }
}

static Observation *observe(Learner *learner)
{
    const Searcher *searcher = learner->searcher;
    const PointResult *results = (const PointResult *)(void *)searcher->results->data;
    const unsigned count = searcher->results->len;
    learner->best_seconds = searcher->tally.incumbent_seconds;
    learner->failure_speed = BEST_FAILURE_SPEED;
    for (unsigned r = 0; r < count; r++)
        learner->failure_speed = fmin(learner->failure_speed, speed_of(learner, &results[r]));
    Observation *observations = g_new(Observation, count);
    for (unsigned r = 0; r < count; r++)
        observations[r] = observation_of(learner, &results[r]);
    if (count > MOST_OBSERVATIONS)
        thin_out(observations, count, searcher->random);
    learner->observed = MIN(count, MOST_OBSERVATIONS);
    return observations;
}

static Forecast *begin_round(Learner *learner)
{
    g_autofree Observation *observations = observe(learner);
    surrogate_draw(learner->surrogate, observations, learner->observed);
    pool_refill(learner->pool);
    g_autoptr(GArray) points = g_array_new(false, false, sizeof(size_t));
    for (unsigned i = 0; i < learner->observed; i++)
        g_array_append_val(points, observations[i].point);
    g_array_append_vals(points, learner->pool->points->data, learner->pool->points->len);
    Forecast *forecast = forecast_new(&learner->surrogate->prior, (const size_t *)(void *)points->data, points->len,
                                      learner->observed + LONGEST_ROUND + 1);
    for (unsigned i = 0; i < learner->observed; i++)
        forecast_observe(forecast, i, &observations[i]);
    return forecast;
}

static size_t point_at(const Learner *learner, size_t place)
{
    return g_array_index(learner->pool->points, size_t, place);
}

static bool needs_build(const Learner *learner, size_t point)
{
    return learner->is_built && !learner->is_built[learner->searcher->space->builds[point]];
}

/* The place in the pool of the point that promises most for the cost of a plain run, or NO_POINT. With a `partner`,
 * only points that need another build than its own count. */
static size_t choose(const Learner *learner, const float *gains, size_t partner, double *most)
{
    const Searcher *searcher = learner->searcher;
    const unsigned *builds = searcher->space->builds;
    const double build_cost = 1 + BUILD_SECONDS / (RUN_SECONDS + learner->best_seconds);
    size_t chosen = NO_POINT;
    *most = -1;
    for (size_t place = 0; place < learner->pool->points->len; place++) {
        const size_t point = point_at(learner, place);
        if (gains[place] <= *most || searcher_result(searcher, point) ||
            (partner != NO_POINT && (!needs_build(learner, point) || builds[point] == builds[partner])))
            continue;
        const double gain = gains[place] / (needs_build(learner, point) ? build_cost : 1);
        if (chosen == NO_POINT || gain > *most) {
            *most = gain;
            chosen = place;
        }
    }
    return chosen;
}

static bool can_race(const Searcher *searcher)
{
    return searcher->evaluator->is_noisy && searcher->tally.incumbent != NO_POINT;
}

static bool goes_on(const Learner *learner)
{
    const Searcher *searcher = learner->searcher;
    return !learner->is_settled && searcher->results->len < searcher->space->points &&
           searcher_spent(searcher) < (can_race(searcher) ? RACE_START : 1);
}

static bool execute(Learner *learner, size_t place, GError **error)
{
    Searcher *searcher = learner->searcher;
    const size_t point = point_at(learner, place);
    if (!searcher_execute(searcher, point, CUTOFF_SLACK * searcher->tally.incumbent_seconds, error))
        return false;
    if (learner->is_built)
        learner->is_built[searcher->space->builds[point]] = true;
    const Observation observation = observation_of(learner, searcher_result(searcher, point));
    forecast_observe(learner->forecast, learner->observed + place, &observation);
    return true;
}

/* While one point is built, another core can build the best point of another build. */
static bool step(Learner *learner, GError **error)
{
    Searcher *searcher = learner->searcher;
    const float *gains = forecast_gains(learner->forecast, learner->observed, searcher->results->len > 0 ? 1 : 0);
    pool_rate(learner->pool, gains);
    double gain = 0;
    const size_t first = choose(learner, gains, NO_POINT, &gain);
    learner->is_settled = can_race(searcher) && gain < LEAST_GAIN;
    if (learner->is_settled)
        return true;
    size_t batch[2] = {point_at(learner, first)};
    const size_t second = needs_build(learner, batch[0]) ? choose(learner, gains, batch[0], &gain) : NO_POINT;
    if (second != NO_POINT)
        batch[1] = point_at(learner, second);
    searcher_prepare(searcher, batch, second != NO_POINT ? 2 : 1);
    return execute(learner, first, error) &&
           (second == NO_POINT || searcher_spent(searcher) >= 1 || execute(learner, second, error));
}

static bool run_round(Learner *learner, GError **error)
{
    const Searcher *searcher = learner->searcher;
    g_autoptr(Forecast) forecast = begin_round(learner);
    learner->forecast = forecast;
    const double end = searcher->results->len + fmin(floor(ROUND_SHARE * searcher->results->len), LONGEST_ROUND);
    do {
        if (!step(learner, error))
            return false;
    } while (searcher->results->len < end && searcher->tally.incumbent_seconds == learner->best_seconds &&
             goes_on(learner));
    return true;
}

static bool *builds_so_far(const Searcher *searcher)
{
    const Space *space = searcher->space;
    if (!space->builds)
        return NULL;
    size_t count = 0;
    for (size_t point = 0; point < space->points; point++)
        count = MAX(count, space->builds[point] + 1);
    bool *is_built = g_new0(bool, count);
    for (unsigned r = 0; r < searcher->results->len; r++)
        is_built[space->builds[g_array_index(searcher->results, PointResult, r).point]] = true;
    return is_built;
}

bool search_auto(Searcher *searcher, GError **error)
{
    g_autoptr(GArray) traits = traits_of(searcher);
    g_auto(Surrogate) surrogate = surrogate_new(traits, searcher->random);
    g_auto(Pool) pool = pool_new(searcher, traits);
    g_autofree bool *is_built = builds_so_far(searcher);
    Learner learner = {searcher, &surrogate, &pool, .is_built = is_built};
    while (goes_on(&learner))
        if (!run_round(&learner, error))
            return false;
    return !searcher->evaluator->is_noisy || searcher_race(searcher, error);
}
