#include "cache/line_map.h"

#include "runtime/cache_core.h"

#include <string.h>
#include <sys/mman.h>

enum { FIRST_CAPACITY_BITS = 8, HUGE_PAGE_BYTES = 2 << 20 };

void line_map_clear(LineMap *map)
{
    g_aligned_free(map->entries);
    *map = (LineMap){0};
}

/* One multiplication alone would crowd the lines of some strides together. */
static size_t home(const LineMap *map, guint64 key)
{
    const guint64 mixed = key * CACHE_GOLDEN;
    return (mixed ^ mixed >> 32) * CACHE_GOLDEN >> map->shift;
}

static LineEntry *find(const LineMap *map, guint64 key)
{
    size_t at = home(map, key);
    while (map->entries[at].key && map->entries[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->entries[at];
}

static void grow(LineMap *map)
{
    LineMap old = *map;
    map->shift = old.capacity ? old.shift - 1 : 64 - FIRST_CAPACITY_BITS;
    map->capacity = (size_t)1 << (64 - map->shift);
    const size_t bytes = map->capacity * sizeof(LineEntry);
    map->entries = g_aligned_alloc(1, bytes, MIN(bytes, HUGE_PAGE_BYTES));
    if (bytes >= HUGE_PAGE_BYTES)
        madvise(map->entries, bytes, MADV_HUGEPAGE);
    memset(map->entries, 0, bytes);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *find(map, old.entries[i].key) = old.entries[i];
    line_map_clear(&old);
}

guint64 *line_map_at(LineMap *map, guint64 line)
{
    if (3 * map->count >= 2 * map->capacity)
        grow(map);
    LineEntry *entry = find(map, line + 1);
    map->count += !entry->key;
    entry->key = line + 1;
    return &entry->value;
}

void line_map_prefetch(const LineMap *map, guint64 line)
{
    __builtin_prefetch(&map->entries[home(map, line + 1)]);
}
