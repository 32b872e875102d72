#include "trace/follow/recorder.h"

#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

Recorder recorder_make(RecordingLimits limits)
{
    const size_t room = limits.window_accesses * limits.most_windows;
    g_assert(limits.most_windows % 2 == 0);
    RecordedAccess *accesses = g_new(RecordedAccess, room);
    /* Faults on small pages would cost as much as filling them. */
    const size_t bytes = room * sizeof *accesses, skipped = -GPOINTER_TO_SIZE(accesses) % HUGE_PAGE_BYTES;
    if (bytes > skipped)
        madvise((char *)accesses + skipped, (bytes - skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    return (Recorder){
        .limits = limits, .accesses = accesses, .period = limits.window_accesses, .next = room ? 0 : G_MAXUINT64};
}

static void thin_out(Recorder *recorder)
{
    const size_t length = recorder->limits.window_accesses, kept = recorder->limits.most_windows / 2;
    for (size_t window = 1; window < kept; window++)
        memcpy(recorder->accesses + window * length, recorder->accesses + 2 * window * length,
               length * sizeof(RecordedAccess));
    recorder->count = kept * length;
    recorder->period *= 2;
}

RecordedAccess *recorder_room(Recorder *recorder, size_t *room)
{
    const size_t length = recorder->limits.window_accesses;
    *room = recorder->count == length * recorder->limits.most_windows ? 0 : length - recorder->filled;
    return &recorder->accesses[recorder->count];
}

void recorder_advance(Recorder *recorder, size_t count)
{
    const size_t length = recorder->limits.window_accesses;
    recorder->count += count;
    recorder->next += count;
    recorder->filled += count;
    if (recorder->filled == length) {
        recorder->filled = 0;
        recorder->next = recorder->count / length * recorder->period;
    }
}

void recorder_add(Recorder *recorder, const RecordedAccess *access)
{
    if (recorder->count == recorder->limits.window_accesses * recorder->limits.most_windows)
        thin_out(recorder);
    recorder->accesses[recorder->count] = *access;
    recorder_advance(recorder, 1);
}

void recorder_finish(Recorder *recorder, guint64 total, CacheProfile *profile)
{
    RecordedAccess *accesses = cache_profile_keep(profile, g_steal_pointer(&recorder->accesses));
    const size_t length = recorder->count == total ? total : recorder->limits.window_accesses;
    const unsigned count = recorder->count ? (unsigned)((recorder->count + length - 1) / length) : 0;
    RecordedWindow *windows = cache_profile_keep(profile, g_new(RecordedWindow, count));
    for (size_t i = 0; i < count; i++)
        windows[i] =
            (RecordedWindow){i * recorder->period, MIN(length, recorder->count - i * length), accesses + i * length};
    profile->recording = (Recording){windows, count, recorder->count, total};
}
