#include "study/run.h"

#include "base/files.h"
#include "platform/machine.h"
#include "study/claims.h"
#include "study/merge.h"
#include "study/report.h"
#include "study/seal.h"
#include "study/software.h"

#include <errno.h>
#include <unistd.h>

char *run_default_name(const Toolchain *toolchain, int cpu, Profile profile, GError **error)
{
    g_autoptr(Machine) machine = machine_describe(cpu, error);
    if (!machine)
        return NULL;
    g_autofree char *platform = machine_slug(machine, toolchain->version);
    return g_strjoin("-", platform, profile_name(profile), NULL);
}

static bool check_names(const GPtrArray *suites, GError **error)
{
    for (guint i = 0; i < suites->len; i++)
        for (guint earlier = 0; earlier < i; earlier++) {
            const Suite *suite = suites->pdata[i];
            const Suite *other = suites->pdata[earlier];
            if (g_str_equal(suite->name, other->name))
                return fail_input(error, "%s and %s are both called %s; give each suite once, or rename a file",
                                  other->path, suite->path, suite->name);
        }
    return true;
}

static Manifest *describe(const RunRequest *request, GError **error)
{
    Manifest *manifest = manifest_new(request->toolchain, &request->settings, error);
    if (!manifest)
        return NULL;
    manifest_add(manifest, "profile", profile_name(request->profile), true);
    const Caches *caches = ((const Suite *)request->suites->pdata[0])->caches;
    g_autofree char *assumed = caches ? caches_format(caches) : g_strdup("");
    manifest_add(manifest, "assumed_caches", assumed, true);
    software_record(manifest, request->suites);
    g_autofree char *binding = manifest_binding_keys(manifest);
    if (request->shard.count > 0)
        manifest_add(manifest, FACT_BINDING, binding, false);
    return manifest;
}

/* Binds the folder to this machine, these flags and these suites, or fails if it has results of others. */
static bool enrol(const RunRequest *request, const Manifest *manifest, Results *results, GError **error)
{
    g_autofree char *path = g_build_filename(results->folder, "manifest.csv", NULL);
    if (results_size(results) == 0)
        unlink(path); /* an attempt that measured nothing binds nothing */
    else if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return fail_input(error,
                          "%s: the file is gone, so nothing says where this run's trials came from; restore it, "
                          "or start another run with --name",
                          path);
    if (!manifest_save(manifest, results->folder, error))
        return false;
    for (guint i = 0; i < request->suites->len; i++)
        if (!results_register(results, request->suites->pdata[i], error))
            return false;
    return true;
}

/* Found out now, and not after hours of trials. */
static bool check_writable(const char *folder, GError **error)
{
    return folder_create(folder, error) && (access(folder, W_OK) == 0 || fail_file(error, folder, "write", errno));
}

static bool write_summary(const Results *results, GError **error)
{
    g_autoptr(GArray) judgements = trials_judge(results->log, NULL);
    g_autoptr(Table) summary = judgements_table(judgements, trial_log_events(results->log));
    return results_write(results, "summary.csv", summary, error);
}

static bool summarise(const Results *results, size_t suite, GError **error)
{
    const Study *study = study_find(table_text(results->suites, suite, "study"), NULL);
    return !study || !study->summarise || study->summarise(results, suite, error);
}

/* Brings summary.csv, the report and claims.csv up to date. */
static bool publish(const Results *results, const char *plots, Progress *progress, Findings *findings, GError **error)
{
    findings_clear(findings);
    /* The report lists the files, so claims.csv is there before the claims are decided. */
    g_autofree char *claims_path = g_build_filename(results->folder, "claims.csv", NULL);
    return write_summary(results, error) &&
           (g_file_test(claims_path, G_FILE_TEST_EXISTS) || file_write(claims_path, CLAIM_COLUMNS "\n", -1, error)) &&
           report_write(results->folder, plots, progress, findings, error) &&
           results_write(results, "claims.csv", findings->claims, error) && seal_write(results->folder, error);
}

static void find_shard_failures(const Results *results, Findings *findings)
{
    for (size_t row = 0; row < table_row_count(results->failures); row++, findings->failures++)
        g_string_append_printf(
            findings->text, "Failed: the original of %s/%s (%s).\n", table_text(results->failures, row, "suite"),
            table_text(results->failures, row, "workload"), table_text(results->failures, row, "verdict"));
    g_autoptr(GArray) judgements = trials_judge(results->log, NULL);
    for (guint i = 0; i < judgements->len; i++) {
        const Judgement *judgement = &g_array_index(judgements, Judgement, i);
        if (!verdict_is_failure(judgement->verdict))
            continue;
        findings->failures++;
        g_string_append_printf(findings->text, "Failed: %s under %s (%s).\n", judgement->workload, judgement->variant,
                               verdict_name(judgement->verdict));
    }
}

static bool is_of_shard(const Skip *skip, const void *shard)
{
    return table_number(skip->workloads, skip->row, "shard") == ((const Shard *)shard)->index;
}

static bool finish_shard(const Results *results, Shard shard, Findings *findings, GError **error)
{
    const Table *workloads = results->workloads;
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t row = 0; row < table_row_count(workloads); row++)
        if (table_number(workloads, row, "shard") == shard.index)
            g_string_append_printf(names, "%s%s/%s", names->len > 0 ? ", " : "", table_text(workloads, row, "suite"),
                                   table_text(workloads, row, "workload"));
    findings->text = g_string_new(NULL);
    g_string_printf(findings->text, "Shard %u of %u is finished. It has %s.\n", shard.index, shard.count,
                    names->len > 0 ? names->str : "nothing to measure, as there are more shards than workloads");
    for (size_t row = 0; row < table_row_count(results->suites); row++) {
        const char *suite = table_text(results->suites, row, "suite");
        g_autofree char *skipped = skips_text(results, suite, is_of_shard, &shard);
        if (skipped)
            g_string_append_printf(findings->text, "Skipped in %s: %s.\n", suite, skipped);
    }
    find_shard_failures(results, findings);
    return write_summary(results, error);
}

/* Such a workload has no row in skipped.csv, as it may lack nothing. */
static void note_unbuildable(const StudyRun *run)
{
    for (guint i = 0; i < run->suite->workloads->len; i++) {
        const Workload *workload = &g_array_index(run->suite->workloads, Workload, i);
        if (workload->skipped && results_has_measured(run->results, run->suite->name, workload->name))
            progress_note(run->progress, "%s keeps its results, but can get no more: %s", workload->name,
                          workload->skipped);
    }
}

static bool run_studies(const RunRequest *request, Results *results, Findings *findings, GError **error)
{
    const bool is_shard = request->shard.count > 0;
    g_autofree char *last_file = g_build_filename(results->folder, SHARD_LAST_FILE, NULL);
    if (is_shard)
        unlink(last_file);
    double count = request->suites->len;
    for (guint i = 0; i < request->suites->len; i++) {
        const Suite *suite = request->suites->pdata[i];
        ProgressPart part = progress_part(request->progress, suite->name, i / count, (i + 1) / count);
        StudyRun run = {.suite = suite,
                        .row = results_suite_row(results, suite->name),
                        .results = results,
                        .settings = request->settings,
                        .progress = &part.progress,
                        .shard = request->shard.index};
        run.settings.repeats = suite->repeats;
        note_unbuildable(&run);
        if (!suite->study->run(&run, error))
            return false;
        if (!is_shard && !(summarise(results, run.row, error) &&
                           publish(results, request->plots, request->progress, findings, error)))
            return false;
    }
    return !is_shard || finish_shard(results, request->shard, findings, error);
}

static bool has_gaps(const Results *results)
{
    return table_row_count(results->failures) + table_row_count(results->skips) > 0;
}

bool run_suites(const RunRequest *request, Findings *findings, GError **error)
{
    g_autoptr(Manifest) manifest = check_names(request->suites, error) ? describe(request, error) : NULL;
    if (!manifest || !shard_check_run(request->results, request->shard, manifest, error))
        return false;
    shards_deal(request->suites, request->shard.count);
    g_autofree char *folder = shard_folder(request->results, request->shard);
    g_autoptr(Results) results = results_open(folder, request->settings.events, error);
    const bool had_gaps = results && table_row_count(results->skips) > 0;
    if (!results || !check_writable(request->plots, error) || !enrol(request, manifest, results, error))
        return false;

    const size_t size_before = results_size(results);
    if (!run_studies(request, results, findings, error))
        return false;
    if (size_before > 0 && results_size(results) == size_before && !had_gaps && !has_gaps(results) &&
        !findings->is_unfinished)
        g_string_prepend(findings->text, "This run was already finished, so there was nothing left to do. To measure "
                                         "again, start another with --name.\n\n");
    return true;
}

bool run_report(const char *folder, const char *plots, Progress *progress, Findings *findings, GError **error)
{
    g_autoptr(GArray) shards = shards_list(folder, error);
    if (!shards || shards->len == 0)
        return shards && report_write(folder, plots, progress, findings, error);
    g_autoptr(Results) results =
        results_check_free(folder, error) && shards_merge(folder, shards, error) ? results_read(folder, error) : NULL;
    for (size_t suite = 0; results && suite < table_row_count(results->suites); suite++)
        if (!summarise(results, suite, error))
            return false;
    return results && publish(results, plots, progress, findings, error);
}
