/* C text under construction for one region: indented lines, blocks, names that clash with nothing, and what is known
 * at the current line about the counters. Strings and variables that it hands out live as long as it does. */
#pragma once

#include "nest/emit/emit.h"

/* base + offset; a constant if base is NULL. */
typedef struct {
    const Variable *base;
    long offset;
} Point;

/* The values [begin, end) to which the enclosing code has narrowed a counter. In a statement's text it is `begin`. */
typedef struct {
    bool is_set;
    Point begin, end;
} Window;

typedef struct {
    const NestPlan *plan;
    const Region *region;
    const EmitRequest *request;

    GString *body;
    GString *preamble;     /* declarations that the whole region shares */
    GString *postamble;    /* what undoes them */
    GPtrArray *conditions; /* that the new loops need */
    GPtrArray *buffers;    /* Buffer */
    GHashTable *shared;    /* what is declared once for a region, under keys of the callers' choosing */

    isl_set *region_context;   /* what the conditions say of the sizes */
    isl_set *context;          /* that, and what the enclosing loops say of their variables, all as parameters */
    Window windows[MAX_DEPTH]; /* by depth in the source */

    GArray *blocks;
    GPtrArray *live_names;
    GHashTable *region_names, *used_names;
    GStringChunk *strings;
    GPtrArray *allocations;
    unsigned variable_count;
} Writer;

/* Scratch memory. */
typedef struct {
    const char *name, *type;
    const char *elements; /* an expression of type double that is valid after the preamble */
} Buffer;

Writer *writer_new(const NestPlan *plan, const Region *region, const EmitRequest *request);
void writer_free(Writer *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Writer, writer_free)

const char *writer_format(Writer *writer, const char *format, ...) G_GNUC_PRINTF(2, 3);
void *writer_allocate(Writer *writer, size_t bytes);
void writer_line(Writer *writer, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Writes `heading {`. Closing the block forgets its names and restores the context and the windows. */
void writer_open(Writer *writer, const char *heading);
void writer_close(Writer *writer);
void writer_else(Writer *writer);

/* For closing however many blocks were opened since. */
unsigned writer_mark(const Writer *writer);
void writer_close_to(Writer *writer, unsigned mark);

/* An unused identifier like stem + suffix, until the current block closes or for the whole region. */
const char *writer_name(Writer *writer, const char *stem, const char *suffix);
const char *writer_region_name(Writer *writer, const char *stem, const char *suffix);

/* The name that writer_name would give, for the heading of the block in which it is then taken. */
const char *writer_next_name(Writer *writer, const char *stem, const char *suffix);

/* A variable of type long that is spelled `name`. */
const Variable *writer_variable(Writer *writer, const char *name);

/* Enters a value in `shared`. */
void writer_share(Writer *writer, const char *key, const void *value);

/* Narrows the context; takes the set. */
void writer_assume(Writer *writer, isl_set *fact);

/* Adds a condition for the new loops, once. */
void writer_require(Writer *writer, const char *condition);

void writer_add_buffer(Writer *writer, const char *name, const char *type, const char *elements);

/* Sets a counter's window to [at, at + length). */
void writer_place(Writer *writer, unsigned depth, Point at, long length);

static inline Point point_plus(Point point, long offset)
{
    return (Point){point.base, point.offset + offset};
}

Polynomial point_polynomial(Point point);
Polynomial point_distance(Point from, Point to);
