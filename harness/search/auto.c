/* auto: executes the point from which a surrogate expects the most gain for its cost, and learns from the result. */
#include "search/pool.h"
#include "search/surrogate.h"

#include <math.h>
#include <stdlib.h>

enum {
    SHORTLIST = 96, /* the points that are weighed under every draw, and go on to the next step */
    DRAWS = 4,
    BATCH = 2, /* builds made side by side */
};

/* Speeds are modelled by this power, which keeps slow points apart without letting them rule the fit. */
static const double SPEED_POWER = 0.7;
/* A point that was cut is taken to be this much slower than its cutoff. */
static const double CUT_OVERRUN = 1.4;
static const double BEST_FAILURE_SPEED = 0.7;

/* What a build and a run add to a kernel's own time, roughly. They are constants so that a search repeats. */
static const double BUILD_SECONDS = 0.03;
static const double RUN_SECONDS = 0.015;

/* With a noisy evaluator, the race starts at this share of the budget, or once no point promises this gain. */
static const double RACE_START = 0.75;
static const double LEAST_GAIN = 0.001;

typedef struct {
    size_t point;
    double gain; /* the speed by which it is expected to beat the incumbent, for the cost of a plain run */
} Prospect;

typedef struct {
    Searcher *searcher;
    Surrogate *surrogate;
    GHashTable *built;
} Learner;

static int by_falling_speed(const void *left, const void *right)
{
    const double first = ((const Observation *)left)->speed;
    const double second = ((const Observation *)right)->speed;
    return (first < second) - (first > second);
}

/* Keeps the fastest quarter, the latest quarter, and a random half from between, at the front. */
static void thin_out(Observation *observations, unsigned count, GRand *random)
{
    const unsigned quarter = SURROGATE_MAX_OBSERVATIONS / 4;
    g_qsort_with_data(observations, (int)(count - quarter), sizeof *observations,
                      (GCompareDataFunc)(void (*)(void))by_falling_speed, NULL);
    for (unsigned i = quarter; i < 4 * quarter; i++) {
        const unsigned from = i < 3 * quarter ? (unsigned)g_rand_int_range(random, (int)i, (int)(count - quarter))
                                              : count - 4 * quarter + i;
        const Observation chosen = observations[from];
        observations[from] = observations[i];
        observations[i] = chosen;
    }
}

/* A failure counts as the slowest point seen: its neighbours may well be fast. */
static void learn(Learner *learner)
{
    const Searcher *searcher = learner->searcher;
    const unsigned count = searcher->results->len;
    g_autofree Observation *observations = g_new(Observation, count);
    double slowest = BEST_FAILURE_SPEED;
    for (unsigned r = 0; r < count; r++) {
        const PointResult *result = &g_array_index(searcher->results, PointResult, r);
        const double seconds = result->seconds * (result->outcome == OUTCOME_CUT ? CUT_OVERRUN : 1);
        const double speed = 1 + (pow(searcher->tally.incumbent_seconds / seconds, SPEED_POWER) - 1) / SPEED_POWER;
        observations[r] =
            (Observation){result->point, isfinite(seconds) && isfinite(speed) ? speed : NAN, result->times->len};
        slowest = fmin(slowest, observations[r].speed);
        if (searcher->space->builds)
            g_hash_table_add(learner->built, GUINT_TO_POINTER(searcher->space->builds[result->point]));
    }
    for (unsigned r = 0; r < count; r++)
        observations[r].speed = fmax(slowest, observations[r].speed);
    if (count > SURROGATE_MAX_OBSERVATIONS)
        thin_out(observations, count, searcher->random);
    surrogate_observe(learner->surrogate, observations, MIN(count, SURROGATE_MAX_OBSERVATIONS));
}

static bool needs_build(const Learner *learner, size_t point)
{
    const unsigned *builds = learner->searcher->space->builds;
    return builds && !g_hash_table_contains(learner->built, GUINT_TO_POINTER(builds[point]));
}

/* Far below the best, where the formula cancels out, it is enough to keep the order. */
static double expected_gain(const Prediction *prediction, float best_speed)
{
    const float lead = (prediction->speed - best_speed) / prediction->spread;
    if (lead < -4)
        return prediction->spread * 1e-4 / (lead * lead);
    const float density = expf(-lead * lead / 2) / sqrtf(2 * (float)G_PI);
    return prediction->spread * (lead * erfcf(-lead / (float)G_SQRT2) / 2 + density);
}

static void add_gains(const Learner *learner, Prospect *prospects, size_t count)
{
    const Searcher *searcher = learner->searcher;
    const double build_cost = 1 + BUILD_SECONDS / (RUN_SECONDS + searcher->tally.incumbent_seconds);
    g_autofree Prediction *predictions = g_new(Prediction, count);
    for (size_t p = 0; p < count; p++)
        predictions[p].point = prospects[p].point;
    surrogate_draw(learner->surrogate);
    surrogate_predict(learner->surrogate, predictions, count);
    for (size_t p = 0; p < count; p++)
        prospects[p].gain += expected_gain(&predictions[p], searcher->results->len > 0 ? 1 : 0) / DRAWS /
                             (needs_build(learner, prospects[p].point) ? build_cost : 1);
}

/* Moves the `kept` best to the front, in order; of equals, the earlier first. */
static void rank_prospects(Prospect *prospects, size_t count, size_t kept)
{
    for (size_t p = 1; p < count; p++) {
        const Prospect prospect = prospects[p];
        size_t place = MIN(p, kept);
        for (; place > 0 && prospects[place - 1].gain < prospect.gain; place--)
            prospects[place] = prospects[place - 1];
        prospects[place] = prospect;
    }
}

/* The best of the pool, the best first. */
static GArray *shortlist(Learner *learner, Pool *pool)
{
    pool_refill(pool);
    learn(learner);
    GArray *list = g_array_set_size(g_array_new(false, true, sizeof(Prospect)), pool->points->len);
    Prospect *prospects = (Prospect *)(void *)list->data;
    for (unsigned p = 0; p < list->len; p++)
        prospects[p].point = g_array_index(pool->points, size_t, p);
    add_gains(learner, prospects, list->len);
    rank_prospects(prospects, list->len, SHORTLIST);
    g_array_set_size(list, MIN(list->len, SHORTLIST));
    for (unsigned draw = 1; draw < DRAWS; draw++)
        add_gains(learner, prospects, list->len);
    rank_prospects(prospects, list->len, SHORTLIST);
    g_array_set_size(pool->runners_up, list->len);
    for (unsigned p = 0; p < list->len; p++)
        g_array_index(pool->runners_up, size_t, p) = prospects[p].point;
    return list;
}

/* While one point is built, another core can build the best point of another build. */
static size_t choose_batch(const Learner *learner, const GArray *list, size_t batch[BATCH])
{
    const unsigned *builds = learner->searcher->space->builds;
    batch[0] = g_array_index(list, Prospect, 0).point;
    for (unsigned p = 1; p < list->len && needs_build(learner, batch[0]); p++) {
        batch[1] = g_array_index(list, Prospect, p).point;
        if (needs_build(learner, batch[1]) && builds[batch[1]] != builds[batch[0]])
            return 2;
    }
    return 1;
}

bool search_auto(Searcher *searcher, GError **error)
{
    g_autoptr(GArray) traits = traits_of(searcher);
    g_autoptr(Surrogate) surrogate = surrogate_new(traits, searcher->random);
    g_autoptr(GHashTable) built = g_hash_table_new(NULL, NULL);
    g_auto(Pool) pool = pool_new(searcher, traits);
    Learner learner = {searcher, surrogate, built};
    const bool is_noisy = searcher->evaluator->is_noisy;
    while (searcher->results->len < searcher->space->points) {
        const bool has_leader = is_noisy && searcher->tally.incumbent != NO_POINT;
        if (searcher_spent(searcher) >= (has_leader ? RACE_START : 1))
            break;
        g_autoptr(GArray) list = shortlist(&learner, &pool);
        if (has_leader && g_array_index(list, Prospect, 0).gain < LEAST_GAIN)
            break;
        size_t batch[BATCH];
        const size_t count = choose_batch(&learner, list, batch);
        searcher_prepare(searcher, batch, count);
        for (size_t b = 0; b < count && (b == 0 || searcher_spent(searcher) < 1); b++)
            if (!searcher_execute(searcher, batch[b], CUTOFF_SLACK * searcher->tally.incumbent_seconds, error))
                return false;
    }
    return !is_noisy || searcher_race(searcher, error);
}
