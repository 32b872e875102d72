#include "model/reuse/quantity.h"

#include <math.h>
#include <string.h>

/* What is left of thirds that cancel. */
static const double rounding = 1e-11;

Unknown *unknown_new(Arena *arena, const char *name, unsigned depth)
{
    return arena_make(arena, Unknown, .id = arena_serial(arena), .name = name, .witness = 1, .depth = depth);
}

static Quantity *with_room(Arena *arena, unsigned terms)
{
    Quantity *quantity = arena_allocate(arena, sizeof(Quantity) + terms * sizeof(Monomial));
    quantity->arena = arena;
    quantity->count = 0;
    return quantity;
}

const Quantity *quantity_of_term(Arena *arena, const Monomial *term)
{
    Quantity *quantity = with_room(arena, 1);
    quantity->terms[0] = *term;
    quantity->count = term->coefficient != 0;
    return quantity;
}

const Quantity *quantity_number(Arena *arena, double number)
{
    return quantity_of_term(arena, &(Monomial){.coefficient = number});
}

const Quantity *quantity_of(Arena *arena, Unknown *unknown)
{
    return quantity_of_term(arena, &(Monomial){1, 1, {unknown}});
}

const Quantity *quantity_copy(const Quantity *quantity)
{
    return arena_copy(quantity->arena, quantity, sizeof(Quantity) + quantity->count * sizeof(Monomial));
}

static int order(const Monomial *left, const Monomial *right)
{
    if (left->degree != right->degree)
        return left->degree > right->degree ? -1 : 1;
    for (unsigned f = 0; f < left->degree; f++)
        if (left->factors[f] != right->factors[f])
            return left->factors[f]->id < right->factors[f]->id ? -1 : 1;
    return 0;
}

static bool cancels(double one, double other)
{
    return fabs(one + other) <= rounding * fabs(one);
}

static const Quantity *add_terms(const Quantity *left, double scale, const Monomial *terms, unsigned count)
{
    if (scale == 0 || count == 0)
        return left;
    Quantity *sum = with_room(left->arena, left->count + count);
    for (unsigned l = 0, r = 0; l < left->count || r < count;) {
        const int side = r == count ? -1 : l == left->count ? 1 : order(&left->terms[l], &terms[r]);
        Monomial *term = &sum->terms[sum->count];
        *term = side <= 0 ? left->terms[l] : terms[r];
        const double one = side <= 0 ? left->terms[l++].coefficient : 0;
        const double other = side >= 0 ? scale * terms[r++].coefficient : 0;
        term->coefficient = one + other;
        sum->count += !cancels(one, other);
    }
    return sum;
}

const Quantity *quantity_add(const Quantity *left, double scale, const Quantity *right)
{
    return add_terms(left, scale, right->terms, right->count);
}

const Quantity *quantity_shift(const Quantity *quantity, double number)
{
    return add_terms(quantity, number, &(Monomial){.coefficient = 1}, 1);
}

const Quantity *quantity_scale(const Quantity *quantity, double scale)
{
    return scale == 1 ? quantity : quantity_add(with_room(quantity->arena, 0), scale, quantity);
}

static Monomial multiply(const Monomial *left, const Monomial *right)
{
    Monomial product = {.coefficient = left->coefficient * right->coefficient};
    for (unsigned l = 0, r = 0; l < left->degree || r < right->degree;) {
        const bool from_left = r == right->degree || (l < left->degree && left->factors[l]->id < right->factors[r]->id);
        Unknown *factor = from_left ? left->factors[l++] : right->factors[r++];
        if (product.degree < MAX_DEGREE)
            product.factors[product.degree++] = factor;
        else
            product.coefficient *= factor->witness;
    }
    return product;
}

/* sum + factor * quantity */
static const Quantity *add_product(const Quantity *sum, const Monomial *factor, const Quantity *quantity)
{
    for (unsigned t = 0; t < quantity->count; t++) {
        const Monomial product = multiply(factor, &quantity->terms[t]);
        sum = add_terms(sum, 1, &product, 1);
    }
    return sum;
}

const Quantity *quantity_product(const Quantity *left, const Quantity *right)
{
    if (quantity_is_number(right))
        return quantity_scale(left, quantity_value(right));
    const Quantity *product = with_room(left->arena, 0);
    for (unsigned t = 0; t < left->count; t++)
        product = add_product(product, &left->terms[t], right);
    return product;
}

/* The dividend's other factors, if it has all of the divisor's. */
static bool divide_term(const Monomial *dividend, const Monomial *divisor, Monomial *quotient)
{
    *quotient = (Monomial){.coefficient = dividend->coefficient / divisor->coefficient};
    unsigned matched = 0;
    for (unsigned f = 0; f < dividend->degree; f++)
        if (matched < divisor->degree && dividend->factors[f] == divisor->factors[matched])
            matched++;
        else
            quotient->factors[quotient->degree++] = dividend->factors[f];
    return matched == divisor->degree;
}

bool monomial_divides(const Monomial *divisor, const Monomial *dividend)
{
    Monomial quotient;
    return divide_term(dividend, divisor, &quotient);
}

const Quantity *quantity_coefficient(const Quantity *quantity, const Unknown *unknown)
{
    const Quantity *coefficient = with_room(quantity->arena, 0);
    for (unsigned t = 0; t < quantity->count; t++)
        for (unsigned f = 0; f < quantity->terms[t].degree; f++) {
            Monomial rest;
            if (quantity->terms[t].factors[f] == unknown &&
                divide_term(&quantity->terms[t], &(Monomial){1, 1, {quantity->terms[t].factors[f]}}, &rest))
                coefficient = add_terms(coefficient, 1, &rest, 1);
        }
    return coefficient;
}

const Quantity *quantity_substitute(const Quantity *quantity, const Unknown *unknown, const Quantity *value)
{
    const Quantity *result = quantity;
    for (unsigned t = 0; t < quantity->count; t++) {
        const Monomial *term = &quantity->terms[t];
        Monomial rest = {.coefficient = term->coefficient};
        const Quantity *power = NULL;
        for (unsigned f = 0; f < term->degree; f++)
            if (term->factors[f] == unknown)
                power = power ? quantity_product(power, value) : value;
            else
                rest.factors[rest.degree++] = term->factors[f];
        if (power)
            result = add_product(add_terms(result, -1, term, 1), &rest, power);
    }
    return result;
}

const Quantity *quantity_divide(const Quantity *dividend, const Quantity *divisor, const Quantity **remainder)
{
    enum { MAX_STEPS = 256 };
    const Quantity *quotient = with_room(dividend->arena, 0);
    for (unsigned t = 0, steps = 0; divisor->count > 0 && t < dividend->count && steps < MAX_STEPS;) {
        Monomial part;
        if (!divide_term(&dividend->terms[t], &divisor->terms[0], &part) ||
            (quantity_is_number(divisor) && part.coefficient != rint(part.coefficient))) {
            t++;
            continue;
        }
        quotient = add_terms(quotient, 1, &part, 1);
        part.coefficient = -part.coefficient;
        dividend = add_product(dividend, &part, divisor);
        steps++;
    }
    *remainder = dividend;
    return quotient;
}

const Quantity *quantity_divide_exactly(const Quantity *dividend, const Quantity *divisor)
{
    const Quantity *remainder = NULL;
    const Quantity *quotient = quantity_divide(dividend, divisor, &remainder);
    return remainder->count == 0 ? quotient : NULL;
}

bool quantity_equal(const Quantity *left, const Quantity *right)
{
    if (left->count != right->count)
        return false;
    for (unsigned t = 0; t < left->count; t++)
        if (order(&left->terms[t], &right->terms[t]) != 0 ||
            !cancels(left->terms[t].coefficient, -right->terms[t].coefficient))
            return false;
    return true;
}

bool quantity_is_number(const Quantity *quantity)
{
    return quantity->count == 0 || quantity->terms[0].degree == 0;
}

Unknown *quantity_unknown(const Quantity *quantity)
{
    const Monomial *term = quantity->terms;
    return quantity->count == 1 && term->degree == 1 && term->coefficient == 1 ? term->factors[0] : NULL;
}

bool quantity_is_known(const Quantity *quantity, WitnessKind least)
{
    for (unsigned t = 0; t < quantity->count; t++)
        for (unsigned f = 0; f < quantity->terms[t].degree; f++)
            if (quantity->terms[t].factors[f]->kind < least)
                return false;
    return true;
}

unsigned quantity_depth_of(const Quantity *quantity, bool counters)
{
    unsigned depth = 0;
    for (unsigned t = 0; t < quantity->count; t++)
        for (unsigned f = 0; f < quantity->terms[t].degree; f++)
            if (quantity->terms[t].factors[f]->is_counter == counters)
                depth = MAX(depth, quantity->terms[t].factors[f]->depth);
    return depth;
}

unsigned quantity_depth(const Quantity *quantity)
{
    const unsigned counters = quantity_depth_of(quantity, true);
    const unsigned others = quantity_depth_of(quantity, false);
    return MAX(counters, others);
}

void quantity_give_role(const Quantity *quantity, unsigned role)
{
    for (unsigned t = 0; t < quantity->count; t++)
        for (unsigned f = 0; f < quantity->terms[t].degree; f++)
            quantity->terms[t].factors[f]->roles |= role;
}

double monomial_value(const Monomial *term)
{
    double value = term->coefficient;
    for (unsigned f = 0; f < term->degree; f++)
        value *= term->factors[f]->witness;
    return value;
}

double quantity_value(const Quantity *quantity)
{
    double value = 0;
    for (unsigned t = 0; t < quantity->count; t++)
        value += monomial_value(&quantity->terms[t]);
    return value;
}

double quantity_excess(const Quantity *left, const Quantity *right)
{
    const double one = quantity_value(left);
    const double other = quantity_value(right);
    return one == 0 || !cancels(one, -other) ? one - other : quantity_value(quantity_add(left, -1, right));
}

const Quantity *quantity_least(const Quantity *left, const Quantity *right)
{
    return quantity_excess(left, right) <= 0 ? left : right;
}

const Quantity *quantity_floor(const Quantity *quantity)
{
    const double value = quantity_value(quantity);
    return fabs(value - rint(value)) < 1e-6 ? quantity : quantity_shift(quantity, floor(value) - value);
}
