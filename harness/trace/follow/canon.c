#include "trace/follow/canon.h"

#include "cache/cores.h"

/* The canonical space, in sixteenths. */
#define PART (G_GUINT64_CONSTANT(1) << (CORES_ADDRESS_BITS - 4))
#define IMAGE_START G_GUINT64_CONSTANT(0x400000)
#define HEAP_START PART
#define ARENAS_START (2 * PART)
#define STRAYS_START (3 * PART)
#define MAPPINGS_START (4 * PART)
#define MAPPINGS_END (14 * PART)
#define STACKS_END (15 * PART)

/* Like real ones, stacks are not a power of two apart. */
#define STACK_SPACING (PART / MOST_CORES - MEMORY_PAGE_BYTES)

/* The C library maps blocks from this size on their own, and aligns a thread's arena to its size. */
enum { MAPPED_BLOCK_BYTES = 128 << 10, ARENA_BITS = 26 };

/* Strides at which it pays to look at all the pages in between, once. */
enum { SHORTEST_LEAP = MEMORY_PAGE_BYTES / 4, LONGEST_LEAP = 16 * MEMORY_PAGE_BYTES };

typedef struct {
    guint64 start, end, shift;
    guint64 owner; /* the start of the block or stack that it is for */
} Region;

typedef struct {
    guint64 start, end;
} Span;

static guint64 page_start(guint64 address)
{
    return address >> PAGE_BITS << PAGE_BITS;
}

static guint64 page_end(guint64 address)
{
    return page_start(address + MEMORY_PAGE_BYTES - 1);
}

/* Regions that overlap are equal. */
static int compare_regions(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    const Region *left = a, *right = b;
    return (left->start >= right->end) - (left->end <= right->start);
}

Canon *canon_new(void)
{
    Canon *canon = g_new0(Canon, 1);
    canon->map = memory_map_new();
    canon->regions = g_tree_new_full(compare_regions, NULL, g_free, NULL);
    canon->mappings = g_array_new(false, false, sizeof(Span));
    canon->generation = 1;
    canon->nowhere = (MemoryPage){.number = G_MAXUINT64, .cells = &canon->nowhere.whole, .cell_bits = PAGE_BITS};
    for (size_t i = 0; i < CANON_RECENT_PAGES; i++)
        canon->recent[i] = &canon->nowhere;
    return canon;
}

void canon_free(Canon *canon)
{
    if (!canon)
        return;
    memory_map_free(canon->map);
    g_tree_unref(canon->regions);
    g_array_unref(canon->mappings);
    line_map_clear(&canon->arenas);
    line_map_clear(&canon->strays);
    g_free(canon);
}

static const Region *region_at(const Canon *canon, guint64 start, guint64 end)
{
    return g_tree_lookup(canon->regions, &(Region){.start = start, .end = end});
}

/* When the generations run out, pages are no longer trusted to remember their shifts. */
static void forget_pages(Canon *canon, guint64 start, guint64 end)
{
    const guint64 count = MIN((end - start) >> PAGE_BITS, CANON_RECENT_PAGES);
    for (guint64 i = 0; i < count; i++)
        canon->recent[((start >> PAGE_BITS) + i) % CANON_RECENT_PAGES] = &canon->nowhere;
    canon->region_changes++;
    if (canon->generation < G_MAXUINT16)
        canon->generation++;
}

static void remove_region(Canon *canon, const Region *region)
{
    for (unsigned i = 0; i < canon->mappings->len; i++)
        if (g_array_index(canon->mappings, Span, i).start == region->start + region->shift)
            g_array_remove_index(canon->mappings, i);
    forget_pages(canon, region->start, region->end);
    g_tree_remove(canon->regions, region);
}

static void add_region(Canon *canon, guint64 start, guint64 end, guint64 place)
{
    Region *region = g_new(Region, 1);
    *region = (Region){page_start(start), page_end(end), place - page_start(start), start};
    for (const Region *old; (old = region_at(canon, region->start, region->end));)
        remove_region(canon, old);
    forget_pages(canon, region->start, region->end);
    g_tree_insert(canon->regions, region, region);
}

void canon_add_image(Canon *canon, guint64 start, guint64 end)
{
    add_region(canon, start, end, IMAGE_START);
}

void canon_add_heap(Canon *canon, guint64 start, guint64 mapped)
{
    start = page_end(start);
    const guint64 room = mapped > start ? (mapped - start) / 2 : PART;
    add_region(canon, start, start + CLAMP(room, MEMORY_PAGE_BYTES, PART), HEAP_START);
}

static bool is_placed(const Canon *canon, guint64 start, guint64 end)
{
    const Region *region = region_at(canon, start, start + 1);
    return region && end <= region->end;
}

void canon_add_stack(Canon *canon, guint64 start, guint64 end, unsigned core)
{
    const guint64 bytes = page_end(end) - page_start(start);
    if (start < end && bytes <= STACK_SPACING && !is_placed(canon, start, end))
        add_region(canon, start, end, STACKS_END - core * STACK_SPACING - bytes);
}

/* The highest gap that fits, as the system chooses. */
static void add_mapping(Canon *canon, guint64 start, guint64 end)
{
    const guint64 bytes = page_end(end) - page_start(start);
    guint64 top = MAPPINGS_END;
    unsigned i = 0;
    for (; i < canon->mappings->len && top - g_array_index(canon->mappings, Span, i).end < bytes; i++)
        top = g_array_index(canon->mappings, Span, i).start;
    if (top - MAPPINGS_START < bytes)
        return;
    g_array_insert_vals(canon->mappings, i, &(Span){top - bytes, top}, 1);
    add_region(canon, start, end, top - bytes);
}

void canon_add_block(Canon *canon, guint64 start, guint64 bytes, bool is_mapping)
{
    if (start + bytes <= start || is_placed(canon, start, start + bytes))
        return;
    guint64 *arena = line_map_at(&canon->arenas, start >> ARENA_BITS);
    if (is_mapping || (!*arena && bytes >= MAPPED_BLOCK_BYTES)) {
        add_mapping(canon, start, start + bytes);
    } else if (!*arena) {
        *arena = ARENAS_START + (++canon->arena_count << ARENA_BITS) % PART;
        forget_pages(canon, start >> ARENA_BITS << ARENA_BITS, ((start >> ARENA_BITS) + 1) << ARENA_BITS);
    }
}

void canon_remove(Canon *canon, guint64 start)
{
    const Region *region = region_at(canon, start, start + 1);
    if (region && region->owner == start)
        remove_region(canon, region);
}

static guint64 shift_of(Canon *canon, guint64 start)
{
    const Region *region = region_at(canon, start, start + 1);
    if (region)
        return region->shift;
    const guint64 arena = *line_map_at(&canon->arenas, start >> ARENA_BITS);
    if (arena)
        return arena - (start >> ARENA_BITS << ARENA_BITS);
    guint64 *place = line_map_at(&canon->strays, start >> PAGE_BITS);
    if (!*place)
        *place = STRAYS_START + (canon->strays.count << PAGE_BITS) % PART;
    return *place - start;
}

const MemoryPage *canon_fetch(Canon *canon, guint64 address)
{
    MemoryPage *page = memory_map_page(canon->map, address);
    if (page->generation != canon->generation || canon->generation == G_MAXUINT16)
        page->shift = shift_of(canon, page_start(address));
    page->generation = canon->generation;
    return canon->recent[page->number % CANON_RECENT_PAGES] = page;
}

static size_t walk_alike(Canon *canon, const MemoryPage *first, guint64 model, guint64 address, gint64 stride,
                         size_t count)
{
    const guint32 variable = memory_page_cell(first, model).variable;
    const guint64 step = (guint64)ABS(stride), shift = first->shift;
    for (size_t done = 0; done < count && step;) {
        const guint64 at = address + done * (guint64)stride;
        const MemoryPage *page = canon_recent(canon, at);
        /* A page outside the regions must get its place when its turn comes. */
        if (G_UNLIKELY(page->number != at >> PAGE_BITS)) {
            if (!is_placed(canon, at, at + 1))
                return done;
            page = canon_fetch(canon, at);
        }
        if (page->shift != shift || memory_page_cell(page, at).variable != variable)
            return done;
        const guint64 cell_mask = (1U << page->cell_bits) - 1;
        if (4 * step <= cell_mask)
            done += ((stride < 0 ? at : ~at) & cell_mask) / step;
        done++;
    }
    return count;
}

/* Whether all from `start` to `end`, which has the address in it, is like that. Columns of a matrix ask again and
 * again. */
static bool extend_alike(Canon *canon, const MemoryPage *first, guint64 address, guint64 start, guint64 end)
{
    CanonExtent *extent = &canon->extents[memory_page_cell(first, address).variable % CANON_EXTENTS];
    const guint64 changes = canon->map->changes + canon->region_changes;
    if (extent->changes != changes || address < extent->start || address >= extent->end)
        *extent = (CanonExtent){address, address + 1, changes};
    if (start < extent->start)
        extent->start -= walk_alike(canon, first, address, extent->start - 1, -1, extent->start - start);
    if (end > extent->end)
        extent->end += walk_alike(canon, first, address, extent->end, 1, end - extent->end);
    return extent->start <= start && end <= extent->end;
}

size_t canon_count_alike(Canon *canon, const MemoryPage *first, guint64 address, gint64 stride, size_t count)
{
    const guint64 last = address + (count - 1) * (guint64)stride;
    if (ABS(stride) >= SHORTEST_LEAP && ABS(stride) <= LONGEST_LEAP &&
        extend_alike(canon, first, address, MIN(address, last), MAX(address, last) + 1))
        return count;
    return walk_alike(canon, first, address, address, stride, count);
}
