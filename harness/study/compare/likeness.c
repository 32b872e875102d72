#include "study/compare/likeness.h"

#include "study/compare/differences.h"
#include "study/compare/pairs.h"

/* A run lists only the sources of its own suites. One that could list none, for want of dpkg, is like no other. */
static bool is_within(const char *some, const char *all)
{
    g_auto(GStrv) items = g_strsplit(some, ", ", -1), others = g_strsplit(all, ", ", -1);
    for (GStrv item = items; *item; item++)
        if (!g_strv_contains((const char *const *)others, *item))
            return false;
    return *some || !*all;
}

static const char *shown(const char *value)
{
    return *value ? value : "(none)";
}

char *facts_differ(const Results *run, const Results *other, const char *keys)
{
    g_auto(GStrv) names = g_strsplit(keys, ",", -1);
    g_autoptr(GString) text = g_string_new(NULL);
    for (GStrv name = names; *name; name++) {
        const char *own = results_fact(run, *name), *theirs = results_fact(other, *name);
        const bool is_recorded = row_where(run->manifest, NULL, "key", *name) >= 0,
                   is_known = row_where(other->manifest, NULL, "key", *name) >= 0;
        if (is_recorded != is_known)
            g_string_append_printf(text, "%sone run does not record %s", text->len ? "; " : "", *name);
        else if (g_str_equal(*name, "sources") ? !is_within(own, theirs) && !is_within(theirs, own)
                                               : !g_str_equal(own, theirs))
            g_string_append_printf(text, "%s%s is %s, not %s", text->len ? "; " : "", *name, shown(own), shown(theirs));
    }
    return text->len ? g_strdup(text->str) : NULL;
}

/* The first column that differs, or NULL. */
static const char *setting_differs(const Table *table, size_t row, const Table *other, size_t other_row, bool for_times)
{
    for (size_t i = 0; i < table_column_count(table) + table_column_count(other); i++) {
        const size_t own = table_column_count(table);
        const char *column = i < own ? table_column_name(table, i) : table_column_name(other, i - own);
        if (!is_setting(column) || (!for_times && (g_str_equal(column, "repeats") || g_str_equal(column, "budget"))))
            continue;
        g_autoptr(GString) a = g_string_new(NULL), b = g_string_new(NULL);
        table_append_plain(table, row, column, a);
        table_append_plain(other, other_row, column, b);
        if (!g_string_equal(a, b))
            return column;
    }
    return NULL;
}

char *workload_differs(const Results *run, const Results *other, const char *suite, const char *workload,
                       bool for_times)
{
    const gssize own = results_find_workload(run, suite, workload),
                 theirs = results_find_workload(other, suite, workload);
    const gssize own_suite = row_where(run->suites, NULL, "suite", suite),
                 their_suite = row_where(other->suites, NULL, "suite", suite);
    if (own < 0 || theirs < 0 || own_suite < 0 || their_suite < 0)
        return g_strdup_printf("only one run has %s/%s", suite, workload);
    if (!for_times && (skips_have(run, suite, workload) || skips_have(other, suite, workload)))
        return g_strdup_printf("one run lacked a tool for %s/%s", suite, workload);
    const char *column = setting_differs(run->suites, (size_t)own_suite, other->suites, (size_t)their_suite, for_times);
    if (column)
        return g_strdup_printf("the suite %s has another value of %s", suite, column);
    column = setting_differs(run->workloads, (size_t)own, other->workloads, (size_t)theirs, for_times);
    if (column)
        return g_strdup_printf("%s/%s has another value of %s", suite, workload, column);
    /* A checksum takes in the compiler and the system's headers too. */
    g_autofree char *tools = facts_differ(run, other, BASIS_CODE);
    if (!tools && !g_str_equal(table_text(run->workloads, (size_t)own, "checksum"),
                               table_text(other->workloads, (size_t)theirs, "checksum")))
        return g_strdup_printf("%s/%s has another source", suite, workload);
    return NULL;
}
