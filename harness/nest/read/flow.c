#include "nest/read/flow.h"

unsigned flow_writes(const Declared *variable, unsigned first, unsigned last)
{
    unsigned writes = variable->node && first <= variable->node->index && variable->node->index <= last;
    for (unsigned u = 0; u < variable->uses->len; u++) {
        const Node *use = variable->uses->pdata[u];
        writes += first <= use->index && use->index <= last && node_use(use) != USE_READ;
    }
    return writes;
}

static bool always_assigns(const Node *statement, const Declared *variable)
{
    statement = node_bare(statement);
    if (statement->kind == CXCursor_DeclStmt)
        return variable->node && variable->node->parent == statement;
    if (statement->kind == CXCursor_CompoundStmt || statement->binary == CXBinaryOperator_Comma) {
        for (unsigned c = 0; c < statement->count; c++)
            if (always_assigns(statement->children[c], variable))
                return true;
        return false;
    }
    if (statement->kind == CXCursor_IfStmt)
        return statement->count == 3 && always_assigns(statement->children[1], variable) &&
               always_assigns(statement->children[2], variable);
    return statement->binary == CXBinaryOperator_Assign && (node_bare(statement->children[0])->declared == variable ||
                                                            always_assigns(statement->children[1], variable));
}

static bool has_label(const Syntax *syntax, const Node *node)
{
    for (unsigned l = 0; l < syntax->labels->len; l++)
        if (node_contains(node, syntax->labels->pdata[l]))
            return true;
    return false;
}

/* An assignment that control must pass on its way to a read, and the later sibling of it that holds the read. */
typedef struct {
    const Node *assignment, *reader;
} Cover;

static Cover find_cover(const Syntax *syntax, const Node *read)
{
    for (const Node *reader = read; reader->parent && !has_label(syntax, reader->parent); reader = reader->parent) {
        const Node *parent = reader->parent;
        LoopHeader header;
        const bool has_start =
            parent->kind == CXCursor_ForStmt && (parent->count == 4 || node_loop_header(parent, &header));
        const unsigned candidates = parent->kind == CXCursor_CompoundStmt ? parent->count : has_start;
        for (unsigned c = candidates; c-- > 0;)
            if (parent->children[c]->index < reader->index && always_assigns(parent->children[c], read->declared))
                return (Cover){parent->children[c], reader};
    }
    return (Cover){0};
}

static bool may_run_after(const Syntax *syntax, const Node *read, const Node *loop)
{
    for (const Node *outer = loop->parent; outer; outer = outer->parent)
        if (node_is_loop(outer) && node_contains(outer, read))
            return true;
    return read->index > loop->index || syntax->labels->len > 0;
}

bool flow_ends_in(const Syntax *syntax, const Declared *variable, const Node *loop)
{
    if (variable->is_static || variable->escapes)
        return false;
    for (unsigned u = 0; u < variable->uses->len; u++) {
        const Node *use = variable->uses->pdata[u];
        if (node_contains(loop, use) || node_use(use) == USE_WRITE || !may_run_after(syntax, use, loop))
            continue;
        const Cover cover = find_cover(syntax, use);
        if (!cover.assignment || (cover.assignment->index <= loop->index && loop->index <= cover.reader->last))
            return false;
    }
    return true;
}

bool flow_is_private(const Syntax *syntax, const Declared *variable, const Node *loop)
{
    for (unsigned u = 0; u < variable->uses->len; u++) {
        const Node *use = variable->uses->pdata[u];
        if (!node_contains(loop, use) || node_use(use) == USE_WRITE)
            continue;
        const Cover cover = find_cover(syntax, use);
        if (!cover.assignment || !node_contains(loop->children[loop->count - 1], cover.assignment))
            return false;
    }
    return flow_ends_in(syntax, variable, loop);
}

const Node *flow_only_value(const Declared *local)
{
    const Node *value = node_initialiser(local->node);
    for (unsigned u = 0; u < local->uses->len; u++) {
        const Node *use = local->uses->pdata[u];
        if (node_use(use) == USE_READ)
            continue;
        if (value || node_use(use) != USE_WRITE)
            return NULL;
        value = node_user(use)->children[1];
    }
    return value;
}
