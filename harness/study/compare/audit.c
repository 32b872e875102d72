#include "study/compare/audit.h"

#include "study/compare/pairs.h"
#include "study/seal.h"

#include <math.h>

/* Room for another libm, and for a spreadsheet's 15 digits; far below any change that could matter. */
static const double ROUNDING = 1e-9;

static void check_finished(const Run *run, Table *checks)
{
    Check check = {checks, "finished", 0};
    if (run->findings.is_unfinished)
        check_fault(&check, "some suite lacks measurements; the command that started the run will finish it");
    if (run->findings.failures > 0)
        check_fault(&check, "a variant, an original or a shard failed; `cachetrial report` says which");
    for (size_t row = 0; row < table_row_count(run->results->suites); row++) {
        g_autofree char *skips = skips_text(run->results, table_text(run->results->suites, row, "suite"), NULL, NULL);
        if (skips)
            check_skip(&check, "%s", skips);
    }
    check_end(&check, "every suite is complete, and no variant was wrong, crashed or hung");
}

static void check_sealed_file(Check *check, const Results *results, const Table *seal, size_t row)
{
    const char *file = table_text(seal, row, "file");
    g_autoptr(GError) error = NULL;
    g_autoptr(Table) table = stored_table(results, file, &error);
    g_autofree char *checksum = table ? seal_checksum(table) : NULL;
    if (!table)
        check_fault(check, "%s", error->message);
    else if (table_column_count(table) == 0)
        check_fault(check, "%s: the file is gone", file);
    else if ((double)table_row_count(table) != table_number(seal, row, "rows"))
        check_fault(check, "%s: it has %zu rows, and the run wrote %s", file, table_row_count(table),
                    table_text(seal, row, "rows"));
    else if (!g_str_equal(checksum, table_text(seal, row, "checksum")))
        check_fault(check, "%s: a cell was changed, or rounded by a spreadsheet, after the run wrote it", file);
}

static void check_sources(Check *check, const Results *results)
{
    for (size_t row = 0; row < table_row_count(results->proposals); row++) {
        const char *file = table_text(results->proposals, row, "file");
        g_autofree char *text = *file ? results_proposal_text(results, row, NULL) : NULL;
        if (*file && !text)
            check_fault(check, "%s: this variant was changed or removed after it was proposed", file);
    }
}

static void check_seal(Check check, const Results *results)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Table) seal = stored_table(results, SEAL_FILE, &error);
    const size_t count = seal ? table_row_count(seal) : 0;
    if (!seal)
        check_fault(&check, "%s", error->message);
    else if (count == 0)
        check_fault(&check, SEAL_FILE ": the file is gone, or the run stopped before it was written");
    for (size_t row = 0; row < count; row++)
        check_sealed_file(&check, results, seal, row);
    check_sources(&check, results);
    check_end(&check, "%zu tables and any variants' sources are as they were written", count);
}

typedef struct {
    Check check;
    const Results *results;
    size_t rows;
} Audit;

/* An earlier version may have had fewer columns, and may have worded its remarks otherwise. */
static char *figure_columns(const Table *derived, const Table *stored)
{
    GString *names = g_string_new(NULL);
    for (size_t i = 0; i < table_column_count(derived); i++)
        if (table_has_column(stored, table_column_name(derived, i)) &&
            !g_strv_contains((const char *[]){"detail", "figure", NULL}, table_column_name(derived, i)))
            g_string_append_printf(names, "%s%s", names->len ? "," : "", table_column_name(derived, i));
    return g_string_free(names, false);
}

static void check_derived(Audit *audit, const char *file, const Table *derived, const char *keys)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Table) stored = stored_table(audit->results, file, &error);
    if (!stored) {
        check_fault(&audit->check, "%s", error->message);
        return;
    }
    g_autofree char *values = figure_columns(derived, stored);
    g_auto(GStrv) key_columns = g_strsplit(keys, ",", -1), value_columns = g_strsplit(values, ",", -1);
    const Holding holding = {file, stored, derived, key_columns, value_columns, ROUNDING, "the raw tables"};
    g_autoptr(GArray) pairs = pairs_of(stored, derived, keys, "");
    for (guint i = 0; i < pairs->len; i++)
        pair_check(&audit->check, &holding, g_array_index(pairs, Pair, i));
    audit->rows += pairs->len;
}

static void check_sum(Audit *audit, const char *file, const char *sum)
{
    g_autoptr(Table) table = stored_table(audit->results, file, NULL);
    g_auto(GStrv) columns = g_strsplit(sum, ",", -1);
    for (size_t row = 0; table && row < table_row_count(table); row++, audit->rows++) {
        double parts = 0;
        for (GStrv part = columns + 1; *part; part++)
            parts += table_number(table, row, *part);
        if (*table_text(table, row, columns[0]) && parts != table_number(table, row, columns[0]))
            check_fault(&audit->check, "%s:%u: %s is %s, but its parts add up to %.0f", file, table_line(table, row),
                        columns[0], table_text(table, row, columns[0]), parts);
    }
}

static void check_study_table(Audit *audit, size_t suite, const StudyTable *table)
{
    const char *name = table_text(audit->results->suites, suite, "suite");
    g_autoptr(GPtrArray) workloads = study_table_workloads(table, audit->results, name);
    for (guint i = 0; i < workloads->len; i++) {
        g_autofree char *file = study_table_file(table, name, workloads->pdata[i]);
        g_autoptr(GError) error = NULL;
        g_autoptr(Table) derived =
            table->derive ? table->derive(audit->results, suite, workloads->pdata[i], &error) : NULL;
        if (derived)
            check_derived(audit, file, derived, table->keys);
        else if (error)
            check_fault(&audit->check, "%s", error->message);
        if (table->sum)
            check_sum(audit, file, table->sum);
    }
}

static void check_consistent(const Run *run, Table *checks)
{
    Audit audit = {{checks, "consistent", 0}, run->results, 0};
    g_autoptr(GArray) judgements = trials_judge(run->results->log, NULL);
    g_autoptr(Table) summary = judgements_table(judgements, trial_log_events(run->results->log));
    check_derived(&audit, "summary.csv", summary, "workload,variant");
    check_derived(&audit, "claims.csv", run->findings.claims, "suite,claim");
    for (size_t suite = 0; suite < table_row_count(run->results->suites); suite++)
        for (const StudyTable *table = run_study(run, suite)->tables; table && table->file; table++)
            check_study_table(&audit, suite, table);
    check_end(&audit.check, "%zu rows of verdicts, cells, claims and sums follow from the raw tables", audit.rows);
}

void audit_run(const Run *run, Table *checks)
{
    check_finished(run, checks);
    check_seal((Check){checks, "unedited", 0}, run->results);
    check_consistent(run, checks);
}

void audit_reference(const Run *reference, Table *checks)
{
    check_seal((Check){checks, "reference", 0}, reference->results);
}
