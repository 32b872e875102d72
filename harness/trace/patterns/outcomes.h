/* What becomes of each access of a window in one LRU cache, and why. The window starts from an empty cache, each thread
 * has its own, and an access is taken to be at its first byte. */
#pragma once

#include "platform/topology.h"
#include "trace/recording.h"

/* In place of a distance, at a line's first use in the window. */
#define OUTCOME_FIRST_USE G_MAXUINT32

typedef struct {
    guint32 reuse;     /* distinct other lines since the line's last use */
    guint32 set_reuse; /* those of them in its set; it hits if they are fewer than the ways */
    /* Of a miss that is no first use, and otherwise 0: how far back in the window the access is that evicted the line.
     * Issued just before that one, it would have hit. */
    guint32 push_back;
    bool is_miss;
} AccessOutcome;

/* One for each access; the caller frees them. The cache's geometry must be one that can be simulated. */
AccessOutcome *outcomes_find(const RecordedWindow *window, const CacheLevel *cache);

typedef enum { SET_LOAD, SET_REPLACE, SET_HIT } SetOperation; /* a load fills an empty way */

const char *set_operation_name(SetOperation operation);

typedef struct {
    size_t index; /* in the window */
    unsigned way; /* a line keeps its way for as long as it stays */
    SetOperation operation;
} SetEvent;

unsigned set_of_address(const CacheLevel *cache, guint64 address);

/* SetEvent: the first `most` that a thread's accesses cause in one set. */
GArray *set_history(const RecordedWindow *window, const CacheLevel *cache, unsigned thread, unsigned set, size_t most);
