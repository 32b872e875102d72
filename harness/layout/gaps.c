/* Colouring and its control. Both keep the functions' order, and only put gaps between them. */
#include "base/units.h"
#include "layout/binary.h"
#include "layout/methods.h"
#include "layout/profile.h"

#include <string.h>

/* Popular edges are sought among the heaviest so many. */
enum { MOST_POPULAR = 256 };

/* A program's addresses, with the gap before each routine that led to them. */
typedef struct {
    const Code *code;
    size_t line_bytes, way_bytes;
    size_t *gaps;
    guint64 *addresses;
    size_t text_bytes;
} Spacing;

static Spacing spacing_as_compiled(const Code *code, const CacheLevel *cache)
{
    Spacing spacing = {code,
                       cache->line_bytes,
                       cache->bytes / cache->ways,
                       g_new0(size_t, code->routine_count),
                       g_new(guint64, code->routine_count),
                       code->original->text_bytes};
    for (unsigned r = 0; r < code->routine_count; r++)
        spacing.addresses[r] = code->routines[r].address;
    return spacing;
}

static void spacing_clear(Spacing *spacing)
{
    g_free(spacing->gaps);
    g_free(spacing->addresses);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Spacing, spacing_clear)

static Layout *spacing_layout(const Spacing *spacing)
{
    Layout *layout = layout_new(spacing->code);
    layout->is_in_place = true;
    for (unsigned r = 0; r < spacing->code->routine_count; r++)
        if (spacing->gaps[r] > 0)
            layout_add(layout, &spacing->code->routines[r])->gap_bytes = spacing->gaps[r];
    return layout;
}

/* Alignment can swallow a gap and a gap can lengthen a jump, so only the executable knows the addresses. */
static bool spacing_read_back(Spacing *spacing, GError **error)
{
    g_autoptr(Layout) layout = spacing_layout(spacing);
    g_autoptr(Executable) executable = layout_build(layout, spacing->code, error);
    g_autoptr(Binary) binary = executable ? binary_open(executable->path, error) : NULL;
    if (!binary)
        return false;
    for (unsigned r = 0; r < spacing->code->routine_count; r++)
        spacing->addresses[r] =
            binary_mark(binary, "%u.%u", spacing->code->routines[r].unit, spacing->code->routines[r].index);
    spacing->text_bytes = executable->text_bytes;
    return true;
}

/* Whether the program could notice that a gap of whole lines had broken its alignment. */
static bool shows_alignment(const Routine *routine, size_t line_bytes)
{
    return routine->may_be_pointed_at && (size_t)1 << routine->function->alignment > line_bytes;
}

/* Such functions keep their alignment, unless there are enough of them to fill a set: then it is the conflict. */
static bool takes_gap(const LayoutRequest *request, const Routine *routine)
{
    const Code *code = request->code;
    if (routine->function->fixed || routine->function->is_fragment)
        return false;
    if (!shows_alignment(routine, request->cache.line_bytes))
        return true;
    unsigned alike = 0;
    for (unsigned r = 0; r < code->routine_count && alike < request->cache.ways; r++)
        alike += shows_alignment(&code->routines[r], request->cache.line_bytes);
    return alike >= request->cache.ways;
}

/* Changes the gaps so that, as far as can be foreseen, each routine starts on its line's colour. The first keeps its
 * place and sets the others' origin. Returns how far the end of the code moves. */
static gint64 spacing_aim(Spacing *spacing, const gint64 *lines, bool *has_changed)
{
    const gint64 line_bytes = (gint64)spacing->line_bytes, sets = (gint64)spacing->way_bytes / line_bytes;
    gint64 shift = 0, origin = NO_COLOR;
    *has_changed = false;
    for (unsigned r = 0; r < spacing->code->routine_count; r++) {
        const Routine *routine = &spacing->code->routines[r];
        const gint64 gap = (gint64)spacing->gaps[r], alignment = (gint64)1 << routine->function->alignment;
        const gint64 start = (gint64)spacing->addresses[r] - gap;
        if (r > 0 && shift % alignment != 0) {
            const gint64 end = (gint64)(spacing->addresses[r - 1] + routine[-1].bytes) + shift;
            shift = (end + alignment - 1) / alignment * alignment - start;
        }
        if (lines[r] == NO_COLOR)
            continue;
        const gint64 line = (start + shift) / line_bytes;
        origin = origin == NO_COLOR ? line - lines[r] : origin;
        const gint64 wanted = ((origin + lines[r] - line) % sets + sets) % sets * line_bytes;
        *has_changed |= wanted != gap;
        shift += wanted - gap;
        spacing->gaps[r] = (size_t)wanted;
    }
    return shift;
}

/* GraphEdge: the calls between each pair of functions in both directions together, heaviest first. */
static GArray *popular_edges(const LayoutRequest *request, const Profile *profile)
{
    const Code *code = request->code;
    GArray *edges = g_array_new(false, false, sizeof(GraphEdge));
    for (unsigned i = 0; i < profile->calls->len; i++) {
        const GraphEdge *call = &g_array_index(profile->calls, GraphEdge, i);
        GraphEdge *back = (GraphEdge *)edges->data;
        unsigned e = 0;
        while (e < edges->len && (back[e].from != call->to || back[e].to != call->from))
            e++;
        if (e < edges->len)
            back[e].weight += call->weight;
        else if (edges->len < MOST_POPULAR && takes_gap(request, &code->routines[call->from]) &&
                 takes_gap(request, &code->routines[call->to]))
            g_array_append_vals(edges, call, 1);
    }
    g_array_sort(edges, graph_edge_compare);
    return edges;
}

typedef struct {
    gint64 *lines; /* for each routine */
    unsigned edges, functions;
    bool has_calls; /* even if none could be afforded */
} Coloring;

/* Colours the first edges, on a graph of their functions alone. */
static Coloring color_edges(const LayoutRequest *request, const GArray *popular, unsigned count)
{
    const Code *code = request->code;
    g_autofree unsigned *node_of = g_new0(unsigned, code->routine_count); /* from 1 */
    g_autofree GraphNode *nodes = g_new(GraphNode, 2 * (size_t)count + 1);
    g_autofree GraphEdge *edges = g_memdup2(popular->data, count * sizeof(GraphEdge));
    Coloring coloring = {g_new(gint64, code->routine_count), count, 0, popular->len > 0};
    for (unsigned i = 0; i < 2 * count; i++) {
        unsigned *end = i % 2 ? &edges[i / 2].to : &edges[i / 2].from;
        const Routine *routine = &code->routines[*end];
        if (node_of[*end] == 0) {
            nodes[coloring.functions] = (GraphNode){routine->address % request->cache.line_bytes + routine->bytes, 0};
            node_of[*end] = ++coloring.functions;
        }
        *end = node_of[*end] - 1;
    }
    g_autofree gint64 *lines =
        count > 0 ? graph_color(&(Graph){nodes, coloring.functions, edges, count}, &request->cache) : NULL;
    for (unsigned r = 0; r < code->routine_count; r++)
        coloring.lines[r] = lines && node_of[r] > 0 ? lines[node_of[r] - 1] : NO_COLOR;
    return coloring;
}

/* As the paper does, takes as many edges as will add no more than the genetic algorithm's average newcomer. */
static Coloring choose_coloring(const LayoutRequest *request, const GArray *popular)
{
    const double allowed = (request->ga.most_genes + 1.0) / 2 * (request->ga.most_padding_bytes + 1.0) / 2;
    for (unsigned count = popular->len;; count -= 1 + count / 16) {
        const Coloring coloring = color_edges(request, popular, count);
        g_auto(Spacing) spacing = spacing_as_compiled(request->code, &request->cache);
        bool has_changed = false;
        if ((double)spacing_aim(&spacing, coloring.lines, &has_changed) <= allowed || count == 0)
            return coloring;
        g_free(coloring.lines);
    }
}

/* Each round gets at least the first function that was off its colour right. */
static bool color(const LayoutRequest *request, Spacing *spacing, Coloring *coloring, GError **error)
{
    const CacheLevel *cache = &request->cache;
    if (cache->bytes == 0 || cache->ways == 0) {
        fail_input(error, "the instruction cache's size or ways are not known; give them, as in --cache "
                          "I=32K:8:64,32K:8:64");
        return false;
    }
    const Profile *profile = profile_take(request->code, request->trials, error);
    if (!profile)
        return false;
    g_autoptr(GArray) popular = popular_edges(request, profile);
    *coloring = choose_coloring(request, popular);
    g_autofree gint64 *lines = g_steal_pointer(&coloring->lines);
    *spacing = spacing_as_compiled(request->code, cache);
    for (unsigned round = 0; round <= 2 * coloring->functions; round++) {
        bool has_changed = false;
        spacing_aim(spacing, lines, &has_changed);
        if (!has_changed)
            return true;
        if (!spacing_read_back(spacing, error))
            return false;
    }
    return fail_step(error, "the functions do not settle on their colours; link with plain flags");
}

static bool adopt(const Spacing *spacing, LayoutResult *result, GError **error)
{
    g_autoptr(Layout) layout = spacing_layout(spacing);
    return layout->placements->len == 0 || result_adopt(result, g_steal_pointer(&layout), spacing->code, error);
}

static size_t growth_of(const Spacing *spacing)
{
    return spacing->text_bytes - MIN(spacing->text_bytes, spacing->code->original->text_bytes);
}

static void note_lost_alignment(const Spacing *spacing, Progress *progress)
{
    for (unsigned r = 0; r < spacing->code->routine_count; r++) {
        const Routine *routine = &spacing->code->routines[r];
        const unsigned bytes = 1U << routine->function->alignment;
        if (shows_alignment(routine, spacing->line_bytes) && spacing->addresses[r] % bytes != 0) {
            progress_note(progress,
                          "colouring moves %s, and any like it, off its alignment of %u bytes; if the program relies "
                          "on that, use auto or ga",
                          routine->function->name, bytes);
            return;
        }
    }
}

bool find_by_coloring(const LayoutRequest *request, LayoutResult *result, GError **error)
{
    g_auto(Spacing) spacing = {0};
    Coloring coloring = {0};
    if (!color(request, &spacing, &coloring, error) || !adopt(&spacing, result, error))
        return false;
    note_lost_alignment(&spacing, request->progress);
    g_autofree char *growth = units_bytes((double)growth_of(&spacing));
    if (coloring.has_calls && coloring.edges == 0)
        return result_describe(result, "colouring even the heaviest call would add more than genes and padding allow");
    if (!result->executable)
        return result_describe(result, coloring.edges > 0 ? "the popular functions already have their colours"
                                                          : "none of the functions that it can pad calls another");
    return result_describe(result, "%u functions coloured for the %u heaviest calls, which adds %s", coloring.functions,
                           coloring.edges, growth);
}

/* Shares whole ways among the places that colouring padded, as it did. */
static void spread_ways(const Spacing *colored, Spacing *control)
{
    const size_t way = control->way_bytes, ways = (growth_of(colored) + way / 2) / way;
    size_t total = 0, so_far = 0, given = 0;
    for (unsigned r = 0; r < colored->code->routine_count; r++)
        total += colored->gaps[r];
    for (unsigned r = 0; total > 0 && r < colored->code->routine_count; r++) {
        so_far += colored->gaps[r];
        const size_t due = (so_far * ways + total / 2) / total;
        control->gaps[r] = (due - given) * way;
        given = due;
    }
}

/* The first routine that is not where the gaps before it should have put it, or the number of routines. */
static unsigned first_astray(const Spacing *control)
{
    size_t shift = 0;
    unsigned r = 0;
    while (r < control->code->routine_count &&
           control->addresses[r] == control->code->routines[r].address + (shift += control->gaps[r]))
        r++;
    return r;
}

/* A short jump over a gap grows and pushes code off its colour, so the nearest gap goes to an earlier function. */
static bool shift_gap(const LayoutRequest *request, Spacing *control, unsigned astray)
{
    const Code *code = control->code;
    unsigned nearest = ASM_NONE;
    guint64 least = G_MAXUINT64;
    for (unsigned r = 0; r < code->routine_count; r++) {
        const guint64 here = code->routines[r].address, there = code->routines[astray].address;
        if (control->gaps[r] > 0 && MAX(here, there) - MIN(here, there) < least) {
            least = MAX(here, there) - MIN(here, there);
            nearest = r;
        }
    }
    for (unsigned r = nearest; nearest != ASM_NONE && r-- > 0;) {
        if (takes_gap(request, &code->routines[r])) {
            control->gaps[r] += control->gaps[nearest];
            control->gaps[nearest] = 0;
            return true;
        }
    }
    return false;
}

bool find_by_padding(const LayoutRequest *request, LayoutResult *result, GError **error)
{
    g_auto(Spacing) colored = {0};
    Coloring coloring = {0};
    if (!color(request, &colored, &coloring, error))
        return false;
    g_auto(Spacing) control = spacing_as_compiled(request->code, &request->cache);
    spread_ways(&colored, &control);
    for (unsigned astray = 0; astray < request->code->routine_count;) {
        if (!spacing_read_back(&control, error))
            return false;
        if ((astray = first_astray(&control)) < request->code->routine_count && !shift_gap(request, &control, astray))
            return fail_step(error, "no padding keeps %s on its colour; link with plain flags",
                             request->code->routines[astray].function->name);
    }
    if (!adopt(&control, result, error))
        return false;
    g_autofree char *growth = units_bytes((double)growth_of(&control));
    g_autofree char *matched = units_bytes((double)growth_of(&colored));
    return result->executable
               ? result_describe(result, "%s added where colouring adds %s, with every function on its own colour",
                                 growth, matched)
               : result_describe(result, "colouring adds %s, which is nearer to no whole cache way than to one",
                                 matched);
}
