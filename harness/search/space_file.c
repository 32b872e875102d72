#include "search/space_file.h"

#include "search/columns.h"
#include "stats/summary.h"
#include "table/csv.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

static int by_values(const void *left, const void *right, void *data)
{
    const GArray *columns = data;
    for (unsigned c = 0; c < columns->len; c++) {
        const double *values = g_array_index(columns, ParameterColumn, c).values;
        const double first = values[*(const size_t *)left];
        const double second = values[*(const size_t *)right];
        if (first != second)
            return first > second ? 1 : -1;
    }
    return 0;
}

/* Makes a point of each configuration, and returns a row of each, which ran if any did. */
static size_t *gather_points(SpaceFile *file, GArray *columns, const double *row_seconds, size_t rows)
{
    size_t *order = g_new(size_t, rows);
    for (size_t row = 0; row < rows; row++)
        order[row] = row;
    g_qsort_with_data(order, (int)rows, sizeof *order, by_values, columns);
    g_autofree double *times = g_new(double, rows);
    file->seconds = g_new(double, rows);
    file->values = g_new(double, rows * columns->len);
    size_t points = 0;
    for (size_t next = 0; next < rows; points++) {
        size_t row = order[next];
        size_t count = 0;
        for (; next < rows && by_values(&row, &order[next], columns) == 0; next++)
            if (isfinite(row_seconds[order[next]])) {
                row = order[next];
                times[count++] = row_seconds[row];
            }
        order[points] = row;
        file->seconds[points] = count > 1 ? stats_median(times, count) : row_seconds[row];
        file->failures += count == 0;
        for (unsigned c = 0; c < columns->len; c++)
            file->values[points * columns->len + c] = g_array_index(columns, ParameterColumn, c).values[row];
    }
    if (points < rows)
        g_ptr_array_add(file->notes, g_strdup_printf("%zu rows hold %zu configurations; repeats count by their median",
                                                     rows, points));
    file->space.points = points;
    file->space.values = file->values;
    return order;
}

/* Leaves `*model` NULL if its column is absent or empty. A point that failed may lack a value, and gets the median. */
static bool read_model(const Sheet *sheet, const SpaceFile *file, const size_t *rows, const char *name, double **model,
                       GError **error)
{
    const char *column = column_find(sheet->table, name);
    if (!column)
        return true;
    if (!table_check_numbers(sheet->table, sheet->path, column, error))
        return false;
    g_autofree double *values = g_new(double, file->space.points);
    for (size_t point = 0; point < file->space.points; point++)
        values[point] = table_number(sheet->table, rows[point], column);
    const double median = stats_median(values, file->space.points);
    if (isnan(median))
        return true;
    const bool may_be_zero = model != &file->estimates;
    for (size_t point = 0; point < file->space.points; point++) {
        if (isnan(values[point]) && isinf(file->seconds[point]))
            values[point] = median;
        if (!isfinite(values[point]) || values[point] < 0 || (values[point] == 0 && !may_be_zero))
            return fail_at(error, sheet->path, table_line(sheet->table, rows[point]),
                           "%s is '%.40s'; give a positive number in each row that has a time, or remove the column",
                           column, table_text(sheet->table, rows[point], column));
    }
    *model = g_steal_pointer(&values);
    return true;
}

static double hit_rate(Models *self, size_t point)
{
    return ((SpaceFile *)self)->hit_rates[point];
}

static double working_set_share(Models *self, size_t point)
{
    return ((SpaceFile *)self)->working_sets[point];
}

static size_t numbers_in_row(const Table *table, size_t row)
{
    size_t count = 0;
    for (size_t c = 0; c < table_column_count(table); c++)
        count += isnan(table_number(table, row, table_column_name(table, c))) ? 0 : 1;
    return count;
}

static bool repeats_names(const Table *table, size_t row)
{
    size_t count = 0;
    for (size_t c = 0; c < table_column_count(table); c++) {
        const char *name = table_column_name(table, c);
        count += g_ascii_strcasecmp(table_text(table, row, name), name) == 0;
    }
    return 2 * count > table_column_count(table);
}

static bool check_rows(const Table *table, const char *path, GError **error)
{
    if (table_row_count(table) == 0)
        return fail_at(error, path, 1, "no rows below the column names; give a row for each measured configuration");
    if (table_row_count(table) > 1 && numbers_in_row(table, 0) == 0 && numbers_in_row(table, 1) > 1)
        return fail_at(error, path, table_line(table, 0),
                       "a second row of headings or units; keep a single row of column names");
    for (size_t row = 0; row < table_row_count(table); row++)
        if (repeats_names(table, row))
            return fail_at(error, path, table_line(table, row), "the column names again; remove this row");
    return true;
}

/* Whether the row has no parameter, but perhaps a label such as a spreadsheet's sums get. */
static bool lacks_parameters(const Table *table, const GArray *columns, size_t row)
{
    static const char *const labels[] = {"",     "total", "sum",     "min", "minimum", "max", "maximum",
                                         "best", "mean",  "average", "avg", "median",  NULL};
    for (unsigned c = 0; c < columns->len; c++) {
        const char *name = g_array_index(columns, ParameterColumn, c).name;
        g_autofree char *key = column_key(table_text(table, row, name));
        if (!g_strv_contains(labels, key))
            return false;
    }
    return true;
}

/* A summary would pass for a point, and could be the best. Where other rows leave every parameter out now and then, as
 * with optional flags, such a row is a configuration. */
static bool check_summaries(const Sheet *sheet, const GArray *columns, const double *row_seconds, GError **error)
{
    const size_t rows = table_row_count(sheet->table);
    size_t suspect = SIZE_MAX;
    guint64 optional = 0; /* a bit for each column */
    for (size_t row = 0; row < rows; row++) {
        if (lacks_parameters(sheet->table, columns, row)) {
            suspect = isfinite(row_seconds[row]) ? MIN(suspect, row) : suspect;
            continue;
        }
        for (unsigned c = 0; c < columns->len; c++)
            if (!*table_text(sheet->table, row, g_array_index(columns, ParameterColumn, c).name))
                optional |= (guint64)1 << c;
    }
    for (unsigned c = 0; c < columns->len && columns->len > 1 && suspect != SIZE_MAX; c++)
        if (!(optional >> c & 1) &&
            !*table_text(sheet->table, suspect, g_array_index(columns, ParameterColumn, c).name))
            return fail_at(error, sheet->path, table_line(sheet->table, suspect),
                           "a time without parameters, like a total or a minimum; remove the row, or fill them in");
    return true;
}

static bool fill(SpaceFile *file, const Sheet *sheet, GError **error)
{
    const char *time_column = NULL;
    g_autofree double *row_seconds = column_seconds(sheet, &time_column, error);
    g_autoptr(GArray) columns = row_seconds ? columns_of_parameters(sheet, time_column, error) : NULL;
    if (!columns || !check_summaries(sheet, columns, row_seconds, error))
        return false;
    file->space.parameter_count = columns->len;
    file->space.parameters = file->parameters = g_new(Parameter, columns->len);
    for (unsigned c = 0; c < columns->len; c++) {
        const ParameterColumn *column = &g_array_index(columns, ParameterColumn, c);
        file->parameters[c] = (Parameter){g_string_chunk_insert(file->names, column->key), column->is_categorical};
    }
    g_autofree size_t *rows = gather_points(file, columns, row_seconds, table_row_count(sheet->table));
    if (!read_model(sheet, file, rows, COLUMN_HIT_RATE, &file->hit_rates, error) ||
        !read_model(sheet, file, rows, COLUMN_WORKING_SET, &file->working_sets, error) ||
        !read_model(sheet, file, rows, COLUMN_ESTIMATE, &file->estimates, error))
        return false;
    file->models = (Models){file->hit_rates ? hit_rate : NULL, file->working_sets ? working_set_share : NULL};
    file->space.models = &file->models;
    file->space.estimates = file->estimates;
    return true;
}

SpaceFile *space_file_read(const char *path, const SpaceColumns *columns, GError **error)
{
    g_autoptr(Table) table = table_read(path, NULL, error);
    if (!table || !check_rows(table, path, error))
        return NULL;
    g_autoptr(SpaceFile) file = g_new0(SpaceFile, 1);
    file->notes = g_ptr_array_new_with_free_func(g_free);
    file->names = g_string_chunk_new(0);
    const Sheet sheet = {table, path, columns ? *columns : (SpaceColumns){0}, file->notes};
    return fill(file, &sheet, error) ? g_steal_pointer(&file) : NULL;
}

void space_file_free(SpaceFile *file)
{
    if (!file)
        return;
    g_ptr_array_unref(file->notes);
    g_string_chunk_free(file->names);
    g_free(file->seconds);
    g_free(file->parameters);
    g_free(file->values);
    g_free(file->hit_rates);
    g_free(file->working_sets);
    g_free(file->estimates);
    g_free(file);
}
