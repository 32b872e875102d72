#include "study/claims.h"

#include "stats/speedup.h"
#include "study/speedups.h"

#include <math.h>

typedef struct {
    ClaimVerdict verdict;
    const Condition *telling; /* the first that has the claim's verdict */
    Estimate estimate;        /* of that one */
    char *figure;
    GString *detail;      /* every condition, with its figures */
    bool lacks_something; /* that was skipped */
} Decision;

static const char *own_suite(const StudyReport *report)
{
    return table_text(report->results->suites, report->suite, "suite");
}

static char *figure_name(const StudyReport *report, const char *kind, const char *detail)
{
    g_autofree char *spelling = g_strjoin("-", own_suite(report), kind, detail, NULL);
    return name_for_file(spelling);
}

/* Three digits of the value, and as many for its interval's ends; none after the point if all three are whole counts.
 */
static int decimals_of(const Estimate *estimate, MeasureUnit unit)
{
    const bool is_whole = estimate->value == round(estimate->value) && !(estimate->low > floor(estimate->low)) &&
                          !(estimate->high > floor(estimate->high));
    return unit == UNIT_SHARE ? 1 : unit == UNIT_NUMBER && is_whole ? 0 : phrase_decimals(estimate->value);
}

static void append_quantity(GString *text, double value, MeasureUnit unit, int decimals)
{
    static const char *const signs[] = {[UNIT_NUMBER] = "", [UNIT_RATIO] = "×", [UNIT_SHARE] = "%"};
    g_string_append_printf(text, "%.*f%s", decimals, unit == UNIT_SHARE ? 100 * value : value, signs[unit]);
}

static void append_interval(GString *text, const Estimate *estimate, MeasureUnit unit, int decimals)
{
    const bool has_low = isfinite(estimate->low), has_high = isfinite(estimate->high);
    if (!has_low && !has_high) {
        g_string_append(text, ", from too few rounds for an interval");
        return;
    }
    g_string_append(text, !has_high ? " (at least " : !has_low ? " (at most " : " (");
    if (has_low)
        append_quantity(text, estimate->low, unit, decimals);
    if (has_high)
        append_quantity(g_string_append(text, has_low ? " to " : ""), estimate->high, unit, decimals);
    g_string_append_c(text, ')');
}

/* "48.0% (41.2% to 55.0%)". */
static void append_estimate(GString *text, const Estimate *estimate, MeasureUnit unit)
{
    if (isnan(estimate->value)) {
        g_string_append(text, "not measured");
    } else if (isinf(estimate->value)) {
        g_string_append(text, "beyond what was measured");
        if (isfinite(estimate->low) || isfinite(estimate->high))
            append_interval(text, estimate, unit, decimals_of(estimate, unit));
    } else {
        const int decimals = decimals_of(estimate, unit);
        append_quantity(text, estimate->value, unit, decimals);
        if (estimate->low != estimate->value || estimate->high != estimate->value)
            append_interval(text, estimate, unit, decimals);
    }
    if (estimate->remark)
        g_string_append_printf(text, ", %s", estimate->remark);
}

static const Study *own_study(const StudyReport *report)
{
    return study_find(table_text(report->results->suites, report->suite, "study"), NULL);
}

typedef struct {
    const Study *study;
    const Condition *condition;
} Question;

static bool would_count(const Skip *skip, const void *data)
{
    const Question *question = data;
    return question->study->rests_on ? question->study->rests_on(question->condition, skip)
                                     : g_strv_contains((const char *const *)question->condition->arguments,
                                                       table_text(skip->workloads, skip->row, "workload"));
}

static void append_skipped(GString *text, const char *skipped, const Estimate *estimate)
{
    g_autoptr(GString) clause = g_string_new(skipped);
    g_string_replace(clause, "; ", ", so ", 0); /* semicolons part the conditions */
    g_string_append_printf(text, ", %s %s", isnan(estimate->value) ? "as" : "but", clause->str);
}

/* A figure that lacks some of its workloads is shown, but decides nothing: they might have turned it. */
static Decision decide(const StudyReport *report, const GArray *conditions, const void *study)
{
    static const char *const outcomes[CLAIM_VERDICTS] = {"fails", "is undecided", "holds"};
    const double confidence = speedup_corrected_confidence(SPEEDUP_CONFIDENCE, conditions->len);
    Decision decision = {
        .verdict = CLAIM_VERDICTS, .telling = &g_array_index(conditions, Condition, 0), .detail = g_string_new(NULL)};
    for (guint i = 0; i < conditions->len; i++) {
        const Condition *condition = &g_array_index(conditions, Condition, i);
        Estimate estimate =
            study ? condition->measure->estimate(study, (const char *const *)condition->arguments, confidence)
                  : estimate_missing("as the run is unfinished");
        g_autofree char *skipped =
            skips_text(report->results, own_suite(report), would_count, &(Question){own_study(report), condition});
        const ClaimVerdict verdict = skipped ? CLAIM_INCONCLUSIVE : condition_decide(condition, &estimate);
        if (skipped && isnan(estimate.value))
            estimate.remark = NULL;
        g_string_append_printf(decision.detail, "%s%s %s: ", i ? "; " : "", condition->text, outcomes[verdict]);
        append_estimate(decision.detail, &estimate, condition->measure->unit);
        if (skipped)
            append_skipped(decision.detail, skipped, &estimate);
        decision.lacks_something |= skipped != NULL;
        if (!decision.figure && estimate.figure)
            decision.figure = figure_name(report, estimate.figure, estimate.figure_detail);
        if (verdict < decision.verdict) {
            decision.verdict = verdict;
            decision.telling = condition;
            decision.estimate = estimate;
        }
    }
    return decision;
}

/* Counts in `waiting` a claim that is inconclusive and lacks something that was skipped. */
static bool add_claim(const StudyReport *report, size_t row, const void *study, unsigned *waiting, GError **error)
{
    const Table *rules = report->results->rules;
    g_autoptr(GArray) conditions = rule_parse(table_text(rules, row, "rule"), own_study(report)->measures, error);
    if (!conditions) {
        g_prefix_error(error, "%s/rules.csv:%u: ", report->results->folder, table_line(rules, row));
        return false;
    }
    Decision decision = decide(report, conditions, study);
    g_autoptr(GString) detail = decision.detail;
    g_autofree char *figure = decision.figure;
    *waiting += decision.lacks_something && decision.verdict == CLAIM_INCONCLUSIVE;
    Table *claims = report->findings->claims;
    table_copy_row(claims, rules, row);
    table_set_text(claims, "measure", decision.telling->call);
    table_set_number(claims, "value", decision.estimate.value);
    table_set_number(claims, "low", isfinite(decision.estimate.low) ? decision.estimate.low : NAN);
    table_set_number(claims, "high", isfinite(decision.estimate.high) ? decision.estimate.high : NAN);
    table_set_text(claims, "verdict", claim_verdict_name(decision.verdict));
    table_set_text(claims, "figure", figure);
    table_set_text(claims, "detail", detail->str);
    return true;
}

static bool is_own(const StudyReport *report, const Table *table, size_t row)
{
    return g_str_equal(table_text(table, row, "suite"), own_suite(report));
}

static bool is_reduced(const Table *claims, size_t row)
{
    return g_str_equal(table_text(claims, row, "scale"), "reduced");
}

/* The suite's claims that this figure shows, or with NULL all of them. */
static void show(const StudyReport *report, const char *figure)
{
    const Table *claims = report->findings->claims;
    g_autoptr(Table) table = table_new("Claim,Claim link,Says,Rule and our figure (95% interval),Verdict,Scale");
    for (size_t row = 0; row < table_row_count(claims); row++) {
        const char *own_figure = table_text(claims, row, "figure"), *paper = table_text(claims, row, "paper");
        if (!is_own(report, claims, row) || (figure && !g_str_equal(figure, own_figure)))
            continue;
        g_autoptr(GString) lines = g_string_new(table_text(claims, row, "detail"));
        g_string_replace(lines, "; ", "\n", 0);
        table_add_row(table);
        table_set_text(table, "Claim", table_text(claims, row, "claim"));
        table_set_format(table, "Says", "%s%s%s", table_text(claims, row, "says"), *paper ? "\nPaper: " : "", paper);
        table_set_text(table, "Rule and our figure (95% interval)", lines->str);
        table_set_text(table, "Verdict", table_text(claims, row, "verdict"));
        table_set_text(table, "Scale", is_reduced(claims, row) ? "reduced" : NULL);
        if (!figure && *own_figure && report->plots)
            table_set_format(table, "Claim link", "%s.svg", own_figure);
    }
    if (table_row_count(table) > 0)
        page_table(report->page, table);
}

static void sum_up(const StudyReport *report, size_t first, unsigned waiting)
{
    const Table *claims = report->findings->claims;
    g_autoptr(GString) text = g_string_new(NULL);
    for (int verdict = CLAIM_REPRODUCED; verdict >= CLAIM_NOT_REPRODUCED; verdict--) {
        const char *name = claim_verdict_name((ClaimVerdict)verdict);
        g_autoptr(GString) names = g_string_new(NULL);
        unsigned count = 0;
        for (size_t row = first; row < table_row_count(claims); row++)
            if (g_str_equal(table_text(claims, row, "verdict"), name))
                g_string_append_printf(names, "%s%s", count++ ? ", " : "", table_text(claims, row, "claim"));
        if (count > 0)
            g_string_append_printf(text, "%s%u %s (%s)", text->len ? "; " : "", count, name, names->str);
    }
    if (waiting > 0)
        g_string_append_printf(text, ". Of the inconclusive, %u need%s what was skipped", waiting,
                               waiting == 1 ? "s" : "");
    if (is_reduced(claims, first))
        g_string_append_printf(text, ". These verdicts are at reduced scale; %s",
                               g_str_equal(results_fact(report->results, "profile"), profile_name(PROFILE_PAPER))
                                   ? "the suite's own repeats and budget are at full scale"
                                   : "the paper profile is at full scale");
    study_finding(report, "Claims", "%s.", text->str);
}

bool claims_decide(const StudyReport *report, const void *study, GError **error)
{
    const Table *rules = report->results->rules;
    const size_t first = table_row_count(report->findings->claims);
    unsigned waiting = 0;
    for (size_t row = 0; row < table_row_count(rules); row++)
        if (is_own(report, rules, row) && !add_claim(report, row, study, &waiting, error))
            return false;
    if (table_row_count(report->findings->claims) == first)
        return true;
    sum_up(report, first, waiting);
    page_heading(report->page, "Claims");
    page_paragraph(report->page, "A condition holds if our whole interval meets it, and fails if none of the interval "
                                 "does. A claim is reproduced if all its conditions hold, and not reproduced if one "
                                 "fails.");
    show(report, NULL);
    return true;
}

char *study_figure(const StudyReport *report, const char *kind, const char *detail, const char *description)
{
    g_autofree char *name = figure_name(report, kind, detail);
    page_figure(report->page, name, description);
    show(report, name);
    return g_build_filename(report->plots, name, NULL);
}
