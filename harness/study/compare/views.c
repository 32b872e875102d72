#include "study/compare/views.h"

#include "study/matrix/study.h"
#include "study/speedups.h"

#include <math.h>

enum { MOST_KEYS = 4 };

/* Gathers cells under the names of their rows, which keep the order in which they first came. */
typedef struct {
    const GPtrArray *runs;
    GPtrArray *rows; /* each a GPtrArray: its names, and then a cell for each run */
    GHashTable *by_names;
    Table *table;
} Pivot;

static Pivot pivot_new(const GPtrArray *runs, const char *headings)
{
    return (Pivot){runs, g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), table_new(headings)};
}

static void pivot_set(Pivot *pivot, const char *const names[MOST_KEYS], guint run, const char *text)
{
    const guint count = (guint)table_column_count(pivot->table);
    g_autofree char *key = g_strjoin("\n", names[0], names[1], names[2], names[3], NULL);
    GPtrArray *row = g_hash_table_lookup(pivot->by_names, key);
    if (!row) {
        row = g_ptr_array_new_with_free_func(g_free);
        for (guint i = 0; i < count + pivot->runs->len; i++)
            g_ptr_array_add(row, g_strdup(i < count ? names[i] : ""));
        g_ptr_array_add(pivot->rows, row);
        g_hash_table_insert(pivot->by_names, g_steal_pointer(&key), row);
    }
    g_free(row->pdata[count + run]);
    row->pdata[count + run] = g_strdup(text);
}

/* `is_shown` is given the runs' cells of a row, and may be NULL. */
static Table *pivot_finish(Pivot *pivot, bool (*is_shown)(char *const *cells, guint count))
{
    Table *table = pivot->table;
    const size_t names = table_column_count(table);
    for (guint i = 0; i < pivot->runs->len; i++)
        table_add_column(table, ((const Run *)pivot->runs->pdata[i])->heading);
    for (guint r = 0; r < pivot->rows->len; r++) {
        const GPtrArray *row = pivot->rows->pdata[r];
        if (is_shown && !is_shown((char *const *)row->pdata + names, pivot->runs->len))
            continue;
        table_add_row(table);
        for (guint i = 0; i < row->len; i++)
            table_set_text(table, table_column_name(table, i), row->pdata[i]);
    }
    g_hash_table_unref(pivot->by_names);
    g_ptr_array_unref(pivot->rows);
    return table;
}

guint run_of_row(const GPtrArray *runs, const Table *tidy, size_t row)
{
    guint run = 0;
    while (!g_str_equal(((const Run *)runs->pdata[run])->name, table_text(tidy, row, "run")))
        run++;
    return run;
}

bool is_matrix_row(const GPtrArray *runs, const Table *tidy, size_t row)
{
    const Run *run = runs->pdata[run_of_row(runs, tidy, row)];
    return run_study(run, results_suite_row(run->results, table_text(tidy, row, "suite"))) == &matrix_study;
}

Table *view_runs(G_GNUC_UNUSED const GPtrArray *runs, const Table *tidy)
{
    const bool has_letters = !g_str_equal(table_text(tidy, 0, "heading"), table_text(tidy, 0, "run"));
    Table *table = table_new(has_letters ? "Run,Folder,Machine,Compiler,Profile,State,Claims decided"
                                         : "Run,Machine,Compiler,Profile,State,Claims decided");
    for (size_t row = 0; row < table_row_count(tidy); row++) {
        const double claims = table_number(tidy, row, "claims"), decided = table_number(tidy, row, "decided");
        table_add_row(table);
        table_set_text(table, "Run", table_text(tidy, row, "heading"));
        if (has_letters)
            table_set_text(table, "Folder", table_text(tidy, row, "run"));
        table_set_text(table, "Machine", table_text(tidy, row, "machine"));
        table_set_text(table, "Compiler", table_text(tidy, row, "compiler"));
        table_set_text(table, "Profile", table_text(tidy, row, "profile"));
        table_set_text(table, "State", table_text(tidy, row, "state"));
        if (claims > 0)
            table_set_format(table, "Claims decided", "%.0f of %.0f (%.0f%%)", decided, claims,
                             floor(100 * decided / claims));
    }
    return table;
}

static bool are_alike(const Table *tidy, const char *column, size_t row, size_t other)
{
    return g_str_equal(table_text(tidy, row, column), table_text(tidy, other, column));
}

Table *view_differences(const GPtrArray *runs, const Table *tidy)
{
    Table *table = table_new("Kind,Fact,Runs,Value");
    for (size_t first = 0, end = 0; first < table_row_count(tidy); first = end) {
        while (end < table_row_count(tidy) && are_alike(tidy, "fact", first, end))
            end++;
        for (size_t row = first; row < end; row++) {
            g_autoptr(GString) headings = g_string_new(NULL);
            bool is_new = true;
            for (size_t other = first; other < end; other++) {
                if (!are_alike(tidy, "value", row, other))
                    continue;
                is_new &= other >= row;
                g_string_append_printf(headings, "%s%s", headings->len ? " " : "",
                                       ((const Run *)runs->pdata[run_of_row(runs, tidy, other)])->heading);
            }
            if (!is_new)
                continue;
            table_add_row(table);
            table_set_text(table, "Kind", row == first ? table_text(tidy, row, "kind") : NULL);
            table_set_text(table, "Fact", row == first ? table_text(tidy, row, "fact") : NULL);
            table_set_text(table, "Runs", headings->str);
            table_set_text(table, "Value", *table_text(tidy, row, "value") ? table_text(tidy, row, "value") : "(none)");
        }
    }
    return table;
}

Table *view_claims(const GPtrArray *runs, const Table *tidy)
{
    static const char *const words[CLAIM_VERDICTS] = {"no", "?", "yes"};
    Pivot pivot = pivot_new(runs, "Suite,Claim");
    for (size_t row = 0; row < table_row_count(tidy); row++)
        for (ClaimVerdict verdict = 0; verdict < CLAIM_VERDICTS; verdict++)
            if (g_str_equal(table_text(tidy, row, "verdict"), claim_verdict_name(verdict)))
                pivot_set(&pivot,
                          (const char *[MOST_KEYS]){table_text(tidy, row, "suite"), table_text(tidy, row, "claim")},
                          run_of_row(runs, tidy, row), words[verdict]);
    g_autoptr(Table) verdicts = pivot_finish(&pivot, NULL);
    Table *table = table_new("Suite,Claim");
    for (guint i = 0; i < runs->len; i++)
        table_add_column(table, ((const Run *)runs->pdata[i])->heading);
    table_add_column(table, "Note");
    for (size_t row = 0; row < table_row_count(verdicts); row++) {
        bool has_yes = false, has_no = false;
        for (guint i = 0; i < runs->len; i++) {
            const char *word = table_text(verdicts, row, ((const Run *)runs->pdata[i])->heading);
            has_yes |= g_str_equal(word, words[CLAIM_REPRODUCED]);
            has_no |= g_str_equal(word, words[CLAIM_NOT_REPRODUCED]);
        }
        table_copy_row(table, verdicts, row);
        table_set_text(table, "Note", has_yes && has_no ? "contradiction" : NULL);
    }
    return table;
}

static Phrase speedup_cell(const Table *tidy, size_t row)
{
    const char *verdict = table_text(tidy, row, "verdict");
    const Phrase ratio = phrase_ratio(table_number(tidy, row, "speedup"));
    Phrase cell;
    g_snprintf(cell.text, sizeof cell.text, "%s%s",
               *ratio.text && g_str_equal(verdict, verdict_name(VERDICT_INCONCLUSIVE)) ? "~" : "",
               *ratio.text                              ? ratio.text
               : g_str_equal(verdict, "unchanged")      ? "same"
               : g_str_equal(verdict, "not-applicable") ? "n/a"
                                                        : verdict);
    return cell;
}

static bool was_tried(char *const *cells, guint count)
{
    for (guint i = 0; i < count; i++)
        if (!g_strv_contains((const char *[]){"", "same", "n/a", NULL}, cells[i]))
            return true;
    return false;
}

static Table *view_study(const GPtrArray *runs, const Table *tidy, bool of_matrix)
{
    Pivot pivot = pivot_new(runs, "Workload,Variant");
    for (size_t row = 0; row < table_row_count(tidy); row++) {
        const char *verdict = table_text(tidy, row, "verdict"), *variant = table_text(tidy, row, "variant");
        Verdict known;
        const bool has_failed = verdict_parse(verdict, &known) && verdict_is_failure(known);
        if (is_matrix_row(runs, tidy, row) != of_matrix || (g_str_equal(variant, "original") && !has_failed))
            continue;
        g_autofree char *key = results_key(table_text(tidy, row, "suite"), table_text(tidy, row, "workload"));
        pivot_set(&pivot, (const char *[MOST_KEYS]){key, variant}, run_of_row(runs, tidy, row),
                  speedup_cell(tidy, row).text);
    }
    return pivot_finish(&pivot, was_tried);
}

Table *view_matrix(const GPtrArray *runs, const Table *tidy)
{
    return view_study(runs, tidy, true);
}

Table *view_speedups(const GPtrArray *runs, const Table *tidy)
{
    return view_study(runs, tidy, false);
}

const char *rate_column(const Table *rates, size_t row, const char **unit)
{
    bool is_counted = true;
    for (size_t other = 0; other < table_row_count(rates); other++)
        if (are_alike(rates, "workload", row, other) && are_alike(rates, "suite", row, other))
            is_counted &= *table_text(rates, other, "gflops") != '\0';
    *unit = is_counted ? "GFLOP/s" : "GB/s";
    return is_counted ? "gflops" : "gigabytes_per_second";
}

Table *view_rates(const GPtrArray *runs, const Table *tidy)
{
    Pivot pivot = pivot_new(runs, "Workload,Version,Unit");
    for (size_t row = 0; row < table_row_count(tidy); row++) {
        const char *unit, *column = rate_column(tidy, row, &unit);
        g_autofree char *key = results_key(table_text(tidy, row, "suite"), table_text(tidy, row, "workload"));
        g_autofree char *rate = g_strdup_printf("%#.4g", table_number(tidy, row, column));
        pivot_set(&pivot, (const char *[MOST_KEYS]){key, table_text(tidy, row, "version"), unit},
                  run_of_row(runs, tidy, row), rate);
    }
    return pivot_finish(&pivot, NULL);
}
