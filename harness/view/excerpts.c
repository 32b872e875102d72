#include "view/excerpts.h"

#include "base/files.h"
#include "plot/json.h"

#include <string.h>

enum {
    MOST_FILE_BYTES = 64 << 20,
    WHOLE_FILE_LINES = 1000,
    ALL_WHOLE_FILES_LINES = 3000,
    CONTEXT_LINES = 4,
    MOST_LINE_BYTES = 400,
};

struct Excerpts {
    GPtrArray *paths;
    GPtrArray *wanted; /* for each path, a GArray of line numbers */
};

Excerpts *excerpts_new(void)
{
    Excerpts *excerpts = g_new(Excerpts, 1);
    *excerpts = (Excerpts){g_ptr_array_new_with_free_func(g_free),
                           g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    return excerpts;
}

void excerpts_free(Excerpts *excerpts)
{
    if (!excerpts)
        return;
    g_ptr_array_unref(excerpts->paths);
    g_ptr_array_unref(excerpts->wanted);
    g_free(excerpts);
}

unsigned excerpts_want(Excerpts *excerpts, const char *path, unsigned line)
{
    unsigned file;
    if (!g_ptr_array_find_with_equal_func(excerpts->paths, path, g_str_equal, &file)) {
        file = excerpts->paths->len;
        g_ptr_array_add(excerpts->paths, g_strdup(path));
        g_ptr_array_add(excerpts->wanted, g_array_new(false, false, sizeof line));
    }
    g_array_append_val(excerpts->wanted->pdata[file], line);
    return file;
}

/* Cuts the text into its lines, in place. */
static GPtrArray *split_lines(char *text)
{
    GPtrArray *lines = g_ptr_array_new();
    while (text && *text)
        g_ptr_array_add(lines, strsep(&text, "\n"));
    return lines;
}

static void write_line(GString *json, const char *text)
{
    if (strlen(text) <= MOST_LINE_BYTES) {
        json_text(json, NULL, text);
        return;
    }
    const char *end = g_utf8_find_prev_char(text, text + MOST_LINE_BYTES);
    g_autofree char *start = g_strdup_printf("%.*s…", end ? (int)(end - text) : 0, text);
    json_text(json, NULL, start);
}

static int ascending(const void *left, const void *right)
{
    const unsigned a = *(const unsigned *)left, b = *(const unsigned *)right;
    return (a > b) - (a < b);
}

/* A wanted line may lie past the end, after a #line or an edit. */
static void write_pieces(GString *json, const GPtrArray *lines, GArray *wanted, unsigned context)
{
    g_array_sort(wanted, ascending);
    json_open(json, "pieces", '[');
    guint64 next = 0; /* after the last line written */
    for (unsigned i = 0; i < wanted->len; i++) {
        const guint64 line = g_array_index(wanted, unsigned, i), reach = line <= lines->len ? context : 0;
        const guint64 first = line > reach ? line - reach : 1, last = MAX(line, MIN(line + reach, lines->len));
        if (!next || first > next + 1) {
            if (next)
                json_close(json, ']');
            json_open(json, NULL, '[');
            json_count(json, NULL, next = first);
        }
        for (; next <= last; next++)
            write_line(json, next <= lines->len ? lines->pdata[next - 1] : "");
    }
    json_close(json, ']');
    json_close(json, ']');
}

static const char *short_name(const char *path, const char *here)
{
    return g_str_has_prefix(path, here) && path[strlen(here)] == '/' ? path + strlen(here) + 1 : path;
}

void excerpts_write(const Excerpts *excerpts, GString *json, const char *key)
{
    g_autofree char *here = g_get_current_dir();
    unsigned whole_lines = 0;
    json_open(json, key, '[');
    for (unsigned i = 0; i < excerpts->paths->len; i++) {
        const char *path = excerpts->paths->pdata[i];
        /* A #line may name anything, and reading a pipe would never end. */
        g_autofree char *text =
            g_file_test(path, G_FILE_TEST_IS_REGULAR) ? file_read_text(path, MOST_FILE_BYTES, NULL) : NULL;
        g_autoptr(GPtrArray) lines = split_lines(text);
        const bool is_whole = lines->len <= WHOLE_FILE_LINES && whole_lines + lines->len <= ALL_WHOLE_FILES_LINES;
        whole_lines += is_whole ? lines->len : 0;
        json_open(json, NULL, '{');
        json_text(json, "name", short_name(path, here));
        json_text(json, "problem", text ? NULL : "This file could not be read, so its lines have counts but no text.");
        write_pieces(json, lines, excerpts->wanted->pdata[i], is_whole ? WHOLE_FILE_LINES : CONTEXT_LINES);
        json_close(json, '}');
    }
    json_close(json, ']');
}
