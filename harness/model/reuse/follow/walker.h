/* The state that the files of this folder share while they run a function symbolically, to make its Course.
 *
 * They work on the syntax tree and not on regions, because what decides a reuse often lies outside them: in a loop
 * under a pragma, a swap of pointers, a struct. Integers and pointers have values; whatever cannot be worked out is a
 * new unknown, so no construct is refused.
 */
#pragma once

#include "model/reuse/course.h"
#include "nest/read/type.h"

/* Of the array types in one declaration or cast, the last dimension's first. */
typedef struct {
    unsigned count;
    const Quantity *of[MAX_RANK];
} Lengths;

/* An integer, or a pointer: a number of bytes into a block. An array or struct has its address as its value. */
typedef struct {
    const Quantity *number; /* NULL for any other type */
    Block *block;
    const Quantity *ceiling; /* it is the less of `number` and this, as at the end of a tile; or NULL */
    const Lengths *lengths;  /* of what it points at; or NULL */
} Value;

/* A place that holds an integer or a pointer. */
typedef struct Cell Cell;
struct Cell {
    long offset;
    Value value;
    unsigned read_at; /* by Walker.clock; 0 if the value has not been read */
    unsigned seen_at; /* by memory_rewind */
    const struct Contents *owner;
    Cell *next;
};

typedef struct Contents {
    Cell *cells;
    unsigned made_at; /* by Walker.clock, if each run of the code makes it anew */
    bool is_register; /* a scalar or small struct variable, whose accesses are no touches */
    bool is_private;  /* a scalar that lasts one call */
    const Lengths *lengths;
    Block *rows; /* what its elements point at, one row each */
} Contents;

/* How a statement ends: by running on, by break or continue, or by return. */
typedef enum { FLOW_ON, FLOW_SKIPS, FLOW_RETURNS } Flow;

typedef struct Frame Frame;
struct Frame {
    Routine *routine;
    const Source *source;
    unsigned depth; /* loops round the call */
    Value result;
    const Naming *names; /* of the region that is running */
    Frame *caller;
};

typedef struct {
    Course *course;
    Arena *arena;
    Calls *calls;
    GHashTable *regions, *sizes; /* as course_follow was given them */
    Frame *frame;
    Scope *scope;
    unsigned periods[MAX_LOOPS]; /* of each open loop's counter, as in t % 2; or 0 */

    GHashTable *variables;      /* Declared -> Block */
    GHashTable *globals;        /* name -> Block */
    GHashTable *macros;         /* text -> Unknown */
    GPtrArray *derived;         /* Unknown: those with an operation */
    Block *statics, *externals; /* the holders of the file's globals, and of those that other files can name */
    const Quantity *any_length, *row_pitch; /* of a dimension that is not known, and of rows that pointers lead to */
    GArray *trail;                          /* memory.c's */
    unsigned clock;

    unsigned nesting; /* of nodes, across calls */
    size_t steps;
} Walker;

/* The most iterations after which values are seen to come round. */
enum { MAX_PERIOD = 3 };

/* Past the first, calls are not followed, or past twice that those to and from the analysed function. Past the second,
 * nothing is. */
enum { PATIENT_STEPS = 100000, MAX_STEPS = 400000 };

/* ---- record.c: the course ---- */

Scope *scope_open(Walker *walker, bool is_loop, unsigned line);
void scope_close_to(Walker *walker, const Scope *outer);
void list_add(Arena *arena, const QuantityList **list, const Quantity *quantity);

void record_access(Walker *walker, Value place, NextAccess kind, unsigned bytes, const Node *node);
void record_unknown_use(Walker *walker, Block *block, const Node *node);

/* A loop over `bytes` that writes one place, after reading another if that has a block. */
void record_copy(Walker *walker, Value to, Value from, const Quantity *bytes, unsigned unit, const Node *node);

/* ---- memory.c: blocks and what they hold ---- */

Block *block_new(Walker *walker); /* one that did not exist before */
Value pointer_to(Walker *walker, Block *block);
Block *block_of_variable(Walker *walker, const Declared *variable);

/* `is_element`: the place is one of an array, so that a pointer in it leads to a row. */
Value memory_load(Walker *walker, Value place, CXType type, bool is_element);
void memory_store(Walker *walker, Value place, Value value);
void memory_forget(Walker *walker, Block *block);
Value cell_read(Walker *walker, Cell *cell);
void cell_write(Walker *walker, Cell *cell, Value value);

typedef struct {
    unsigned writes, clock;
} Mark;

typedef struct {
    Cell *cell;
    Value before, after;
    bool was_read; /* since the mark, while it held `before` */
} Change;

GArray *memory_trail_new(void);
Mark memory_mark(Walker *walker);
GArray *memory_rewind(Walker *walker, Mark mark); /* undoes the writes since, and lists them */
const Change *change_find(Walker *walker, const GArray *changes, const Cell *cell);

/* ---- integer.c ---- */

Unknown *size_new(Walker *walker, const char *name, unsigned depth);
const Quantity *integer_unknown(Walker *walker, unsigned depth);
const Quantity *integer_macro(Walker *walker, const char *text, long value);
const Quantity *integer_extent(Walker *walker, long value); /* as a macro, if one of that value has been seen */
const Quantity *integer_apply(Walker *walker, int operation, const Quantity *left, const Quantity *right);

/* ---- types.c ---- */

CXType type_of(const Node *node); /* canonical */
bool type_is_integer(CXType type);
bool type_is_array(CXType type);
const Quantity *type_bytes(Walker *walker, CXType type, const Lengths *lengths);

/* Evaluates the lengths that a declaration or cast spells in its first `children`. */
const Lengths *type_lengths(Walker *walker, const Node *node, unsigned children);

/* Stores a value of any type, a struct's members too. */
void type_store(Walker *walker, Value place, Value value, CXType type);
void type_initialise(Walker *walker, Value place, const Node *initialiser, CXType type);

/* ---- expression.c ---- */

Value walk_expression(Walker *walker, const Node *node);
Value value_unknown(Walker *walker, CXType type);
Value value_moved(Value pointer, const Quantity *bytes);
bool value_equal(Value one, Value other);

/* ---- branch.c ---- */

enum { MAX_BOUNDS = 8 };

/* Where a test has one outcome: at most where all of the bounds are at least 0. */
typedef struct {
    unsigned count;
    const Quantity *bounds[MAX_BOUNDS];
    const Quantity *nonzero; /* a further condition, or NULL */
    bool is_never;
    bool is_partial; /* there is more to it */
} Outcome;

typedef struct {
    Outcome holds, fails;
} Test;

Test walk_test(Walker *walker, const Node *node);

/* It limits counters by what their loops do not change. */
bool bound_is_affine(const Quantity *bound);

/* A value that is `one` where the test, which may be NULL, holds, and `other` elsewhere. */
Value value_either(Walker *walker, const Test *test, Value one, Value other);

/* An `if`, or a ?: with its value. If one branch jumps, the other's scope stays open for the rest of the block. */
Flow walk_choice(Walker *walker, const Node *node, Value *value);
void walk_switch(Walker *walker, const Node *node);

/* ---- statement.c, loop.c, call.c ---- */

Flow walk_statement(Walker *walker, const Node *node);
Flow walk_sequence(Walker *walker, const Node *const *statements, unsigned count);
void walk_loop(Walker *walker, const Node *node);
Value walk_call(Walker *walker, const Node *node);

/* The running function's integer parameters. */
const Naming *name_parameters(Walker *walker);
