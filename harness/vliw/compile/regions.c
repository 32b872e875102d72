/* The order of blocks. Until regions are formed, a block ends in a return, a trap, or a jump to its likelier successor,
 * which a branch to the other may precede. */
#include "vliw/compile/ir.h"

#include <string.h>

enum { NO_BLOCK = INT32_MAX };

typedef struct {
    Instruction *ways[2]; /* the branch, if any, before the jump */
    unsigned count;
} Exits;

static Exits exits_of(const Block *block)
{
    Exits exits = {0};
    for (unsigned i = MAX(block->code->len, 2) - 2; i < block->code->len; i++)
        if (goes_to_block(block_at(block, i)))
            exits.ways[exits.count++] = block_at(block, i);
    return exits;
}

static void skip_empty_blocks(const Routine *function)
{
    enum { MOST_HOPS = 16 }; /* empty blocks can form a loop */
    for (unsigned b = 0; b < function->blocks->len; b++) {
        const Block *block = routine_block(function, b);
        const Exits exits = exits_of(block);
        for (unsigned e = 0; e < exits.count; e++) {
            for (unsigned hop = 0; hop < MOST_HOPS; hop++) {
                const Instruction *first = block_at(routine_block(function, exits.ways[e]->constant), 0);
                if (first->opcode == OP_JUMP && goes_to_block(first))
                    exits.ways[e]->constant = first->constant;
            }
        }
        if (exits.count == 2 && exits.ways[0]->constant == exits.ways[1]->constant)
            g_array_remove_index(block->code, block->code->len - 2);
    }
}

static void retarget(const Routine *function, const uint32_t *numbers)
{
    for (unsigned b = 0; b < function->blocks->len; b++) {
        const Block *block = routine_block(function, b);
        for (unsigned i = 0; i < block->code->len; i++)
            if (goes_to_block(block_at(block, i)))
                block_at(block, i)->constant = numbers[block_at(block, i)->constant];
    }
}

static void sort_in_reverse_postorder(Routine *function)
{
    const unsigned count = function->blocks->len;
    g_autofree uint32_t *path = g_new(uint32_t, count), *finished = g_new(uint32_t, count);
    g_autofree uint8_t *exits_tried = g_new0(uint8_t, count);
    g_autofree bool *is_seen = g_new0(bool, count);
    unsigned length = 0, finished_count = 0;
    for (path[length++] = 0; length > 0;) {
        const uint32_t b = path[length - 1];
        const Exits exits = exits_of(routine_block(function, b));
        is_seen[b] = true;
        if (exits_tried[b] == exits.count) {
            finished[finished_count++] = path[--length];
            continue;
        }
        const uint32_t next = exits.ways[exits_tried[b]++]->constant;
        if (!is_seen[next])
            path[length++] = next;
    }

    g_autofree uint32_t *numbers = g_new0(uint32_t, count);
    g_autoptr(GArray) old = g_steal_pointer(&function->blocks);
    function->blocks = blocks_new();
    while (finished_count-- > 0) {
        const Block block = {g_array_ref(g_array_index(old, Block, finished[finished_count]).code), 0};
        numbers[finished[finished_count]] = function->blocks->len;
        g_array_append_val(function->blocks, block);
    }
    retarget(function, numbers);
}

/* A block is in a header's loop if it leads to the header without going back past it. */
static void deepen_loop(const Routine *function, uint32_t header, bool *is_inside)
{
    memset(is_inside, 0, function->blocks->len * sizeof *is_inside);
    is_inside[header] = true;
    routine_block(function, header)->depth++;
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (uint32_t b = function->blocks->len - 1; b > header; b--) {
            const Exits exits = exits_of(routine_block(function, b));
            for (unsigned e = 0; e < exits.count && !is_inside[b]; e++) {
                if (is_inside[exits.ways[e]->constant]) {
                    is_inside[b] = has_grown = true;
                    routine_block(function, b)->depth++;
                }
            }
        }
    }
}

void routine_sort_blocks(Routine *function)
{
    skip_empty_blocks(function);
    sort_in_reverse_postorder(function);

    const unsigned count = function->blocks->len;
    g_autofree bool *is_header = g_new0(bool, count), *is_inside = g_new(bool, count);
    for (uint32_t b = 0; b < count; b++) {
        const Exits exits = exits_of(routine_block(function, b));
        for (unsigned e = 0; e < exits.count; e++)
            is_header[exits.ways[e]->constant] |= exits.ways[e]->constant <= b;
    }
    for (uint32_t b = 0; b < count; b++)
        if (is_header[b])
            deepen_loop(function, b, is_inside);
}

/* Loops stay together, and paths that end the program go last. */
static unsigned urgency(const Block *block)
{
    return block_at(block, block->code->len - 1)->opcode == OP_TRAP ? 0 : 1 + block->depth;
}

/* Each block follows all that lead forward to it, and as closely as it can the last of them. */
static uint32_t *lay_out(const Routine *function)
{
    const unsigned count = function->blocks->len;
    g_autofree unsigned *awaited = g_new0(unsigned, count);
    for (uint32_t b = 0; b < count; b++) {
        const Exits exits = exits_of(routine_block(function, b));
        for (unsigned e = 0; e < exits.count; e++)
            awaited[exits.ways[e]->constant] += exits.ways[e]->constant > b;
    }
    uint32_t *layout = g_new0(uint32_t, count + 1);
    g_autofree uint32_t *ready = g_new0(uint32_t, count);
    for (unsigned placed = 0, ready_count = 1; ready_count > 0; placed++) {
        unsigned best = 0;
        for (unsigned i = 1; i < ready_count; i++)
            if (urgency(routine_block(function, ready[i])) >= urgency(routine_block(function, ready[best])))
                best = i;
        const uint32_t b = layout[placed] = ready[best];
        memmove(ready + best, ready + best + 1, (--ready_count - best) * sizeof *ready);
        const Exits exits = exits_of(routine_block(function, b));
        for (unsigned e = 0; e < exits.count; e++)
            if (exits.ways[e]->constant > b && --awaited[exits.ways[e]->constant] == 0)
                ready[ready_count++] = exits.ways[e]->constant;
    }
    layout[count] = NO_BLOCK;
    return layout;
}

/* Drops the jump to the block that comes next, if there is one, and says whether there was. */
static bool fall_through(const Routine *function, uint32_t b, uint32_t next)
{
    const Block *block = routine_block(function, b);
    const Exits exits = exits_of(block);
    if (exits.count == 0)
        return false;
    Instruction *branch = exits.ways[0], *jump = exits.ways[exits.count - 1];
    /* If neither comes next, the likelier one should cost one taken branch and not a branch and a jump. */
    if (branch != jump && jump->constant != next) {
        const uint32_t other = branch->constant;
        branch->opcode = branch->opcode == OP_BRANCH ? OP_BRANCH_ZERO : OP_BRANCH;
        branch->constant = jump->constant;
        jump->constant = other;
    }
    if (jump->constant != next)
        return false;
    g_array_set_size(block->code, block->code->len - 1);
    return true;
}

void routine_form_regions(Routine *function)
{
    const unsigned count = function->blocks->len;
    g_autofree unsigned *entries = g_new0(unsigned, count);
    for (uint32_t b = 0; b < count; b++) {
        const Exits exits = exits_of(routine_block(function, b));
        for (unsigned e = 0; e < exits.count; e++)
            entries[exits.ways[e]->constant]++;
    }

    g_autofree uint32_t *layout = lay_out(function), *numbers = g_new0(uint32_t, count);
    GArray *regions = blocks_new();
    bool falls_in = false;
    for (unsigned i = 0; i < count; i++) {
        const Block *block = routine_block(function, layout[i]);
        if (!falls_in || entries[layout[i]] > 1 || block->depth != routine_block(function, layout[i - 1])->depth)
            blocks_add(regions, block->depth);
        numbers[layout[i]] = regions->len - 1;
        falls_in = fall_through(function, layout[i], layout[i + 1]);
        g_array_append_vals(g_array_index(regions, Block, regions->len - 1).code, block->code->data, block->code->len);
    }
    g_array_unref(function->blocks);
    function->blocks = regions;
    retarget(function, numbers);
}
