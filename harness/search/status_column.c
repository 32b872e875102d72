/* The part of columns.h for columns that say whether a run failed. A run that crashed early can have the best time. */
#include "search/columns.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

/* In a WORDED_OR_MEASURED column, such as `error`, a number is no status. */
typedef enum { NO_STATUS, WORDED, WORDED_OR_MEASURED, TRUE_IF_GOOD, TRUE_IF_BAD } Status;

typedef enum { SAYS_GOOD, SAYS_BAD, SAYS_UNKNOWN } Meaning;

/* Spreadsheets save truth values in their user's language. */
static const char *const TRUE_WORDS[] = {"true", "yes",  "y",    "t",         "wahr",       "vrai",
                                         "vero", "waar", "sant", "verdadero", "verdadeiro", NULL};
static const char *const FALSE_WORDS[] = {"false", "no", "n", "f", "falsch", "faux", "falso", "onwaar", "falskt", NULL};

static const char *const GOOD_WORDS[] = {"ok",      "good",      "pass",       "passed",   "valid",     "correct",
                                         "success", "succeeded", "successful", "complete", "completed", "finished",
                                         "done",    "verified",  "none",       NULL};
static const char *const BAD_PARTS[] = {"fail",  "error",     "crash",  "timeout", "timed_out", "invalid", "wrong",
                                        "abort", "incorrect", "killed", "pruned",  "segfault",  "cancel",  "mismatch"};

static Status status_of(const char *name)
{
    static const char *const names[][10] = {
        [WORDED] = {"status", "state", "verdict", "outcome", "validity", "invalidity"},
        [WORDED_OR_MEASURED] = {"result", "error", "errors", "error_message", "exception"},
        [TRUE_IF_GOOD] = {"valid", "is_valid", "ok", "success", "correct", "correctness", "passed", "verified"},
        [TRUE_IF_BAD] = {"failed", "invalid", "crashed", "timed_out", "exit_code", "exit_status", "returncode",
                         "return_code", "exitcode"},
    };
    g_autofree char *key = column_key(name);
    for (Status status = WORDED; status <= TRUE_IF_BAD; status++)
        if (g_strv_contains(names[status], key))
            return status;
    return NO_STATUS;
}

static Meaning meaning_of_word(Status status, const char *word)
{
    if (!*word || g_strv_contains(GOOD_WORDS, word) || g_str_has_prefix(word, "no_"))
        return SAYS_GOOD;
    if (status == TRUE_IF_BAD)
        return g_strv_contains(FALSE_WORDS, word) ? SAYS_GOOD : SAYS_BAD;
    for (size_t p = 0; p < G_N_ELEMENTS(BAD_PARTS); p++)
        if (strstr(word, BAD_PARTS[p]))
            return SAYS_BAD;
    if (status == WORDED_OR_MEASURED)
        return SAYS_UNKNOWN;
    return g_strv_contains(TRUE_WORDS, word) ? SAYS_GOOD : g_strv_contains(FALSE_WORDS, word) ? SAYS_BAD : SAYS_UNKNOWN;
}

static Meaning meaning_of(Status status, const Table *table, size_t row, const char *column)
{
    const double number = table_number(table, row, column);
    g_autofree char *word = column_key(table_text(table, row, column));
    if (isnan(number))
        return meaning_of_word(status, word);
    if (status == TRUE_IF_BAD)
        return number == 0 ? SAYS_GOOD : SAYS_BAD;
    if (status == TRUE_IF_GOOD && (number == 0 || number == 1))
        return number == 1 ? SAYS_GOOD : SAYS_BAD;
    return status == WORDED_OR_MEASURED ? SAYS_GOOD : SAYS_UNKNOWN;
}

static void fail_rows(const Sheet *sheet, const char *name, Status status, double *seconds)
{
    size_t count = 0;
    size_t first = 0;
    for (size_t row = 0; row < table_row_count(sheet->table); row++)
        if (isfinite(seconds[row]) && meaning_of(status, sheet->table, row, name) == SAYS_BAD) {
            seconds[row] = INFINITY;
            first = count++ == 0 ? row : first;
        }
    if (count > 0)
        g_ptr_array_add(
            sheet->notes,
            g_strdup_printf("rows with a time that count as failed by '%.40s': %zu, such as '%.40s' on line %u", name,
                            count, table_text(sheet->table, first, name), table_line(sheet->table, first)));
}

/* An unknown word can only be taken for success if every row that still has a time says it. */
static bool check_known(const Sheet *sheet, const char *name, Status status, const double *seconds, GError **error)
{
    g_autofree char *first = NULL;
    bool is_mixed = false;
    size_t unknown = SIZE_MAX;
    for (size_t row = 0; row < table_row_count(sheet->table); row++) {
        if (!isfinite(seconds[row]))
            continue;
        g_autofree char *word = column_fold(table_text(sheet->table, row, name));
        first = first ? first : g_strdup(word);
        const bool differs = strcmp(word, first) != 0;
        if ((unknown == SIZE_MAX || (differs && !is_mixed)) &&
            meaning_of(status, sheet->table, row, name) == SAYS_UNKNOWN)
            unknown = row;
        is_mixed |= differs;
    }
    return !is_mixed || unknown == SIZE_MAX ||
           fail_at(error, sheet->path, table_line(sheet->table, unknown),
                   "%s is '%.40s', which may or may not be a failure; write ok or failed, or rename the column", name,
                   table_text(sheet->table, unknown, name));
}

bool column_apply_statuses(const Sheet *sheet, const char *time_column, double *seconds, GError **error)
{
    for (size_t c = 0; c < table_column_count(sheet->table); c++) {
        const char *name = table_column_name(sheet->table, c);
        if (name != time_column && column_is_status(name))
            fail_rows(sheet, name, status_of(name), seconds);
    }
    for (size_t c = 0; c < table_column_count(sheet->table); c++) {
        const char *name = table_column_name(sheet->table, c);
        if (name != time_column && column_is_status(name) && !check_known(sheet, name, status_of(name), seconds, error))
            return false;
    }
    return true;
}

bool column_is_status(const char *name)
{
    return status_of(name) != NO_STATUS;
}
