/* Seeded random functions like those that users bring, with random_nest's signature and limits. */
#pragma once

#include "nest/variable.h"

/* A stencil in time, a factorisation, a triangular product, a chain of sweeps or shortest paths, with random bounds,
 * offsets and operands. Most compute nothing that has a name. */
char *random_solver(GRand *random, const char *name, ValueType *type);

/* The function `name` of either generator, spelled at random with macros, typedefs, unsigned and fixed sizes, pointer
 * offsets and rows, helpers, `continue`, pragmas, a loop that cannot be read, and as a static function. It may use the
 * array NAME_global in place of C. Takes the text. */
char *random_dialect(GRand *random, char *text, const char *name, ValueType type);
