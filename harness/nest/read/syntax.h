/* One function's syntax tree, with what libclang's cursors lack: parents, order, and the uses of each variable. */
#pragma once

#include "nest/read/type.h"
#include "nest/read/unit.h"

typedef struct Node Node;

/* A variable or parameter. */
typedef struct Declared {
    CXCursor cursor;
    char *name;
    DataType type;
    const Node *node; /* its declaration, or NULL if that is outside the function */
    GPtrArray *uses;  /* Node, in order */
    bool is_parameter;
    bool is_static; /* outlives the call, as globals do */
    bool escapes;   /* the function takes its address */
} Declared;

struct Node {
    CXCursor cursor;
    enum CXCursorKind kind;
    enum CXBinaryOperatorKind binary;
    enum CXUnaryOperatorKind unary;
    DataType type;      /* expressions */
    bool is_implicit;   /* a conversion that the source does not spell */
    bool is_included;   /* it comes from another file, and has its parent's place */
    Declared *declared; /* what a name refers to, or a declaration declares */
    const char *macro;  /* source text, such as N or SCALE(2), that expands to exactly this expression; or NULL */
    unsigned line;
    unsigned begin, end;  /* bytes of the file; all that a macro produces covers the whole use of the macro */
    unsigned index, last; /* its place in Syntax.nodes, and that of its last descendant */
    const Node *parent;
    unsigned count;
    const Node **children; /* statements, expressions and declarations */
};

typedef struct {
    const Unit *unit;
    GPtrArray *nodes;    /* parents before children, in the source's order; the function is first */
    GPtrArray *declared; /* Declared */
    GPtrArray *labels;   /* Node: the targets of goto and switch */
    const Node *body;
} Syntax;

Syntax *syntax_new(const Unit *unit, CXCursor function, GError **error);
void syntax_free(Syntax *syntax);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Syntax, syntax_free)

const Node *syntax_node(const Syntax *syntax, unsigned index);
bool syntax_holds_loop(const Syntax *syntax, const Node *node); /* or is one */

bool node_contains(const Node *outer, const Node *inner);
bool node_is_loop(const Node *node);
bool node_is_assignment(const Node *node); /* =, += and the like, ++ or -- */
bool node_is_math_call(const Node *node);  /* to a function of libm that only computes its result */

const Node *node_bare(const Node *node);               /* without parentheses and implicit conversions */
const Node *node_user(const Node *node);               /* the nearest ancestor that is neither */
const Node *node_initialiser(const Node *declaration); /* or NULL */

/* The element that the use of an array's name leads to by plain subscripts, or NULL. */
const Node *node_element(const Node *use);

/* The value of an integer expression that the compiler can work out. */
bool node_constant(const Node *node, long *value);

typedef enum { USE_READ, USE_WRITE, USE_UPDATE, USE_ADDRESS } Use;

/* What is done with a variable or element. */
Use node_use(const Node *node);

/* `for (iterator = start; test; iterator += sign * step) body` */
typedef struct {
    const Declared *iterator;
    const Node *start, *test, *body;
    const Node *step; /* NULL for 1 */
    long sign;
    bool steps_in_test; /* `for (i = n; i-- > 0;)` */
} LoopHeader;

/* False unless the node is a loop of that shape, whose body leaves the iterator alone. */
bool node_loop_header(const Node *loop, LoopHeader *header);
