/* A small process that outlives this one just long enough to kill its children's groups and remove its scratch folder.
 * It notices our end as the end of a socket, so that exit, Ctrl-C, a crash and kill -9 all take the same path. Only
 * base uses it. */
#pragma once

#include "base/error.h"

#include <stdatomic.h>

/* In memory shared with the janitor, and with a child until its exec. */
typedef struct {
    atomic_bool is_taken;
    atomic_int group; /* to kill, or 0 */
    bool setup_failed;
    double start_seconds;
} ChildRecord;

/* Starts the janitor, which will remove `folder`. Call it once, before anything else here. */
bool janitor_start(const char *folder, GError **error);

ChildRecord *janitor_claim_record(void);
void janitor_release_record(ChildRecord *record);

/* Whether the clean-up has begun, after which a child's death says nothing about the child. */
bool janitor_is_cleaning(void);
