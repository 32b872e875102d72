/* The accesses of the source that miss most. A compiler makes several sites of one access when it unrolls a loop. */
#pragma once

#include "trace/cache_profile.h"

/* Whether two sites are the same access of the source, as far as the debug information tells. */
bool sites_are_copies(const CacheProfile *profile, unsigned one, unsigned other);

/* The counts of a use and of its copies. */
MissCounts copies_counts(const CacheProfile *profile, const ProfileUse *use, unsigned level);

/* Where a user can edit a use: at its site or, if that has no line, at the nearest that has; but for a site in a system
 * header, at the variable. */
SourcePlace use_place(const CacheProfile *profile, unsigned site, unsigned variable);
bool site_is_in_library(const CacheProfile *profile, unsigned site);

typedef struct {
    const ProfileUse *use; /* one of the copies */
    guint64 misses;        /* of them all, less cold and coherence misses */
} Suspect;

/* Suspect, the most misses first. */
GArray *suspects_at(const CacheProfile *profile, unsigned level);
