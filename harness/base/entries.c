#include "base/entries.h"

#include <ini.h>

enum { LONGEST_VALUE_BYTES = 1 << 16 };

typedef struct {
    const char *path;
    const char *next; /* what is left of the text */
    unsigned line, section_line;
    bool is_continuation; /* of the line before */
    bool continues;       /* in the next line */
    GArray *entries;
    GHashTable *lines; /* of each "section]key" so far */
    GError *error;
} Reader;

static void entry_clear(void *data)
{
    IniEntry *entry = data;
    g_free(entry->section);
    g_free(entry->key);
    g_free(entry->value);
}

/* Without its comment and the spaces round it. Versions of inih differ on comments in continuation lines. */
static char *bare_line(const char *text, size_t length)
{
    GString *spaced = g_string_new_len(text, (gssize)length);
    g_string_replace(spaced, "\u00A0", " ", 0);
    char *line = g_strstrip(g_string_free(spaced, false));
    if (*line == ';' || *line == '#')
        *line = '\0';
    for (char *at = line; *at; at++)
        if (g_ascii_isspace(at[0]) && (at[1] == ';' || (at[1] == '#' && !g_ascii_isdigit(at[2]))))
            at[1] = '\0';
    return g_strchomp(line);
}

/* inih's reader. It counts lines, which inih does not tell, and stops at one that inih would cut in two. inih continues
 * a value on an indented line, so this indents just those that follow a backslash. */
static char *next_line(char *buffer, int size, void *data)
{
    Reader *reader = data;
    if (!*reader->next || reader->error)
        return NULL;
    size_t length = strcspn(reader->next, "\n");
    g_autofree char *line = bare_line(reader->next, length);
    reader->next += length + (reader->next[length] == '\n');
    reader->line++;

    int limit = size - 3;
    if (strlen(line) > (size_t)limit) {
        fail_at(&reader->error, reader->path, reader->line,
                "the line is over %d bytes long; end it with a backslash and go on in the next", limit);
        return NULL;
    }
    if (!g_utf8_validate(line, -1, NULL)) {
        fail_at(&reader->error, reader->path, reader->line, "this line is not in UTF-8; save the file as UTF-8 text");
        return NULL;
    }
    bool is_continuation = reader->continues;
    reader->continues = g_str_has_suffix(line, "\\");
    if (reader->continues)
        line[strlen(line) - 1] = '\0';
    if (*line == '[' && !is_continuation)
        reader->section_line = reader->line;
    g_snprintf(buffer, (gulong)size, "%s%s", is_continuation ? " " : "", line);
    reader->is_continuation = is_continuation;
    return buffer;
}

static int add_entry(void *data, const char *section, const char *key, const char *value)
{
    Reader *reader = data;
    if (reader->is_continuation && reader->entries->len > 0) {
        IniEntry *last = &g_array_index(reader->entries, IniEntry, reader->entries->len - 1);
        g_autofree char *start = last->value;
        last->value = g_strstrip(g_strjoin(" ", start, value, NULL));
        if (strlen(last->value) > LONGEST_VALUE_BYTES)
            fail_at(&reader->error, reader->path, last->line, "the value of '%s' is over %d bytes long; shorten it",
                    last->key, LONGEST_VALUE_BYTES);
        return true;
    }
    IniEntry entry = {g_strstrip(g_ascii_strdown(section, -1)), g_strdup(key), g_strdup(value), reader->line,
                      reader->section_line};
    g_array_append_val(reader->entries, entry);
    g_autofree char *folded = g_ascii_strdown(key, -1);
    char *place = g_strjoin("]", entry.section, folded, NULL);
    const unsigned *first = g_hash_table_lookup(reader->lines, place);
    if (first)
        fail_at(&reader->error, reader->path, reader->line, "'%s' is already on line %u; keep one of them", key,
                *first);
    g_hash_table_insert(reader->lines, place, g_memdup2(&reader->line, sizeof reader->line));
    return true;
}

GArray *ini_entries(const char *path, const char *text, GError **error)
{
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(IniEntry));
    g_array_set_clear_func(entries, entry_clear);
    g_autoptr(GHashTable) lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Reader reader = {.path = path, .next = text, .entries = entries, .lines = lines};
    int bad_line = ini_parse_stream(next_line, &reader, add_entry, &reader);
    if (bad_line > 0) {
        g_clear_error(&reader.error);
        fail_at(&reader.error, path, (unsigned)bad_line,
                "this is neither [section] nor key = value; correct it, or start a comment with ;");
    }
    if (reader.error) {
        g_propagate_error(error, reader.error);
        return NULL;
    }
    return g_steal_pointer(&entries);
}
