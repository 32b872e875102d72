#include "trace/memory_pages.h"

#include <stdbool.h>

enum {
    LEAF_BITS = 9,
    LEAF_PAGES = 1 << LEAF_BITS,
    VAST_BYTES = 64 << 20,
    FIRST_BLOCKS = 256,
};

#define ANY_BLOCK G_MAXUINT32

MemoryMap *memory_map_new(void)
{
    MemoryMap *map = g_new(MemoryMap, 1);
    *map = (MemoryMap){.blocks = g_new0(MemoryBlock, FIRST_BLOCKS),
                       .grounds = g_new0(guint32, FIRST_BLOCKS),
                       .block_count = 1,
                       .block_room = FIRST_BLOCKS,
                       .vast = g_array_new(false, false, sizeof(guint32))};
    return map;
}

static void join(MemoryPage *page, MemoryCell cell)
{
    if (page->cell_bits < PAGE_BITS)
        g_free(page->cells);
    page->whole = cell;
    page->cells = &page->whole;
    page->cell_bits = PAGE_BITS;
}

void memory_map_free(MemoryMap *map)
{
    if (!map)
        return;
    for (size_t i = 0; i < map->leaves.capacity; i++) {
        MemoryPage *leaf = GSIZE_TO_POINTER(map->leaves.entries[i].value);
        for (unsigned page = 0; leaf && page < LEAF_PAGES; page++)
            join(&leaf[page], (MemoryCell){0});
        g_free(leaf);
    }
    line_map_clear(&map->leaves);
    g_array_unref(map->vast);
    g_free(map->blocks);
    g_free(map->grounds);
    g_free(map);
}

static void divide(MemoryPage *page, unsigned cell_bits)
{
    MemoryCell *cells = g_new(MemoryCell, MEMORY_PAGE_BYTES >> cell_bits);
    for (unsigned i = 0; i < (unsigned)MEMORY_PAGE_BYTES >> cell_bits; i++)
        cells[i] = memory_page_cell(page, (guint64)i << cell_bits);
    join(page, (MemoryCell){0});
    page->cells = cells;
    page->cell_bits = (guint16)cell_bits;
}

/* Gives the cells of [start, end) that hold `old` to `cell`. The end is rounded up to a cell. */
typedef struct {
    guint64 start, end;
    guint32 old;
    MemoryCell cell;
} Stroke;

static void paint_page(MemoryPage *page, const Stroke *stroke)
{
    const guint64 base = page->number << PAGE_BITS;
    const unsigned first = (unsigned)(MAX(stroke->start, base) - base);
    const unsigned end = (unsigned)MIN(stroke->end - base, MEMORY_PAGE_BYTES);
    if (stroke->old == ANY_BLOCK && end - first == MEMORY_PAGE_BYTES) {
        join(page, stroke->cell);
        return;
    }
    const unsigned cell_bits = (unsigned)__builtin_ctz(first | COARSEST_CELL_BYTES);
    if (stroke->old == ANY_BLOCK && cell_bits < page->cell_bits)
        divide(page, cell_bits);
    MemoryCell *cell = page->cells + (first >> page->cell_bits), *last = page->cells + ((end - 1) >> page->cell_bits);
    for (const Stroke copy = *stroke; cell <= last; cell++)
        if (copy.old == ANY_BLOCK || cell->block == copy.old)
            *cell = copy.cell;
}

static void paint_leaf(MemoryPage *leaf, const Stroke *stroke)
{
    const guint64 last = MIN((stroke->end - 1) >> PAGE_BITS, leaf->number + LEAF_PAGES - 1);
    for (guint64 number = MAX(stroke->start >> PAGE_BITS, leaf->number); number <= last; number++)
        paint_page(&leaf[number - leaf->number], stroke);
}

static Stroke stroke_of(const MemoryMap *map, guint32 index)
{
    const MemoryBlock *block = &map->blocks[index];
    return (Stroke){block->start, block->start + block->bytes, ANY_BLOCK, {index, block->variable}};
}

static MemoryPage *leaf_at(MemoryMap *map, guint64 number)
{
    if (map->last_leaf && map->last_leaf->number == number << LEAF_BITS)
        return map->last_leaf;
    guint64 *entry = line_map_at(&map->leaves, number);
    if (!*entry) {
        MemoryPage *leaf = g_new(MemoryPage, LEAF_PAGES);
        for (unsigned i = 0; i < LEAF_PAGES; i++)
            leaf[i] = (MemoryPage){.number = number << LEAF_BITS | i, .cells = &leaf[i].whole, .cell_bits = PAGE_BITS};
        for (unsigned i = 0; i < map->vast->len; i++) {
            const Stroke stroke = stroke_of(map, g_array_index(map->vast, guint32, i));
            paint_leaf(leaf, &stroke);
        }
        *entry = GPOINTER_TO_SIZE(leaf);
    }
    return map->last_leaf = GSIZE_TO_POINTER(*entry);
}

MemoryPage *memory_map_page(MemoryMap *map, guint64 address)
{
    return &leaf_at(map, address >> (PAGE_BITS + LEAF_BITS))[(address >> PAGE_BITS) % LEAF_PAGES];
}

static void paint(MemoryMap *map, const Stroke *stroke)
{
    map->changes++;
    if (stroke->end - stroke->start >= VAST_BYTES) {
        for (size_t i = 0; i < map->leaves.capacity; i++)
            if (map->leaves.entries[i].value)
                paint_leaf(GSIZE_TO_POINTER(map->leaves.entries[i].value), stroke);
        return;
    }
    const unsigned bits = PAGE_BITS + LEAF_BITS;
    for (guint64 number = stroke->start >> bits; number <= (stroke->end - 1) >> bits; number++)
        paint_leaf(leaf_at(map, number), stroke);
}

static guint32 index_at(MemoryMap *map, guint64 address)
{
    return memory_page_cell(memory_map_page(map, address), address).block;
}

static bool encloses(const MemoryBlock *outer, const MemoryBlock *inner)
{
    return outer->start <= inner->start && inner->start + inner->bytes <= outer->start + outer->bytes &&
           outer->bytes > inner->bytes;
}

void memory_map_remove(MemoryMap *map, guint64 start)
{
    const guint32 index = index_at(map, start), ground = map->grounds[index];
    if (!index || map->blocks[index].start != start)
        return;
    Stroke stroke = stroke_of(map, index);
    stroke.old = index;
    stroke.cell = stroke_of(map, encloses(&map->blocks[ground], &map->blocks[index]) ? ground : 0).cell;
    stroke.end = (stroke.end + COARSEST_CELL_BYTES - 1) / COARSEST_CELL_BYTES * COARSEST_CELL_BYTES;
    paint(map, &stroke);
    for (unsigned i = 0; i < map->vast->len; i++)
        if (g_array_index(map->vast, guint32, i) == index)
            g_array_remove_index(map->vast, i);
    map->blocks[index] = (MemoryBlock){0};
    map->grounds[index] = map->unused;
    map->unused = index;
}

static guint32 new_index(MemoryMap *map)
{
    const guint32 index = map->unused;
    if (index) {
        map->unused = map->grounds[index];
        return index;
    }
    if (map->block_count == map->block_room) {
        map->block_room *= 2;
        map->blocks = g_renew(MemoryBlock, map->blocks, map->block_room);
        map->grounds = g_renew(guint32, map->grounds, map->block_room);
    }
    return map->block_count++;
}

void memory_map_add(MemoryMap *map, MemoryBlock block)
{
    if (block.start + block.bytes <= block.start)
        return;
    if (!encloses(&map->blocks[index_at(map, block.start)], &block))
        memory_map_remove(map, block.start);
    const guint32 ground = index_at(map, block.start), index = new_index(map);
    map->blocks[index] = block;
    map->grounds[index] = ground;
    if (block.bytes >= VAST_BYTES)
        g_array_append_val(map->vast, index);
    const Stroke stroke = stroke_of(map, index);
    paint(map, &stroke);
}

MemoryBlock memory_map_find(MemoryMap *map, guint64 address)
{
    const MemoryBlock block = map->blocks[index_at(map, address)];
    return address - block.start < block.bytes ? block : (MemoryBlock){0};
}
