/* Canonical addresses, which do not depend on where the system put things. Each region of the program moves as a whole,
 * by whole pages: the executable, the heap, each stack, each mapping and each thread's arena. Any other page gets a
 * place when it is first used. */
#pragma once

#include "trace/memory_pages.h"

#include <stdbool.h>

enum { CANON_RECENT_PAGES = 1 << 14, CANON_EXTENTS = 16 };

/* Addresses that were found to have one variable and one shift. */
typedef struct {
    guint64 start, end;
    guint64 changes; /* of the map and the regions, at that time */
} CanonExtent;

typedef struct {
    MemoryMap *map;
    GTree *regions;
    GArray *mappings; /* the canonical places of mappings, from the top down */
    LineMap arenas, strays;
    guint64 arena_count, region_changes;
    CanonExtent extents[CANON_EXTENTS]; /* by the low bits of their variables */
    guint16 generation;                 /* of the regions; a page's `shift` holds if it has the same */
    MemoryPage nowhere;
    MemoryPage *recent[CANON_RECENT_PAGES]; /* by the low bits of their numbers; their shifts hold */
} Canon;

Canon *canon_new(void);
void canon_free(Canon *canon);

void canon_add_image(Canon *canon, guint64 start, guint64 end);
/* `mapped` is any address where the system puts mappings, which the heap will not come near. */
void canon_add_heap(Canon *canon, guint64 start, guint64 mapped);
void canon_add_stack(Canon *canon, guint64 start, guint64 end, unsigned core);
void canon_add_block(Canon *canon, guint64 start, guint64 bytes, bool is_mapping);

/* Of a stack or a block, if that had a region to itself. */
void canon_remove(Canon *canon, guint64 start);

const MemoryPage *canon_fetch(Canon *canon, guint64 address);

/* Of `count` addresses that are `stride` apart, how many from the start have the same variable and shift as the first,
 * whose page must be given. */
size_t canon_count_alike(Canon *canon, const MemoryPage *first, guint64 address, gint64 stride, size_t count);

/* May be another page: check its number. */
static inline const MemoryPage *canon_recent(const Canon *canon, guint64 address)
{
    return canon->recent[(address >> PAGE_BITS) % CANON_RECENT_PAGES];
}

/* Adding its `shift` to the address makes that canonical. */
static inline const MemoryPage *canon_page(Canon *canon, guint64 address)
{
    const MemoryPage *page = canon_recent(canon, address);
    return G_LIKELY(page->number == address >> PAGE_BITS) ? page : canon_fetch(canon, address);
}
