/* What a register tile means for a band's operands and statements, from their reuse and dependences alone. */
#pragma once

#include "nest/transform.h"

typedef enum {
    LAYOUT_UNIFORM,    /* one element serves all lanes */
    LAYOUT_CONTIGUOUS, /* the lanes are neighbours in memory */
    LAYOUT_TRANSPOSED, /* contiguous along the innermost loop instead, so square blocks are loaded and transposed */
    LAYOUT_SCATTERED,  /* loaded and stored lane by lane */
    LAYOUT_REGISTER,   /* a scalar of one iteration, which needs no memory */
} Layout;

typedef struct {
    Layout layout;
    bool is_cached;   /* no other operand overlaps it, so a register may stand for it */
    bool is_resident; /* cached, and the same all through the loops inside the register tile */
    bool is_packed;
} Lanes;

Lanes lanes_of(const Band *band, const Transform *transform, const Operand *operand);

/* Whether another operand may touch the same element inside the loops over tiles, one of the two writing it. */
bool lanes_overlap_another(const Band *band, const Transform *transform, const Operand *operand);

/* Whether an expression differs from lane to lane. */
bool lanes_differ(const Band *band, const Transform *transform, const Expression *expression);

/* A statement whose target is the same for all lanes, as in a sum, runs once for each lane in turn. */
bool lanes_run_in_turn(const Band *band, const Transform *transform, const Statement *statement);

/* Whether an expression reads the operand. */
bool lanes_read(const Band *band, const Expression *expression, const Operand *operand);

/* Under Transform.reassociates, such a statement that only adds to its target keeps a sum for each lane instead. */
bool lanes_sum_apart(const Band *band, const Transform *transform, const Statement *statement);
bool lanes_reassociate(const Band *band, const Transform *transform); /* any statement does */

/* How many lanes of the band's widest type a vector holds. */
unsigned lanes_per_vector(const Band *band, unsigned vector_bytes);
