#include "cache/shadow.h"

#include <string.h>

/* A longer log is compacted less often, and a shorter one stays in the host's caches. */
enum { LOG_PER_LINE = 3, LOG_EXTRA = 16 * SHADOW_MOST_USES };

Shadow shadow_make(size_t lines, guint64 all_lines)
{
    const size_t end = MIN(LOG_PER_LINE * lines, G_MAXINT32 / 4 * 3) + LOG_EXTRA;
    return (Shadow){.histories = line_table_make(all_lines, sizeof(LineHistory)),
                    .log = sparse_new(end * sizeof(LineHistory *)),
                    .is_superseded = sparse_new(end + sizeof(guint64)),
                    .base = SHADOW_HIT,
                    .end = (guint32)end,
                    .room = (guint32)lines};
}

void shadow_clear(Shadow *shadow)
{
    line_table_clear(&shadow->histories);
    sparse_free(shadow->log, shadow->end * sizeof(LineHistory *));
    sparse_free(shadow->is_superseded, shadow->end + sizeof(guint64));
    *shadow = (Shadow){0};
}

/* Before the stamps run out, they all become one that is older than any to come. */
static void restart_stamps(Shadow *shadow)
{
    for (unsigned i = 0; i < shadow->histories.used->len; i++) {
        LineHistory *leaf = shadow->histories.used->pdata[i];
        for (size_t line = 0; line < (size_t)1 << LINE_TABLE_LEAF_BITS; line++)
            if (leaf[line].stamp)
                leaf[line].stamp = SHADOW_MISSED;
    }
    shadow->base = SHADOW_HIT;
}

void shadow_compact(Shadow *shadow)
{
    shadow->base += shadow->now;
    if (shadow->base > G_MAXUINT32 - shadow->end)
        restart_stamps(shadow);
    guint32 kept = 0;
    LineHistory **log = shadow->log;
    memset(shadow->is_superseded + shadow->now, G_MAXUINT8, sizeof(guint64));
    for (size_t place = shadow->oldest, now = shadow->now; place < now; place += sizeof(guint64))
        for (guint64 current = shadow_current_at(shadow->is_superseded + place); current; current &= current - 1)
            log[kept++] = log[place + (unsigned)__builtin_ctzll(current) / 8];
    for (guint32 place = 0, base = shadow->base; place < kept; place++)
        log[place]->stamp = base + place;
    memset(shadow->is_superseded, 0, shadow->now + sizeof(guint64));
    shadow->oldest = 0;
    shadow->now = kept;
}
