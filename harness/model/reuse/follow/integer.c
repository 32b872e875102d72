/* C's integer arithmetic on quantities. Every result is linear in the counters, and nothing wraps round. */
#include "model/reuse/follow/walker.h"

#include <math.h>

/* A smaller macro is a count of components or the like, which nobody changes with -D. */
enum { LEAST_NAMED = 16 };
enum { MAX_INTEGER_TERMS = 48, MAX_DERIVED = 64 };

Unknown *size_new(Walker *walker, const char *name, unsigned depth)
{
    /* The outermost loop repeats the same call. */
    Unknown *size = unknown_new(walker->arena, name, depth > 1 ? depth : 0);
    g_ptr_array_add(walker->course->sizes, size);
    return size;
}

const Quantity *integer_unknown(Walker *walker, unsigned depth)
{
    return quantity_of(walker->arena, size_new(walker, NULL, depth));
}

const Quantity *integer_macro(Walker *walker, const char *text, long value)
{
    if (value < LEAST_NAMED)
        return quantity_number(walker->arena, (double)value);
    Unknown *size = g_hash_table_lookup(walker->macros, text);
    if (!size || size->witness != (double)value) {
        size = size_new(walker, text, 0);
        size->kind = WITNESS_FIXED;
        size->witness = (double)value;
        g_hash_table_insert(walker->macros, as_item(text), size);
    }
    return quantity_of(walker->arena, size);
}

static gboolean has_value(void *text G_GNUC_UNUSED, void *size, void *value)
{
    return ((const Unknown *)size)->witness == *(const double *)value;
}

const Quantity *integer_extent(Walker *walker, long value)
{
    double wanted = (double)value;
    Unknown *macro = g_hash_table_find(walker->macros, has_value, &wanted);
    return macro ? quantity_of(walker->arena, macro) : quantity_number(walker->arena, wanted);
}

static const Quantity *unknown_of(Walker *walker, const Quantity *left, const Quantity *right)
{
    return integer_unknown(walker, MAX(quantity_depth(left), quantity_depth(right)));
}

/* An unknown that remembers how to compute it, such as n / p. */
static const Quantity *derive(Walker *walker, int operation, const Quantity *left, const Quantity *right)
{
    if (quantity_is_known(left, WITNESS_FIXED) && quantity_is_known(right, WITNESS_FIXED)) {
        const double value = operation_value(operation, quantity_value(left), quantity_value(right));
        if (!isnan(value))
            return quantity_number(walker->arena, value);
    }
    for (unsigned d = 0; d < walker->derived->len; d++) {
        Unknown *known = walker->derived->pdata[d];
        if (known->operation == operation && quantity_equal(known->operands[0], left) &&
            quantity_equal(known->operands[1], right))
            return quantity_of(walker->arena, known);
    }
    const Quantity *result = unknown_of(walker, left, right);
    Unknown *size = quantity_unknown(result);
    if (size->depth == 0 && walker->derived->len < MAX_DERIVED) {
        size->operation = operation;
        size->operands[0] = left;
        size->operands[1] = right;
        g_ptr_array_add(walker->derived, size);
    }
    return result;
}

static bool has_counter(const Quantity *quantity)
{
    return quantity_depth_of(quantity, true) > 0;
}

static const Quantity *multiply(Walker *walker, const Quantity *left, const Quantity *right)
{
    if (left->count == 0 || right->count == 0)
        return quantity_number(walker->arena, 0);
    if ((has_counter(left) && has_counter(right)) || left->count * right->count > MAX_INTEGER_TERMS ||
        left->terms[0].degree + right->terms[0].degree > MAX_DEGREE)
        return unknown_of(walker, left, right);
    return quantity_product(left, right);
}

static const Quantity *divide(Walker *walker, const Quantity *left, const Quantity *right)
{
    const Quantity *exact = has_counter(right) ? NULL : quantity_divide_exactly(left, right);
    if (exact)
        return exact;
    /* n / 8 is taken to leave no remainder. */
    if (quantity_is_known(right, WITNESS_FIXED) && quantity_value(right) != 0 && !has_counter(left) &&
        !quantity_is_number(left))
        return quantity_scale(left, 1 / quantity_value(right));
    return derive(walker, CXBinaryOperator_Div, left, right);
}

static const Quantity *take_remainder(Walker *walker, const Quantity *left, const Quantity *right)
{
    const Quantity *rest = NULL;
    if (!has_counter(left) || has_counter(right) || right->count == 0)
        return derive(walker, CXBinaryOperator_Rem, left, right);
    quantity_divide(left, right, &rest);
    const double modulus = quantity_value(right);
    if (quantity_is_number(rest) && quantity_is_number(right) && modulus > 0)
        return quantity_number(walker->arena, quantity_value(rest) - modulus * floor(quantity_value(rest) / modulus));
    const unsigned depth = quantity_depth_of(rest, true);
    if (depth == 0)
        return unknown_of(walker, left, right);
    /* (i + 1) % n wraps only at the edge, if n is also where i ends. */
    const Quantity *counter = quantity_of(walker->arena, walker->course->counters[depth - 1]);
    for (const QuantityList *bound = scope_loop(walker->scope, depth)->bounds; bound; bound = bound->next)
        if (!quantity_is_number(right) &&
            quantity_is_number(quantity_add(quantity_add(bound->quantity, 1, counter), -1, right)))
            return rest;
    if (quantity_is_number(right) && modulus > 1 && modulus <= (double)MAX_PERIOD)
        walker->periods[depth - 1] = (unsigned)modulus;
    return unknown_of(walker, left, right);
}

static const Quantity *mask(Walker *walker, const Quantity *left, const Quantity *right)
{
    const double bits = quantity_value(right);
    int exponent = 0;
    /* Rounding down to a multiple, as in n & ~7. */
    if (quantity_is_known(right, WITNESS_FIXED) && frexp(-bits, &exponent) == 0.5 && !quantity_is_number(left))
        return left;
    /* A mask with a size in it, as in (i + 1) & (n - 1), is one less than a power of two. */
    if (has_counter(left) && (!quantity_is_known(right, WITNESS_FIXED) || frexp(bits + 1, &exponent) == 0.5))
        return take_remainder(walker, left, quantity_shift(right, 1));
    return derive(walker, CXBinaryOperator_And, left, right);
}

static const Quantity *shift(Walker *walker, int operation, const Quantity *left, const Quantity *right)
{
    const double bits = quantity_value(right);
    if (!quantity_is_known(right, WITNESS_FIXED) || bits < 0 || bits > 62)
        return derive(walker, operation, left, right);
    const Quantity *power = quantity_number(walker->arena, exp2(bits));
    return operation == CXBinaryOperator_Shl ? multiply(walker, left, power) : divide(walker, left, power);
}

const Quantity *integer_apply(Walker *walker, int operation, const Quantity *left, const Quantity *right)
{
    switch (operation) {
    case CXBinaryOperator_Add:
    case CXBinaryOperator_Sub:
        return left->count + right->count > MAX_INTEGER_TERMS
                   ? unknown_of(walker, left, right)
                   : quantity_add(left, operation == CXBinaryOperator_Add ? 1 : -1, right);
    case CXBinaryOperator_Mul:
        return multiply(walker, left, right);
    case CXBinaryOperator_Div:
        return divide(walker, left, right);
    case CXBinaryOperator_Rem:
        return take_remainder(walker, left, right);
    case CXBinaryOperator_And:
        return mask(walker, left, right);
    case CXBinaryOperator_Shl:
    case CXBinaryOperator_Shr:
        return shift(walker, operation, left, right);
    default:
        return derive(walker, operation, left, right);
    }
}
