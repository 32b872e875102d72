#include "trace/patterns/strides.h"

#include "cache/line_map.h"

#include <stdbool.h>

enum { LEAST_COUNT = 3 };

static Stride stride_at(const RecordedWindow *window, size_t index)
{
    const RecordedAccess *access = &window->accesses[index];
    return (Stride){access->site, access->variable, access->address, access->offset, 0, 1, index, index};
}

static void extend(Stride *open, const RecordedWindow *window, size_t index, GArray *found)
{
    const gint64 distance = (gint64)(window->accesses[index].address - window->accesses[open->last].address);
    if (open->count > 1 && distance != open->distance) {
        if (open->count >= LEAST_COUNT) {
            g_array_append_val(found, *open);
            *open = stride_at(window, index);
            return;
        }
        *open = stride_at(window, open->last);
    }
    open->distance = distance;
    open->last = index;
    open->count++;
}

static int by_first(const void *left, const void *right)
{
    const Stride *one = left, *other = right;
    return (one->first > other->first) - (one->first < other->first);
}

GArray *strides_find(const RecordedWindow *window, guint32 *next)
{
    GArray *found = g_array_new(false, false, sizeof(Stride));
    g_autoptr(GArray) open = g_array_new(false, false, sizeof(Stride));
    LineMap streams = {0};
    for (size_t i = 0; i < window->count; i++) {
        const RecordedAccess *access = &window->accesses[i];
        guint64 *number =
            line_map_at(&streams, (guint64)access->variable << 36 | (guint64)access->thread << 28 | access->site);
        if (*number) {
            Stride *stride = &g_array_index(open, Stride, *number - 1);
            if (next)
                next[stride->last] = (guint32)i;
            extend(stride, window, i, found);
        } else {
            const Stride stride = stride_at(window, i);
            *number = g_array_append_val(open, stride)->len;
        }
    }
    line_map_clear(&streams);
    for (guint i = 0; i < open->len; i++)
        if (g_array_index(open, Stride, i).count >= LEAST_COUNT)
            g_array_append_val(found, g_array_index(open, Stride, i));
    g_array_sort(found, by_first);
    return found;
}
