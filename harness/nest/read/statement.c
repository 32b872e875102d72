#include "nest/read/flow.h"
#include "nest/read/reader.h"

#include <string.h>

static Statement *begin_statement(Reader *reader, const Node *node)
{
    Statement *statement = reader_allocate(reader, sizeof *statement);
    *statement = (Statement){.number = reader->region->statements->len,
                             .line = node->line,
                             .depth = reader->depth,
                             .domain = isl_set_copy(reader->context),
                             .reads = g_ptr_array_new()};
    memcpy((void *)statement->loops, (const void *)reader->loops, reader->depth * sizeof(const Loop *));
    g_ptr_array_add(reader->region->statements, statement);
    reader->statement = statement;
    return statement;
}

static bool end_statement(Reader *reader, const Node *node, const Node *target, Expression *value)
{
    Statement *statement = reader->statement;
    if (reader->branch)
        statement->condition = value_of_branch(reader, reader->branch);
    statement->target = value ? access_read(reader, target, true) : NULL;
    if (!statement->target)
        return false;
    statement->value = value_convert(reader, value, statement->target->array->variable->type);
    return index_settle(reader, statement->domain, node);
}

/* In `a = b = c`, the inner assignment comes first and the outer one reads its target. */
static bool read_assignment(Reader *reader, const Node *node)
{
    const Node *inner = node->binary == CXBinaryOperator_Assign ? node_bare(node->children[1]) : node;
    const bool is_chained = inner != node && inner->binary && node_is_assignment(inner);
    if (is_chained && !read_assignment(reader, inner))
        return false;
    begin_statement(reader, node);
    return end_statement(reader, node, node->children[0],
                         is_chained ? value_of_target(reader, inner->children[0]) : value_assigned(reader, node));
}

/* A pointer or index that an iteration sets once is replaced by what it is set to. */
static bool may_be_alias(const Reader *reader, const Declared *variable, const Node *meaning, const Node *setter)
{
    if (reader->depth == 0 || variable->type.problem || variable->type.is_volatile)
        return false;
    const Node *loop = reader->open[reader->depth - 1].node;
    const Node *block = setter->kind == CXCursor_VarDecl ? setter->parent->parent : setter->parent;
    for (unsigned u = 0; u < variable->uses->len; u++) {
        const Node *use = variable->uses->pdata[u];
        if (node_contains(loop, use) && !node_contains(block, use))
            return false;
    }
    const bool is_declared_apart = variable->node && variable->node != setter && node_contains(loop, variable->node);
    if (is_declared_apart && node_initialiser(variable->node))
        return false;
    const bool is_row = variable->type.is_pointer && variable->type.rank == 1;
    return (is_row || is_index(reader, meaning)) &&
           flow_writes(variable, loop->index, loop->last) == 1U + is_declared_apart &&
           reader_is_private(reader, variable, loop);
}

static bool add_alias(Reader *reader, const Declared *variable, const Node *meaning)
{
    if (variable->type.rank > 0 && !(pointer_check(reader, meaning) && index_settle(reader, reader->context, meaning)))
        return false;
    g_hash_table_insert(reader->aliases, as_item(variable), as_item(meaning));
    return true;
}

static bool read_declaration(Reader *reader, const Node *node)
{
    const Declared *variable = node->declared;
    if (!variable || variable->is_static || reader->depth == 0 ||
        (variable->type.rank > 0 && !variable->type.is_pointer))
        return refuse(reader, node->line, "%s is declared in the nest; declare arrays, types and statics before it",
                      reader_quote(reader, node));
    const Node *initialiser = node_initialiser(node);
    if (clang_Cursor_hasAttrs(node->cursor) || (variable->type.rank > 1))
        return refuse_construct(reader, node);
    if (!initialiser)
        return true;
    if (may_be_alias(reader, variable, initialiser, node))
        return add_alias(reader, variable, initialiser);
    if (variable->type.rank > 0 && !variable->type.problem)
        return refuse_moving_pointer(reader, node->line, variable);
    begin_statement(reader, node);
    return end_statement(reader, node, node, value_read(reader, initialiser));
}

static bool read_expression(Reader *reader, const Node *statement)
{
    const Node *node = node_bare(statement);
    if (node->binary == CXBinaryOperator_Comma)
        return read_expression(reader, node->children[0]) && read_expression(reader, node->children[1]);
    if (!node_is_assignment(node))
        return refuse_construct(reader, node);
    const Declared *variable = node_bare(node->children[0])->declared;
    if (variable && node->binary == CXBinaryOperator_Assign && statement->parent->kind == CXCursor_CompoundStmt &&
        may_be_alias(reader, variable, node->children[1], statement))
        return add_alias(reader, variable, node->children[1]);
    if (variable && variable->type.rank > 0)
        return refuse_moving_pointer(reader, node->line, variable);
    return read_assignment(reader, node);
}

static gboolean is_set_in(void *variable G_GNUC_UNUSED, void *meaning, void *block)
{
    return node_contains(block, meaning);
}

static const Node *only_assignment(const Node *node)
{
    while (node->kind == CXCursor_CompoundStmt && node->count == 1)
        node = node->children[0];
    return node_is_assignment(node_bare(node)) ? node_bare(node) : NULL;
}

static Expression *read_branch(Reader *reader, const Node *assignment, const Node *test, bool truth)
{
    isl_set *saved = context_assume(reader, test, truth);
    Expression *value = value_assigned(reader, assignment);
    context_restore(reader, saved);
    return value;
}

/* The targets are spelled alike, and no name can change its meaning between two branches without declarations. */
static bool have_one_target(const Reader *reader, const Node *one, const Node *other)
{
    const Node *left = one->children[0];
    const Node *right = other->children[0];
    return left->end < one->end && right->end < other->end &&
           strcmp(source_text(reader->source, left->begin, left->end),
                  source_text(reader->source, right->begin, right->end)) == 0;
}

/* `if (test) x = a;`, or with `else x = b;` */
static bool is_choice(const Reader *reader, const Node *node)
{
    const Node *then = only_assignment(node->children[1]);
    const Node *otherwise = node->count == 3 ? only_assignment(node->children[2]) : NULL;
    return then && (node->count == 2 || (otherwise && have_one_target(reader, then, otherwise)));
}

static bool read_choice(Reader *reader, const Node *node)
{
    const Node *test = node->children[0];
    const Node *then = only_assignment(node->children[1]);
    const Node *otherwise = node->count == 3 ? only_assignment(node->children[2]) : NULL;
    Statement *statement = begin_statement(reader, then);
    Expression *condition = value_read(reader, test);
    Expression *value = condition ? read_branch(reader, then, test, true) : NULL;
    if (value && otherwise)
        return end_statement(reader, node, then->children[0],
                             value_choice(reader, condition, value, read_branch(reader, otherwise, test, false)));
    statement->condition = condition;
    isl_set *saved = context_assume(reader, test, true);
    const bool is_read = end_statement(reader, node, then->children[0], value);
    context_restore(reader, saved);
    return is_read;
}

/* Statements that run one after another. */
typedef struct {
    const Node *const *nodes;
    unsigned count;
} Sequence;

static bool read_sequence(Reader *reader, Sequence sequence);

static bool has_loop(const Reader *reader, Sequence sequence)
{
    for (unsigned n = 0; n < sequence.count; n++)
        if (syntax_holds_loop(reader->source->syntax, sequence.nodes[n]))
            return true;
    return false;
}

/* Loops are better off as regions of their own, where no statement has a condition. */
static bool read_data_branches(Reader *reader, const Node *test, const Sequence branches[2])
{
    if (has_loop(reader, branches[0]) || has_loop(reader, branches[1]))
        return refuse(reader, test->line, "the condition %s is not affine and guards a loop; test it inside that loop",
                      reader_quote(reader, test));
    Branch branch = {reader_flag(reader), .outer = reader->branch};
    Statement *statement = begin_statement(reader, test);
    statement->value = value_of_test(reader, test);
    statement->target = access_of_flag(reader, branch.flag, true);
    bool is_read = statement->value && index_settle(reader, statement->domain, test);
    reader->branch = &branch;
    for (unsigned b = 0; is_read && b < 2; b++) {
        branch.truth = b == 0;
        isl_set *saved = context_assume(reader, test, branch.truth);
        is_read = read_sequence(reader, branches[b]);
        context_restore(reader, saved);
    }
    reader->branch = branch.outer;
    return is_read;
}

/* The first branch runs where the test of the `if` holds, and the second where it does not. */
static bool read_branches(Reader *reader, const Node *node, const Sequence branches[2])
{
    const Node *test = node->children[0];
    g_autoptr(isl_set) holds = is_index(reader, test) ? condition_read(reader, test) : NULL;
    if (!holds)
        return !reader->branch && is_choice(reader, node) ? read_choice(reader, node)
                                                          : read_data_branches(reader, test, branches);
    bool is_read = index_settle(reader, reader->context, test);
    for (unsigned b = 0; is_read && b < 2; b++) {
        isl_set *saved = context_narrow(reader, b == 0 ? isl_set_copy(holds) : isl_set_complement(isl_set_copy(holds)));
        is_read = read_sequence(reader, branches[b]);
        context_restore(reader, saved);
    }
    return is_read;
}

/* `if (test) continue;` directly in the body of a loop, whose rest is then its else. */
static bool skips_the_rest(const Node *node)
{
    if (node->kind != CXCursor_IfStmt || node->count != 2 || node->parent->parent->kind != CXCursor_ForStmt ||
        node->parent->kind != CXCursor_CompoundStmt)
        return false;
    const Node *then = node->children[1];
    return (then->kind == CXCursor_CompoundStmt && then->count == 1 ? then->children[0] : then)->kind ==
           CXCursor_ContinueStmt;
}

static bool read_sequence(Reader *reader, Sequence sequence)
{
    for (unsigned n = 0; n < sequence.count; n++) {
        const Node *node = sequence.nodes[n];
        if (skips_the_rest(node))
            return read_branches(reader, node, (Sequence[]){{0}, {sequence.nodes + n + 1, sequence.count - n - 1}});
        if (!(node->parent->kind == CXCursor_DeclStmt ? read_declaration : statement_read)(reader, node))
            return false;
    }
    return true;
}

static bool read_block(Reader *reader, const Node *block)
{
    if (!read_sequence(reader, (Sequence){block->children, block->count}))
        return false;
    if (block->kind == CXCursor_CompoundStmt)
        g_hash_table_foreach_remove(reader->aliases, is_set_in, as_item(block));
    return true;
}

bool statement_read(Reader *reader, const Node *node)
{
    if (isl_set_is_empty(reader->context))
        return true;
    switch (node->kind) {
    case CXCursor_ForStmt:
        return loop_read(reader, node);
    case CXCursor_CompoundStmt:
    case CXCursor_DeclStmt:
        return read_block(reader, node);
    case CXCursor_IfStmt:
        return read_branches(reader, node,
                             (Sequence[]){{node->children + 1, 1}, {node->children + 2, node->count - 2}});
    case CXCursor_NullStmt:
        return true;
    default:
        return read_expression(reader, node);
    }
}
