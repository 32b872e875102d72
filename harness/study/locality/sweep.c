#include "study/locality/sweep.h"

#include "plot/heat_map.h"
#include "stats/speedup.h"
#include "study/claims.h"
#include "study/locality/measures.h"

#include <math.h>

typedef struct {
    const Ledger *ledger;
    const Subject *subject;
    const StudyReport *report;
    GStrv sizes, caches;
    size_t columns, points;
    unsigned *held; /* by point: how many of the claims hold there */
    unsigned claims;
} Sweep;

static void sweep_clear(Sweep *sweep)
{
    g_strfreev(sweep->sizes);
    g_strfreev(sweep->caches);
    g_free(sweep->held);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sweep, sweep_clear)

static bool is_swept(const Sweep *sweep, const GArray *conditions)
{
    for (guint i = 0; i < conditions->len; i++) {
        const Condition *condition = &g_array_index(conditions, Condition, i);
        if (!g_str_equal(condition->arguments[0], sweep->subject->name) || condition->measure->unit == UNIT_RATIO)
            return false;
    }
    return true;
}

/* A cell has the value of the condition that decided it. */
static HeatCell decide_at(const Sweep *sweep, const GArray *conditions, size_t point)
{
    const Scene scene = {sweep->ledger, sweep->sizes[point % sweep->columns], sweep->caches[point / sweep->columns]};
    ClaimVerdict verdict = CLAIM_VERDICTS;
    HeatCell cell = {0};
    for (guint i = 0; i < conditions->len; i++) {
        const Condition *condition = &g_array_index(conditions, Condition, i);
        const Estimate estimate =
            condition->measure->estimate(&scene, words_of(condition->arguments), SPEEDUP_CONFIDENCE);
        const ClaimVerdict own = condition_decide(condition, &estimate);
        if (own >= verdict)
            continue;
        verdict = own;
        const bool is_share = condition->measure->unit == UNIT_SHARE;
        cell = (HeatCell){.kind = own == CLAIM_REPRODUCED       ? HEAT_MARKED
                                  : own == CLAIM_NOT_REPRODUCED ? HEAT_NEUTRAL
                                                                : HEAT_BLANK};
        if (isfinite(estimate.value))
            g_snprintf(cell.label, sizeof cell.label, "%ld%s", lround(estimate.value * (is_share ? 100 : 1)),
                       is_share ? "%" : "");
    }
    return cell;
}

static bool draw_map(const Sweep *sweep, size_t rule, const HeatCell *cells, GError **error)
{
    const Table *rules = sweep->ledger->results->rules;
    g_autofree char *title = g_strdup_printf("Where it holds: %s", table_text(rules, rule, "says"));
    g_autofree char *subtitle =
        g_strdup_printf("Blue where %s. Sizes run across, and caches down.", table_text(rules, rule, "rule"));
    g_autofree char *note = g_strconcat("By the simulator. ",
                                        table_text(sweep->report->results->suites, sweep->report->suite, "note"), NULL);
    g_autofree char *stem = study_figure(sweep->report, "sweep", table_text(rules, rule, "claim"), title);
    const HeatMap map = {{title, subtitle, note},
                         NULL,
                         words_of(sweep->caches),
                         words_of(sweep->sizes),
                         sweep->points / sweep->columns,
                         sweep->columns,
                         cells,
                         NULL};
    return heat_map_draw(&map, stem, error);
}

static bool add_claim(Sweep *sweep, size_t rule, const GArray *conditions, GString *finding, GError **error)
{
    g_autofree HeatCell *cells = g_new(HeatCell, sweep->points);
    unsigned count = 0;
    for (size_t point = 0; point < sweep->points; point++) {
        cells[point] = decide_at(sweep, conditions, point);
        count += cells[point].kind == HEAT_MARKED;
        sweep->held[point] += cells[point].kind == HEAT_MARKED;
    }
    g_string_append_printf(finding, "%s%s at %u", sweep->claims++ ? ", " : "",
                           table_text(sweep->ledger->results->rules, rule, "claim"), count);
    return !sweep->report->plots || draw_map(sweep, rule, cells, error);
}

static void add_finding(const Sweep *sweep, const char *counts)
{
    enum { MOST_NAMED = 4 };
    unsigned most = 0, ties = 0;
    for (size_t point = 0; point < sweep->points; point++)
        most = MAX(most, sweep->held[point]);
    g_autoptr(GString) best = g_string_new(NULL);
    for (size_t point = 0; point < sweep->points; point++)
        if (sweep->held[point] == most && ties++ < MOST_NAMED)
            g_string_append_printf(best, "%ssize %s with %s", ties > 1 ? ", " : "",
                                   sweep->sizes[point % sweep->columns], sweep->caches[point / sweep->columns]);
    if (ties > MOST_NAMED)
        g_string_append_printf(best, " and %u more", ties - MOST_NAMED);
    study_finding(sweep->report, "Where the claims hold",
                  "Of %zu sizes and caches for %s: %s. The most that hold together are %u of %u, at %s.", sweep->points,
                  sweep->subject->name, counts, most, sweep->claims, best->str);
}

bool sweep_report(const Ledger *ledger, const Subject *subject, const StudyReport *report, GError **error)
{
    g_auto(Sweep) sweep = {ledger, subject, report, sweep_sizes(subject_flag(ledger, subject, "sizes")),
                           .caches = subject_words(ledger, subject, "caches")};
    sweep.columns = g_strv_length(sweep.sizes);
    sweep.points = sweep.columns * g_strv_length(sweep.caches);
    if (sweep.points == 0)
        return true;
    sweep.held = g_new0(unsigned, sweep.points);
    g_autoptr(GString) counts = g_string_new(NULL);
    const Table *rules = ledger->results->rules;
    for (size_t rule = 0; rule < table_row_count(rules); rule++) {
        if (!g_str_equal(table_text(rules, rule, "suite"), ledger->suite))
            continue;
        g_autoptr(GArray) conditions = rule_parse(table_text(rules, rule, "rule"), LOCALITY_MEASURES, error);
        if (!conditions || (is_swept(&sweep, conditions) && !add_claim(&sweep, rule, conditions, counts, error)))
            return false;
    }
    if (sweep.claims > 0)
        add_finding(&sweep, counts->str);
    return true;
}
