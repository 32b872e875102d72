/* What a simulation of several cores counts. */
#pragma once

#include <glib.h>

/* An access that spans lines counts once. The four kinds add up to the misses, or are all 0 if they were not told. */
typedef struct {
    guint64 accesses, misses;
    guint64 cold;      /* the cache never held the line */
    guint64 capacity;  /* a fully associative cache of its size would have missed too */
    guint64 conflict;  /* such a cache would have hit */
    guint64 coherence; /* the line was there, but another core had written to it */
} MissCounts;

static inline void miss_counts_add(MissCounts *sum, const MissCounts *more)
{
    sum->accesses += more->accesses;
    sum->misses += more->misses;
    sum->cold += more->cold;
    sum->capacity += more->capacity;
    sum->conflict += more->conflict;
    sum->coherence += more->coherence;
}

typedef enum { COHERENCE_MESI, COHERENCE_MSI, COHERENCE_MOESI } CoherenceProtocol;

/* The protocols miss alike, and differ in this. */
typedef struct {
    guint64 invalidations; /* copies that a write took from other cores */
    guint64 upgrades;      /* writes to a line at hand that had to be announced first */
    guint64 transfers;     /* modified lines that one core supplied to another */
    guint64 write_backs;   /* of modified lines, because another core asked for them */
} CoherenceTraffic;
