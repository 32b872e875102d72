#include "study/skips.h"

#define WHOLE "all"

static void add_skip(Table *skips, const char *suite, const char *workload, const char *part, const char *reason)
{
    table_add_row(skips);
    table_set_text(skips, "suite", suite);
    table_set_text(skips, "workload", workload);
    table_set_text(skips, "part", part);
    table_set_text(skips, "reason", reason);
}

Table *skips_of_workloads(const Table *workloads)
{
    Table *skips = table_new(SKIP_COLUMNS);
    for (size_t row = 0; row < table_row_count(workloads); row++)
        if (*table_text(workloads, row, "skipped"))
            add_skip(skips, table_text(workloads, row, "suite"), table_text(workloads, row, "workload"), WHOLE,
                     table_text(workloads, row, "skipped"));
    return skips;
}

bool skips_add_simulation(Results *results, const char *suite, const char *workload, const char *reason, GError **error)
{
    add_skip(results->skips, suite, workload, "simulation", reason);
    return results_write(results, "skipped.csv", results->skips, error);
}

static bool holds(const Table *skips, size_t row, const char *column, const char *text)
{
    return g_str_equal(table_text(skips, row, column), text);
}

bool skips_have(const Results *results, const char *suite, const char *workload)
{
    for (size_t row = 0; row < table_row_count(results->skips); row++)
        if (holds(results->skips, row, "suite", suite) && holds(results->skips, row, "workload", workload))
            return true;
    return false;
}

/* Names the first of `rows` and those with the same cause, and removes them. */
static void take_alike(const Table *skips, GArray *rows, GString *text)
{
    const size_t first = g_array_index(rows, size_t, 0);
    const char *reason = table_text(skips, first, "reason");
    unsigned count = 0;
    for (guint i = 0; i < rows->len;) {
        const size_t row = g_array_index(rows, size_t, i);
        if (holds(skips, row, "reason", reason) && holds(skips, row, "part", table_text(skips, first, "part"))) {
            g_string_append_printf(text, "%s%s", count++ ? ", " : "", table_text(skips, row, "workload"));
            g_array_remove_index(rows, i);
        } else {
            i++;
        }
    }
    g_string_append_printf(text, " %s %s: %s", count == 1 ? "is" : "are",
                           holds(skips, first, "part", WHOLE) ? "left out" : "not simulated", reason);
}

char *skips_text(const Results *results, const char *suite, bool (*matters)(const Skip *skip, const void *data),
                 const void *data)
{
    const Table *skips = results->skips;
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(size_t));
    for (size_t row = 0; row < table_row_count(skips); row++) {
        const gssize listed = results_find_workload(results, suite, table_text(skips, row, "workload"));
        const Skip skip = {results->workloads, (size_t)listed, holds(skips, row, "part", WHOLE)};
        if (holds(skips, row, "suite", suite) && listed >= 0 && (!matters || matters(&skip, data)))
            g_array_append_val(rows, row);
    }
    GString *text = g_string_new(NULL);
    while (rows->len > 0)
        take_alike(skips, rows, g_string_append(text, text->len > 0 ? ". " : ""));
    return g_string_free(text, text->len == 0);
}
