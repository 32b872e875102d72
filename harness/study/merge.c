#include "study/merge.h"

#include "base/files.h"
#include "study/agree.h"
#include "table/log.h"

#include <unistd.h>

static const size_t FILE_LIMIT_BYTES = (size_t)1 << 30;

typedef struct {
    Results target;       /* only its folder */
    GPtrArray *parts;     /* Results, by index from 0; NULL for a shard that is missing */
    const Results *first; /* of those */
    GString *missing, *unfinished;
} Merge;

static void merge_clear(Merge *merge)
{
    g_free(merge->target.folder);
    g_ptr_array_unref(merge->parts);
    g_string_free(merge->missing, true);
    g_string_free(merge->unfinished, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Merge, merge_clear)

static void free_part(void *results)
{
    results_free(results);
}

static void free_table(void *table)
{
    table_free(table);
}

static bool has_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* One that has measured nothing yet may be halfway through registering its suites, and counts as missing. */
static bool add_part(Merge *merge, Shard shard, GError **error)
{
    g_autofree char *folder = shard_folder(merge->target.folder, shard);
    const bool is_finished = has_file(folder, SHARD_LAST_FILE);
    g_autoptr(Results) part = NULL;
    if ((is_finished || has_file(folder, "manifest.csv")) && !(part = results_read(folder, error)))
        return false;
    if (part && !is_finished && results_size(part) == 0)
        results_free(g_steal_pointer(&part));
    GString *list = part ? merge->unfinished : merge->missing;
    if (!is_finished)
        g_string_append_printf(list, "%s%u", list->len > 0 ? ", " : "", shard.index);
    if (part && merge->first && !shards_agree(merge->first, part, error))
        return false;
    if (!merge->first)
        merge->first = part;
    g_ptr_array_add(merge->parts, g_steal_pointer(&part));
    return true;
}

/* The place in Merge.parts of the shard that has this row of the first's workloads. */
static guint owner_of(const Merge *merge, size_t workload)
{
    return (guint)table_number(merge->first->workloads, workload, "shard") - 1;
}

static bool check_merge(const Merge *merge, GError **error)
{
    const char *folder = merge->target.folder;
    const Table *workloads = merge->first->workloads;
    for (size_t row = 0; row < table_row_count(workloads); row++)
        if (!g_ascii_string_to_unsigned(table_text(workloads, row, "shard"), 10, 1, merge->parts->len, NULL, NULL))
            return fail_input(error, "%s/workloads.csv:%u: the shard is not from 1 to %u; restore the file",
                              merge->first->folder, table_line(workloads, row), merge->parts->len);
    g_autoptr(Results) before = results_read(folder, NULL);
    return !before || *results_fact(before, FACT_SHARDS) || results_size(before) == 0 ||
           fail_input(error,
                      "%s: this run has results of its own, which merging would replace; move its folder shards "
                      "into another run's",
                      folder);
}

/* The first's, since what may differ among the nodes binds nothing. */
static bool write_manifest(const Merge *merge, GError **error)
{
    g_autoptr(Table) table = table_new("key,value");
    const Table *facts = merge->first->manifest;
    for (size_t row = 0; row < table_row_count(facts); row++)
        if (!g_str_equal(table_text(facts, row, "key"), FACT_BINDING))
            table_copy_row(table, facts, row);
    g_autofree char *count = g_strdup_printf("%u", merge->parts->len);
    const char *const own[][2] = {
        {FACT_SHARDS, count}, {FACT_MISSING, merge->missing->str}, {FACT_UNFINISHED, merge->unfinished->str}};
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++) {
        table_add_row(table);
        table_set_text(table, "key", own[i][0]);
        table_set_text(table, "value", own[i][1]);
    }
    return results_write(&merge->target, "manifest.csv", table, error);
}

/* Who had each workload moves to shards.csv. Whether it was skipped is for that shard to say. */
static bool write_workloads(const Merge *merge, GError **error)
{
    const Table *listed = merge->first->workloads;
    g_autoptr(Table) workloads = table_new("suite"), dealt = table_new("suite,workload,shard");
    for (size_t i = 0; i < table_column_count(listed); i++)
        if (!g_str_equal(table_column_name(listed, i), "shard"))
            table_add_column(workloads, table_column_name(listed, i));
    for (size_t row = 0; row < table_row_count(listed); row++) {
        const char *suite = table_text(listed, row, "suite"), *name = table_text(listed, row, "workload");
        const Results *owner = merge->parts->pdata[owner_of(merge, row)], *source = owner ? owner : merge->first;
        table_copy_row(workloads, source->workloads, (size_t)results_find_workload(source, suite, name));
        table_copy_row(dealt, listed, row);
        g_autofree char *raw = results_raw_path(&merge->target, suite, name);
        if (!owner)
            unlink(raw); /* from an earlier merge, it would stand for rows that are gone */
    }
    return results_write(&merge->target, "workloads.csv", workloads, error) &&
           results_write(&merge->target, "shards.csv", dealt, error);
}

/* Empty if the shard has not written it. */
static Table *read_part(const Results *part, const char *name, GError **error)
{
    g_autofree char *path = part ? g_build_filename(part->folder, name, NULL) : NULL;
    return path && g_file_test(path, G_FILE_TEST_EXISTS) ? table_log_read(path, NULL, error) : table_new("");
}

/* SUITE/WORKLOAD. The suite is in a column, or in the cell as in trials.csv, or else the file is SUITE-KIND.csv. */
static char *key_of_row(const Table *table, size_t row, const char *file)
{
    const char *workload = table_text(table, row, "workload"), *slash = strchr(workload, '/');
    if (table_has_column(table, "suite"))
        return results_key(table_text(table, row, "suite"), workload);
    if (slash)
        return g_strndup(workload, (size_t)(slash + 1 - workload) + strcspn(slash + 1, "/"));
    const char *hyphen = strrchr(file, '-');
    return g_strdup_printf("%.*s/%s", hyphen ? (int)(hyphen - file) : 0, file, workload);
}

/* From each key to a GArray of size_t. */
static GHashTable *rows_by_key(const Table *table, const char *file)
{
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    for (size_t row = 0; row < table_row_count(table); row++) {
        g_autofree char *key = key_of_row(table, row, file);
        GArray *rows = g_hash_table_lookup(index, key);
        if (!rows)
            g_hash_table_insert(index, g_steal_pointer(&key), rows = g_array_new(false, false, sizeof(size_t)));
        g_array_append_val(rows, row);
    }
    return index;
}

/* In the order of the workloads, which is the one in which an unsplit run takes them. */
static bool merge_table(const Merge *merge, const char *name, GError **error)
{
    g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func(free_table);
    g_autoptr(GPtrArray) indexes = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    g_autoptr(Table) merged = table_new("");
    for (guint i = 0; i < merge->parts->len; i++) {
        Table *table = read_part(merge->parts->pdata[i], name, error);
        if (!table)
            return false;
        g_ptr_array_add(tables, table);
        g_ptr_array_add(indexes, rows_by_key(table, name));
        for (size_t column = 0; column < table_column_count(table); column++)
            table_add_column(merged, table_column_name(table, column));
    }
    const Table *listed = merge->first->workloads;
    for (size_t workload = 0; workload < table_row_count(listed); workload++) {
        const guint owner = owner_of(merge, workload);
        g_autofree char *key =
            results_key(table_text(listed, workload, "suite"), table_text(listed, workload, "workload"));
        const GArray *rows = g_hash_table_lookup(indexes->pdata[owner], key);
        for (guint i = 0; rows && i < rows->len; i++)
            table_copy_row(merged, tables->pdata[owner], g_array_index(rows, size_t, i));
    }
    return !table_has_column(merged, "workload") || results_write(&merge->target, name, merged, error);
}

/* Names that start with a dot are files being written. */
static GStrv folder_names(const char *path)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name = NULL; folder && (name = g_dir_read_name(folder));)
        if (*name != '.')
            g_strv_builder_add(names, name);
    return g_strv_builder_end(names);
}

/* Trials are written last, so with them read first a running shard's other tables cover them all. */
static bool merge_tables(const Merge *merge, GError **error)
{
    static const char *const not_by_rows[] = {"manifest.csv", "suites.csv",    "rules.csv", "workloads.csv",
                                              "trials.csv",   SHARD_LAST_FILE, NULL};
    if (!merge_table(merge, "trials.csv", error))
        return false;
    g_autoptr(GHashTable) merged = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < merge->parts->len; i++) {
        const Results *part = merge->parts->pdata[i];
        g_auto(GStrv) names = part ? folder_names(part->folder) : NULL;
        for (GStrv name = names; name && *name; name++)
            if (g_str_has_suffix(*name, ".csv") && !g_strv_contains(not_by_rows, *name) &&
                g_hash_table_add(merged, g_strdup(*name)) && !merge_table(merge, *name, error))
                return false;
    }
    return true;
}

static bool copy_folder(const char *from, const char *to, bool takes_files, GError **error)
{
    if (!folder_create(to, error))
        return false;
    g_auto(GStrv) names = folder_names(from);
    for (GStrv name = names; *name; name++) {
        g_autofree char *source = g_build_filename(from, *name, NULL), *target = g_build_filename(to, *name, NULL);
        if (g_file_test(source, G_FILE_TEST_IS_DIR)) {
            if (!copy_folder(source, target, true, error))
                return false;
        } else if (takes_files) {
            size_t bytes = 0;
            g_autofree char *text = file_read(source, FILE_LIMIT_BYTES, &bytes, error);
            if (!text || !file_update(target, text, bytes, error))
                return false;
        }
    }
    return true;
}

bool shards_merge(const char *run_folder, const GArray *shards, GError **error)
{
    const unsigned count = g_array_index(shards, Shard, 0).count;
    g_auto(Merge) merge = {.target = {.folder = g_strdup(run_folder)},
                           .parts = g_ptr_array_new_with_free_func(free_part),
                           .missing = g_string_new(NULL),
                           .unfinished = g_string_new(NULL)};
    for (unsigned index = 1; index <= count; index++)
        if (!add_part(&merge, (Shard){index, count}, error))
            return false;
    if (!merge.first)
        return fail_input(error, "%s: none of its %u shards has measured anything; wait for them, or run them again",
                          run_folder, count);
    if (!check_merge(&merge, error) || !write_manifest(&merge, error) || !merge_tables(&merge, error) ||
        !write_workloads(&merge, error) || !results_write(&merge.target, "suites.csv", merge.first->suites, error) ||
        !results_write(&merge.target, "rules.csv", merge.first->rules, error))
        return false;
    for (unsigned i = 0; i < count; i++) {
        const Results *part = merge.parts->pdata[i];
        if (part && !copy_folder(part->folder, run_folder, false, error))
            return false;
    }
    return true;
}
