/* Conditions: what their outcomes say about the counters, and the values that either branch may leave. */
#include "model/reuse/follow/walker.h"

static const Outcome any_outcome = {.is_partial = true};

static Test decided(bool truth)
{
    return (Test){.holds.is_never = !truth, .fails.is_never = truth};
}

static Test negated(Test test)
{
    return (Test){test.fails, test.holds};
}

static Outcome both(Outcome one, const Outcome *other)
{
    one.is_never |= other->is_never;
    one.is_partial |= other->is_partial || one.count + other->count > MAX_BOUNDS;
    one.nonzero = one.nonzero ? one.nonzero : other->nonzero;
    for (unsigned b = 0; b < other->count && one.count < MAX_BOUNDS; b++)
        one.bounds[one.count++] = other->bounds[b];
    return one;
}

static Test walk_and(Walker *walker, const Node *node, bool is_negated)
{
    Test tests[2];
    for (unsigned c = 0; c < 2; c++) {
        const Test test = walk_test(walker, node->children[c]);
        tests[c] = is_negated ? negated(test) : test;
        if (tests[c].holds.is_never)
            return tests[c];
    }
    return (Test){both(tests[0].holds, &tests[1].holds), tests[0].fails.is_never   ? tests[1].fails
                                                         : tests[1].fails.is_never ? tests[0].fails
                                                                                   : any_outcome};
}

static bool are_comparable(Value left, Value right)
{
    return left.number && right.number && left.block == right.block;
}

static Test test_less(Value left, Value right)
{
    if (!are_comparable(left, right))
        return (Test){any_outcome, any_outcome};
    const Quantity *gap = quantity_add(right.number, -1, left.number);
    if (quantity_is_known(gap, WITNESS_FIXED) && !left.ceiling && !right.ceiling)
        return decided(quantity_value(gap) > 0);
    Test test = {{.count = 1, .bounds = {quantity_shift(gap, -1)}}, {.count = 1, .bounds = {quantity_scale(gap, -1)}}};
    if (right.ceiling)
        test.holds.bounds[test.holds.count++] = quantity_shift(quantity_add(right.ceiling, -1, left.number), -1);
    if (left.ceiling)
        test.fails.bounds[test.fails.count++] = quantity_add(left.ceiling, -1, right.number);
    return test;
}

static Test test_equal(Value left, Value right)
{
    if (!are_comparable(left, right))
        return (Test){any_outcome, any_outcome};
    const Quantity *gap = quantity_add(right.number, -1, left.number);
    if (quantity_is_known(gap, WITNESS_FIXED))
        return decided(quantity_value(gap) == 0);
    return (Test){{.count = 2, .bounds = {gap, quantity_scale(gap, -1)}}, {.nonzero = gap}};
}

Test walk_test(Walker *walker, const Node *node)
{
    node = node_bare(node);
    if (node->unary == CXUnaryOperator_LNot)
        return negated(walk_test(walker, node->children[0]));
    if (node->binary == CXBinaryOperator_LAnd)
        return walk_and(walker, node, false);
    if (node->binary == CXBinaryOperator_LOr)
        return negated(walk_and(walker, node, true));
    if (node->binary < CXBinaryOperator_LT || node->binary > CXBinaryOperator_NE)
        return negated(test_equal(walk_expression(walker, node), (Value){.number = quantity_number(walker->arena, 0)}));
    const Value left = walk_expression(walker, node->children[0]);
    const Value right = walk_expression(walker, node->children[1]);
    const enum CXBinaryOperatorKind relation = node->binary;
    const Test test = relation >= CXBinaryOperator_EQ                                      ? test_equal(left, right)
                      : relation == CXBinaryOperator_LT || relation == CXBinaryOperator_GE ? test_less(left, right)
                                                                                           : test_less(right, left);
    const bool is_opposite =
        relation == CXBinaryOperator_LE || relation == CXBinaryOperator_GE || relation == CXBinaryOperator_NE;
    return is_opposite ? negated(test) : test;
}

bool bound_is_affine(const Quantity *bound)
{
    return quantity_depth_of(bound, true) > quantity_depth_of(bound, false);
}

static Block *either_block(Walker *walker, Block *one, Block *other)
{
    if (one == other)
        return one;
    Block *choice = block_new(walker);
    choice->is_choice = true;
    choice->holder = one->holder ? one->holder : other->holder;
    block_head(one)->family = choice;
    if (block_head(other) != choice)
        block_head(other)->family = choice;
    return choice;
}

/* 1 if the test picks the less of the two, -1 if the greater, and 0 if it does neither. */
static int picks_less(const Test *test, const Quantity *one, const Quantity *other)
{
    for (int sign = -1; test && test->holds.count == 1 && !test->holds.is_partial && sign <= 1; sign += 2) {
        const Quantity *rest = quantity_add(test->holds.bounds[0], sign, quantity_add(one, -1, other));
        if (quantity_is_number(rest) && quantity_value(rest) >= -1 && quantity_value(rest) <= 0)
            return sign;
    }
    return 0;
}

static Value either_integer(Walker *walker, const Test *test, const Quantity *one, const Quantity *other)
{
    const int less = picks_less(test, one, other);
    const Quantity *bound = !test ? NULL : test->holds.count ? test->holds.bounds[0] : test->holds.nonzero;
    const unsigned depths[] = {quantity_depth_of(one, true), quantity_depth_of(other, true)};
    /* An index that is clamped or wrapped at an edge is nearly always the one that moves. */
    if (bound && bound_is_affine(bound) && !test->holds.is_partial && depths[0] != depths[1])
        return depths[0] > depths[1] ? (Value){one, .ceiling = less > 0 ? other : NULL}
                                     : (Value){other, .ceiling = less > 0 ? one : NULL};
    if (less == 0)
        return (Value){.number = integer_unknown(walker, bound && quantity_depth(bound) == 0 && !test->holds.is_partial
                                                             ? MAX(quantity_depth(one), quantity_depth(other))
                                                             : walker->scope->depth)};
    const Quantity *least = integer_apply(walker, OPERATION_MINIMUM, one, other);
    return (Value){.number = less > 0 ? least : quantity_add(quantity_add(one, 1, other), -1, least)};
}

Value value_either(Walker *walker, const Test *test, Value one, Value other)
{
    /* What is not set yet, or a null pointer, is not used. */
    if (!other.number || (one.block && !other.block) || value_equal(one, other))
        return one;
    if (!one.number || (other.block && !one.block))
        return other;
    Value value =
        quantity_equal(one.number, other.number) ? one : either_integer(walker, test, one.number, other.number);
    value.block = either_block(walker, one.block, other.block);
    return value;
}

/* A test of sizes alone may go either way, whatever the witnesses say. */
static Scope *open_branch(Walker *walker, const Outcome *outcome, unsigned line)
{
    Scope *scope = scope_open(walker, false, line);
    scope->is_uncertain = outcome->is_partial || (outcome->nonzero && !bound_is_affine(outcome->nonzero));
    for (unsigned b = 0; b < outcome->count; b++)
        if (bound_is_affine(outcome->bounds[b]))
            list_add(walker->arena, &scope->bounds, outcome->bounds[b]);
        else
            scope->is_uncertain = true;
    return scope;
}

static void merge(Walker *walker, const Test *test, const GArray *then, const GArray *otherwise)
{
    for (unsigned c = 0; c < then->len; c++) {
        const Change *change = &g_array_index(then, Change, c);
        const Change *rival = change_find(walker, otherwise, change->cell);
        cell_write(walker, change->cell,
                   value_either(walker, test, change->after, rival ? rival->after : change->before));
    }
    for (unsigned c = 0; c < otherwise->len; c++) {
        const Change *change = &g_array_index(otherwise, Change, c);
        if (!change_find(walker, then, change->cell))
            cell_write(walker, change->cell, value_either(walker, test, change->before, change->after));
    }
}

static Flow walk_side(Walker *walker, const Node *choice, unsigned side, Value *value)
{
    if (side + 1 >= choice->count)
        return FLOW_ON;
    if (!value)
        return walk_statement(walker, choice->children[side + 1]);
    *value = walk_expression(walker, choice->children[side + 1]);
    return FLOW_ON;
}

Flow walk_choice(Walker *walker, const Node *node, Value *value)
{
    const Test test = walk_test(walker, node->children[0]);
    if (test.holds.is_never || test.fails.is_never)
        return walk_side(walker, node, test.holds.is_never, value);
    const Scope *outer = walker->scope;
    const Outcome *outcomes[] = {&test.holds, &test.fails};
    const Scope *rival = NULL;
    Flow flows[2];
    Value values[2] = {{0}};
    GArray *changes[2];
    for (unsigned side = 0; side < 2; side++) {
        const Mark mark = memory_mark(walker);
        Scope *scope = open_branch(walker, outcomes[side], node->line);
        scope->rival = rival;
        rival = scope;
        flows[side] = walk_side(walker, node, side, value ? &values[side] : NULL);
        scope_close_to(walker, outer);
        changes[side] = memory_rewind(walker, mark);
    }
    /* A branch that alone returns is taken for the exception, whose effects do not matter. */
    const bool one_returns = (flows[0] == FLOW_RETURNS) != (flows[1] == FLOW_RETURNS);
    merge(walker, &test, changes[one_returns && flows[0] == FLOW_RETURNS],
          changes[!one_returns || flows[0] == FLOW_RETURNS]);
    g_array_unref(changes[0]);
    g_array_unref(changes[1]);
    if (value)
        *value = value_either(walker, &test, values[0], values[1]);
    const Outcome *going_on = outcomes[flows[0] != FLOW_ON];
    if ((flows[0] == FLOW_ON) != (flows[1] == FLOW_ON) && going_on->count > 0 && bound_is_affine(going_on->bounds[0]))
        open_branch(walker, going_on, node->line)->is_uncertain = false;
    return MIN(flows[0], flows[1]);
}

static bool is_case(const Node *node)
{
    return node->kind == CXCursor_CaseStmt || node->kind == CXCursor_DefaultStmt;
}

/* Any case may run, and may fall into the next. */
void walk_switch(Walker *walker, const Node *node)
{
    const Scope *outer = walker->scope;
    const Node *body = node->children[node->count - 1];
    const bool is_block = body->kind == CXCursor_CompoundStmt;
    const Node *const *statements = is_block ? body->children : &body;
    const unsigned count = is_block ? body->count : 1;
    walk_expression(walker, node->children[0]);
    g_autoptr(GArray) nothing = memory_rewind(walker, memory_mark(walker));
    for (unsigned first = 0, end = 1; first < count; first = end++) {
        while (end < count && !is_case(statements[end]))
            end++;
        const Mark mark = memory_mark(walker);
        open_branch(walker, &any_outcome, node->line);
        walk_sequence(walker, statements + first, end - first);
        scope_close_to(walker, outer);
        g_autoptr(GArray) changes = memory_rewind(walker, mark);
        merge(walker, NULL, changes, nothing);
    }
}
