#include "study/search/executions.h"

#include "stats/speedup.h"
#include "study/search/measures.h"
#include "study/speedups.h"

#include <math.h>

#define MISSED "missed"

/* The suite's groups as they first appear, and then "all". */
static GPtrArray *groups_of(const Outcomes *outcomes)
{
    static const char all[] = "all";
    GPtrArray *groups = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < outcomes->finished->len; i++) {
        const char *group = outcomes_at(outcomes, i)->group;
        if (*group && !g_str_equal(group, all) && !g_ptr_array_find_with_equal_func(groups, group, g_str_equal, NULL))
            g_ptr_array_add(groups, g_strdup(group));
    }
    g_ptr_array_add(groups, g_strdup(all));
    return groups;
}

static void add_group(Table *table, const Outcomes *outcomes, const char *group)
{
    gint64 members = 0;
    for (size_t i = 0; i < outcomes->finished->len; i++)
        members += benchmark_is_in(outcomes_at(outcomes, i), group);
    for (size_t i = 0; members > 0 && i < outcomes->design.search_count; i++) {
        const Search *search = outcomes->design.searches[i];
        const Estimate executions = measure_executions(outcomes, i, group, SPEEDUP_CONFIDENCE);
        const Estimate saving =
            is_of_paper(search) ? estimate_missing(NULL) : measure_saving(outcomes, i, group, SPEEDUP_CONFIDENCE);
        gint64 missed = 0;
        for (size_t b = 0; b < outcomes->finished->len; b++)
            missed +=
                benchmark_is_in(outcomes_at(outcomes, b), group) && benchmark_is_missed(outcomes_at(outcomes, b), i);
        table_add_row(table);
        table_set_text(table, "group", group);
        table_set_integer(table, "missed", missed);
        table_set_integer(table, "benchmarks", members);
        table_set_text(table, "strategy", search->name);
        table_set_number(table, "executions", executions.value);
        table_set_number(table, "executions_low", executions.low);
        table_set_number(table, "executions_high", executions.high);
        table_set_number(table, "saving", saving.value);
        table_set_number(table, "saving_low", saving.low);
        table_set_number(table, "saving_high", saving.high);
    }
}

Table *executions_table(const Outcomes *outcomes)
{
    Table *table = table_new(
        "group,benchmarks,strategy,executions,executions_low,executions_high,saving,saving_low,saving_high,missed");
    g_autoptr(GPtrArray) groups = groups_of(outcomes);
    for (guint i = 0; i < groups->len; i++)
        add_group(table, outcomes, groups->pdata[i]);
    return table;
}

/* NULL if the strategy missed on none of the group. A miss enters the mean as the budget plus one, the least it can be.
 */
static char *with_misses(const Table *executions, size_t row)
{
    const double missed = table_number(executions, row, "missed"), all = table_number(executions, row, "benchmarks");
    if (missed == 0)
        return NULL;
    return missed == all
               ? g_strdup(MISSED)
               : g_strdup_printf("at least %s (" MISSED " %.0f of %.0f)",
                                 phrase_number(table_number(executions, row, "executions")).text, missed, all);
}

/* NULL if the cell is empty. */
static char *with_interval(const Table *executions, size_t row, const char *column, const char *unit)
{
    char *misses = g_str_equal(column, "executions") ? with_misses(executions, row) : NULL;
    if (misses)
        return misses;
    g_autofree char *low = g_strconcat(column, "_low", NULL);
    g_autofree char *high = g_strconcat(column, "_high", NULL);
    const double value = table_number(executions, row, column);
    const Phrase range = phrase_range(value, table_number(executions, row, low), table_number(executions, row, high));
    return isnan(value) ? NULL : g_strdup_printf("%s%s (%s)", phrase_number(value).text, unit, range.text);
}

static bool are_alike(const Table *executions, const char *column, size_t row, size_t other)
{
    return other < table_row_count(executions) &&
           g_str_equal(table_text(executions, row, column), table_text(executions, other, column));
}

void executions_find(const Table *executions, const StudyReport *report)
{
    for (size_t first = 0, row = 0; first < table_row_count(executions); first = row) {
        g_autoptr(GString) counts = g_string_new(NULL);
        g_autoptr(GString) savings = g_string_new(NULL);
        for (; are_alike(executions, "group", first, row); row++) {
            const char *strategy = table_text(executions, row, "strategy");
            g_autofree char *saving = with_interval(executions, row, "saving", "×");
            g_autofree char *misses = with_misses(executions, row);
            g_string_append_printf(counts, "%s%s %s", row > first ? ", " : "", strategy,
                                   misses ? misses : phrase_number(table_number(executions, row, "executions")).text);
            if (saving)
                g_string_append_printf(savings, " The best of the paper's needs %s as many as %s.", saving, strategy);
        }
        g_autofree char *topic =
            g_strdup_printf("Executions to within 5%% (%s)", table_text(executions, first, "group"));
        study_finding(report, topic, "%s.%s", counts->str, savings->str);
    }
}

/* One strategy's figure in each group, if it has that figure. */
static void add_line(Table *shown, const char *heading, const Table *executions, size_t first, const char *figure,
                     const char *unit)
{
    if (isnan(table_number(executions, first, figure)))
        return;
    table_add_row(shown);
    table_set_text(shown, "Strategy", heading);
    for (size_t row = first; row < table_row_count(executions); row++) {
        if (!are_alike(executions, "strategy", first, row))
            continue;
        g_autofree char *column =
            g_strdup_printf("%s (%s)", table_text(executions, row, "group"), table_text(executions, row, "benchmarks"));
        g_autofree char *cell = with_interval(executions, row, figure, unit);
        table_add_column(shown, column);
        table_set_text(shown, column, cell);
    }
}

static Table *by_group(const Table *executions, size_t strategies)
{
    Table *shown = table_new("Strategy");
    for (size_t row = 0; row < strategies; row++)
        add_line(shown, table_text(executions, row, "strategy"), executions, row, "executions", "");
    for (size_t row = 0; row < strategies; row++) {
        g_autofree char *heading = g_strconcat("the paper's best / ", table_text(executions, row, "strategy"), NULL);
        add_line(shown, heading, executions, row, "saving", "×");
    }
    return shown;
}

static Table *by_benchmark(const Outcomes *outcomes)
{
    Table *shown = table_new("Benchmark,Group");
    for (size_t i = 0; i < outcomes->finished->len; i++) {
        const Benchmark *benchmark = outcomes_at(outcomes, i);
        table_add_row(shown);
        table_set_text(shown, "Benchmark", benchmark->name);
        table_set_text(shown, "Group", benchmark->group);
        for (size_t search = 0; search < outcomes->design.search_count; search++) {
            const char *strategy = outcomes->design.searches[search]->name;
            table_add_column(shown, strategy);
            table_set_number(shown, strategy, benchmark_executions(benchmark, 0, search));
            if (benchmark_is_missed(benchmark, search))
                table_set_text(shown, strategy, MISSED);
        }
    }
    return shown;
}

void executions_show(const Table *executions, const Outcomes *outcomes, const StudyReport *report)
{
    g_autofree char *text = g_strdup_printf(
        "For a benchmark, the median over seeds; for a group of them, the geometric mean of those, with "
        "its 95%% interval. A search that ends without getting there has missed, and enters a mean or a ratio as %u, "
        "one more than its budget.",
        outcomes->design.budget + 1);
    g_autoptr(Table) groups = by_group(executions, outcomes->design.search_count);
    g_autoptr(Table) benchmarks = by_benchmark(outcomes);
    page_heading(report->page, "Executions to within 5% of the best");
    page_paragraph(report->page, text);
    page_table(report->page, groups);
    page_table(report->page, benchmarks);
}
