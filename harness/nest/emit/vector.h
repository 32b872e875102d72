/* A band as register tiles: the loops over cache tiles, the packing of panels, and the strips with their edges. */
#pragma once

#include "nest/emit/writer.h"

/* The loops that stand outside the transformation's tiles are already open. */
void write_register_tiles(Writer *writer, const Part *part, const Transform *transform);
