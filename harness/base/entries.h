/* An INI file as a list of entries that know their lines. */
#pragma once

#include "base/error.h"

typedef struct {
    char *section, *key, *value;
    unsigned line;
    unsigned section_line;
} IniEntry;

/* IniEntry, in the file's order; the array frees their strings. `text` has LF line ends, and `path` is for messages.
 * Indentation means nothing; a line that ends in a backslash goes on in the next. A repeated key is an error. */
GArray *ini_entries(const char *path, const char *text, GError **error);
