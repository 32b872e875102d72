/* A statement in vectors, for one copy of a register tile's body. */
#pragma once

#include "nest/emit/registers.h"

void write_statement_in_vectors(Registers *registers, unsigned s);

/* Under Transform.reassociates: declares the shape's partial sums, and later adds them to their targets. */
void declare_partial_sums(const Tiling *tiling, Shape *shape);
void write_sums(const Tiling *tiling, const Shape *shape);
