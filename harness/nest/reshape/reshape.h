/* Another order for some statements' instances, across the loops that they sit in: block by block, within a block piece
 * by piece, and within a piece as in the source. This is what tiles time, blocks a factorisation, fuses nests and
 * splits a loop. Each piece is distributed into bands like any other code, and those are then transformed.
 *
 * A block's ends are parameters of the pieces' domains, so all that is proved of them holds for any block size. */
#pragma once

#include "nest/depend.h"

#include <isl/aff.h>

enum { MAX_AXES = 3 };

/* A direction along which instances are cut into blocks. */
typedef struct {
    GPtrArray *values; /* isl_aff, by statement: where an instance lies, as 2t + i does */
    char *label;       /* that, for people */
    char *first, *end; /* the names of a block's ends, in isl and in C */
    bool is_innermost; /* it follows the innermost loop */
} Axis;

typedef enum {
    RESHAPE_TIME_TILES,     /* the first axis is time, and the others are skewed by it */
    RESHAPE_BLOCKS,         /* of a nest whose loops depend on one another */
    RESHAPE_UPDATES_AFTER,  /* a block's sums into elements that it does not otherwise use wait for its end */
    RESHAPE_UPDATES_BEFORE, /* its sums over elements that it does not write come first */
    RESHAPE_FUSION,         /* of neighbouring nests */
    RESHAPE_SPLIT,          /* of an innermost loop, round one iteration; it has no axes */
} ReshapeKind;

typedef struct Reshaping {
    ReshapeKind kind;
    const Region *region;
    GPtrArray *statements; /* the region's own, in the source's order */
    unsigned depth;        /* of the loops round them, which stay */
    Axis axes[MAX_AXES];
    unsigned axis_count;
    unsigned sizes[MAX_AXES]; /* of a block; free to change */
    GPtrArray *pieces;        /* GPtrArray of Statement: copies with narrower domains, none of them empty */
} Reshaping;

Reshaping *reshaping_new(ReshapeKind kind, const Region *region, const GPtrArray *statements, unsigned depth);
void reshaping_free(Reshaping *reshaping);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reshaping, reshaping_free)

const Statement *reshaping_statement(const Reshaping *reshaping, unsigned s);

/* The first of those in most loops. */
unsigned reshaping_deepest(const Reshaping *reshaping);

/* Shares `values`. */
void reshaping_add_axis(Reshaping *reshaping, GPtrArray *values);

/* isl_set, by statement: its instances in one block. */
GPtrArray *reshaping_block(const Reshaping *reshaping);

/* Adds the piece with these instances of each statement, unless it has none. */
void reshaping_add_piece(Reshaping *reshaping, const GPtrArray *instances);

/* Proves that the new order keeps the region's dependences. The pieces must make up a block. */
bool reshaping_is_legal(const Reshaping *reshaping, const GArray *dependences);

/* Whether all uses of one element of the array fall into the same block and piece. */
bool reshaping_confines(const Reshaping *reshaping, const GArray *dependences, const Array *array);

/* For people: "time tiles of 16 t by 8 (2t + i)". */
char *reshaping_describe(const Reshaping *reshaping);
