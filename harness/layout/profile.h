/* How often each block ran and each function called each other, from one verified run of a build that counts. */
#pragma once

#include "layout/compiled.h"
#include "layout/graph.h"
#include "trial/trial.h"

typedef struct {
    guint64 entered;
    guint64 fell; /* into the next block */
} BlockCount;

struct Profile {
    BlockCount *counts;
    size_t *firsts; /* each routine's place in those */
    GArray *ran;    /* unsigned: the routines that did, by address */
    GArray *calls;  /* GraphEdge between routines, heaviest first: calls, tail calls and jumps to cold parts */
};

/* Runs the code the first time it is asked for, and keeps the profile with it. Fixed functions count nothing. */
const Profile *profile_take(Code *code, Trials *trials, GError **error);
void profile_free(Profile *profile);

/* For each block of a routine. */
const BlockCount *profile_blocks(const Profile *profile, unsigned routine);

/* How often a block left by its branch or jump. */
guint64 block_count_taken(BlockCount count);
