/* The inside of a MemoryMap, for the profiler's inner loop. */
#pragma once

#include "cache/line_map.h"
#include "trace/memory_map.h"

enum { PAGE_BITS = 12, MEMORY_PAGE_BYTES = 1 << PAGE_BITS };
enum { COARSEST_CELL_BYTES = 16 }; /* of a divided page: what malloc aligns to */

typedef struct {
    guint32 block;    /* an index, or 0 */
    guint32 variable; /* the block's, which saves a load */
} MemoryCell;

/* A page is divided into cells, as finely as the alignment of its blocks calls for. It never moves. */
typedef struct {
    guint64 number;
    MemoryCell *cells;
    MemoryCell whole; /* the only cell of a page that is not divided */
    guint16 cell_bits;
    /* The caller's. They start as 0. */
    guint16 generation;
    guint64 shift;
} MemoryPage;

struct MemoryMap {
    MemoryBlock *blocks; /* by index, until the next block is added; the first is all zeroes */
    guint32 *grounds;    /* the block that each lies within, or the next unused index */
    guint32 block_count, block_room, unused;
    GArray *vast;   /* guint32: blocks so large that they are only entered in pages that are asked for */
    LineMap leaves; /* of MemoryPage arrays */
    MemoryPage *last_leaf;
    guint64 changes; /* ever, to any cells */
};

MemoryPage *memory_map_page(MemoryMap *map, guint64 address);

static inline MemoryCell memory_page_cell(const MemoryPage *page, guint64 address)
{
    return page->cells[address % MEMORY_PAGE_BYTES >> page->cell_bits];
}
