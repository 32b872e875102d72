/* For the CSV reader: cells as other programs write them. */
#pragma once

#include "base/error.h"

/* Takes off the apostrophe that keeps a spreadsheet from running a text as a formula. */
void cell_unguard(char *cell);

/* Rewrites numbers such as 1.234,5 or 1 234.5 as 1234.5, in place. `cells` holds whole rows. What reads either way,
 * like 1,234, follows the file's other numbers, and is left for the caller to refuse if they do not settle it. */
void cells_normalise_numbers(char **cells, size_t rows, size_t columns, char separator);
