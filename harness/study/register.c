/* Entering a suite in a run's folder without mixing its results with those of another. */
#include "study/study.h"

#include <math.h>

/* In the study's order, so that the file is the same each time. */
static void add_own(Table *table, const StudyKey *keys, GHashTable *values)
{
    for (; keys && keys->name; keys++) {
        table_add_column(table, keys->name);
        table_set_text(table, keys->name, g_hash_table_lookup(values, keys->name));
    }
}

static const char *scale_of(const Suite *suite)
{
    return suite->is_reduced ? "reduced" : "full";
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
    table_add_column(table, "scale");
    table_set_text(table, "scale", scale_of(suite));
    add_own(table, suite->study->keys, suite->keys);
}

static void describe_kernel(Table *table, const Workload *workload)
{
    const Kernel *kernel = workload->kernel;
    table_set_text(table, "function", kernel->function->name);
    table_set_text(table, "init", kernel->init);
    table_set_text(table, "settings", kernel->settings);
    table_set_integer(table, "bytes", (gint64)kernel->bytes);
    table_set_number(table, "operations", kernel->operations > 0 ? kernel->operations : NAN);
    table_add_column(table, "order");
    table_set_text(table, "order", workload->order);
}

static void describe_program(Table *table, const Workload *workload)
{
    table_set_text(table, "settings", workload->set);
    table_add_column(table, "skipped");
    table_set_text(table, "skipped", workload->skipped);
}

/* What was measured of a program stands, even if a tool that builds it has since gone. */
static void keep_measured(Table *table, const Results *results, const Suite *suite, const Workload *workload)
{
    const gssize row = results_find_workload(results, suite->name, workload->name);
    if (row < 0 || !results_has_measured(results, suite->name, workload->name))
        return;
    table_set_text(table, "checksum", table_text(results->workloads, (size_t)row, "checksum"));
    table_set_text(table, "skipped", NULL);
}

static void add_workload(Table *table, const Results *results, const Suite *suite, const Workload *workload)
{
    table_add_row(table);
    table_set_text(table, "suite", suite->name);
    table_set_text(table, "workload", workload->name);
    table_set_text(table, "file", workload->file);
    table_set_text(table, "checksum", workload->checksum);
    (workload->kernel ? describe_kernel : describe_program)(table, workload);
    if (workload->skipped)
        keep_measured(table, results, suite, workload);
    add_own(table, suite->study->flags, workload->flags);
    if (workload->shard > 0) {
        table_add_column(table, "shard");
        table_set_integer(table, "shard", workload->shard);
    }
}

static void add_rule(Table *table, const Suite *suite, const Claim *claim)
{
    table_add_row(table);
    table_set_text(table, "suite", suite->name);
    table_set_text(table, "claim", claim->name);
    table_set_text(table, "says", claim->says);
    table_set_text(table, "paper", claim->paper);
    table_set_text(table, "rule", claim->rule);
    table_set_text(table, "scale", scale_of(suite));
}

/* Fails unless a stored row, if anything was measured under it, is among the `wanted` and says the same. */
static bool check_row(const Results *results, const Table *stored, size_t row, const Table *wanted, GError **error)
{
    static const char *const free_to_change[] = {"title", "note", "scale", "file", "bytes", "operations", NULL};
    const char *suite = table_text(stored, row, "suite");
    const char *workload = table_has_column(stored, "workload") ? table_text(stored, row, "workload") : NULL;
    if (!results_has_measured(results, suite, workload))
        return true;
    g_autofree char *name = results_key(suite, workload);
    size_t match = 0;
    while (workload && match < table_row_count(wanted) && !g_str_equal(table_text(wanted, match, "workload"), workload))
        match++;
    if (match == table_row_count(wanted))
        return fail_input(error, "%s: this run has results of %s, which the suite no longer lists; " WAY_OUT,
                          results->folder, name);
    for (size_t i = 0; i < table_column_count(wanted); i++) {
        const char *column = table_column_name(wanted, i);
        const char *before = table_text(stored, row, column);
        const char *now = table_text(wanted, match, column);
        if (g_str_equal(before, now) || g_strv_contains(free_to_change, column))
            continue;
        if (g_str_equal(column, "checksum"))
            return fail_input(error, "%s: %s or a header of it has changed since this run measured %s; " WAY_OUT,
                              results->folder, table_text(wanted, match, "file"), name);
        if (g_str_equal(column, "shard"))
            return fail_input(error,
                              "%s: the suites or their workloads have changed, so %s would move to shard %s; " WAY_OUT,
                              results->folder, name, now);
        return fail_input(error, "%s: this run measured %s with %s '%s', which is now '%s'; " WAY_OUT, results->folder,
                          name, column, before, now);
    }
    return true;
}

static bool check_rows(const Results *results, const Table *stored, const char *suite, const Table *wanted,
                       GError **error)
{
    for (size_t row = 0; row < table_row_count(stored); row++)
        if (g_str_equal(table_text(stored, row, "suite"), suite) && !check_row(results, stored, row, wanted, error))
            return false;
    return true;
}

/* Puts the `wanted` rows in place of the suite's own, in the table and in its file. */
static bool replace_rows(const Results *results, const char *name, Table **stored, const char *suite,
                         const Table *wanted, GError **error)
{
    g_autoptr(Table) merged = table_new("suite");
    for (size_t i = 0; i < table_column_count(*stored); i++)
        table_add_column(merged, table_column_name(*stored, i));
    for (size_t i = 0; i < table_column_count(wanted); i++)
        table_add_column(merged, table_column_name(wanted, i));
    size_t placed = 0;
    for (size_t row = 0; row <= table_row_count(*stored); row++) {
        if (row < table_row_count(*stored) && !g_str_equal(table_text(*stored, row, "suite"), suite))
            table_copy_row(merged, *stored, row);
        else
            while (placed < table_row_count(wanted))
                table_copy_row(merged, wanted, placed++);
    }
    if (!results_write(results, name, merged, error))
        return false;
    table_free(*stored);
    *stored = g_steal_pointer(&merged);
    return true;
}

bool results_register(Results *results, const Suite *suite, GError **error)
{
    g_autoptr(Table) own_suite = table_new(SUITE_COLUMNS);
    g_autoptr(Table) workloads = table_new(WORKLOAD_COLUMNS);
    g_autoptr(Table) rules = table_new(RULE_COLUMNS);
    g_autoptr(Table) no_failures = table_new(FAILURE_COLUMNS);
    add_suite(own_suite, suite);
    for (guint i = 0; i < suite->workloads->len; i++)
        add_workload(workloads, results, suite, &g_array_index(suite->workloads, Workload, i));
    for (guint i = 0; i < suite->claims->len; i++)
        add_rule(rules, suite, &g_array_index(suite->claims, Claim, i));
    g_autoptr(Table) skips = skips_of_workloads(workloads);
    return check_rows(results, results->suites, suite->name, own_suite, error) &&
           check_rows(results, results->workloads, suite->name, workloads, error) &&
           replace_rows(results, "failures.csv", &results->failures, suite->name, no_failures, error) &&
           (table_row_count(results->skips) + table_row_count(skips) == 0 ||
            replace_rows(results, "skipped.csv", &results->skips, suite->name, skips, error)) &&
           replace_rows(results, "rules.csv", &results->rules, suite->name, rules, error) &&
           replace_rows(results, "workloads.csv", &results->workloads, suite->name, workloads, error) &&
           replace_rows(results, "suites.csv", &results->suites, suite->name, own_suite, error);
}
