/* The analysis's numbers: polynomials in unknowns, each of which has a witness, a typical value. Arithmetic is
 * symbolic, and whatever is not polynomial (which of two is less, how one rounds) is settled at the witnesses. So a
 * result is exact there, and true in form for other sizes that compare alike.
 *
 * Unlike the Polynomial of a subscript they have fractions, as in n/2, and any number of terms. They never change, and
 * live in the arena of their first operand.
 */
#pragma once

#include "model/reuse/arena.h"

#include <stdbool.h>

typedef struct Quantity Quantity;

typedef enum {
    WITNESS_GUESSED,
    WITNESS_GIVEN,   /* by the user or by a call; the unknown may have other values */
    WITNESS_INITIAL, /* a global's first value */
    WITNESS_FIXED,   /* a macro's value */
} WitnessKind;

/* How the code uses a size. */
enum {
    ROLE_LENGTH = 1, /* a loop runs up to it */
    ROLE_MARGIN = 2, /* it shortens a loop, as r in n - r */
    ROLE_PITCH = 4,  /* it sets rows apart */
    ROLE_SIDE = 8,   /* it bounds a nest that walks several axes */
};
enum { OPERATION_MINIMUM = -1 };

typedef struct {
    unsigned id;
    const char *name; /* or NULL */
    double witness;
    WitnessKind kind;
    unsigned roles;
    unsigned depth;  /* it may change with the iterations of this many of the loops round it */
    bool is_counter; /* of the innermost of those, from 0 */
    bool is_alias;   /* a name in the user's code that stands for another quantity; see amount.c */
    int operation;   /* that makes it of the operands: one of libclang's binary operators, the minimum, or 0 */
    const Quantity *operands[2];
} Unknown;

/* Factors beyond these are taken at their witnesses. */
enum { MAX_DEGREE = 8 };

typedef struct {
    double coefficient; /* never 0 */
    unsigned degree;
    Unknown *factors[MAX_DEGREE]; /* by rising id */
} Monomial;

struct Quantity {
    Arena *arena;
    unsigned count;
    Monomial terms[]; /* by falling degree */
};

Unknown *unknown_new(Arena *arena, const char *name, unsigned depth);

const Quantity *quantity_number(Arena *arena, double number);
const Quantity *quantity_of(Arena *arena, Unknown *unknown);
const Quantity *quantity_of_term(Arena *arena, const Monomial *term);
const Quantity *quantity_copy(const Quantity *quantity); /* out of scratch memory */

const Quantity *quantity_add(const Quantity *left, double scale, const Quantity *right); /* left + scale * right */
const Quantity *quantity_shift(const Quantity *quantity, double number);
const Quantity *quantity_scale(const Quantity *quantity, double scale);
const Quantity *quantity_product(const Quantity *left, const Quantity *right);
const Quantity *quantity_substitute(const Quantity *quantity, const Unknown *unknown, const Quantity *value);

/* What multiplies an unknown in which the quantity is linear. */
const Quantity *quantity_coefficient(const Quantity *quantity, const Unknown *unknown);

/* Long division. A number divides only the terms that are multiples of it. */
const Quantity *quantity_divide(const Quantity *dividend, const Quantity *divisor, const Quantity **remainder);
const Quantity *quantity_divide_exactly(const Quantity *dividend, const Quantity *divisor); /* or NULL */

bool quantity_equal(const Quantity *left, const Quantity *right);
bool quantity_is_number(const Quantity *quantity);
Unknown *quantity_unknown(const Quantity *quantity);                 /* if it is just that; or NULL */
bool quantity_is_known(const Quantity *quantity, WitnessKind least); /* every unknown's kind is at least that */
unsigned quantity_depth(const Quantity *quantity);                   /* the greatest of any unknown */
unsigned quantity_depth_of(const Quantity *quantity, bool counters); /* of the counters, or of the others */
void quantity_give_role(const Quantity *quantity, unsigned role);    /* to every unknown */
bool monomial_divides(const Monomial *divisor, const Monomial *dividend);

/* ---- At the witnesses ---- */

double monomial_value(const Monomial *term);
double quantity_value(const Quantity *quantity);
double quantity_excess(const Quantity *left, const Quantity *right); /* left - right, even where both are huge */
const Quantity *quantity_least(const Quantity *left, const Quantity *right);
const Quantity *quantity_floor(const Quantity *quantity); /* changes only the constant term */
