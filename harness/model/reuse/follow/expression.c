/* Evaluates expressions, and records the accesses that they make. */
#include "model/reuse/follow/walker.h"

#include <math.h>
#include <string.h>

Value value_unknown(Walker *walker, CXType type)
{
    if (type_is_integer(type))
        return (Value){.number = integer_unknown(walker, walker->scope->depth)};
    if (type.kind == CXType_Record || type_pointee(type).kind != CXType_Invalid)
        return pointer_to(walker, block_new(walker));
    return (Value){0};
}

Value value_moved(Value pointer, const Quantity *bytes)
{
    if (pointer.number)
        pointer.number = quantity_add(pointer.number, 1, bytes);
    return pointer;
}

bool value_equal(Value one, Value other)
{
    return one.block == other.block &&
           (one.number && other.number ? quantity_equal(one.number, other.number) : one.number == other.number);
}

static Value number(Walker *walker, double value)
{
    return (Value){.number = quantity_number(walker->arena, value)};
}

static bool is_pointer(CXType type)
{
    return type_pointee(type).kind != CXType_Invalid;
}

static void declare_pitch(Walker *walker, Block *block, const Quantity *pitch)
{
    for (const QuantityList *known = block->declared; known; known = known->next)
        if (quantity_equal(known->quantity, pitch))
            return;
    list_add(walker->arena, &block->declared, pitch);
}

static Value step_pointer(Walker *walker, Value pointer, CXType type, int operation, const Quantity *elements)
{
    if (!pointer.block || !elements)
        return (Value){0};
    const CXType element = type_pointee(type);
    const Quantity *bytes = type_bytes(walker, element, pointer.lengths);
    if (type_is_array(element) || element.kind == CXType_Record)
        declare_pitch(walker, pointer.block, bytes);
    pointer.number =
        integer_apply(walker, operation, pointer.number, integer_apply(walker, CXBinaryOperator_Mul, elements, bytes));
    return pointer;
}

/* Of the two operands of a node, which have been evaluated. */
static Value compute(Walker *walker, const Node *node, int operation, Value left, Value right)
{
    const CXType left_type = type_of(node->children[0]);
    const CXType right_type = type_of(node->children[node->count - 1]);
    const bool right_is_pointer = node->count == 2 && is_pointer(right_type);
    if (is_pointer(left_type) && !right_is_pointer)
        return step_pointer(walker, left, left_type, operation, right.number);
    if (right_is_pointer && !is_pointer(left_type))
        return step_pointer(walker, right, right_type, operation, left.number);
    if (!left.number || !right.number || (right.block && left.block != right.block) || !type_is_integer(type_of(node)))
        return value_unknown(walker, type_of(node));
    const Quantity *result = integer_apply(walker, operation, left.number, right.number);
    if (right_is_pointer)
        result = integer_apply(walker, CXBinaryOperator_Div, result,
                               type_bytes(walker, type_pointee(left_type), left.lengths));
    /* An address that is rounded as an integer stays in its block. */
    return (Value){result, .block = right.block ? NULL : left.block};
}

static bool is_place(const Node *node)
{
    return node->declared || node->kind == CXCursor_ArraySubscriptExpr || node->kind == CXCursor_MemberRefExpr ||
           node->unary == CXUnaryOperator_Deref;
}

/* The address of what an expression names. */
static Value locate(Walker *walker, const Node *node)
{
    node = node_bare(node);
    if (node->declared)
        return pointer_to(walker, block_of_variable(walker, node->declared));
    if (node->count == 0)
        return (Value){0};
    if (!is_place(node))
        return walk_expression(walker, node);
    const Value base = walk_expression(walker, node->children[0]);
    if (node->kind == CXCursor_ArraySubscriptExpr)
        return compute(walker, node, CXBinaryOperator_Add, base, walk_expression(walker, node->children[1]));
    if (node->kind != CXCursor_MemberRefExpr)
        return base;
    const double bits = (double)clang_Cursor_getOffsetOfField(clang_getCursorReferenced(node->cursor));
    return value_moved(base, quantity_number(walker->arena, floor(bits / 8)));
}

static void record_whole(Walker *walker, Value place, NextAccess kind, const Node *node)
{
    const CXType type = type_of(node);
    if (!place.block || place.block->contents->is_register)
        return;
    const Quantity *bytes = type_bytes(walker, type, NULL);
    if (type.kind != CXType_Record)
        record_access(walker, place, kind, (unsigned)quantity_value(bytes), node);
    else
        record_copy(walker, kind == NEXT_WRITE ? place : (Value){0}, kind == NEXT_READ ? place : (Value){0}, bytes,
                    (unsigned)MAX(1, clang_Type_getAlignOf(type)), node);
}

static Value load(Walker *walker, const Node *node, Value place)
{
    const CXType type = type_of(node);
    /* libclang gives a parameter that is written as an array that type, though it is a pointer. */
    if ((type_is_array(type) && !(node->declared && node->declared->is_parameter)) || type.kind == CXType_Record)
        return place;
    record_whole(walker, place, NEXT_READ, node);
    Value value = memory_load(walker, place, type, node->kind == CXCursor_ArraySubscriptExpr);
    value.lengths = node->declared ? place.lengths : NULL;
    Unknown *size = value.number && !value.block ? quantity_unknown(value.number) : NULL;
    if (size && !size->name && !size->is_counter && (node->declared || node->kind == CXCursor_MemberRefExpr))
        size->name = source_text(walker->frame->source, node->begin, node->end);
    return value;
}

static Value convert(Walker *walker, Value value, const Node *conversion)
{
    const CXType type = type_of(conversion);
    if (type_is_integer(type))
        return value.number && type.kind != CXType_Bool ? value : value_unknown(walker, type);
    return is_pointer(type) || type.kind == CXType_Record ? value : (Value){0};
}

static int operation_of_assignment(const Node *node)
{
    static const enum CXBinaryOperatorKind operations[] = {
        CXBinaryOperator_Mul, CXBinaryOperator_Div, CXBinaryOperator_Rem, CXBinaryOperator_Add, CXBinaryOperator_Sub,
        CXBinaryOperator_Shl, CXBinaryOperator_Shr, CXBinaryOperator_And, CXBinaryOperator_Xor, CXBinaryOperator_Or};
    if (node->binary)
        return (int)operations[node->binary - CXBinaryOperator_MulAssign];
    return node->unary == CXUnaryOperator_PostInc || node->unary == CXUnaryOperator_PreInc ? CXBinaryOperator_Add
                                                                                           : CXBinaryOperator_Sub;
}

static Value assign(Walker *walker, const Node *node)
{
    const Node *target = node_bare(node->children[0]);
    Value value = node->binary ? walk_expression(walker, node->children[1]) : number(walker, 1);
    const Value place = locate(walker, target);
    Value old = value;
    if (node->binary != CXBinaryOperator_Assign) {
        old = load(walker, target, place);
        value = compute(walker, node, operation_of_assignment(node), old, value);
    }
    record_whole(walker, place, NEXT_WRITE, target);
    if (type_of(target).kind == CXType_Record)
        type_store(walker, place, value, type_of(target));
    else
        memory_store(walker, place, value);
    return node->unary == CXUnaryOperator_PostInc || node->unary == CXUnaryOperator_PostDec ? old : value;
}

static Value truth_of(Walker *walker, const Node *node)
{
    const Test test = walk_test(walker, node);
    return test.holds.is_never || test.fails.is_never ? number(walker, test.fails.is_never)
                                                      : value_unknown(walker, type_of(node));
}

static Value walk_unary(Walker *walker, const Node *node)
{
    if (node->unary == CXUnaryOperator_AddrOf)
        return locate(walker, node->children[0]);
    if (node->unary == CXUnaryOperator_LNot)
        return truth_of(walker, node);
    const Value operand = walk_expression(walker, node->children[0]);
    if (!operand.number || (node->unary != CXUnaryOperator_Minus && node->unary != CXUnaryOperator_Not))
        return operand;
    return (Value){.number = quantity_shift(quantity_scale(operand.number, -1), -(node->unary == CXUnaryOperator_Not))};
}

static Value walk_binary(Walker *walker, const Node *node)
{
    if ((node->binary >= CXBinaryOperator_LT && node->binary <= CXBinaryOperator_NE) ||
        node->binary == CXBinaryOperator_LAnd || node->binary == CXBinaryOperator_LOr)
        return truth_of(walker, node);
    const Value left = walk_expression(walker, node->children[0]);
    const Value right = walk_expression(walker, node->children[1]);
    return node->binary == CXBinaryOperator_Comma ? right : compute(walker, node, (int)node->binary, left, right);
}

/* A macro without arguments or variables, such as N. */
static bool is_size_macro(const Walker *walker, const Node *node)
{
    if (!node->macro || strchr(node->macro, '('))
        return false;
    for (unsigned n = node->index; n <= node->last; n++)
        if (syntax_node(walker->frame->source->syntax, n)->declared)
            return false;
    return true;
}

/* A sizeof that is no constant. libclang shows only the lengths of a type that it is given. */
static Value size_of_array(Walker *walker, const Node *node)
{
    if (node->count != 1 || !type_is_array(type_of(node->children[0])))
        return value_unknown(walker, type_of(node));
    const Lengths *lengths = locate(walker, node->children[0]).lengths;
    return (Value){.number = type_bytes(walker, type_of(node->children[0]), lengths)};
}

static Value walk_other(Walker *walker, const Node *node)
{
    Value value = {0};
    switch (node->kind) {
    case CXCursor_ConditionalOperator:
        walk_choice(walker, node, &value);
        return value;
    case CXCursor_CallExpr:
        return walk_call(walker, node);
    case CXCursor_CStyleCastExpr:
        value = convert(walker, walk_expression(walker, node->children[node->count - 1]), node);
        value.lengths = type_lengths(walker, node, node->count - 1);
        return value;
    case CXCursor_CompoundLiteralExpr:
        value = value_unknown(walker, type_of(node));
        type_initialise(walker, value, node->children[node->count - 1], type_of(node));
        return value;
    case CXCursor_StringLiteral:
        return value;
    case CXCursor_UnaryExpr:
        return size_of_array(walker, node);
    default:
        for (unsigned c = 0; c < node->count; c++)
            walk_statement(walker, node->children[c]);
        return value_unknown(walker, type_of(node));
    }
}

static Value evaluate(Walker *walker, const Node *node)
{
    long constant = 0;
    const bool is_macro = is_size_macro(walker, node);
    const bool is_leaf = !node->declared && (node->count == 0 || node->kind == CXCursor_UnaryExpr);
    if ((is_macro || is_leaf) && node_constant(node, &constant))
        return is_macro ? (Value){.number = integer_macro(walker, node->macro, constant)}
                        : number(walker, (double)constant);
    if (node->kind == CXCursor_ParenExpr)
        return walk_expression(walker, node->children[0]);
    if (node->is_implicit) {
        const Value value = walk_expression(walker, node->children[0]);
        if (type_of(node).kind == CXType_Record && is_place(node_bare(node)))
            record_whole(walker, value, NEXT_READ, node);
        return convert(walker, value, node);
    }
    if (is_place(node))
        return load(walker, node, locate(walker, node));
    if (node_is_assignment(node))
        return assign(walker, node);
    if (node->unary)
        return walk_unary(walker, node);
    return node->binary ? walk_binary(walker, node) : walk_other(walker, node);
}

Value walk_expression(Walker *walker, const Node *node)
{
    if (walker->steps++ > MAX_STEPS)
        return (Value){0};
    walker->nesting++;
    const Value value = evaluate(walker, node);
    walker->nesting--;
    return value;
}
