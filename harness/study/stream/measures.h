/* What claims can ask of the study. Each measure's `study` is the Agenda. */
#pragma once

#include "study/rule.h"
#include "study/stream/agenda.h"

extern const Measure STREAM_MEASURES[];

/* The name of the figure that shows a workload's times: from its --figure up to a colon, or else its own. Borrowed for
 * as long as the program runs. */
const char *times_figure(const Agenda *agenda, const char *workload);

/* How stream/auto did over a workload's sweep. */
typedef struct {
    unsigned sizes;
    unsigned unknown;   /* at which it was not timed, or failed */
    unsigned suspected; /* at which its median was a loss, so that it was timed afresh */
    unsigned confirmed; /* at which the whole interval of those trials was a loss */
    const Item *worst;  /* where its speedup was lowest, going by the fresh trials if there are any; or NULL */
} Losses;

Losses measure_losses(const Agenda *agenda, const char *workload);

/* The footprint above which always streaming has a median speedup above 1, between two sizes of the sweep; 0 if it has
 * at every size, infinite if not at the largest, and NAN if it was not timed. */
double measure_crossover(const Agenda *agenda, const char *workload);

/* Whether the verdict on always streaming is "faster" at some size of the sweep from this footprint on. */
bool measure_gains_from(const Agenda *agenda, const char *workload, double bytes);

/* Of one version over another in an item, which may be NULL. One that a strategy left unchanged is the original. */
Speedup measure_speedup(const Agenda *agenda, const Item *item, const char *version, const char *baseline,
                        double confidence);
