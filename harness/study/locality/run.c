#include "study/locality/study.h"

#include "study/locality/simulate.h"

/* Roughly the share of a timed workload's time that goes to simulating it. */
static const double SIMULATING_SHARE = 0.4;

typedef struct {
    Ledger *ledger;
    Caches host;
    unsigned cores; /* that this process may use */
} Agenda;

static bool time_versions(const Visit *visit, const Subject *subject, unsigned cores, GError **error)
{
    const Program *program = visit->workload->program;
    ProgressPart opening = progress_part(visit->progress, NULL, 0, 0);
    g_autofree char *executable = program_build(program, NULL, &opening.progress, error);
    if (!executable)
        return false;
    g_auto(GStrv) names = g_strsplit(g_hash_table_lookup(visit->workload->flags, "versions"), " ", -1);
    const size_t count = g_strv_length(names);
    g_autofree Variant *variants = g_new(Variant, count);
    g_autoptr(GPtrArray) commands = g_ptr_array_new_with_free_func(g_free);
    for (size_t v = 0; v < count; v++) {
        g_auto(GStrv) arguments = version_arguments(program, names[v], NULL);
        g_ptr_array_add(commands, program_command(program, executable, words_of(arguments)));
        variants[v] = (Variant){.name = names[v], .command = commands->pdata[v]};
    }
    TrialSettings settings = visit->run->settings;
    settings.cores = cores;
    g_auto(GStrv) first = version_arguments(program, names[0], NULL);
    g_autoptr(Trials) trials =
        trials_open_program(program, executable, words_of(first), &settings, &opening.progress, error);
    const Comparison comparison = {subject->key, variants, count, visit->run->results->log, visit->progress};
    g_autoptr(GArray) judgements = trials ? trials_compare(trials, &comparison, error) : NULL;
    return judgements != NULL;
}

static bool measure(const Visit *visit, const void *data, GError **error)
{
    const Agenda *agenda = data;
    const Subject *subject = ledger_subject(agenda->ledger, visit->workload->name);
    const unsigned cores = (unsigned)key_number(subject_flag(agenda->ledger, subject, "cores"));
    const bool is_timed =
        g_str_equal(subject_flag(agenda->ledger, subject, "cache"), HOST_CACHES) && cores <= agenda->cores;
    ProgressPart simulating = progress_part(visit->progress, NULL, 0, is_timed ? SIMULATING_SHARE : 1);
    ProgressPart timing = progress_part(visit->progress, NULL, SIMULATING_SHARE, 1);
    if (table_row_count(subject->versions) == 0 &&
        !simulate_versions(agenda->ledger, &(Visit){visit->run, visit->workload, NULL, &simulating.progress},
                           &agenda->host, is_timed ? cores : 0, error))
        return false;
    return !is_timed ||
           time_versions(&(Visit){visit->run, visit->workload, NULL, &timing.progress}, subject, cores, error);
}

bool locality_study_run(const StudyRun *run, GError **error)
{
    g_autoptr(Topology) topology = topology_load(error);
    Core core;
    if (!topology || !topology_choose(topology, run->settings.cpu, &core, error))
        return false;
    g_autoptr(Ledger) ledger = ledger_read(run->results, run->row, error);
    if (!ledger)
        return false;
    g_autoptr(GPtrArray) left = g_ptr_array_new();
    for (guint i = 0; i < run->suite->workloads->len; i++) {
        Workload *workload = &g_array_index(run->suite->workloads, Workload, i);
        const Subject *subject = ledger_subject(ledger, workload->name);
        if (subject && !subject_is_finished(ledger, subject))
            g_ptr_array_add(left, workload);
    }
    const Agenda agenda = {ledger, run->suite->caches ? *run->suite->caches : core.caches,
                           topology_core_count(topology)};
    return study_visit(run, left, measure, &agenda, error);
}
