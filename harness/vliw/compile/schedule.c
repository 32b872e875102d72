/* List scheduling: cycle by cycle, the ready instructions with the longest paths ahead of them fill the bundle. */
#include "vliw/compile/pressure.h"

#include <string.h>

enum {
    NONE = LONGEST_REGION,
    SPARE_REGISTERS = REGISTER_ARGUMENT + 2, /* those with a fixed use, and some for the allocator's imperfection */
    LIMIT_STEP = 6,
    WINDOW = 16,       /* instructions from the oldest, in which a little parallelism survives high pressure */
    SPILL_CYCLES = 3,  /* for a value that does not fit */
    GATHERED_PART = 4, /* of a miss's time, within which loads that come back are used together */
    LONG_REGION = 96,  /* instructions; enough to pay for saving registers */
};

/* With `values` live, only the `window` oldest instructions may make more. */
typedef struct {
    int values;
    unsigned window;
} Limit;

typedef struct {
    const ScheduleRules *rules;
    Region region;
    Pressure pressure;

    unsigned awaited[LONGEST_REGION];
    uint32_t earliest[LONGEST_REGION], cycle_of[LONGEST_REGION];
    /* Lengthened loads are timed on a second clock, which is `waited` ahead of the cycles that hold bundles. */
    uint32_t wished[LONGEST_REGION]; /* when those that it reads are back */
    uint32_t waited, last_arrival;
    bool has_issued[LONGEST_REGION];
    unsigned oldest; /* the first that has not */
    unsigned candidates[LONGEST_REGION], candidate_count;
    unsigned issued[LONGEST_REGION], issued_count;

    uint32_t cycle;
    unsigned free_slots, free_units[UNIT_COUNT];
} Scheduler;

static void start_cycle(Scheduler *scheduler, uint32_t cycle)
{
    const VliwMachine *machine = scheduler->rules->machine;
    scheduler->cycle = cycle;
    scheduler->free_slots = scheduler->free_units[UNIT_ALU] = machine->issue_width;
    scheduler->free_units[UNIT_MULTIPLY] = machine->multiply_units;
    scheduler->free_units[UNIT_MEMORY] = machine->memory_units;
    scheduler->free_units[UNIT_BRANCH] = machine->branch_units;
}

static bool is_affordable(const Scheduler *scheduler, unsigned index, Limit limit)
{
    return scheduler->rules->is_allocated || scheduler->pressure.now < limit.values ||
           index < scheduler->oldest + limit.window || pressure_change(&scheduler->pressure, index) <= 0;
}

static bool is_held_back(const Scheduler *scheduler, unsigned index)
{
    return scheduler->wished[index] > scheduler->cycle + scheduler->waited;
}

/* The machine waits for a miss by itself, so no empty bundles are needed. Waiting a little longer than for the first
 * load gathers the uses of several, which would otherwise take a bundle each even when they hit. */
static void wait_for_loads(Scheduler *scheduler)
{
    uint32_t soonest = UINT32_MAX;
    for (unsigned c = 0; c < scheduler->candidate_count; c++)
        if (is_held_back(scheduler, scheduler->candidates[c]))
            soonest = MIN(soonest, scheduler->wished[scheduler->candidates[c]]);
    scheduler->waited = soonest - scheduler->cycle + scheduler->rules->machine->miss_cycles / GATHERED_PART;
}

/* The queue lets loads that are likely to miss come back only so close together. */
static uint32_t arrival(Scheduler *scheduler, uint32_t wished_cycles)
{
    const VliwMachine *machine = scheduler->rules->machine;
    const uint32_t alone = scheduler->cycle + scheduler->waited + wished_cycles;
    if (wished_cycles < machine->miss_cycles / 2)
        return alone;
    scheduler->last_arrival = MAX(alone, scheduler->last_arrival + wished_cycles / MAX(machine->pending_loads, 1));
    return scheduler->last_arrival;
}

static bool goes_before(const Region *region, unsigned x, unsigned y)
{
    return region->height[x] != region->height[y] ? region->height[x] > region->height[y] : x < y;
}

/* The place among the candidates of the best that can issue now, or NONE. */
static unsigned choose(const Scheduler *scheduler, Limit limit, bool *is_work_left)
{
    unsigned best = NONE;
    *is_work_left = false;
    for (unsigned c = 0; c < scheduler->candidate_count; c++) {
        const unsigned index = scheduler->candidates[c];
        if (is_held_back(scheduler, index) || !is_affordable(scheduler, index, limit))
            continue;
        *is_work_left = true;
        if (scheduler->earliest[index] <= scheduler->cycle && scheduler->free_slots > 0 &&
            scheduler->free_units[opcode_unit(scheduler->region.code[index].opcode)] > 0 &&
            (best == NONE || goes_before(&scheduler->region, index, scheduler->candidates[best])))
            best = c;
    }
    return best;
}

static void issue(Scheduler *scheduler, unsigned candidate)
{
    const Region *region = &scheduler->region;
    const unsigned index = scheduler->candidates[candidate];
    scheduler->candidates[candidate] = scheduler->candidates[--scheduler->candidate_count];
    scheduler->issued[scheduler->issued_count++] = index;
    scheduler->cycle_of[index] = scheduler->cycle;
    scheduler->has_issued[index] = true;
    while (scheduler->oldest < region->count && scheduler->has_issued[scheduler->oldest])
        scheduler->oldest++;
    scheduler->free_slots--;
    scheduler->free_units[opcode_unit(region->code[index].opcode)]--;
    pressure_issue(&scheduler->pressure, index);

    uint32_t back = 0;
    for (unsigned d = region->first[index]; d < region->first[index + 1]; d++) {
        const Dependence *dependence = region_dependence(region, d);
        const unsigned later = dependence->later;
        scheduler->earliest[later] = MAX(scheduler->earliest[later], scheduler->cycle + dependence->cycles);
        if (dependence->wished > 0) {
            back = back > 0 ? back : arrival(scheduler, dependence->wished) + dependence->cycles;
            scheduler->wished[later] = MAX(scheduler->wished[later], back);
        }
        if (--scheduler->awaited[later] == 0)
            scheduler->candidates[scheduler->candidate_count++] = later;
    }
}

static void schedule_under(Scheduler *scheduler, Limit limit)
{
    const Region *region = &scheduler->region;
    scheduler->last_arrival = scheduler->waited = 0;
    scheduler->oldest = scheduler->candidate_count = scheduler->issued_count = 0;
    for (unsigned i = 0; i < region->count; i++) {
        scheduler->earliest[i] = scheduler->wished[i] = 0;
        scheduler->has_issued[i] = false;
        scheduler->awaited[i] = region->awaited[i];
        if (region->awaited[i] == 0)
            scheduler->candidates[scheduler->candidate_count++] = i;
    }
    pressure_restart(&scheduler->pressure);
    start_cycle(scheduler, 0);
    while (scheduler->issued_count < region->count) {
        bool is_work_left;
        const unsigned candidate = choose(scheduler, limit, &is_work_left);
        if (candidate != NONE)
            issue(scheduler, candidate);
        else if (is_work_left || scheduler->free_slots < scheduler->rules->machine->issue_width)
            start_cycle(scheduler, scheduler->cycle + 1);
        else
            wait_for_loads(scheduler);
    }
}

/* Work that has been started when a limit is reached still needs registers, so if the first schedule meets its limit,
 * lower ones are tried too. Values that only pass through are the cheapest to spill, and count only up to a point. */
static void schedule_within_registers(Scheduler *scheduler, unsigned depth)
{
    const VliwMachine *machine = scheduler->rules->machine;
    const bool may_save = depth > 0 || scheduler->region.count >= LONG_REGION;
    const int registers = (int)(may_save ? machine->registers : first_preserved(machine)) - SPARE_REGISTERS;
    const int budget = registers - MIN(scheduler->pressure.passing, registers / 2);
    Limit best = {budget, 1};
    schedule_under(scheduler, best);
    if (scheduler->rules->is_allocated || scheduler->pressure.peak < budget)
        return;
    uint64_t least = UINT64_MAX;
    for (int step = 0; step < budget + LIMIT_STEP; step += MAX(step / 2, LIMIT_STEP)) {
        for (unsigned window = 1; window <= WINDOW; window *= WINDOW) {
            const Limit limit = {budget - step, window};
            schedule_under(scheduler, limit);
            const uint64_t cycles = (uint64_t)scheduler->cycle + scheduler->waited +
                                    (uint64_t)SPILL_CYCLES * (unsigned)MAX(scheduler->pressure.peak - budget, 0);
            best = cycles < least ? limit : best;
            least = MIN(cycles, least);
        }
    }
    schedule_under(scheduler, best);
}

/* Whether the instruction now runs before, or with, a branch that it used to follow. */
static bool is_speculative(const Scheduler *scheduler, unsigned index)
{
    for (unsigned i = index; i-- > 0;)
        if (is_conditional(&scheduler->region.code[i]))
            return scheduler->cycle_of[i] >= scheduler->cycle_of[index];
    return false;
}

static void write_schedule(const Scheduler *scheduler, Instruction *scheduled, uint32_t first_order)
{
    for (unsigned i = 0; i < scheduler->issued_count; i++) {
        const unsigned index = scheduler->issued[i];
        scheduled[i] = scheduler->region.code[index];
        scheduled[i].order = first_order + index;
        scheduled[i].starts_region = i == 0;
        scheduled[i].starts_bundle =
            i == 0 || scheduler->cycle_of[index] != scheduler->cycle_of[scheduler->issued[i - 1]];
        scheduled[i].is_dismissible |= opcode_is_load(scheduled[i].opcode) && is_speculative(scheduler, index);
    }
}

static void schedule_block(Scheduler *scheduler, Block *block, Liveness *liveness, uint64_t *after, uint32_t order)
{
    GArray *scheduled = g_array_set_size(instructions_new(), block->code->len);
    for (unsigned end = block->code->len, start = end; end > 0; end = start) {
        memcpy(after, liveness->now, liveness->words * sizeof *after);
        do
            liveness_step(liveness, block_at(block, --start));
        while (start > 0 && end - start < LONGEST_REGION && !ends_region(block_at(block, start - 1)));

        scheduler->region.code = block_at(block, start);
        scheduler->region.count = end - start;
        if (ends_region(block_at(block, end - 1)) && !is_call(block_at(block, end - 1)))
            memset(after, 0, liveness->words * sizeof *after);
        region_find_dependences(&scheduler->region, liveness, scheduler->rules);
        pressure_prepare(&scheduler->pressure, &scheduler->region, liveness, liveness->now, after);
        schedule_within_registers(scheduler, block->depth);
        write_schedule(scheduler, &g_array_index(scheduled, Instruction, start), order + start);
    }
    block_replace(block, scheduled);
}

void routine_schedule(Routine *function, const ScheduleRules *rules)
{
    g_auto(Liveness) liveness = liveness_of(function);
    g_autofree uint64_t *after = g_new(uint64_t, liveness.words);
    g_autofree uint16_t *value_in = g_new0(uint16_t, function->register_count);
    g_autoptr(GArray) dependences = g_array_new(false, false, sizeof(Dependence));
    g_autofree Scheduler *scheduler = g_new0(Scheduler, 1);
    scheduler->rules = rules;
    scheduler->region.dependences = dependences;
    scheduler->pressure.value_in = value_in;

    uint32_t order = 0;
    for (unsigned b = 0; b < function->blocks->len; b++) {
        liveness_start(&liveness, b);
        schedule_block(scheduler, routine_block(function, b), &liveness, after, order);
        order += routine_block(function, b)->code->len;
    }
}
