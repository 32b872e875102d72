/* The innermost loop of a band with the prefetches of nest/ahead.h. */
#pragma once

#include "nest/emit/writer.h"

void write_ahead(Writer *writer, const Part *part, const Transform *transform);
