/* Register allocation by optimistic colouring of the interference graph, after Chaitin and Briggs. */
#include "vliw/compile/liveness.h"

#include <math.h>

enum {
    UNCOLOURED = REGISTER_ZERO,
    FIRST_SCRATCH = REGISTER_ARGUMENT + REGISTER_ARGUMENTS,
    TRIPS = 8, /* that a loop is taken to make */
    DEEPEST = 8,
};

typedef struct {
    double spill_cost;
    Register hint;   /* that it is copied to or from */
    unsigned degree; /* neighbours that are still in the graph */
    unsigned choices;
    bool is_removed;
} Node;

typedef struct {
    const Routine *function;
    Register preserved, end; /* of the machine's registers that may be used */
    Interference graph;
    Node *nodes;
    Register *colours;
    Register *removed; /* in the order in which they left the graph */
    unsigned removed_count;
    Register last_scratch;
} Colouring;

static void weigh(Colouring *colouring, Register first_temporary)
{
    for (unsigned b = 0; b < colouring->function->blocks->len; b++) {
        const Block *block = routine_block(colouring->function, b);
        const double weight = pow(TRIPS, MIN(block->depth, DEEPEST));
        for (unsigned i = 0; i < block->code->len; i++) {
            const Instruction *instruction = block_at(block, i);
            const Register named[] = {instruction->result, instruction->a, instruction->b, instruction->c};
            for (size_t n = 0; n < G_N_ELEMENTS(named); n++)
                colouring->nodes[named[n]].spill_cost += named[n] < first_temporary ? weight : INFINITY;
            if (is_copy(instruction)) {
                colouring->nodes[instruction->result].hint = instruction->a;
                colouring->nodes[instruction->a].hint = instruction->result;
            }
        }
    }
}

static Register lowest_allowed(const Colouring *colouring, Register r)
{
    return colouring->graph.of[r].crosses_call ? colouring->preserved : REGISTER_ARGUMENT;
}

static void remove_node(Colouring *colouring, Register r)
{
    colouring->nodes[r].is_removed = true;
    colouring->removed[colouring->removed_count++] = r;
}

static Register cheapest_to_spill(const Colouring *colouring)
{
    Register best = REGISTER_ZERO;
    double least = INFINITY;
    for (Register r = FIRST_VIRTUAL; r < colouring->graph.count; r++) {
        const Node *node = &colouring->nodes[r];
        if (!node->is_removed && (best == REGISTER_ZERO || node->spill_cost < least * (node->degree + 1))) {
            best = r;
            least = node->spill_cost / (node->degree + 1);
        }
    }
    return best;
}

/* Takes out the registers that are sure to find a colour, and when there are none, the one that matters least. */
static void simplify(Colouring *colouring)
{
    unsigned in_use = 0;
    for (Register r = FIRST_VIRTUAL; r < colouring->graph.count; r++) {
        const Conflicts *conflicts = &colouring->graph.of[r];
        Node *node = &colouring->nodes[r];
        node->is_removed = !conflicts->neighbours;
        if (node->is_removed)
            continue;
        in_use++;
        node->degree = conflicts->neighbours->len;
        for (Register colour = lowest_allowed(colouring, r); colour < colouring->end; colour++)
            node->choices += !set_has(conflicts->taken.bits, colour);
        if (node->degree < node->choices)
            remove_node(colouring, r);
    }
    for (unsigned done = 0; done < in_use; done++) {
        if (done == colouring->removed_count)
            remove_node(colouring, cheapest_to_spill(colouring));
        const Conflicts *conflicts = &colouring->graph.of[colouring->removed[done]];
        for (unsigned i = 0; i < conflicts->neighbours->len; i++) {
            Node *other = &colouring->nodes[neighbour_at(conflicts, i)];
            if (--other->degree < other->choices && !other->is_removed)
                remove_node(colouring, neighbour_at(conflicts, i));
        }
    }
}

/* Scratch registers are taken in turn, since reusing one at once would tie the scheduler's hands. Preserved ones come
 * last and lowest first, since each must be saved. */
static Register choose_colour(Colouring *colouring, Register r)
{
    const Conflicts *conflicts = &colouring->graph.of[r];
    MachineRegisters taken = conflicts->taken;
    for (unsigned i = 0; i < conflicts->neighbours->len; i++)
        set_add(taken.bits, colouring->colours[neighbour_at(conflicts, i)]);

    const Register lowest = lowest_allowed(colouring, r), hinted = colouring->colours[colouring->nodes[r].hint];
    if (hinted >= lowest && hinted < colouring->end && !set_has(taken.bits, hinted))
        return hinted;
    for (Register tried = FIRST_SCRATCH; !conflicts->crosses_call && tried < colouring->preserved; tried++) {
        if (++colouring->last_scratch == colouring->preserved)
            colouring->last_scratch = FIRST_SCRATCH;
        if (!set_has(taken.bits, colouring->last_scratch))
            return colouring->last_scratch;
    }
    for (Register colour = lowest; colour < colouring->end; colour++)
        if (!set_has(taken.bits, colour))
            return colour;
    return UNCOLOURED;
}

static void spill_around(Routine *function, Instruction instruction, const uint32_t *slot_ends, GArray *code)
{
    Register *const named[] = {&instruction.a, &instruction.b, &instruction.c, &instruction.result};
    Instruction store = {0};
    for (size_t n = 0; n < G_N_ELEMENTS(named); n++) {
        if (slot_ends[*named[n]] == 0)
            continue;
        const bool is_result = named[n] == &instruction.result;
        Instruction access = frame_access(function, is_result ? OP_STW : OP_LDW, function->register_count,
                                          slot_ends[*named[n]] - WORD_BYTES, &instruction);
        access.is_spill = true;
        *named[n] = function->register_count++;
        if (is_result)
            store = access;
        else
            g_array_append_val(code, access);
    }
    g_array_append_val(code, instruction);
    if (store.is_spill)
        g_array_append_val(code, store);
}

/* A spilled value lives in the frame: it is stored after each write and loaded before each read. */
static void spill(Routine *function, const uint32_t *slot_ends)
{
    for (unsigned b = 0; b < function->blocks->len; b++) {
        Block *block = routine_block(function, b);
        GArray *code = instructions_new();
        for (unsigned i = 0; i < block->code->len; i++)
            spill_around(function, *block_at(block, i), slot_ends, code);
        block_replace(block, code);
    }
}

static bool colour_or_spill(Routine *function, const VliwMachine *machine, Register first_temporary)
{
    const Register count = function->register_count;
    g_auto(Interference) graph = interference_of(function);
    g_autofree Node *nodes = g_new0(Node, count);
    g_autofree Register *colours = g_new0(Register, count), *removed = g_new(Register, count);
    Colouring colouring = {.function = function,
                           .preserved = first_preserved(machine),
                           .end = machine->registers - function->moves_stack,
                           .graph = graph,
                           .nodes = nodes,
                           .colours = colours,
                           .removed = removed,
                           .last_scratch = FIRST_SCRATCH - 1};
    for (Register r = 0; r < FIRST_VIRTUAL; r++)
        colours[r] = MIN(r, machine->registers - 1);
    weigh(&colouring, first_temporary);
    simplify(&colouring);

    g_autofree uint32_t *slot_ends = g_new0(uint32_t, count);
    bool fits = true;
    for (unsigned i = colouring.removed_count; i-- > 0;) {
        colours[removed[i]] = choose_colour(&colouring, removed[i]);
        if (colours[removed[i]] == UNCOLOURED) {
            slot_ends[removed[i]] = function->frame_bytes += WORD_BYTES;
            fits = false;
        }
    }
    if (fits)
        routine_rename(function, colours);
    else
        spill(function, slot_ends);
    return fits;
}

void routine_allocate(Routine *function, const VliwMachine *machine)
{
    const Register first_temporary = function->register_count;
    while (!colour_or_spill(function, machine, first_temporary))
        continue;
    function->register_count = FIRST_VIRTUAL;
}
