/* The accesses of a run in the order in which they were simulated, as windows of equal length spread evenly over it. A
 * run that fits is there whole, as one window. Addresses are canonical: the same in every run, with the real offsets
 * within pages and the real distances within the globals, the heap and each stack.
 *
 *     for (unsigned w = 0; w < recording->window_count; w++)
 *         for (size_t i = 0; i < recording->windows[w].count; i++)
 *             use(&recording->windows[w].accesses[i]);
 */
#pragma once

#include <glib.h>

typedef struct {
    guint64 address;
    guint32 offset;         /* from the start of the variable's block, modulo 2^32; 0 in STORAGE_OTHER */
    guint32 site, variable; /* indices into the profile's */
    guint16 bytes;          /* memcpy and its like come in pieces of at most 32 */
    guint8 type;            /* AccessType: read, write or modify */
    guint8 thread;          /* the simulated core; 0 is the main thread's */
} RecordedAccess;

typedef struct {
    guint64 first; /* how many accesses of the run came before it */
    size_t count;
    RecordedAccess *accesses;
} RecordedWindow;

typedef struct {
    RecordedWindow *windows; /* in order */
    unsigned window_count;
    guint64 recorded, total; /* accesses in the windows, and in the run */
} Recording;

/* A long run leaves between half of `most_windows` and all of them. */
typedef struct {
    size_t window_accesses;
    unsigned most_windows; /* even; 0 records nothing */
} RecordingLimits;

#define RECORDING_USUAL ((RecordingLimits){.window_accesses = 1 << 18, .most_windows = 8})
