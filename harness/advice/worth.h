/* The one threshold below which nothing is advised. */
#pragma once

#include <stdbool.h>

/* Whether saving so many of a level's misses, in a run of so many accesses, is worth a user's while. */
bool advice_is_worthwhile(unsigned level, double saved, double misses, double accesses);
