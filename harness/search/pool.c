#include "search/pool.h"

#include <gsl/gsl_statistics_float.h>
#include <math.h>

enum { WHOLE_SPACE = 2048, SAMPLED = 400, NEIGHBOURS = 512 };

Pool pool_new(Searcher *searcher, const GArray *traits)
{
    return (Pool){.searcher = searcher,
                  .traits = traits,
                  .points = g_array_new(false, false, sizeof(size_t)),
                  .runners_up = g_array_new(false, false, sizeof(size_t)),
                  .neighbours = g_array_new(false, false, sizeof(size_t)),
                  .centre = NO_POINT,
                  .rounds = g_new0(unsigned, searcher->space->points)};
}

void pool_clear(Pool *pool)
{
    g_array_unref(pool->points);
    g_array_unref(pool->runners_up);
    g_array_unref(pool->neighbours);
    g_free(pool->rounds);
}

static void take(Pool *pool, size_t point)
{
    if (pool->rounds[point] == pool->round || searcher_result(pool->searcher, point))
        return;
    pool->rounds[point] = pool->round;
    g_array_append_val(pool->points, point);
}

static void take_all(Pool *pool, const GArray *points)
{
    for (unsigned p = 0; p < points->len; p++)
        take(pool, g_array_index(points, size_t, p));
}

static size_t random_point(const Pool *pool)
{
    return (size_t)g_rand_int_range(pool->searcher->random, 0, (int)pool->searcher->space->points);
}

/* Distances add up unsquared here, so that a long step in one parameter is nearer than short ones in all. Without an
 * incumbent, the nearest are those of which most is believed. */
static void find_neighbours(Pool *pool)
{
    const size_t points = pool->searcher->space->points;
    g_autofree float *distances = g_new0(float, points);
    for (unsigned t = 0; t < pool->traits->len; t++) {
        const Trait *trait = &g_array_index(pool->traits, Trait, t);
        const float weight = (float)(pool->centre == NO_POINT ? trait->belief.slope : sqrt(trait->belief.weight));
        const float centre = pool->centre == NO_POINT ? 1 : trait->values[pool->centre];
        for (size_t point = 0; point < points && weight > 0; point++)
            distances[point] += weight * MIN(fabsf(trait->values[point] - centre), 1);
    }
    g_autofree float *shuffled = g_memdup2(distances, points * sizeof *distances);
    const float radius = gsl_stats_float_select(shuffled, 1, points, NEIGHBOURS);
    g_array_set_size(pool->neighbours, 0);
    for (size_t point = 0; point < points; point++)
        if (distances[point] < radius)
            g_array_append_val(pool->neighbours, point);
}

void pool_refill(Pool *pool)
{
    const Searcher *searcher = pool->searcher;
    const size_t points = searcher->space->points;
    pool->round++;
    g_array_set_size(pool->points, 0);
    if (points - searcher->results->len <= WHOLE_SPACE) {
        /* The seed breaks ties. */
        const size_t first = random_point(pool);
        for (size_t p = 0; p < points; p++)
            take(pool, first + p < points ? first + p : first + p - points);
        return;
    }
    while (pool->points->len < SAMPLED)
        take(pool, random_point(pool));
    if (pool->round == 1 || pool->centre != searcher->tally.incumbent) {
        pool->centre = searcher->tally.incumbent;
        find_neighbours(pool);
    }
    take_all(pool, pool->neighbours);
    take_all(pool, pool->runners_up);
}
