/* The patterns of a profile's recording, at its first level of cache. They take up to a second to find, so
 * they are for when they are asked for. Counts are of the recorded accesses, not of the whole run.
 *
 * For one set's contents over time, and for each access's outcome, see outcomes.h. */
#pragma once

#include "table/table.h"
#include "trace/cache_profile.h"
#include "trace/patterns/strides.h"
#include "trace/patterns/teiresias.h"

enum { REUSE_BINS = 33, SET_REUSE_BINS = 65, STRIDE_SHOWN_ACCESSES = 256 };

typedef struct {
    guint64 accesses;
    guint64 first_uses;                /* of a line in a window, which have no distance */
    guint64 reuse[REUSE_BINS];         /* bin 0 is distance 0, and bin b from 2^(b-1) up to 2^b - 1 lines */
    guint64 set_reuse[SET_REUSE_BINS]; /* by distance; the last also has all beyond it */
} ReuseHistogram;

/* The miss-ratio curve: of a fully associative cache of 2^bin lines. First uses count as misses, so unless the whole
 * run was recorded it is too high by up to their share. */
double reuse_miss_ratio(const ReuseHistogram *histogram, unsigned bin);

/* How many bins there are up to the last that is not empty. */
unsigned reuse_bins_used(const ReuseHistogram *histogram);

/* All the runs of one site over one variable at one distance other than 0. */
typedef struct {
    Stride longest;
    guint64 runs, accesses, misses;
    gint64 outer_distance; /* the commonest from one run's start to the next's, if there are several */
    /* Whether each of the longest run's first accesses missed; up to longest.count of them. */
    bool missed[STRIDE_SHOWN_ACCESSES];
} StridePattern;

typedef struct {
    unsigned variable, site;
    guint64 address;
    guint32 offset; /* in the variable's block */
    unsigned place; /* how many accesses after the group's first it comes */
} GroupMember;

/* Addresses that are used together again and again, and lie in more than one line. */
typedef struct {
    GroupMember members[MOTIF_MOST_SYMBOLS];
    unsigned member_count;
    unsigned lines, packed_lines; /* that they lie in, and that they would fill side by side */
    guint64 occurrences;          /* in the stretch that was searched */
} AddressGroup;

/* The misses of one site on one variable, other than first uses. */
typedef struct {
    unsigned site, variable;
    guint64 misses;
    guint32 least, median, most; /* push-back distances: accesses from the line's eviction to the miss */
    /* The access that most often evicted the line. The miss would have to move to just before it to hit. */
    unsigned evictor_site, evictor_variable;
} PushBack;

typedef struct {
    ReuseHistogram total;
    ReuseHistogram *variables; /* one for each of the profile's */
    GArray *strides;           /* StridePattern, the most misses first */
    GArray *groups;            /* AddressGroup, by the uses of a line that packing would spare; a few dozen at most */
    GArray *push_backs;        /* PushBack, the most misses first */
} Patterns;

/* Empty if nothing was recorded. */
Patterns *patterns_find(const CacheProfile *profile);
void patterns_free(Patterns *patterns);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Patterns, patterns_free)

typedef enum {
    PATTERN_STRIDES,
    PATTERN_GROUPS,
    PATTERN_REUSE,
    PATTERN_SET_REUSE,
    PATTERN_MISS_RATIO,
    PATTERN_PUSH_BACK,
    PATTERN_TABLES,
} PatternTable;

/* "set-reuse", as its file is called without .csv. */
const char *pattern_table_name(PatternTable which);

/* docs/advice.md has the columns. */
Table *pattern_table(const Patterns *patterns, const CacheProfile *profile, PatternTable which);
