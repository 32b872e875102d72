#include "view/origins.h"

#include "base/files.h"

#include <string.h>

enum { MOST_FILE_BYTES = 64 << 20, MOST_LINES = 1 << 20 };

struct Origins {
    GPtrArray *texts;    /* of the sources, cut into lines */
    GHashTable *by_name; /* a GPtrArray of lines for each name that a directive gives; NULL where one is missing */
};

static GPtrArray *lines_named(Origins *origins, const char *name)
{
    GPtrArray *lines = g_hash_table_lookup(origins->by_name, name);
    if (!lines)
        g_hash_table_insert(origins->by_name, g_strdup(name), lines = g_ptr_array_new());
    return lines;
}

static void add_source(Origins *origins, const GRegex *directive, char *text)
{
    GPtrArray *lines = NULL;
    for (guint64 number = 1; text;) {
        char *line = strsep(&text, "\n");
        g_autoptr(GMatchInfo) match = NULL;
        if (*line == '#' && g_regex_match(directive, line, 0, &match)) {
            g_autofree char *digits = g_match_info_fetch(match, 1), *name = g_match_info_fetch(match, 2);
            number = g_ascii_strtoull(digits, NULL, 10);
            lines = name && *name ? lines_named(origins, name) : lines;
        } else if (lines && number >= 1 && number <= MOST_LINES) {
            g_ptr_array_set_size(lines, (int)MAX(lines->len, number));
            lines->pdata[number++ - 1] = line;
        }
    }
}

Origins *origins_find(const ProgramRequest *request)
{
    Origins *origins = g_new(Origins, 1);
    *origins = (Origins){g_ptr_array_new_with_free_func(g_free),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref)};
    g_autoptr(Program) program = program_load(request, NULL);
    g_auto(GStrv) paths = program ? program_inputs(program) : NULL;
    g_autoptr(GRegex) directive =
        g_regex_new("^#\\s*(?:line)?\\s+(\\d+)\\s*(?:\"(?:\\.\\.?/)*(.*)\")?", G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (GStrv path = paths; path && *path; path++) {
        char *text = g_hash_table_add(seen, *path) && g_file_test(*path, G_FILE_TEST_IS_REGULAR)
                         ? file_read_text(*path, MOST_FILE_BYTES, NULL)
                         : NULL;
        g_ptr_array_add(origins->texts, text);
        add_source(origins, directive, text);
    }
    return origins;
}

void origins_free(Origins *origins)
{
    if (!origins)
        return;
    g_ptr_array_unref(origins->texts);
    g_hash_table_unref(origins->by_name);
    g_free(origins);
}

/* The compiler put a folder before the name, so the longest ending of the path that is known is the one. */
char *origins_text(const Origins *origins, const char *path)
{
    const GPtrArray *lines = g_hash_table_lookup(origins->by_name, path);
    for (const char *slash = path; !lines && (slash = strchr(slash, '/'));)
        lines = g_hash_table_lookup(origins->by_name, ++slash);
    if (!lines)
        return NULL;
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < lines->len; i++)
        g_string_append_c(g_string_append(text, lines->pdata[i] ? lines->pdata[i] : ""), '\n');
    return g_string_free(text, false);
}
