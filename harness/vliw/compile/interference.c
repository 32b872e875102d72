/* Which registers are live at the same time, and merging those that are not. */
#include "vliw/compile/liveness.h"

static Conflicts *conflicts_of(Interference *graph, Register virtual)
{
    Conflicts *conflicts = &graph->of[virtual];
    if (!conflicts->neighbours)
        conflicts->neighbours = g_array_new(false, false, sizeof(Register));
    return conflicts;
}

static void add_conflict(Interference *graph, Register of, Register with)
{
    if (of < FIRST_VIRTUAL)
        return;
    if (with < FIRST_VIRTUAL)
        set_add(conflicts_of(graph, of)->taken.bits, with);
    else
        g_array_append_val(conflicts_of(graph, of)->neighbours, with);
}

/* A result conflicts with all that is live after it, except the value that it copies. */
static void add_conflicts(Interference *graph, const Liveness *liveness, const Instruction *instruction)
{
    const Register result = instruction->result;
    const Register named[] = {result, instruction->a, instruction->b, instruction->c};
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++)
        if (named[i] >= FIRST_VIRTUAL)
            conflicts_of(graph, named[i]);
    if (result == REGISTER_ZERO)
        return;
    const Register same = is_copy(instruction) ? instruction->a : result;
    for (size_t w = 0; w < liveness->words; w++) {
        for (uint64_t bits = liveness->now[w]; bits != 0; bits &= bits - 1) {
            const Register live = (Register)(w * 64) + (Register)__builtin_ctzll(bits);
            if (live == result || live == same)
                continue;
            add_conflict(graph, result, live);
            add_conflict(graph, live, result);
            graph->of[live].crosses_call |= is_call(instruction);
        }
    }
}

static void drop_repeats(Interference *graph)
{
    g_autofree Register *seen_by = g_new0(Register, graph->count);
    for (Register r = FIRST_VIRTUAL; r < graph->count; r++) {
        GArray *neighbours = graph->of[r].neighbours;
        if (!neighbours)
            continue;
        unsigned kept = 0;
        for (unsigned i = 0; i < neighbours->len; i++) {
            const Register other = neighbour_at(&graph->of[r], i);
            if (seen_by[other] != r)
                g_array_index(neighbours, Register, kept++) = other;
            seen_by[other] = r;
        }
        g_array_set_size(neighbours, kept);
    }
}

Interference interference_of(const Routine *function)
{
    Interference graph = {g_new0(Conflicts, function->register_count), function->register_count};
    g_auto(Liveness) liveness = liveness_of(function);
    for (unsigned b = 0; b < function->blocks->len; b++) {
        const Block *block = routine_block(function, b);
        liveness_start(&liveness, b);
        for (unsigned i = block->code->len; i-- > 0;) {
            add_conflicts(&graph, &liveness, block_at(block, i));
            liveness_step(&liveness, block_at(block, i));
        }
    }
    drop_repeats(&graph);
    return graph;
}

void interference_clear(Interference *interference)
{
    for (Register r = FIRST_VIRTUAL; r < interference->count; r++)
        if (interference->of[r].neighbours)
            g_array_unref(interference->of[r].neighbours);
    g_free(interference->of);
}

void routine_rename(Routine *function, const Register *names)
{
    for (unsigned b = 0; b < function->blocks->len; b++) {
        const Block *block = routine_block(function, b);
        unsigned kept = 0;
        for (unsigned i = 0; i < block->code->len; i++) {
            Instruction renamed = *block_at(block, i);
            renamed.result = names[renamed.result];
            renamed.a = names[renamed.a];
            renamed.b = names[renamed.b];
            renamed.c = names[renamed.c];
            if (!is_copy(&renamed) || renamed.result != renamed.a)
                *block_at(block, kept++) = renamed;
        }
        g_array_set_size(block->code, kept);
    }
}

static Register merged_into(Register *names, Register r)
{
    while (names[r] != r)
        r = names[r] = names[names[r]];
    return r;
}

static void try_to_merge(Interference *graph, Register *names, Register kept, Register merged)
{
    if (kept == merged)
        return;
    if (graph->of[kept].neighbours->len < graph->of[merged].neighbours->len) {
        try_to_merge(graph, names, merged, kept);
        return;
    }
    const Conflicts *fewer = &graph->of[merged];
    for (unsigned i = 0; i < fewer->neighbours->len; i++)
        if (merged_into(names, neighbour_at(fewer, i)) == kept)
            return;
    g_array_append_vals(graph->of[kept].neighbours, fewer->neighbours->data, fewer->neighbours->len);
    names[merged] = kept;
}

static void merge_copies(Interference *graph, Register *names, const Block *block)
{
    for (unsigned i = 0; i < block->code->len; i++) {
        const Instruction *copy = block_at(block, i);
        if (is_copy(copy) && copy->result >= FIRST_VIRTUAL && copy->a >= FIRST_VIRTUAL)
            try_to_merge(graph, names, merged_into(names, copy->result), merged_into(names, copy->a));
    }
}

void routine_coalesce(Routine *function)
{
    g_auto(Interference) graph = interference_of(function);
    g_autofree Register *names = g_new(Register, graph.count);
    for (Register r = 0; r < graph.count; r++)
        names[r] = r;

    unsigned deepest = 0;
    for (unsigned b = 0; b < function->blocks->len; b++)
        deepest = MAX(deepest, routine_block(function, b)->depth);
    for (unsigned depth = deepest + 1; depth-- > 0;)
        for (unsigned b = 0; b < function->blocks->len; b++)
            if (routine_block(function, b)->depth == depth)
                merge_copies(&graph, names, routine_block(function, b));

    /* Numbering what is left without gaps keeps the later passes' sets small. */
    g_autofree Register *numbers = g_new0(Register, graph.count);
    function->register_count = 0;
    for (Register r = 0; r < graph.count; r++)
        if (r < FIRST_VIRTUAL || (names[r] == r && graph.of[r].neighbours))
            numbers[r] = function->register_count++;
    for (Register r = FIRST_VIRTUAL; r < graph.count; r++)
        numbers[r] = numbers[merged_into(names, r)];
    routine_rename(function, numbers);
}
