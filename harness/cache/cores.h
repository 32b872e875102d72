/* The data caches of one or more cores, which keep account of whose accesses miss and why. Each core has the first
 * levels to itself, and they are kept coherent. For one core the counts are those of hierarchy.h's default policy.
 *
 * Every access is booked to an account, and every account has an owner, by which evictions are told. Both are the
 * caller's to give a meaning: the profiler's accounts are pairs of a site and a variable, owned by the variable. */
#pragma once

#include "cache/access.h"
#include "cache/misses.h"
#include "platform/topology.h"

enum { MOST_CORES = 64, CORES_ADDRESS_BITS = 44, CORES_LEAST_ROOM = 512, TOUCH_MOST_BYTES = 255 };

typedef struct {
    Caches caches;
    unsigned private_levels; /* at least 1 */
    CoherenceProtocol protocol;
    bool tells_kinds; /* and evictions */
} CoresSettings;

typedef struct {
    guint64 address; /* below 2^CORES_ADDRESS_BITS, and not in the last megabyte */
    guint32 account;
    guint32 bytes; /* 1 to TOUCH_MOST_BYTES */
} Touch;

/* A touch that comes again and again, each time further on. */
typedef struct {
    Touch touch;
    gint64 stride;
} Stream;

static inline Touch stream_at(const Stream *stream, size_t turn)
{
    Touch touch = stream->touch;
    touch.address += turn * (guint64)stream->stride;
    return touch;
}

typedef struct Cores Cores;

/* An input error if a level's geometry is unknown, or too large to simulate here. */
Cores *cores_new(const CoresSettings *settings, GError **error);
void cores_free(Cores *cores);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cores, cores_free)

/* Accounts are numbered from 0. */
guint32 cores_open_account(Cores *cores, guint32 owner);

/* Core 0's accesses, for as long as cores_share has not been called: write up to `count`, which is at least
 * CORES_LEAST_ROOM, in the room, and then say how many there are. They are simulated on other threads. */
Touch *cores_room(Cores *cores, size_t *count);
void cores_run(Cores *cores, size_t count);

enum { CORES_MOST_STREAMS = CORES_LEAST_ROOM };

/* Likewise, `count` touches from streams that take turns. Only the streams go to the other threads. */
void cores_run_streams(Cores *cores, const Stream *streams, size_t stream_count, size_t count);

/* Any core's access. `label` comes back in a Sharing. */
void cores_share(Cores *cores, unsigned core, Touch touch, bool is_write, guint64 label);

/* Fills in a MissCounts for each level, given how many accesses the caller booked to the account. */
void cores_counts(Cores *cores, guint32 account, guint64 accesses, MissCounts *levels);

typedef struct {
    unsigned level;
    guint32 evictor, victim;   /* owners */
    guint64 misses, conflicts; /* the victim's, on lines that the evictor had put out */
} Eviction;

/* Of Eviction, for the caller to free. */
GArray *cores_evictions(Cores *cores);

/* The coherence misses of one account where another made the last write to the line. */
typedef struct {
    guint32 account, writer;
    guint64 true_misses, false_misses;
    guint64 cores; /* a bit for each that missed */
    guint64 lines;
    guint64 label, writer_label; /* of one such pair of accesses, falsely sharing if any were */
    unsigned core, writer_core;
} Sharing;

/* Of Sharing; NULL if cores_share was never called. */
const GArray *cores_sharings(const Cores *cores);

/* Since the first cores_share. */
CoherenceTraffic cores_traffic(const Cores *cores);
