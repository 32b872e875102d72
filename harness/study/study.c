#include "study/study.h"

#include "base/files.h"
#include "base/process.h"
#include "strategy/journal.h"
#include "study/layout/study.h"
#include "study/locality/study.h"
#include "study/matrix/study.h"
#include "study/preload/study.h"
#include "study/search/study.h"
#include "study/stream/study.h"

static const Study *const studies[] = {
    &layout_study, &locality_study, &matrix_study, &preload_study, &search_study, &stream_study,
};

const Study *study_find(const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(studies); i++) {
        if (g_ascii_strcasecmp(studies[i]->name, name) == 0)
            return studies[i];
        g_string_append_printf(names, " %s", studies[i]->name);
    }
    fail_input(error, "there is no study '%s'; choose from:%s", name, names->str);
    return NULL;
}

Trials *study_open_trials(const StudyRun *run, const Workload *workload, Progress *progress, GError **error)
{
    ProgressPart opening = progress_part(progress, NULL, 0, 0);
    Trials *trials = trials_open_kernel(workload->kernel, &run->settings, &opening.progress, error);
    if (!trials && error && (*error)->domain != ORIGINAL_ERROR)
        g_prefix_error(error, "%s:%u: ", run->suite->path, workload->line);
    return trials;
}

char *study_portable_text(const Workload *workload, const char *text)
{
    if (workload->program) {
        g_autofree char *scratch = g_regex_escape_string(scratch_folder(NULL), -1);
        g_autofree char *pattern = g_strconcat(scratch, "/[^\\s']*", NULL);
        g_autoptr(GRegex) executable = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
        return g_regex_replace_literal(executable, text, -1, 0, workload->name, 0, NULL);
    }
    g_autofree char *name = g_path_get_basename(workload->path);
    GString *portable = g_string_new(text);
    g_string_replace(portable, workload->path, name, 0);
    return g_string_free(portable, false);
}

static bool record_failure(const Visit *visit, const GError *cause, GError **error)
{
    Results *results = visit->run->results;
    g_autofree char *detail = study_portable_text(visit->workload, cause->message);
    progress_note(visit->progress, "%s is left out: %s", visit->workload->name, detail);
    table_add_row(results->failures);
    table_set_text(results->failures, "suite", visit->run->suite->name);
    table_set_text(results->failures, "workload", visit->workload->name);
    table_set_text(results->failures, "verdict", verdict_name((Verdict)cause->code));
    table_set_text(results->failures, "detail", detail);
    return results_write(results, "failures.csv", results->failures, error);
}

bool study_takes(const StudyRun *run, const Workload *workload)
{
    return !workload->skipped && workload->shard == run->shard;
}

bool study_visit(const StudyRun *run, const GPtrArray *workloads,
                 bool (*measure)(const Visit *visit, const void *data, GError **error), const void *data,
                 GError **error)
{
    g_autoptr(GPtrArray) taken = g_ptr_array_new();
    for (guint i = 0; i < workloads->len; i++)
        if (study_takes(run, workloads->pdata[i]))
            g_ptr_array_add(taken, workloads->pdata[i]);
    const double count = taken->len;
    for (guint i = 0; i < taken->len; i++) {
        const Workload *workload = taken->pdata[i];
        ProgressPart part = progress_part(run->progress, workload->name, i / count, (i + 1) / count);
        g_autoptr(GError) cause = NULL;
        g_autoptr(Trials) trials = workload->kernel ? study_open_trials(run, workload, &part.progress, &cause) : NULL;
        const Visit visit = {run, workload, trials, &part.progress};
        if (!cause && measure(&visit, data, &cause))
            continue;
        if (cause->domain != ORIGINAL_ERROR) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
        if (!record_failure(&visit, cause, error))
            return false;
    }
    return true;
}

/* A workload's own budget can only lower the suite's, so that `run --budget` holds for all. */
static unsigned budget_of(const Suite *suite, const Workload *workload)
{
    const char *own = g_hash_table_lookup(workload->flags, "budget");
    const unsigned budget = own ? (unsigned)key_number(own) : suite->budget;
    return suite->budget > 0 ? MIN(budget, suite->budget) : budget;
}

bool study_propose(const Visit *visit, const Strategy *strategy, GError **error)
{
    const StudyRun *run = visit->run;
    const Workload *workload = visit->workload;
    const Suite *suite = run->suite;
    if (results_find_proposal(run->results, suite->name, workload->name, strategy->name) >= 0)
        return true;
    g_autofree char *key = results_key(suite->name, workload->name);
    g_autoptr(TableLog) journal = journal_open(run->results->folder, error);
    const StrategyRequest request = {.kernel = workload->kernel,
                                     .trials = visit->trials,
                                     .budget = budget_of(suite, workload),
                                     .seed = run->settings.seed,
                                     .caches = suite->caches,
                                     .progress = visit->progress,
                                     .journal = journal,
                                     .workload = key};
    g_auto(Proposal) proposal = {0};
    const double start = clock_seconds();
    if (!journal || !strategy->propose(strategy, &request, &proposal, error))
        return false;
    g_autofree char *detail = proposal.detail;
    proposal.detail = study_portable_text(workload, detail);
    return results_add_proposal(run->results, suite->name, workload->name, strategy->name, &proposal,
                                clock_seconds() - start, error);
}

void findings_clear(Findings *findings)
{
    if (findings->text)
        g_string_free(findings->text, true);
    table_free(findings->claims);
    *findings = (Findings){0};
}

void study_section(const StudyReport *report)
{
    /* An only suite's title already heads the page. */
    const Table *suites = report->results->suites;
    page_section(report->page, table_row_count(suites) == 1 ? "Results" : table_text(suites, report->suite, "title"));
}

char *study_footnote(const StudyReport *report)
{
    const Table *suites = report->results->suites;
    return g_strdup_printf("By the clock, %s paired rounds. %s", table_text(suites, report->suite, "repeats"),
                           table_text(suites, report->suite, "note"));
}

void study_finding(const StudyReport *report, const char *topic, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const Table *suites = report->results->suites;
    g_autofree char *label = table_row_count(suites) > 1
                                 ? g_strjoin(" · ", table_text(suites, report->suite, "suite"), topic, NULL)
                                 : g_strdup(topic);
    page_finding(report->page, label, text);
    g_string_append_printf(report->findings->text, "%s: %s\n", label, text);
}

void study_warning(const StudyReport *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    page_warning(report->page, text);
    g_string_append_printf(report->findings->text, "%s\n", text);
}

void study_unfinished(const StudyReport *report, const char *what_is_left)
{
    report->findings->is_unfinished = true;
    study_warning(report, "The suite %s is unfinished: %s. The command that started it will finish it.",
                  table_text(report->results->suites, report->suite, "suite"), what_is_left);
}
