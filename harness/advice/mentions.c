#include "advice/mentions.h"

#include "base/files.h"
#include "trace/debug/naming.h"

#include <string.h>

enum { SOURCE_LIMIT_BYTES = 16 << 20 };

static const char CALL_OR_COPY[] = "\\b(?!(?:for|while|if|sizeof|size|sqrtf?|fabsf?)\\b)\\w+\\s*\\(|\\]\\s*[;,)]|[^-+*/"
                                   "=!<>]=\\s*\\*?\\s*[A-Za-z_]\\w*\\s*;";

static bool has_match(const char *text, const char *pattern)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* Just past the statement that starts the text. */
static const char *statement_end(const char *c)
{
    for (int depth = 0; *c; c++) {
        depth += (*c == '(' || *c == '{') - (*c == ')' || *c == '}');
        if (depth <= 0 && (*c == ';' || *c == '}'))
            return c + 1;
    }
    return c;
}

char *mentions_loop(const char *path, unsigned first, unsigned last)
{
    g_autofree char *text = file_read_text(path, SOURCE_LIMIT_BYTES, NULL);
    if (!text)
        return NULL;
    naming_prepare(text, false);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    unsigned start = first <= g_strv_length(lines) ? first : 0;
    while (start > 0 && !has_match(lines[start - 1], "\\b(?:for|while)\\s*\\("))
        start--;
    if (start == 0)
        return NULL;
    g_autofree char *rest = g_strjoinv("\n", lines + start - 1);
    g_autofree char *loop = g_strndup(rest, (size_t)(statement_end(rest) - rest));
    for (const char *c = loop; *c; c++)
        start += *c == '\n';
    return start >= last && !has_match(loop, CALL_OR_COPY) ? g_steal_pointer(&loop) : NULL;
}

bool mentions_member(const char *loop, const DataMember *member)
{
    g_autofree char *pattern = g_strdup_printf("\\b\\Q%s\\E\\b", member->name);
    return has_match(loop, pattern);
}
