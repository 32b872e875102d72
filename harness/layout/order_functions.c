/* Call-chain clustering: from the hottest function down, each one's cluster is put after that of its chief caller. */
#include "layout/graph.h"

#define NO_NODE G_MAXUINT

static const double CLUSTER_BYTES = 1 << 16;

/* A cluster is not joined to one that is this many times thinner. */
static const double MOST_THINNING = 8;

typedef struct {
    unsigned cluster; /* the first node of this one's */
    unsigned next;
    unsigned caller;
    double calls;
    /* Of a cluster, in its first node. */
    unsigned last;
    double weight, bytes;
} Member;

int graph_edge_compare(const void *left, const void *right)
{
    const GraphEdge *first = left, *second = right;
    if (first->weight != second->weight)
        return first->weight < second->weight ? 1 : -1;
    return first->from != second->from ? (first->from > second->from) - (first->from < second->from)
                                       : (first->to > second->to) - (first->to < second->to);
}

static double density(const Member *member)
{
    return member->weight / member->bytes;
}

static int densest_first(const void *left, const void *right, void *members)
{
    const double first = density((Member *)members + *(const unsigned *)left);
    const double second = density((Member *)members + *(const unsigned *)right);
    return (first < second) - (first > second);
}

static void join_to_caller(Member *members, unsigned node)
{
    if (members[node].caller == NO_NODE)
        return;
    const unsigned front = members[members[node].caller].cluster, back = members[node].cluster;
    Member *caller = &members[front], *callee = &members[back];
    const double joined = (caller->weight + callee->weight) / (caller->bytes + callee->bytes);
    if (front == back || caller->bytes + callee->bytes > CLUSTER_BYTES ||
        joined * MOST_THINNING < MAX(density(caller), density(callee)))
        return;
    members[caller->last].next = back;
    caller->last = callee->last;
    caller->weight += callee->weight;
    caller->bytes += callee->bytes;
    for (unsigned n = back; n != NO_NODE; n = members[n].next)
        members[n].cluster = front;
}

unsigned *graph_order_functions(const Graph *graph)
{
    const unsigned count = graph->node_count;
    g_autofree Member *members = g_new(Member, count);
    g_autofree unsigned *ranked = g_new(unsigned, count);
    for (unsigned n = 0; n < count; n++) {
        members[n] = (Member){n, NO_NODE, NO_NODE, 0, n, graph->nodes[n].weight, (double)MAX(graph->nodes[n].bytes, 1)};
        ranked[n] = n;
    }
    for (unsigned e = 0; e < graph->edge_count; e++) {
        const GraphEdge *edge = &graph->edges[e];
        if (edge->from != edge->to && edge->weight > members[edge->to].calls) {
            members[edge->to].caller = edge->from;
            members[edge->to].calls = edge->weight;
        }
    }
    g_qsort_with_data(ranked, (int)count, sizeof *ranked, densest_first, members);
    for (unsigned i = 0; i < count; i++)
        join_to_caller(members, ranked[i]);
    g_qsort_with_data(ranked, (int)count, sizeof *ranked, densest_first, members);

    unsigned *order = g_new(unsigned, count), filled = 0;
    for (unsigned i = 0; i < count; i++)
        for (unsigned n = ranked[i]; members[ranked[i]].cluster == ranked[i] && n != NO_NODE; n = members[n].next)
            order[filled++] = n;
    return order;
}
