#include "plot/json.h"

#include <math.h>
#include <string.h>

static void put_string(GString *json, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_string_append_c(json, '"');
    for (const char *c = valid; *c; c++) {
        if (*c == '"' || *c == '\\' || *c == '\n')
            g_string_append_printf(json, "\\%c", *c == '\n' ? 'n' : *c);
        else if ((guchar)*c < ' ' || *c == '<') /* "</script" and "<!--" would be the page's, not the string's */
            g_string_append_printf(json, "\\u%04x", (unsigned)*c);
        else
            g_string_append_c(json, *c);
    }
    g_string_append_c(json, '"');
}

static void start_value(GString *json, const char *key)
{
    if (json->len && !strchr("{[(", json->str[json->len - 1]))
        g_string_append_c(json, ',');
    if (key) {
        put_string(json, key);
        g_string_append_c(json, ':');
    }
}

void json_open(GString *json, const char *key, char bracket)
{
    start_value(json, key);
    g_string_append_c(json, bracket);
}

void json_close(GString *json, char bracket)
{
    g_string_append_c(json, bracket);
}

void json_text(GString *json, const char *key, const char *text)
{
    start_value(json, key);
    if (text)
        put_string(json, text);
    else
        g_string_append(json, "null");
}

void json_integer(GString *json, const char *key, gint64 value)
{
    start_value(json, key);
    g_string_append_printf(json, "%" G_GINT64_FORMAT, value);
}

void json_count(GString *json, const char *key, guint64 value)
{
    start_value(json, key);
    g_string_append_printf(json, "%" G_GUINT64_FORMAT, value);
}

void json_number(GString *json, const char *key, double value)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    start_value(json, key);
    g_string_append(json, isfinite(value) ? g_ascii_formatd(digits, sizeof digits, "%.6g", value) : "null");
}

void json_table(GString *json, const char *key, const Table *table)
{
    json_open(json, key, '[');
    for (size_t row = 0; row < table_row_count(table); row++) {
        json_open(json, NULL, '{');
        for (size_t i = 0; i < table_column_count(table); i++)
            json_text(json, table_column_name(table, i), table_text(table, row, table_column_name(table, i)));
        json_close(json, '}');
    }
    json_close(json, ']');
}
