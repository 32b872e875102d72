#include "study/search/survey.h"

#include "stats/summary.h"

#include <math.h>
#include <stdbool.h>

/* Enough that one disturbed reference moves nothing, and few enough to follow a spell of a second. */
enum { NEAREST_REFERENCES = 7 };

/* The original wanders by about this much on an idle machine while the points do not, so following it there only adds
 * noise. */
static const double TOLERATED_DRIFT = 0.02;

static const double SUSPECT_SHARE = 0.9; /* of the speed that the neighbours suggest */

static double beyond_tolerance(double slowness)
{
    return slowness / CLAMP(slowness, 1 - TOLERATED_DRIFT, 1 + TOLERATED_DRIFT);
}

/* For the stretch of samples after each reference; at least one. Gives the survey the original's time and noise. */
static GArray *slownesses(const GArray *samples, Survey *survey)
{
    g_autoptr(GArray) references = g_array_new(false, false, sizeof(double));
    for (guint i = 0; i < samples->len; i++)
        if (g_array_index(samples, Sample, i).point == REFERENCE_POINT)
            g_array_append_val(references, g_array_index(samples, Sample, i).seconds);
    const double *seconds = (const double *)(void *)references->data;
    survey->original_seconds = stats_median(seconds, references->len);
    survey->noise = stats_relative_spread(seconds, references->len);
    GArray *factors = g_array_new(false, false, sizeof(double));
    const guint window = MIN(NEAREST_REFERENCES, references->len);
    for (guint i = 0; i < MAX(references->len, 1); i++) {
        const guint first = MIN(i - MIN(i, window / 2), references->len - window);
        const double factor = window > 0 ? stats_median(seconds + first, window) / survey->original_seconds : 1;
        g_array_append_val(factors, factor);
    }
    return factors;
}

static int by_point(const void *left, const void *right)
{
    const size_t a = ((const Sample *)left)->point, b = ((const Sample *)right)->point;
    return (a > b) - (a < b);
}

/* The points' samples, each point's together. */
static GArray *corrected(const GArray *samples, const GArray *factors)
{
    GArray *result = g_array_new(false, false, sizeof(Sample));
    guint references = 0;
    for (guint i = 0; i < samples->len; i++) {
        Sample sample = g_array_index(samples, Sample, i);
        references += sample.point == REFERENCE_POINT;
        sample.seconds /= beyond_tolerance(g_array_index(factors, double, MAX(references, 1) - 1));
        if (sample.point != REFERENCE_POINT)
            g_array_append_val(result, sample);
    }
    g_array_sort(result, by_point);
    return result;
}

Survey survey_of(const GArray *samples, size_t points)
{
    Survey survey = {points, g_new0(unsigned, points), g_new(double, points), .wall_seconds = g_new(double, points)};
    g_autoptr(GArray) factors = slownesses(samples, &survey);
    g_autoptr(GArray) sorted = corrected(samples, factors);
    g_autofree double *times = g_new(double, sorted->len);
    g_autofree double *spreads = g_new(double, points);
    for (size_t point = 0, next = 0; point < points; point++) {
        unsigned count = 0;
        double total = 0;
        survey.wall_seconds[point] = INFINITY;
        for (; next < sorted->len && g_array_index(sorted, Sample, next).point == point; next++) {
            const Sample *sample = &g_array_index(sorted, Sample, next);
            total += times[count++] = sample->seconds;
            survey.wall_seconds[point] = fmin(survey.wall_seconds[point], sample->wall_seconds);
        }
        survey.executions[point] = count;
        survey.seconds[point] =
            count > 0 && isfinite(total) ? stats_quantile(times, count, count == 2 ? 0 : 0.5) : INFINITY;
        spreads[point] = count > 2 && isfinite(total) ? stats_relative_spread(times, count) : NAN;
    }
    survey.drift = stats_relative_spread((const double *)(void *)factors->data, factors->len);
    /* A leader's retimes are close together, so alone they understate how much a point moves between two runs. */
    survey.noise = fmax(survey.noise, stats_median(spreads, points));
    return survey;
}

void survey_clear(Survey *survey)
{
    g_clear_pointer(&survey->executions, g_free);
    g_clear_pointer(&survey->seconds, g_free);
    g_clear_pointer(&survey->wall_seconds, g_free);
}

static int by_score(const void *left, const void *right, void *data)
{
    const double *scores = data;
    const double a = scores[*(const size_t *)left], b = scores[*(const size_t *)right];
    return (a > b) - (a < b);
}

/* At most `count` of the points that score below the limit, lowest first. */
static GArray *lowest(double *scores, size_t points, double limit, size_t count)
{
    GArray *chosen = g_array_new(false, false, sizeof(size_t));
    for (size_t point = 0; point < points; point++)
        if (scores[point] < limit)
            g_array_append_val(chosen, point);
    g_array_sort_with_data(chosen, by_score, scores);
    return g_array_set_size(chosen, (guint)MIN(count, chosen->len));
}

GArray *survey_leaders(const Survey *survey, size_t count)
{
    return lowest(survey->seconds, survey->points, INFINITY, count);
}

/* Each square of four points that holds it gives a guess from its other three corners. NAN if none can. */
static double suggested_seconds(const Survey *survey, size_t columns, size_t point)
{
    const size_t row = point / columns, column = point % columns;
    const double *seconds = survey->seconds;
    double guesses[4];
    for (size_t i = 0; i < G_N_ELEMENTS(guesses); i++) {
        /* Before the first, an index wraps to beyond the last. */
        const size_t near_row = i < 2 ? row - 1 : row + 1, near_column = i % 2 ? column - 1 : column + 1;
        const double guess = near_row < survey->points / columns && near_column < columns
                                 ? seconds[row * columns + near_column] * seconds[near_row * columns + column] /
                                       seconds[near_row * columns + near_column]
                                 : NAN;
        guesses[i] = guess > 0 && isfinite(guess) ? guess : NAN;
    }
    return stats_median(guesses, G_N_ELEMENTS(guesses));
}

GArray *survey_suspects(const Survey *survey, size_t columns, size_t count)
{
    g_autofree double *shares = g_new(double, survey->points);
    for (size_t point = 0; point < survey->points; point++)
        shares[point] = survey->executions[point] == 1 && isfinite(survey->seconds[point])
                            ? suggested_seconds(survey, columns, point) / survey->seconds[point]
                            : NAN;
    return lowest(shares, survey->points, SUSPECT_SHARE, count);
}
