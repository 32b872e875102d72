#include "nest/read/source.h"

#include "nest/read/helpers.h"
#include "nest/read/pragma.h"

#include <string.h>

static const Token *token_at(const Source *source, unsigned index)
{
    return index < source->tokens->len ? &g_array_index(source->tokens, Token, index) : NULL;
}

static unsigned tokens_before(const Source *source, unsigned offset)
{
    unsigned low = 0;
    for (unsigned high = source->tokens->len; low < high;) {
        const unsigned middle = (low + high) / 2;
        if (token_at(source, middle)->begin < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const Token *source_token_after(const Source *source, unsigned offset)
{
    return token_at(source, tokens_before(source, offset));
}

const Token *source_token_before(const Source *source, unsigned offset)
{
    const unsigned count = tokens_before(source, offset);
    return count ? token_at(source, count - 1) : NULL;
}

bool token_is(const Token *token, const char *word)
{
    return token && strcmp(token->word, word) == 0;
}

const char *source_text(const Source *source, unsigned begin, unsigned end)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned t = tokens_before(source, begin); t < tokens_before(source, end); t++) {
        const Token *token = token_at(source, t);
        if (text->len > 0 && token[-1].end < token->begin)
            g_string_append_c(text, ' ');
        /* The parser may have seen a helper under another name. */
        if (strchr(token->word, '$'))
            g_string_append_len(text, source->unit->text + token->begin, token->end - token->begin);
        else
            g_string_append(text, token->word);
    }
    return g_string_chunk_insert_const(source->strings, text->str);
}

bool source_hides_use(const Source *source, const char *name)
{
    for (unsigned t = 0; t < source->tokens->len; t++)
        if (token_at(source, t)->is_skipped && token_is(token_at(source, t), name))
            return true;
    return false;
}

/* Where the line ends, continuations included. */
static unsigned line_end(const char *text, unsigned offset)
{
    for (bool continues = false; text[offset] && (!strchr("\r\n", text[offset]) || continues); offset++)
        continues = text[offset] == '\\' || (continues && text[offset] == '\r' && text[offset + 1] == '\n');
    return offset;
}

static void read_tokens(Source *source)
{
    const Unit *unit = source->unit;
    const Node *function = syntax_node(source->syntax, 0);
    CXToken *tokens = NULL;
    unsigned count = 0;
    clang_tokenize(unit->parsed,
                   clang_getRange(clang_getLocationForOffset(unit->parsed, unit->file, function->begin),
                                  clang_getLocationForOffset(unit->parsed, unit->file, function->end)),
                   &tokens, &count);
    unsigned directive_end = 0;
    for (unsigned t = 0; t < count; t++) {
        if (clang_getTokenKind(tokens[t]) == CXToken_Comment)
            continue;
        g_autofree char *word = string_take(clang_getTokenSpelling(unit->parsed, tokens[t]));
        Token token = {.word = g_string_chunk_insert_const(source->strings, word)};
        const CXSourceRange extent = clang_getTokenExtent(unit->parsed, tokens[t]);
        clang_getFileLocation(clang_getRangeStart(extent), NULL, &token.line, NULL, &token.begin);
        clang_getFileLocation(clang_getRangeEnd(extent), NULL, NULL, NULL, &token.end);
        if (token_is(&token, "#"))
            directive_end = line_end(unit->text, token.begin);
        token.is_directive = token.begin < directive_end;
        g_array_append_val(source->tokens, token);
    }
    clang_disposeTokens(unit->parsed, tokens, count);
}

static void mark_skipped(Source *source)
{
    CXSourceRangeList *skipped = clang_getSkippedRanges(source->unit->parsed, source->unit->file);
    for (unsigned r = 0; r < skipped->count; r++) {
        unsigned begin = 0;
        unsigned end = 0;
        unit_offset(source->unit, clang_getRangeStart(skipped->ranges[r]), &begin);
        unit_offset(source->unit, clang_getRangeEnd(skipped->ranges[r]), &end);
        for (unsigned t = tokens_before(source, begin); t < tokens_before(source, end); t++)
            g_array_index(source->tokens, Token, t).is_skipped = true;
    }
    clang_disposeSourceRangeList(skipped);
}

static bool is_within(const Node *node, const Expansion *expansion)
{
    return node && expansion->begin <= node->begin && node->end <= expansion->end;
}

/* The macro must not also supply the operator next to the operand, as `#define LESS -1` does in `x LESS`. */
static bool operator_is_outside(const Source *source, const Node *operand)
{
    const Node *user = operand->parent;
    if (!user->binary)
        return true;
    g_autofree char *symbol = string_take(clang_getBinaryOperatorKindSpelling(user->binary));
    return token_is(user->children[0] == operand ? source_token_after(source, operand->end)
                                                 : source_token_before(source, operand->begin),
                    symbol);
}

/* The expression is all that the macro expands to: with `#define N 10+1`, none in `N*2` is. */
static bool is_whole_expansion(const Source *source, const Node *node, const Expansion *expansion)
{
    if (!clang_isExpression(node->kind) || is_within(node->parent, expansion))
        return false;
    for (const Node *inner = node; inner->parent; inner = inner->parent)
        for (unsigned c = 0; c < inner->parent->count; c++) {
            const Node *sibling = inner->parent->children[c];
            if (sibling != inner && sibling->begin < expansion->end && expansion->begin < sibling->end)
                return false;
        }
    return operator_is_outside(source, node);
}

static void name_macros(Source *source)
{
    GPtrArray *nodes = source->syntax->nodes;
    for (unsigned n = 0; n < nodes->len; n++) {
        Node *node = nodes->pdata[n];
        const Expansion *last = node->end ? macros_find(source->macros, node->end - 1, node->end) : NULL;
        if (last)
            node->end = last->end;
    }
    for (unsigned n = 0; n < nodes->len; n++) {
        Node *node = nodes->pdata[n];
        const Expansion *expansion = macros_find(source->macros, node->begin, node->begin + 1);
        if (!expansion || !is_within(node, expansion) || node->macro)
            continue;
        if (is_whole_expansion(source, node, expansion)) {
            while (node->is_implicit)
                node = nodes->pdata[node->index + 1];
            node->macro = source_text(source, expansion->begin, expansion->end);
        } else if (node->count == 0 || node->kind == CXCursor_ParenExpr || node->unary == CXUnaryOperator_Minus) {
            node->macro = expansion_name_of(expansion, node->cursor);
        }
    }
}

/* `#define LESS -1` looks like an operand, but in `x LESS` its sign is an operator and its number has no name. */
static void find_split_macros(Source *source)
{
    for (unsigned n = 0; n < source->syntax->nodes->len; n++) {
        const Node *node = syntax_node(source->syntax, n);
        if (node->binary != CXBinaryOperator_Sub || node->children[0]->end > node->children[1]->begin)
            continue;
        const Node *right = node->children[1];
        Expansion *expansion = macros_find(source->macros, right->begin, right->begin + 1);
        if (expansion && !expansion->problem && !operator_is_outside(source, right))
            expansion->problem = g_strdup("the macro here is not one operand; put parentheses round its definition");
    }
}

static void read_words(Source *source)
{
    for (unsigned t = 0; t < source->tokens->len; t++) {
        const Token *token = token_at(source, t);
        Expansion *expansion = macros_find(source->macros, token->begin, token->end);
        if (expansion)
            macros_inspect(source->macros, expansion, token->word);
        if (!g_ascii_ispunct(token->word[0]) || token->word[0] == '_')
            g_hash_table_add(source->names, g_strdup(token->word));
    }
    for (unsigned d = 0; d < source->syntax->declared->len; d++)
        g_hash_table_add(source->names, g_strdup(((const Declared *)source->syntax->declared->pdata[d])->name));
}

Source *source_new(const ReadRequest *request, GError **error)
{
    g_autoptr(Unit) unit = unit_parse(request, error);
    CXCursor function;
    if (!unit || !unit_check(unit, error) || !unit_choose(unit, request->function, request->helper, &function, error))
        return NULL;
    g_autoptr(Unit) expanded = helpers_expand(unit, function, request);
    const bool has_helpers = expanded && unit_choose(expanded, request->function, request->helper, &function, NULL);
    return source_of(has_helpers ? expanded : unit, function, error);
}

/* Takes the macros. */
static Source *read_source(Unit *unit, Syntax *syntax, Macros *macros)
{
    Source *source = g_new(Source, 1);
    *source = (Source){.unit = g_rc_box_acquire(unit),
                       .syntax = syntax,
                       .macros = macros,
                       .tokens = g_array_new(false, false, sizeof(Token)),
                       .pragmas = g_array_new(false, false, sizeof(Pragma)),
                       .names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                       .strings = g_string_chunk_new(1024)};
    read_tokens(source);
    pragmas_extract(source);
    mark_skipped(source);
    read_words(source);
    name_macros(source);
    find_split_macros(source);
    return source;
}

Source *source_of(Unit *unit, CXCursor function, GError **error)
{
    Syntax *syntax = syntax_new(unit, function, error);
    return syntax ? read_source(unit, syntax, macros_new(unit)) : NULL;
}

Source *source_beside(const Source *first, CXCursor function)
{
    Syntax *syntax = syntax_new(first->unit, function, NULL);
    return syntax ? read_source(first->unit, syntax, g_rc_box_acquire(first->macros)) : NULL;
}

void source_free(Source *source)
{
    g_string_chunk_free(source->strings);
    g_hash_table_unref(source->names);
    g_array_unref(source->tokens);
    g_array_unref(source->pragmas);
    macros_free(source->macros);
    syntax_free(source->syntax);
    unit_free(source->unit);
    g_free(source);
}
