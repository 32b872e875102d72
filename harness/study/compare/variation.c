#include "study/compare/variation.h"

#include "stats/summary.h"
#include "study/compare/likeness.h"
#include "study/compare/pairs.h"

#include <math.h>

/* A speedup may move as far as all but this share of them did. */
static const double WILD_SHARE = 0.05;

Table *variation_figures(const Run *run)
{
    Table *table = table_new(FIGURE_KEYS ",measure,verdict,value,low,high");
    g_autoptr(GArray) judgements = trials_judge(run->results->log, NULL);
    for (guint i = 0; i < judgements->len; i++) {
        const Judgement *judgement = &g_array_index(judgements, Judgement, i);
        if (judgement->role != ROLE_VARIANT || !(judgement->speedup > 0))
            continue;
        table_add_row(table);
        table_set_text(table, "kind", "speedup");
        table_set_format(table, "suite", "%.*s", (int)strcspn(judgement->workload, "/"), judgement->workload);
        table_set_text(table, "name", judgement->workload);
        table_set_text(table, "variant", judgement->variant);
        table_set_text(table, "verdict", verdict_name(judgement->verdict));
        table_set_number(table, "value", judgement->speedup);
        /* Too few rounds for an interval are no reason to let a speedup be anything. */
        table_set_number(table, "low", fmin(judgement->speedup_low, judgement->speedup));
        table_set_number(table, "high", fmax(judgement->speedup_high, judgement->speedup));
    }
    for (size_t row = 0; row < table_row_count(run->findings.claims); row++) {
        table_copy_row(table, run->findings.claims, row);
        table_set_text(table, "kind", "claim");
        table_set_text(table, "name", table_text(run->findings.claims, row, "claim"));
    }
    return table;
}

char *speedup_differs(const Table *figures, size_t row, const Run *run, const Run *other)
{
    g_auto(GStrv) parts = g_strsplit(table_text(figures, row, "name"), "/", 3);
    return workload_differs(run->results, other->results, table_text(figures, row, "suite"),
                            parts[0] && parts[1] ? parts[1] : "", true);
}

/* One figure over the runs. */
typedef struct {
    unsigned runs;
    double least, most; /* of its values */
    double low, high;   /* of its intervals */
    GString *verdicts;
    bool is_speedup;
} Range;

static void widen(Range *range, const Table *figures, size_t row, const char *measure)
{
    g_string_append_printf(range->verdicts, "%s%s", range->runs++ ? " " : "", table_text(figures, row, "verdict"));
    if (!g_str_equal(table_text(figures, row, "measure"), measure))
        return;
    range->least = fmin(range->least, table_number(figures, row, "value"));
    range->most = fmax(range->most, table_number(figures, row, "value"));
    range->low = fmin(fmin(range->low, table_number(figures, row, "low")), range->least);
    range->high = fmax(fmax(range->high, table_number(figures, row, "high")), range->most);
}

static void add_run(Range *ranges, const Table *first, const GPtrArray *runs, guint index)
{
    g_autoptr(Table) figures = variation_figures(runs->pdata[index]);
    g_autoptr(GArray) pairs = pairs_of(figures, first, FIGURE_KEYS, "");
    for (guint i = 0; i < pairs->len; i++) {
        const Pair pair = g_array_index(pairs, Pair, i);
        if (pair.found >= 0 && pair.expected >= 0)
            widen(&ranges[pair.expected], figures, (size_t)pair.found,
                  table_text(first, (size_t)pair.expected, "measure"));
    }
}

/* Of the speedups of a suite, or with NULL of all; NAN if none was repeated. */
static double usual_factor(const Range *ranges, const Table *figures, const char *suite)
{
    const size_t count = table_row_count(figures);
    g_autofree double *factors = g_new(double, count);
    for (size_t row = 0; row < count; row++)
        factors[row] = ranges[row].is_speedup && ranges[row].runs > 1 &&
                               (!suite || g_str_equal(suite, table_text(figures, row, "suite")))
                           ? ranges[row].most / ranges[row].least
                           : NAN;
    return stats_quantile(factors, count, 1 - WILD_SHARE);
}

/* The least factor of a suite's rows is the one that they all started from. */
static double lent_factor(const Table *lender, const char *suite)
{
    double factor = NAN;
    for (size_t row = 0; lender && row < table_row_count(lender); row++)
        if (g_str_equal(table_text(lender, row, "suite"), suite))
            factor = fmin(factor, table_number(lender, row, "factor"));
    return factor;
}

static void set_rounded(Table *table, const char *column, double value)
{
    if (isfinite(value))
        table_set_format(table, column, "%.6g", value);
}

static void set_range(Table *table, const Range *range, double suite_factor)
{
    const double factor =
        range->is_speedup && !isnan(suite_factor) ? fmax(suite_factor, range->most / range->least) : NAN;
    const double spread = range->runs > 1 ? range->most - range->least : NAN;
    table_set_integer(table, "runs", range->runs);
    table_set_text(table, "verdicts", range->verdicts->str);
    set_rounded(table, "least", range->least);
    set_rounded(table, "most", range->most);
    set_rounded(table, "factor", factor);
    set_rounded(table, "allowed_low", range->is_speedup ? range->low / factor : range->low - spread);
    set_rounded(table, "allowed_high", range->is_speedup ? range->high * factor : range->high + spread);
}

Table *variation_table(const GPtrArray *runs, const Table *lender)
{
    g_autoptr(Table) figures = variation_figures(runs->pdata[0]);
    const size_t count = table_row_count(figures);
    g_autofree Range *ranges = g_new(Range, count);
    for (size_t row = 0; row < count; row++)
        ranges[row] = (Range){
            0, NAN, NAN, NAN, NAN, g_string_new(NULL), g_str_equal(table_text(figures, row, "kind"), "speedup")};
    for (guint i = 0; i < runs->len; i++)
        add_run(ranges, figures, runs, i);

    /* A suite with few speedups cannot show how far one may move, so the whole run has a say. */
    const double overall = usual_factor(ranges, figures, NULL);
    double suite_factor = NAN;
    Table *table = table_new(VARIATION_COLUMNS);
    for (size_t row = 0; row < count; row++) {
        const char *suite = table_text(figures, row, "suite");
        if (row == 0 || !g_str_equal(suite, table_text(figures, row - 1, "suite")))
            suite_factor =
                runs->len > 1 ? fmax(overall, usual_factor(ranges, figures, suite)) : lent_factor(lender, suite);
        table_copy_row(table, figures, row);
        set_range(table, &ranges[row], suite_factor);
        g_string_free(ranges[row].verdicts, true);
    }
    return table;
}

bool variation_allows(const Table *variation, size_t row, const Table *figures, size_t figure)
{
    return !(table_number(figures, figure, "high") < table_number(variation, row, "allowed_low")) &&
           !(table_number(figures, figure, "low") > table_number(variation, row, "allowed_high"));
}
