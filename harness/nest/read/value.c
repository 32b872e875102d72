#include "nest/read/reader.h"

#include <string.h>

static Expression *new_expression(Reader *reader, ExpressionKind kind, ValueType type, char *text)
{
    Expression *expression = reader_allocate(reader, sizeof *expression);
    expression->kind = kind;
    expression->type = type;
    expression->text = text;
    return expression;
}

/* NULL if either is, so that failures pass through. */
static Expression *with_operand(Expression *expression, Expression *operand)
{
    if (!expression || !operand)
        return NULL;
    expression->operands[expression->count++] = operand;
    return expression;
}

Expression *value_convert(Reader *reader, Expression *value, ValueType type)
{
    if (!value || value->type == type)
        return value;
    return with_operand(new_expression(reader, EXPRESSION_CAST, type, NULL), value);
}

Expression *value_choice(Reader *reader, Expression *condition, Expression *then, Expression *otherwise)
{
    Expression *choice = then ? new_expression(reader, EXPRESSION_CONDITIONAL, then->type, NULL) : NULL;
    return with_operand(with_operand(with_operand(choice, condition), then), otherwise);
}

static Expression *value_of_access(Reader *reader, const Access *access)
{
    if (!access)
        return NULL;
    Expression *read = new_expression(reader, EXPRESSION_READ, access->array->variable->type, NULL);
    read->access = access;
    return read;
}

Expression *value_of_target(Reader *reader, const Node *target)
{
    return value_of_access(reader, access_read(reader, target, false));
}

static Expression *logical(Reader *reader, const char *symbol, Expression *left, Expression *right)
{
    Expression *result = new_expression(reader, EXPRESSION_BINARY, VALUE_I32, reader_print(reader, "%s", symbol));
    return with_operand(with_operand(result, left), right);
}

static Expression *negated(Reader *reader, Expression *value)
{
    return with_operand(new_expression(reader, EXPRESSION_UNARY, VALUE_I32, reader_print(reader, "!")), value);
}

Expression *value_of_branch(Reader *reader, const Branch *branch)
{
    Expression *flag = value_of_access(reader, access_of_flag(reader, branch->flag, false));
    if (branch->truth)
        return flag;
    return branch->outer ? logical(reader, "&&", value_of_branch(reader, branch->outer), negated(reader, flag))
                         : negated(reader, flag);
}

Expression *value_of_test(Reader *reader, const Node *test)
{
    Expression *value = value_read(reader, test);
    const enum CXBinaryOperatorKind kind = node_bare(test)->binary;
    if (kind < CXBinaryOperator_LT || kind > CXBinaryOperator_NE)
        value = negated(reader, negated(reader, value));
    return reader->branch ? logical(reader, "&&", value_of_branch(reader, reader->branch), value) : value;
}

static Expression *read_if(Reader *reader, const Node *node, const Node *condition, bool truth)
{
    isl_set *saved = context_assume(reader, condition, truth);
    Expression *value = value_read(reader, node);
    context_restore(reader, saved);
    return value;
}

static Expression *read_conditional(Reader *reader, const Node *node)
{
    const Node *test = node->children[0];
    Expression *condition = value_read(reader, test);
    Expression *then = condition ? read_if(reader, node->children[1], test, true) : NULL;
    return then ? value_choice(reader, condition, then, read_if(reader, node->children[2], test, false)) : NULL;
}

static Expression *read_operands(Reader *reader, const Node *node, ExpressionKind kind, char *text, unsigned first)
{
    const bool is_and = node->binary == CXBinaryOperator_LAnd;
    Expression *expression = new_expression(reader, kind, node->type.element, text);
    for (unsigned c = first; expression && c < node->count; c++) {
        const bool may_be_skipped = c == 1 && (is_and || node->binary == CXBinaryOperator_LOr);
        expression =
            with_operand(expression, may_be_skipped ? read_if(reader, node->children[c], node->children[0], is_and)
                                                    : value_read(reader, node->children[c]));
    }
    return expression;
}

static Expression *read_cast(Reader *reader, const Node *node)
{
    Expression *cast = read_operands(reader, node, EXPRESSION_CAST, cast_text(reader, node), node->count - 1);
    if (cast)
        cast->is_frozen = !token_is(source_token_after(reader->source, node->begin), "(");
    return cast;
}

static Expression *read_iterator(Reader *reader, const OpenLoop *loop)
{
    Expression *index = new_expression(reader, EXPRESSION_INDEX, loop->iterator->type.element, NULL);
    index->index = reader_allocate(reader, sizeof *index->index);
    *index->index = loop->value;
    return index;
}

static bool is_literal(const Node *node)
{
    return node->kind == CXCursor_IntegerLiteral || node->kind == CXCursor_FloatingLiteral ||
           node->kind == CXCursor_CharacterLiteral;
}

static Expression *read_number(Reader *reader, const Node *node)
{
    if (is_literal(node) || is_named_constant(reader, node))
        return new_expression(reader, EXPRESSION_CONSTANT, node->type.element, invariant_text(reader, node));
    if (node->declared && reader_loop_of(reader, node->declared))
        return read_iterator(reader, reader_loop_of(reader, node->declared));
    if (node->is_implicit)
        return value_convert(reader, value_read(reader, node->children[0]), node->type.element);
    if (node->kind == CXCursor_CStyleCastExpr)
        return read_cast(reader, node);
    if (node->kind == CXCursor_ConditionalOperator)
        return read_conditional(reader, node);
    if (node->unary >= CXUnaryOperator_Plus && node->unary <= CXUnaryOperator_LNot)
        return read_operands(reader, node, EXPRESSION_UNARY, operator_text(reader, node), 0);
    if (node->binary && node->binary < CXBinaryOperator_Assign)
        return read_operands(reader, node, EXPRESSION_BINARY, operator_text(reader, node), 0);
    if (node_is_math_call(node) && node->count <= 4) {
        g_autofree char *name = cursor_name(node_bare(node->children[0])->cursor);
        return read_operands(reader, node, EXPRESSION_CALL, reader_print(reader, "%s", name), 1);
    }
    return value_of_target(reader, node);
}

static bool is_null(const Node *node)
{
    while ((node = node_bare(node))->kind == CXCursor_CStyleCastExpr)
        node = node->children[node->count - 1];
    long value = 1;
    return node->kind == CXCursor_IntegerLiteral && node_constant(node, &value) && value == 0;
}

/* `p != NULL`, `p == NULL`, or `p` alone, which can only be tested where numbers are read. NULL for anything else. */
static Expression *read_pointer_test(Reader *reader, const Node *node)
{
    const bool is_equality = node->binary == CXBinaryOperator_EQ;
    const bool compares = (is_equality || node->binary == CXBinaryOperator_NE) && is_null(node->children[1]);
    const Node *name = node_bare(compares ? node->children[0] : node);
    const Node *user = node_user(name);
    const bool is_tested = compares || user->kind == CXCursor_IfStmt || user->unary == CXUnaryOperator_LNot ||
                           user->binary == CXBinaryOperator_LAnd || user->binary == CXBinaryOperator_LOr ||
                           (user->kind == CXCursor_ConditionalOperator && node_contains(user->children[0], name));
    if (!is_tested || !name->declared || name->declared->type.rank == 0 || reader_changes(reader, name->declared) ||
        !reader_variable(reader, name))
        return NULL;
    return new_expression(reader, EXPRESSION_CONSTANT, VALUE_I32,
                          reader_print(reader, "(%s %s 0)", name->declared->name, is_equality ? "==" : "!="));
}

Expression *value_read(Reader *reader, const Node *node)
{
    node = reader_strip(reader, node);
    Expression *test = read_pointer_test(reader, node);
    if (test)
        return test;
    if (data_type_is_number(&node->type))
        return read_number(reader, node);
    if (node->kind == CXCursor_CallExpr)
        refuse_construct(reader, node);
    else
        refuse(reader, node->line, "%s is %s; compute with plain float, double or integer values",
               reader_quote(reader, node),
               node->type.is_volatile ? "volatile"
               : node->type.problem   ? node->type.problem
                                      : "a pointer");
    return NULL;
}

static ValueType promoted(ValueType type)
{
    return value_type_bytes(type) < sizeof(int) ? VALUE_I32 : type;
}

Expression *value_assigned(Reader *reader, const Node *assignment)
{
    if (assignment->binary == CXBinaryOperator_Assign)
        return value_read(reader, assignment->children[1]);
    Expression *old = value_of_target(reader, assignment->children[0]);
    if (!old)
        return NULL;
    Expression *operand =
        assignment->binary
            ? value_read(reader, assignment->children[1])
            : value_convert(reader, new_expression(reader, EXPRESSION_CONSTANT, VALUE_I32, reader_print(reader, "1")),
                            promoted(old->type));
    if (!operand)
        return NULL;
    /* Shifts aside, clang has converted the right operand to the type in which the operation is done. */
    const bool is_shift =
        assignment->binary == CXBinaryOperator_ShlAssign || assignment->binary == CXBinaryOperator_ShrAssign;
    const ValueType type = is_shift ? promoted(old->type) : operand->type;
    char *symbol = operator_text(reader, assignment);
    symbol[strlen(symbol) - 1] = '\0'; /* += and ++ alike become + */
    Expression *result = new_expression(reader, EXPRESSION_BINARY, type, symbol);
    return value_convert(reader, with_operand(with_operand(result, value_convert(reader, old, type)), operand),
                         old->type);
}
