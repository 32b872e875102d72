/* Strides: runs of equally spaced addresses among the accesses of one site to one variable, by one thread. Three such
 * addresses start a run, and an access is in at most one. */
#pragma once

#include "trace/recording.h"

typedef struct {
    unsigned site, variable;
    guint64 start;   /* its first address */
    guint32 offset;  /* of that, in the variable's block */
    gint64 distance; /* in bytes; 0 for one address again and again */
    guint64 count;
    size_t first, last; /* the places in the window of its first and last accesses */
} Stride;

/* Stride, in order of `first`. `next` may be NULL, or has room for a place for each access: that of the next access of
 * the same site, variable and thread, where there is one. It leads from a run's first access to the others. */
GArray *strides_find(const RecordedWindow *window, guint32 *next);
