#include "nest/read/macro.h"

#include <string.h>

typedef struct Definition Definition;
struct Definition {
    CXCursor cursor;
    unsigned position;   /* how far the file had been read when it was made */
    Definition *earlier; /* of the same name */
    GStrv body;          /* its tokens after the name and parameters; NULL until needed */
    GStrv parameters;
    CXSourceLocation body_location;
    const Expansion *inspected_for;
};

typedef struct {
    const Definition *definition;
    char name[];
} Named;

struct Macros {
    const Unit *unit;
    GHashTable *definitions; /* name -> the latest Definition */
    GPtrArray *declarations; /* names */
    GArray *expansions;      /* Expansion, in order */
    char *skipped;           /* what conditionals left out, system headers aside */
    unsigned position;
};

static void add_expansion(Macros *macros, CXCursor cursor)
{
    Expansion expansion = {.begin = macros->position, .line = cursor_line(cursor)};
    unit_offset(macros->unit, clang_getRangeEnd(clang_getCursorExtent(cursor)), &expansion.end);
    GArray *all = macros->expansions;
    if (all->len == 0 || g_array_index(all, Expansion, all->len - 1).end <= expansion.begin)
        g_array_append_val(all, expansion);
}

static enum CXChildVisitResult collect(CXCursor cursor, CXCursor parent G_GNUC_UNUSED, CXClientData data)
{
    Macros *macros = data;
    if (!clang_isPreprocessing(cursor.kind)) {
        g_ptr_array_add(macros->declarations, cursor_name(cursor));
        return cursor.kind == CXCursor_EnumDecl ? CXChildVisit_Recurse : CXChildVisit_Continue;
    }
    unsigned offset = 0;
    const bool is_here = unit_offset(macros->unit, clang_getCursorLocation(cursor), &offset);
    if (is_here)
        macros->position = offset;
    if (cursor.kind == CXCursor_MacroExpansion && is_here)
        add_expansion(macros, cursor);
    if (cursor.kind == CXCursor_MacroDefinition) {
        char *name = cursor_name(cursor);
        Definition *definition = g_new(Definition, 1);
        *definition = (Definition){cursor, macros->position, .earlier = g_hash_table_lookup(macros->definitions, name)};
        g_hash_table_insert(macros->definitions, name, definition);
    }
    return CXChildVisit_Continue;
}

char *macros_skipped_text(const Unit *unit)
{
    GString *text = g_string_new(NULL);
    CXSourceRangeList *skipped = clang_getAllSkippedRanges(unit->parsed);
    for (unsigned r = 0; r < skipped->count; r++) {
        CXFile file = NULL;
        unsigned begin = 0;
        unsigned end = 0;
        clang_getFileLocation(clang_getRangeStart(skipped->ranges[r]), &file, NULL, NULL, &begin);
        clang_getFileLocation(clang_getRangeEnd(skipped->ranges[r]), NULL, NULL, NULL, &end);
        if (file && !clang_Location_isInSystemHeader(clang_getRangeStart(skipped->ranges[r])))
            g_string_append_len(text, clang_getFileContents(unit->parsed, file, NULL) + begin, end - begin);
    }
    clang_disposeSourceRangeList(skipped);
    return g_string_free(text, false);
}

static void expansion_clear(void *data)
{
    Expansion *expansion = data;
    g_free(expansion->problem);
    g_clear_pointer(&expansion->named, g_ptr_array_unref);
    g_clear_pointer(&expansion->guards, g_ptr_array_unref);
}

Macros *macros_new(const Unit *unit)
{
    Macros *macros = g_rc_box_new(Macros);
    *macros = (Macros){.unit = unit,
                       .definitions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                       .declarations = g_ptr_array_new_with_free_func(g_free),
                       .expansions = g_array_new(false, false, sizeof(Expansion)),
                       .skipped = macros_skipped_text(unit)};
    g_array_set_clear_func(macros->expansions, expansion_clear);
    clang_visitChildren(clang_getTranslationUnitCursor(unit->parsed), collect, macros);
    return macros;
}

static void free_definitions(void *name G_GNUC_UNUSED, void *latest, void *data G_GNUC_UNUSED)
{
    for (Definition *definition = latest; definition;) {
        Definition *earlier = definition->earlier;
        g_strfreev(definition->body);
        g_strfreev(definition->parameters);
        g_free(definition);
        definition = earlier;
    }
}

static void macros_clear(void *box)
{
    Macros *macros = box;
    g_hash_table_foreach(macros->definitions, free_definitions, NULL);
    g_hash_table_unref(macros->definitions);
    g_ptr_array_unref(macros->declarations);
    g_array_unref(macros->expansions);
    g_free(macros->skipped);
}

void macros_free(Macros *macros)
{
    g_rc_box_release_full(macros, macros_clear);
}

Expansion *macros_find(const Macros *macros, unsigned begin, unsigned end)
{
    GArray *all = macros->expansions;
    unsigned low = 0;
    for (unsigned high = all->len; low < high;) {
        const unsigned middle = (low + high) / 2;
        if (g_array_index(all, Expansion, middle).end <= begin)
            low = middle + 1;
        else
            high = middle;
    }
    return low < all->len && g_array_index(all, Expansion, low).begin < end ? &g_array_index(all, Expansion, low)
                                                                            : NULL;
}

static void tokenise(CXTranslationUnit parsed, Definition *definition)
{
    CXToken *tokens = NULL;
    unsigned count = 0;
    clang_tokenize(parsed, clang_getCursorExtent(definition->cursor), &tokens, &count);
    g_autoptr(GStrvBuilder) parameters = g_strv_builder_new();
    g_autoptr(GStrvBuilder) body = g_strv_builder_new();
    bool in_parameters = clang_Cursor_isMacroFunctionLike(definition->cursor);
    bool is_first = true;
    for (unsigned t = 1; t < count; t++) {
        if (clang_getTokenKind(tokens[t]) == CXToken_Comment)
            continue;
        g_autofree char *word = string_take(clang_getTokenSpelling(parsed, tokens[t]));
        g_strv_builder_add(in_parameters ? parameters : body, word);
        if (!in_parameters && is_first) {
            definition->body_location = clang_getTokenLocation(parsed, tokens[t]);
            is_first = false;
        }
        in_parameters = in_parameters && strcmp(word, ")") != 0;
    }
    clang_disposeTokens(parsed, tokens, count);
    definition->parameters = g_strv_builder_end(parameters);
    definition->body = g_strv_builder_end(body);
}

static Definition *find_definition(const Macros *macros, const Expansion *expansion, const char *name)
{
    Definition *definition = g_hash_table_lookup(macros->definitions, name);
    while (definition && definition->position > expansion->begin)
        definition = definition->earlier;
    if (definition && !definition->body)
        tokenise(macros->unit->parsed, definition);
    return definition;
}

static bool is_number(const char *word)
{
    return g_ascii_isdigit(word[word[0] == '.']) || word[0] == '\'';
}

/* The body is one operand, whatever surrounds it: 5, -5 or (...). */
static bool is_operand(const Definition *definition)
{
    char **word = definition->body;
    if (definition->parameters[0] || !*word)
        return false;
    if (strcmp(*word, "(") != 0) {
        word += strcmp(*word, "-") == 0;
        return *word && is_number(*word) && !word[1];
    }
    int open = 0;
    do
        open += (strcmp(*word, "(") == 0) - (strcmp(*word, ")") == 0);
    while (*++word && open > 0);
    return open == 0 && !*word;
}

/* Follows `#define LD N` to N's definition. */
static Definition *follow_aliases(const Macros *macros, const Expansion *expansion, Definition *definition)
{
    enum { MAX_ALIASES = 16 };
    for (int hop = 0; hop < MAX_ALIASES && !definition->parameters[0] && g_strv_length(definition->body) == 1; hop++) {
        Definition *next = find_definition(macros, expansion, definition->body[0]);
        if (!next)
            break;
        definition = next;
    }
    return definition;
}

static void add_named(Expansion *expansion, const Definition *definition, const char *name)
{
    for (unsigned n = 0; n < expansion->named->len; n++) {
        const Named *known = expansion->named->pdata[n];
        if (known->definition != definition)
            continue;
        if (strcmp(known->name, name) != 0)
            g_ptr_array_add(expansion->guards, g_strdup_printf("(%s) == (%s)", known->name, name));
        return;
    }
    const size_t bytes = strlen(name) + 1;
    Named *named = g_malloc(sizeof *named + bytes);
    named->definition = definition;
    memcpy(named->name, name, bytes);
    g_ptr_array_add(expansion->named, named);
}

static bool has_rival(const Macros *macros, const char *name)
{
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strdup_printf("#\\s*define\\s+%s\\b", escaped);
    return g_regex_match_simple(pattern, macros->skipped, G_REGEX_RAW, 0);
}

/* Types, suffixes and libm's functions may differ between builds, as the data's types are checked anyway. */
static char *find_problem(const Macros *macros, const Expansion *expansion, const Definition *definition,
                          const char *name)
{
    bool has_number = false;
    bool has_operator = false;
    bool has_variable = false;
    for (char **word = definition->body; *word; word++) {
        const bool is_name = g_ascii_isalpha(**word) || **word == '_';
        has_number |= is_number(*word);
        has_operator |= !is_name && !is_number(*word) && !strchr("(),#", **word);
        has_variable |= is_name && !find_definition(macros, expansion, *word);
    }
    if (has_number && !has_variable && !definition->parameters[0] && !is_operand(definition))
        return g_strdup_printf("the macro %s is not one operand here; put parentheses round its definition", name);
    if (has_operator && has_variable && has_rival(macros, name))
        return g_strdup_printf("the macro %s has another definition under other flags; write it out in the loop", name);
    return NULL;
}

void macros_inspect(Macros *macros, Expansion *expansion, const char *word)
{
    if (!expansion->named) {
        expansion->named = g_ptr_array_new_with_free_func(g_free);
        expansion->guards = g_ptr_array_new_with_free_func(g_free);
    }
    expansion->has_pragma |= strcmp(word, "_Pragma") == 0;
    Definition *definition = find_definition(macros, expansion, word);
    if (!definition)
        return;
    definition = follow_aliases(macros, expansion, definition);
    if (is_operand(definition))
        add_named(expansion, definition, word);
    if (definition->inspected_for == expansion)
        return;
    definition->inspected_for = expansion;
    if (!expansion->problem)
        expansion->problem = find_problem(macros, expansion, definition, word);
    for (char **inner = definition->body; *inner; inner++)
        if (!g_strv_contains((const char *const *)definition->parameters, *inner))
            macros_inspect(macros, expansion, *inner);
}

/* clang_tokenize looks where a token is spelled, which clang_getSpellingLocation does only from version 19. */
static char *first_token(CXCursor cursor, CXSourceLocation *location)
{
    CXTranslationUnit parsed = clang_Cursor_getTranslationUnit(cursor);
    const CXSourceLocation start = clang_getRangeStart(clang_getCursorExtent(cursor));
    CXToken *tokens = NULL;
    unsigned count = 0;
    clang_tokenize(parsed, clang_getRange(start, start), &tokens, &count);
    *location = count ? clang_getTokenLocation(parsed, tokens[0]) : clang_getNullLocation();
    char *word = count ? string_take(clang_getTokenSpelling(parsed, tokens[0])) : NULL;
    clang_disposeTokens(parsed, tokens, count);
    return word;
}

char *cursor_first_token(CXCursor cursor)
{
    CXSourceLocation location;
    return first_token(cursor, &location);
}

const char *expansion_name_of(const Expansion *expansion, CXCursor cursor)
{
    CXSourceLocation location;
    g_free(first_token(cursor, &location));
    for (unsigned n = 0; expansion->named && n < expansion->named->len; n++) {
        const Named *named = expansion->named->pdata[n];
        if (clang_equalLocations(named->definition->body_location, location))
            return named->name;
    }
    return NULL;
}

void macros_list_names(const Macros *macros, GHashTable *names)
{
    GHashTableIter definitions;
    void *name = NULL;
    g_hash_table_iter_init(&definitions, macros->definitions);
    while (g_hash_table_iter_next(&definitions, &name, NULL))
        g_hash_table_add(names, g_strdup(name));
    for (unsigned d = 0; d < macros->declarations->len; d++)
        g_hash_table_add(names, g_strdup(macros->declarations->pdata[d]));
}
