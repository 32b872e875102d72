/* The part of columns.h that tells parameters from other columns. */
#include "search/columns.h"

#include "base/words.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_PARAMETERS = 64,
    MANY_VALUES = 32,   /* more than a parameter with a measurement's name, like time_tile, would have */
    MOST_REPEATS = 32,  /* of one configuration, on average */
    GRID_SPARSITY = 16, /* constraints leave at least one in this many of a grid's combinations */
};

static const double TRACKING_CORRELATION = 0.9; /* of a column's ranks with the time's */

/* How Optuna, hyperfine, Ray Tune and DeepHyper mark their parameters. */
static const char *const PREFIXES[] = {"params_", "parameter_", "config/", "p:"};

static const char *const BOOKKEEPING[] = {"id",         "index", "row",  "run",  "runs",  "repeat",  "repeats",  "rep",
                                          "repetition", "trial", "seed", "note", "notes", "comment", "comments", NULL};

static const char *const MEASURES[] = {
    "time",       "times",     "seconds",   "sec",    "ms",     "us",          "ns",     "runtime",
    "duration",   "elapsed",   "latency",   "gflops", "gflop",  "flops",       "mflops", "speedup",
    "throughput", "bandwidth", "energy",    "power",  "joules", "cycles",      "misses", "std",
    "stddev",     "stdev",     "mean",      "median", "error",  "objective",   "score",  "rank",
    "cost",       "predicted", "timestamp", "date",   "perf",   "performance", NULL};

static ParameterColumn *column_at(const GArray *columns, size_t index)
{
    return &g_array_index(columns, ParameterColumn, index);
}

/* Numbers the texts of the rows whose value is NaN, upwards to just below `least`. Returns how many there are. */
static size_t number_texts(const Table *table, ParameterColumn *column, double least)
{
    g_autoptr(GHashTable) labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) label_of_cell = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree const char **label_of_row = g_new0(const char *, table_row_count(table));
    for (size_t row = 0; row < table_row_count(table); row++) {
        const char *cell = table_text(table, row, column->name);
        if (isfinite(column->values[row]) || (label_of_row[row] = g_hash_table_lookup(label_of_cell, cell)))
            continue;
        g_autofree char *folded = column_fold(cell);
        char *label = g_hash_table_lookup(labels, folded);
        column->respellings += label != NULL;
        if (!label)
            g_hash_table_add(labels, label = g_steal_pointer(&folded));
        g_hash_table_insert(label_of_cell, g_strdup(cell), label);
        label_of_row[row] = label;
    }
    unsigned count = 0;
    g_autofree char **sorted = (char **)g_hash_table_get_keys_as_array(labels, &count);
    qsort((void *)sorted, count, sizeof *sorted, words_order);
    for (size_t row = 0; row < table_row_count(table); row++)
        if (label_of_row[row])
            column->values[row] = least - (double)(sorted + count -
                                                   (char **)bsearch((void *)&label_of_row[row], (void *)sorted, count,
                                                                    sizeof *sorted, words_order));
    return count;
}

/* Splitmix's mixer. Summed over columns, it tells rows apart. */
static guint64 hash_cell(const ParameterColumn *column, size_t row)
{
    const union {
        double number;
        guint64 bits;
    } value = {column->values[row] + 0.0};
    guint64 hash = value.bits + 0x9E3779B97F4A7C15 * g_str_hash(column->name);
    hash = (hash ^ hash >> 30) * 0xBF58476D1CE4E5B9;
    hash = (hash ^ hash >> 27) * 0x94D049BB133111EB;
    return hash ^ hash >> 31;
}

/* How many different rows the columns have, leaving out those with a verdict. */
static size_t count_configurations(const ParameterColumn *columns, size_t count, size_t rows)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t row = 0; row < rows; row++) {
        guint64 hash = 0;
        for (size_t c = 0; c < count; c++)
            hash += columns[c].verdict ? 0 : hash_cell(&columns[c], row);
        g_hash_table_add(seen, GSIZE_TO_POINTER(hash));
    }
    return g_hash_table_size(seen);
}

static ParameterColumn read_column(const Table *table, const char *name)
{
    const size_t rows = table_row_count(table);
    ParameterColumn column = {.name = name, .key = column_key(name), .values = g_new0(double, rows)};
    double least = INFINITY;
    for (size_t row = 0; row < rows; row++) {
        column.values[row] = table_number(table, row, name);
        least = isfinite(column.values[row]) ? fmin(least, column.values[row]) : least;
    }
    const size_t texts = number_texts(table, &column, fmin(least, 0));
    column.distinct = count_configurations(&column, 1, rows);
    column.is_categorical = 2 * texts > column.distinct;
    return column;
}

/* A number in a form that cannot be read would silently become a label. */
static bool check_numbers(const Sheet *sheet, const ParameterColumn *column, GError **error)
{
    for (size_t row = 0; row < table_row_count(sheet->table) && !column->is_categorical; row++) {
        const char *cell = table_text(sheet->table, row, column->name);
        if (column->values[row] < 0 && *cell && g_unichar_isdigit(g_utf8_get_char_validated(cell, -1)))
            return fail_at(error, sheet->path, table_line(sheet->table, row),
                           "%s is '%.40s' among numbers; write a plain number such as 1234.5", column->name, cell);
    }
    return true;
}

static bool has_measures_name(const ParameterColumn *column)
{
    g_auto(GStrv) words = g_strsplit(column->key, "_", -1);
    for (GStrv word = words; *word; word++)
        if (g_strv_contains(MEASURES, *word))
            return true;
    return false;
}

static bool is_papers(const ParameterColumn *column)
{
    return strcmp(column->key, PARAMETER_TILE) == 0 || strcmp(column->key, PARAMETER_UNROLL) == 0;
}

/* Whether the columns without a verdict span a grid, of which the file has a good part. */
static bool is_grid(const GArray *columns, size_t configurations)
{
    double combinations = 1;
    for (size_t c = 0; c < columns->len; c++)
        combinations *= column_at(columns, c)->verdict ? 1 : (double)column_at(columns, c)->distinct;
    return combinations <= (double)(GRID_SPARSITY * configurations);
}

/* Nearly every row has its own value of a row number or a measurement. So it has of a parameter that was drawn at
 * random, but then the other columns do not account for the rows. */
static void judge_unique_columns(GArray *columns, size_t rows)
{
    static const char verdict[] = "differs in most rows";
    for (size_t c = 0; c < columns->len; c++) {
        ParameterColumn *column = column_at(columns, c);
        if (!column->verdict && !is_papers(column) && 2 * column->distinct > rows)
            column->verdict = verdict;
    }
    const size_t rest = count_configurations(column_at(columns, 0), columns->len, rows);
    if (2 * rest > rows || (rest > 3 && rest * MOST_REPEATS >= rows && is_grid(columns, rest)))
        return;
    for (size_t c = 0; c < columns->len; c++)
        if (column_at(columns, c)->verdict == verdict)
            column_at(columns, c)->verdict = NULL;
}

static int by_falling_distinct(const void *left, const void *right)
{
    const ParameterColumn *first = left;
    const ParameterColumn *second = right;
    return first->distinct == second->distinct ? strcmp(first->key, second->key)
                                               : (first->distinct < second->distinct) * 2 - 1;
}

static bool tracks_time(const Table *table, const ParameterColumn *column, const char *time_column)
{
    const size_t rows = table_row_count(table);
    g_autofree double *values = g_new(double, rows);
    g_autofree double *times = g_new(double, rows);
    g_autofree double *work = g_new(double, 2 * rows);
    size_t count = 0;
    for (size_t row = 0; row < rows; row++) {
        values[count] = column->values[row];
        times[count] = table_number(table, row, time_column);
        count += isfinite(times[count]) != 0;
    }
    return count > 1 && fabs(gsl_stats_spearman(values, 1, times, 1, count, work)) > TRACKING_CORRELATION;
}

/* Whether a column without a verdict tells most configurations apart alone, as one drawn at random does. */
static bool has_unique_column(const GArray *columns, size_t configurations)
{
    for (size_t c = 0; c < columns->len; c++)
        if (!column_at(columns, c)->verdict && 2 * column_at(columns, c)->distinct > configurations)
            return true;
    return false;
}

/* In a grid, a column that tells no two configurations apart is a result of the others. Beside a unique column that is
 * true of any, so there it must also look like a measurement. */
static void judge_dependent_columns(GArray *columns, const Table *table, const char *time_column)
{
    const size_t rows = table_row_count(table);
    const size_t configurations = count_configurations(column_at(columns, 0), columns->len, rows);
    g_array_sort(columns, by_falling_distinct);
    for (size_t c = 0; c < columns->len; c++) {
        ParameterColumn *column = column_at(columns, c);
        if (column->verdict || is_papers(column))
            continue;
        column->verdict = "follows from the others";
        const bool may_follow = has_measures_name(column) ||
                                (has_unique_column(columns, configurations) ? tracks_time(table, column, time_column)
                                                                            : is_grid(columns, configurations));
        if (!may_follow || count_configurations(column_at(columns, 0), columns->len, rows) < configurations)
            column->verdict = NULL;
    }
}

static bool is_marked(const ParameterColumn *column)
{
    for (size_t p = 0; p < G_N_ELEMENTS(PREFIXES); p++)
        if (g_ascii_strncasecmp(column->name, PREFIXES[p], strlen(PREFIXES[p])) == 0)
            return true;
    return false;
}

static void keep_parameters(const Sheet *sheet, const char *time_column, GArray *columns)
{
    const size_t rows = table_row_count(sheet->table);
    bool has_marks = false;
    for (size_t c = 0; c < columns->len; c++)
        has_marks |= is_marked(column_at(columns, c)) && column_at(columns, c)->distinct > 1;
    for (size_t c = 0; c < columns->len; c++) {
        ParameterColumn *column = column_at(columns, c);
        if (column->distinct == 1 && !is_papers(column))
            column->verdict = "constant";
        else if (has_marks)
            column->verdict = is_marked(column) || is_papers(column) ? NULL : "not marked as one";
        else if (g_strv_contains(BOOKKEEPING, column->key) || column_is_status(column->name))
            column->verdict = "bookkeeping";
        else if (has_measures_name(column) && (column->distinct > MANY_VALUES || 2 * column->distinct > rows))
            column->verdict = "a measurement";
    }
    if (!has_marks) {
        judge_unique_columns(columns, rows);
        judge_dependent_columns(columns, sheet->table, time_column);
    }
    g_autoptr(GString) ignored = g_string_new(NULL);
    for (unsigned c = columns->len; c-- > 0;) {
        const ParameterColumn *column = column_at(columns, c);
        if (!column->verdict)
            continue;
        g_string_append_printf(ignored, "%s%.40s (%s)", ignored->len > 0 ? ", " : "", column->name, column->verdict);
        g_array_remove_index(columns, c);
    }
    if (ignored->len > 0)
        g_ptr_array_add(sheet->notes, g_strdup_printf("not parameters: %s; --parameters overrides this", ignored->str));
}

static bool add_chosen(const Sheet *sheet, const char *time_column, GArray *columns, GError **error)
{
    g_auto(GStrv) names = g_strsplit(sheet->chosen.parameters, ",", -1);
    for (GStrv name = names; *name; name++) {
        const char *found = column_find(sheet->table, *name);
        if (!found || found == time_column)
            return fail_at(error, sheet->path, 1, "%s '%s'; correct --parameters",
                           found ? "a parameter cannot be the time," : "no column", *name);
        const ParameterColumn column = read_column(sheet->table, found);
        g_array_append_val(columns, column);
    }
    return true;
}

static void add_likely(const Sheet *sheet, const char *time_column, GArray *columns)
{
    for (size_t c = 0; c < table_column_count(sheet->table); c++) {
        const char *name = table_column_name(sheet->table, c);
        g_autofree char *key = column_key(name);
        if (name == time_column ||
            g_strv_contains((const char *const[]){COLUMN_HIT_RATE, COLUMN_WORKING_SET, COLUMN_ESTIMATE, NULL}, key))
            continue;
        const ParameterColumn column = read_column(sheet->table, name);
        g_array_append_val(columns, column);
    }
    if (columns->len > 0)
        keep_parameters(sheet, time_column, columns);
}

static int by_key(const void *left, const void *right)
{
    return strcmp(((const ParameterColumn *)left)->key, ((const ParameterColumn *)right)->key);
}

static void column_clear(void *column)
{
    g_free(((ParameterColumn *)column)->key);
    g_free(((ParameterColumn *)column)->values);
}

static bool find_parameters(const Sheet *sheet, const char *time_column, GArray *columns, GError **error)
{
    if (sheet->chosen.parameters) {
        if (!add_chosen(sheet, time_column, columns, error))
            return false;
    } else if (table_column_count(sheet->table) <= 2 * (size_t)MAX_PARAMETERS) {
        add_likely(sheet, time_column, columns);
    }
    if (columns->len > MAX_PARAMETERS || (columns->len == 0 && table_column_count(sheet->table) > MAX_PARAMETERS))
        return fail_at(error, sheet->path, 1, "too many columns; name up to %d with --parameters", MAX_PARAMETERS);
    if (columns->len == 0)
        return fail_at(error, sheet->path, 1,
                       "no column besides '%s' is a parameter that varies; add some, or name them with --parameters",
                       time_column);
    for (size_t c = 0; c < columns->len; c++) {
        if (!check_numbers(sheet, column_at(columns, c), error))
            return false;
        if (column_at(columns, c)->respellings > 0)
            g_ptr_array_add(sheet->notes,
                            g_strdup_printf("values of '%.40s' that differ only in letter case count as one",
                                            column_at(columns, c)->name));
    }
    g_array_sort(columns, by_key);
    return true;
}

GArray *columns_of_parameters(const Sheet *sheet, const char *time_column, GError **error)
{
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(ParameterColumn));
    g_array_set_clear_func(columns, column_clear);
    return find_parameters(sheet, time_column, columns, error) ? g_steal_pointer(&columns) : NULL;
}
