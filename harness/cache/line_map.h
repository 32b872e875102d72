/* A hash table from line numbers to 64-bit values. GHashTable would take a call, a division and twice the cache misses
 * for each look-up, and a simulation makes one for each miss. */
#pragma once

#include <glib.h>

typedef struct {
    guint64 key; /* the line plus one; 0 if unused */
    guint64 value;
} LineEntry;

/* All zeroes is an empty map. */
typedef struct {
    LineEntry *entries;
    size_t capacity, count;
    unsigned shift;
} LineMap;

void line_map_clear(LineMap *map);

/* The line's value, which starts at 0. The pointer lasts until the next call. Any line but G_MAXUINT64. */
guint64 *line_map_at(LineMap *map, guint64 line);

/* Starts loading the line's entry, in a map that is not empty. */
void line_map_prefetch(const LineMap *map, guint64 line);
