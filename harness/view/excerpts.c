#include "view/excerpts.h"

#include "base/files.h"
#include "plot/json.h"
#include "view/origins.h"

#include <string.h>

enum {
    MOST_FILE_BYTES = 64 << 20,
    WHOLE_FILE_LINES = 1000,
    ALL_WHOLE_FILES_LINES = 2000,
    CONTEXT_LINES = 4,
    MOST_LINE_BYTES = 400,
};

typedef struct {
    unsigned line;
    bool with_context;
} Wanted;

struct Excerpts {
    const ProgramRequest *program;
    Origins *origins; /* NULL until they are needed */
    GPtrArray *paths;
    GPtrArray *wanted; /* for each path, a GArray of Wanted */
};

Excerpts *excerpts_new(const ProgramRequest *program)
{
    Excerpts *excerpts = g_new(Excerpts, 1);
    *excerpts = (Excerpts){program, NULL, g_ptr_array_new_with_free_func(g_free),
                           g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    return excerpts;
}

void excerpts_free(Excerpts *excerpts)
{
    if (!excerpts)
        return;
    g_ptr_array_unref(excerpts->paths);
    g_ptr_array_unref(excerpts->wanted);
    origins_free(excerpts->origins);
    g_free(excerpts);
}

unsigned excerpts_want(Excerpts *excerpts, const char *path, unsigned line, bool with_context)
{
    unsigned file;
    if (!g_ptr_array_find_with_equal_func(excerpts->paths, path, g_str_equal, &file)) {
        file = excerpts->paths->len;
        g_ptr_array_add(excerpts->paths, g_strdup(path));
        g_ptr_array_add(excerpts->wanted, g_array_new(false, false, sizeof(Wanted)));
    }
    g_array_append_vals(excerpts->wanted->pdata[file], &(Wanted){line, with_context}, 1);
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

/* In order, with repeats. A wanted line may lie past the end, after a #line or an edit. */
static GArray *lines_to_show(const GArray *wanted, unsigned length, bool is_whole)
{
    GArray *shown = g_array_new(false, false, sizeof(unsigned));
    for (unsigned line = 1; is_whole && line <= length; line++)
        g_array_append_val(shown, line);
    for (unsigned i = 0; i < wanted->len; i++) {
        const Wanted *one = &g_array_index(wanted, Wanted, i);
        g_array_append_val(shown, one->line);
        for (unsigned line = one->line - MIN(one->line - 1, CONTEXT_LINES);
             one->with_context && line <= MIN(one->line + CONTEXT_LINES, length); line++)
            g_array_append_val(shown, line);
    }
    g_array_sort(shown, ascending);
    return shown;
}

static void write_pieces(GString *json, const GPtrArray *lines, const GArray *shown)
{
    json_open(json, "pieces", '[');
    for (unsigned i = 0, last = 0; i < shown->len; last = g_array_index(shown, unsigned, i++)) {
        const unsigned line = g_array_index(shown, unsigned, i);
        if (!last || line - last > 1) {
            if (last)
                json_close(json, ']');
            json_open(json, NULL, '[');
            json_count(json, NULL, line);
        }
        if (line != last)
            write_line(json, line <= lines->len ? lines->pdata[line - 1] : "");
    }
    json_close(json, ']');
    json_close(json, ']');
}

static char *text_of(Excerpts *excerpts, const char *path)
{
    /* A #line may name anything, and reading a pipe would never end. */
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return file_read_text(path, MOST_FILE_BYTES, NULL);
    if (excerpts->program && !excerpts->origins)
        excerpts->origins = origins_find(excerpts->program);
    return excerpts->origins ? origins_text(excerpts->origins, path) : NULL;
}

void excerpts_write(Excerpts *excerpts, GString *json, const char *key)
{
    unsigned whole_lines = 0;
    json_open(json, key, '[');
    for (unsigned i = 0; i < excerpts->paths->len; i++) {
        const char *path = excerpts->paths->pdata[i];
        g_autofree char *text = text_of(excerpts, path);
        g_autoptr(GPtrArray) lines = split_lines(text);
        const bool is_whole = lines->len <= WHOLE_FILE_LINES && whole_lines + lines->len <= ALL_WHOLE_FILES_LINES;
        whole_lines += is_whole ? lines->len : 0;
        json_open(json, NULL, '{');
        json_text(json, "name", path_from_here(path));
        json_text(json, "problem", text ? NULL : "This file could not be read, so its lines have counts but no text.");
        g_autoptr(GArray) shown = lines_to_show(excerpts->wanted->pdata[i], lines->len, is_whole);
        write_pieces(json, lines, shown);
        json_close(json, '}');
    }
    json_close(json, ']');
}
