#include "advice/worth.h"

enum { LEAST_MISSES = 500 };

/* Of the level's misses, and of the run's accesses: a miss further out costs several times as much. */
static const double LEAST_SHARE = 0.15, LEAST_FIRST_RATE = 0.005, LEAST_LATER_RATE = 0.001;

bool advice_is_worthwhile(unsigned level, double saved, double misses, double accesses)
{
    return saved >= (double)LEAST_MISSES && saved >= LEAST_SHARE * misses &&
           saved >= (level ? LEAST_LATER_RATE : LEAST_FIRST_RATE) * accesses;
}
