#include "study/matrix/findings.h"

#include "base/units.h"
#include "stats/summary.h"
#include "study/speedups.h"

#include <math.h>

/* Sentences name no more than this; the tables have everything. */
enum { MOST_NAMED = 10, MOST_UNDECIDED = 3 };

static const double HIGH_NOISE = 0.1;

typedef struct {
    const MatrixRow *row;
    const Cell *cell;
} Place;

static int by_falling_speedup(const void *a, const void *b)
{
    double first = ((const Place *)a)->cell->judgement->speedup;
    double second = ((const Place *)b)->cell->judgement->speedup;
    return (first < second) - (first > second);
}

/* Place of each cell with this verdict, by falling speedup. */
static GArray *places_with(const Matrix *matrix, Verdict verdict)
{
    GArray *places = g_array_new(false, false, sizeof(Place));
    for (const MatrixRow *row = matrix->rows; row < matrix->rows + matrix->row_count; row++)
        for (const Cell *cell = row->cells; cell < row->cells + matrix->columns; cell++)
            if (cell_is(cell, verdict))
                g_array_append_val(places, ((Place){row, cell}));
    g_array_sort(places, by_falling_speedup);
    return places;
}

/* "a, b and c". */
static char *listed(const GPtrArray *items)
{
    GString *text = g_string_new(NULL);
    guint named = MIN(items->len, MOST_NAMED);
    for (guint i = 0; i < named; i++)
        g_string_append_printf(text, "%s%s",
                               i == 0                ? ""
                               : i + 1 == items->len ? " and "
                                                     : ", ",
                               (char *)items->pdata[i]);
    if (named < items->len)
        g_string_append_printf(text, " and %u more", items->len - named);
    return g_string_free(text, false);
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

void matrix_find_failures(const Matrix *matrix, const StudyReport *report)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_free);
    for (const MatrixRow *row = matrix->rows; row < matrix->rows + matrix->row_count; row++) {
        for (const Cell *cell = row->cells; cell < row->cells + matrix->columns; cell++)
            if (cell_has_failed(cell))
                g_ptr_array_add(items, g_strdup_printf("%s on %s (%s)", cell->strategy, row->name, cell_outcome(cell)));
        if (row->control && verdict_is_failure(row->control->verdict))
            g_ptr_array_add(items,
                            g_strdup_printf("the control of %s (%s)", row->name, verdict_name(row->control->verdict)));
    }
    report->findings->failures += items->len;
    g_autofree char *list = listed(items);
    if (items->len > 0)
        study_finding(report, "Failed", "%u variant%s failed: %s.", items->len, plural(items->len), list);
}

static void find_overall(const Matrix *matrix, const StudyReport *report, size_t finished)
{
    g_autofree double *gains = g_new(double, matrix->row_count);
    size_t improved = 0;
    for (size_t i = 0; i < matrix->row_count; i++) {
        const MatrixRow *row = &matrix->rows[i];
        gains[i] = row->best ? row->best->judgement->speedup : row->is_finished ? 1 : NAN;
        improved += row->best != NULL;
    }
    if (improved == 0)
        study_finding(report, "Overall", "No strategy was shown to be faster than the original, on %zu kernel%s.",
                      finished, plural(finished));
    else if (finished > 1)
        study_finding(report, "Overall",
                      "%zu of %zu kernels got faster. With the best strategy for each, or the original where none won, "
                      "the geometric mean speedup is %s.",
                      improved, finished, phrase_ratio(stats_geometric_mean(gains, matrix->row_count)).text);
}

static void find_winner(const Matrix *matrix, const StudyReport *report, const MatrixRow *row)
{
    const Judgement *best = row->best->judgement;
    g_autofree char *before = units_seconds(row->original->median_seconds);
    g_autofree char *after = units_seconds(best->median_seconds);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s is %s as fast as the original (95%% interval %s): %s down to %s", row->best->strategy,
                    phrase_ratio(best->speedup).text, phrase_interval(best).text, before, after);
    if (isfinite(row->operations))
        g_string_append_printf(text, ", or %s GFLOP/s", phrase_number(matrix_gflops(row, best)).text);
    g_string_append_c(text, '.');
    if (best->speedup - 1 <= best->noise)
        g_string_append_printf(text, " That is within its noise floor of %s.", phrase_noise(best->noise).text);

    g_autoptr(GPtrArray) rivals = g_ptr_array_new_with_free_func(g_free);
    for (const Cell *cell = row->cells; cell < row->cells + matrix->columns; cell++)
        if (cell != row->best && cell_is(cell, VERDICT_FASTER) && cell->judgement->speedup_high >= best->speedup_low)
            g_ptr_array_add(rivals, g_strdup(cell->strategy));
    g_autofree char *list = listed(rivals);
    if (rivals->len > 0)
        g_string_append_printf(text, " %s may be as good: the intervals overlap.", list);
    study_finding(report, row->name, "%s", text->str);
}

static void find_winners(const Matrix *matrix, const StudyReport *report)
{
    g_autoptr(GArray) faster = places_with(matrix, VERDICT_FASTER);
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(g_free);
    unsigned named = 0;
    for (guint i = 0; i < faster->len; i++) {
        Place place = g_array_index(faster, Place, i);
        if (place.cell != place.row->best)
            continue;
        if (named++ < MOST_NAMED)
            find_winner(matrix, report, place.row);
        else
            g_ptr_array_add(others,
                            g_strdup_printf("%s %s", place.row->name, phrase_speedup(place.cell->judgement).text));
    }
    g_autofree char *smaller = listed(others);
    if (others->len > 0)
        study_finding(report, "Smaller gains", "%s.", smaller);

    g_autoptr(GPtrArray) unimproved = g_ptr_array_new_with_free_func(g_free);
    for (const MatrixRow *row = matrix->rows; row < matrix->rows + matrix->row_count; row++)
        if (row->is_finished && !row->best)
            g_ptr_array_add(unimproved, g_strdup(row->name));
    g_autofree char *list = listed(unimproved);
    if (faster->len > 0 && unimproved->len > 0)
        study_finding(report, "No gain", "For %s, no strategy was shown to be faster.", list);
}

static void find_slowdowns(const Matrix *matrix, const StudyReport *report)
{
    g_autoptr(GArray) slower = places_with(matrix, VERDICT_SLOWER);
    if (slower->len == 0)
        return;
    Place worst = g_array_index(slower, Place, slower->len - 1);
    study_finding(report, "Slower", "%u variant%s lost to the original. The worst is %s on %s, at %s.", slower->len,
                  plural(slower->len), worst.cell->strategy, worst.row->name,
                  phrase_speedup(worst.cell->judgement).text);
}

static int by_falling_difference(const void *a, const void *b)
{
    double first = fabs(log(((const Place *)a)->cell->judgement->speedup));
    double second = fabs(log(((const Place *)b)->cell->judgement->speedup));
    return (first < second) - (first > second);
}

static void find_inconclusive(const Matrix *matrix, const StudyReport *report)
{
    g_autoptr(GArray) places = places_with(matrix, VERDICT_INCONCLUSIVE);
    if (places->len == 0)
        return;
    g_array_sort(places, by_falling_difference);
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < MIN(places->len, MOST_UNDECIDED); i++) {
        Place place = g_array_index(places, Place, i);
        const Judgement *judgement = place.cell->judgement;
        GString *item = g_string_new(NULL);
        g_string_printf(item, "%s on %s (%s", place.cell->strategy, place.row->name,
                        phrase_ratio(judgement->speedup).text);
        if (judgement->repeats_needed > 0)
            g_string_append_printf(item, ", needs about %u repeats", judgement->repeats_needed);
        g_ptr_array_add(items, g_string_free(g_string_append_c(item, ')'), false));
    }
    g_autofree char *list = listed(items);
    study_finding(report, "Inconclusive", "In %u round%s, %u variant%s could not be told from the original%s %s.",
                  matrix->repeats, plural(matrix->repeats), places->len, plural(places->len),
                  items->len < places->len ? ". The largest differences are" : ":", list);
}

static void find_noise(const Matrix *matrix, const StudyReport *report)
{
    g_autofree double *floors = g_new(double, matrix->row_count);
    const MatrixRow *noisiest = NULL;
    size_t known = 0;
    for (const MatrixRow *row = matrix->rows; row < matrix->rows + matrix->row_count; row++) {
        if (!row->is_finished || !isfinite(row->control->noise))
            continue;
        floors[known++] = row->control->noise;
        if (!noisiest || row->control->noise > noisiest->control->noise)
            noisiest = row;
    }
    if (!noisiest) {
        study_finding(report, "Noise floor", "Unknown: there are too few rounds to bound it. Run with more repeats.");
        return;
    }
    double typical = stats_median(floors, known);
    const char *advice = typical > HIGH_NOISE ? " That is high: run on an idle machine, or with more repeats." : "";
    if (known == 1)
        study_finding(report, "Noise floor", "Timed against itself, %s stayed within %s.%s", noisiest->name,
                      phrase_noise(typical).text, advice);
    else
        study_finding(report, "Noise floor",
                      "Timed against itself, the median kernel stayed within %s, and the noisiest, %s, within %s.%s",
                      phrase_noise(typical).text, noisiest->name, phrase_noise(noisiest->control->noise).text, advice);
}

void matrix_findings(const Matrix *matrix, const StudyReport *report)
{
    const size_t finished = matrix->finished;
    if (matrix->pending > 0) {
        g_autofree char *left =
            g_strdup_printf("%zu of its %zu kernel%s had all %u rounds, and only those are judged", finished,
                            matrix->row_count, plural(matrix->row_count), matrix->repeats);
        study_unfinished(report, left);
    }
    if (finished == 0) {
        study_finding(report, "Overall", "Nothing can be judged%s.", matrix->pending > 0 ? " yet" : "");
        return;
    }
    matrix_find_failures(matrix, report);
    find_overall(matrix, report, finished);
    find_winners(matrix, report);
    find_slowdowns(matrix, report);
    find_inconclusive(matrix, report);
    find_noise(matrix, report);
}
