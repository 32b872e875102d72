/* The six strategies of Knijnenburg, Kisuki and Gallivan. Each puts the points in an order, and executes those that its
 * filter admits. The order depends only on the seed and the models, so a resumed search finds its place in it. */
#include "search/searcher.h"

#include <math.h>

/* How many points are built side by side where the next ones are known. */
enum { BATCH = 4 };

typedef struct {
    size_t point;
    double first_key, second_key;
} Place;

/* GLib's sort is stable, so ties stay in their random order. */
static int by_keys(const void *left, const void *right)
{
    const Place *first = left;
    const Place *second = right;
    if (first->first_key != second->first_key)
        return first->first_key > second->first_key ? 1 : -1;
    return (first->second_key > second->second_key) - (first->second_key < second->second_key);
}

static Place *place_at(const GArray *order, size_t rank)
{
    return &g_array_index(order, Place, rank);
}

static GArray *random_order(Searcher *searcher)
{
    GArray *order = g_array_set_size(g_array_new(false, true, sizeof(Place)), (unsigned)searcher->space->points);
    for (size_t point = 0; point < order->len; point++) {
        Place *other = place_at(order, (size_t)g_rand_int_range(searcher->random, 0, (int)point + 1));
        *place_at(order, point) = *other;
        other->point = point;
    }
    return order;
}

/* Turns an order by second key into batches that hold the next point of each unroll factor. */
static void interleave_unrolls(const Space *space, GArray *order)
{
    const unsigned unroll = (unsigned)space_parameter(space, PARAMETER_UNROLL);
    for (size_t rank = 0; rank < order->len; rank++)
        place_at(order, rank)->first_key = space_value(space, place_at(order, rank)->point, unroll);
    g_array_sort(order, by_keys);
    for (size_t rank = 0; rank < order->len; rank++) {
        Place *place = place_at(order, rank);
        place->second_key = place->first_key;
        place->first_key = rank > 0 && place[-1].second_key == place->second_key ? place[-1].first_key + 1 : 0;
    }
    g_array_sort(order, by_keys);
}

typedef bool Filter(Searcher *searcher, size_t point);

/* Without a filter, every point is admitted. */
static bool execute_in_order(Searcher *searcher, const GArray *order, size_t rank, Filter *admits, size_t batch_size,
                             GError **error)
{
    while (rank < order->len && searcher_spent(searcher) < 1) {
        size_t batch[BATCH];
        size_t count = 0;
        for (; rank < order->len && count < batch_size && searcher_spent(searcher) < 1; rank++) {
            const size_t point = place_at(order, rank)->point;
            if (!searcher_result(searcher, point) && (!admits || admits(searcher, point)))
                batch[count++] = point;
        }
        searcher_prepare(searcher, batch, count);
        for (size_t b = 0; b < count && searcher_spent(searcher) < 1; b++)
            if (!searcher_execute(searcher, batch[b], INFINITY, error))
                return false;
    }
    return true;
}

bool search_eo(Searcher *searcher, GError **error)
{
    g_autoptr(GArray) order = random_order(searcher);
    return execute_in_order(searcher, order, 0, NULL, BATCH, error);
}

static bool rivals_incumbents_hit_rate(Searcher *searcher, size_t point)
{
    const size_t incumbent = searcher->tally.incumbent;
    return incumbent == NO_POINT ||
           searcher_hit_rate(searcher, point) >= searcher->settings.alpha * searcher_hit_rate(searcher, incumbent);
}

/* The filter moves with the incumbent, so a resumed search must not look again at the candidates it has passed. */
bool search_exec_cs(Searcher *searcher, GError **error)
{
    g_autoptr(GArray) order = random_order(searcher);
    size_t next = 0;
    for (size_t rank = 0; rank < order->len; rank++)
        if (searcher->numbers[place_at(order, rank)->point] > searcher->start_count)
            next = rank + 1;
    return execute_in_order(searcher, order, next, rivals_incumbents_hit_rate, 1, error);
}

static bool suits_cache(Searcher *searcher, size_t point)
{
    const double share = searcher_working_set_share(searcher, point);
    return share >= searcher->settings.beta && share <= searcher->settings.gamma;
}

bool search_exec_cm(Searcher *searcher, GError **error)
{
    g_autoptr(GArray) order = random_order(searcher);
    return execute_in_order(searcher, order, 0, suits_cache, BATCH, error);
}

static GArray *keyed_by_hit_rate(Searcher *searcher)
{
    GArray *order = random_order(searcher);
    for (size_t rank = 0; rank < order->len; rank++)
        place_at(order, rank)->second_key = -searcher_hit_rate(searcher, place_at(order, rank)->point);
    return order;
}

bool search_mod_cs1(Searcher *searcher, GError **error)
{
    g_autoptr(GArray) order = keyed_by_hit_rate(searcher);
    g_array_sort(order, by_keys);
    return execute_in_order(searcher, order, 0, NULL, BATCH, error);
}

bool search_mod_cs2(Searcher *searcher, GError **error)
{
    g_autoptr(GArray) order = keyed_by_hit_rate(searcher);
    interleave_unrolls(searcher->space, order);
    return execute_in_order(searcher, order, 0, NULL, BATCH, error);
}

bool search_mod_cm(Searcher *searcher, GError **error)
{
    const unsigned tile = (unsigned)space_parameter(searcher->space, PARAMETER_TILE);
    g_autoptr(GArray) order = random_order(searcher);
    unsigned count = 0;
    for (size_t rank = 0; rank < order->len; rank++) {
        const size_t point = place_at(order, rank)->point;
        if (searcher_working_set_share(searcher, point) <= searcher->settings.gamma)
            *place_at(order, count++) = (Place){point, .second_key = -space_value(searcher->space, point, tile)};
    }
    interleave_unrolls(searcher->space, g_array_set_size(order, count));
    return execute_in_order(searcher, order, 0, NULL, BATCH, error);
}
