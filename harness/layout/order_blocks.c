/* Ext-TSP. Every block starts as a chain. The two chains whose joining gains most are joined, perhaps with one of them
 * cut in two, until nothing gains. */
#include "layout/graph.h"

#include <string.h>

#define NO_CHAIN G_MAXUINT

enum { LONGEST_CUT_ANYWHERE = 48, LONGEST_CUT = 256 };

/* What a jump of no length is worth, against falling through, and the lengths at which that comes to 0. */
static const double JUMP_WORTH = 0.1, FORWARD_BYTES = 1024, BACKWARD_BYTES = 640;

/* X is cut into X1 and X2. */
typedef enum { X1_Y_X2, Y_X2_X1, X2_X1_Y, X2_Y_X1, SHAPES } Shape;

typedef struct {
    double gain;
    unsigned x, y, cut;
    Shape shape;
} Join;

typedef struct {
    GArray *nodes;
    GArray *edges; /* unsigned: those with an end in it */
    double weight, bytes;
    GArray *joins; /* the best with each neighbour, as X or as Y */
} Chain;

typedef struct {
    const Graph *graph;
    Chain *chains;
    unsigned *chain_of;
    size_t *offsets; /* of each node in its chain */
} Tour;

static unsigned node_at(const Chain *chain, unsigned position)
{
    return g_array_index(chain->nodes, unsigned, position);
}

static const GraphEdge *edge_at(const Tour *tour, const GArray *edges, unsigned index)
{
    return &tour->graph->edges[g_array_index(edges, unsigned, index)];
}

/* Empty blocks would share an address with their neighbours. */
static size_t node_bytes(const Tour *tour, unsigned node)
{
    return MAX(tour->graph->nodes[node].bytes, 1);
}

static double edge_score(const Tour *tour, const GraphEdge *edge, size_t from, size_t to)
{
    const size_t end = from + node_bytes(tour, edge->from);
    if (end == to)
        return edge->weight;
    const double share = to > end ? (double)(to - end) / FORWARD_BYTES : (double)(end - to) / BACKWARD_BYTES;
    return share < 1 ? edge->weight * JUMP_WORTH * (1 - share) : 0;
}

static size_t cut_offset(const Tour *tour, const Join *join)
{
    const Chain *x = &tour->chains[join->x];
    return join->cut < x->nodes->len ? tour->offsets[node_at(x, join->cut)] : (size_t)x->bytes;
}

static size_t joined_offset(const Tour *tour, const Join *join, unsigned node)
{
    const size_t x1 = cut_offset(tour, join), x2 = (size_t)tour->chains[join->x].bytes - x1;
    const size_t y = (size_t)tour->chains[join->y].bytes, offset = tour->offsets[node];
    const size_t starts[SHAPES][3] = {{0, x1 + y, x1}, {y + x2, y, 0}, {x2, 0, x2 + x1}, {x2 + y, 0, x2}};
    if (tour->chain_of[node] == join->y)
        return starts[join->shape][2] + offset;
    return offset < x1 ? starts[join->shape][0] + offset : starts[join->shape][1] + offset - x1;
}

/* Y keeps its shape, so only the edges of X can change their score. `edges` holds those that may. */
static void consider(const Tour *tour, Join join, const GArray *edges, Join *best)
{
    const bool has_entry = tour->chain_of[0] == join.x || tour->chain_of[0] == join.y;
    if (has_entry && joined_offset(tour, &join, 0) != 0)
        return;
    for (unsigned i = 0; i < edges->len; i++) {
        const GraphEdge *edge = edge_at(tour, edges, i);
        join.gain +=
            edge_score(tour, edge, joined_offset(tour, &join, edge->from), joined_offset(tour, &join, edge->to));
        if (tour->chain_of[edge->from] == tour->chain_of[edge->to])
            join.gain -= edge_score(tour, edge, tour->offsets[edge->from], tour->offsets[edge->to]);
    }
    if (join.gain > best->gain)
        *best = join;
}

static bool touches(const Tour *tour, const GArray *edges, unsigned node)
{
    for (unsigned i = 0; i < edges->len; i++)
        if (edge_at(tour, edges, i)->from == node || edge_at(tour, edges, i)->to == node)
            return true;
    return false;
}

static void find_best(const Tour *tour, unsigned x, unsigned y, Join *best)
{
    const Chain *chain = &tour->chains[x];
    g_autoptr(GArray) between = g_array_new(false, false, sizeof(unsigned));
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(unsigned));
    for (unsigned i = 0; i < chain->edges->len; i++) {
        const GraphEdge *edge = edge_at(tour, chain->edges, i);
        const unsigned from = tour->chain_of[edge->from], to = tour->chain_of[edge->to];
        if (from == y || to == y)
            g_array_append_vals(between, &g_array_index(chain->edges, unsigned, i), 1);
        if (from == y || to == y || from == to)
            g_array_append_vals(all, &g_array_index(chain->edges, unsigned, i), 1);
    }
    const unsigned length = chain->nodes->len;
    consider(tour, (Join){0, x, y, length, X1_Y_X2}, between, best);
    for (unsigned cut = 1; cut < length && length <= LONGEST_CUT; cut++)
        if (length <= LONGEST_CUT_ANYWHERE || touches(tour, between, node_at(chain, cut - 1)) ||
            touches(tour, between, node_at(chain, cut)))
            for (Shape shape = 0; shape < SHAPES; shape++)
                consider(tour, (Join){0, x, y, cut, shape}, all, best);
}

static void forget_joins(Chain *chain, unsigned with)
{
    for (unsigned i = chain->joins->len; i-- > 0;)
        if (g_array_index(chain->joins, Join, i).x == with || g_array_index(chain->joins, Join, i).y == with)
            g_array_remove_index_fast(chain->joins, i);
}

/* A join is kept with the chain that changed last. */
static void weigh_neighbours(Tour *tour, unsigned number, unsigned gone)
{
    Chain *chain = &tour->chains[number];
    g_array_set_size(chain->joins, 0);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < chain->edges->len; i++) {
        const GraphEdge *edge = edge_at(tour, chain->edges, i);
        const unsigned other = tour->chain_of[tour->chain_of[edge->from] == number ? edge->to : edge->from];
        if (other == number || !g_hash_table_add(seen, GUINT_TO_POINTER(other)))
            continue;
        forget_joins(&tour->chains[other], number);
        forget_joins(&tour->chains[other], gone);
        Join best = {.gain = 1e-9, .x = NO_CHAIN};
        find_best(tour, number, other, &best);
        find_best(tour, other, number, &best);
        if (best.x != NO_CHAIN)
            g_array_append_val(chain->joins, best);
    }
}

static int by_offset(const void *left, const void *right, void *offsets)
{
    const size_t first = ((size_t *)offsets)[*(const unsigned *)left];
    const size_t second = ((size_t *)offsets)[*(const unsigned *)right];
    return (first > second) - (first < second);
}

static void carry_out(Tour *tour, Join join)
{
    Chain *x = &tour->chains[join.x], *y = &tour->chains[join.y];
    for (unsigned i = 0; i < y->edges->len; i++) {
        const GraphEdge *edge = edge_at(tour, y->edges, i);
        if (tour->chain_of[edge->from] != join.x && tour->chain_of[edge->to] != join.x)
            g_array_append_vals(x->edges, &g_array_index(y->edges, unsigned, i), 1);
    }
    g_autoptr(GArray) nodes = g_array_append_vals(g_array_copy(x->nodes), y->nodes->data, y->nodes->len);
    g_autofree size_t *offsets = g_new(size_t, nodes->len);
    for (unsigned i = 0; i < nodes->len; i++)
        offsets[i] = joined_offset(tour, &join, g_array_index(nodes, unsigned, i));
    for (unsigned i = 0; i < nodes->len; i++) {
        tour->offsets[g_array_index(nodes, unsigned, i)] = offsets[i];
        tour->chain_of[g_array_index(nodes, unsigned, i)] = join.x;
    }
    g_array_sort_with_data(nodes, by_offset, tour->offsets);
    g_array_append_vals(g_array_set_size(x->nodes, 0), nodes->data, nodes->len);
    x->weight += y->weight;
    x->bytes += y->bytes;
    g_array_set_size(y->nodes, 0);
    g_array_set_size(y->joins, 0);
    weigh_neighbours(tour, join.x, join.y);
}

static const Join *best_join(const Tour *tour)
{
    const Join *best = NULL;
    for (unsigned c = 0; c < tour->graph->node_count; c++)
        for (unsigned i = 0; i < tour->chains[c].joins->len; i++)
            if (!best || g_array_index(tour->chains[c].joins, Join, i).gain > best->gain)
                best = &g_array_index(tour->chains[c].joins, Join, i);
    return best;
}

static int entry_then_densest(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    const Chain *first = left, *second = right;
    const bool is_entry[] = {first->nodes->len > 0 && node_at(first, 0) == 0,
                             second->nodes->len > 0 && node_at(second, 0) == 0};
    const double density[] = {first->weight / first->bytes, second->weight / second->bytes};
    return is_entry[0] != is_entry[1] ? is_entry[1] - is_entry[0]
                                      : (density[0] < density[1]) - (density[0] > density[1]);
}

static GArray *list_new(size_t element_bytes)
{
    return g_array_new(false, false, (unsigned)element_bytes);
}

unsigned *graph_order_blocks(const Graph *graph)
{
    const unsigned count = graph->node_count;
    g_autofree Chain *chains = g_new(Chain, count);
    g_autofree unsigned *chain_of = g_new(unsigned, count);
    g_autofree size_t *offsets = g_new0(size_t, count);
    Tour tour = {graph, chains, chain_of, offsets};
    for (unsigned n = 0; n < count; n++) {
        const double bytes = (double)node_bytes(&tour, n);
        chains[n] = (Chain){g_array_append_val(list_new(sizeof n), n), list_new(sizeof n),
                            graph->nodes[n].weight * bytes, bytes, list_new(sizeof(Join))};
        chain_of[n] = n;
    }
    for (unsigned e = 0; e < graph->edge_count; e++) {
        if (graph->edges[e].from == graph->edges[e].to)
            continue;
        g_array_append_val(chains[graph->edges[e].from].edges, e);
        g_array_append_val(chains[graph->edges[e].to].edges, e);
    }
    for (unsigned n = 0; n < count; n++)
        weigh_neighbours(&tour, n, NO_CHAIN);
    for (const Join *join; (join = best_join(&tour));)
        carry_out(&tour, *join);

    g_qsort_with_data(chains, (int)count, sizeof *chains, entry_then_densest, NULL);
    GArray *order = list_new(sizeof(unsigned));
    for (unsigned c = 0; c < count; c++) {
        g_array_append_vals(order, chains[c].nodes->data, chains[c].nodes->len);
        g_array_unref(chains[c].nodes);
        g_array_unref(chains[c].edges);
        g_array_unref(chains[c].joins);
    }
    return (unsigned *)g_array_free(order, false);
}
