/* A fully associative LRU cache that costs a few stores a use. Uses go in a log, and each line's history has the stamp
 * of its last. The lines that it holds are those of the entries from `oldest` on that no later one has superseded. */
#pragma once

#include "cache/line_table.h"

enum { SHADOW_MOST_USES = 512 }; /* at a time */

typedef enum { SHADOW_NEVER_HELD, SHADOW_MISSED, SHADOW_HIT } ShadowOutcome;

typedef struct {
    guint32 stamp;   /* 0 if it was never used */
    guint32 evictor; /* the caller's */
} LineHistory;

typedef struct {
    LineTable histories;
    LineHistory **log;
    guint8 *is_superseded;
    guint32 base;             /* the stamp of the log's first place */
    guint32 now, oldest, end; /* places in the log */
    guint32 room;             /* lines that it can take before it must evict */
} Shadow;

/* It holds `lines` of the `all_lines` that there are. */
Shadow shadow_make(size_t lines, guint64 all_lines);
void shadow_clear(Shadow *shadow);

static inline LineHistory *shadow_history(const Shadow *shadow, guint64 line)
{
    return line_table_at(&shadow->histories, line, sizeof(LineHistory));
}

void shadow_compact(Shadow *shadow);

/* The shadow during a series of uses, in a form that stays in registers. */
typedef struct {
    Shadow *shadow;
    LineHistory **log;
    guint8 *is_superseded;
    gint64 base, now, oldest;
} ShadowPen;

/* Good for SHADOW_MOST_USES, and must be put down before the shadow is used in any other way. */
static inline ShadowPen shadow_take_up(Shadow *shadow)
{
    if (G_UNLIKELY(shadow->end - shadow->now < SHADOW_MOST_USES))
        shadow_compact(shadow);
    return (ShadowPen){shadow, shadow->log, shadow->is_superseded, shadow->base, shadow->now, shadow->oldest};
}

static inline void shadow_put_down(const ShadowPen *pen)
{
    pen->shadow->now = (guint32)pen->now;
    pen->shadow->oldest = (guint32)pen->oldest;
}

/* The low bit of a byte for each of eight entries that is not superseded. */
static inline guint64 shadow_current_at(const guint8 *is_superseded)
{
    guint64 flags;
    __builtin_memcpy(&flags, is_superseded, sizeof flags);
    return ~flags & G_MAXUINT64 / G_MAXUINT8;
}

static inline ShadowOutcome shadow_use(ShadowPen *pen, LineHistory *line)
{
    const guint32 stamp = line->stamp;
    const gint64 place = stamp - pen->base;
    line->stamp = (guint32)(pen->base + pen->now);
    pen->log[pen->now++] = line;
    if (place >= pen->oldest) {
        pen->is_superseded[place] = G_MAXUINT8;
        return SHADOW_HIT;
    }
    if (G_UNLIKELY(pen->shadow->room)) {
        pen->shadow->room--;
    } else if (!pen->is_superseded[pen->oldest]) { /* a branch is quicker than waiting for a search */
        pen->oldest++;
    } else {
        while (G_UNLIKELY(!shadow_current_at(pen->is_superseded + pen->oldest)))
            pen->oldest += (gint64)sizeof(guint64);
        pen->oldest += (unsigned)__builtin_ctzll(shadow_current_at(pen->is_superseded + pen->oldest)) / 8 + 1;
    }
    return stamp ? SHADOW_MISSED : SHADOW_NEVER_HELD;
}

static inline ShadowOutcome shadow_use_one(Shadow *shadow, LineHistory *line)
{
    ShadowPen pen = shadow_take_up(shadow);
    const ShadowOutcome outcome = shadow_use(&pen, line);
    shadow_put_down(&pen);
    return outcome;
}
