#include "study/agree.h"

#include "study/merge.h"

#define SAME_COMMAND "give every shard the same command and files, and delete the one that had others"

static bool agree_on_platform(const Results *one, const Results *other, GError **error)
{
    /* These three may change between the sittings of one machine, but simulated counts depend on them. */
    g_autofree char *both = g_strjoin(" ", results_fact(one, FACT_BINDING), results_fact(other, FACT_BINDING), "libc",
                                      "llvm", "commit", NULL);
    g_auto(GStrv) keys = g_strsplit(both, " ", -1);
    for (GStrv key = keys; *key; key++)
        if (!g_str_equal(results_fact(one, *key), results_fact(other, *key)))
            return fail_input(error,
                              "%s has %s '%s', but %s has '%s', and trials are never mixed; delete one of them, and "
                              "run it again on a node like the others and with their flags",
                              other->folder, *key, results_fact(other, *key), one->folder, results_fact(one, *key));
    return true;
}

typedef struct {
    const char *folder;
    const Table *table;
} Side;

/* A node that lacks a program's compiler or headers cannot tell its checksum. */
static bool may_differ(const char *column, Side one, size_t row, Side other, size_t match)
{
    return g_str_equal(column, "skipped") ||
           (g_str_equal(column, "checksum") &&
            (*table_text(one.table, row, "skipped") || *table_text(other.table, match, "skipped")));
}

static char *row_name(const Table *table, size_t row, const char *key)
{
    return g_strjoin("/", table_text(table, row, "suite"), key ? table_text(table, row, key) : NULL, NULL);
}

/* Whether the other has each row of the one. With `suite`, the column `key`, which may be NULL, names a row. */
static bool has_rows(Side one, Side other, const char *key, GError **error)
{
    g_autoptr(GHashTable) rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t row = 0; row < table_row_count(other.table); row++)
        g_hash_table_insert(rows, row_name(other.table, row, key), GSIZE_TO_POINTER(row));
    for (size_t row = 0; row < table_row_count(one.table); row++) {
        g_autofree char *name = row_name(one.table, row, key);
        void *found = NULL;
        if (!g_hash_table_lookup_extended(rows, name, NULL, &found))
            return fail_input(error, "%s has the %s %s, but %s does not; " SAME_COMMAND, one.folder,
                              key ? key : "suite", name, other.folder);
        const size_t match = GPOINTER_TO_SIZE(found);
        for (size_t i = 0; i < table_column_count(one.table); i++) {
            const char *column = table_column_name(one.table, i);
            const char *own = table_text(one.table, row, column), *theirs = table_text(other.table, match, column);
            if (g_str_equal(own, theirs) || may_differ(column, one, row, other, match))
                continue;
            if (g_str_equal(column, "checksum"))
                return fail_input(error, "%s and %s had different sources or headers for %s; " SAME_COMMAND, one.folder,
                                  other.folder, name);
            return fail_input(error, "%s has %s with %s '%s', but %s has '%s'; " SAME_COMMAND, one.folder, name, column,
                              own, other.folder, theirs);
        }
    }
    return true;
}

static bool agree_on_table(Side first, Side second, const char *key, GError **error)
{
    return has_rows(first, second, key, error) && has_rows(second, first, key, error);
}

bool shards_agree(const Results *one, const Results *other, GError **error)
{
    const char *here = one->folder, *there = other->folder;
    return agree_on_platform(one, other, error) &&
           agree_on_table((Side){here, one->suites}, (Side){there, other->suites}, NULL, error) &&
           agree_on_table((Side){here, one->workloads}, (Side){there, other->workloads}, "workload", error) &&
           agree_on_table((Side){here, one->rules}, (Side){there, other->rules}, "claim", error);
}
