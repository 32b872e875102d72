#include "study/stream/study.h"

#include "base/units.h"
#include "study/claims.h"
#include "study/speedups.h"
#include "study/stream/figures.h"
#include "study/stream/findings.h"
#include "study/stream/measures.h"
#include "study/stream/versions.h"

#include <math.h>

typedef struct {
    const Agenda *agenda;
    const StudyReport *report;
} Section;

/* Returns how many workloads are pending. */
static unsigned warn_if_unfinished(const Section *section)
{
    const Agenda *agenda = section->agenda;
    const Table *workloads = agenda->results->workloads;
    unsigned listed = 0, pending = 0;
    for (size_t row = 0; row < table_row_count(workloads); row++) {
        const char *name = table_text(workloads, row, "workload");
        if (!g_str_equal(table_text(workloads, row, "suite"), agenda->suite))
            continue;
        listed++;
        pending += agenda_is_pending(agenda, name) && results_find_failure(agenda->results, agenda->suite, name) < 0;
    }
    g_autofree char *left = g_strdup_printf(
        "%u of its %u kernels lack trials, and only comparisons that have had all their rounds are judged", pending,
        listed);
    if (pending > 0)
        study_unfinished(section->report, left);
    return pending;
}

static void add_introduction(const Section *section)
{
    g_autofree char *text = g_strdup_printf(
        "Each kernel's versions were made once, verified, and timed against its original in %u interleaved rounds. The "
        "scalar and vector forms work an element or a line at a time, and those that end in -stream always stream, so "
        "a "
        "pair differs only in its stores. A speedup over the original also holds whatever vectorising gains. %s",
        section->agenda->repeats, table_text(section->report->results->suites, section->report->suite, "note"));
    study_section(section->report);
    page_paragraph(section->report->page, text);
}

static void add_version(const Section *section, Table *table, const Item *item, const char *version)
{
    const Table *proposals = section->report->results->proposals;
    const gssize proposal = agenda_proposal(section->agenda, item->workload, version);
    g_autofree char *heading = item_heading(item);
    table_add_row(table);
    table_set_text(table, "Case", heading);
    table_set_text(table, "Version", version);
    table_set_text(table, "Verdict", item_outcome(section->agenda, item, version));
    if (proposal >= 0 && *table_text(proposals, (size_t)proposal, "file"))
        table_set_format(table, "Version link", "%s/%s", section->report->results_link,
                         table_text(proposals, (size_t)proposal, "file"));
    if (proposal >= 0 && item->experiment == EXPERIMENT_VERSIONS)
        table_set_text(table, "What was done or why not", table_text(proposals, (size_t)proposal, "detail"));
    const Judgement *judgement = item_judgement(item, version);
    if (!judgement)
        return;
    g_autofree char *time = units_seconds(judgement->median_seconds);
    table_set_text(table, "Time", time);
    table_set_text(table, "GB/s", phrase_number(item_gigabytes_per_second(item, judgement->median_seconds)).text);
    table_set_text(table, "Speedup", phrase_ratio(judgement->speedup).text);
    table_set_text(table, "95% interval", phrase_interval(judgement).text);
    table_set_text(table, "Failure", judgement->detail);
}

static void add_versions(const Section *section, Table *table, const Item *item)
{
    g_auto(GStrv) entrants = item ? item_entrants(item) : g_new0(char *, 1);
    for (GStrv name = entrants; *name; name++)
        add_version(section, table, item, *name);
}

static bool add_figure(const Section *section, const GPtrArray *items, DrawItems *draw, GError **error)
{
    g_autoptr(Table) table =
        table_new("Case,Version,Version link,Verdict,Time,GB/s,Speedup,95% interval,What was done or why not,Failure");
    bool has_times = false;
    for (guint i = 0; i < items->len; i++) {
        const Item *item = items->pdata[i];
        has_times |= item->judgements != NULL;
        add_versions(section, table, item);
        if (item->experiment == EXPERIMENT_SWEEP)
            add_versions(section, table, agenda_find(section->agenda, item->workload, EXPERIMENT_RECHECK, item->label));
    }
    if (has_times && section->report->plots && !draw(section->agenda, items, section->report, error))
        return false;
    g_autofree char *summary = g_strdup_printf("The numbers, for %s", ((const Item *)items->pdata[0])->workload);
    page_fold_begin(section->report->page, draw == draw_times ? "The numbers, with links to the sources" : summary);
    page_table(section->report->page, table);
    page_fold_end(section->report->page);
    return true;
}

static bool share_figure(const Agenda *agenda, const Item *one, const Item *other)
{
    return one->experiment == EXPERIMENT_VERSIONS
               ? g_str_equal(times_figure(agenda, one->workload), times_figure(agenda, other->workload))
               : g_str_equal(one->workload, other->workload);
}

static bool add_experiment(const Section *section, Experiment experiment, const char *heading, DrawItems *draw,
                           GError **error)
{
    g_autoptr(GPtrArray) left = agenda_select(section->agenda, NULL, experiment);
    if (left->len > 0)
        page_heading(section->report->page, heading);
    while (left->len > 0) {
        const Item *first = left->pdata[0];
        g_autoptr(GPtrArray) items = g_ptr_array_new();
        for (guint i = left->len; i-- > 0;)
            if (share_figure(section->agenda, first, left->pdata[i]))
                g_ptr_array_insert(items, 0, g_ptr_array_steal_index(left, i));
        if (!add_figure(section, items, draw, error))
            return false;
    }
    return true;
}

static void set_bytes(Table *table, const char *column, double bytes)
{
    g_autofree char *text = isfinite(bytes) ? units_bytes(bytes) : NULL;
    table_set_text(table, column, text);
}

static void add_stores(const Section *section)
{
    const Table *stores = section->agenda->stores;
    g_autoptr(Table) table = table_new("Kernel,Line,Array,Expert,Rule,Streams,Distance,Threshold,Reason");
    for (size_t row = 0; row < table_row_count(stores); row++) {
        const char *workload = table_text(stores, row, "workload"), *array = table_text(stores, row, "array");
        const Item *item = agenda_find(section->agenda, workload, EXPERIMENT_VERSIONS, NULL);
        if (!item || item->bytes != table_number(stores, row, "bytes"))
            continue;
        const char *expert = agenda_fact(section->agenda, workload, "streams");
        table_add_row(table);
        table_set_text(table, "Kernel", workload);
        table_set_text(table, "Line", table_text(stores, row, "line"));
        table_set_text(table, "Array", array);
        if (*expert)
            table_set_text(table, "Expert", words_contain(expert, array) ? "yes" : "no");
        table_set_text(table, "Rule", table_text(stores, row, "strategy"));
        table_set_text(table, "Streams", table_text(stores, row, "streams"));
        set_bytes(table, "Distance", table_number(stores, row, "distance_bytes"));
        set_bytes(table, "Threshold", table_number(stores, row, "threshold_bytes"));
        table_set_text(table, "Reason", table_text(stores, row, "reason"));
    }
    if (table_row_count(table) == 0)
        return;
    page_heading(section->report->page, "Which stores stream");
    page_paragraph(section->report->page, "At each kernel's own size. Distances are the static analysis's estimates. "
                                          "Expert says whether the suite's --streams names the array.");
    page_table(section->report->page, table);
}

bool stream_study_report(const StudyReport *report, GError **error)
{
    g_autoptr(Agenda) agenda = agenda_read(report->results, report->suite, error);
    if (!agenda)
        return false;
    const Section section = {agenda, report};
    const unsigned pending = warn_if_unfinished(&section);
    stream_findings(agenda, report);
    add_introduction(&section);
    if (!claims_decide(report, pending == 0 ? agenda : NULL, error) ||
        !add_experiment(&section, EXPERIMENT_VERSIONS, "Execution times", draw_times, error) ||
        !add_experiment(&section, EXPERIMENT_SWEEP, "From L1 to memory", draw_sweep, error) ||
        !add_experiment(&section, EXPERIMENT_POLLUTION, "Pollution", draw_pollution, error) ||
        !add_experiment(&section, EXPERIMENT_CORES, "From one core to all", draw_cores, error))
        return false;
    add_stores(&section);
    return true;
}
