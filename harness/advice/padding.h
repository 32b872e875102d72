/* Padding the rows of one variable, for whoever has its accesses: the advice has them from a recording, and the
 * matrix's strategy from a kernel's loops. */
#pragma once

#include "platform/topology.h"
#include "trace/recording.h"

typedef struct {
    guint64 row_bytes, padding_bytes;
    guint64 misses; /* of all the accesses, with that padding */
} RowPadding;

/* The best padding after rows of one of the given lengths, which come in order of preference. It is whole lines, which
 * keeps any alignment, and no more of them than it takes. With no padding that helps, its bytes are 0. `before` is the
 * padding_baseline. */
RowPadding padding_of_rows(const RecordedWindow *window, const CacheLevel *cache, guint64 before, unsigned variable,
                           const guint64 *row_bytes, size_t row_count);

/* The misses as the accesses are. */
guint64 padding_baseline(const RecordedWindow *window, const CacheLevel *cache);
