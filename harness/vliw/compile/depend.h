/* What must issue before what, within a region. */
#pragma once

#include "vliw/compile/liveness.h"

/* Dependences are found pair by pair, so longer stretches of code are cut. */
enum { LONGEST_REGION = 1536 };

typedef struct {
    uint32_t later;  /* an index in the region */
    uint32_t cycles; /* that must lie between the two; with 0 they may share a bundle */
    uint32_t wished; /* further cycles, for as long as there is other work to put in them */
} Dependence;

typedef struct {
    const Instruction *code;
    unsigned count;
    GArray *dependences;                /* of Dependence */
    unsigned first[LONGEST_REGION + 1]; /* of them, for each instruction */
    unsigned awaited[LONGEST_REGION];   /* how many lead to it */
    uint32_t height[LONGEST_REGION];    /* cycles on the longest path from it */
} Region;

/* Fills in the rest from `code` and `count`. Only the last instruction may be a call, a jump or a trap. */
void region_find_dependences(Region *region, const Liveness *liveness, const ScheduleRules *rules);

bool places_may_overlap(const Place *x, const Place *y);

static inline const Dependence *region_dependence(const Region *region, size_t index)
{
    return &g_array_index(region->dependences, Dependence, index);
}

static inline bool ends_region(const Instruction *instruction)
{
    return opcode_unit(instruction->opcode) == UNIT_BRANCH && !is_conditional(instruction);
}
