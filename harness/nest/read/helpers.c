#include "nest/read/helpers.h"

#include "base/words.h"
#include "nest/read/macro.h"
#include "nest/read/type.h"

#include <string.h>

typedef struct {
    const Unit *unit;
    GHashTable *macros;   /* a function's name -> that of its macro, or NULL if it can have none */
    GHashTable *declared; /* the caller's own names, which would capture those in a macro */
    GHashTable *used;     /* the macros' names */
    GStrvBuilder *flags;
    char *skipped; /* what conditionals left out */
    char *text;
} Expander;

static const char *macro_for(Expander *expander, CXCursor callee);

static enum CXChildVisitResult add_child(CXCursor cursor, CXCursor parent G_GNUC_UNUSED, CXClientData children)
{
    g_array_append_val(children, cursor);
    return CXChildVisit_Continue;
}

static GArray *children_of(CXCursor cursor)
{
    GArray *children = g_array_new(false, false, sizeof(CXCursor));
    clang_visitChildren(cursor, add_child, children);
    return children;
}

typedef struct {
    Expander *expander;
    GHashTable *words; /* an identifier of the helper -> what the macro has for it */
    GHashTable *read;  /* the parameters that it uses */
    GString *body;
} Helper;

static enum CXChildVisitResult stop_at_obstacle(CXCursor cursor, CXCursor parent G_GNUC_UNUSED, CXClientData data)
{
    const Helper *helper = data;
    const enum CXUnaryOperatorKind unary = clang_getCursorUnaryOperatorKind(cursor);
    if (cursor.kind == CXCursor_StmtExpr || cursor.kind == CXCursor_MemberRefExpr ||
        (unary >= CXUnaryOperator_PostInc && unary <= CXUnaryOperator_AddrOf) ||
        clang_getCursorBinaryOperatorKind(cursor) >= CXBinaryOperator_Assign)
        return CXChildVisit_Break;
    if (cursor.kind != CXCursor_DeclRefExpr && cursor.kind != CXCursor_TypeRef)
        return CXChildVisit_Recurse;
    const CXCursor named = clang_getCursorReferenced(cursor);
    g_autofree char *name = cursor_name(named);
    if (named.kind == CXCursor_ParmDecl) {
        /* A macro of the helper's own may name a parameter, where ours could not replace it. */
        if (!cursor_is_spelled(cursor, name))
            return CXChildVisit_Break;
        g_hash_table_add(helper->read, g_steal_pointer(&name));
        return CXChildVisit_Continue;
    }
    if (g_hash_table_contains(helper->expander->declared, name))
        return CXChildVisit_Break;
    const char *macro = named.kind == CXCursor_FunctionDecl ? macro_for(helper->expander, named) : NULL;
    if (macro)
        g_hash_table_insert(helper->words, g_steal_pointer(&name), g_strdup(macro));
    return CXChildVisit_Continue;
}

/* Appends, in parentheses, the tokens of a statement from the second to a semicolon or an unmatched parenthesis. */
static bool append_tokens(const Helper *helper, CXCursor statement, CXCursor body)
{
    CXTranslationUnit parsed = helper->expander->unit->parsed;
    CXToken *tokens = NULL;
    unsigned count = 0;
    clang_tokenize(parsed,
                   clang_getRange(clang_getCursorLocation(statement), clang_getRangeEnd(clang_getCursorExtent(body))),
                   &tokens, &count);
    const bool is_test = statement.kind == CXCursor_IfStmt;
    bool has_ended = false;
    int open = 0;
    g_string_append_c(helper->body, '(');
    for (unsigned t = 1; t < count && !has_ended; t++) {
        g_autofree char *word = string_take(clang_getTokenSpelling(parsed, tokens[t]));
        open += g_str_equal(word, "(") - g_str_equal(word, ")");
        const char *other = g_hash_table_lookup(helper->words, word);
        if (clang_getTokenKind(tokens[t]) != CXToken_Comment && !g_str_equal(word, ";"))
            g_string_append_printf(helper->body, "%s ", other ? other : word);
        has_ended = is_test ? open == 0 : g_str_equal(word, ";");
    }
    g_string_append_c(helper->body, ')');
    clang_disposeTokens(parsed, tokens, count);
    return has_ended;
}

/* `return a;`, or `if (test) return a;` and then the like, as one expression of the result's type. */
static bool append_result(const Helper *helper, const CXCursor *statements, unsigned count, CXCursor body,
                          const char *cast)
{
    if (count == 0)
        return false;
    g_autoptr(GArray) parts = children_of(*statements);
    const CXCursor *part = &g_array_index(parts, CXCursor, 0);
    if (statements->kind == CXCursor_CompoundStmt)
        return append_result(helper, part, parts->len, body, cast);
    if (statements->kind == CXCursor_ReturnStmt && cursor_is_spelled(*statements, "return")) {
        g_string_append(helper->body, cast);
        return append_tokens(helper, *statements, body);
    }
    if (statements->kind != CXCursor_IfStmt || !cursor_is_spelled(*statements, "if") ||
        !append_tokens(helper, *statements, body))
        return false;
    g_string_append(helper->body, " ? (");
    if (!append_result(helper, part + 1, 1, body, cast))
        return false;
    g_string_append(helper->body, ") : ");
    return parts->len == 3 ? append_result(helper, part + 2, 1, body, cast)
                           : append_result(helper, statements + 1, count - 1, body, cast);
}

/* The conversion that passing or returning a value makes; NULL for a type that loops cannot have. */
static char *cast_to(CXType type, bool may_point)
{
    const DataType data = data_type(type);
    if (data.problem || data.is_volatile || data.rank > may_point)
        return NULL;
    return data.rank > 0 ? g_strdup("") : g_strdup_printf("(%s)", value_type_name(data.element));
}

/* Writes `(a, b)=`. */
static bool append_parameters(const Helper *helper, CXCursor function)
{
    g_string_append_c(helper->body, '(');
    for (int p = 0; p < clang_Cursor_getNumArguments(function); p++) {
        const CXCursor parameter = clang_Cursor_getArgument(function, (unsigned)p);
        g_autofree char *cast = cast_to(clang_getCursorType(parameter), true);
        g_autofree char *name = cursor_name(parameter);
        if (!cast || !g_hash_table_contains(helper->read, name))
            return false;
        g_string_append_printf(helper->body, "%s%s", p > 0 ? "," : "", name);
        g_hash_table_insert(helper->words, g_strdup(name), g_strdup_printf("(%s(%s))", cast, name));
    }
    g_string_append(helper->body, ")=(");
    return true;
}

/* What follows the macro's name in its -D flag, or NULL. Other flags must not be able to change the helper's code. */
static char *definition_of(Expander *expander, CXCursor function, const char *name)
{
    g_autofree char *rival = g_strdup_printf("\\b%s\\s*\\([^;{}]*\\)\\s*\\{|#\\s*define\\s+%s\\b", name, name);
    g_autofree char *cast = cast_to(clang_getCursorResultType(function), false);
    g_autofree char *source = cursor_text(function);
    if (!cast || !source || strchr(source, '#') || clang_Cursor_isVariadic(function) ||
        g_regex_match_simple(rival, expander->skipped, G_REGEX_RAW, 0))
        return NULL;
    g_autoptr(GHashTable) words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) read = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    Helper helper = {expander, words, read, text};
    g_autoptr(GArray) parts = children_of(function);
    const CXCursor body = g_array_index(parts, CXCursor, parts->len - 1);
    if (clang_visitChildren(body, stop_at_obstacle, &helper) || !append_parameters(&helper, function) ||
        !append_result(&helper, &body, 1, body, cast))
        return NULL;
    return g_strconcat(text->str, ")", NULL);
}

static const char *macro_for(Expander *expander, CXCursor callee)
{
    const CXCursor function = clang_getCursorDefinition(callee);
    if (function.kind != CXCursor_FunctionDecl || clang_Location_isInSystemHeader(clang_getCursorLocation(function)))
        return NULL;
    g_autofree char *name = cursor_name(function);
    if (g_hash_table_contains(expander->macros, name))
        return g_hash_table_lookup(expander->macros, name);
    g_hash_table_insert(expander->macros, g_strdup(name), NULL); /* which a recursive call then finds */
    g_autofree char *definition = definition_of(expander, function, name);
    for (size_t letter = 0; definition && name[letter]; letter++) {
        char *macro = g_strdup(name);
        macro[letter] = '$';
        if (!g_hash_table_add(expander->used, macro))
            continue;
        g_autofree char *flag = g_strconcat("-D", macro, definition, NULL);
        g_strv_builder_add(expander->flags, flag);
        g_hash_table_insert(expander->macros, g_strdup(name), g_strdup(macro));
        break;
    }
    return g_hash_table_lookup(expander->macros, name);
}

static enum CXChildVisitResult add_declared(CXCursor cursor, CXCursor parent G_GNUC_UNUSED, CXClientData names)
{
    if (clang_isDeclaration(cursor.kind))
        g_hash_table_add(names, cursor_name(cursor));
    return CXChildVisit_Recurse;
}

static enum CXChildVisitResult rename_call(CXCursor cursor, CXCursor parent G_GNUC_UNUSED, CXClientData data)
{
    Expander *expander = data;
    g_autofree char *name = cursor.kind == CXCursor_CallExpr ? cursor_name(cursor) : NULL;
    CXFile file = NULL;
    unsigned offset = 0;
    clang_getFileLocation(clang_getCursorLocation(cursor), &file, NULL, NULL, &offset);
    if (!name || !clang_File_isEqual(file, expander->unit->file) || !cursor_is_spelled(cursor, name))
        return CXChildVisit_Recurse;
    const char *macro = macro_for(expander, clang_getCursorReferenced(cursor));
    for (size_t letter = 0; macro && macro[letter]; letter++)
        expander->text[offset + letter] = macro[letter];
    return CXChildVisit_Recurse;
}

Unit *helpers_expand(const Unit *unit, CXCursor function, const ReadRequest *request)
{
    g_autoptr(GHashTable) macros = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) declared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) used = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    g_autofree char *skipped = macros_skipped_text(unit);
    g_autofree char *text = g_strdup(unit->text);
    if (request->cflags)
        words_add(flags, request->cflags);
    clang_visitChildren(function, add_declared, declared);
    clang_visitChildren(function, rename_call, &(Expander){unit, macros, declared, used, flags, skipped, text});
    if (g_str_equal(text, unit->text))
        return NULL;
    g_auto(GStrv) cflags = g_strv_builder_end(flags);
    ReadRequest again = *request;
    again.text = text;
    again.cflags = words_of(cflags);
    g_autoptr(Unit) expanded = unit_parse(&again, NULL);
    if (!expanded || !unit_check(expanded, NULL))
        return NULL;
    g_strlcpy(expanded->text, unit->text, unit->length + 1);
    return g_steal_pointer(&expanded);
}
