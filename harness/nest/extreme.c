#include "nest/extreme.h"

static bool are_equal(const Expression *left, const Expression *right)
{
    bool is_same = left->kind == right->kind && left->type == right->type && left->count == right->count &&
                   g_strcmp0(left->text, right->text) == 0 &&
                   (left->kind != EXPRESSION_READ || accesses_match(left->access, right->access)) &&
                   (left->kind != EXPRESSION_INDEX || polynomial_equal(left->index, right->index));
    for (unsigned o = 0; o < left->count && is_same; o++)
        is_same = are_equal(left->operands[o], right->operands[o]);
    return is_same;
}

static bool is_read_of(const Expression *expression, const Access *access)
{
    return expression->kind == EXPRESSION_READ && accesses_match(expression->access, access);
}

static bool reads(const Expression *expression, const Access *access)
{
    bool is_found = is_read_of(expression, access);
    for (unsigned o = 0; o < expression->count && !is_found; o++)
        is_found = reads(expression->operands[o], access);
    return is_found;
}

/* 1 if the statement keeps the greater of its target and another value, -1 if the lesser, and otherwise 0. */
static int direction_of(const Statement *statement)
{
    const Expression *value = statement->value;
    const bool chooses = !statement->condition && value->kind == EXPRESSION_CONDITIONAL;
    const Expression *test = chooses ? value->operands[0] : statement->condition;
    if (!test || value_type_is_floating(value->type) || test->kind != EXPRESSION_BINARY ||
        !g_strv_contains((const char *[]){"<", "<=", ">", ">=", NULL}, test->text))
        return 0;
    const unsigned side = is_read_of(test->operands[1], statement->target);
    const Expression *own = test->operands[side], *rival = test->operands[!side];
    if (!is_read_of(own, statement->target) || reads(rival, statement->target))
        return 0;
    const int rival_leads = (test->text[0] == '>') == (side == 1) ? 1 : -1;
    if (!chooses)
        return are_equal(value, rival) ? rival_leads : 0;
    if (are_equal(value->operands[1], rival) && are_equal(value->operands[2], own))
        return rival_leads;
    return are_equal(value->operands[1], own) && are_equal(value->operands[2], rival) ? -rival_leads : 0;
}

bool dependence_commutes(const Dependence *dependence)
{
    const Statement *source = dependence->source, *sink = dependence->sink;
    return accesses_match(dependence->source_access, source->target) &&
           accesses_match(dependence->sink_access, sink->target) && direction_of(source) * direction_of(sink) > 0;
}
