/* The spelling of cache geometry, declared in topology.h. */
#include "platform/topology.h"

#include <string.h>

static const char SUFFIXES[] = "KMG";

char *caches_format(const Caches *caches)
{
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < caches->levels; i++) {
        const CacheLevel *level = &caches->data[i];
        size_t size = level->bytes;
        char suffix[2] = "";
        for (const char *next = SUFFIXES; *next && size % 1024 == 0; next++) {
            size /= 1024;
            suffix[0] = *next;
        }
        g_string_append_printf(text, "%s%zu%s:%u:%u", i ? "," : "", size, suffix, level->ways, level->line_bytes);
    }
    return g_string_free(text, false);
}

static bool parse_count(char *text, guint64 least, guint64 *count)
{
    return g_ascii_string_to_unsigned(g_strstrip(text), 10, least, G_MAXINT32, count, NULL);
}

static bool parse_size(char *text, size_t *bytes)
{
    char *last = text + strlen(g_strstrip(text)) - (*text != '\0');
    const char *suffix = *last ? strchr(SUFFIXES, g_ascii_toupper(*last)) : NULL;
    if (suffix)
        *last = '\0';
    guint64 count;
    if (!parse_count(text, 1, &count))
        return false;
    *bytes = suffix ? count << (10 * (suffix - SUFFIXES + 1)) : count;
    return true;
}

static bool parse_level(const char *text, CacheLevel *level, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", -1);
    guint64 ways, line;
    if (g_strv_length(parts) != 3 || !parse_size(parts[0], &level->bytes) || !parse_count(parts[1], 0, &ways) ||
        !parse_count(parts[2], 1, &line))
        return fail_input(error, "--cache: '%s' is not size:ways:line; write it like 48K:12:64,1M:16:64", text);
    if (line & (line - 1))
        return fail_input(error, "--cache: the line of '%s' is not a power of two; it is usually 64", text);
    if (level->bytes % (MAX(ways, 1) * line) != 0)
        return fail_input(error, "--cache: '%s' has no whole number of sets; make the size a multiple of ways x line",
                          text);
    level->ways = (unsigned)ways;
    level->line_bytes = (unsigned)line;
    return true;
}

bool caches_parse(const char *text, Caches *caches, GError **error)
{
    g_auto(GStrv) levels = g_strsplit(text, ",", -1);
    *caches = (Caches){.levels = g_strv_length(levels)};
    if (caches->levels == 0 || caches->levels > MAX_CACHE_LEVELS)
        return fail_input(error, "--cache takes 1 to %d levels; write them like 48K:12:64,1M:16:64", MAX_CACHE_LEVELS);
    for (unsigned i = 0; i < caches->levels; i++)
        if (!parse_level(levels[i], &caches->data[i], error))
            return false;
    return true;
}
