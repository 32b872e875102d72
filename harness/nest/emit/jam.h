/* Scalar loops, unrolled and jammed. */
#pragma once

#include "nest/emit/writer.h"

/* A band's loops from the jammed one on: whole strips, then the remainder one iteration at a time. */
void write_jammed_loops(Writer *writer, const Part *part, const Transform *transform);
