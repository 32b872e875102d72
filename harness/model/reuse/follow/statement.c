/* Runs statements other than loops and conditions. */
#include "model/reuse/follow/walker.h"

#include <string.h>

static bool is_hidden(const Syntax *syntax, const Declared *parameter)
{
    for (unsigned d = 0; d < syntax->declared->len; d++) {
        const Declared *other = syntax->declared->pdata[d];
        if (other != parameter && strcmp(other->name, parameter->name) == 0)
            return true;
    }
    return false;
}

static const Naming *add_naming(Walker *walker, const char *name, Value value, const Naming *rest)
{
    if (!value.number || quantity_depth_of(value.number, true) > 0)
        return rest;
    return arena_make(walker->arena, Naming, name, value.number, rest);
}

static const Naming *add_parameters(Walker *walker, bool unless_hidden, const Naming *rest)
{
    const Syntax *syntax = walker->frame->source->syntax;
    const Node *function = syntax_node(syntax, 0);
    for (unsigned c = function->count; c-- > 0;) {
        const Node *node = function->children[c];
        if (node->kind != CXCursor_ParmDecl || !data_type_is_integer(&node->declared->type) ||
            (unless_hidden && is_hidden(syntax, node->declared)))
            continue;
        const Value place = pointer_to(walker, block_of_variable(walker, node->declared));
        rest = add_naming(walker, node->declared->name, memory_load(walker, place, type_of(node), false), rest);
    }
    return rest;
}

const Naming *name_parameters(Walker *walker)
{
    return add_parameters(walker, false, NULL);
}

static void enter_region(Walker *walker, const Region *region)
{
    const Naming *names = NULL;
    for (unsigned s = region->sizes->len; s-- > 0;) {
        const Variable *size = region->sizes->pdata[s];
        const SizeOrigin *origin = g_hash_table_lookup(region->origin->sizes, size);
        if (origin->node)
            names = add_naming(walker, size->text, walk_expression(walker, origin->node), names);
    }
    walker->frame->names = add_parameters(walker, true, names);
}

static void declare(Walker *walker, const Node *node)
{
    if (node->declared->is_static)
        return;
    const Node *initialiser = node_initialiser(node);
    Block *block = block_of_variable(walker, node->declared);
    block->contents->lengths = type_lengths(walker, node, node->count - (initialiser != NULL));
    memory_forget(walker, block);
    if (initialiser)
        type_initialise(walker, pointer_to(walker, block), initialiser, type_of(node));
}

static bool is_in_switch(const Node *jump)
{
    while (jump->parent && !node_is_loop(jump) && jump->kind != CXCursor_SwitchStmt)
        jump = jump->parent;
    return jump->kind == CXCursor_SwitchStmt;
}

static void leave_loops(Walker *walker, unsigned depth)
{
    for (Scope *scope = walker->scope; scope->depth > depth; scope = scope->parent)
        scope->is_uncertain |= scope->is_loop;
}

static Flow walk_return(Walker *walker, const Node *node)
{
    if (node->count > 0) {
        const Value value = walk_expression(walker, node->children[0]);
        walker->frame->result = value_either(walker, NULL, value, walker->frame->result);
    }
    leave_loops(walker, walker->frame->depth);
    return FLOW_RETURNS;
}

/* A jump forwards is taken to skip nothing. One backwards makes a loop, which may touch anything again. */
static void walk_goto(Walker *walker, const Node *node)
{
    const CXCursor label = clang_getCursorReferenced(node->cursor);
    if (node->kind == CXCursor_IndirectGotoStmt || cursor_line(label) <= node->line)
        record_unknown_use(walker, NULL, node);
}

static Flow walk_kind(Walker *walker, const Node *node)
{
    switch (node->kind) {
    case CXCursor_IfStmt:
        return walk_choice(walker, node, NULL);
    case CXCursor_ReturnStmt:
        return walk_return(walker, node);
    case CXCursor_BreakStmt:
        if (!is_in_switch(node))
            leave_loops(walker, MAX(walker->scope->depth - 1, walker->frame->depth));
        return FLOW_SKIPS;
    case CXCursor_ContinueStmt:
        return FLOW_SKIPS;
    case CXCursor_ForStmt:
    case CXCursor_WhileStmt:
    case CXCursor_DoStmt:
        walk_loop(walker, node);
        return FLOW_ON;
    case CXCursor_SwitchStmt:
        walk_switch(walker, node);
        return FLOW_ON;
    case CXCursor_GotoStmt:
    case CXCursor_IndirectGotoStmt:
        walk_goto(walker, node);
        return FLOW_ON;
    case CXCursor_GCCAsmStmt:
        record_unknown_use(walker, NULL, node);
        return FLOW_ON;
    case CXCursor_VarDecl:
        declare(walker, node);
        return FLOW_ON;
    default:
        if (clang_isExpression(node->kind))
            walk_expression(walker, node);
        return clang_isStatement(node->kind) ? walk_sequence(walker, node->children, node->count) : FLOW_ON;
    }
}

Flow walk_statement(Walker *walker, const Node *node)
{
    if (walker->steps++ > MAX_STEPS)
        return FLOW_ON;
    const Region *region = g_hash_table_lookup(walker->regions, node);
    if (region)
        enter_region(walker, region);
    walker->nesting++;
    const Flow flow = walk_kind(walker, node);
    walker->nesting--;
    return flow;
}

Flow walk_sequence(Walker *walker, const Node *const *statements, unsigned count)
{
    const Scope *outer = walker->scope;
    Flow flow = FLOW_ON;
    for (unsigned s = 0; s < count; s++)
        if (flow == FLOW_ON || statements[s]->kind == CXCursor_LabelStmt)
            flow = walk_statement(walker, statements[s]);
    scope_close_to(walker, outer);
    return flow;
}
