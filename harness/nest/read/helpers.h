/* Small functions that only return an expression, such as `idx(i, j, n)` or `max(a, b)`, read as if they were macros.
 *
 * The parser gets a copy of the file in which each call has a `$` for one letter of its name, so that no byte moves,
 * and a macro of that name. All that the reader does for macros then holds for helpers too.
 */
#pragma once

#include "nest/read/unit.h"

/* The file parsed again in that way. NULL if the function calls no helper, or if the macros do not compile. */
Unit *helpers_expand(const Unit *unit, CXCursor function, const ReadRequest *request);
