#include "search/pool.h"

#include <gsl/gsl_statistics_float.h>
#include <math.h>

enum { WHOLE_SPACE = 2048, SAMPLED = 400, NEIGHBOURS = 512, KEPT = 96 };

/* Distances are whole numbers, so that counting finds the nearest points. */
enum { UNIT = 256, FARTHEST = 16 * UNIT };

Pool pool_new(Searcher *searcher, const GArray *traits)
{
    return (Pool){.searcher = searcher,
                  .traits = traits,
                  .points = g_array_new(false, false, sizeof(size_t)),
                  .gains = g_array_new(false, false, sizeof(float)),
                  .neighbours = g_array_new(false, false, sizeof(size_t)),
                  .centre = NO_POINT,
                  .rounds = g_new0(unsigned, searcher->space->points)};
}

void pool_clear(Pool *pool)
{
    g_array_unref(pool->points);
    g_array_unref(pool->gains);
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
static unsigned *distances_from_centre(const Pool *pool)
{
    const size_t points = pool->searcher->space->points;
    const bool has_centre = pool->centre != NO_POINT;
    unsigned *distances = g_new0(unsigned, points);
    for (unsigned t = 0; t < pool->traits->len;) {
        const unsigned *level_of = trait_at(pool->traits, t)->level_of;
        g_autofree unsigned *by_level = g_new0(unsigned, trait_at(pool->traits, t)->levels);
        for (; t < pool->traits->len && trait_at(pool->traits, t)->level_of == level_of; t++) {
            const Trait *trait = trait_at(pool->traits, t);
            const double weight = (double)UNIT * (has_centre ? sqrt(trait->belief.weight) : trait->belief.slope);
            const float centre = has_centre ? trait_value(trait, pool->centre) : 1;
            for (size_t level = 0; level < trait->levels; level++)
                by_level[level] += (unsigned)(weight * MIN(fabsf(trait->values[level] - centre), 1));
        }
        for (size_t point = 0; point < points; point++)
            distances[point] += by_level[level_of[point]];
    }
    return distances;
}

static void find_neighbours(Pool *pool)
{
    const size_t points = pool->searcher->space->points;
    g_autofree unsigned *distances = distances_from_centre(pool);
    unsigned counts[FARTHEST + 1] = {0};
    for (size_t point = 0; point < points; point++)
        counts[MIN(distances[point], FARTHEST)]++;
    unsigned radius = 0;
    for (unsigned within = counts[0]; within <= NEIGHBOURS; within += counts[radius])
        radius++;
    g_array_set_size(pool->neighbours, 0);
    for (size_t point = 0; point < points; point++)
        if (distances[point] < radius)
            g_array_append_val(pool->neighbours, point);
}

static void keep_best(Pool *pool)
{
    g_autoptr(GArray) old = g_steal_pointer(&pool->points);
    pool->points = g_array_new(false, false, sizeof(size_t));
    if (pool->gains->len <= KEPT)
        return;
    g_autofree float *shuffled = g_memdup2(pool->gains->data, pool->gains->len * sizeof(float));
    const float least = gsl_stats_float_select(shuffled, 1, pool->gains->len, pool->gains->len - KEPT - 1);
    for (unsigned place = 0; place < pool->gains->len; place++)
        if (g_array_index(pool->gains, float, place) > least)
            take(pool, g_array_index(old, size_t, place));
}

void pool_refill(Pool *pool)
{
    const Searcher *searcher = pool->searcher;
    const size_t points = searcher->space->points;
    pool->round++;
    if (points - searcher->results->len <= WHOLE_SPACE) {
        g_array_set_size(pool->points, 0);
        /* The seed breaks ties. */
        const size_t first = random_point(pool);
        for (size_t p = 0; p < points; p++)
            take(pool, first + p < points ? first + p : first + p - points);
        return;
    }
    keep_best(pool);
    while (pool->points->len < SAMPLED + KEPT)
        take(pool, random_point(pool));
    if (pool->round == 1 || pool->centre != searcher->tally.incumbent) {
        pool->centre = searcher->tally.incumbent;
        find_neighbours(pool);
    }
    take_all(pool, pool->neighbours);
}

void pool_rate(Pool *pool, const float *gains)
{
    g_array_append_vals(g_array_set_size(pool->gains, 0), gains, pool->points->len);
}
