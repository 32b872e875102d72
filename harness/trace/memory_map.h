/* Which block of memory each address of a running program lies in. Blocks come and go; a new one covers what was
 * there. A look-up takes constant time. */
#pragma once

#include <glib.h>

typedef struct {
    guint64 start, bytes;
    guint32 variable; /* the caller's number for it */
} MemoryBlock;

typedef struct MemoryMap MemoryMap;

MemoryMap *memory_map_new(void);
void memory_map_free(MemoryMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MemoryMap, memory_map_free)

void memory_map_add(MemoryMap *map, MemoryBlock block);

/* Removes the block that starts there, if one does. */
void memory_map_remove(MemoryMap *map, guint64 start);

/* All zeroes if the address is in none. */
MemoryBlock memory_map_find(MemoryMap *map, guint64 address);
