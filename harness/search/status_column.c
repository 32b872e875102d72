/* The part of columns.h for columns that say whether a run failed. A run that crashed early can have the best time. */
#include "search/columns.h"

#include <math.h>
#include <string.h>

typedef enum { NO_STATUS, WORDED, TRUE_IF_GOOD, TRUE_IF_BAD } Status;

static Status status_of(const char *name)
{
    static const char *const names[][10] = {
        [WORDED] = {"status", "state", "verdict", "outcome", "result", "validity", "invalidity"},
        [TRUE_IF_GOOD] = {"valid", "is_valid", "ok", "success", "correct", "correctness", "passed", "verified"},
        [TRUE_IF_BAD] = {"failed", "invalid", "crashed", "timed_out", "exit_code", "exit_status", "returncode"},
    };
    g_autofree char *key = column_key(name);
    for (Status status = WORDED; status <= TRUE_IF_BAD; status++)
        if (g_strv_contains(names[status], key))
            return status;
    return NO_STATUS;
}

static bool tells_failure(Status status, const char *cell)
{
    static const char *const bad_parts[] = {"fail",  "error",     "crash",  "timeout", "timed_out", "invalid", "wrong",
                                            "abort", "incorrect", "killed", "pruned",  "segfault",  "cancel"};
    g_autofree char *word = column_key(cell);
    const bool is_false = g_strv_contains((const char *const[]){"false", "no", "n", "0", "0_0", NULL}, word);
    if (status != WORDED)
        return *word && is_false == (status == TRUE_IF_GOOD);
    bool is_bad = false;
    for (size_t p = 0; p < G_N_ELEMENTS(bad_parts); p++)
        is_bad |= strstr(word, bad_parts[p]) != NULL;
    return is_bad && !g_str_has_prefix(word, "no_");
}

void column_apply_statuses(const Sheet *sheet, double *seconds)
{
    for (size_t c = 0; c < table_column_count(sheet->table); c++) {
        const char *name = table_column_name(sheet->table, c);
        const Status status = status_of(name);
        size_t count = 0;
        size_t first = 0;
        for (size_t row = 0; status != NO_STATUS && row < table_row_count(sheet->table); row++)
            if (isfinite(seconds[row]) && tells_failure(status, table_text(sheet->table, row, name))) {
                seconds[row] = INFINITY;
                first = count++ == 0 ? row : first;
            }
        if (count > 0)
            g_ptr_array_add(
                sheet->notes,
                g_strdup_printf("rows with a time that count as failed by '%.40s': %zu, such as '%.40s' on line %u",
                                name, count, table_text(sheet->table, first, name), table_line(sheet->table, first)));
    }
}

bool column_is_status(const char *name)
{
    return status_of(name) != NO_STATUS;
}
