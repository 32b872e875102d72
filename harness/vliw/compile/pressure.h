/* Counts the values that are live while a region is being scheduled. */
#pragma once

#include "vliw/compile/depend.h"

enum { MOST_VALUES = 4 * LONGEST_REGION + 1 };

/* Values are numbered from 1, and 0 is none. */
typedef struct {
    uint16_t result[LONGEST_REGION], sources[LONGEST_REGION][3]; /* of each instruction, without repeats */
    uint16_t readers[MOST_VALUES];                               /* one more if it outlives the region */
    uint16_t unread[MOST_VALUES];                                /* readers that have not issued */
    unsigned value_count;
    int at_entry;       /* values that the region receives and uses */
    int passing;        /* values that it leaves alone */
    int now, peak;      /* of the first kind and their successors */
    uint16_t *value_in; /* by register, all 0 between calls */
} Pressure;

/* `before` and `after` are the registers live at the region's two ends. */
void pressure_prepare(Pressure *pressure, const Region *region, const Liveness *liveness, const uint64_t *before,
                      const uint64_t *after);

/* Goes back to the top of the region. */
void pressure_restart(Pressure *pressure);

/* How many more values would be live if this instruction issued now. */
int pressure_change(const Pressure *pressure, unsigned index);

void pressure_issue(Pressure *pressure, unsigned index);
