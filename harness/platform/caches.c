/* The spelling of cache geometry, declared in topology.h. */
#include "platform/topology.h"

#include <string.h>

static const char SUFFIXES[] = "KMG";

/* The machines of the papers. */
static const struct {
    const char *names[4], *levels;
} PRESETS[] = {
    {{"pentium3", "pentiumiii", "coppermine"}, "I=16K:4:32,16K:4:32,256K:8:32"},
    {{"athlon64", "athlon"}, "I=64K:2:64,64K:2:64,512K:16:64"},
    {{"ultrasparc1", "ultrasparci", "ultrasparc"}, "I=16K:2:32,16K:1:32,512K:1:64"},
    {{"ryzen2700x", "ryzen72700x"}, "I=64K:4:64,32K:8:64,512K:8:64,8M:16:64"},
};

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

/* 48K, 48KB or 48KiB. */
static bool parse_size(char *text, size_t *bytes)
{
    char *unit = text + strspn(g_strstrip(text), "0123456789");
    const char *rest = unit + strspn(unit, " ");
    const char *suffix = *rest ? strchr(SUFFIXES, g_ascii_toupper(*rest)) : NULL;
    rest += suffix != NULL;
    if (*rest && g_ascii_strcasecmp(rest, "B") != 0 && (!suffix || g_ascii_strcasecmp(rest, "iB") != 0))
        return false;
    *unit = '\0';
    guint64 count;
    if (!parse_count(text, 1, &count))
        return false;
    *bytes = suffix ? count << (10 * (suffix - SUFFIXES + 1)) : count;
    return true;
}

static bool parse_level(const char *text, CacheLevel *level, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", -1);
    const bool has_parts = g_strv_length(parts) == 3;
    const bool is_full = has_parts && g_ascii_strcasecmp(g_strstrip(parts[1]), "full") == 0;
    guint64 ways = 0, line;
    if (!has_parts || !parse_size(parts[0], &level->bytes) || (!is_full && !parse_count(parts[1], 0, &ways)) ||
        !parse_count(parts[2], 1, &line))
        return fail_input(error, "--cache: '%s' is not size:ways:line; write it like 48K:12:64,1M:16:64", text);
    if (line & (line - 1))
        return fail_input(error, "--cache: the line of '%s' is not a power of two; it is usually 64", text);
    if (level->bytes % (MAX(ways, 1) * line) != 0)
        return fail_input(error, "--cache: '%s' has no whole number of sets; make the size a multiple of ways x line",
                          text);
    if (is_full && (ways = level->bytes / line) > G_MAXINT32)
        return fail_input(error, "--cache: '%s' has over 2^31 ways; make it smaller", text);
    level->ways = (unsigned)ways;
    level->line_bytes = (unsigned)line;
    return true;
}

static bool parse_levels(const char *text, Caches *caches, GError **error)
{
    g_auto(GStrv) levels = g_strsplit(text, ",", -1);
    *caches = (Caches){0};
    for (char **level = levels; *level; level++) {
        const bool is_instruction = g_ascii_strncasecmp(g_strstrip(*level), "I=", 2) == 0;
        if (is_instruction && caches->instruction.bytes)
            return fail_input(error,
                              "--cache has two instruction caches; give I= once, as the other levels are shared");
        if (!is_instruction && caches->levels == MAX_CACHE_LEVELS)
            return fail_input(error, "--cache has over %d levels; give fewer", MAX_CACHE_LEVELS);
        if (!(is_instruction ? parse_level(*level + 2, &caches->instruction, error)
                             : parse_level(*level, &caches->data[caches->levels++], error)))
            return false;
    }
    return caches->levels > 0 || fail_input(error, "--cache has no data cache; write it like 48K:12:64,1M:16:64");
}

/* "Pentium-III" is "pentiumiii". */
static char *plain_name(const char *text)
{
    GString *name = g_string_new(NULL);
    for (; *text; text++)
        if (g_ascii_isalnum(*text))
            g_string_append_c(name, g_ascii_tolower(*text));
    return g_string_free(name, false);
}

bool caches_parse(const char *text, Caches *caches, GError **error)
{
    if (strchr(text, ':'))
        return parse_levels(text, caches, error);
    g_autofree char *name = plain_name(text);
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(PRESETS); i++) {
        if (g_strv_contains(PRESETS[i].names, name))
            return parse_levels(PRESETS[i].levels, caches, error);
        g_string_append_printf(names, "%s%s", i ? ", " : "", PRESETS[i].names[0]);
    }
    return fail_input(error,
                      "--cache: '%s' is neither size:ways:line nor a preset; write it like 48K:12:64,1M:16:64, "
                      "or choose from %s",
                      text, names->str);
}

double caches_total_bytes(const Caches *caches)
{
    double bytes = 0;
    for (unsigned level = 0; level < caches->levels; level++)
        bytes += (double)caches->data[level].bytes;
    return bytes;
}
