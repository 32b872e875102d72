/* A stretch of one thread's recorded accesses in which one use is at work, and how that use walks its variable. */
#pragma once

#include "trace/cache_profile.h"

enum { SAMPLE_LEAST_RUNS = 3 }; /* that show an outer loop */

typedef struct {
    const ProfileUse *use;    /* the one that was asked for, or a copy of it */
    RecordedAccess *accesses; /* from the use's first access to its last; in STORAGE_OTHER the offset is the address */
    size_t count;
    guint32 *site_counts; /* how many of them each of the profile's sites made */
    guint32 busiest;      /* the most of those, less scalars and spills */
    bool *is_in_loop;     /* by site: it is hot here, or a copy of one that is */
    unsigned bytes;       /* of the use's widest access */

    /* An iteration ends with an access of the use. A run is iterations in a row that are `stride` apart. */
    GArray *iterations; /* size_t: the places of the use's accesses */
    GArray *runs;       /* size_t: the iteration with which each starts, and then the number of iterations */
    gint64 stride;      /* the commonest distance in bytes between the use's accesses */
    gint64 outer;       /* likewise between the runs' starts */
    bool is_regular;    /* most distances are the stride, and that is not 0 */
    bool is_scattered;  /* it is not regular, and is known to be one instruction and not several taking turns */
    gint64 step;        /* the stride as the source has it, before any unrolling */
    bool leaps;         /* most of its accesses are far from the one before, and leave the bytes between unused */
    bool is_crosswise;  /* it leaps, and each run uses the same lines as the one before; the runs need not be regular */
    int skew; /* then, in a triangle, 1 or -1: how many strides further on each run starts than the one before */
    bool changes_phase; /* elsewhere in the recording it uses bytes that its loops here leap over */
    bool is_dealt_out;  /* other threads use those bytes */
} Sample;

/* False if the recording has next to nothing of the use. */
bool sample_take(const CacheProfile *profile, const ProfileUse *use, Sample *sample);
bool sample_exists(const CacheProfile *profile, const ProfileUse *use); /* without taking it */
void sample_clear(Sample *sample);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sample, sample_clear)

static inline const RecordedAccess *sample_iteration(const Sample *sample, size_t iteration)
{
    return &sample->accesses[g_array_index(sample->iterations, size_t, iteration)];
}

static inline size_t sample_run_count(const Sample *sample)
{
    return sample->runs->len - 1;
}

/* The copies of the source's access in an iteration. */
static inline size_t sample_unrolling(const Sample *sample)
{
    return sample->is_regular ? (size_t)(sample->stride / sample->step) : 1;
}

/* Whether the site runs about as often as any, so that it is in an innermost loop. */
bool sample_is_hot(const Sample *sample, unsigned site);

/* The misses of these addresses in a cache that starts empty. */
guint64 replay_misses(const CacheLevel *cache, const guint64 *addresses, size_t count);
