#include "nest/read/reader.h"

static bool is_enumerator(const Node *node)
{
    return node->kind == CXCursor_DeclRefExpr &&
           clang_getCursorReferenced(node->cursor).kind == CXCursor_EnumConstantDecl;
}

/* The node itself, its operands aside, only computes a number. */
static bool is_arithmetic(const Node *node)
{
    if (!data_type_is_number(&node->type) || node_is_assignment(node))
        return false;
    switch (node->kind) {
    case CXCursor_IntegerLiteral:
    case CXCursor_FloatingLiteral:
    case CXCursor_CharacterLiteral:
    case CXCursor_ParenExpr:
    case CXCursor_CStyleCastExpr:
    case CXCursor_ConditionalOperator:
        return true;
    case CXCursor_BinaryOperator:
        return node->binary != CXBinaryOperator_Comma;
    case CXCursor_UnaryOperator:
        return node->unary >= CXUnaryOperator_Plus && node->unary <= CXUnaryOperator_LNot;
    default:
        return node->is_implicit || is_enumerator(node);
    }
}

static bool may_trap(const Node *node)
{
    long divisor = 0;
    return (node->binary == CXBinaryOperator_Div || node->binary == CXBinaryOperator_Rem) &&
           data_type_is_integer(&node->type) && (!node_constant(node->children[1], &divisor) || divisor <= 0);
}

/* A store through a pointer could change a global. Named in the form, it is checked for overlap; in a macro it is not.
 */
static bool is_invariant_in(const Reader *reader, const Node *node, bool in_macro)
{
    const Declared *declared = node->declared;
    in_macro |= node->macro != NULL;
    if (declared)
        return data_type_is_number(&declared->type) && !reader_changes(reader, declared) &&
               (declared->type.is_const || !(declared->is_static || declared->escapes) ||
                (!in_macro && data_type_is_integer(&declared->type)));
    long bytes = 0;
    if (node->kind == CXCursor_UnaryExpr) {
        for (unsigned n = node->index; n <= node->last; n++) {
            const Declared *measured = syntax_node(reader->source->syntax, n)->declared;
            if (measured && reader_changes(reader, measured))
                return false;
        }
        return in_macro && node_constant(node, &bytes);
    }
    const bool is_call = in_macro && node_is_math_call(node);
    if (!is_call && (!is_arithmetic(node) || may_trap(node)))
        return false;
    for (unsigned c = is_call; c < node->count; c++)
        if (!is_invariant_in(reader, node->children[c], in_macro))
            return false;
    return true;
}

bool is_invariant(const Reader *reader, const Node *node)
{
    return is_invariant_in(reader, node, false);
}

bool is_named_constant(const Reader *reader, const Node *node)
{
    return node->macro ? is_invariant(reader, node) : is_enumerator(node);
}

bool is_index(const Reader *reader, const Node *node)
{
    if (!data_type_is_integer(&node->type))
        return false;
    if (is_named_constant(reader, node))
        return true;
    if (node->declared)
        return reader_loop_of(reader, node->declared) || g_hash_table_contains(reader->aliases, node->declared) ||
               !reader_changes(reader, node->declared);
    for (unsigned c = 0; c < node->count; c++)
        if (!is_index(reader, node->children[c]))
            return false;
    return is_arithmetic(node);
}

static bool converts_nothing(const Node *node)
{
    const DataType *from = &node->children[0]->type;
    return !from->problem && !node->type.problem && from->rank == node->type.rank &&
           from->element == node->type.element;
}

const Node *reader_strip(Reader *reader, const Node *node)
{
    while (!is_named_constant(reader, node)) {
        const Node *meaning = g_hash_table_lookup(reader->aliases, node->declared);
        if (meaning && reader->expansions++ < MAX_ALIAS_EXPANSIONS)
            node = meaning;
        else if (node->kind == CXCursor_ParenExpr || (node->is_implicit && converts_nothing(node)))
            node = node->children[0];
        else
            break;
    }
    return node;
}

bool reader_is_exhausted(const Reader *reader)
{
    return reader->expansions > MAX_ALIAS_EXPANSIONS;
}

char *operator_text(Reader *reader, const Node *node)
{
    g_autofree char *symbol = string_take(node->binary ? clang_getBinaryOperatorKindSpelling(node->binary)
                                                       : clang_getUnaryOperatorKindSpelling(node->unary));
    return reader_print(reader, "%s", symbol);
}

char *cast_text(Reader *reader, const Node *cast)
{
    const Source *source = reader->source;
    const Token *open = source_token_after(source, cast->begin);
    const Token *close = source_token_before(source, cast->children[cast->count - 1]->begin);
    if (cast->count == 1 && token_is(open, "(") && token_is(close, ")") && open < close)
        return reader_print(reader, "%s", source_text(source, open->end, close->begin));
    return reader_print(reader, "%s", value_type_name(cast->type.element));
}

/* Binds the variables that a macro reads, so that no counter takes one's name. */
static char *macro_text(Reader *reader, const Node *node)
{
    for (unsigned n = node->index; n <= node->last; n++) {
        const Node *inner = syntax_node(reader->source->syntax, n);
        if (inner->declared)
            reader_variable(reader, inner);
    }
    return reader_print(reader, "(%s)", node->macro);
}

char *invariant_text(Reader *reader, const Node *node)
{
    if (node->macro)
        return macro_text(reader, node);
    if (node->declared && data_type_is_integer(&node->type))
        return reader_size(reader, node)->name;
    if (node->declared)
        return reader_variable(reader, node)->name;
    if (node->count == 0) {
        g_autofree char *word = is_enumerator(node) ? cursor_name(node->cursor) : cursor_first_token(node->cursor);
        return reader_print(reader, "%s", word);
    }
    char *last = invariant_text(reader, node->children[node->count - 1]);
    if (node->kind == CXCursor_CStyleCastExpr)
        return reader_print(reader, "((%s)%s)", cast_text(reader, node), last);
    if (node->unary)
        return reader_print(reader, "(%s%s)", operator_text(reader, node), last);
    if (node->count == 1)
        return last;
    const char *first = invariant_text(reader, node->children[0]);
    if (node->binary)
        return reader_print(reader, "(%s %s %s)", first, operator_text(reader, node), last);
    return reader_print(reader, "(%s ? %s : %s)", first, invariant_text(reader, node->children[1]), last);
}
