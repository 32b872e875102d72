#include "study/compare/checks.h"

#include "study/compare/runs.h"

enum { MOST_LISTED = 5 };

static void add_row(const Check *check, const char *verdict, const char *detail)
{
    table_add_row(check->table);
    table_set_text(check->table, "check", check->name);
    table_set_text(check->table, "verdict", verdict);
    table_set_text(check->table, "detail", detail);
}

G_GNUC_PRINTF(3, 0)
static void add_once(const Check *check, const char *verdict, const char *format, va_list arguments)
{
    g_autofree char *detail = g_strdup_vprintf(format, arguments);
    if (row_where(check->table, NULL, "detail", detail) < 0)
        add_row(check, verdict, detail);
}

void check_fault(Check *check, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *detail = ++check->faults <= MOST_LISTED ? g_strdup_vprintf(format, arguments) : NULL;
    va_end(arguments);
    if (detail)
        add_row(check, "failed", detail);
}

void check_note(const Check *check, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_once(check, "note", format, arguments);
    va_end(arguments);
}

void check_skip(const Check *check, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_once(check, "skipped", format, arguments);
    va_end(arguments);
}

void check_end(const Check *check, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *detail = check->faults ? g_strdup_printf("and %u more", check->faults - MOST_LISTED)
                                            : g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (check->faults == 0 || check->faults > MOST_LISTED)
        add_row(check, check->faults ? "failed" : "passed", detail);
}

bool checks_have_failed(const Table *checks)
{
    return row_where(checks, NULL, "verdict", "failed") >= 0;
}
