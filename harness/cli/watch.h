/* profile --watch: runs a round, and another whenever a file of the program is saved, until Ctrl-C. Each round is a
 * child process, so that a save can stop one that hangs and nothing of one is left for the next. */
#pragma once

#include "cli/page.h"

/* A round. It fails with what the user should see, and the loop goes on. */
typedef bool (*WatchStep)(const void *data, PageTarget *page, GError **error);

/* Call it before starting any thread or process. Fails only if it cannot watch, or cannot write the page. */
bool watch_loop(const Options *options, WatchStep step, const void *data, GError **error);
