/* Weighted graphs of blocks or of functions, and three ways to place their nodes. */
#pragma once

#include "platform/topology.h"

typedef struct {
    size_t bytes;
    double weight; /* how much it runs */
} GraphNode;

typedef struct {
    unsigned from, to;
    double weight;
} GraphEdge;

typedef struct {
    const GraphNode *nodes;
    unsigned node_count;
    const GraphEdge *edges;
    unsigned edge_count;
} Graph;

/* For sorting edges, heaviest first. */
int graph_edge_compare(const void *left, const void *right);

/* Every node once, node 0 first, in an order in which heavy edges fall through or jump a short way. This is the Ext-TSP
 * of Newell and Pupyrev, "Improved Basic Block Reordering". The caller frees it. */
unsigned *graph_order_blocks(const Graph *graph);

/* Every node once, with callees soon after their callers and the densest first. This is the call-chain clustering of
 * Ottoni and Maher, "Optimizing Function Placement for Large-Scale Data-Center Applications". */
unsigned *graph_order_functions(const Graph *graph);

#define NO_COLOR G_MAXINT64

/* The cache colouring of Hashemi, Kaeli and Calder, which takes the edges in the order given. Returns the line at which
 * each node starts, counted from 0, whose remainder by the number of sets is its colour; NO_COLOR if it has no edge. */
gint64 *graph_color(const Graph *graph, const CacheLevel *cache);
