#include "trace/debug/naming.h"

#include <string.h>

enum { LONGEST_STATEMENT = 4000, LONGEST_FUNCTION = 20000 };

#define NAME "[A-Za-z_\\x80-\\xFF][\\w\\x80-\\xFF]*+"
#define PATH "(" NAME "(?:\\s*(?:\\[\\]|(?:\\.|->)\\s*" NAME "))*)"
#define ADDRESS_ARGUMENT "&\\s*" PATH "\\s*[,)]"

static char *blank(char *from, const char *to)
{
    for (; from < to; from++)
        *from = *from == '\n' ? '\n' : ' ';
    return from;
}

static const char *quotation_end(const char *quote)
{
    const char *c = quote + 1;
    while (*c && *c != *quote && *c != '\n')
        c += c[0] == '\\' && c[1] ? 2 : 1;
    return c + (*c == *quote);
}

void naming_prepare(char *text, bool is_fortran)
{
    for (char *c = text; *c;) {
        if (*c == '#' || (is_fortran ? *c == '!' : c[0] == '/' && c[1] == '/')) {
            const char *end = strchrnul(c, '\n');
            while (*end && end[-1] == '\\')
                end = strchrnul(end + 1, '\n');
            c = blank(c, end);
        } else if (!is_fortran && c[0] == '/' && c[1] == '*') {
            c = blank(c, strstr(c + 2, "*/") ? strstr(c + 2, "*/") + 2 : strchr(c, '\0'));
        } else if (*c == '"' || (*c == '\'' && (c == text || !g_ascii_isdigit(c[-1])))) {
            c = blank(c, quotation_end(c));
        } else {
            c++;
        }
    }
}

size_t naming_root_length(const char *name)
{
    return strcspn(name, "-.%[");
}

/* The first group of the first match, without its blanks. */
static char *find(const char *text, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!regex || !g_regex_match(regex, text, 0, &match))
        return NULL;
    g_autofree char *group = g_match_info_fetch(match, 1);
    g_auto(GStrv) words = g_strsplit_set(group, " \t\r\n", -1);
    return g_strjoinv("", words);
}

/* Leaves each outermost pair of brackets empty, or leaves it out. */
static char *without_insides(const char *start, const char *end, const char *pair, bool keeps_brackets)
{
    GString *text = g_string_new(NULL);
    for (int depth = 0; start < end; start++) {
        const bool is_bracket = *start == pair[0] || (*start == pair[1] && depth > 0);
        depth -= is_bracket && *start == pair[1];
        if (depth == 0 && (keeps_brackets || !is_bracket))
            g_string_append_c(text, *start);
        depth += *start == pair[0];
    }
    return g_string_free(text, false);
}

/* The part of the statement round `place` that lies between commas outside brackets: one declarator, or one
 * initialiser of a member. */
static char *clause_at(const char *text, const char *place, bool *is_first)
{
    const char *start = place;
    while (start > text && !strchr(";{}", start[-1]) && place - start < LONGEST_STATEMENT)
        start--;
    if (start > text + 1 && start[-1] == '{' && g_ascii_isalnum(start[-2]) && start[0] != '\n')
        return clause_at(text, start - 2, is_first); /* an initialiser in braces */
    const char *end = start;
    *is_first = true;
    for (int depth = 0, angles = 0; *end && *end != ';' && end - place < LONGEST_STATEMENT; end++) {
        const bool follows_name = end > start && g_ascii_isalnum(end[-1]);
        angles += depth == 0 && *end == '<' && follows_name;
        angles -= depth == 0 && *end == '>' && angles > 0;
        const bool starts_members =
            *end == ':' && end[1] != ':' && end > start && end[-1] != ':' && !memchr(start, '?', (size_t)(end - start));
        if (depth == 0 && ((angles == 0 && (*end == ',' || starts_members)) || (*end == '{' && !follows_name))) {
            if (end >= place)
                break;
            *is_first = starts_members && memchr(start, ')', (size_t)(end - start)) == NULL;
            start = end + 1;
        }
        depth += (strchr("([{", *end) != NULL) - (depth > 0 && strchr(")]}", *end));
    }
    return without_insides(start, end, "[]", true);
}

static bool is_returned(const char *place, const char *name)
{
    const char *end = strstr(place, "\n}");
    g_autofree char *rest = g_strndup(place, end ? (size_t)(end - place) : LONGEST_FUNCTION);
    g_autofree char *pattern =
        g_strdup_printf("\\breturn\\b(?:[^;]*[(){:?])?\\s*(%.*s)\\s*[)}]*\\s*;", (int)naming_root_length(name), name);
    g_autofree char *found = find(rest, pattern);
    return found != NULL;
}

static Receiver find_in_c(const char *text, const char *place)
{
    bool is_first;
    g_autofree char *clause = clause_at(text, place, &is_first);
    g_autofree char *stored = find(clause, "(?:^|[(;)])\\s*(\\*)\\s*" PATH "\\s*=[^=]");
    /* Not the return that follows a test of the allocation. */
    g_autofree char *returned = find(clause, "\\b(return)\\b.*(?:[({]|\\bnew\\b)");
    if (returned)
        return (Receiver){.is_passed = true};
    g_autofree char *outline = without_insides(clause, strchr(clause, '\0'), "()", true);
    const struct {
        const char *text, *pattern;
    } forms[] = {
        {clause, "memalign\\s*\\([^,]*?&\\s*\\(?" PATH},                  /* posix_memalign(&a, ...) */
        {clause, PATH "\\s*(?:\\)\\s*(?:\\[\\])+\\s*)?=(?!=)"},           /* a = ..., (*a)[n] = ... */
        {outline, PATH "\\s*(?:\\.|->)\\s*" NAME "\\s*\\("},              /* a.resize(n) */
        {outline, "[\\w>*&](?<!\\belse)\\s+(" NAME ")\\s*(?:[({\\[]|$)"}, /* Type a(n) */
        {clause, ADDRESS_ARGUMENT},                                       /* make(&a) */
        {is_first ? "" : outline, "^\\s*(" NAME ")\\s*[({\\[]"},          /* ..., a(n) */
        {outline, PATH "(?<=\\])\\s*(?:\\+\\+|--|[-+*/|&^]=|$)"},         /* a[key]++ */
    };
    Receiver receiver = {.argument = find(clause, ADDRESS_ARGUMENT)};
    for (size_t i = 0; !receiver.name && i < G_N_ELEMENTS(forms); i++)
        receiver.name = find(forms[i].text, forms[i].pattern);
    if (receiver.name && g_str_has_suffix(receiver.name, "[]") && !strstr(clause, "alloc") && !strstr(clause, "new") &&
        !strchr(strrchr(outline, ']') ? strrchr(outline, ']') : outline, '('))
        receiver.name[strlen(receiver.name) - strlen("[]")] = '\0'; /* a map makes room for a key */
    if (receiver.name && g_str_has_prefix(receiver.name, "this->"))
        memmove(receiver.name, receiver.name + strlen("this->"), strlen(receiver.name) - strlen("this->") + 1);
    receiver.is_passed = receiver.name && ((stored && is_first) || is_returned(place, receiver.name));
    return receiver;
}

static bool is_continued(const char *text, const char *line_end)
{
    while (line_end > text && g_ascii_isspace(line_end[-1]))
        line_end--;
    return line_end > text && line_end[-1] == '&';
}

static char *fortran_statement(const char *text, const char *line)
{
    const char *start = line, *end = strchrnul(line, '\n');
    while (start > text && (start[-1] != '\n' || is_continued(text, start)))
        start--;
    while (*end && is_continued(text, end))
        end = strchrnul(end + 1, '\n');
    return g_strdelimit(g_ascii_strdown(start, end - start), "&", ' ');
}

static Receiver find_in_fortran(const char *text, const char *line, unsigned turn)
{
    g_autofree char *statement = fortran_statement(text, line);
    g_autofree char *list = find(statement, "\\ballocate\\s*\\((?:[^;]*::)?([^;]*)\\)");
    if (!list)
        list = find(statement, "::(.*)");
    if (!list) {
        g_autofree char *bare = without_insides(statement, strchr(statement, '\0'), "()", false);
        return (Receiver){.name = find(bare, "([\\w%]+)\\s*=[^=]")};
    }
    g_autofree char *bare = without_insides(list, strchr(list, '\0'), "()", false);
    g_auto(GStrv) names = g_strsplit(bare, ",", -1);
    unsigned count = 0;
    while (names[count] && *names[count] && !strchr(names[count], '='))
        count++;
    return (Receiver){.name = count ? g_strdup(names[turn % count]) : NULL};
}

Receiver naming_find(const char *text, bool is_fortran, unsigned line, unsigned column, unsigned turn)
{
    const char *start = text;
    for (unsigned number = 1; start && number < line; number++)
        start = strchr(start, '\n') ? strchr(start, '\n') + 1 : NULL;
    if (!start || !line)
        return (Receiver){0};
    if (is_fortran)
        return find_in_fortran(text, start, turn);
    return find_in_c(text, start + MIN(column ? column - 1 : strspn(start, " \t"), strcspn(start, "\n")));
}
