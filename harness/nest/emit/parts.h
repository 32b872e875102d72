/* A plan's tree of kept loops, blocks and bands. */
#pragma once

#include "nest/emit/writer.h"

/* A region's root, and all that is in it. */
void write_parts(Writer *writer, const Part *part);
