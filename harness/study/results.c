#include "study/results.h"

#include "base/files.h"
#include "study/skips.h"
#include "study/workloads.h"
#include "table/csv.h"
#include "table/log.h"

#include <glib/gstdio.h>
#include <math.h>

#define PROPOSAL_COLUMNS "suite,workload,strategy,kind,detail,search_seconds,file,checksum"

enum { SOURCE_LIMIT_BYTES = 64 << 20 };

static const char *const kind_names[] = {
    [PROPOSAL_VARIANT] = "variant",
    [PROPOSAL_UNCHANGED] = "unchanged",
    [PROPOSAL_NOT_APPLICABLE] = "not-applicable",
    NULL,
};

Table *results_table(const Results *results, const char *name, const char *columns, const char *numbers, GError **error)
{
    g_autofree char *path = g_build_filename(results->folder, name, NULL);
    g_autoptr(Table) table =
        g_file_test(path, G_FILE_TEST_EXISTS) ? table_read(path, columns, error) : table_new(columns);
    return table && table_check_numbers(table, path, numbers, error) ? g_steal_pointer(&table) : NULL;
}

/* Runs from before there was such a file have a column of workloads.csv. */
static Table *read_skips(const Results *results, GError **error)
{
    g_autoptr(Table) skips = results_table(results, "skipped.csv", SKIP_COLUMNS, "", error);
    return skips && table_row_count(skips) == 0 ? skips_of_workloads(results->workloads) : g_steal_pointer(&skips);
}

static bool read_tables(Results *results, GError **error)
{
    results->suites = results_table(results, "suites.csv", SUITE_COLUMNS, "repeats,budget", error);
    if (results->suites)
        results->workloads = results_table(results, "workloads.csv", WORKLOAD_COLUMNS, "bytes,operations", error);
    if (results->workloads)
        results->rules = results_table(results, "rules.csv", RULE_COLUMNS, "", error);
    if (results->rules)
        results->failures = results_table(results, "failures.csv", FAILURE_COLUMNS, "", error);
    if (results->failures)
        results->skips = read_skips(results, error);
    if (results->skips)
        results->proposals = results_table(results, "proposals.csv", PROPOSAL_COLUMNS, "search_seconds", error);
    if (!results->proposals)
        return false;
    for (size_t row = 0; row < table_row_count(results->proposals); row++) {
        const char *kind = table_text(results->proposals, row, "kind");
        if (!g_strv_contains(kind_names, kind)) {
            g_autofree char *path = g_build_filename(results->folder, "proposals.csv", NULL);
            return fail_at(error, path, table_line(results->proposals, row),
                           "the kind is '%s'; it must be variant, unchanged or not-applicable", kind);
        }
    }
    return true;
}

bool results_check_free(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "trials.csv", NULL);
    return table_log_check_free(path, error);
}

Results *results_open(const char *folder, const char *events, GError **error)
{
    if (!folder_create(folder, error))
        return NULL;
    g_autoptr(Results) results = g_new0(Results, 1);
    results->folder = g_strdup(folder);
    /* The log comes first, because its lock stands for the whole folder. */
    g_autofree char *path = g_build_filename(folder, "trials.csv", NULL);
    results->log = trial_log_open(path, events, error);
    return results->log && read_tables(results, error) ? g_steal_pointer(&results) : NULL;
}

Results *results_read(const char *folder, GError **error)
{
    g_autofree char *manifest_path = g_build_filename(folder, "manifest.csv", NULL);
    g_autofree char *log_path = g_build_filename(folder, "trials.csv", NULL);
    if (!g_file_test(manifest_path, G_FILE_TEST_EXISTS)) {
        fail_input(error, "%s: there is no manifest.csv here; give a folder that `cachetrial run` wrote, results/RUN",
                   folder);
        return NULL;
    }
    g_autoptr(Results) results = g_new0(Results, 1);
    results->folder = g_strdup(folder);
    results->manifest = table_read(manifest_path, "key,value", error);
    /* Trials are written last, so reading them first finds the proposal of each. */
    results->log = results->manifest ? trial_log_read(log_path, error) : NULL;
    return results->log && read_tables(results, error) ? g_steal_pointer(&results) : NULL;
}

void results_free(Results *results)
{
    if (!results)
        return;
    table_free(results->manifest);
    table_free(results->suites);
    table_free(results->workloads);
    table_free(results->rules);
    table_free(results->proposals);
    table_free(results->failures);
    table_free(results->skips);
    trial_log_free(results->log);
    g_free(results->folder);
    g_free(results);
}

char *results_raw_path(const Results *results, const char *suite, const char *workload)
{
    return g_strdup_printf("%s/raw/%s/%s.csv", results->folder, suite, workload);
}

static size_t raw_bytes(const Results *results, size_t workload_row)
{
    g_autofree char *path = results_raw_path(results, table_text(results->workloads, workload_row, "suite"),
                                             table_text(results->workloads, workload_row, "workload"));
    GStatBuf status;
    return g_stat(path, &status) == 0 ? (size_t)status.st_size : 0;
}

size_t results_size(const Results *results)
{
    size_t size = table_row_count(results->proposals) + trial_log_records(results->log)->len;
    for (size_t row = 0; row < table_row_count(results->workloads); row++)
        size += raw_bytes(results, row);
    return size;
}

const char *results_fact(const Results *results, const char *key)
{
    for (size_t row = 0; row < table_row_count(results->manifest); row++)
        if (g_str_equal(table_text(results->manifest, row, "key"), key))
            return table_text(results->manifest, row, "value");
    return "";
}

bool results_write(const Results *results, const char *name, const Table *table, GError **error)
{
    g_autofree char *path = g_build_filename(results->folder, name, NULL);
    return table_update(table, path, error);
}

char *results_key(const char *suite, const char *workload)
{
    return g_strjoin("/", suite, workload, NULL);
}

static bool holds(const Table *table, size_t row, const char *column, const char *text)
{
    return !text || g_str_equal(table_text(table, row, column), text);
}

/* The first row with these names, of which NULL matches any; or -1. */
static gssize find_row(const Table *table, const char *suite, const char *workload, const char *strategy)
{
    for (size_t row = 0; row < table_row_count(table); row++)
        if (holds(table, row, "suite", suite) && holds(table, row, "workload", workload) &&
            holds(table, row, "strategy", strategy))
            return (gssize)row;
    return -1;
}

gssize results_find_proposal(const Results *results, const char *suite, const char *workload, const char *strategy)
{
    return find_row(results->proposals, suite, workload, strategy);
}

size_t results_suite_row(const Results *results, const char *suite)
{
    const gssize row = find_row(results->suites, suite, NULL, NULL);
    g_assert(row >= 0);
    return (size_t)row;
}

gssize results_find_workload(const Results *results, const char *suite, const char *workload)
{
    return find_row(results->workloads, suite, workload, NULL);
}

gssize results_find_failure(const Results *results, const char *suite, const char *workload)
{
    return find_row(results->failures, suite, workload, NULL);
}

bool results_has_measured(const Results *results, const char *suite, const char *workload)
{
    for (size_t row = 0; row < table_row_count(results->workloads); row++)
        if (holds(results->workloads, row, "suite", suite) && holds(results->workloads, row, "workload", workload) &&
            raw_bytes(results, row) > 0)
            return true;
    g_autofree char *key = results_key(suite, workload);
    const GArray *records = trial_log_records(results->log);
    for (guint i = 0; i < records->len; i++) {
        const char *name = g_array_index(records, TrialRecord, i).workload;
        if (g_str_has_prefix(name, key) && strchr("/", name[strlen(key)]))
            return true;
    }
    return results_find_proposal(results, suite, workload, NULL) >= 0;
}

GArray *results_rounds(const Results *results, const char *key, const char *variant, double repeats)
{
    const GArray *records = trial_log_records(results->log);
    const guint rounds = repeats >= 1 && repeats <= records->len ? (guint)repeats : 0;
    g_autoptr(GArray) seconds = g_array_set_size(g_array_new(false, true, sizeof(double)), rounds);
    for (guint i = 0; i < records->len; i++) {
        const TrialRecord *trial = &g_array_index(records, TrialRecord, i);
        if (trial->round >= 1 && trial->round <= rounds && g_str_equal(trial->workload, key) &&
            g_str_equal(trial->variant, variant))
            g_array_index(seconds, double, trial->round - 1) = trial->seconds;
    }
    bool is_complete = rounds > 0;
    for (guint round = 0; round < rounds; round++)
        is_complete &= g_array_index(seconds, double, round) > 0;
    return is_complete ? g_steal_pointer(&seconds) : NULL;
}

Speedup results_speedup(const Results *results, const char *key, const char *baseline, const char *variant,
                        double repeats, double confidence)
{
    g_autoptr(GArray) before = results_rounds(results, key, baseline, repeats),
                      after = results_rounds(results, key, variant, repeats);
    if (!before || !after)
        return (Speedup){NAN, NAN, NAN};
    return speedup_estimate(&g_array_index(before, double, 0), &g_array_index(after, double, 0), before->len,
                            confidence);
}

ProposalKind results_proposal_kind(const Results *results, size_t row)
{
    ProposalKind kind = PROPOSAL_VARIANT;
    while (!holds(results->proposals, row, "kind", kind_names[kind]))
        kind++;
    return kind;
}

bool results_add_proposal(Results *results, const char *suite, const char *workload, const char *strategy,
                          const Proposal *proposal, double search_seconds, GError **error)
{
    g_autofree char *file = NULL;
    g_autofree char *checksum = NULL;
    if (proposal->kind == PROPOSAL_VARIANT) {
        g_autofree char *name = name_for_file(strategy);
        file = g_strdup_printf("variants/%s/%s/%s.%s", suite, workload, name, proposal->is_assembly ? "s" : "c");
        checksum = text_checksum(proposal->text);
        g_autofree char *path = g_build_filename(results->folder, file, NULL);
        g_autofree char *folder = g_path_get_dirname(path);
        if (!folder_create(folder, error) || !file_write(path, proposal->text, -1, error))
            return false;
    }
    Table *table = results->proposals;
    table_add_row(table);
    table_set_text(table, "suite", suite);
    table_set_text(table, "workload", workload);
    table_set_text(table, "strategy", strategy);
    table_set_text(table, "kind", kind_names[proposal->kind]);
    table_set_text(table, "detail", proposal->detail);
    if (!isnan(search_seconds))
        table_set_format(table, "search_seconds", "%.3f", search_seconds);
    table_set_text(table, "file", file);
    table_set_text(table, "checksum", checksum);
    return results_write(results, "proposals.csv", table, error);
}

char *results_proposal_text(const Results *results, size_t row, GError **error)
{
    g_autofree char *path = g_build_filename(results->folder, table_text(results->proposals, row, "file"), NULL);
    g_autofree char *text = file_read(path, SOURCE_LIMIT_BYTES, NULL, NULL);
    g_autofree char *checksum = text ? text_checksum(text) : NULL;
    if (text && holds(results->proposals, row, "checksum", checksum))
        return g_steal_pointer(&text);
    fail_input(error, "%s: this variant was changed or removed after it was proposed; " WAY_OUT, path);
    return NULL;
}
