#include "study/compare/tidy.h"

#include "study/matrix/study.h"

#include <math.h>

Table *tidy_runs(const GPtrArray *runs)
{
    static const char *const facts[] = {"machine", "caches", "compiler", "cflags", "profile", "commit"};
    Table *table = table_new("run,heading,machine,caches,compiler,cflags,profile,commit,state,claims,decided");
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        table_add_row(table);
        table_set_text(table, "run", run->name);
        table_set_text(table, "heading", run->heading);
        for (size_t f = 0; f < G_N_ELEMENTS(facts); f++)
            table_set_text(table, facts[f], results_fact(run->results, facts[f]));
        table_set_text(table, "state",
                       run->findings.is_unfinished ? "unfinished"
                       : run->findings.failures    ? "failed"
                                                   : "finished");
        table_set_integer(table, "claims", (gint64)table_row_count(run->findings.claims));
        table_set_integer(table, "decided", (gint64)run_decided(run));
    }
    return table;
}

Table *tidy_claims(const GPtrArray *runs)
{
    Table *table = table_new("run,suite,claim,verdict,scale,measure,value,low,high,says,detail");
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        for (size_t row = 0; row < table_row_count(run->findings.claims); row++) {
            table_copy_row(table, run->findings.claims, row);
            table_set_text(table, "run", run->name);
        }
    }
    return table;
}

static void set_place(Table *table, const Run *run, const char *suite, const char *workload, const char *variant)
{
    table_set_text(table, "run", run->name);
    table_set_text(table, "suite", suite);
    table_set_text(table, "workload", workload);
    table_set_text(table, "variant", variant);
}

/* The matrix also says why a cell has no figure. */
static void add_matrix(Table *table, const Run *run, const char *suite)
{
    g_autoptr(Matrix) matrix = matrix_new(run->results, suite, NULL);
    g_autoptr(Table) cells = matrix_table(matrix);
    for (size_t row = 0; row < table_row_count(cells); row++) {
        table_copy_row(table, cells, row);
        set_place(table, run, suite, table_text(cells, row, "workload"), table_text(cells, row, "strategy"));
    }
}

static void add_comparison(Table *table, const Run *run, size_t suite_row, const char *workload)
{
    const char *suite = table_text(run->results->suites, suite_row, "suite");
    const double repeats = table_number(run->results->suites, suite_row, "repeats");
    g_autofree char *key = results_key(suite, workload);
    g_autoptr(GArray) judgements = trials_judge(run->results->log, key);
    g_autoptr(Table) summary = judgements_table(judgements, NULL);
    for (guint i = 0; i < judgements->len; i++) {
        const Judgement *judgement = &g_array_index(judgements, Judgement, i);
        if (judgement->role == ROLE_CONTROL || !judgement_is_complete(judgement, repeats))
            continue;
        table_copy_row(table, summary, i);
        set_place(table, run, suite, workload, judgement->variant);
    }
}

Table *tidy_speedups(const GPtrArray *runs)
{
    Table *table = table_new(SPEEDUP_COLUMNS);
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        const Table *suites = run->results->suites, *workloads = run->results->workloads;
        for (size_t suite = 0; suite < table_row_count(suites); suite++) {
            const char *name = table_text(suites, suite, "suite");
            const bool is_matrix = run_study(run, suite) == &matrix_study;
            if (is_matrix)
                add_matrix(table, run, name);
            for (size_t row = 0; !is_matrix && row < table_row_count(workloads); row++)
                if (g_str_equal(table_text(workloads, row, "suite"), name))
                    add_comparison(table, run, suite, table_text(workloads, row, "workload"));
        }
    }
    return table;
}

static bool is_same_workload(const Table *speedups, size_t row, size_t other)
{
    static const char *const columns[] = {"run", "suite", "workload"};
    bool is_same = other < table_row_count(speedups);
    for (size_t i = 0; is_same && i < G_N_ELEMENTS(columns); i++)
        is_same = g_str_equal(table_text(speedups, row, columns[i]), table_text(speedups, other, columns[i]));
    return is_same;
}

static size_t fastest(const Table *speedups, size_t original)
{
    size_t best = original;
    for (size_t row = original + 1; is_same_workload(speedups, original, row); row++)
        if (g_str_equal(table_text(speedups, row, "verdict"), verdict_name(VERDICT_FASTER)) &&
            table_number(speedups, row, "speedup") > table_number(speedups, best, "speedup"))
            best = row;
    return best;
}

static void add_rates(Table *table, const Run *run, const Table *speedups, size_t original)
{
    const Table *workloads = run->results->workloads;
    const size_t kernel = (size_t)results_find_workload(run->results, table_text(speedups, original, "suite"),
                                                        table_text(speedups, original, "workload"));
    if (isnan(table_number(workloads, kernel, "bytes")))
        return;
    for (int is_best = 0; is_best <= 1; is_best++) {
        const size_t row = is_best ? fastest(speedups, original) : original;
        const double nanoseconds = 1e9 * table_number(speedups, row, "median_seconds");
        table_copy_row(table, speedups, row);
        table_set_text(table, "version", is_best ? "best" : "original");
        table_set_text(table, "settings", table_text(workloads, kernel, "settings"));
        table_set_number(table, "gflops", table_number(workloads, kernel, "operations") / nanoseconds);
        table_set_number(table, "gigabytes_per_second", table_number(workloads, kernel, "bytes") / nanoseconds);
    }
}

Table *tidy_rates(const GPtrArray *runs, const Table *speedups)
{
    Table *table =
        table_new("run,suite,workload,settings,version,variant,speedup,median_seconds,gflops,gigabytes_per_second");
    for (guint i = 0; i < runs->len; i++)
        for (size_t row = 0; row < table_row_count(speedups); row++)
            if (g_str_equal(table_text(speedups, row, "run"), ((const Run *)runs->pdata[i])->name) &&
                g_str_equal(table_text(speedups, row, "verdict"), verdict_name(VERDICT_BASELINE)))
                add_rates(table, runs->pdata[i], speedups, row);
    return table;
}
