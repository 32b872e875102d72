/* What a load plan adds to a function before it is scheduled: prefetches, and longer bodies for loops. */
#include "vliw/compile/depend.h"

static const SiteDistance *distance_of(const Routine *function, const Instruction *instruction,
                                       const SiteDistance *distances)
{
    static const SiteDistance none;
    const bool has_site = opcode_unit(instruction->opcode) == UNIT_MEMORY && instruction->site != function->frame_site;
    return has_site ? &distances[instruction->site] : &none;
}

bool routine_has_longer_loads(const Routine *function, const SiteDistance *distances)
{
    for (unsigned b = 0; b < function->blocks->len; b++) {
        const Block *block = routine_block(function, b);
        for (unsigned i = 0; i < block->code->len; i++)
            if (distance_of(function, block_at(block, i), distances)->extra_cycles > 0)
                return true;
    }
    return false;
}

/* A prefetch borrows its access's base register, so it lengthens no value's life. */
static void add_prefetches(const Routine *function, Block *block, const SiteDistance *distances)
{
    GArray *code = instructions_new();
    for (unsigned i = 0; i < block->code->len; i++) {
        const Instruction *access = block_at(block, i);
        const SiteDistance *distance = distance_of(function, access, distances);
        g_array_append_vals(code, access, 1);
        if (!distance->prefetches)
            continue;
        const Instruction prefetch = {.opcode = OP_PREFETCH,
                                      .a = access->a,
                                      .constant = access->constant + (uint32_t)distance->ahead_bytes,
                                      .is_dismissible = true,
                                      .site = access->site,
                                      .file = access->file,
                                      .line = access->line};
        g_array_insert_val(code, code->len - (access->result == access->a), prefetch);
    }
    block_replace(block, code);
}

/* Whether the block is a whole loop, without calls, that ends by branching back or running on into the next. */
static bool is_simple_loop(const Block *block, uint32_t index)
{
    for (unsigned i = 0; i < block->code->len; i++) {
        const Instruction *instruction = block_at(block, i);
        if (ends_region(instruction))
            return false;
        if (is_conditional(instruction) && instruction->constant == index)
            return i + 1 == block->code->len;
    }
    return false;
}

static bool is_seen_outside(const Block *block, uint32_t index, const Liveness *liveness, Register r)
{
    for (unsigned i = 0; i + 1 < block->code->len; i++)
        if (is_conditional(block_at(block, i)) && set_has(live_at_entry(liveness, block_at(block, i)->constant), r))
            return true;
    return set_has(live_at_entry(liveness, index + 1), r);
}

/* Every copy keeps its test, so the trip count need not be known. Each but the last writes to new registers where the
 * code after the loop cannot tell, which frees the next copy's loads to move up past it. */
static void unroll(Routine *function, uint32_t index, unsigned trips, const Liveness *liveness)
{
    Block *block = routine_block(function, index);
    g_autofree Register *names = g_new0(Register, function->register_count);
    GArray *code = instructions_new();
    for (unsigned trip = 1; trip <= trips; trip++) {
        for (unsigned i = 0; i < block->code->len; i++) {
            Instruction copy = *block_at(block, i);
            Register *const sources[] = {&copy.a, &copy.b, &copy.c};
            for (size_t s = 0; s < G_N_ELEMENTS(sources); s++)
                *sources[s] = names[*sources[s]] ? names[*sources[s]] : *sources[s];
            if (copy.result >= FIRST_VIRTUAL && !is_seen_outside(block, index, liveness, copy.result))
                copy.result = names[copy.result] = trip < trips ? function->register_count++ : copy.result;
            if (trip < trips && i + 1 == block->code->len) {
                copy.opcode = copy.opcode == OP_BRANCH ? OP_BRANCH_ZERO : OP_BRANCH;
                copy.constant = index + 1;
            }
            g_array_append_val(code, copy);
        }
    }
    block_replace(block, code);
}

static unsigned trips_for(const Routine *function, const Block *block, const SiteDistance *distances)
{
    unsigned trips = 0;
    for (unsigned i = 0; i < block->code->len; i++)
        trips = MAX(trips, distance_of(function, block_at(block, i), distances)->overlapped_trips);
    return trips > 1 ? MIN(trips, LONGEST_REGION / block->code->len) : 1;
}

void routine_apply_distances(Routine *function, const SiteDistance *distances)
{
    g_auto(Liveness) liveness = {0};
    for (uint32_t b = 0; b < function->blocks->len; b++) {
        Block *block = routine_block(function, b);
        add_prefetches(function, block, distances);
        const unsigned trips = trips_for(function, block, distances);
        if (trips <= 1 || !is_simple_loop(block, b))
            continue;
        if (!liveness.at_entry)
            liveness = liveness_of(function);
        unroll(function, b, trips, &liveness);
    }
}
