#include "study/stream/study.h"

#include "study/stream/growth.h"
#include "study/stream/settle.h"
#include "study/stream/versions.h"

/* Roughly the share of a workload's time that goes to making its versions. */
static const double PROPOSING_SHARE = 0.1;

/* For the time left: starting a trial costs about as much as this many bytes of arrays. */
static const double TRIAL_BYTES = 1e7;

static Item *next_item(const Agenda *agenda, const char *workload, double *cost, double *cost_left)
{
    Item *next = NULL;
    *cost_left = 0;
    for (guint i = agenda->items->len; i-- > 0;) {
        Item *item = agenda->items->pdata[i];
        if (!g_str_equal(item->workload, workload) || !item_is_pending(item))
            continue;
        g_auto(GStrv) entrants = item_entrants(item);
        *cost = (item->bytes + TRIAL_BYTES) * item->repeats * g_strv_length(entrants);
        *cost_left += *cost;
        next = item;
    }
    return next;
}

static bool compare_apart(const Agenda *agenda, const Item *item, const Visit *visit, GError **error)
{
    TrialSettings settings = visit->run->settings;
    settings.repeats = item->repeats;
    settings.cores = item->cores;
    settings.bystander_bytes = (size_t)item->working_set_bytes;
    g_autoptr(Kernel) kernel = workload_kernel_at(visit->workload, item->settings, error);
    g_autoptr(Trials) trials = kernel ? trials_open_kernel(kernel, &settings, NULL, error) : NULL;
    return trials &&
           versions_compare(agenda, item, &(Visit){visit->run, visit->workload, trials, visit->progress}, error);
}

/* A kernel need not work at every size, so a size at which the original fails is left out. */
static bool run_item(Agenda *agenda, Item *item, const Visit *visit, GError **error)
{
    if (item->experiment == EXPERIMENT_VERSIONS)
        return versions_compare(agenda, item, visit, error);
    g_autoptr(GError) cause = NULL;
    if (compare_apart(agenda, item, visit, &cause))
        return true;
    if (cause->domain == ORIGINAL_ERROR && item->experiment == EXPERIMENT_SWEEP) {
        item->obstacle = study_portable_text(visit->workload, cause->message);
        return agenda_write(agenda, error);
    }
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

static bool measure(const Visit *visit, const void *data, GError **error)
{
    Agenda *agenda = *(Agenda *const *)data;
    const char *name = visit->workload->name;
    ProgressPart proposing = progress_part(visit->progress, NULL, 0, PROPOSING_SHARE);
    if ((!agenda_find(agenda, name, EXPERIMENT_VERSIONS, NULL) &&
         !agenda_settle(agenda, visit->run, visit->workload, error)) ||
        !versions_propose(agenda, &(Visit){visit->run, visit->workload, visit->trials, &proposing.progress}, error))
        return false;
    double done = PROPOSING_SHARE, cost = 0, cost_left = 0;
    for (Item *item; (item = next_item(agenda, name, &cost, &cost_left));) {
        const double from = done;
        done += (1 - done) * cost / cost_left;
        ProgressPart part = progress_part(visit->progress, experiment_name(item->experiment), from, done);
        if (!run_item(agenda, item, &(Visit){visit->run, visit->workload, visit->trials, &part.progress}, error))
            return false;
        agenda_update(agenda);
        if (item_is_pending(item))
            return fail_input(error, "%s/trials.csv: the trials of %s are not as they were written; restore the file",
                              agenda->results->folder, item->key);
    }
    return true;
}

bool stream_study_run(const StudyRun *run, GError **error)
{
    g_autoptr(Agenda) agenda = agenda_read(run->results, run->row, error);
    if (!agenda)
        return false;
    g_autoptr(GPtrArray) left = g_ptr_array_new();
    for (guint i = 0; i < run->suite->workloads->len; i++) {
        Workload *workload = &g_array_index(run->suite->workloads, Workload, i);
        if (!versions_check_unchanged(agenda, run->suite, workload, error))
            return false;
        if (agenda_is_pending(agenda, workload->name))
            g_ptr_array_add(left, workload);
    }
    if (!study_visit(run, left, measure, (const void *)&agenda, error))
        return false;
    g_autoptr(Table) times = agenda_times(agenda);
    g_autofree char *name = g_strconcat(agenda->suite, "-times.csv", NULL);
    return results_write(run->results, name, times, error);
}
