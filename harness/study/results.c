#include "study/results.h"

#include "base/files.h"
#include "study/study.h"
#include "study/workloads.h"
#include "table/csv.h"

#include <math.h>

#define SUITE_COLUMNS "suite,study,title,note,repeats,budget,strategies"
#define WORKLOAD_COLUMNS "suite,workload,file,function,init,settings,bytes,operations,checksum"
#define PROPOSAL_COLUMNS "suite,workload,strategy,kind,detail,search_seconds,file,checksum"
#define WAY_OUT "undo the change, or start another run with --name"

enum { SOURCE_LIMIT_BYTES = 64 << 20 };

static const char *const kind_names[] = {
    [PROPOSAL_VARIANT] = "variant",
    [PROPOSAL_UNCHANGED] = "unchanged",
    [PROPOSAL_NOT_APPLICABLE] = "not-applicable",
    NULL,
};

/* A run that was stopped early may not have written the table yet. */
static Table *read_table(const Results *results, const char *name, const char *columns, const char *numbers,
                         GError **error)
{
    g_autofree char *path = g_build_filename(results->folder, name, NULL);
    g_autoptr(Table) table =
        g_file_test(path, G_FILE_TEST_EXISTS) ? table_read(path, columns, error) : table_new(columns);
    return table && table_check_numbers(table, path, numbers, error) ? g_steal_pointer(&table) : NULL;
}

static bool read_tables(Results *results, GError **error)
{
    results->suites = read_table(results, "suites.csv", SUITE_COLUMNS, "repeats,budget", error);
    if (results->suites)
        results->workloads = read_table(results, "workloads.csv", WORKLOAD_COLUMNS, "bytes,operations", error);
    if (results->workloads)
        results->proposals = read_table(results, "proposals.csv", PROPOSAL_COLUMNS, "search_seconds", error);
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
    table_free(results->proposals);
    trial_log_free(results->log);
    g_free(results->folder);
    g_free(results);
}

size_t results_size(const Results *results)
{
    return table_row_count(results->proposals) + trial_log_records(results->log)->len;
}

bool results_write(const Results *results, const char *name, const Table *table, GError **error)
{
    g_autofree char *path = g_build_filename(results->folder, name, NULL);
    return table_write(table, path, error);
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

static void add_suite(Table *table, const Suite *suite)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < suite->strategies->len; i++)
        g_string_append_printf(names, "%s%s", i ? " " : "",
                               g_array_index(suite->strategies, const Strategy *, i)->name);
    table_add_row(table);
    table_set_text(table, "suite", suite->name);
    table_set_text(table, "study", suite->study->name);
    table_set_text(table, "title", suite->title);
    table_set_text(table, "note", suite->note);
    table_set_integer(table, "repeats", suite->repeats);
    table_set_number(table, "budget", suite->budget ? (double)suite->budget : NAN);
    table_set_text(table, "strategies", names->str);
}

static void add_workload(Table *table, const Suite *suite, const Workload *workload)
{
    const Kernel *kernel = workload->kernel;
    table_add_row(table);
    table_set_text(table, "suite", suite->name);
    table_set_text(table, "workload", workload->name);
    table_set_text(table, "file", workload->file);
    table_set_text(table, "function", kernel->function->name);
    table_set_text(table, "init", kernel->init);
    table_set_text(table, "settings", kernel->settings);
    table_set_integer(table, "bytes", (gint64)kernel->bytes);
    table_set_number(table, "operations", kernel->operations > 0 ? kernel->operations : NAN);
    table_set_text(table, "checksum", workload->checksum);
}

/* Fails unless a stored row, if anything was measured under it, is among the `wanted` with the same `binding` cells. */
static bool check_row(const Results *results, const Table *stored, size_t row, const Table *wanted,
                      const char *const *binding, GError **error)
{
    const char *suite = table_text(stored, row, "suite");
    const char *workload = table_has_column(stored, "workload") ? table_text(stored, row, "workload") : NULL;
    if (results_find_proposal(results, suite, workload, NULL) < 0)
        return true;
    g_autofree char *name = workload ? results_key(suite, workload) : g_strdup(suite);
    gssize match = find_row(wanted, suite, workload, NULL);
    if (match < 0)
        return fail_input(error, "%s: this run has results of %s, which the suite no longer lists; " WAY_OUT,
                          results->folder, name);
    for (; *binding; binding++) {
        const char *before = table_text(stored, row, *binding);
        const char *now = table_text(wanted, (size_t)match, *binding);
        if (g_str_equal(before, now))
            continue;
        if (g_str_equal(*binding, "checksum"))
            return fail_input(error, "%s: %s or a header of it has changed since this run measured %s; " WAY_OUT,
                              results->folder, table_text(wanted, (size_t)match, "file"), name);
        return fail_input(error, "%s: this run measured %s with %s '%s', which is now '%s'; " WAY_OUT, results->folder,
                          name, *binding, before, now);
    }
    return true;
}

/* The stored table with the `wanted` rows in place of the suite's own; NULL if that would mix results. */
static Table *with_rows(const Results *results, const Table *stored, const Table *wanted, const char *columns,
                        const char *const *binding, GError **error)
{
    const char *suite = table_text(wanted, 0, "suite");
    gssize first = find_row(stored, suite, NULL, NULL);
    size_t place = first < 0 ? table_row_count(stored) : (size_t)first;
    g_autoptr(Table) merged = table_new(columns);
    for (size_t row = 0; row <= table_row_count(stored); row++) {
        for (size_t i = 0; row == place && i < table_row_count(wanted); i++)
            table_copy_row(merged, wanted, i);
        if (row == table_row_count(stored))
            break;
        if (!holds(stored, row, "suite", suite))
            table_copy_row(merged, stored, row);
        else if (!check_row(results, stored, row, wanted, binding, error))
            return NULL;
    }
    return g_steal_pointer(&merged);
}

bool results_register(Results *results, const Suite *suite, GError **error)
{
    static const char *const suite_binding[] = {"study", "repeats", "budget", "strategies", NULL};
    static const char *const workload_binding[] = {"function", "init", "settings", "checksum", NULL};
    g_autoptr(Table) own_suite = table_new(SUITE_COLUMNS);
    g_autoptr(Table) own_workloads = table_new(WORKLOAD_COLUMNS);
    add_suite(own_suite, suite);
    for (guint i = 0; i < suite->workloads->len; i++)
        add_workload(own_workloads, suite, &g_array_index(suite->workloads, Workload, i));

    g_autoptr(Table) suites = with_rows(results, results->suites, own_suite, SUITE_COLUMNS, suite_binding, error);
    g_autoptr(Table) workloads =
        suites ? with_rows(results, results->workloads, own_workloads, WORKLOAD_COLUMNS, workload_binding, error)
               : NULL;
    if (!workloads || !results_write(results, "workloads.csv", workloads, error) ||
        !results_write(results, "suites.csv", suites, error))
        return false;
    table_free(results->suites);
    table_free(results->workloads);
    results->suites = g_steal_pointer(&suites);
    results->workloads = g_steal_pointer(&workloads);
    return true;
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
        file = g_strdup_printf("variants/%s/%s/%s.c", suite, workload, name);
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
