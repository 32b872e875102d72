#include "study/stream/figures.h"

#include "base/units.h"
#include "plot/bar_chart.h"
#include "plot/size_chart.h"
#include "study/claims.h"
#include "study/speedups.h"
#include "study/stream/measures.h"
#include "study/stream/stores.h"
#include "study/stream/study.h"
#include "study/stream/versions.h"

#include <math.h>

static const double RING_LINE_BYTES = 64; /* see runtime/bystander.h */

static Hue hue_of(const char *version)
{
    if (g_str_equal(version, STREAM_AUTO))
        return HUE_BLUE;
    if (g_str_equal(version, STREAM_PAPER))
        return HUE_PINK;
    if (words_contain(INTRINSICS " " UNDISTURBED, version))
        return HUE_GREEN;
    return g_str_has_suffix(version, "-stream") ? HUE_ORANGE : HUE_GREY;
}

char *item_heading(const Item *item)
{
    const bool is_pollution = item->experiment == EXPERIMENT_POLLUTION;
    g_autofree char *size = units_bytes(is_pollution ? item->working_set_bytes : item->bytes);
    if (is_pollution)
        return g_strdup_printf("%s, for %s", size, item->label);
    if (item->experiment == EXPERIMENT_VERSIONS)
        return g_strdup_printf("%s, %s", item->workload, size);
    if (item->experiment == EXPERIMENT_CORES)
        return g_strdup_printf("%u cores", item->cores);
    return g_strconcat(size, item->experiment == EXPERIMENT_RECHECK ? ", afresh" : "", NULL);
}

/* Bars, with the texts that they point at. */
typedef struct {
    const Agenda *agenda;
    bool shows_rate;
    double unit_seconds; /* of the axis, if it shows times */
    GArray *rows;
    GPtrArray *texts;
} Bars;

static Bars bars_new(const Agenda *agenda)
{
    return (Bars){agenda, .rows = g_array_new(false, false, sizeof(Bar)), g_ptr_array_new_with_free_func(g_free)};
}

static void bars_clear(Bars *bars)
{
    g_array_unref(bars->rows);
    g_ptr_array_unref(bars->texts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bars, bars_clear)

static const char *kept(Bars *bars, char *text)
{
    g_ptr_array_add(bars->texts, text);
    return text;
}

static void add_bar(Bars *bars, const Item *item, const char *version)
{
    const MedianInterval seconds = item_seconds(bars->agenda, item, version);
    const double lines = item->experiment == EXPERIMENT_POLLUTION ? item->working_set_bytes / RING_LINE_BYTES : 1;
    const double unit = bars->unit_seconds * lines;
    Bar bar = {kept(bars, g_strdup(version)),
               false,
               hue_of(version),
               seconds.median / unit,
               seconds.low / unit,
               seconds.high / unit,
               kept(bars, units_seconds(seconds.median / lines)),
               item_outcome(bars->agenda, item, version)};
    if (bars->shows_rate) {
        bar.value = item_gigabytes_per_second(item, seconds.median);
        bar.low = item_gigabytes_per_second(item, seconds.high);
        bar.high = item_gigabytes_per_second(item, seconds.low);
        bar.figures = kept(bars, g_strdup(phrase_number(bar.value).text));
    }
    const Judgement *judgement = item_judgement(item, version);
    if (!isnan(bar.value) && judgement->role == ROLE_VARIANT)
        bar.remark = kept(bars, g_strjoin(" ", phrase_speedup(judgement).text, bar.remark, NULL));
    g_array_append_val(bars->rows, bar);
}

/* Takes the heading. */
static void add_group(Bars *bars, char *heading, const Item *item, const char *versions)
{
    const Bar head = {kept(bars, heading), .is_heading = true, .value = NAN, .low = NAN, .high = NAN};
    g_array_append_vals(bars->rows, &head, 1);
    add_bar(bars, item, ORIGINAL);
    g_auto(GStrv) names = g_strsplit(versions, " ", -1);
    for (GStrv name = names; *name; name++)
        add_bar(bars, item, *name);
}

static bool draw_bars(const Bars *bars, const StudyReport *report, const Caption *caption, const char *axis_title,
                      const char *stem, GError **error)
{
    g_autofree char *note = study_footnote(report);
    const BarChart chart = {
        {caption->title, caption->subtitle, note}, axis_title, &g_array_index(bars->rows, Bar, 0), bars->rows->len};
    return bar_chart_draw(&chart, stem, error);
}

static bool draw_time_bars(const Agenda *agenda, const GPtrArray *items, const StudyReport *report, const char *title,
                           const char *stem, GError **error)
{
    double longest = 0;
    for (guint i = 0; i < items->len; i++)
        longest = fmax(longest, item_seconds(agenda, items->pdata[i], ORIGINAL).median);
    g_auto(Bars) bars = bars_new(agenda);
    const bool is_walk = ((const Item *)items->pdata[0])->experiment == EXPERIMENT_POLLUTION;
    bars.unit_seconds = is_walk ? 1e-9 : longest < 1e-3 ? 1e-6 : 1e-3;
    for (guint i = 0; i < items->len; i++)
        add_group(&bars, item_heading(items->pdata[i]), items->pdata[i], ((const Item *)items->pdata[i])->versions);
    const char *axis_title = is_walk          ? "time to read a line of the working set (ns)"
                             : longest < 1e-3 ? "time of one call (µs)"
                                              : "time of one call (ms)";
    const Caption caption = {
        title,
        .subtitle = "Median time, and speedup over the original, each with its 95% interval. Shorter is better."};
    return draw_bars(&bars, report, &caption, axis_title, stem, error);
}

bool draw_times(const Agenda *agenda, const GPtrArray *items, const StudyReport *report, GError **error)
{
    const char *workload = ((const Item *)items->pdata[0])->workload, *title = agenda_fact(agenda, workload, "figure");
    g_autofree char *stem =
        study_figure(report, "times", times_figure(agenda, workload), "Execution time of each version, on one core.");
    return draw_time_bars(agenda, items, report, *title ? title : workload, stem, error);
}

bool draw_pollution(const Agenda *agenda, const GPtrArray *items, const StudyReport *report, GError **error)
{
    const Item *first = items->pdata[0];
    g_autofree char *size = units_bytes(first->bytes);
    g_autofree char *title = g_strdup_printf("A cached working set after %s has run over %s", first->workload, size);
    g_autofree char *stem =
        study_figure(report, "pollution", first->workload,
                     "The less a version evicts, the nearer its bar is to the undisturbed one, which is "
                     "the same walk with no call before it.");
    return draw_time_bars(agenda, items, report, title, stem, error);
}

bool draw_cores(const Agenda *agenda, const GPtrArray *items, const StudyReport *report, GError **error)
{
    const Item *first = items->pdata[0], *alone = agenda_find(agenda, first->workload, EXPERIMENT_VERSIONS, NULL);
    g_auto(Bars) bars = bars_new(agenda);
    bars.shows_rate = true;
    if (alone)
        add_group(&bars, g_strdup("1 core"), alone, first->versions);
    for (guint i = 0; i < items->len; i++)
        add_group(&bars, item_heading(items->pdata[i]), items->pdata[i], first->versions);
    g_autofree char *size = units_bytes(first->bytes);
    g_autofree char *title = g_strdup_printf("%s on several cores, with %s each", first->workload, size);
    g_autofree char *stem =
        study_figure(report, "cores", first->workload, "Every core makes the same call at once, on arrays of its own.");
    const Caption caption = {
        title, .subtitle = "Median rate, and speedup over the original, each with its 95% interval. Longer is better."};
    return draw_bars(&bars, report, &caption, "bytes of all arrays over the time of a call (GB/s)", stem, error);
}

static SizePoint point_of(const Agenda *agenda, const Item *item, const char *version)
{
    const Item *again = agenda_find(agenda, item->workload, EXPERIMENT_RECHECK, item->label);
    const Judgement *judgement = item_judgement(again && g_str_equal(version, STREAM_AUTO) ? again : item, version);
    if (judgement)
        return (SizePoint){item->bytes, judgement->speedup, judgement->speedup_low, judgement->speedup_high};
    return (SizePoint){item->bytes, agenda_proposes(agenda, item->workload, version, PROPOSAL_UNCHANGED) ? 1 : NAN, NAN,
                       NAN};
}

bool draw_sweep(const Agenda *agenda, const GPtrArray *items, const StudyReport *report, GError **error)
{
    const char *workload = ((const Item *)items->pdata[0])->workload;
    const bool is_unchanged = agenda_proposes(agenda, workload, STREAM_AUTO, PROPOSAL_UNCHANGED);
    static const char *const versions[] = {CONTROL_NAME, ALWAYS_STREAMED, STREAM_AUTO};
    const char *const names[] = {"the original again", "always streamed",
                                 is_unchanged ? STREAM_AUTO " (unchanged)" : STREAM_AUTO};
    SizeSeries series[G_N_ELEMENTS(versions)];
    g_autofree SizePoint *points = g_new(SizePoint, G_N_ELEMENTS(versions) * items->len);
    for (size_t i = 0; i < G_N_ELEMENTS(versions); i++) {
        series[i] = (SizeSeries){names[i], hue_of(versions[i]), points + i * items->len};
        for (guint at = 0; at < items->len; at++)
            points[i * items->len + at] = point_of(agenda, items->pdata[at], versions[i]);
    }

    enum { KEYED = 3 };
    SizeMark marks[KEYED + MAX_CACHE_LEVELS] = {
        {"streaming starts to pay", measure_crossover(agenda, workload), true, hue_of(ALWAYS_STREAMED)},
        {STREAM_AUTO " switches", stores_switch_bytes(agenda->stores, workload, STREAM_AUTO), true,
         hue_of(STREAM_AUTO)},
        {STREAM_PAPER " switches", stores_switch_bytes(agenda->stores, workload, STREAM_PAPER), true,
         hue_of(STREAM_PAPER)},
    };
    Caches caches = {0};
    const char *assumed = results_fact(report->results, "assumed_caches");
    if (!caches_parse(*assumed ? assumed : results_fact(report->results, "caches"), &caches, NULL))
        caches.levels = 0;
    Phrase levels[MAX_CACHE_LEVELS];
    for (unsigned i = 0; i < caches.levels; i++) {
        g_snprintf(levels[i].text, sizeof levels[i].text, "L%u", i + 1);
        marks[KEYED + i] = (SizeMark){levels[i].text, .bytes = (double)caches.data[i].bytes};
    }

    g_autofree char *title = g_strdup_printf("Where streaming pays: %s", workload);
    g_autofree char *note = study_footnote(report);
    g_autofree char *stem = study_figure(report, "sweep", workload, "The same sources at every size.");
    const SizeChart chart = {
        {title, "Median of paired rounds, with its 95% interval. Above 1× is faster than plain stores.", note},
        "size of all arrays",
        "speedup over the original",
        items->len,
        series,
        G_N_ELEMENTS(series),
        marks,
        KEYED + caches.levels};
    return size_chart_draw(&chart, stem, error);
}
