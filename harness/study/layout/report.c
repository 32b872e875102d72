#include "study/layout/study.h"

#include "study/claims.h"
#include "study/layout/figures.h"
#include "study/layout/measures.h"
#include "study/layout/tables.h"

#include <math.h>

/* As they first appear. */
static GPtrArray *levels_of(const Cases *cases)
{
    GPtrArray *levels = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < cases->finished->len; i++)
        if (!g_ptr_array_find_with_equal_func(levels, cases_at(cases, i)->level, g_str_equal, NULL))
            g_ptr_array_add(levels, g_strdup(cases_at(cases, i)->level));
    return levels;
}

static void find_failures(const Cases *cases, const StudyReport *report)
{
    for (guint i = 0; i < cases->finished->len; i++) {
        for (LayoutMethod method = 0; method < LAYOUT_METHODS; method++) {
            const Judgement *judgement = cases_at(cases, i)->scores[method].judgement;
            if (!judgement || !verdict_is_failure(judgement->verdict))
                continue;
            report->findings->failures++;
            study_finding(report, "Failed", "%s under %s (%s): %s.", cases_at(cases, i)->name, judgement->variant,
                          verdict_name(judgement->verdict), judgement->detail);
        }
    }
}

static void find_gains(const Cases *cases, const StudyReport *report, const char *level)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (LayoutMethod method = 0; method < LAYOUT_METHODS; method++) {
        const Estimate gain = layout_gain(cases, method, level, SPEEDUP_CONFIDENCE);
        if (isnan(gain.value))
            continue;
        unsigned count = 0, faster = 0, slower = 0;
        for (guint i = 0; i < cases->finished->len; i++) {
            const Judgement *judgement = cases_at(cases, i)->scores[method].judgement;
            if (!case_is_at(cases_at(cases, i), level))
                continue;
            count++;
            faster += judgement && judgement->verdict == VERDICT_FASTER;
            slower += judgement && judgement->verdict == VERDICT_SLOWER;
        }
        g_string_append_printf(text, "%s%s %s, with %u of %u faster and %u slower", text->len > 0 ? "; " : "",
                               layout_method_name(method), phrase_estimate(gain).text, faster, count, slower);
    }
    g_autofree char *topic = g_strdup_printf("Mean time saved (%s)", level);
    if (text->len > 0)
        study_finding(report, topic, "%s.", text->str);
}

static void find_luck(const Cases *cases, const StudyReport *report)
{
    const double confirmed = layout_gain(cases, LAYOUT_GA, ALL_LEVELS, SPEEDUP_CONFIDENCE).value;
    const Estimate luck = layout_luck(cases, ALL_LEVELS, SPEEDUP_CONFIDENCE);
    if (isfinite(luck.value))
        study_finding(report, "Believed and confirmed",
                      "By its own single runs the genetic algorithm saved %s on average. In fresh trials its winners "
                      "saved %s; the difference, %s, was luck.",
                      phrase_share(confirmed + luck.value).text, phrase_share(confirmed).text,
                      phrase_estimate(luck).text);
}

static void find_cuts(const Cases *cases, const StudyReport *report, const char *cache)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (LayoutMethod method = 0; method < LAYOUT_METHODS; method++) {
        const double first = layout_cut(cases, method, "l1i_misses", cache, ALL_LEVELS);
        const double second = layout_cut(cases, method, "l2i_misses", cache, ALL_LEVELS);
        const double total = layout_total_cut(cases, method, "l1i_misses", cache, ALL_LEVELS);
        if (isfinite(first))
            g_string_append_printf(text, "%s%s %s in L1I (%s of all programs' together) and %s in L2",
                                   text->len > 0 ? "; " : "", layout_method_name(method), phrase_share(first).text,
                                   phrase_share(total).text, phrase_share(second).text);
    }
    g_autofree char *topic = g_strdup_printf("Mean simulated misses saved (%s)", cache);
    if (text->len > 0)
        study_finding(report, topic, "%s.", text->str);
}

static void find_unsimulated(const Cases *cases, const StudyReport *report)
{
    g_autoptr(GString) lacking = g_string_new(NULL);
    g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const Table *misses = cases->sheets[SHEET_MISSES];
    for (size_t row = 0; row < table_row_count(misses); row++)
        if (*table_text(misses, row, "detail") && g_hash_table_add(said, g_strdup(table_text(misses, row, "detail"))))
            study_finding(report, "Not simulated", "Some rows of %s-misses.csv are empty, first for %s: %s.",
                          cases->suite, table_text(misses, row, "workload"), table_text(misses, row, "detail"));
    for (guint i = 0; i < cases->finished->len; i++)
        if (cases_await_simulation(cases, cases_at(cases, i)->name) &&
            !skips_have(cases->results, cases->suite, cases_at(cases, i)->name))
            g_string_append_printf(lacking, "%s%s", lacking->len > 0 ? ", " : "", cases_at(cases, i)->name);
    if (lacking->len > 0)
        study_finding(report, "Not simulated", "There are no misses for %s. Install valgrind and repeat the command.",
                      lacking->str);
}

static void add_findings(const Cases *cases, const StudyReport *report, const GPtrArray *levels)
{
    if (cases->finished->len < cases->listed) {
        g_autofree char *left = g_strdup_printf("%u of its %u programs are laid out and timed, and claims wait for all",
                                                cases->finished->len, cases->listed);
        study_unfinished(report, left);
    }
    find_failures(cases, report);
    for (guint i = 0; i < levels->len; i++)
        find_gains(cases, report, levels->pdata[i]);
    find_luck(cases, report);
    g_auto(GStrv) caches = suite_words(cases->results, cases->suite_row, "caches");
    for (GStrv cache = caches; *cache; cache++)
        find_cuts(cases, report, *cache);
    find_unsimulated(cases, report);
}

static void add_introduction(const StudyReport *report)
{
    const Table *suites = report->results->suites;
    g_autofree char *text = g_strdup_printf(
        "Each program was compiled to assembly once and laid out by each strategy. The genetic algorithm (ga) breeds "
        "dead padding in a population of %s for %s generations, and times each individual once. Cache colouring pads "
        "callers and callees apart, and padded, its control, adds as much without moving any function in the cache. "
        "Every result was then verified and timed afresh beside the original, on the same input. The interval of a "
        "mean says how far timing these layouts again would move it, and nothing of other programs or seeds. %s",
        table_text(suites, report->suite, "population"), table_text(suites, report->suite, "generations"),
        table_text(suites, report->suite, "note"));
    study_section(report);
    page_paragraph(report->page, text);
}

bool layout_study_report(const StudyReport *report, GError **error)
{
    g_autoptr(Cases) cases = cases_read(report->results, report->suite, error);
    if (!cases)
        return false;
    g_autoptr(GPtrArray) levels = levels_of(cases);
    add_findings(cases, report, levels);
    add_introduction(report);
    if (!claims_decide(report, cases->finished->len == cases->listed ? cases : NULL, error))
        return false;
    if (cases->finished->len == 0)
        return true;
    cases_show_platforms(cases, report);
    cases_show_programs(cases, report);
    page_heading(report->page, "Running times");
    for (guint i = 0; report->plots && i < levels->len; i++)
        if (!cases_draw_times(cases, report, levels->pdata[i], error))
            return false;
    cases_show_layouts(cases, report);
    cases_show_misses(cases, report, levels);
    if (!report->plots || !cases->has_method[LAYOUT_GA])
        return true;
    page_heading(report->page, "Convergence");
    return cases_draw_convergence(cases, report, error) && cases_draw_believed(cases, report, error);
}
