#include "study/layout/tables.h"

#include "base/units.h"
#include "study/layout/measures.h"

#include <math.h>

Phrase phrase_share(double share)
{
    Phrase phrase = {""};
    if (isfinite(share))
        g_snprintf(phrase.text, sizeof phrase.text, "%+.1f%%", fabs(share) < 0.0005 ? 0 : 100 * share);
    return phrase;
}

Phrase phrase_estimate(Estimate estimate)
{
    Phrase phrase = phrase_share(estimate.value);
    if (isfinite(estimate.low + estimate.high))
        g_snprintf(phrase.text, sizeof phrase.text, "%s (%s to %s)", phrase_share(estimate.value).text,
                   phrase_share(estimate.low).text, phrase_share(estimate.high).text);
    return phrase;
}

static void set_owned(Table *table, const char *column, char *text)
{
    table_set_text(table, column, text);
    g_free(text);
}

static void set_count(Table *table, const char *column, double count)
{
    if (isfinite(count))
        table_set_format(table, column, "%.0f", count);
}

/* The first row of SHEET_MISSES that was simulated on this cache, or -1. */
static gssize first_simulated(const Cases *cases, const char *cache)
{
    const Table *misses = cases->sheets[SHEET_MISSES];
    for (size_t row = 0; row < table_row_count(misses); row++)
        if (g_str_equal(table_text(misses, row, "cache"), cache) && *table_text(misses, row, "l1i"))
            return (gssize)row;
    return -1;
}

void cases_show_platforms(const Cases *cases, const StudyReport *report)
{
    g_autoptr(Table) table = table_new("Platform,Use,Instruction cache,Other caches,System");
    table_add_row(table);
    table_set_text(table, "Platform", results_fact(cases->results, "machine"));
    table_set_text(table, "Use", "timed");
    table_set_text(table, "Instruction cache",
                   table_text(cases->sheets[SHEET_PROGRAMS], cases_at(cases, 0)->row, "coloring_l1i"));
    table_set_text(table, "Other caches", results_fact(cases->results, "caches"));
    table_set_format(table, "System", "%s, %s", results_fact(cases->results, "kernel"),
                     results_fact(cases->results, "compiler"));
    g_auto(GStrv) caches = suite_words(cases->results, cases->suite_row, "caches");
    for (GStrv cache = caches; *cache; cache++) {
        const gssize row = first_simulated(cases, *cache);
        if (row < 0)
            continue;
        table_add_row(table);
        table_set_text(table, "Platform", *cache);
        table_set_text(table, "Use", "simulated");
        table_set_text(table, "Instruction cache", table_text(cases->sheets[SHEET_MISSES], (size_t)row, "l1i"));
        table_set_format(table, "Other caches", "L2 %s", table_text(cases->sheets[SHEET_MISSES], (size_t)row, "l2"));
        table_set_text(table, "System", "Cachegrind");
    }
    page_heading(report->page, "Platforms");
    page_paragraph(report->page, "A cache is given as size:ways:line.");
    page_table(report->page, table);
}

void cases_show_programs(const Cases *cases, const StudyReport *report)
{
    const Table *programs = cases->sheets[SHEET_PROGRAMS];
    g_autoptr(Table) table =
        table_new("Program,Language,Flags,Functions,Code bytes,Bytes per function,Padding sites,Time,Noise floor");
    for (guint i = 0; i < cases->finished->len; i++) {
        const Case *self = cases_at(cases, i);
        const Judgement *original = &g_array_index(self->judgements, Judgement, 0);
        const double functions = table_number(programs, self->row, "functions"),
                     bytes = table_number(programs, self->row, "function_bytes");
        table_add_row(table);
        table_set_text(table, "Program", self->name);
        table_set_text(table, "Language", table_text(programs, self->row, "languages"));
        table_set_text(table, "Flags", table_text(programs, self->row, "flags"));
        set_count(table, "Functions", functions);
        set_count(table, "Code bytes", bytes);
        set_count(table, "Bytes per function", bytes / functions);
        set_count(table, "Padding sites", table_number(programs, self->row, "sites"));
        set_owned(table, "Time", units_seconds(original->median_seconds));
        table_set_text(table, "Noise floor", phrase_noise(original->noise).text);
    }
    page_heading(report->page, "Programs");
    page_table(report->page, table);
}

typedef struct {
    const Cases *cases;
    LayoutMethod method;
    const char *level, *cache;
} Effects;

/* A colouring for another machine's cache was never timed. */
static bool was_timed(const Effects *effects)
{
    return effects->method != LAYOUT_COLORING || g_str_equal(effects->cache, HOST_CACHE);
}

static void add_effect(const Effects *effects, const Case *self, Table *table)
{
    const Cases *cases = effects->cases;
    const char *strategy = layout_method_name(effects->method);
    const gssize original = cases_find(cases, SHEET_MISSES, self->name, ORIGINAL, effects->cache);
    const double first = cases_cut(cases, SHEET_MISSES, self, strategy, effects->cache, "l1i_misses");
    if (!case_is_at(self, effects->level) || isnan(first))
        return;
    table_add_row(table);
    table_set_text(table, "Program", self->name);
    if (was_timed(effects))
        table_set_text(table, "Time saved here", phrase_share(self->scores[effects->method].gain).text);
    table_set_text(table, "L1I misses saved", phrase_share(first).text);
    table_set_text(table, "L2I misses saved",
                   phrase_share(cases_cut(cases, SHEET_MISSES, self, strategy, effects->cache, "l2i_misses")).text);
    set_count(table, "Original's L1I", table_number(cases->sheets[SHEET_MISSES], (size_t)original, "l1i_misses"));
    set_count(table, "Original's L2I", table_number(cases->sheets[SHEET_MISSES], (size_t)original, "l2i_misses"));

    g_auto(GStrv) events = suite_words(cases->results, cases->suite_row, "counters");
    for (GStrv event = events; g_str_equal(effects->cache, HOST_CACHE) && *event; event++) {
        const gssize counted = cases_find(cases, SHEET_COUNTERS, self->name, ORIGINAL, *event);
        if (counted < 0)
            continue;
        g_autofree char *saved = g_strdup_printf("Counted %s saved", *event),
                        *before = g_strconcat("Original's ", *event, NULL);
        table_add_column(table, saved);
        table_add_column(table, before);
        table_set_text(table, saved,
                       phrase_share(cases_cut(cases, SHEET_COUNTERS, self, strategy, *event, "count")).text);
        set_count(table, before, table_number(cases->sheets[SHEET_COUNTERS], (size_t)counted, "count"));
    }
}

typedef double Cut(const Cases *cases, LayoutMethod method, const char *column, const char *cache, const char *level);

static void set_cuts(const Effects *effects, Cut *cut, Table *table)
{
    table_set_text(
        table, "L1I misses saved",
        phrase_share(cut(effects->cases, effects->method, "l1i_misses", effects->cache, effects->level)).text);
    table_set_text(
        table, "L2I misses saved",
        phrase_share(cut(effects->cases, effects->method, "l2i_misses", effects->cache, effects->level)).text);
}

static void add_effects(const Effects *effects, Page *page)
{
    const Cases *cases = effects->cases;
    g_autoptr(Table) table =
        table_new("Program,Time saved here,L1I misses saved,L2I misses saved,Original's L1I,Original's L2I");
    for (guint i = 0; i < cases->finished->len; i++)
        add_effect(effects, cases_at(cases, i), table);
    if (table_row_count(table) == 0)
        return;
    table_add_row(table);
    table_set_text(table, "Program", "average");
    if (was_timed(effects))
        table_set_text(
            table, "Time saved here",
            phrase_share(layout_gain(cases, effects->method, effects->level, SPEEDUP_CONFIDENCE).value).text);
    set_cuts(effects, layout_cut, table);
    table_add_row(table);
    table_set_text(table, "Program", "all together");
    set_cuts(effects, layout_total_cut, table);
    g_autofree char *title = g_strdup_printf("Effects of %s at -%s, on the %s caches",
                                             layout_method_name(effects->method), effects->level, effects->cache);
    page_heading(page, title);
    page_table(page, table);
}

void cases_show_misses(const Cases *cases, const StudyReport *report, const GPtrArray *levels)
{
    g_auto(GStrv) caches = suite_words(cases->results, cases->suite_row, "caches");
    if (table_row_count(cases->sheets[SHEET_MISSES]) == 0)
        return;
    g_autofree char *text = g_strconcat(
        "Misses are simulated by Cachegrind, and include the libraries'. A positive share is good. "
        "The average is of the programs' shares, as in the paper, so one with few misses can sway it. "
        "Colouring is worked out anew for each cache; the other layouts are those that were found on this machine. ",
        table_row_count(cases->sheets[SHEET_COUNTERS]) > 0
            ? "Counted columns are the medians of this machine's counters, in runs of their own."
            : "No hardware counter was read; cachetrial doctor says whether this machine has any.",
        NULL);
    page_heading(report->page, "Instruction misses");
    page_paragraph(report->page, text);
    for (guint level = 0; level < levels->len; level++)
        for (GStrv cache = caches; *cache; cache++)
            for (LayoutMethod method = 0; method < LAYOUT_METHODS; method++)
                add_effects(&(Effects){cases, method, levels->pdata[level], *cache}, report->page);
}

void cases_show_layouts(const Cases *cases, const StudyReport *report)
{
    const Table *layouts = cases->sheets[SHEET_LAYOUTS];
    g_autoptr(Table) table =
        table_new("Program,Strategy,Strategy link,Time saved,Verdict,Believed,Code growth,Search,What was done");
    for (guint i = 0; i < cases->finished->len; i++) {
        const Case *self = cases_at(cases, i);
        for (LayoutMethod method = 0; method < LAYOUT_METHODS; method++) {
            const Judgement *judgement = self->scores[method].judgement;
            if (self->scores[method].row < 0)
                continue;
            const size_t row = (size_t)self->scores[method].row;
            table_add_row(table);
            table_set_text(table, "Program", self->name);
            table_set_text(table, "Strategy", layout_method_name(method));
            table_set_text(table, "Verdict", judgement ? verdict_name(judgement->verdict) : "unchanged");
            table_set_text(table, "Believed",
                           phrase_share(1 - 1 / table_number(layouts, row, "believed_speedup")).text);
            set_owned(table, "Search", units_seconds(table_number(layouts, row, "search_seconds")));
            table_set_text(table, "What was done", table_text(layouts, row, "detail"));
            if (!judgement)
                continue;
            g_autofree char *path = g_strdup_printf(LAYOUT_FILE, cases->results->folder, cases->suite, self->name,
                                                    layout_method_name(method));
            if (g_file_test(path, G_FILE_TEST_EXISTS)) /* a reference has none */
                table_set_format(table, "Strategy link", LAYOUT_FILE, report->results_link, cases->suite, self->name,
                                 layout_method_name(method));
            const Estimate gain = {.value = self->scores[method].gain,
                                   .low = 1 - 1 / judgement->speedup_low,
                                   .high = 1 - 1 / judgement->speedup_high};
            table_set_text(table, "Time saved", phrase_estimate(gain).text);
            table_set_text(table, "Code growth",
                           phrase_share(table_number(layouts, row, "text_bytes") /
                                            table_number(cases->sheets[SHEET_PROGRAMS], self->row, "text_bytes") -
                                        1)
                               .text);
        }
    }
    page_fold_begin(report->page, "Each layout, with links to the files that cachetrial layout --apply takes");
    page_table(report->page, table);
    page_fold_end(report->page);
}
