/* Makes a Recording of a run whose length is not known. When the windows are all used, it drops every other one and
 * from then on starts them twice as far apart. */
#pragma once

#include "trace/cache_profile.h"

typedef struct {
    RecordingLimits limits;
    RecordedAccess *accesses;
    size_t count, filled; /* in all, and in the window under way */
    guint64 period;       /* between the starts of windows */
    guint64 next;         /* the number in the run of the next access to record */
} Recorder;

Recorder recorder_make(RecordingLimits limits);

/* For access number `next`. */
void recorder_add(Recorder *recorder, const RecordedAccess *access);

/* For several, from that one on: the caller fills in up to `room`, which may be 0, and then says how many. */
RecordedAccess *recorder_room(Recorder *recorder, size_t *room);
void recorder_advance(Recorder *recorder, size_t count);

/* Gives the accesses to the profile. */
void recorder_finish(Recorder *recorder, guint64 total, CacheProfile *profile);
