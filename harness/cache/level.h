/* One level of a hierarchy at work. Private to hierarchy.c, which sets levels up and reads their counts. */
#pragma once

#include "cache/hierarchy.h"
#include "cache/line_map.h"
#include "runtime/cache_core.h"

enum { LEVEL_QUEUE_LENGTH = 1024 };

typedef enum { MISS_COLD, MISS_CAPACITY, MISS_CONFLICT, MISS_KINDS } MissKind;

typedef struct Level Level;
struct Level {
    Cache cache;
    Cache shadow;       /* fully associative; no ways if kinds are not told, or the cache is its own shadow */
    guint64 last_line;  /* used, if kinds are told; under WRITE_AS_READ it is the newest in both */
    unsigned line_bits; /* log2 of the bytes in a line */
    WritePolicy policy;
    bool tells_kinds;
    guint64 accesses[ACCESS_TYPES], misses[ACCESS_TYPES][MISS_KINDS], writes_out;
    LineMap held; /* a bit for each line that was ever here, 64 neighbours to an entry */
    Level *next;  /* NULL: memory */
    size_t queued;
    MemoryAccess queue[LEVEL_QUEUE_LENGTH];
};

/* Takes accesses through the first levels and all those behind them. If `instruction` has no ways, fetches are ignored.
 */
void level_run_first(Level *data, Level *instruction, const MemoryAccess *accesses, size_t count);
