#include "cache/shadow.h"

#include "cache/line_table.h"

/* A longer log is compacted less often, and a shorter one stays in the host's caches. */
enum { LOG_PER_LINE = 3, LOG_EXTRA = 8 * SHADOW_LEAST_USES };

Shadow shadow_make(size_t lines)
{
    const size_t end = LOG_PER_LINE * lines + LOG_EXTRA;
    return (Shadow){.log = sparse_new(end * sizeof(LineHistory *)),
                    .is_superseded = sparse_new(end + sizeof(guint64)),
                    .now = STAMP_FIRST,
                    .oldest = STAMP_FIRST,
                    .end = end,
                    .room = lines};
}

void shadow_clear(Shadow *shadow)
{
    sparse_free(shadow->log, shadow->end * sizeof(LineHistory *));
    sparse_free(shadow->is_superseded, shadow->end + sizeof(guint64));
    *shadow = (Shadow){0};
}

size_t shadow_reserve(Shadow *shadow)
{
    if (shadow->end - shadow->now >= SHADOW_LEAST_USES)
        return shadow->end - shadow->now;
    size_t kept = STAMP_FIRST;
    for (size_t place = shadow->oldest; (place = shadow_next_current(shadow, place)) < shadow->now; place++) {
        shadow->log[kept] = shadow->log[place];
        shadow->log[kept]->stamp = (guint32)kept;
        kept++;
    }
    memset(shadow->is_superseded, 0, shadow->now);
    shadow->oldest = STAMP_FIRST;
    shadow->now = kept;
    return shadow->end - kept;
}
