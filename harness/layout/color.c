/* Cache colouring. Positions are in lines, and each compound of procedures has an origin of its own until the end. */
#include "layout/graph.h"

#include <string.h>

#define UNPLACED G_MAXUINT

typedef struct {
    const Graph *graph;
    unsigned taken; /* the edges so far, which make procedures neighbours */
    gint64 sets, ways, line_bytes;
    gint64 *starts;
    unsigned *compounds; /* each named after one of its members */
    bool *is_moving;
    gint64 *load; /* for each set */
} Painter;

typedef struct {
    gint64 start, end;
} Span;

static gint64 lines_of(const Painter *painter, unsigned node)
{
    return MAX(((gint64)painter->graph->nodes[node].bytes + painter->line_bytes - 1) / painter->line_bytes, 1);
}

static Span span_of_node(const Painter *painter, unsigned node)
{
    return (Span){painter->starts[node], painter->starts[node] + lines_of(painter, node)};
}

static Span span_of(const Painter *painter, unsigned compound)
{
    Span span = {G_MAXINT64, G_MININT64};
    for (unsigned n = 0; n < painter->graph->node_count; n++)
        if (painter->compounds[n] == compound)
            span = (Span){MIN(span.start, painter->starts[n]), MAX(span.end, span_of_node(painter, n).end)};
    return span;
}

static gint64 set_of(const Painter *painter, gint64 line)
{
    return (line % painter->sets + painter->sets) % painter->sets;
}

/* How many of the procedure's lines find their set full, with its own and its neighbours'. Those that move with it are
 * left out, since no offset changes how it lies to them. */
static gint64 conflict_of(const Painter *painter, unsigned node)
{
    memset(painter->load, 0, (size_t)painter->sets * sizeof *painter->load);
    bool has_neighbour = false;
    for (unsigned e = 0; e < painter->taken; e++) {
        const GraphEdge *edge = &painter->graph->edges[e];
        const unsigned other = edge->from == node ? edge->to : edge->from;
        if ((edge->from != node && edge->to != node) || other == node || painter->is_moving[other] ||
            painter->compounds[other] != painter->compounds[node])
            continue;
        has_neighbour = true;
        for (Span span = span_of_node(painter, other); span.start < span.end; span.start++)
            painter->load[set_of(painter, span.start)]++;
    }
    gint64 conflict = 0;
    for (Span span = span_of_node(painter, node); has_neighbour && span.start < span.end; span.start++)
        conflict += ++painter->load[set_of(painter, span.start)] > painter->ways;
    return conflict;
}

static gint64 moving_conflict(const Painter *painter)
{
    gint64 conflict = 0;
    for (unsigned n = 0; n < painter->graph->node_count; n++)
        conflict += painter->is_moving[n] ? conflict_of(painter, n) : 0;
    return conflict;
}

static void shift_moving(Painter *painter, gint64 lines)
{
    for (unsigned n = 0; n < painter->graph->node_count; n++)
        painter->starts[n] += painter->is_moving[n] ? lines : 0;
}

/* Puts what is moving, which covers `moving`, against one end of `fixed`, and slides it outwards past conflicts. After
 * a whole turn of the cache it goes back to where there were fewest. */
static void attach(Painter *painter, Span moving, Span fixed, bool at_left)
{
    const gint64 outwards = at_left ? -1 : 1;
    shift_moving(painter, at_left ? fixed.start - moving.end : fixed.end - moving.start);
    gint64 least = G_MAXINT64, best = 0, slid = 0;
    for (; slid < painter->sets && least > 0; slid++) {
        const gint64 conflict = moving_conflict(painter);
        best = conflict < least ? slid : best;
        least = MIN(conflict, least);
        shift_moving(painter, outwards);
    }
    shift_moving(painter, (best - slid) * outwards);
    memset(painter->is_moving, 0, painter->graph->node_count * sizeof *painter->is_moving);
}

static gint64 distance_to_end(const Painter *painter, unsigned node, bool left)
{
    const Span whole = span_of(painter, painter->compounds[node]), own = span_of_node(painter, node);
    return left ? own.start - whole.start : whole.end - own.end;
}

static bool is_nearer_left(const Painter *painter, unsigned node)
{
    return distance_to_end(painter, node, true) <= distance_to_end(painter, node, false);
}

static void join(Painter *painter, unsigned mover, unsigned host)
{
    const unsigned compound = painter->compounds[mover];
    const Span moving = span_of(painter, compound), fixed = span_of(painter, painter->compounds[host]);
    const bool at_left = is_nearer_left(painter, host);
    const bool reverses = distance_to_end(painter, mover, at_left) < distance_to_end(painter, mover, !at_left);
    for (unsigned n = 0; n < painter->graph->node_count; n++) {
        if (painter->compounds[n] != compound)
            continue;
        if (reverses)
            painter->starts[n] = moving.start + moving.end - span_of_node(painter, n).end;
        painter->compounds[n] = painter->compounds[host];
        painter->is_moving[n] = true;
    }
    attach(painter, moving, fixed, at_left);
}

static gint64 distance_to_nearer_end(const Painter *painter, unsigned node)
{
    return distance_to_end(painter, node, is_nearer_left(painter, node));
}

static bool share_color(const Painter *painter, unsigned one, unsigned other)
{
    const gint64 apart = set_of(painter, painter->starts[other] - painter->starts[one]);
    return apart < lines_of(painter, one) || painter->sets - apart < lines_of(painter, other);
}

static void separate(Painter *painter, unsigned one, unsigned other)
{
    if (!share_color(painter, one, other) || conflict_of(painter, one) + conflict_of(painter, other) == 0)
        return;
    const gint64 lead = distance_to_nearer_end(painter, one) - distance_to_nearer_end(painter, other);
    const unsigned mover = lead < 0 || (lead == 0 && painter->starts[one] < painter->starts[other]) ? one : other;
    painter->is_moving[mover] = true;
    attach(painter, span_of_node(painter, mover), span_of(painter, painter->compounds[mover]),
           is_nearer_left(painter, mover));
}

static gint64 length_of(const Painter *painter, unsigned node)
{
    const Span span = span_of(painter, painter->compounds[node]);
    return span.end - span.start;
}

static void take_edge(Painter *painter, unsigned from, unsigned to)
{
    unsigned *compounds = painter->compounds;
    if (compounds[from] == UNPLACED && compounds[to] == UNPLACED) {
        compounds[from] = compounds[to] = from;
        painter->starts[to] = lines_of(painter, from);
    } else if (compounds[from] == compounds[to]) {
        separate(painter, from, to);
    } else {
        const bool from_moves = compounds[from] == UNPLACED ||
                                (compounds[to] != UNPLACED && length_of(painter, from) < length_of(painter, to));
        const unsigned mover = from_moves ? from : to;
        if (compounds[mover] == UNPLACED)
            compounds[mover] = mover;
        join(painter, mover, from_moves ? to : from);
    }
}

gint64 *graph_color(const Graph *graph, const CacheLevel *cache)
{
    const unsigned count = graph->node_count;
    const gint64 sets = (gint64)(cache->bytes / cache->ways / cache->line_bytes);
    g_autofree gint64 *starts = g_new0(gint64, count), *load = g_new(gint64, (size_t)sets);
    g_autofree unsigned *compounds = memset(g_new(unsigned, count), 0xff, count * sizeof *compounds);
    g_autofree bool *is_moving = g_new0(bool, count);
    Painter painter = {graph, 0, sets, cache->ways, cache->line_bytes, starts, compounds, is_moving, load};
    while (painter.taken < graph->edge_count) {
        const GraphEdge *edge = &graph->edges[painter.taken++];
        if (edge->from != edge->to)
            take_edge(&painter, edge->from, edge->to);
    }

    /* The compounds follow one another. */
    gint64 *lines = g_new(gint64, count), end = 0;
    for (unsigned n = 0; n < count; n++)
        lines[n] = NO_COLOR;
    for (unsigned n = 0; n < count; n++) {
        if (compounds[n] == UNPLACED || lines[n] != NO_COLOR)
            continue;
        const Span span = span_of(&painter, compounds[n]);
        for (unsigned member = n; member < count; member++)
            lines[member] = compounds[member] == compounds[n] ? end + starts[member] - span.start : lines[member];
        end += span.end - span.start;
    }
    return lines;
}
