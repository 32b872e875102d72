/* Where speculative store bypass is off, as on many virtual machines, a load waits until the addresses of all earlier
 * stores are known. So the work is split into passes, and they load a few entries ahead. */
#include "cache/shadow.h"

#include <string.h>

/* A longer log is compacted less often, and a shorter one stays in the host's caches. */
enum { LOG_PER_LINE = 3, LOG_EXTRA = 16 * SHADOW_MOST_USES, GROUP = 4 };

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

/* The low bit of a byte for each of eight entries that is not superseded. */
static inline guint64 current_at(const guint8 *is_superseded, size_t place)
{
    guint64 flags;
    memcpy(&flags, is_superseded + place, sizeof flags);
    return ~flags & G_MAXUINT64 / G_MAXUINT8;
}

static inline size_t next_current(const guint8 *is_superseded, size_t place)
{
    while (G_UNLIKELY(!current_at(is_superseded, place)))
        place += sizeof(guint64);
    return place + (unsigned)__builtin_ctzll(current_at(is_superseded, place)) / 8;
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
        for (guint64 current = current_at(shadow->is_superseded, place); current; current &= current - 1)
            log[kept++] = log[place + (unsigned)__builtin_ctzll(current) / 8];
    for (guint32 place = 0, base = shadow->base; place < kept; place++)
        log[place]->stamp = base + place;
    memset(shadow->is_superseded, 0, shadow->now + sizeof(guint64));
    shadow->oldest = 0;
    shadow->now = kept;
}

static inline void restamp(LineHistory *line, guint32 stamp, guint32 *before)
{
    *before = line->stamp;
    line->stamp = stamp;
}

/* The log's state, by stamps, in a form that stays in registers. */
typedef struct {
    guint8 *is_superseded;
    size_t base, oldest, room;
} Front;

static inline void judge(Front *front, size_t before, guint32 *outcome)
{
    if (before >= front->oldest) {
        front->is_superseded[before - front->base] = G_MAXUINT8;
        return;
    }
    *outcome = before ? SHADOW_MISSED : SHADOW_NEVER_HELD;
    if (G_UNLIKELY(front->room))
        front->room--;
    else if (!front->is_superseded[front->oldest - front->base]) /* a branch is quicker than waiting for a search */
        front->oldest++;
    else
        front->oldest = front->base + next_current(front->is_superseded, front->oldest - front->base) + 1;
}

void shadow_use(Shadow *shadow, size_t count, guint32 *outcomes)
{
    LineHistory *const *lines = shadow->log + shadow->now;
    const size_t grouped = count - count % GROUP;
    guint32 stamp = shadow->base + shadow->now;
    for (size_t i = 0; i < grouped; i += GROUP, stamp += GROUP) {
        LineHistory *a = lines[i], *b = lines[i + 1], *c = lines[i + 2], *d = lines[i + 3];
        restamp(a, stamp, &outcomes[i]);
        restamp(b, stamp + 1, &outcomes[i + 1]);
        restamp(c, stamp + 2, &outcomes[i + 2]);
        restamp(d, stamp + 3, &outcomes[i + 3]);
    }
    for (size_t i = grouped; i < count; i++)
        restamp(lines[i], stamp++, &outcomes[i]);

    Front front = {shadow->is_superseded, shadow->base, shadow->base + shadow->oldest, shadow->room};
    for (size_t i = 0; i < grouped; i += GROUP) {
        const guint32 a = outcomes[i], b = outcomes[i + 1], c = outcomes[i + 2], d = outcomes[i + 3];
        judge(&front, a, &outcomes[i]);
        judge(&front, b, &outcomes[i + 1]);
        judge(&front, c, &outcomes[i + 2]);
        judge(&front, d, &outcomes[i + 3]);
    }
    for (size_t i = grouped; i < count; i++)
        judge(&front, outcomes[i], &outcomes[i]);
    shadow->oldest = (guint32)(front.oldest - front.base);
    shadow->room = (guint32)front.room;
    shadow->now += (guint32)count;
}
