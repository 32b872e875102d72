#include "base/words.h"

void words_add(GStrvBuilder *builder, const char *const *words)
{
    for (; words && *words; words++)
        g_strv_builder_add(builder, *words);
}

GStrv words_copy(const char *const *words)
{
    g_autoptr(GStrvBuilder) copy = g_strv_builder_new();
    words_add(copy, words);
    return g_strv_builder_end(copy);
}

char *words_quote(const char *const *words)
{
    GString *line = g_string_new(NULL);
    for (; words && *words; words++) {
        const gboolean is_plain = g_regex_match_simple("\\A[\\w./+,:@%-]+\\z", *words, G_REGEX_RAW, 0);
        g_autofree char *word = is_plain ? g_strdup(*words) : g_shell_quote(*words);
        g_string_append_printf(line, "%s%s", line->len > 0 ? " " : "", word);
    }
    return g_string_free(line, FALSE);
}

int words_order(const void *left, const void *right)
{
    return g_strcmp0(*(char *const *)left, *(char *const *)right);
}
