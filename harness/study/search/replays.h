/* A measured space with what the models say of it, and the searches replayed over it. */
#pragma once

#include "search/space_file.h"
#include "strategy/tiled.h"
#include "study/search/design.h"
#include "study/search/survey.h"

/* What each model took for the mean point. */
typedef struct {
    double hit_rate_seconds, working_set_seconds, estimate_seconds;
} ModelCosts;

/* Asks the models about every point, and gives the space as `cachetrial replay` reads it. */
Table *space_table(const Design *design, const Survey *survey, Tiled *tiled, ModelCosts *costs, Progress *progress);

typedef struct {
    const Design *design;
    const Survey *survey;
    ModelCosts costs;
    const SpaceFile
        *file; /* that table, read back so that the command repeats each replay; NULL if all points failed */
} Replays;

/* Replays each search from the design's number of seeds, counted from `first_seed`, on all cores. A row is a search
 * finding a faster point; it ends at a tie with the best. */
Table *replays_table(const Replays *replays, guint32 first_seed, Progress *progress, GError **error);

/* The design's point that a search would pick after confirm_after executions; NO_POINT if it ran nothing. */
bool replays_pick(const Replays *replays, const Search *search, guint32 seed, size_t *pick, GError **error);
