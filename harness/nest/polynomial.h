/* Integer polynomials over counters and sizes: subscripts such as i * n + j + 1. They are plain values. */
#pragma once

#include "nest/variable.h"

enum { MAX_FACTORS = 6, MAX_TERMS = 24 };

typedef struct {
    long coefficient; /* never 0 */
    unsigned degree;
    const Variable *factors[MAX_FACTORS]; /* by rising id */
} Term;

/* Like terms are merged and kept in one order. All zero bits is 0. */
typedef struct {
    unsigned count;
    bool overflowed; /* too many terms or factors, or too large a coefficient; spreads like NaN */
    Term terms[MAX_TERMS];
} Polynomial;

Polynomial polynomial_constant(long value);
Polynomial polynomial_variable(const Variable *variable);

/* sum += scale * addend */
void polynomial_add(Polynomial *sum, long scale, const Polynomial *addend);
void polynomial_add_term(Polynomial *sum, const Term *term);
Polynomial polynomial_product(const Polynomial *left, const Polynomial *right);

bool polynomial_equal(const Polynomial *left, const Polynomial *right);
bool polynomial_is_constant(const Polynomial *polynomial, long *value); /* value may be NULL */
bool polynomial_is_affine(const Polynomial *polynomial);
bool polynomial_uses(const Polynomial *polynomial, const Variable *variable);

/* What multiplies `variable`, in which the polynomial must be linear: n for i in i * n + j. */
Polynomial polynomial_stride(const Polynomial *polynomial, const Variable *variable);
