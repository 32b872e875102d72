#include "study/compare/pairs.h"

#include "base/files.h"
#include "table/csv.h"

#include <math.h>

typedef struct {
    char *key, *values;
    gssize row;
} Line;

char *row_text(const Table *table, size_t row, GStrv columns)
{
    GString *text = g_string_new(NULL);
    for (GStrv column = columns; *column; column++)
        table_append_plain(table, row, *column, column == columns ? text : g_string_append_c(text, ' '));
    return g_string_free(text, false);
}

static int by_key(const void *left, const void *right)
{
    const Line *a = left, *b = right;
    const int order = strcmp(a->key, b->key);
    return order ? order : strcmp(a->values, b->values);
}

static void line_clear(void *line)
{
    g_free(((Line *)line)->key);
    g_free(((Line *)line)->values);
}

static GArray *sorted_lines(const Table *table, const char *keys, const char *values)
{
    g_auto(GStrv) key_columns = g_strsplit(keys, ",", -1), value_columns = g_strsplit(values, ",", -1);
    GArray *lines = g_array_new(false, false, sizeof(Line));
    g_array_set_clear_func(lines, line_clear);
    for (size_t row = 0; row < table_row_count(table); row++) {
        const Line line = {row_text(table, row, key_columns), row_text(table, row, value_columns), (gssize)row};
        g_array_append_val(lines, line);
    }
    g_array_sort(lines, by_key);
    return lines;
}

GArray *pairs_of(const Table *found, const Table *expected, const char *keys, const char *values)
{
    g_autoptr(GArray) left = sorted_lines(found, keys, values), right = sorted_lines(expected, keys, values);
    GArray *pairs = g_array_new(false, false, sizeof(Pair));
    for (guint l = 0, r = 0; l < left->len || r < right->len;) {
        const int order = l == left->len ? 1
                          : r == right->len
                              ? -1
                              : strcmp(g_array_index(left, Line, l).key, g_array_index(right, Line, r).key);
        Pair pair = {-1, -1};
        if (order <= 0)
            pair.found = g_array_index(left, Line, l++).row;
        if (order >= 0)
            pair.expected = g_array_index(right, Line, r++).row;
        g_array_append_val(pairs, pair);
    }
    return pairs;
}

static bool cells_agree(const Holding *holding, size_t found, size_t expected, const char *column)
{
    const double a = table_number(holding->found, found, column), b = table_number(holding->expected, expected, column);
    return g_str_equal(table_text(holding->found, found, column), table_text(holding->expected, expected, column)) ||
           (isfinite(a - b) && fabs(a - b) <= holding->tolerance * fabs(b));
}

void pair_check(Check *check, const Holding *holding, Pair pair)
{
    const size_t found = (size_t)pair.found, expected = (size_t)pair.expected;
    g_autofree char *key = pair.found < 0 ? row_text(holding->expected, expected, holding->keys)
                                          : row_text(holding->found, found, holding->keys);
    if (pair.found < 0) {
        check_fault(check, "%s: the row of %s is missing, going by %s", holding->path, key, holding->source);
        return;
    }
    const unsigned line = table_line(holding->found, found);
    if (pair.expected < 0) {
        check_fault(check, "%s:%u: the row of %s should not be there, going by %s", holding->path, line, key,
                    holding->source);
        return;
    }
    for (GStrv column = holding->values; *column; column++)
        if (!cells_agree(holding, found, expected, *column)) {
            check_fault(check, "%s:%u: %s of %s is '%s', but '%s' going by %s", holding->path, line, *column, key,
                        table_text(holding->found, found, *column), table_text(holding->expected, expected, *column),
                        holding->source);
            return;
        }
}

char *study_table_file(const StudyTable *table, const char *suite, const char *workload)
{
    /* A name may itself hold one of the two words. */
    g_auto(GStrv) pieces = g_regex_split_simple("(SUITE|WORKLOAD)", table->file, 0, 0);
    GString *file = g_string_new(NULL);
    for (size_t i = 0; pieces[i]; i++)
        g_string_append(file, i % 2 == 0 ? pieces[i] : *pieces[i] == 'S' ? suite : workload);
    return g_string_free(file, false);
}

GPtrArray *study_table_workloads(const StudyTable *table, const Results *results, const char *suite)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    if (!strstr(table->file, "WORKLOAD"))
        g_ptr_array_add(names, NULL);
    else
        for (size_t row = 0; row < table_row_count(results->workloads); row++)
            if (g_str_equal(table_text(results->workloads, row, "suite"), suite))
                g_ptr_array_add(names, g_strdup(table_text(results->workloads, row, "workload")));
    return names;
}

Table *stored_table(const Results *results, const char *file, GError **error)
{
    g_autofree char *path = g_build_filename(results->folder, file, NULL),
                    *packed = g_strconcat(path, PACKED_SUFFIX, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS) || g_file_test(packed, G_FILE_TEST_EXISTS)
               ? table_read(path, NULL, error)
               : table_new("");
}
