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
    guint32 deferred;
} Shadow;

/* It holds `lines` of the `all_lines` that there are. */
Shadow shadow_make(size_t lines, guint64 all_lines);
void shadow_clear(Shadow *shadow);

static inline LineHistory *shadow_history(const Shadow *shadow, guint64 line)
{
    return line_table_at(&shadow->histories, line, sizeof(LineHistory));
}

void shadow_compact(Shadow *shadow);

/* Where the caller lists the histories of the next lines to use. They stay there until the next call. */
static inline LineHistory **shadow_next(Shadow *shadow)
{
    if (G_UNLIKELY(shadow->end - shadow->now < SHADOW_MOST_USES))
        shadow_compact(shadow);
    return shadow->log + shadow->now;
}

/* Uses the first `count` of those. Each outcome is a ShadowOutcome, or more than SHADOW_HIT for a hit. */
void shadow_use(Shadow *shadow, size_t count, guint32 *outcomes);

/* Makes the uses that were put off. Call it before shadow_next. */
static inline void shadow_catch_up(Shadow *shadow)
{
    guint32 outcomes[SHADOW_MOST_USES];
    if (shadow->deferred)
        shadow_use(shadow, shadow->deferred, outcomes);
    shadow->deferred = 0;
}

/* A use whose outcome does not matter. */
static inline void shadow_defer(Shadow *shadow, LineHistory *history)
{
    shadow_next(shadow)[shadow->deferred++] = history;
    if (shadow->deferred == SHADOW_MOST_USES)
        shadow_catch_up(shadow);
}
