/* A fully associative LRU cache that costs a few stores a use. Uses go in a log, in which each line's history points
 * to its last; the line to evict is that of the oldest entry that no later one has superseded. */
#pragma once

#include "runtime/cache_core.h"

#include <glib.h>
#include <string.h>

enum { STAMP_NEVER_HELD, STAMP_EVICTED, STAMP_FIRST };

typedef struct {
    guint32 stamp;   /* its place in the log, or one of the first two above */
    guint32 evictor; /* the caller's */
} LineHistory;

typedef struct {
    LineHistory **log;
    guint8 *is_superseded;
    size_t now, oldest, end; /* places in the log */
    size_t room;             /* lines that it can take before it must evict */
} Shadow;

Shadow shadow_make(size_t lines);
void shadow_clear(Shadow *shadow);

/* Makes room in the log, and returns for how many uses; that is at least SHADOW_LEAST_USES. */
enum { SHADOW_LEAST_USES = 1024 };
size_t shadow_reserve(Shadow *shadow);

CACHE_INLINE size_t shadow_next_current(const Shadow *shadow, size_t place)
{
    for (;; place += sizeof(guint64)) {
        guint64 flags;
        memcpy(&flags, shadow->is_superseded + place, sizeof flags);
        if (G_LIKELY(flags != G_MAXUINT64))
            return place + (unsigned)__builtin_ctzll(~flags) / 8;
    }
}

/* Returns the line's stamp from before, which is below STAMP_FIRST if it missed. */
CACHE_INLINE guint32 shadow_use(Shadow *shadow, LineHistory *line)
{
    const guint32 stamp = line->stamp;
    if (stamp >= STAMP_FIRST) {
        shadow->is_superseded[stamp] = G_MAXUINT8;
    } else if (G_UNLIKELY(shadow->room)) {
        shadow->room--;
    } else {
        const size_t oldest = shadow_next_current(shadow, shadow->oldest);
        shadow->log[oldest]->stamp = STAMP_EVICTED;
        shadow->oldest = oldest + 1;
    }
    line->stamp = (guint32)shadow->now;
    shadow->log[shadow->now++] = line;
    return stamp;
}
