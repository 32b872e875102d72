#include "layout/plan.h"

#include <string.h>

/* What is this share of all the blocks that ran is worth spending bytes on. */
static const double HOT_SHARE = 2e-4;

/* A loop is aligned if it goes round this often for each time that it runs through the padding. */
static const double LEAST_TRIPS = 4;

/* A function's alignment beyond a cache line only makes conflicts, unless the program can see it. */
enum { LINE_ALIGNMENT = 6, LONGEST_LOOP_BYTES = 512, JUMP_BYTES = 4 };

const Style STYLES[] = {
    {"blocks ordered, short tails copied, and loops, targets and functions aligned", true, 48, 5, 4, 5},
    {"blocks ordered, short tails copied and loops aligned", true, 48, 6, 0, 4},
    {"blocks ordered, long tails copied, and loops, targets and functions aligned", true, 160, 6, 5, 6},
    {"blocks ordered and loops aligned", true, 0, 6, 0, 4},
    {"blocks ordered and packed", true, 16, 0, 0, 0},
    {"the compiler's blocks, with loops and functions aligned", false, 0, 6, 0, 6},
};
const unsigned STYLE_COUNT = G_N_ELEMENTS(STYLES);

typedef struct {
    const Assembly *assembly;
    const AsmFunction *function;
    const unsigned *bytes;
    const BlockCount *counts;
    const Style *style;
    double hot_count;
} Planner;

static double edge_count(const Planner *planner, unsigned from, unsigned to)
{
    const AsmBlock *block = &planner->function->blocks[from];
    const BlockCount count = planner->counts[from];
    return (double)((block->next == to ? count.fell : 0) + (block->taken == to ? block_count_taken(count) : 0));
}

static AsmFlow exit_flow(const Planner *planner, unsigned block)
{
    const unsigned exit = planner->function->blocks[block].exit;
    return exit == ASM_NONE ? FLOW_ON : planner->assembly->lines[exit].flow;
}

/* ASM_NONE if control mostly leaves the function or goes through a table. */
static unsigned likeliest_successor(const Planner *planner, unsigned block)
{
    const BlockCount count = planner->counts[block];
    return block_count_taken(count) > count.fell ? planner->function->blocks[block].taken
                                                 : planner->function->blocks[block].next;
}

typedef enum { COLD, PINNED, HOT } Heat;

/* Pinned blocks did not run, but end the hot part. On AArch64 those include what a hot branch must reach. */
static Heat *take_heat(const Planner *planner)
{
    const AsmFunction *function = planner->function;
    Heat *heat = g_new0(Heat, function->block_count);
    for (unsigned b = 0; b < function->block_count; b++) {
        const AsmBlock *block = &function->blocks[b];
        if (b > 0 && planner->counts[b].entered == 0) {
            heat[b] = MAX(heat[b], block->is_anchored || !planner->style->orders_blocks ? PINNED : COLD);
            continue;
        }
        heat[b] = HOT;
        const unsigned successors[] = {block->taken, block->next};
        for (unsigned i = 0; i < 2 && planner->assembly->isa == ISA_AARCH64 && exit_flow(planner, b) == FLOW_BRANCH;
             i++)
            if (successors[i] != ASM_NONE)
                heat[successors[i]] = MAX(heat[successors[i]], PINNED);
    }
    bool has_hot_pad = false;
    for (unsigned b = 0; b < function->block_count; b++)
        has_hot_pad |= function->blocks[b].is_landing_pad && heat[b] != COLD;
    for (unsigned b = 0; has_hot_pad && b < function->block_count; b++)
        heat[b] = MAX(heat[b], function->blocks[b].is_landing_pad ? PINNED : COLD);
    return heat;
}

static void add_step(GArray *steps, unsigned block, bool is_hot)
{
    g_array_append_vals(steps, &(AsmStep){.block = block, .is_realigned = is_hot}, 1);
}

static void order_hot_blocks(const Planner *planner, const Heat *heat, GArray *steps)
{
    const AsmFunction *function = planner->function;
    g_autofree unsigned *blocks = g_new(unsigned, function->block_count);
    g_autofree unsigned *node_of = g_new(unsigned, function->block_count);
    g_autofree GraphNode *nodes = g_new(GraphNode, function->block_count);
    g_autofree GraphEdge *edges = g_new(GraphEdge, 2 * (size_t)function->block_count);
    Graph graph = {nodes, 0, edges, 0};
    for (unsigned b = 0; b < function->block_count; b++) {
        node_of[b] = graph.node_count;
        blocks[graph.node_count] = b;
        nodes[graph.node_count] = (GraphNode){planner->bytes[b], (double)planner->counts[b].entered};
        graph.node_count += heat[b] == HOT;
    }
    for (unsigned n = 0; n < graph.node_count; n++) {
        const AsmBlock *block = &function->blocks[blocks[n]];
        const unsigned successors[] = {block->next, block->taken == block->next ? ASM_NONE : block->taken};
        /* Falling through saves an unconditional jump altogether. Other things equal, the compiler's order stays. */
        const double worth = exit_flow(planner, blocks[n]) == FLOW_BRANCH ? 1 : 1.05;
        for (unsigned i = 0; i < 2; i++)
            if (successors[i] != ASM_NONE && heat[successors[i]] == HOT &&
                edge_count(planner, blocks[n], successors[i]) > 0)
                edges[graph.edge_count++] = (GraphEdge){
                    n, node_of[successors[i]], edge_count(planner, blocks[n], successors[i]) * worth * (i ? 1 : 1.001)};
    }
    g_autofree unsigned *order = graph_order_blocks(&graph);
    for (unsigned n = 0; n < graph.node_count; n++)
        add_step(steps, blocks[order[n]], true);
}

/* Appends copies of the likeliest path from `block`, if within the limit it comes to the block that follows, or to a
 * return or a jump that would be taken anyway. */
static void copy_tail(const Planner *planner, unsigned block, unsigned following, GArray *steps)
{
    const unsigned length = steps->len, from = g_array_index(steps, AsmStep, length - 1).block;
    double staying = 1; /* the share of control that has not left the path */
    for (unsigned bytes = 0; block != from && staying > 0.5;) {
        const AsmBlock *tail = &planner->function->blocks[block];
        if ((bytes += MAX(planner->bytes[block], 1)) > planner->style->copy_bytes || tail->has_inline ||
            planner->counts[block].entered == 0)
            break;
        g_array_append_vals(steps, &(AsmStep){.block = block, .is_copy = true, .is_realigned = true}, 1);
        const unsigned next = likeliest_successor(planner, block);
        if (next == ASM_NONE || (following != ASM_NONE && (tail->next == following || tail->taken == following)))
            return;
        staying *= edge_count(planner, block, next) / (double)planner->counts[block].entered;
        block = next;
    }
    g_array_set_size(steps, length);
}

/* Where a step ends in a jump, after its branch if it has one; ASM_NONE if it needs none. */
static unsigned jump_target(const Planner *planner, AsmStep *step, unsigned following)
{
    const AsmBlock *block = &planner->function->blocks[step->block];
    if (following != ASM_NONE && (block->next == following || block->taken == following))
        return ASM_NONE;
    if (exit_flow(planner, step->block) != FLOW_BRANCH)
        return block->next != ASM_NONE ? block->next : block->taken;
    const BlockCount count = planner->counts[step->block];
    step->is_inverted = count.fell > block_count_taken(count);
    return step->is_inverted ? block->taken : block->next;
}

static GArray *with_copies(const Planner *planner, const GArray *ordered)
{
    GArray *steps = g_array_new(false, false, sizeof(AsmStep));
    for (unsigned i = 0; i < ordered->len; i++) {
        AsmStep step = g_array_index(ordered, AsmStep, i);
        const unsigned following = i + 1 < ordered->len ? g_array_index(ordered, AsmStep, i + 1).block : ASM_NONE;
        const unsigned target = jump_target(planner, &step, following);
        g_array_append_val(steps, step);
        if (target != ASM_NONE && edge_count(planner, step.block, target) >= planner->hot_count)
            copy_tail(planner, target, following, steps);
    }
    return steps;
}

/* How often control runs into a step from the one before, through any padding. */
static double run_in_count(const Planner *planner, const AsmStep *steps, unsigned index)
{
    return edge_count(planner, steps[index - 1].block, steps[index].block);
}

typedef struct {
    unsigned first, last; /* steps */
    double count;         /* of the jump back */
} BackEdge;

static int hottest_first(const void *left, const void *right)
{
    const double first = ((const BackEdge *)left)->count, second = ((const BackEdge *)right)->count;
    return (first < second) - (first > second);
}

static GArray *find_loops(const Planner *planner, const AsmStep *steps, unsigned count)
{
    GArray *loops = g_array_new(false, false, sizeof(BackEdge));
    g_autofree unsigned *step_of = g_new(unsigned, planner->function->block_count);
    memset(step_of, 0xff, planner->function->block_count * sizeof *step_of);
    for (unsigned i = 0; i < count; i++) {
        if (steps[i].is_copy)
            continue;
        step_of[steps[i].block] = i;
        const AsmBlock *block = &planner->function->blocks[steps[i].block];
        const unsigned successors[] = {block->taken, block->next};
        for (unsigned s = 0; s < 2; s++)
            if (successors[s] != ASM_NONE && step_of[successors[s]] != ASM_NONE)
                g_array_append_vals(
                    loops, &(BackEdge){step_of[successors[s]], i, edge_count(planner, steps[i].block, successors[s])},
                    1);
    }
    g_array_sort(loops, hottest_first);
    return loops;
}

/* No padding goes inside a hotter loop, which it would lengthen. Returns the entry's alignment, if it starts a loop. */
static unsigned align_loops(const Planner *planner, AsmStep *steps, unsigned count, bool *is_inside)
{
    const unsigned alignment = planner->style->loop_alignment, unit = 1U << alignment;
    unsigned entry_alignment = 0;
    g_autoptr(GArray) loops = find_loops(planner, steps, count);
    for (const BackEdge *loop = (BackEdge *)loops->data; alignment > 0 && loop < (BackEdge *)loops->data + loops->len;
         loop++) {
        unsigned bytes = JUMP_BYTES;
        for (unsigned i = loop->first; i <= loop->last; i++)
            bytes += planner->bytes[steps[i].block];
        if (loop->count < planner->hot_count || bytes > LONGEST_LOOP_BYTES || is_inside[loop->first] ||
            steps[loop->first].alignment > 0 ||
            (loop->first > 0 && loop->count < LEAST_TRIPS * run_in_count(planner, steps, loop->first)))
            continue;
        memset(is_inside + loop->first + 1, true, loop->last - loop->first);
        entry_alignment = loop->first == 0 ? alignment : entry_alignment;
        steps[loop->first].alignment = alignment;
        steps[loop->first].most_skip = MIN((bytes - 1) % unit + JUMP_BYTES, unit - 1);
    }
    return entry_alignment;
}

static unsigned align(const Planner *planner, AsmStep *steps, unsigned count)
{
    g_autofree bool *is_inside = g_new0(bool, count);
    const unsigned entry_alignment = align_loops(planner, steps, count, is_inside);
    const unsigned alignment = planner->style->target_alignment;
    for (unsigned i = 1; alignment > 0 && i < count; i++) {
        const double entered = (double)planner->counts[steps[i].block].entered;
        if (steps[i].alignment == 0 && !steps[i].is_copy && !is_inside[i] && entered >= planner->hot_count &&
            run_in_count(planner, steps, i) == 0) {
            steps[i].alignment = alignment;
            steps[i].most_skip = (1U << alignment) * 3 / 4;
        }
    }
    return entry_alignment;
}

static void plan_function(const Planner *planner, Placement *placement)
{
    const AsmFunction *function = planner->function;
    g_autofree Heat *heat = take_heat(planner);
    g_autoptr(GArray) ordered = g_array_new(false, false, sizeof(AsmStep));
    if (planner->style->orders_blocks)
        order_hot_blocks(planner, heat, ordered);
    for (unsigned b = 0; b < function->block_count; b++)
        if (planner->style->orders_blocks ? heat[b] == PINNED : true)
            add_step(ordered, b, true);
    GArray *steps = placement->steps = with_copies(planner, ordered);
    placement->hot_count = steps->len;
    const unsigned for_loop = align(planner, (AsmStep *)steps->data, steps->len);
    const bool is_hot = (double)planner->counts[0].entered >= planner->hot_count;
    placement->alignment = MAX(placement->alignment, MAX(for_loop, is_hot ? planner->style->function_alignment : 0));
    for (unsigned b = 0; b < function->block_count; b++)
        if (heat[b] == COLD)
            add_step(steps, b, false);
}

/* The routines that ran, as nodes in the order of profile->ran. Returns how many blocks ran in all. */
static double weigh_functions(const Code *code, const Profile *profile, GraphNode *nodes, unsigned *node_of)
{
    double total = 0;
    for (unsigned n = 0; n < profile->ran->len; n++) {
        const unsigned r = g_array_index(profile->ran, unsigned, n);
        node_of[r] = n;
        for (unsigned b = 0; b < code->routines[r].function->block_count; b++) {
            const double count = (double)profile_blocks(profile, r)[b].entered;
            nodes[n].bytes += count > 0 ? code->routines[r].block_bytes[b] : 0;
            nodes[n].weight += count * code->routines[r].block_bytes[b];
            total += count;
        }
    }
    return total;
}

Layout *plan_layout(const Code *code, const Profile *profile, const Style *style)
{
    g_autofree GraphNode *nodes = g_new0(GraphNode, profile->ran->len + 1);
    g_autofree unsigned *node_of =
        memset(g_new(unsigned, code->routine_count), 0xff, code->routine_count * sizeof *node_of);
    const double total = weigh_functions(code, profile, nodes, node_of);
    g_autofree GraphEdge *edges = g_new(GraphEdge, profile->calls->len + 1);
    Graph graph = {nodes, profile->ran->len, edges, 0};
    for (unsigned e = 0; e < profile->calls->len; e++) {
        const GraphEdge call = g_array_index(profile->calls, GraphEdge, e);
        if (node_of[call.to] != ASM_NONE)
            edges[graph.edge_count++] = (GraphEdge){node_of[call.from], node_of[call.to], call.weight};
    }
    g_autofree unsigned *order = graph_order_functions(&graph);
    Layout *layout = layout_new(code);
    for (unsigned n = 0; n < graph.node_count; n++) {
        const unsigned r = g_array_index(profile->ran, unsigned, order[n]);
        const Routine *routine = &code->routines[r];
        const Planner planner = {
            routine_assembly(code, routine), routine->function, routine->block_bytes, profile_blocks(profile, r), style,
            MAX(total * HOT_SHARE, 1)};
        Placement *placement = layout_add(layout, routine);
        if (!routine->may_be_pointed_at)
            placement->alignment = MIN(placement->alignment, LINE_ALIGNMENT);
        plan_function(&planner, placement);
    }
    return layout;
}
