#include "study/stream/findings.h"

#include "base/units.h"
#include "study/speedups.h"
#include "study/stream/figures.h"
#include "study/stream/measures.h"
#include "study/stream/stores.h"
#include "study/stream/versions.h"

#include <math.h>

static GString *next(GString *list, const char *separator)
{
    return g_string_append(list, list->len > 0 ? separator : "");
}

static void append_place(GString *text, const Item *item)
{
    g_autofree char *heading = item_heading(item);
    g_string_append(text, item->workload);
    if (item->experiment != EXPERIMENT_VERSIONS)
        g_string_append_printf(text, " (%s, %s)", experiment_name(item->experiment),
                               g_str_equal(item->label, "all") ? "all of it" : heading);
}

static void find_failures(const Agenda *agenda, const StudyReport *report)
{
    g_autoptr(GString) failed = g_string_new(NULL);
    g_autoptr(GString) left_out = g_string_new(NULL);
    for (guint i = 0; i < agenda->items->len; i++) {
        const Item *item = agenda->items->pdata[i];
        if (item->obstacle) {
            append_place(next(left_out, ". "), item);
            g_string_append_printf(left_out, ": %s", item->obstacle);
        }
        for (guint at = 0; item->judgements && at < item->judgements->len; at++) {
            const Judgement *judgement = &g_array_index(item->judgements, Judgement, at);
            if (!verdict_is_failure(judgement->verdict))
                continue;
            report->findings->failures++;
            g_string_append_printf(next(failed, "; "), "%s, %s on ", verdict_name(judgement->verdict),
                                   judgement->variant);
            append_place(failed, item);
        }
    }
    if (failed->len > 0)
        study_finding(report, "Failed", "%s. The tables say where.", failed->str);
    if (left_out->len > 0)
        study_finding(report, "Left out", "%s.", left_out->str);
}

static void append_outcome(GString *text, const Agenda *agenda, const Item *item, const char *version)
{
    const Judgement *judgement = item_judgement(item, version);
    const bool is_timed = judgement && !verdict_is_failure(judgement->verdict);
    g_string_append(text, is_timed ? phrase_speedup(judgement).text : item_outcome(agenda, item, version));
}

/* stream/auto in each finished item of an experiment. */
static void find_speedups(const Agenda *agenda, const StudyReport *report, Experiment experiment, const char *topic,
                          const char *opening)
{
    g_autoptr(GPtrArray) items = agenda_select(agenda, NULL, experiment);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < items->len; i++) {
        const Item *item = items->pdata[i];
        if (!item->judgements)
            continue;
        g_string_append_printf(next(text, ", "), "%s ", item->workload);
        if (experiment != EXPERIMENT_VERSIONS)
            g_string_append_printf(text, "%s %s ", experiment == EXPERIMENT_CORES ? "on" : "in", item->label);
        append_outcome(text, agenda, item, STREAM_AUTO);
    }
    if (text->len > 0)
        study_finding(report, topic, "%s: %s.", opening, text->str);
}

static void append_switch(GString *text, const Agenda *agenda, const char *workload, const char *strategy)
{
    g_autofree char *size = units_bytes(stores_switch_bytes(agenda->stores, workload, strategy));
    g_auto(GStrv) arrays =
        stores_streamed(agenda->stores, workload, strategy, stores_largest_bytes(agenda->stores, workload));
    if (!*arrays)
        g_string_append(text, "at none of the sizes");
    else if (isnan(stores_switch_bytes(agenda->stores, workload, strategy)))
        g_string_append(text, "at all of the sizes");
    else
        g_string_append_printf(text, "from %s", size);
    if (agenda_proposes(agenda, workload, strategy, PROPOSAL_UNCHANGED) && g_str_equal(strategy, STREAM_AUTO))
        g_string_append(text, *arrays ? ", but it measured no gain and left the file unchanged"
                                      : ", so its code is the original's");
}

static void append_losses(GString *text, const Agenda *agenda, const char *workload)
{
    const Losses losses = measure_losses(agenda, workload);
    if (!losses.worst)
        return;
    g_autofree char *size = units_bytes(losses.worst->bytes);
    g_string_append_printf(text,
                           " " STREAM_AUTO
                           " is confirmed over %g%% slower at %u of %u sizes (%u were timed afresh); at "
                           "its lowest it is %s, at %s.",
                           100 * agenda->tolerance, losses.confirmed, losses.sizes - losses.unknown, losses.suspected,
                           phrase_speedup(item_judgement(losses.worst, STREAM_AUTO)).text, size);
}

static void find_sweep(const Agenda *agenda, const StudyReport *report, const char *workload)
{
    const double crossover = measure_crossover(agenda, workload);
    if (agenda_is_pending(agenda, workload) || (isnan(crossover) && !measure_losses(agenda, workload).worst))
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *size = units_bytes(crossover);
    if (isinf(crossover))
        g_string_append(text, "Streaming does not pay even at the largest size. ");
    else if (crossover >= 0 && !measure_gains_from(agenda, workload, crossover))
        g_string_append(text, "Streaming has the better median at the largest size, but no gain is confirmed. ");
    else if (crossover == 0)
        g_string_append(text, "The streamed form is faster at every size. ");
    else if (crossover > 0)
        g_string_append_printf(text, "Streaming pays from about %s. ", size);
    append_switch(g_string_append(text, "The paper's rule streams "), agenda, workload, STREAM_PAPER);
    append_switch(g_string_append(text, ", and " STREAM_AUTO "'s "), agenda, workload, STREAM_AUTO);
    append_losses(g_string_append_c(text, '.'), agenda, workload);
    g_autofree char *topic = g_strconcat("Sweep of ", workload, NULL);
    study_finding(report, topic, "%s", text->str);
}

void stream_findings(const Agenda *agenda, const StudyReport *report)
{
    find_failures(agenda, report);
    find_speedups(agenda, report, EXPERIMENT_VERSIONS, "Speedups", STREAM_AUTO " over the original");
    g_autoptr(GPtrArray) workloads = agenda_select(agenda, NULL, EXPERIMENT_VERSIONS);
    for (guint i = 0; i < workloads->len; i++)
        find_sweep(agenda, report, ((const Item *)workloads->pdata[i])->workload);
    find_speedups(agenda, report, EXPERIMENT_POLLUTION, "Pollution",
                  "Speedup of a walk through a cached working set, after " STREAM_AUTO " rather than the original");
    find_speedups(agenda, report, EXPERIMENT_CORES, "Cores", STREAM_AUTO " over the original, by number of cores");
}
