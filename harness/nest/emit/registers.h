/* The vectors that a register tile holds: each is loaded once, when first needed, and stored when released. */
#pragma once

#include "nest/emit/register_tile.h"

/* An operand that a tile reaches through pointers to its rows, which may lead to a local array instead. */
typedef struct {
    const char *array;
    Point first; /* the column that they point at */
    const char **rows;
} Stage;

typedef struct {
    const Tiling *tiling;
    const Shape *shape;
    const Operand *packed; /* being copied to its panel, so read from its array; or NULL */
    const char **cursors;  /* by operand: the pointer that walks its panel */
    bool starts_block;     /* a vector's length of iterations of the innermost loop follows, unrolled */
    unsigned row, vector;  /* the current copy of the body */
    GArray *values;
    Stage *stages;          /* by operand; without an array for most */
    const char *is_crossed; /* the variable that says whether the stages are in use */
} Registers;

Registers registers_new(const Tiling *tiling, const Shape *shape, const Operand *packed);
void registers_clear(Registers *registers);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Registers, registers_clear)

/* Moves to a copy of the body, and the windows with it. */
void registers_select(Registers *registers, unsigned row, unsigned vector);

/* The current copy's vector of an operand that differs by lane. */
const char *registers_read(Registers *registers, const Operand *operand);

/* The register that holds it, to be assigned to; NULL if there is none yet. */
const char *registers_update(Registers *registers, const Operand *operand);
void registers_define(Registers *registers, const Operand *operand, const char *value);

typedef enum {
    RELEASE_COPY,      /* what no other copy of the body uses */
    RELEASE_ITERATION, /* what may be written in another iteration of the loops inside */
    RELEASE_LOOP,      /* all but the residents */
    RELEASE_ALL,
} Release;

/* Stores what has changed. */
void registers_release(Registers *registers, Release release);

/* How many of the current vector's first lanes belong to earlier vectors; NULL if none can. */
const char *registers_repeated_lanes(const Registers *registers);

/* Writes an assignment that is left out if its lane is one of those. */
void write_for_lane(Writer *writer, const char *repeated_lanes, unsigned lane, const char *assignment);

/* The comparison that marks the other lanes. */
const char *fresh_lanes(const Tiling *tiling, ValueType type, const char *repeated_lanes);

/* Declares the mask of a comparison, and returns the vector that it picks from two others. */
const char *lanes_blend(const Tiling *tiling, ValueType type, const char *test, const char *chosen,
                        const char *otherwise);

/* The vector {0, 1, 2, ...}. */
const char *lane_numbers(Writer *writer, ValueType type, unsigned lanes);
