/* Finding the fastest of a few variants whose times differ by less than the noise. Each round runs those still in
 * contention once, in random order. One drops out when the leader is clearly ahead of it, and the field also narrows as
 * the allowance runs down, so that the last rounds go to the best two. */
#pragma once

#include "base/error.h"

typedef struct Race Race;
struct Race {
    /* Times an entrant once. Infinite seconds mean that it failed, and put it out. */
    bool (*run)(Race *self, unsigned entrant, double *seconds, GError **error);
    /* The share of the allowance that is spent, after so many rounds. One round is run whatever it says. */
    double (*spent)(Race *self, unsigned rounds);
    unsigned entrants;
    guint32 seed;
};

#define NO_WINNER G_MAXUINT

typedef struct {
    unsigned winner;      /* NO_WINNER if all failed */
    double speedup;       /* over entrant 0, in the rounds that both ran */
    size_t rounds_needed; /* to confirm that, as speedup_rounds_needed gives it */
} RaceOutcome;

bool race_run(Race *race, RaceOutcome *outcome, GError **error);
