#include "nest/read/syntax.h"

#include <string.h>

/* Everything that reads the tree recurses. */
enum { MAX_NESTING = 400 };

typedef struct {
    Syntax *syntax;
    const Node *parent;
    GPtrArray *children;
    unsigned nesting;
    bool has_jumps;
} Builder;

static Declared *find_declared(Syntax *syntax, CXCursor cursor)
{
    if (cursor.kind != CXCursor_VarDecl && cursor.kind != CXCursor_ParmDecl)
        return NULL;
    const CXCursor canonical = clang_getCanonicalCursor(cursor);
    for (unsigned d = syntax->declared->len; d-- > 0;) {
        Declared *known = syntax->declared->pdata[d];
        if (clang_equalCursors(clang_getCanonicalCursor(known->cursor), canonical))
            return known;
    }
    Declared *declared = g_new(Declared, 1);
    *declared = (Declared){.cursor = cursor,
                           .name = cursor_name(cursor),
                           .type = data_type(clang_getCursorType(cursor)),
                           .uses = g_ptr_array_new(),
                           .is_parameter = cursor.kind == CXCursor_ParmDecl,
                           .is_static = clang_Cursor_hasVarDeclGlobalStorage(cursor) == 1};
    g_ptr_array_add(syntax->declared, declared);
    return declared;
}

static void locate(const Unit *unit, Node *node)
{
    const CXSourceRange extent = clang_getCursorExtent(node->cursor);
    node->is_included = !unit_offset(unit, clang_getRangeStart(extent), &node->begin) ||
                        !unit_offset(unit, clang_getRangeEnd(extent), &node->end);
    clang_getExpansionLocation(clang_getRangeStart(extent), NULL, &node->line, NULL, NULL);
    if (node->is_included && node->parent) {
        node->begin = node->parent->begin;
        node->end = node->parent->end;
        node->line = node->parent->line;
    } else if (!clang_Location_isFromMainFile(clang_getRangeEnd(extent))) {
        /* It ends in a macro's argument, which maps to the macro's first byte; source_new finds the last. */
        node->end++;
    }
}

static void describe(Syntax *syntax, Node *node)
{
    locate(syntax->unit, node);
    node->type.problem = "not a value";
    if (clang_isExpression(node->kind))
        node->type = data_type(clang_getCursorType(node->cursor));
    if (node->kind == CXCursor_BinaryOperator || node->kind == CXCursor_CompoundAssignOperator)
        node->binary = clang_getCursorBinaryOperatorKind(node->cursor);
    if (node->kind == CXCursor_UnaryOperator)
        node->unary = clang_getCursorUnaryOperatorKind(node->cursor);
    if (node->kind == CXCursor_LabelStmt || node->kind == CXCursor_CaseStmt || node->kind == CXCursor_DefaultStmt)
        g_ptr_array_add(syntax->labels, node);
    if (node->kind == CXCursor_DeclRefExpr) {
        node->declared = find_declared(syntax, clang_getCursorReferenced(node->cursor));
        if (node->declared)
            g_ptr_array_add(node->declared->uses, node);
    } else {
        node->declared = find_declared(syntax, node->cursor);
        if (node->declared)
            node->declared->node = node;
    }
}

static enum CXChildVisitResult stop_at_jump(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                            CXClientData data G_GNUC_UNUSED)
{
    return cursor.kind == CXCursor_LabelRef ? CXChildVisit_Break : CXChildVisit_Recurse;
}

/* The text is searched too, for a goto that other flags would bring in. */
static bool has_jumps(CXCursor function)
{
    return cursor_mentions(function, "goto") || clang_visitChildren(function, stop_at_jump, NULL);
}

/* A label that only names its statement, or the attribute that clang makes of `#pragma unroll`. */
static bool only_wraps(const Builder *builder, CXCursor cursor)
{
    return cursor.kind == CXCursor_LabelStmt ? !builder->has_jumps
                                             : cursor.kind == CXCursor_UnexposedStmt && cursor_has_loop(cursor);
}

static enum CXChildVisitResult add_node(CXCursor cursor, CXCursor parent G_GNUC_UNUSED, CXClientData data)
{
    const Builder *builder = data;
    if (clang_isReference(cursor.kind) || clang_isAttribute(cursor.kind))
        return CXChildVisit_Continue;
    if (only_wraps(builder, cursor))
        return CXChildVisit_Recurse;
    if (builder->nesting == MAX_NESTING)
        return CXChildVisit_Break;
    Syntax *syntax = builder->syntax;
    Node *node = g_new(Node, 1);
    *node = (Node){.cursor = cursor, .kind = cursor.kind, .parent = builder->parent, .index = syntax->nodes->len};
    g_ptr_array_add(syntax->nodes, node);
    g_ptr_array_add(builder->children, node);
    describe(syntax, node);

    Builder inner = {syntax, node, g_ptr_array_new(), builder->nesting + 1, builder->has_jumps};
    const bool too_deep = clang_visitChildren(cursor, add_node, &inner);
    node->count = inner.children->len;
    node->children = (void *)g_ptr_array_free(inner.children, false);
    node->last = syntax->nodes->len - 1;
    node->is_implicit =
        node->kind == CXCursor_UnexposedExpr && node->count == 1 &&
        clang_equalRanges(clang_getCursorExtent(cursor), clang_getCursorExtent(node->children[0]->cursor));
    return too_deep ? CXChildVisit_Break : CXChildVisit_Continue;
}

static bool address_escapes(const Declared *declared)
{
    const bool is_array = declared->type.rank > 0 && !declared->type.is_pointer && !declared->is_parameter;
    for (unsigned u = 0; u < declared->uses->len; u++) {
        const Node *use = is_array ? node_element(declared->uses->pdata[u]) : declared->uses->pdata[u];
        if (!use || node_use(use) == USE_ADDRESS)
            return true;
    }
    return false;
}

static void node_free(void *data)
{
    Node *node = data;
    g_free((void *)node->children);
    g_free(node);
}

static void declared_free(void *data)
{
    Declared *declared = data;
    g_ptr_array_unref(declared->uses);
    g_free(declared->name);
    g_free(declared);
}

Syntax *syntax_new(const Unit *unit, CXCursor function, GError **error)
{
    g_autoptr(Syntax) syntax = g_new0(Syntax, 1);
    syntax->unit = unit;
    syntax->nodes = g_ptr_array_new_with_free_func(node_free);
    syntax->declared = g_ptr_array_new_with_free_func(declared_free);
    syntax->labels = g_ptr_array_new();
    g_autoptr(GPtrArray) roots = g_ptr_array_new();
    Builder builder = {.syntax = syntax, .children = roots, .has_jumps = has_jumps(function)};
    if (add_node(function, function, &builder) == CXChildVisit_Break) {
        fail_at(error, unit->path, syntax_node(syntax, syntax->nodes->len - 1)->line,
                "the code nests more than %d levels deep; split it into several statements", MAX_NESTING);
        return NULL;
    }
    const Node *root = syntax_node(syntax, 0);
    syntax->body = root->children[root->count - 1];
    for (unsigned d = 0; d < syntax->declared->len; d++) {
        Declared *declared = syntax->declared->pdata[d];
        declared->escapes = address_escapes(declared);
    }
    return g_steal_pointer(&syntax);
}

void syntax_free(Syntax *syntax)
{
    if (!syntax)
        return;
    g_ptr_array_unref(syntax->nodes);
    g_ptr_array_unref(syntax->declared);
    g_ptr_array_unref(syntax->labels);
    g_free(syntax);
}

const Node *syntax_node(const Syntax *syntax, unsigned index)
{
    return syntax->nodes->pdata[index];
}

bool syntax_holds_loop(const Syntax *syntax, const Node *node)
{
    for (unsigned n = node->index; n <= node->last; n++)
        if (node_is_loop(syntax_node(syntax, n)))
            return true;
    return false;
}
