#include "nest/read/stores.h"

#include "nest/read/reader.h"
#include "nest/read/symbol.h"

/* The array or member that an lvalue indexes: `a` in `a[i].x` and in `*(a + i)`, and `data` in `m->data[i]`. NULL if
 * the lvalue is reached through no subscript or pointer. */
static const Node *indexed_name(const Node *node, bool is_indexed)
{
    node = node_bare(node);
    if (node->declared || (node->kind == CXCursor_MemberRefExpr && is_indexed))
        return is_indexed ? node : NULL;
    is_indexed |= node->kind == CXCursor_ArraySubscriptExpr || node->unary == CXUnaryOperator_Deref;
    if (node->count == 0)
        return NULL;
    return indexed_name(node->children[node->kind == CXCursor_CStyleCastExpr ? node->count - 1 : 0], is_indexed);
}

/* That of the innermost loop round the node that has one of its own. A pragma's stands before the loop. */
static const Refusal *refusal_round(const Function *function, const Node *node)
{
    const Refusal *before = NULL;
    for (const Node *loop = node; loop; loop = loop->parent) {
        const unsigned last_line = syntax_node(function->source->syntax, loop->last)->line;
        for (unsigned r = 0; r < function->refusals->len && node_is_loop(loop); r++) {
            const Refusal *refusal = function->refusals->pdata[r];
            if (refusal->line >= loop->line && refusal->line <= last_line)
                return refusal;
            if (refusal->line < loop->line && (!before || refusal->line > before->line))
                before = refusal;
        }
    }
    return before;
}

static void unread_store_clear(void *store)
{
    g_free(((UnreadStore *)store)->array);
}

GArray *function_unread_stores(const Function *function)
{
    GArray *stores = g_array_new(false, false, sizeof(UnreadStore));
    g_array_set_clear_func(stores, unread_store_clear);
    const Syntax *syntax = function->source->syntax;
    for (unsigned n = 0; n < syntax->nodes->len; n++) {
        const Node *node = syntax_node(syntax, n);
        if (!node_is_assignment(node) || node_is_in_region(function, node))
            continue;
        const Node *name = indexed_name(node->children[0], false);
        const Refusal *refusal = name ? refusal_round(function, node) : NULL;
        if (refusal) {
            const UnreadStore store = {node->line, cursor_name(name->cursor), refusal};
            g_array_append_val(stores, store);
        }
    }
    return stores;
}

Range array_row_length(const Valuation *valuation, const Region *region, const Array *array)
{
    Declared *declared = g_hash_table_lookup(region->origin->declared, array->variable);
    if (!declared || (!declared->node && declared->type.extents[declared->type.rank - 1] == EXTENT_VARIABLE))
        return (Range){0};
    return symbol_extent(valuation, &(Symbol){.type = declared->type, .declared = declared}, declared->type.rank - 1);
}

static bool is_allocation(const Node *node)
{
    while (node && node_bare(node)->kind == CXCursor_CStyleCastExpr)
        node = node_bare(node)->children[node_bare(node)->count - 1];
    g_autofree char *name =
        node && node_bare(node)->kind == CXCursor_CallExpr ? cursor_name(node_bare(node)->cursor) : NULL;
    return name && (g_str_has_suffix(name, "alloc") || g_str_equal(name, "mmap"));
}

static bool is_under_sizeof(const Node *node)
{
    while (node && node->kind != CXCursor_UnaryExpr)
        node = node->parent;
    return node;
}

/* As in posix_memalign((void **)&use, ...). */
static bool receives_allocation(const Node *use)
{
    const Node *call = node_user(node_user(use));
    while (call->kind == CXCursor_CStyleCastExpr)
        call = node_user(call);
    g_autofree char *name = call->kind == CXCursor_CallExpr ? cursor_name(call->cursor) : NULL;
    return g_strcmp0(name, "posix_memalign") == 0;
}

bool array_is_fresh(const Function *function, const Region *region, const Array *array)
{
    const Declared *declared = g_hash_table_lookup(region->origin->declared, array->variable);
    if (!declared || declared->is_parameter || region->is_enclosed)
        return false;
    bool is_fresh = declared->type.is_pointer ? declared->node && is_allocation(node_initialiser(declared->node))
                                              : g_str_equal(function->name, "main");
    for (unsigned u = 0; u < declared->uses->len; u++) {
        const Node *use = declared->uses->pdata[u];
        if (use->index >= region->origin->first->index)
            break;
        if (is_under_sizeof(use))
            continue;
        if (node_use(use) == USE_ADDRESS)
            is_fresh = receives_allocation(use);
        else if (node_use(use) == USE_WRITE)
            is_fresh = is_allocation(node_user(use)->children[1]);
        else if (node_element(use) || node_user(use)->kind == CXCursor_CallExpr)
            is_fresh = false;
    }
    return is_fresh;
}
