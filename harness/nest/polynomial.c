#include "nest/polynomial.h"

#include <string.h>

Polynomial polynomial_constant(long value)
{
    return (Polynomial){.count = value != 0, .terms = {{.coefficient = value}}};
}

Polynomial polynomial_variable(const Variable *variable)
{
    return (Polynomial){.count = 1, .terms = {{.coefficient = 1, .degree = 1, .factors = {variable}}}};
}

/* Higher degrees come first, so that the constant is last. */
static int compare_factors(const Term *left, const Term *right)
{
    if (left->degree != right->degree)
        return left->degree > right->degree ? -1 : 1;
    for (unsigned f = 0; f < left->degree; f++)
        if (left->factors[f]->id != right->factors[f]->id)
            return left->factors[f]->id < right->factors[f]->id ? -1 : 1;
    return 0;
}

void polynomial_add_term(Polynomial *sum, const Term *term)
{
    if (term->coefficient == 0)
        return;
    unsigned at = 0;
    while (at < sum->count && compare_factors(&sum->terms[at], term) < 0)
        at++;
    Term *slot = &sum->terms[at];
    if (at < sum->count && compare_factors(slot, term) == 0) {
        sum->overflowed |= __builtin_add_overflow(slot->coefficient, term->coefficient, &slot->coefficient);
        if (slot->coefficient == 0)
            memmove(slot, slot + 1, (--sum->count - at) * sizeof *slot);
    } else if (sum->count == MAX_TERMS) {
        sum->overflowed = true;
    } else {
        memmove(slot + 1, slot, (sum->count++ - at) * sizeof *slot);
        *slot = *term;
    }
}

void polynomial_add(Polynomial *sum, long scale, const Polynomial *addend)
{
    sum->overflowed |= addend->overflowed;
    for (unsigned t = 0; t < addend->count; t++) {
        Term term = addend->terms[t];
        sum->overflowed |= __builtin_mul_overflow(term.coefficient, scale, &term.coefficient);
        polynomial_add_term(sum, &term);
    }
}

static bool multiply_terms(const Term *left, const Term *right, Term *product)
{
    product->degree = left->degree + right->degree;
    if (product->degree > MAX_FACTORS)
        return false;
    for (unsigned l = 0, r = 0; l + r < product->degree;) {
        const unsigned at = l + r;
        const bool from_left = r == right->degree || (l < left->degree && left->factors[l]->id < right->factors[r]->id);
        product->factors[at] = from_left ? left->factors[l++] : right->factors[r++];
    }
    return !__builtin_mul_overflow(left->coefficient, right->coefficient, &product->coefficient);
}

Polynomial polynomial_product(const Polynomial *left, const Polynomial *right)
{
    Polynomial product = {.overflowed = left->overflowed || right->overflowed};
    for (unsigned l = 0; l < left->count; l++)
        for (unsigned r = 0; r < right->count; r++) {
            Term term = {0};
            if (multiply_terms(&left->terms[l], &right->terms[r], &term))
                polynomial_add_term(&product, &term);
            else
                product.overflowed = true;
        }
    return product;
}

bool polynomial_equal(const Polynomial *left, const Polynomial *right)
{
    if (left->count != right->count)
        return false;
    for (unsigned t = 0; t < left->count; t++)
        if (left->terms[t].coefficient != right->terms[t].coefficient ||
            compare_factors(&left->terms[t], &right->terms[t]) != 0)
            return false;
    return true;
}

bool polynomial_is_constant(const Polynomial *polynomial, long *value)
{
    if (polynomial->count > 0 && polynomial->terms[0].degree > 0)
        return false;
    if (value)
        *value = polynomial->count > 0 ? polynomial->terms[0].coefficient : 0;
    return true;
}

bool polynomial_is_affine(const Polynomial *polynomial)
{
    return polynomial->count == 0 || polynomial->terms[0].degree <= 1;
}

/* The term's degree if `variable` is no factor of it. */
static unsigned find_factor(const Term *term, const Variable *variable)
{
    unsigned at = 0;
    while (at < term->degree && term->factors[at] != variable)
        at++;
    return at;
}

bool polynomial_uses(const Polynomial *polynomial, const Variable *variable)
{
    for (unsigned t = 0; t < polynomial->count; t++)
        if (find_factor(&polynomial->terms[t], variable) < polynomial->terms[t].degree)
            return true;
    return false;
}

Polynomial polynomial_stride(const Polynomial *polynomial, const Variable *variable)
{
    Polynomial stride = {0};
    for (unsigned t = 0; t < polynomial->count; t++) {
        Term term = polynomial->terms[t];
        const unsigned at = find_factor(&term, variable);
        if (at == term.degree)
            continue;
        term.degree--;
        for (unsigned f = at; f < term.degree; f++)
            term.factors[f] = term.factors[f + 1];
        polynomial_add_term(&stride, &term);
    }
    return stride;
}
