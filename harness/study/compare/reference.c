#include "study/compare/reference.h"

#include "base/files.h"
#include "strategy/journal.h"
#include "study/compare/audit.h"
#include "study/compare/likeness.h"
#include "study/compare/pairs.h"
#include "study/compare/simulated.h"
#include "study/compare/variation.h"
#include "study/report.h"
#include "study/seal.h"
#include "table/csv.h"

#include <errno.h>
#include <glib/gstdio.h>

static bool check_repeats(const Run *run, const Run *first, GError **error)
{
    char *difference = facts_differ(run->results, first->results, PLATFORM_FACTS ",profile,commit");
    const Table *workloads = run->results->workloads;
    for (size_t row = 0; !difference && row < table_row_count(workloads); row++)
        difference = workload_differs(run->results, first->results, table_text(workloads, row, "suite"),
                                      table_text(workloads, row, "workload"), true);
    if (difference)
        fail_input(error, "%s does not repeat %s: %s; give runs of one command on one machine", run->results->folder,
                   first->results->folder, difference);
    g_free(difference);
    return !difference;
}

static bool check_run(const Run *run, const Run *first, GError **error)
{
    if (!check_repeats(run, first, error))
        return false;
    g_autoptr(Table) checks = table_new(CHECK_COLUMNS);
    audit_run(run, checks);
    if (run != first)
        simulated_hold(run, first, checks);
    const gssize fault = row_where(checks, NULL, "verdict", "failed");
    return fault < 0 || fail_input(error, "%s is not fit for a reference: %s", run->results->folder,
                                   table_text(checks, (size_t)fault, "detail"));
}

/* File -> Keeping, for those that are not kept plain. */
static GHashTable *keepings(const Run *run)
{
    GHashTable *files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_insert(files, g_strdup("trials.csv"), GINT_TO_POINTER(KEPT_PACKED));
    g_hash_table_insert(files, g_strdup(JOURNAL_FILE), GINT_TO_POINTER(KEPT_NOT));
    for (size_t row = 0; row < table_row_count(run->results->suites); row++) {
        const char *suite = table_text(run->results->suites, row, "suite");
        for (const StudyTable *table = run_study(run, row)->tables; table && table->file; table++) {
            g_autoptr(GPtrArray) workloads = study_table_workloads(table, run->results, suite);
            for (guint i = 0; i < workloads->len; i++)
                g_hash_table_insert(files, study_table_file(table, suite, workloads->pdata[i]),
                                    GINT_TO_POINTER(table->keeping));
        }
    }
    return files;
}

/* Absolute paths lose their folders. A proposal loses its file, since the variants' sources are not kept. */
static Table *portable(const Table *table, const char *file, const GRegex *folders)
{
    Table *copy = table_new("");
    for (size_t i = 0; i < table_column_count(table); i++)
        table_add_column(copy, table_column_name(table, i));
    for (size_t row = 0; row < table_row_count(table); row++) {
        table_copy_row(copy, table, row);
        for (size_t i = 0; i < table_column_count(table); i++) {
            const char *column = table_column_name(table, i), *text = table_text(table, row, column);
            g_autofree char *bare =
                strchr(text, '/') ? g_regex_replace_literal(folders, text, -1, 0, "", 0, NULL) : NULL;
            if (bare)
                table_set_text(copy, column, bare);
        }
        if (g_str_equal(file, "proposals.csv"))
            table_set_text(copy, "file", NULL);
    }
    return copy;
}

static bool copy_tables(const Run *run, const char *folder, GError **error)
{
    g_autoptr(GRegex) folders =
        g_regex_new("(?:^|(?<=[\\s'\"=(,])|(?<=-[ILB]))/(?:[^\\s/'\",]+/)+", G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) kept = keepings(run);
    g_autoptr(GPtrArray) files = seal_files(run->results->folder);
    for (guint i = 0; i < files->len; i++) {
        const Keeping keeping = (Keeping)GPOINTER_TO_INT(g_hash_table_lookup(kept, files->pdata[i]));
        if (keeping == KEPT_NOT)
            continue;
        g_autoptr(Table) table = stored_table(run->results, files->pdata[i], error);
        g_autofree char *path = g_build_filename(folder, files->pdata[i], NULL), *parent = g_path_get_dirname(path);
        if (!table || !folder_create(parent, error))
            return false;
        g_autoptr(Table) copy = portable(table, files->pdata[i], folders);
        g_autofree char *csv = table_to_csv(copy);
        if (!(keeping == KEPT_PACKED ? file_write_packed(path, csv, error) : file_write(path, csv, -1, error)))
            return false;
    }
    return true;
}

/* The standard profile's variation, if that was made on this platform. */
static Table *read_lender(const Run *run, const char *references)
{
    g_autofree char *folder = g_build_filename(references, profile_name(PROFILE_STANDARD), NULL);
    g_autoptr(Results) standard = results_read(folder, NULL);
    g_autofree char *difference = standard ? facts_differ(run->results, standard, PLATFORM_FACTS) : NULL;
    return standard && !difference ? results_table(standard, VARIATION_FILE, VARIATION_COLUMNS, VARIATION_NUMBERS, NULL)
                                   : NULL;
}

static size_t folder_bytes(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    GStatBuf status;
    size_t bytes = !entries && g_stat(folder, &status) == 0 ? (size_t)status.st_size : 0;
    for (const char *name = NULL; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        bytes += folder_bytes(path);
    }
    return bytes;
}

/* The old reference goes only once the new one is whole. */
static bool replace(const GPtrArray *runs, const Table *variation, const char *draft, const char *folder,
                    GError **error)
{
    g_autofree char *path = g_build_filename(draft, VARIATION_FILE, NULL);
    if (!copy_tables(runs->pdata[0], draft, error) || !table_write(variation, path, error) || !seal_write(draft, error))
        return false;
    folder_remove(folder);
    return g_rename(draft, folder) == 0 || fail_file(error, folder, "replace", errno);
}

bool reference_store(const GPtrArray *runs, const char *out, Stored *stored, GError **error)
{
    const Run *first = runs->pdata[0];
    Profile profile;
    if (!profile_parse(results_fact(first->results, "profile"), &profile, NULL))
        return fail_input(error, "%s/manifest.csv: it names no profile; give a folder that `cachetrial run` wrote",
                          first->results->folder);
    for (guint i = 0; i < runs->len; i++)
        if (!check_run(runs->pdata[i], first, error))
            return false;
    g_autofree char *references = g_build_filename(out ? out : "", "results", REFERENCE_FOLDER, NULL),
                    *folder = g_build_filename(references, profile_name(profile), NULL),
                    *draft = g_build_filename(references, ".draft", NULL);
    g_autoptr(Table) lender = runs->len == 1 ? read_lender(first, references) : NULL;
    g_autoptr(Table) variation = variation_table(runs, lender);
    folder_remove(draft);
    const bool is_stored = replace(runs, variation, draft, folder, error);
    folder_remove(draft);
    if (!is_stored)
        return false;
    *stored = (Stored){.bytes = folder_bytes(folder), .folder = g_strdup(folder)};
    for (size_t row = 0; row < table_row_count(variation); row++)
        stored->has_variation |= *table_text(variation, row, "factor") != '\0';
    return true;
}
