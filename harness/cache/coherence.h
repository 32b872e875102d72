/* The directory that keeps private caches coherent, and tells true sharing from false. Private to cores.c.
 *
 * Its unit is the first level's line. An invalidated line keeps its place in a cache, so that a miss counts as one of
 * coherence only if it would otherwise have hit. */
#pragma once

#include "cache/bank.h"

typedef struct Directory Directory;

/* `banks` has each core's private levels, or NULL, and must outlive it. What core 0 holds is taken to be modified. */
Directory *directory_new(Bank *const *banks, unsigned private_levels, CoherenceProtocol protocol);
void directory_free(Directory *directory);

/* Takes an access through the core's private levels, and tells whether it missed them all. */
bool directory_serve(Directory *directory, unsigned core, Touch touch, bool is_write, guint64 label);

const GArray *directory_sharings(const Directory *directory);
CoherenceTraffic directory_traffic(const Directory *directory);
