#include "nest/emit/prune.h"

#include <glib.h>
#include <string.h>

#define DECLARATION "const long "

static bool is_name_character(char character)
{
    return g_ascii_isalnum(character) || character == '_' || (character & 0x80);
}

bool prune_mentions(const char *line, const char *name)
{
    for (const char *at = strstr(line, name); at; at = strstr(at + 1, name))
        if ((at == line || !is_name_character(at[-1])) && !is_name_character(at[strlen(name)]))
            return true;
    return false;
}

/* A block ends at the first line that is indented less. Dropped lines are empty. */
static bool is_unused(char *const *line)
{
    const size_t indentation = strspn(*line, " ");
    if (!g_str_has_prefix(*line + indentation, DECLARATION))
        return false;
    const char *start = *line + indentation + strlen(DECLARATION);
    g_autofree char *name = g_strndup(start, strcspn(start, " "));
    for (line++; *line && (!**line || strspn(*line, " ") >= indentation); line++)
        if (prune_mentions(*line, name))
            return false;
    return true;
}

char *prune_constants(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (unsigned l = g_strv_length(lines); l-- > 0;)
        if (is_unused(&lines[l]))
            *lines[l] = '\0';
    GString *pruned = g_string_new(NULL);
    for (char **line = lines; *line; line++)
        if (**line)
            g_string_append_printf(pruned, "%s\n", *line);
    return g_string_free(pruned, false);
}
