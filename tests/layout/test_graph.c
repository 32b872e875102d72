#include "layout/graph.h"
#include "support/support.h"

#include <gsl/gsl_permutation.h>
#include <string.h>

enum { A, B, C, D, E };
enum { LINE = 32 };

static char *picture(const Graph *graph, const CacheLevel *cache)
{
    g_autofree gint64 *lines = graph_color(graph, cache);
    char *text = g_strnfill(32, ' ');
    for (unsigned n = 0; n < graph->node_count; n++)
        if (lines[n] != NO_COLOR)
            memset(text + lines[n], 'A' + (int)n, graph->nodes[n].bytes / LINE);
    return g_strdelimit(g_strchomp(text), " ", '_');
}

static const GraphNode PROCEDURES[] = {{LINE, 0}, {LINE, 0}, {2 * LINE, 0}, {2 * LINE, 0}, {2 * LINE, 0}};
static const GraphEdge CALLS[] = {{E, C, 100}, {A, B, 90}, {B, C, 80}, {C, D, 70}, {A, E, 40}};

static void coloring_follows_the_worked_example(G_GNUC_UNUSED void **state)
{
    const char *const stages[] = {"EECC", "ABEECC", "EECCBA", "DD__EECCBA", "DD__EECCB_A"};
    for (unsigned edges = 1; edges <= G_N_ELEMENTS(CALLS); edges++) {
        g_autofree char *text = picture(&(Graph){PROCEDURES, 5, CALLS, edges}, &(CacheLevel){4 * LINE, 1, LINE});
        assert_string_equal(text, stages[edges - 1]);
    }
}

static void a_second_way_makes_the_gaps_needless(G_GNUC_UNUSED void **state)
{
    g_autofree char *text = picture(&(Graph){PROCEDURES, 5, CALLS, 5}, &(CacheLevel){8 * LINE, 2, LINE});
    assert_string_equal(text, "DDEECCBA");
}

static double fallen(const Graph *graph, const size_t *order)
{
    double weight = 0;
    for (unsigned i = 1; i < graph->node_count; i++)
        for (unsigned e = 0; e < graph->edge_count; e++)
            weight +=
                graph->edges[e].from == order[i - 1] && graph->edges[e].to == order[i] ? graph->edges[e].weight : 0;
    return weight;
}

static void blocks_fall_through_nearly_as_much_as_in_the_best_order(G_GNUC_UNUSED void **state)
{
    enum { BLOCKS = 7 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    double ours = 0, best = 0;
    for (unsigned trial = 0; trial < 40; trial++) {
        GraphNode nodes[BLOCKS];
        GraphEdge edges[2 * BLOCKS];
        for (unsigned e = 0; e < 2 * BLOCKS; e++) {
            nodes[e / 2] = (GraphNode){(size_t)g_rand_int_range(random, 0, 60), 1};
            edges[e] = (GraphEdge){e / 2, (unsigned)g_rand_int_range(random, 0, BLOCKS), g_rand_double(random)};
        }
        const Graph graph = {nodes, BLOCKS, edges, 2 * BLOCKS};
        g_autofree unsigned *order = graph_order_blocks(&graph);
        gsl_permutation *each = gsl_permutation_alloc(BLOCKS);
        for (unsigned i = 0; i < BLOCKS; i++)
            each->data[i] = order[i];
        assert_int_equal(order[0], 0);
        assert_int_equal(gsl_permutation_valid(each), GSL_SUCCESS);
        ours += fallen(&graph, each->data);
        double most = 0;
        for (gsl_permutation_init(each); each->data[0] == 0; gsl_permutation_next(each))
            most = MAX(most, fallen(&graph, each->data));
        best += most;
        gsl_permutation_free(each);
    }
    assert_true(ours > 0.96 * best);
}

static void a_function_follows_its_chief_caller_and_thin_ones_come_last(G_GNUC_UNUSED void **state)
{
    const GraphNode nodes[] = {{4000, 1}, {100, 900}, {100, 500}, {100, 400}};
    const GraphEdge calls[] = {{A, D, 1}, {D, B, 90}, {C, B, 10}, {D, C, 50}};
    g_autofree unsigned *order = graph_order_functions(&(Graph){nodes, 4, calls, 4});
    assert_memory_equal(order, ((unsigned[]){D, B, C, A}), 4 * sizeof *order);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(coloring_follows_the_worked_example),
        cmocka_unit_test(a_second_way_makes_the_gaps_needless),
        cmocka_unit_test(blocks_fall_through_nearly_as_much_as_in_the_best_order),
        cmocka_unit_test(a_function_follows_its_chief_caller_and_thin_ones_come_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
