/* What a load plan adds to a function before it is scheduled: prefetches, and longer bodies for loops. */
#include "vliw/compile/depend.h"

static const SiteDistance *distance_of(const Routine *function, const Instruction *instruction,
                                       const SiteDistance *distances)
{
    static const SiteDistance none;
    const bool has_site = opcode_unit(instruction->opcode) == UNIT_MEMORY && instruction->site != function->frame_site;
    return has_site ? &distances[instruction->site] : &none;
}

/* The most that any of the block's accesses asks of it. */
static SiteDistance wishes_of(const Routine *function, const Block *block, const SiteDistance *distances)
{
    SiteDistance most = {0};
    for (unsigned i = 0; i < block->code->len; i++) {
        const SiteDistance *distance = distance_of(function, block_at(block, i), distances);
        most.extra_cycles = MAX(most.extra_cycles, distance->extra_cycles);
        most.overlapped_trips = MAX(most.overlapped_trips, distance->overlapped_trips);
        most.follows_index |= distance->follows_index;
    }
    return most;
}

bool routine_has_longer_loads(const Routine *function, const SiteDistance *distances)
{
    for (unsigned b = 0; b < function->blocks->len; b++)
        if (wishes_of(function, routine_block(function, b), distances).extra_cycles > 0)
            return true;
    return false;
}

static Instruction prefetch_for(const Instruction *access, Register base, int32_t ahead_bytes)
{
    return (Instruction){.opcode = OP_PREFETCH,
                         .a = base,
                         .constant = access->constant + (uint32_t)ahead_bytes,
                         .is_dismissible = true,
                         .site = access->site,
                         .file = access->file,
                         .line = access->line};
}

/* Makes it read the new names of its sources, and says whether any has one. */
static bool rename_sources(Instruction *instruction, const Register *names)
{
    Register *const sources[] = {&instruction->a, &instruction->b, &instruction->c};
    bool has_any = false;
    for (size_t s = 0; s < G_N_ELEMENTS(sources); s++) {
        has_any |= names[*sources[s]] != REGISTER_ZERO;
        *sources[s] = names[*sources[s]] != REGISTER_ZERO ? names[*sources[s]] : *sources[s];
    }
    return has_any;
}

/* Gives every value that comes from an index a twin for the later trip. Twins that lead to no prefetch are dead. */
static void follow_indices(Routine *function, Block *block, const SiteDistance *distances)
{
    g_autofree Register *twins = g_new0(Register, function->register_count);
    GArray *code = instructions_new();
    for (unsigned i = 0; i < block->code->len; i++) {
        const Instruction *original = block_at(block, i);
        const SiteDistance *distance = distance_of(function, original, distances);
        Instruction twin = *original;
        const bool is_derived = rename_sources(&twin, twins);
        if (distance->follows_index && twin.a != original->a) {
            const Instruction prefetch = prefetch_for(original, twin.a, 0);
            g_array_append_val(code, prefetch);
        }
        const bool has_twin =
            original->result >= FIRST_VIRTUAL && (is_derived ? !distance->follows_index : distance->later_bytes != 0);
        twins[original->result] = twin.result = has_twin ? function->register_count++ : REGISTER_ZERO;
        twin.constant += is_derived ? 0 : (uint32_t)distance->later_bytes;
        twin.is_dismissible = opcode_is_load(twin.opcode);
        /* A stale value only misdirects a prefetch, so it may pass any store. */
        twin.place = (Place){.kind = OBJECT_CONSTANT};
        if (has_twin)
            g_array_append_val(code, twin);
        g_array_append_vals(code, original, 1);
    }
    block_replace(block, code);
}

static bool has_rival_store(const Block *block, const Instruction *load)
{
    for (unsigned i = 0; i < block->code->len; i++)
        if (opcode_is_store(block_at(block, i)->opcode) && places_may_overlap(&block_at(block, i)->place, &load->place))
            return true;
    return false;
}

/* A prefetch borrows its access's base register, so it must come first if the access overwrites that. */
static void distance_accesses(const Routine *function, Block *block, const SiteDistance *distances)
{
    GArray *code = instructions_new();
    for (unsigned i = 0; i < block->code->len; i++) {
        Instruction access = *block_at(block, i);
        const SiteDistance *distance = distance_of(function, &access, distances);
        access.extra_cycles = access.result != REGISTER_ZERO ? distance->extra_cycles : 0;
        if (access.extra_cycles > 0 && distance->passes_stores && has_rival_store(block, &access)) {
            Instruction scout = prefetch_for(&access, access.a, 0);
            scout.extra_cycles = access.extra_cycles;
            access.extra_cycles = 0;
            g_array_append_val(code, scout);
        }
        g_array_append_val(code, access);
        if (distance->prefetches && access.opcode != OP_PREFETCH) {
            const Instruction prefetch = prefetch_for(&access, access.a, distance->ahead_bytes);
            g_array_insert_val(code, code->len - (access.result == access.a), prefetch);
        }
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
            rename_sources(&copy, names);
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

void routine_apply_distances(Routine *function, const SiteDistance *distances)
{
    bool has_twins = false;
    for (uint32_t b = 0; b < function->blocks->len; b++) {
        if (wishes_of(function, routine_block(function, b), distances).follows_index) {
            follow_indices(function, routine_block(function, b), distances);
            has_twins = true;
        }
    }
    if (has_twins)
        routine_drop_dead_code(function);

    g_auto(Liveness) liveness = {0};
    for (uint32_t b = 0; b < function->blocks->len; b++) {
        Block *block = routine_block(function, b);
        distance_accesses(function, block, distances);
        const unsigned wished = wishes_of(function, block, distances).overlapped_trips;
        const unsigned trips = is_simple_loop(block, b) ? MIN(wished, LONGEST_REGION / block->code->len) : 1;
        if (trips <= 1)
            continue;
        if (!liveness.at_entry)
            liveness = liveness_of(function);
        unroll(function, b, trips, &liveness);
    }
}
