#include "study/layout/figures.h"

#include "plot/line_chart.h"
#include "plot/speedup_chart.h"
#include "study/claims.h"
#include "study/layout/convergence.h"
#include "study/layout/measures.h"

#include <math.h>

#define RELATIVE_TIME "time relative to the original's"

typedef struct {
    GArray *rows; /* SpeedupRow */
    GPtrArray *texts;
} Rows;

static Rows rows_new(void)
{
    return (Rows){g_array_new(false, false, sizeof(SpeedupRow)), g_ptr_array_new_with_free_func(g_free)};
}

static void rows_clear(Rows *rows)
{
    g_array_unref(rows->rows);
    g_ptr_array_unref(rows->texts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rows, rows_clear)

static const char *keep(Rows *rows, char *text)
{
    g_ptr_array_add(rows->texts, text);
    return text;
}

static void add_row(Rows *rows, const Case *self, const char *what, SpeedupRow row)
{
    row.name = keep(rows, g_strdup_printf("%s · %s", self->name, what));
    row.noise = g_array_index(self->judgements, Judgement, 0).noise;
    if (isfinite(row.low + row.high))
        row.figures = keep(rows, g_strdup_printf("%.3f (%.3f–%.3f)", row.speedup, row.low, row.high));
    else if (isfinite(row.speedup))
        row.figures = keep(rows, g_strdup_printf("%.3f", row.speedup));
    g_array_append_val(rows->rows, row);
}

static void add_score(Rows *rows, const Case *self, LayoutMethod method, const char *what)
{
    const Judgement *judgement = self->scores[method].judgement;
    SpeedupRow row = {.speedup = 1 - self->scores[method].gain, .low = NAN, .high = NAN, .remark = "unchanged"};
    if (judgement) {
        row.low = 1 / judgement->speedup_high;
        row.high = 1 / judgement->speedup_low;
        row.is_decided = judgement->verdict == VERDICT_FASTER || judgement->verdict == VERDICT_SLOWER;
        row.remark = verdict_name(judgement->verdict);
    }
    add_row(rows, self, what, row);
}

static void add_gap(Rows *rows)
{
    const SpeedupRow gap = {.speedup = NAN, .low = NAN, .high = NAN, .noise = NAN};
    if (rows->rows->len > 0)
        g_array_append_val(rows->rows, gap);
}

static bool draw_rows(const Rows *rows, const StudyReport *report, Caption caption, const char *kind, const char *level,
                      GError **error)
{
    if (rows->rows->len == 0)
        return true;
    g_autofree char *note = study_footnote(report), *stem = study_figure(report, kind, level, caption.title);
    caption.note = note;
    const SpeedupChart chart = {caption, RELATIVE_TIME, &g_array_index(rows->rows, SpeedupRow, 0), rows->rows->len,
                                true};
    return speedup_chart_draw(&chart, stem, error);
}

bool cases_draw_times(const Cases *cases, const StudyReport *report, const char *level, GError **error)
{
    g_auto(Rows) rows = rows_new();
    for (guint i = 0; i < cases->finished->len; i++) {
        if (!case_is_at(cases_at(cases, i), level))
            continue;
        add_gap(&rows);
        for (LayoutMethod method = 0; method < LAYOUT_METHODS; method++)
            if (cases->has_method[method])
                add_score(&rows, cases_at(cases, i), method, layout_method_name(method));
    }
    g_autofree char *title =
        g_strdup_printf("Running times at -%s on %s", level, results_fact(cases->results, "machine"));
    const Caption caption = {
        title, "Median of paired rounds, with its 95% interval. Left is faster. The grey band is the noise floor.",
        NULL};
    return draw_rows(&rows, report, caption, "times", level, error);
}

bool cases_draw_believed(const Cases *cases, const StudyReport *report, GError **error)
{
    g_auto(Rows) rows = rows_new();
    for (guint i = 0; i < cases->finished->len; i++) {
        const Case *self = cases_at(cases, i);
        const double believed = cases_believed(cases, self);
        if (!isfinite(believed))
            continue;
        add_row(&rows, self, "believed",
                (SpeedupRow){.speedup = 1 - believed, .low = NAN, .high = NAN, .remark = "one run"});
        add_score(&rows, self, LAYOUT_GA, "confirmed");
    }
    const Caption caption = {"The genetic algorithm's winner, as it believed and as confirmed",
                             "The one run that made it the winner, and fresh trials with their 95% interval. The grey "
                             "band is the noise floor.",
                             NULL};
    return draw_rows(&rows, report, caption, "believed", NULL, error);
}

bool cases_draw_convergence(const Cases *cases, const StudyReport *report, GError **error)
{
    g_autoptr(GArray) mean = convergence_of(cases, "mean_seconds"), best = convergence_of(cases, "best_seconds");
    const size_t steps = MIN(mean->len, best->len);
    if (steps == 0)
        return true;
    const LogarithmicFit fit = convergence_fit((double *)mean->data, mean->len);
    const double gain = layout_gain(cases, LAYOUT_GA, ALL_LEVELS, SPEEDUP_CONFIDENCE).value;
    g_autofree double *fitted = g_new(double, steps), *confirmed = g_new(double, steps);
    for (size_t step = 0; step < steps; step++) {
        fitted[step] = fit.start + fit.slope * log1p((double)step);
        confirmed[step] = 1 - gain;
    }
    g_autofree char *fit_name = g_strdup_printf("logarithmic fit, R² = %.2f", fit.r_squared);
    g_autofree char *subtitle = g_strdup_printf("Averaged over the cases. The fit is %.4f %s %.4f ln(1 + generation).",
                                                fit.start, fit.slope < 0 ? "−" : "+", fabs(fit.slope));
    g_autofree char *note = g_strconcat("By the clock; an individual's fitness is one run. ",
                                        table_text(report->results->suites, report->suite, "note"), NULL);
    const LineSeries series[] = {
        {"mean of the population", HUE_BLUE, false, &g_array_index(mean, double, 0)},
        {"best of the population", HUE_ORANGE, false, &g_array_index(best, double, 0)},
        {fit_name, HUE_INK, true, fitted},
        {"the last best, timed afresh", HUE_GREEN, true, confirmed},
    };
    const LineChart chart = {{"Fitness of the genetic algorithm's population", subtitle, note},
                             "generation",
                             RELATIVE_TIME,
                             steps,
                             series,
                             G_N_ELEMENTS(series)};
    g_autofree char *stem = study_figure(report, "convergence", NULL, chart.caption.title);
    return line_chart_draw(&chart, stem, error);
}
