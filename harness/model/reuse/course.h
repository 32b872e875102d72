/* The course of one outermost function with its calls expanded: every access to memory in the order of the text, each
 * with its address and with the loops and conditions round it. follow/ makes it, and layout.c completes it. */
#pragma once

#include "model/reuse.h"
#include "model/reuse/polytope.h"
#include "nest/read/calls.h"
#include "nest/read/reader.h"

/* Quantities in a arena. */
typedef struct QuantityList QuantityList;
struct QuantityList {
    const Quantity *quantity;
    const QuantityList *next;
};

/* A variable, an allocation, or what a pointer from outside points at. Blocks do not overlap. */
typedef struct Block Block;
struct Block {
    Block *holder;                /* whoever can reach that block can reach this one; or NULL */
    Block *family;                /* a link towards the head of the blocks that some pointer chooses between; or NULL */
    bool is_choice;               /* it stands for one of the others in its family */
    const QuantityList *declared; /* the bytes of its rows, planes and so on, as far as types tell */
    unsigned axes;                /* how many pitches it has; 0 until layout.c has chosen them */
    const Quantity *pitches[MAX_AXES]; /* the bytes of one step along each axis, falling to those of an element */
    struct Contents *contents;         /* follow/'s own */
};

/* What a name in the user's code stands for at some place. */
typedef struct Naming Naming;
struct Naming {
    const char *name;
    const Quantity *value;
    const Naming *next;
};

/* A loop, a branch or a call of the analysed function. The outermost is a loop of two calls of the whole course. */
typedef struct Scope Scope;
struct Scope {
    Scope *parent;
    unsigned depth; /* the loops round its touches */
    bool is_loop;
    unsigned line;
    unsigned first, end;        /* the numbers of its touches */
    const QuantityList *bounds; /* linear in the counters, and at least 0 where it runs */
    const Quantity *step;       /* loops: of the iterator, as in 64 for a loop over tiles; or NULL */
    const Quantity *ordinal;    /* a loop's body: how many iterations of the source's loop come before; or NULL */
    const Scope *rival;         /* the branch that runs instead of this one */
    bool is_uncertain;          /* it may run less than its bounds say */
    bool is_long;               /* it is or holds a loop of more than a few iterations */
    bool is_call;
    const Naming *parameters; /* calls */
    Polytope own;             /* its bounds as rows */
};

typedef struct {
    Block *block;            /* NULL if it may be any */
    const Quantity *address; /* in bytes; NULL for code that may touch all that the block leads to */
    NextAccess kind;
    unsigned bytes;
    unsigned number, line;
    const Node *node;
    const Scope *scope;
    const Naming *names; /* those that are valid where its region starts */

    unsigned looseness; /* its address depends on data that changes in this many of its loops */
    unsigned twin;      /* the number of the last earlier touch of the same data in the same scope, or its own */
    unsigned axes;      /* a bit for each of the block's that it keeps to; it runs on across the rows of the others */
    Linear *subscripts; /* by axis */
} Touch;

typedef struct {
    Arena *arena;
    GPtrArray *touches; /* Touch */
    GPtrArray *scopes;  /* Scope, each after its parent */
    GPtrArray *sizes;   /* Unknown: all but the counters, each after its operands */
    Unknown *counters[MAX_LOOPS];
} Course;

/* One run of a touch. */
typedef struct {
    const Touch *touch;
    Point point; /* its counters */
} Moment;

/* ---- follow/ ---- */

/* `regions` leads from the first node of each to the Region. NULL if the function is too much work to follow. */
Course *course_follow(Arena *arena, Calls *calls, Routine *outermost, GHashTable *regions, GHashTable *sizes);

/* ---- course.c ---- */

void course_free(Course *course);
const Touch *course_touch(const Course *course, unsigned number);
Block *block_head(Block *block); /* of its family */
bool touch_may_reach(const Touch *touch, Block *block);
bool touch_keeps_to(const Touch *touch, unsigned axis);

bool scope_holds(const Scope *scope, const Touch *touch);
const Scope *scope_loop(const Scope *scope, unsigned depth); /* at that depth, round it or itself; NULL for 0 */
const Scope *scope_call(const Scope *scope);                 /* or NULL */

unsigned touch_loops_in_common(const Touch *one, const Touch *other);

/* They are in the two branches of one condition. */
bool touch_excludes(const Touch *earlier, const Touch *later);

/* Adds the bounds of a scope and those round it, with the first `fixed` counters as in the point. */
void scope_restrict(const Scope *scope, const Point *point, unsigned fixed, Polytope *polytope);

/* ---- witness.c ---- */

/* Gives every size a witness. */
void course_guess_sizes(const Course *course);
double witness_for(long given);

/* The value of an unknown that has an operation, from those of its operands. NaN if there is none. */
double operation_value(int operation, double left, double right);

/* ---- layout.c ---- */

/* Gives the scopes their rows, the blocks their axes and the touches their subscripts. */
void course_lay_out(const Course *course);

/* How many whole pitches lie in a number of bytes; leaves the rest. */
const Quantity *take_pitches(const Quantity **bytes, const Quantity *pitch);

/* ---- next.c ---- */

/* An iteration in the middle of the touch's loops. False if it does not run at the witnesses. */
bool moment_in_middle(const Course *course, const Touch *touch, Moment *moment);

typedef struct {
    Moment moment;
    unsigned shared; /* loops that are in the same iteration as at the store */
    bool is_carried; /* it is in a later iteration of the loop inside those, and not after that loop */
    bool is_sure;    /* it is known to touch the same element */
} Next;

/* Each touch that is examined costs some fuel. False if that runs out. */
bool next_find(const Course *course, const Moment *store, long *fuel, Next *next);

/* ---- between.c ---- */

/* The distinct bytes, in whole lines, that are touched from a store to its next. If fuel runs out, or the scope that
 * `skipped` is set to may not run, that part is left out. */
const Quantity *bytes_between(const Course *course, const Moment *store, const Next *next, unsigned line_bytes,
                              long *fuel, const Scope **skipped);

/* ---- amount.c ---- */

/* Its text and value are in terms of `parameters`, and its code in terms of `names`. */
const Amount *amount_new(const Quantity *bytes, const Naming *parameters, const Naming *names);
