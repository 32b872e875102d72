/* Address groups: Teiresias over a stretch from the middle of each window. Private to patterns.c. */
#pragma once

#include "trace/patterns/patterns.h"

/* As Patterns.groups. */
GArray *groups_find(const CacheProfile *profile);
