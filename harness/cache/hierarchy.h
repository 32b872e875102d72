/* Levels of LRU caches, and why each one misses. Memory follows the caches' sizes and the footprint of the accesses,
 * never their number.
 *
 * An access that spans lines uses them all, and counts as one access and at most one miss. On a miss the whole access
 * goes to the next level. Levels neither include nor exclude each other. Fetches have a first level of their own, and
 * share the others. With the default write policy, that is Cachegrind's model. */
#pragma once

#include "cache/access.h"
#include "platform/topology.h"

typedef enum {
    WRITE_AS_READ, /* a write allocates, and goes further only if it misses */
    WRITE_BACK,
    WRITE_THROUGH,
    WRITE_BACK_NO_ALLOCATE,
    WRITE_THROUGH_NO_ALLOCATE,
} WritePolicy;

typedef struct {
    Caches caches; /* fetches are ignored if there is no instruction cache */
    WritePolicy policies[MAX_CACHE_LEVELS];
    bool tells_kinds; /* of misses, which takes a fully associative shadow of each level */
} HierarchySettings;

/* Reads --write: "through,back" names a policy for each of the settings' levels, and one name stands for all. */
bool hierarchy_parse_policies(const char *text, HierarchySettings *settings, GError **error);

typedef struct Hierarchy Hierarchy;

/* An input error if a level's geometry is unknown, or too large to simulate here. */
Hierarchy *hierarchy_new(const HierarchySettings *settings, GError **error);
void hierarchy_free(Hierarchy *hierarchy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Hierarchy, hierarchy_free)

/* Fastest with a few hundred accesses or more at a time. */
void hierarchy_run(Hierarchy *hierarchy, const MemoryAccess *accesses, size_t count);

typedef struct {
    guint64 accesses, misses;
    guint64 cold;                 /* the level never held the line */
    guint64 capacity;             /* a fully associative cache of its size would have missed too */
    guint64 conflict;             /* the rest. All three are 0 unless tells_kinds */
    guint64 writes, write_misses; /* among the accesses and misses */
    guint64 writes_out;           /* dirty lines evicted, and writes passed on by policy */
} LevelCounts;

/* So far. Level 0 is the first. Lines that are still dirty have not been written out. */
LevelCounts hierarchy_data_counts(const Hierarchy *hierarchy, unsigned level);
LevelCounts hierarchy_fetch_counts(const Hierarchy *hierarchy, unsigned level);
