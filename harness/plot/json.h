/* Writes JSON that is safe inside a page's script element. `key` names a member of an object, and is NULL elsewhere.
 *
 *     json_open(json, NULL, '{');
 *     json_text(json, "name", name);
 *     json_close(json, '}');
 */
#pragma once

#include "table/table.h"

/* `bracket` is one of { [ and then its partner. */
void json_open(GString *json, const char *key, char bracket);
void json_close(GString *json, char bracket);

/* Any bytes: what is not UTF-8 becomes U+FFFD. NULL is null. */
void json_text(GString *json, const char *key, const char *text);
void json_integer(GString *json, const char *key, gint64 value);
void json_count(GString *json, const char *key, guint64 value);
void json_number(GString *json, const char *key, double value); /* to six digits; null unless finite */

/* An array of objects, one for each row, whose members are text. */
void json_table(GString *json, const char *key, const Table *table);
