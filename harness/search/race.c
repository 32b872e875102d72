#include "search/searcher.h"

enum { FINALISTS = 4, LEAST_RUNS = 3, MOST_RUNS = 8 };

/* How many times the incumbent's time a point may take to be run again. */
static const double RACE_SLACK = 1.15;

static int by_seconds(const void *left, const void *right)
{
    const double first = ((const PointResult *)left)->seconds;
    const double second = ((const PointResult *)right)->seconds;
    return (first > second) - (first < second);
}

/* The finalist that has run least, or NO_POINT once the race is decided. */
static size_t next_runner(const Searcher *searcher)
{
    g_autoptr(GArray) field = g_array_new(false, false, sizeof(PointResult));
    for (unsigned r = 0; r < searcher->results->len; r++) {
        const PointResult *result = &g_array_index(searcher->results, PointResult, r);
        if (result->outcome == OUTCOME_RAN && result->seconds <= RACE_SLACK * searcher->tally.incumbent_seconds)
            g_array_append_vals(field, result, 1);
    }
    g_array_sort(field, by_seconds);
    size_t next = NO_POINT;
    unsigned fewest = field->len > 1 ? MOST_RUNS : LEAST_RUNS;
    for (unsigned rank = 0; rank < MIN(FINALISTS, field->len); rank++) {
        const PointResult *finalist = &g_array_index(field, PointResult, rank);
        if (finalist->times->len < fewest) {
            fewest = finalist->times->len;
            next = finalist->point;
        }
    }
    return next;
}

bool searcher_race(Searcher *searcher, GError **error)
{
    for (size_t point = 0; searcher_spent(searcher) < 1 && (point = next_runner(searcher)) != NO_POINT;)
        if (!searcher_execute(searcher, point, CUTOFF_SLACK * searcher->tally.incumbent_seconds, error))
            return false;
    return true;
}
