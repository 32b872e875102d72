/* The part of columns.h that finds columns by name, and reads the time. */
#include "search/columns.h"

#include <math.h>
#include <string.h>

/* Some tuners record a failure as a time like 1e20. */
static const double FAILURE_MARK = 1e18;

static const struct {
    const char *name;
    double per_second;
} UNITS[] = {{"s", 1},    {"sec", 1},    {"secs", 1},         {"seconds", 1},
             {"ms", 1e3}, {"msec", 1e3}, {"millis", 1e3},     {"milliseconds", 1e3},
             {"us", 1e6}, {"usec", 1e6}, {"\u03BCs", 1e6},    {"microseconds", 1e6},
             {"ns", 1e9}, {"nsec", 1e9}, {"nanoseconds", 1e9}};

/* The likeliest first, each without its unit. */
static const char *const TIME_NAMES[] = {
    "",          "median",      "time",         "runtime",   "run_time",        "execution_time",
    "exec_time", "kernel_time", "median_time",  "mean_time", "avg_time",        "wall_time",
    "real_time", "mean",        "objective",    "latency",   "kernel_duration", "computation_duration",
    "value",     "duration",    "elapsed_time", "elapsed"};

char *column_fold(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *normal = g_utf8_normalize(valid, -1, G_NORMALIZE_NFKC);
    return g_utf8_casefold(normal, -1);
}

char *column_key(const char *name)
{
    g_autofree char *lower = column_fold(name);
    GString *key = g_string_new(NULL);
    for (const char *at = lower; *at; at++)
        if (g_ascii_isalnum(*at) || (guchar)*at >= 0x80)
            g_string_append_c(key, *at);
        else if (key->len > 0 && key->str[key->len - 1] != '_')
            g_string_append_c(key, '_');
    return g_string_free(g_string_truncate(key, key->len - (size_t)g_str_has_suffix(key->str, "_")), false);
}

const char *column_find(const Table *table, const char *name)
{
    g_autofree char *wanted = column_key(name);
    const char *found = NULL;
    for (size_t c = 0; c < table_column_count(table); c++) {
        g_autofree char *key = column_key(table_column_name(table, c));
        if (strcmp(table_column_name(table, c), name) == 0 || (!found && strcmp(key, wanted) == 0))
            found = table_column_name(table, c);
    }
    return found;
}

/* 0 if the text is no unit. */
static double units_per_second(const char *text)
{
    g_autofree char *key = column_key(text);
    for (size_t u = 0; u < G_N_ELEMENTS(UNITS); u++)
        if (strcmp(UNITS[u].name, key) == 0)
            return UNITS[u].per_second;
    return 0;
}

/* Cuts a unit off the end of a key, and gives it as units_per_second does. */
static double take_unit(char *key)
{
    char *gap = strrchr(key, '_');
    const double per_second = units_per_second(gap ? gap : key);
    if (per_second > 0)
        *(gap ? gap : key) = '\0';
    return per_second;
}

static const char *likeliest_column(const Table *table)
{
    const char *best = NULL;
    size_t best_rank = G_N_ELEMENTS(TIME_NAMES);
    for (size_t c = 0; c < table_column_count(table); c++) {
        g_autofree char *key = column_key(table_column_name(table, c));
        const bool has_unit = take_unit(key) > 0;
        /* A letter or two alone, like S or NS, is more likely a size. */
        const bool is_named = *key || (has_unit && (strlen(table_column_name(table, c)) > 2 || !best));
        for (size_t rank = 0; rank < best_rank && is_named; rank++)
            if (strcmp(key, TIME_NAMES[rank]) == 0) {
                best = table_column_name(table, c);
                best_rank = *key || strlen(best) > 2 ? rank : G_N_ELEMENTS(TIME_NAMES);
            }
    }
    return best;
}

static bool fail_column(const Sheet *sheet, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t c = 0; c < MIN(table_column_count(sheet->table), 40); c++)
        g_string_append_printf(names, "%s%.40s", c > 0 ? ", " : "", table_column_name(sheet->table, c));
    return fail_at(error, sheet->path, 1,
                   "no column '%s' among those that the first row names (%s); name the time's column with --time, and "
                   "remove any rows above the names",
                   sheet->chosen.time ? sheet->chosen.time : "seconds", names->str);
}

/* Words, like a tuner's name for an error, are a failure. What starts like a number has to be one. */
static bool read_time(const char *cell, double per_second, double *seconds)
{
    char *end;
    const double number = g_ascii_strtod(cell, &end);
    *seconds = INFINITY;
    if (end == cell || !isfinite(number))
        return !*cell || !g_unichar_isdigit(g_utf8_get_char_validated(cell, -1));
    if (*end && (g_ascii_ispunct(*end) || (per_second = units_per_second(end)) == 0))
        return false;
    if (number > 0 && number < FAILURE_MARK && isnormal(number / per_second))
        *seconds = number / per_second;
    return true;
}

static bool read_times(const Sheet *sheet, const char *column, double per_second, double *seconds, GError **error)
{
    size_t timed = 0;
    size_t worded = 0;
    size_t first_worded = 0;
    for (size_t row = 0; row < table_row_count(sheet->table); row++) {
        const char *cell = table_text(sheet->table, row, column);
        if (!read_time(cell, per_second, &seconds[row]))
            return fail_at(error, sheet->path, table_line(sheet->table, row),
                           "%s is '%.40s'; write a plain number such as 1234.5, or nothing for a failed run", column,
                           cell);
        timed += isfinite(seconds[row]) != 0;
        if (isinf(seconds[row]) && *cell && worded++ == 0)
            first_worded = row;
    }
    if (timed == 0)
        return fail_at(error, sheet->path, table_line(sheet->table, 0),
                       "no row has a time above 0 in '%s'; name the time's column with --time", column);
    if (worded > 0)
        g_ptr_array_add(sheet->notes,
                        g_strdup_printf("times that count as failed runs: %zu, such as '%.40s' on line %u", worded,
                                        table_text(sheet->table, first_worded, column),
                                        table_line(sheet->table, first_worded)));
    if (!column_apply_statuses(sheet, column, seconds, error))
        return false;
    for (size_t row = 0; row < table_row_count(sheet->table); row++)
        if (isfinite(seconds[row]))
            return true;
    return fail_at(error, sheet->path, table_line(sheet->table, 0),
                   "every row that has a time is marked as failed; correct or remove the column of statuses");
}

static bool is_rate(const char *key)
{
    return g_regex_match_simple("flop|throughput|bandwidth|speedup|(^|_)(per|[kmg]i?b)_s(ec(ond)?)?$", key, 0, 0);
}

double *column_seconds(const Sheet *sheet, const char **column, GError **error)
{
    const SpaceColumns *chosen = &sheet->chosen;
    *column = chosen->time ? column_find(sheet->table, chosen->time) : likeliest_column(sheet->table);
    if (!*column) {
        fail_column(sheet, error);
        return NULL;
    }
    g_autofree char *key = column_key(*column);
    if (is_rate(key)) {
        fail_at(error, sheet->path, 1,
                "more of '%s' is better, unlike a time; add a column of times, or of its inverse", *column);
        return NULL;
    }
    const double per_second = chosen->unit ? units_per_second(chosen->unit) : take_unit(key);
    if (chosen->unit && per_second == 0) {
        fail_input(error, "--unit is '%s'; give s, ms, us or ns", chosen->unit);
        return NULL;
    }
    if (per_second == 0)
        g_ptr_array_add(sheet->notes,
                        g_strdup_printf("took '%s' for the time, in seconds; --time and --unit change that", *column));
    else if (!chosen->time && strlen(*column) <= 2)
        g_ptr_array_add(sheet->notes, g_strdup_printf("took '%s' for the time; --time changes that", *column));
    g_autofree double *seconds = g_new(double, table_row_count(sheet->table));
    return read_times(sheet, *column, per_second > 0 ? per_second : 1, seconds, error) ? g_steal_pointer(&seconds)
                                                                                       : NULL;
}
