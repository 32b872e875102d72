#include "study/locality/figures.h"

#include "base/units.h"
#include "plot/bar_chart.h"
#include "plot/set_chart.h"
#include "study/claims.h"
#include "study/locality/measures.h"
#include "study/speedups.h"

#include <math.h>

enum { MOST_VARIABLES = 6 };

/* A figure in the making. */
typedef struct {
    Scene scene;
    const Subject *subject;
    const StudyReport *report;
    GArray *bars;
    GPtrArray *texts;
} Draft;

static Draft draft_new(const Ledger *ledger, const Subject *subject, const StudyReport *report)
{
    return (Draft){{.ledger = ledger},
                   subject,
                   report,
                   g_array_new(false, false, sizeof(Bar)),
                   g_ptr_array_new_with_free_func(g_free)};
}

static void draft_clear(Draft *draft)
{
    g_array_unref(draft->bars);
    g_ptr_array_unref(draft->texts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Draft, draft_clear)

static const char *keep(const Draft *draft, char *text)
{
    g_ptr_array_add(draft->texts, text);
    return text;
}

static const char *version_at(const Draft *draft, size_t index)
{
    return table_text(draft->subject->versions, index, "version");
}

static Caption caption_of(const Draft *draft, const char *title, const char *subtitle)
{
    const Subject *subject = draft->subject;
    return (Caption){
        keep(draft, g_strdup_printf("%s: %s", title, subject->name)), subtitle,
        keep(draft, g_strdup_printf("By the simulator, with --cache %s. %s", table_text(subject->versions, 0, "cache"),
                                    table_text(draft->report->results->suites, draft->report->suite, "note")))};
}

static void add_heading(const Draft *draft, const char *name)
{
    g_array_append_vals(draft->bars, &(Bar){name, true, .value = NAN}, 1);
}

static void add_count(const Draft *draft, const char *name, Hue colour, double count, double whole, const char *of_what)
{
    const Bar bar = {name,
                     false,
                     colour,
                     count,
                     NAN,
                     NAN,
                     keep(draft, units_count((guint64)fmax(count, 0))),
                     keep(draft, g_strdup_printf("%.1f%% of %s", whole > 0 ? 100 * count / whole : 0, of_what))};
    g_array_append_val(draft->bars, bar);
}

static bool draw_bars(const Draft *draft, const char *kind, Caption caption, const char *axis_title, GError **error)
{
    if (draft->bars->len == 0)
        return true;
    static const char *const units[] = {"", ", in thousands", ", in millions", ", in billions"};
    Bar *bars = &g_array_index(draft->bars, Bar, 0);
    double longest = 1;
    for (guint i = 0; i < draft->bars->len; i++)
        longest = fmax(longest, bars[i].value);
    const double unit = fmin(floor(log10(longest) / 3), 3);
    for (guint i = 0; i < draft->bars->len; i++)
        bars[i].value /= pow(1000, unit);
    g_autofree char *stem = study_figure(draft->report, kind, draft->subject->name, caption.title);
    g_autofree char *title = g_strconcat(axis_title, units[(size_t)unit], NULL);
    return bar_chart_draw(&(BarChart){caption, title, bars, draft->bars->len}, stem, error);
}

bool draw_variables(const Ledger *ledger, const Subject *subject, const StudyReport *report, GError **error)
{
    static const struct {
        const char *column, *name;
        Hue colour;
    } kinds[] = {{"cold", "cold", HUE_SKY},
                 {"capacity", "capacity", HUE_BLUE},
                 {"conflict", "conflict", HUE_ORANGE},
                 {"coherence", "coherence", HUE_PINK},
                 {"false_sharing", "of which false sharing", HUE_PINK}};
    enum { KINDS_OF_ONE_CORE = 3 };
    g_auto(Draft) draft = draft_new(ledger, subject, report);
    const Table *table = scene_table(&draft.scene);
    const double total = scene_count(&draft.scene, subject->name, version_at(&draft, 0), TOTAL_VARIABLE, "misses");
    const bool is_shared =
        scene_count(&draft.scene, subject->name, version_at(&draft, 0), TOTAL_VARIABLE, "coherence") > 0;
    g_autoptr(GArray) rows = scene_rows(&draft.scene, subject->name, version_at(&draft, 0));
    for (guint i = 0, shown = 0; i < rows->len && shown < MOST_VARIABLES; i++) {
        const size_t row = g_array_index(rows, size_t, i);
        const double misses = table_number(table, row, "misses");
        if (g_str_equal(table_text(table, row, "variable"), TOTAL_VARIABLE) || !(misses > total / 2000))
            continue;
        shown++;
        add_heading(&draft, table_text(table, row, "variable"));
        add_count(&draft, "all misses", HUE_GREY, misses, total, "all");
        for (size_t k = 0; k < (is_shared ? G_N_ELEMENTS(kinds) : KINDS_OF_ONE_CORE); k++)
            add_count(&draft, kinds[k].name, kinds[k].colour, table_number(table, row, kinds[k].column), misses,
                      "its own");
    }
    const char *subtitle =
        keep(&draft, g_strdup_printf("The paper's Figure 2, for the version %s.", version_at(&draft, 0)));
    return draw_bars(&draft, "variables", caption_of(&draft, "Misses by variable and kind", subtitle), "L1 misses",
                     error);
}

static void add_time(const Draft *draft, const char *version)
{
    const Judgement *judgement =
        subject_is_finished(draft->scene.ledger, draft->subject) ? subject_judgement(draft->subject, version) : NULL;
    if (!judgement)
        return;
    const char *verdict = verdict_name(judgement->verdict);
    const Bar bar = {"time, by the clock",
                     .value = NAN,
                     .low = NAN,
                     .high = NAN,
                     .figures = keep(draft, units_seconds(judgement->median_seconds)),
                     .remark = judgement->role == ROLE_BASELINE
                                   ? verdict
                                   : keep(draft, g_strjoin(" ", phrase_speedup(judgement).text, verdict, NULL))};
    g_array_append_val(draft->bars, bar);
}

bool draw_overview(const Ledger *ledger, const Subject *subject, const StudyReport *report, GError **error)
{
    g_auto(Draft) draft = draft_new(ledger, subject, report);
    for (size_t v = 0; v < table_row_count(subject->versions); v++) {
        const char *version = version_at(&draft, v);
        const double accesses = scene_count(&draft.scene, subject->name, version, TOTAL_VARIABLE, "accesses");
        const double misses = scene_count(&draft.scene, subject->name, version, TOTAL_VARIABLE, "misses");
        add_heading(&draft, version);
        add_count(&draft, "hits", HUE_GREEN, accesses - misses, accesses, "accesses");
        add_count(&draft, "misses", HUE_ORANGE, misses, accesses, "accesses");
        add_time(&draft, version);
    }
    const char *subtitle = subject_is_timed(subject)
                               ? "The paper's Figure 3, with each version's median time and its speedup's 95% interval."
                               : "The paper's Figure 3.";
    return draw_bars(&draft, "overview", caption_of(&draft, "Hits and misses of each version", subtitle), "L1 accesses",
                     error);
}

static SetCell cell_at(const Draft *draft, const Table *table, size_t row, GPtrArray *variables)
{
    static const Hue hues[] = {HUE_BLUE, HUE_ORANGE, HUE_GREEN, HUE_PINK, HUE_GREY};
    const char *variable = table_text(table, row, "variable");
    guint number = variables->len;
    if (!g_ptr_array_find_with_equal_func(variables, variable, g_str_equal, &number))
        g_ptr_array_add(variables, g_strdup(variable));
    const double element = floor(table_number(table, row, "offset_bytes") / table_number(table, row, "bytes"));
    return (SetCell){(unsigned)fmin(fmax(table_number(table, row, "way"), 0), G_MAXUINT8),
                     hues[MIN(number, G_N_ELEMENTS(hues) - 1)], g_str_equal(table_text(table, row, "operation"), "hit"),
                     table_text(table, row, "operation"), keep(draft, g_strdup_printf("%s[%.0f]", variable, element))};
}

bool draw_set(const Ledger *ledger, const Subject *subject, const StudyReport *report, GError **error)
{
    g_auto(Draft) draft = draft_new(ledger, subject, report);
    const Table *table = ledger->tables[LEDGER_SET];
    g_autofree SetCell *cells = g_new(SetCell, table_row_count(table) + 1);
    g_autoptr(GArray) strips = g_array_new(false, false, sizeof(SetStrip));
    g_autoptr(GPtrArray) variables = g_ptr_array_new_with_free_func(g_free);
    const char *version = NULL;
    for (size_t row = 0, count = 0; row < table_row_count(table); row++) {
        if (!g_str_equal(table_text(table, row, "workload"), subject->name))
            continue;
        if (g_strcmp0(version, table_text(table, row, "version")) != 0) {
            version = table_text(table, row, "version");
            const SetStrip strip = {keep(&draft, g_strdup_printf("%s, set %s", version, table_text(table, row, "set"))),
                                    cells + count, 0};
            g_array_append_val(strips, strip);
        }
        cells[count++] = cell_at(&draft, table, row, variables);
        g_array_index(strips, SetStrip, strips->len - 1).count++;
    }
    if (strips->len == 0)
        return true;
    const Caption caption = caption_of(&draft, "One set of L1 over time",
                                       "The paper's Figure 4. Time runs to the right, from an empty set. Misses are "
                                       "solid, and a bar shows how long a line stays.");
    g_autofree char *stem = study_figure(report, "set", subject->name, caption.title);
    return set_chart_draw(&(SetChart){caption, &g_array_index(strips, SetStrip, 0), strips->len}, stem, error);
}
