#include "search/searcher.h"

#include "stats/summary.h"

#include <math.h>

enum { BATCH = 2, MAX_FAMILIES = 6, MAX_BUILDS = 12, MAX_RUNS = 8, FINALISTS = 4 };

/* How far behind the best a family's estimate may be for it to be tried, and a point's time for it to be finished. */
static const double FAMILY_SLACK = 2.5;
static const double RACE_SLACK = 1.15; /* likewise for it to be run again */

typedef struct {
    size_t point;
    unsigned runs;
    double samples[MAX_RUNS];
    double seconds; /* a low quantile of them, since noise mostly adds */
} Result;

typedef struct {
    const Space *space;
    Searcher *searcher;
    GArray *results; /* the fastest first */
} Descent;

static Result *result_at(const Descent *descent, unsigned rank)
{
    return &g_array_index(descent->results, Result, rank);
}

static Result *result_of(const Descent *descent, size_t point)
{
    for (unsigned rank = 0; rank < descent->results->len; rank++)
        if (result_at(descent, rank)->point == point)
            return result_at(descent, rank);
    return NULL;
}

static int by_seconds(const void *left, const void *right)
{
    const double first = ((const Result *)left)->seconds;
    const double second = ((const Result *)right)->seconds;
    return (first > second) - (first < second);
}

static void learn(Descent *descent, unsigned step)
{
    const Execution *execution = &g_array_index(descent->searcher->history, SearchStep, step).execution;
    const size_t point = execution->point;
    const double seconds = execution->outcome == OUTCOME_RAN ? execution->seconds : INFINITY;
    if (!result_of(descent, point))
        g_array_append_vals(descent->results, &(Result){.point = point}, 1);
    Result *result = result_of(descent, point);
    result->samples[result->runs++] = seconds;
    result->seconds = stats_quantile(result->samples, result->runs, 0.2);
    if (!isfinite(result->seconds))
        result->seconds = stats_quantile(result->samples, result->runs, 0);
    g_array_sort(descent->results, by_seconds);
}

static bool execute(Descent *descent, size_t point, GError **error)
{
    if (!searcher_execute(descent->searcher, point, CUTOFF_SLACK * descent->searcher->tally.incumbent_seconds, error))
        return false;
    learn(descent, descent->searcher->history->len - 1);
    return true;
}

static bool within(const Descent *descent, double share)
{
    return searcher_spent(descent->searcher) < share;
}

/* Seconds per estimated unit at the fastest point of a group; NAN if none has run. */
static double scale_of(const Descent *descent, const unsigned *groups, size_t point)
{
    for (unsigned rank = 0; rank < descent->results->len; rank++) {
        const Result *result = result_at(descent, rank);
        if (groups[result->point] == groups[point])
            return result->seconds / descent->space->estimates[result->point];
    }
    return NAN;
}

/* A point's promise: the lower the better, and infinite or NAN if it is not to be tried. */
typedef double Promise(const Descent *descent, size_t point);

static double family_promise(const Descent *descent, size_t point)
{
    const Space *space = descent->space;
    const bool is_near = space->estimates[point] < FAMILY_SLACK * space->estimates[result_at(descent, 0)->point];
    return is_near && isnan(scale_of(descent, space->families, point)) ? space->estimates[point] : INFINITY;
}

static double build_promise(const Descent *descent, size_t point)
{
    const Space *space = descent->space;
    if (!isnan(scale_of(descent, space->builds, point)))
        return INFINITY;
    const double seconds = space->estimates[point] * scale_of(descent, space->families, point);
    return seconds < CUTOFF_SLACK * result_at(descent, 0)->seconds ? seconds : INFINITY;
}

/* Executes the most promising point of up to `limit` groups, a batch at a time. */
static bool try_groups(Descent *descent, const unsigned *groups, Promise *promise, unsigned limit, double share,
                       GError **error)
{
    for (unsigned tried = 0; tried < limit && within(descent, tried == 0 ? 1 : share); tried += BATCH) {
        size_t batch[BATCH];
        size_t count = 0;
        for (; count < BATCH; count++) {
            double least = INFINITY;
            for (size_t point = 0; point < descent->space->points; point++) {
                const double value =
                    count > 0 && groups[point] == groups[batch[0]] ? INFINITY : promise(descent, point);
                if (value < least) {
                    least = value;
                    batch[count] = point;
                }
            }
            if (isinf(least))
                break;
        }
        searcher_prepare(descent->searcher, batch, count);
        for (size_t b = 0; b < count && within(descent, 1); b++)
            if (!execute(descent, batch[b], error))
                return false;
    }
    return true;
}

static double distance(const Space *space, size_t from, size_t to)
{
    double sum = 0;
    for (unsigned p = 0; p < space->parameter_count; p++)
        sum += fabs(log((1 + space->values[from * space->parameter_count + p]) /
                        (1 + space->values[to * space->parameter_count + p])));
    return sum;
}

/* The untried point that lies nearest to a leader of its own build, leaders counting by their time. */
static bool next_neighbour(const Descent *descent, size_t *neighbour)
{
    const Space *space = descent->space;
    double least = INFINITY;
    for (unsigned rank = 0; rank < descent->results->len; rank++) {
        const Result *leader = result_at(descent, rank);
        const double handicap = 20 * log(leader->seconds / result_at(descent, 0)->seconds);
        for (size_t point = 0; point < space->points && handicap < fmin(least, 3); point++) {
            if (space->builds[point] != space->builds[leader->point] || result_of(descent, point))
                continue;
            const double score = handicap + distance(space, leader->point, point) +
                                 2 * log(space->estimates[point] / space->estimates[leader->point]);
            if (score < least) {
                least = score;
                *neighbour = point;
            }
        }
    }
    return isfinite(least);
}

/* The best of many noisy times is partly luck, so the leaders run again, the least tried first. */
static bool race(Descent *descent, GError **error)
{
    while (within(descent, 1)) {
        const Result *next = result_at(descent, 0);
        for (unsigned rank = 1; rank < MIN(FINALISTS, descent->results->len); rank++)
            if (result_at(descent, rank)->runs < next->runs &&
                result_at(descent, rank)->seconds < RACE_SLACK * result_at(descent, 0)->seconds)
                next = result_at(descent, rank);
        const bool has_rival =
            descent->results->len > 1 && result_at(descent, 1)->seconds < RACE_SLACK * result_at(descent, 0)->seconds;
        if (next->runs == MAX_RUNS || (!has_rival && next->runs >= 3))
            break;
        if (!execute(descent, next->point, error))
            return false;
    }
    return true;
}

bool search_auto(Searcher *searcher, GError **error)
{
    const Space *space = searcher->space;
    if (!space->estimates || !space->families || !space->builds || searcher->history->len == 0)
        return search_eo(searcher, error);
    g_autoptr(GArray) results = g_array_new(false, false, sizeof(Result));
    Descent descent = {space, searcher, results};
    for (unsigned step = 0; step < searcher->history->len; step++)
        learn(&descent, step);
    if (!try_groups(&descent, space->families, family_promise, MAX_FAMILIES, 0.3, error) ||
        !try_groups(&descent, space->builds, build_promise, MAX_BUILDS, 0.6, error))
        return false;
    for (size_t point = 0; within(&descent, 0.75) && next_neighbour(&descent, &point);)
        if (!execute(&descent, point, error))
            return false;
    return race(&descent, error);
}
