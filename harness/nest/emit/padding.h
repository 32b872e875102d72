/* Padded rows. A function cannot move its caller's arrays, so a region works on a padded copy in scratch memory. */
#pragma once

#include "nest/emit/writer.h"

/* Why the region cannot work on a copy of the array, as a clause; NULL if it can. */
const char *padding_obstacle(const Region *region, const Array *array);

/* The copying, before and after the region's loops. */
void write_copies_in(Writer *writer);
void write_copies_out(Writer *writer);

/* The element of the copy that stands for an access; NULL if its array is not padded. */
const char *print_padded(Writer *writer, const Statement *statement, const Access *access);
