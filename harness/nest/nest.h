/* The loop-nest form: a C function's body as regions of affine loops, with the reasons for what is left over.
 *
 * Every loop is normalised to a counter that rises in steps of one. For `i++` the counter is i itself; for `i--` it is
 * -i; for other steps it counts iterations from 0, or has gaps after a start such as (i + j) % 2.
 * Uses of the source's iterator are rewritten in terms of the counter.
 *
 * In isl objects a size is the parameter whose id has the name Variable.text and no user pointer.
 */
#pragma once

#include "nest/polynomial.h"

#include <isl/map.h>
#include <isl/set.h>

typedef struct {
    const Variable *counter; /* named as the source's iterator */
    bool is_iterator;        /* the counter equals the source's iterator */
    unsigned line;
} Loop;

/* Data as one region sees it. A scalar has rank 0, and a flat array the rank of its delinearised subscripts. */
typedef struct {
    const Variable *variable;
    unsigned rank;
    Polynomial row_stride; /* what one step of the first subscript adds to the source's first subscript */
    bool is_written;
} Array;

typedef struct {
    const Array *array;
    Polynomial *subscripts;        /* array->rank of them, affine in counters and sizes */
    Polynomial *source_subscripts; /* variable->rank of them, linear in each counter; these are what is printed */
    isl_set *domain; /* the part of the statement's domain where ?:, && or || let it run; NULL for all of it */
    unsigned line;
    const struct Node *node; /* the reader's own */
} Access;

typedef enum {
    EXPRESSION_CONSTANT,    /* text: a literal, or an invariant macro; needs no parentheses */
    EXPRESSION_READ,        /* access: an element or a scalar */
    EXPRESSION_INDEX,       /* index: an iterator used as a value */
    EXPRESSION_UNARY,       /* text: the operator */
    EXPRESSION_BINARY,      /* text: the operator */
    EXPRESSION_CONDITIONAL, /* ?: */
    EXPRESSION_CAST,        /* text: the type as the source spells it, or NULL where C converts implicitly */
    EXPRESSION_CALL,        /* text: the name of a function of libm that has no side effects */
} ExpressionKind;

typedef struct Expression Expression;
struct Expression {
    ExpressionKind kind;
    ValueType type; /* every conversion is a node of its own */
    char *text;
    bool is_frozen; /* a cast from a macro or helper, whose type other flags might have changed */
    const Access *access;
    Polynomial *index;
    unsigned count;
    Expression *operands[3];
};

/* `if (condition) target = value`. A compound assignment is spelled out, and a declaration's initialiser is one. */
typedef struct {
    unsigned number; /* its place in the region's statements */
    unsigned line;
    unsigned depth;
    const Loop *loops[MAX_DEPTH]; /* outermost first; statements in one loop share its Loop */
    isl_set *domain;              /* the counters' values, in an unnamed tuple; affine `if`s are part of it */
    const Access *target;
    Expression *value;     /* of the target's type */
    Expression *condition; /* one that depends on data, or NULL */
    GPtrArray *reads;      /* every Access in value and condition */
} Statement;

/* Consecutive statements of one block, the first and last of them loops, that were understood in full. */
typedef struct {
    unsigned line;
    size_t begin, end;     /* its bytes in Function.text, the last semicolon or brace included */
    GPtrArray *statements; /* Statement, in the source's order */
    GPtrArray *arrays;     /* Array: all that the statements read or write, scalars too */
    GPtrArray *sizes;      /* Variable: the integers that bounds and subscripts use, which the region never writes */
    isl_set *assumption;   /* sizes for which the form is true to the source, such as 0 <= j < n for a[i * n + j] */
    GPtrArray *guards;     /* further C conditions for that, such as the values of macros that had to be expanded */
    GHashTable *taken;     /* identifiers and macros that code in the region's place must not declare */
    GHashTable *own_names; /* those of them that only the region itself declares, which are free after all */
    unsigned openmp_line;  /* of a pragma because of which a guard fails in builds with OpenMP, or 0 */
    bool is_enclosed;      /* by a loop or condition that is not part of it, so it may run any number of times */
    struct Origin *origin; /* the reader's own */
} Region;

/* A loop that is in no region. */
typedef struct {
    unsigned line; /* of the construct that was not understood */
    char *reason;  /* "what is wrong; what to do" */
} Refusal;

typedef struct {
    char *path;
    char *text; /* the whole file */
    char *name;
    unsigned line;
    size_t begin;        /* where the definition starts in text */
    GPtrArray *regions;  /* Region, in the source's order */
    GPtrArray *refusals; /* Refusal */
    isl_ctx *isl;
    struct Source *source; /* the reader's own */
} Function;
