/* Workers that make their calls at the same time, each on a core of its own. */
#ifndef CACHETRIAL_TEAM_H
#define CACHETRIAL_TEAM_H

#include "runtime/protocol.h"

#include <sched.h>

/* Waits until every member has come as often as this one, and puts the largest of their values in `value`. Returns 0 if
 * one has ended instead. A member can be only one turn ahead of another, so two values a seat are enough. */
static inline int team_meet(Meeting *meeting, const Plan *plan, int64_t *value)
{
    Seat *own = &meeting->seats[plan->team_member];
    const uint64_t turn = own->turn + 1;
    own->values[turn % 2] = *value;
    __atomic_store_n(&own->turn, turn, __ATOMIC_RELEASE);
    for (const Seat *seat = meeting->seats; seat < meeting->seats + plan->team_size; seat++) {
        for (;;) {
            const uint32_t has_left = __atomic_load_n(&seat->has_left, __ATOMIC_ACQUIRE);
            if (__atomic_load_n(&seat->turn, __ATOMIC_ACQUIRE) >= turn)
                break;
            if (has_left)
                return 0;
            sched_yield();
        }
        *value = seat->values[turn % 2] > *value ? seat->values[turn % 2] : *value;
    }
    return 1;
}

#endif
