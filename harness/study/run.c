#include "study/run.h"

#include "base/files.h"
#include "platform/machine.h"
#include "study/claims.h"
#include "study/report.h"
#include "study/seal.h"
#include "study/software.h"
#include "trial/manifest.h"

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

/* Binds the folder to this machine, these flags and these suites, or fails if it has results of others. */
static bool enrol(const RunRequest *request, Manifest *manifest, Results *results, GError **error)
{
    g_autofree char *path = g_build_filename(results->folder, "manifest.csv", NULL);
    if (results_size(results) == 0)
        unlink(path); /* an attempt that measured nothing binds nothing */
    else if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return fail_input(error,
                          "%s: the file is gone, so nothing says where this run's trials came from; restore it, "
                          "or start another run with --name",
                          path);
    manifest_add(manifest, "profile", profile_name(request->profile), true);
    const Caches *caches = ((const Suite *)request->suites->pdata[0])->caches;
    g_autofree char *assumed = caches ? caches_format(caches) : g_strdup("");
    manifest_add(manifest, "assumed_caches", assumed, true);
    software_record(manifest, request->suites);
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

/* Brings summary.csv, the report and claims.csv up to date. */
static bool publish(const RunRequest *request, const Results *results, Findings *findings, GError **error)
{
    g_autoptr(GArray) judgements = trials_judge(results->log, NULL);
    g_autoptr(Table) summary = judgements_table(judgements, trial_log_events(results->log));
    findings_clear(findings);
    /* The report lists the files, so claims.csv is there before the claims are decided. */
    g_autofree char *claims_path = g_build_filename(results->folder, "claims.csv", NULL);
    return results_write(results, "summary.csv", summary, error) &&
           (g_file_test(claims_path, G_FILE_TEST_EXISTS) || file_write(claims_path, CLAIM_COLUMNS "\n", -1, error)) &&
           report_write(results->folder, request->plots, request->progress, findings, error) &&
           results_write(results, "claims.csv", findings->claims, error) && seal_write(results->folder, error);
}

bool run_suites(const RunRequest *request, Findings *findings, GError **error)
{
    if (!check_names(request->suites, error))
        return false;
    g_autoptr(Manifest) manifest = manifest_new(request->toolchain, &request->settings, error);
    g_autoptr(Results) results = manifest ? results_open(request->results, request->settings.events, error) : NULL;
    if (!results || !check_writable(request->plots, error) || !enrol(request, manifest, results, error))
        return false;

    size_t size_before = results_size(results);
    double count = request->suites->len;
    for (guint i = 0; i < request->suites->len; i++) {
        const Suite *suite = request->suites->pdata[i];
        ProgressPart part = progress_part(request->progress, suite->name, i / count, (i + 1) / count);
        StudyRun run = {.suite = suite,
                        .row = results_suite_row(results, suite->name),
                        .results = results,
                        .settings = request->settings,
                        .progress = &part.progress};
        run.settings.repeats = suite->repeats;
        if (!suite->study->run(&run, error) || !publish(request, results, findings, error))
            return false;
    }
    if (results_size(results) == size_before && table_row_count(results->failures) == 0)
        g_string_prepend(findings->text, "This run was already finished, so there was nothing left to do. To measure "
                                         "again, start another with --name.\n\n");
    return true;
}
