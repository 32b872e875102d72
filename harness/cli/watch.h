/* profile --watch: runs a round, and another whenever a file of the program is saved, until Ctrl-C. Each round is a
 * child process, so that a save can stop one that hangs and nothing of one is left for the next. */
#pragma once

#include "cli/options.h"

typedef struct {
    const char *folder; /* for the page */
    gint64 edition;     /* for its ProfileView */
    bool has_page;      /* the round sets this once it has written one */
} WatchRound;

/* Fails with what the user should see. The loop goes on. */
typedef bool (*WatchStep)(void *data, WatchRound *round, GError **error);

/* Call it before starting any thread or process. Fails only if it cannot watch, or cannot write the page. */
bool watch_loop(const Options *options, const char *title, WatchStep step, void *data, GError **error);
