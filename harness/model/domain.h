/* A set of iterations at fixed sizes, copied out of isl into a form that answers in nanoseconds and from any thread. */
#pragma once

#include "nest/variable.h"

#include <isl/set.h>

/* Each counter, by depth, runs from low up to but not including high. */
typedef struct {
    long low[MAX_DEPTH], high[MAX_DEPTH];
} Box;

typedef struct Domain Domain;

/* The set has no parameters, and is only borrowed. */
Domain *domain_new(isl_set *set);
void domain_free(Domain *domain);

/* Shrinks the box round the domain's part of it, and returns false if there is none. It may stay too wide where
 * conditions take remainders, or tie several counters together in several ways. */
bool domain_clip(const Domain *domain, Box *box);

/* True only if every point of the box is in the domain. It is exact for a single point. */
bool domain_covers(const Domain *domain, const Box *box);

/* About how many points of the box are in the domain; exact if it covers the box. */
double domain_volume(const Domain *domain, const Box *box);

/* Appends longs that are the same for two boxes of the same lengths only if the domain's parts of them differ by a
 * shift. False if conditions take remainders, for which it cannot tell. */
bool domain_describe_part(const Domain *domain, const Box *box, GArray *description);

double box_volume(const Box *box, unsigned counters);

/* The least box round a set without parameters, which is only borrowed. False if the set is unbounded. */
bool box_round(isl_set *set, Box *box);
