#include "cache/hierarchy.h"

#include "base/units.h"
#include "cache/level.h"
#include "platform/memory.h"

#include <sys/mman.h>

enum { LEAST_LINE_BYTES = 4, HUGE_PAGES_LIMIT_BYTES = 32 << 20 };

struct Hierarchy {
    Level instruction; /* no ways if there is none */
    unsigned level_count;
    Level levels[];
};

static const char *const POLICY_NAMES[] = {
    [WRITE_AS_READ] = "as-read",
    [WRITE_BACK] = "back",
    [WRITE_THROUGH] = "through",
    [WRITE_BACK_NO_ALLOCATE] = "back-no-allocate",
    [WRITE_THROUGH_NO_ALLOCATE] = "through-no-allocate",
    NULL,
};

bool hierarchy_parse_policies(const char *text, HierarchySettings *settings, GError **error)
{
    g_auto(GStrv) names = g_strsplit(text, ",", -1);
    const unsigned count = g_strv_length(names), levels = settings->caches.levels;
    if (count != 1 && count != levels)
        return fail_input(error, "--write names %u policies for %u level%s; give one for all, or one for each", count,
                          levels, levels == 1 ? "" : "s");
    for (unsigned i = 0; i < levels; i++) {
        const char *name = g_strstrip(names[count == 1 ? 0 : i]);
        WritePolicy policy = WRITE_AS_READ;
        while (POLICY_NAMES[policy] && g_ascii_strcasecmp(name, POLICY_NAMES[policy]) != 0)
            policy++;
        if (!POLICY_NAMES[policy])
            return fail_input(error,
                              "--write: no policy '%s'; choose as-read, back, through, back-no-allocate or "
                              "through-no-allocate",
                              name);
        settings->policies[i] = policy;
    }
    return true;
}

/* A mapping, so that the sets that are never used cost nothing. Huge pages are faster, but give that up. */
static bool map_cache(Cache *cache, guint32 sets, guint32 ways, const char *name, size_t *room_bytes, GError **error)
{
    const size_t bytes = cache_memory_bytes(sets, ways);
    void *memory = bytes <= *room_bytes ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                                        : MAP_FAILED;
    if (memory == MAP_FAILED) {
        g_autofree char *needed = units_bytes((double)bytes), *room = units_bytes((double)*room_bytes);
        return fail_input(error, "simulating %s takes another %s of memory, and %s is free; give a smaller --cache",
                          name, needed, room);
    }
    if (bytes <= HUGE_PAGES_LIMIT_BYTES)
        madvise(memory, bytes, MADV_HUGEPAGE);
    *room_bytes -= bytes;
    *cache = cache_make(sets, ways, memory);
    return true;
}

static bool level_open(Level *level, const CacheLevel *shape, const char *name, size_t *room_bytes, GError **error)
{
    if (shape->ways == 0 || shape->line_bytes == 0)
        return fail_input(error,
                          "the %s of %s is unknown; give --cache size:ways:line for each level, with 'full' as "
                          "the ways of a fully associative one",
                          shape->ways ? "line size" : "associativity", name);
    if (shape->line_bytes < LEAST_LINE_BYTES || shape->line_bytes & (shape->line_bytes - 1))
        return fail_input(error, "%s has lines of %u bytes; give --cache a power of two from %d", name,
                          shape->line_bytes, LEAST_LINE_BYTES);
    const size_t sets = shape->bytes / shape->line_bytes / shape->ways, lines = sets * shape->ways;
    if (lines == 0 || lines > CACHE_MAX_LINES)
        return fail_input(error, "%s has %zu lines; give a --cache of 1 to 2^30 lines a level", name, lines);
    level->line_bits = (unsigned)__builtin_ctz(shape->line_bytes);
    level->last_line = CACHE_NO_LINE;
    return map_cache(&level->cache, (guint32)sets, shape->ways, name, room_bytes, error) &&
           (!level->tells_kinds || sets == 1 || map_cache(&level->shadow, 1, (guint32)lines, name, room_bytes, error));
}

Hierarchy *hierarchy_new(const HierarchySettings *settings, GError **error)
{
    const Caches *caches = &settings->caches;
    if (caches->levels == 0) {
        fail_input(error, "this machine does not tell its caches; give them, as in --cache 48K:12:64,1M:16:64");
        return NULL;
    }
    g_autoptr(Hierarchy) hierarchy = g_malloc0(sizeof(Hierarchy) + caches->levels * sizeof(Level));
    hierarchy->level_count = caches->levels;
    size_t room_bytes = memory_available_bytes();
    for (unsigned i = 0; i < caches->levels; i++) {
        Level *level = &hierarchy->levels[i];
        level->policy = settings->policies[i];
        level->tells_kinds = settings->tells_kinds;
        level->next = i + 1 < caches->levels ? level + 1 : NULL;
        g_autofree char *name = g_strdup_printf("L%u", i + 1);
        if (!level_open(level, &caches->data[i], name, &room_bytes, error))
            return NULL;
    }
    hierarchy->instruction.tells_kinds = settings->tells_kinds;
    hierarchy->instruction.next = hierarchy->levels[0].next;
    if (caches->instruction.bytes &&
        !level_open(&hierarchy->instruction, &caches->instruction, "L1I", &room_bytes, error))
        return NULL;
    return g_steal_pointer(&hierarchy);
}

static void unmap_cache(const Cache *cache)
{
    if (cache->sets)
        munmap(cache->sets, cache_memory_bytes(cache->set_count, cache->ways));
}

static void level_close(Level *level)
{
    unmap_cache(&level->cache);
    unmap_cache(&level->shadow);
    line_map_clear(&level->held);
}

void hierarchy_free(Hierarchy *hierarchy)
{
    if (!hierarchy)
        return;
    level_close(&hierarchy->instruction);
    for (unsigned i = 0; i < hierarchy->level_count; i++)
        level_close(&hierarchy->levels[i]);
    g_free(hierarchy);
}

void hierarchy_run(Hierarchy *hierarchy, const MemoryAccess *accesses, size_t count)
{
    level_run_first(&hierarchy->levels[0], &hierarchy->instruction, accesses, count);
}

static void add_counts(LevelCounts *counts, const Level *level, AccessType type)
{
    const guint64 *kinds = level->misses[type];
    counts->accesses += level->accesses[type];
    counts->misses += kinds[MISS_COLD] + kinds[MISS_CAPACITY] + kinds[MISS_CONFLICT];
    if (level->tells_kinds) {
        counts->cold += kinds[MISS_COLD];
        counts->capacity += kinds[MISS_CAPACITY];
        counts->conflict += kinds[MISS_CONFLICT];
    }
}

LevelCounts hierarchy_data_counts(const Hierarchy *hierarchy, unsigned level)
{
    const Level *data = &hierarchy->levels[level];
    LevelCounts counts = {.writes_out = data->writes_out};
    add_counts(&counts, data, ACCESS_WRITE);
    counts.writes = counts.accesses;
    counts.write_misses = counts.misses;
    add_counts(&counts, data, ACCESS_READ);
    add_counts(&counts, data, ACCESS_MODIFY);
    return counts;
}

LevelCounts hierarchy_fetch_counts(const Hierarchy *hierarchy, unsigned level)
{
    LevelCounts counts = {0};
    add_counts(&counts, level ? &hierarchy->levels[level] : &hierarchy->instruction, ACCESS_FETCH);
    return counts;
}
