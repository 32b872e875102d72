#include "study/locality/ledger.h"

#include <math.h>

#define COUNT_COLUMNS "accesses,misses," KIND_COLUMNS

static const struct {
    const char *name, *texts, *numbers;
} TABLES[LEDGER_TABLES] = {
    [LEDGER_MISSES] = {"misses", "workload,version,cache,level,variable,source", COUNT_COLUMNS},
    [LEDGER_SWEEP] = {"sweep", "workload,version,size,cache,level,variable,source", COUNT_COLUMNS},
    [LEDGER_SET] = {"set", "workload,version,operation,variable", "set,step,way,offset_bytes,bytes"},
};

static char *table_file(const Ledger *ledger, LedgerTable table)
{
    return g_strdup_printf("%s-%s.csv", ledger->suite, TABLES[table].name);
}

static char *table_columns(LedgerTable table)
{
    return g_strjoin(",", TABLES[table].texts, TABLES[table].numbers, NULL);
}

static void subject_clear(void *item)
{
    Subject *subject = item;
    g_free(subject->key);
    table_free(subject->versions);
    g_array_unref(subject->judgements);
}

static bool read_subject(Ledger *ledger, size_t row, GError **error)
{
    const Results *results = ledger->results;
    Subject subject = {table_text(results->workloads, row, "workload"), .row = row};
    if (!g_str_equal(table_text(results->workloads, row, "suite"), ledger->suite) ||
        *table_text(results->workloads, row, "skipped") ||
        results_find_failure(results, ledger->suite, subject.name) >= 0)
        return true;
    g_autofree char *path = results_raw_path(results, ledger->suite, subject.name);
    subject.key = results_key(ledger->suite, subject.name);
    subject.judgements = trials_judge(results->log, subject.key);
    subject.versions = results_table(results, path + strlen(results->folder), VERSION_COLUMNS, "timed_cores", error);
    g_array_append_val(ledger->subjects, subject);
    return subject.versions != NULL;
}

Ledger *ledger_read(const Results *results, size_t suite_row, GError **error)
{
    g_autoptr(Ledger) ledger = g_new(Ledger, 1);
    *ledger = (Ledger){results, table_text(results->suites, suite_row, "suite"),
                       (unsigned)fmax(table_number(results->suites, suite_row, "repeats"), 1),
                       .subjects = g_array_new(false, false, sizeof(Subject))};
    g_array_set_clear_func(ledger->subjects, subject_clear);
    for (LedgerTable table = 0; table < LEDGER_TABLES; table++) {
        g_autofree char *file = table_file(ledger, table), *columns = table_columns(table);
        if (!(ledger->tables[table] = results_table(results, file, columns, TABLES[table].numbers, error)))
            return NULL;
    }
    for (size_t row = 0; row < table_row_count(results->workloads); row++)
        if (!read_subject(ledger, row, error))
            return NULL;
    return g_steal_pointer(&ledger);
}

void ledger_free(Ledger *ledger)
{
    if (!ledger)
        return;
    for (LedgerTable table = 0; table < LEDGER_TABLES; table++)
        table_free(ledger->tables[table]);
    g_array_unref(ledger->subjects);
    g_free(ledger);
}

void ledger_forget(Ledger *ledger, const char *workload)
{
    for (LedgerTable table = 0; table < LEDGER_TABLES; table++) {
        g_autoptr(Table) before = ledger->tables[table];
        g_autofree char *columns = table_columns(table);
        ledger->tables[table] = table_new(columns);
        for (size_t row = 0; row < table_row_count(before); row++)
            if (!g_str_equal(table_text(before, row, "workload"), workload))
                table_copy_row(ledger->tables[table], before, row);
    }
}

bool ledger_write(const Ledger *ledger, GError **error)
{
    for (LedgerTable table = 0; table < LEDGER_TABLES; table++) {
        g_autofree char *file = table_file(ledger, table);
        if (!results_write(ledger->results, file, ledger->tables[table], error))
            return false;
    }
    return true;
}

const Subject *ledger_subject(const Ledger *ledger, const char *workload)
{
    for (guint i = 0; i < ledger->subjects->len; i++)
        if (g_str_equal(g_array_index(ledger->subjects, Subject, i).name, workload))
            return &g_array_index(ledger->subjects, Subject, i);
    return NULL;
}

const char *subject_flag(const Ledger *ledger, const Subject *subject, const char *flag)
{
    return table_text(ledger->results->workloads, subject->row, flag);
}

GStrv subject_words(const Ledger *ledger, const Subject *subject, const char *flag)
{
    return g_strsplit(subject_flag(ledger, subject, flag), " ", -1);
}

GStrv sweep_sizes(const char *flag)
{
    g_autoptr(GArray) counts = *flag ? key_counts(flag) : NULL;
    GStrv sizes = g_new0(char *, counts ? counts->len + 1 : 1);
    for (guint i = 0; counts && i < counts->len; i++)
        sizes[i] = g_strdup_printf("%u", g_array_index(counts, unsigned, i));
    return sizes;
}

bool subject_is_timed(const Subject *subject)
{
    return table_row_count(subject->versions) > 0 && table_number(subject->versions, 0, "timed_cores") > 0;
}

const Judgement *subject_judgement(const Subject *subject, const char *version)
{
    return judgements_find(subject->judgements, version);
}

bool subject_is_finished(const Ledger *ledger, const Subject *subject)
{
    const size_t versions = table_row_count(subject->versions);
    for (size_t v = 0; subject_is_timed(subject) && v <= versions; v++) {
        const char *name = v < versions ? table_text(subject->versions, v, "version") : CONTROL_NAME;
        if (!judgement_is_complete(subject_judgement(subject, name), ledger->repeats))
            return false;
    }
    return versions > 0;
}

const Table *scene_table(const Scene *scene)
{
    return scene->ledger->tables[scene->size ? LEDGER_SWEEP : LEDGER_MISSES];
}

GArray *scene_rows(const Scene *scene, const char *workload, const char *version)
{
    const Table *table = scene_table(scene);
    GArray *rows = g_array_new(false, false, sizeof(size_t));
    for (size_t row = 0; row < table_row_count(table); row++)
        if ((!scene->size || (g_str_equal(table_text(table, row, "size"), scene->size) &&
                              g_str_equal(table_text(table, row, "cache"), scene->cache))) &&
            g_str_equal(table_text(table, row, "workload"), workload) &&
            g_str_equal(table_text(table, row, "version"), version) &&
            g_str_equal(table_text(table, row, "level"), "L1"))
            g_array_append_val(rows, row);
    return rows;
}

double scene_count(const Scene *scene, const char *workload, const char *version, const char *variable,
                   const char *column)
{
    g_autoptr(GArray) rows = scene_rows(scene, workload, version);
    for (guint i = 0; i < rows->len; i++)
        if (g_str_equal(table_text(scene_table(scene), g_array_index(rows, size_t, i), "variable"), variable))
            return table_number(scene_table(scene), g_array_index(rows, size_t, i), column);
    return rows->len > 0 ? 0 : NAN;
}
