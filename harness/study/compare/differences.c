#include "study/compare/differences.h"

#define ABSENT "(not run)"

typedef struct {
    char *name;
    const char *kind;
    char **values; /* one for each run; NULL where the fact does not arise */
} Fact;

typedef struct {
    const GPtrArray *runs;
    GPtrArray *facts; /* in the order in which they are shown */
    GHashTable *by_name;
} Facts;

static bool is_among(const char *word, const char *words)
{
    g_auto(GStrv) list = g_strsplit(words, " ", -1);
    return g_strv_contains((const char *const *)list, word);
}

bool is_setting(const char *column)
{
    return !is_among(column, "suite workload file title note bytes operations checksum shard");
}

/* Takes the name. */
static void set_fact(Facts *facts, const char *kind, char *name, guint run, const char *value)
{
    Fact *fact = g_hash_table_lookup(facts->by_name, name);
    if (!fact) {
        fact = g_new(Fact, 1);
        *fact = (Fact){g_strdup(name), kind, g_new0(char *, facts->runs->len)};
        g_ptr_array_add(facts->facts, fact);
        g_hash_table_insert(facts->by_name, fact->name, fact);
    }
    g_free(name);
    g_free(fact->values[run]);
    fact->values[run] = g_strdup(value);
}

/* A run from before a fact was recorded differs from a later one in that, and in nothing that it does not say. */
static void add_manifest_fact(Facts *facts, const char *key)
{
    if (is_among(key, "format started load cpu cpus repeats binding shards missing_shards unfinished_shards"))
        return;
    const char *kind = is_among(key, "profile seed events assumed_caches cflags libs") ? "input"
                       : is_among(key, "version commit compiler cc libc library_path packages sources llvm valgrind")
                           ? "software"
                           : "platform";
    for (guint i = 0; i < facts->runs->len; i++) {
        const Results *results = ((const Run *)facts->runs->pdata[i])->results;
        const char *value = results_fact(results, key);
        const bool is_unknown = row_where(results->manifest, NULL, "key", key) < 0 && g_str_equal(kind, "software");
        set_fact(facts, kind, g_strdup(key), i, is_unknown ? "(not recorded)" : value);
    }
}

/* Of every column that any run has, since a run has only those of its own studies. */
static void add_settings(Facts *facts, const char *owner, const Table *const *tables, const gssize *rows)
{
    g_autoptr(GString) value = g_string_new(NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint from = 0; from < facts->runs->len; from++)
        for (size_t c = 0; c < table_column_count(tables[from]); c++) {
            const char *column = table_column_name(tables[from], c);
            if (!is_setting(column) || !g_hash_table_add(seen, (void *)(uintptr_t)column))
                continue;
            for (guint i = 0; i < facts->runs->len; i++) {
                if (rows[i] < 0)
                    continue;
                table_append_plain(tables[i], (size_t)rows[i], column, g_string_truncate(value, 0));
                set_fact(facts, "input", g_strjoin(" ", owner, column, NULL), i, value->str);
            }
        }
}

static bool is_done(const Facts *facts, const char *owner)
{
    return g_hash_table_contains(facts->by_name, owner);
}

static void add_suite(Facts *facts, const char *suite)
{
    g_autofree char *name = g_strconcat("suite ", suite, NULL);
    if (is_done(facts, name))
        return;
    g_autofree const Table **tables = g_new(const Table *, facts->runs->len);
    g_autofree gssize *rows = g_new(gssize, facts->runs->len);
    for (guint i = 0; i < facts->runs->len; i++) {
        tables[i] = ((const Run *)facts->runs->pdata[i])->results->suites;
        rows[i] = run_find_suite(facts->runs->pdata[i], suite);
        set_fact(facts, "input", g_strdup(name), i, rows[i] < 0 ? ABSENT : "run");
    }
    add_settings(facts, suite, tables, rows);
}

static void add_workload(Facts *facts, const char *suite, const char *workload)
{
    g_autofree char *key = results_key(suite, workload);
    if (is_done(facts, key))
        return;
    g_autofree const Table **tables = g_new(const Table *, facts->runs->len);
    g_autofree gssize *rows = g_new(gssize, facts->runs->len);
    for (guint i = 0; i < facts->runs->len; i++) {
        const Run *run = facts->runs->pdata[i];
        tables[i] = run->results->workloads;
        rows[i] = results_find_workload(run->results, suite, workload);
        if (run_find_suite(run, suite) >= 0)
            set_fact(facts, "input", g_strdup(key), i, rows[i] < 0 ? ABSENT : "run");
    }
    add_settings(facts, key, tables, rows);
}

static void add_run(Facts *facts, guint index)
{
    const Results *results = ((const Run *)facts->runs->pdata[index])->results;
    for (size_t row = 0; row < table_row_count(results->suites); row++)
        add_suite(facts, table_text(results->suites, row, "suite"));
    for (size_t row = 0; row < table_row_count(results->workloads); row++)
        add_workload(facts, table_text(results->workloads, row, "suite"),
                     table_text(results->workloads, row, "workload"));
    for (size_t row = 0; row < table_row_count(results->rules); row++)
        set_fact(facts, "input",
                 g_strdup_printf("%s rule of %s", table_text(results->rules, row, "suite"),
                                 table_text(results->rules, row, "claim")),
                 index, table_text(results->rules, row, "rule"));
}

static void add_if_differing(Table *table, const GPtrArray *runs, const Fact *fact)
{
    const char *first = NULL;
    bool differs = false;
    for (guint i = 0; i < runs->len; i++) {
        first = first ? first : fact->values[i];
        differs |= fact->values[i] && !g_str_equal(first, fact->values[i]);
    }
    for (guint i = 0; differs && i < runs->len; i++) {
        if (!fact->values[i])
            continue;
        table_add_row(table);
        table_set_text(table, "run", ((const Run *)runs->pdata[i])->name);
        table_set_text(table, "kind", fact->kind);
        table_set_text(table, "fact", fact->name);
        table_set_text(table, "value", fact->values[i]);
    }
}

Table *differences_table(const GPtrArray *runs)
{
    g_autoptr(GPtrArray) list = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    Facts facts = {runs, list, by_name};
    for (guint i = 0; i < runs->len; i++) {
        const Table *manifest = ((const Run *)runs->pdata[i])->results->manifest;
        for (size_t row = 0; row < table_row_count(manifest); row++)
            if (!is_done(&facts, table_text(manifest, row, "key")))
                add_manifest_fact(&facts, table_text(manifest, row, "key"));
    }
    for (guint i = 0; i < runs->len; i++)
        add_run(&facts, i);

    static const char *const kinds[] = {"platform", "software", "input"};
    Table *table = table_new("run,kind,fact,value");
    for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++)
        for (guint i = 0; i < list->len; i++)
            if (g_str_equal(((const Fact *)list->pdata[i])->kind, kinds[kind]))
                add_if_differing(table, runs, list->pdata[i]);
    for (guint i = 0; i < list->len; i++) {
        Fact *fact = list->pdata[i];
        for (guint run = 0; run < runs->len; run++)
            g_free(fact->values[run]);
        g_free((void *)fact->values);
        g_free(fact->name);
    }
    return table;
}
