/* The state that the files of this folder share while they turn statements into one region.
 *
 * A function that fails returns false or NULL and leaves the reason in Reader.refusal. A caller may try another
 * reading, and the last reason stands.
 */
#pragma once

#include "nest/affine.h"
#include "nest/read/source.h"

#include <stdint.h>

enum { MAX_ALIAS_EXPANSIONS = 20000 };

/* Where a size comes from: an expression, or a product of other sizes. */
typedef struct {
    const Node *node;
    Term product;
} SizeOrigin;

/* What a region was read from, and the memory behind its pointers. */
typedef struct Origin {
    const Node *first, *last;
    GHashTable *sizes;    /* Variable -> SizeOrigin */
    GHashTable *declared; /* Variable -> Declared */
    GPtrArray *blocks, *sets;
} Origin;

typedef struct {
    const Node *node;
    const Declared *iterator;
    Polynomial value; /* of the iterator, in counters and sizes */
} OpenLoop;

/* An access that waits for its array's subscripts to be split, and the statement that makes it. */
typedef struct {
    Access *access;
    const Statement *statement;
} PendingAccess;

/* A test on data that guards several statements is kept in a private scalar. */
typedef struct Branch {
    const Variable *flag;
    bool truth;
    const struct Branch *outer;
} Branch;

/* Readings that hold for fewer sizes, which are tried only where subscripts cannot be split otherwise. */
typedef enum {
    GUESS_NOTHING,
    GUESS_LOCALS,  /* `int plane = nx * ny` still has that value */
    GUESS_STRIDES, /* so has a small factor of an iterator, as in `x * stride + q` */
} Guess;

typedef struct {
    const Function *function;
    Guess guess;
    const Source *source;
    isl_ctx *isl;
    unsigned *next_id; /* for variables */
    Region *region;
    Refusal refusal;

    unsigned depth;
    OpenLoop open[MAX_DEPTH];
    const Loop *loops[MAX_DEPTH];
    isl_set *context;     /* the counters' values for which the code being read runs */
    isl_set *wraps;       /* those among them, not yet settled, for which its arithmetic may wrap */
    GHashTable *aliases;  /* Declared -> the Node that it stands for, as in `int at = i * n + j` */
    unsigned expansions;  /* of aliases, which can multiply */
    Statement *statement; /* being read */
    const Branch *branch; /* of the tests on data under which the code being read runs, or NULL */
    GArray *accesses;     /* PendingAccess */
    GArray *bindings;     /* reader.c's */
    GPtrArray *inner;     /* Variable: counters and private scalars */
} Reader;

/* GLib's containers take no const pointers. */
static inline void *as_item(const void *pointer)
{
    return (void *)(uintptr_t)pointer;
}

/* ---- reader.c: memory, refusals and variables ---- */

void reader_open(Reader *reader, const Node *first, const Node *last);
void reader_close(Reader *reader);
void region_free(Region *region);

/* The region keeps these. */
void *reader_allocate(Reader *reader, size_t bytes);
char *reader_print(Reader *reader, const char *format, ...) G_GNUC_PRINTF(2, 3);
isl_set *reader_keep(Reader *reader, isl_set *set);

void reader_guard(Reader *reader, char *condition); /* which must outlive the region */

bool refuse(Reader *reader, unsigned line, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool refuse_construct(Reader *reader, const Node *node); /* says what kind of thing it is */
bool refuse_moving_pointer(Reader *reader, unsigned line, const Declared *pointer);

/* Node's source text, short enough for a message. */
const char *reader_quote(Reader *reader, const Node *node);

/* The nodes of the region assign to the variable, or declare it. */
bool reader_changes(const Reader *reader, const Declared *variable);
const OpenLoop *reader_loop_of(const Reader *reader, const Declared *iterator);
bool reader_is_private(const Reader *reader, const Declared *variable, const Node *loop);

/* The variable that a name or declaration stands for in the loops that are open. */
const Variable *reader_variable(Reader *reader, const Node *name);
const Variable *reader_counter(Reader *reader, const Declared *iterator);
const Variable *reader_flag(Reader *reader); /* a new int, private to the loops that are open */
const Variable *reader_size(Reader *reader, const Node *name);
const Variable *reader_constant(Reader *reader, const char *name, const char *text, ValueType type, SizeOrigin origin);

/* Renames counters and private scalars that would hide another variable, and drops `restrict` where it may mislead. */
void reader_finish_variables(Reader *reader);

/* ---- invariant.c: expressions that the region does not change ---- */

/* It can be evaluated before the region, with the same result and no risk. */
bool is_invariant(const Reader *reader, const Node *node);
bool is_named_constant(const Reader *reader, const Node *node); /* an invariant macro, or an enumerator */
bool is_index(const Reader *reader, const Node *node);          /* integer arithmetic on iterators and sizes */

/* Looks through parentheses, aliases and conversions that change nothing, but not into a named constant. */
const Node *reader_strip(Reader *reader, const Node *node);
bool reader_is_exhausted(const Reader *reader); /* aliases were built on aliases too often to follow them all */

/* An invariant expression in C, needing no parentheses. */
char *invariant_text(Reader *reader, const Node *node);
char *cast_text(Reader *reader, const Node *cast);
char *operator_text(Reader *reader, const Node *node);

/* ---- guess.c: what the region may assume, if it checks that when it runs ---- */

const Node *guess_meaning(Reader *reader, const Node *name);           /* of a local, under a guard; or NULL */
bool guess_value(const Reader *reader, const Node *node, long *value); /* in the call to be tuned */

/* ---- index.c: integers as polynomials ---- */

bool index_read(Reader *reader, const Node *node, Polynomial *value);
bool index_read_offset(Reader *reader, const Node *node, Polynomial *value); /* may differ by multiples of 2^64 */

/* A step or divisor. A macro or parameter is taken at its present value, which the region then assumes. */
bool index_read_number(Reader *reader, const Node *node, long *value);

/* Makes each product of sizes a size. False if a counter is a factor of a product. */
bool index_make_affine(Reader *reader, Polynomial *value);
isl_pw_aff *index_to_isl(const Reader *reader, const Polynomial *affine);

/* Notes in Reader.wraps where the value lies outside the type. Takes the value. */
void index_require_fit(Reader *reader, isl_pw_aff *value, ValueType type);

/* Assumes sizes for which nothing wraps at `points`. Fails if there are none. */
bool index_settle(Reader *reader, isl_set *points, const Node *node);

/* The values that the sizes' types allow. */
isl_set *index_possible_sizes(const Reader *reader);

/* ---- bound.c: integers and conditions as isl objects on the context's space ---- */

isl_pw_aff *bound_read(Reader *reader, const Node *node);
isl_set *condition_read(Reader *reader, const Node *node);

/* Narrows the context to where any condition, even one on data, may be `truth`. Returns the context to restore. */
isl_set *context_assume(Reader *reader, const Node *condition, bool truth);
isl_set *context_narrow(Reader *reader, isl_set *taken);
void context_restore(Reader *reader, isl_set *saved);

/* ---- access.c, value.c, loop.c, statement.c, delinearise.c, region.c ---- */

const Access *access_read(Reader *reader, const Node *node, bool is_write);
const Access *access_of_flag(Reader *reader, const Variable *flag, bool is_write);
bool pointer_check(Reader *reader, const Node *node); /* it points into an array, by a polynomial */

Expression *value_read(Reader *reader, const Node *node);
Expression *value_of_target(Reader *reader, const Node *target);
Expression *value_of_test(Reader *reader, const Node *test); /* 1 if it and Reader.branch hold, else 0 */
Expression *value_of_branch(Reader *reader, const Branch *branch);
Expression *value_assigned(Reader *reader, const Node *assignment); /* compound assignments spelled out */
Expression *value_convert(Reader *reader, Expression *value, ValueType type);
Expression *value_choice(Reader *reader, Expression *condition, Expression *then, Expression *otherwise);

bool loop_read(Reader *reader, const Node *loop);
bool statement_read(Reader *reader, const Node *node);

/* Gives the array its rank, and its accesses their subscripts. */
bool delinearise(Reader *reader, Array *array);

/* Reads the sibling statements first..last. On failure, the caller frees refusal->reason. */
Region *region_read(const Function *function, const Node *first, const Node *last, unsigned *next_id, Refusal *refusal);
