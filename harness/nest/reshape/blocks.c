/* Blocks of loops that a cycle of dependences ties together: stencils in time, solvers and factorisations. */
#include "nest/affine.h"
#include "nest/reshape/directions.h"
#include "nest/reshape/options.h"

/* Plain tiles serve a band in which no dependence runs backwards along any loop, other than in a sum over several. */
static bool is_tied(const Band *band)
{
    for (unsigned d = 0; d < band->distances->len; d++) {
        const Distance *distance = &g_array_index(band->distances, Distance, d);
        if (distance->source_operand == distance->sink_operand)
            continue;
        isl_set *vectors = distance->vectors;
        g_autoptr(isl_set) forwards = isl_set_nat_universe(isl_set_get_space(vectors));
        if (isl_set_is_subset(vectors, forwards) != isl_bool_true)
            return true;
    }
    return false;
}

static Reshaping *along(const Reshaping *model, ReshapeKind kind, const GPtrArray *directions, unsigned first,
                        unsigned count)
{
    Reshaping *reshaping = reshaping_new(kind, model->region, model->statements, model->depth);
    for (unsigned d = first; d < first + count; d++)
        reshaping_add_axis(reshaping, directions->pdata[d]);
    return reshaping;
}

static bool is_skewed(const Reshaping *model, const GPtrArray *direction)
{
    const unsigned deepest = reshaping_deepest(model);
    unsigned loops = 0;
    for (unsigned depth = 0; depth < reshaping_statement(model, deepest)->depth; depth++)
        loops += aff_factor(direction->pdata[deepest], depth) != 0;
    return loops > 1;
}

static bool is_running_sum(const Dependence *dependence)
{
    return dependence->source == dependence->sink && accesses_match(dependence->source_access, dependence->sink_access);
}

/* By statement: the steps of its sums that nothing else in the block waits for or, if `is_before`, that wait for
 * nothing in it. In a factorisation these are nearly all the work, and on their own they are a matrix product. */
static GPtrArray *loose_updates(const Reshaping *whole, const GArray *dependences, bool is_before)
{
    const GPtrArray *block = whole->pieces->pdata[0];
    g_autoptr(GArray) inside = dependences_between(dependences, whole->depth, block, block);
    GPtrArray *loose = sets_new();
    for (unsigned s = 0; s < whole->statements->len; s++) {
        const Statement *statement = reshaping_statement(whole, s);
        isl_set *steps = isl_set_empty(isl_set_get_space(statement->domain)), *tied = isl_set_copy(steps);
        for (unsigned d = 0; d < inside->len; d++) {
            const Dependence *dependence = &g_array_index(inside, Dependence, d);
            const Statement *own = is_before ? dependence->sink : dependence->source;
            if (own->number != statement->number)
                continue;
            if (is_running_sum(dependence))
                steps = isl_set_union(steps, isl_set_copy(own->domain));
            else
                tied = isl_set_union(tied,
                                     (is_before ? isl_map_range : isl_map_domain)(isl_map_copy(dependence->relation)));
        }
        g_ptr_array_add(loose, isl_set_coalesce(isl_set_subtract(isl_set_coalesce(steps), isl_set_coalesce(tied))));
    }
    return loose;
}

static void offer_updates(const Offers *offers, const Reshaping *model, const GPtrArray *directions, unsigned d,
                          ReshapeKind kind)
{
    g_autoptr(Reshaping) whole = along(model, kind, directions, d, 1);
    g_autoptr(GPtrArray) rest = reshaping_block(whole);
    reshaping_add_piece(whole, rest);
    if (whole->pieces->len == 0)
        return;
    const bool is_before = kind == RESHAPE_UPDATES_BEFORE;
    g_autoptr(GPtrArray) loose = loose_updates(whole, offers->dependences, is_before);
    for (unsigned s = 0; s < rest->len; s++)
        rest->pdata[s] = isl_set_subtract(rest->pdata[s], isl_set_copy(loose->pdata[s]));
    g_autoptr(Reshaping) reshaping = along(model, kind, directions, d, 1);
    reshaping_add_piece(reshaping, is_before ? loose : rest);
    reshaping_add_piece(reshaping, is_before ? rest : loose);
    if (reshaping->pieces->len == 2)
        offer(offers, g_steal_pointer(&reshaping));
}

void offer_blocks(const Offers *offers, const Part *child, unsigned depth)
{
    g_autoptr(Reshaping) model = reshaping_new(RESHAPE_BLOCKS, offers->region, child->statements, depth);
    if (reshaping_statement(model, reshaping_deepest(model))->depth < depth + 2 ||
        (child->band && !is_tied(child->band)))
        return;
    g_autoptr(GPtrArray) directions = directions_find(model, offers->dependences);
    if (directions->len < 2)
        return;
    if (is_skewed(model, directions->pdata[1])) {
        for (unsigned count = 2; count <= MIN(directions->len, (unsigned)MAX_AXES); count++)
            offer(offers, along(model, RESHAPE_TIME_TILES, directions, 0, count));
        return;
    }
    for (unsigned d = directions->len; d-- > 0;) {
        offer_updates(offers, model, directions, d, RESHAPE_UPDATES_AFTER);
        offer_updates(offers, model, directions, d, RESHAPE_UPDATES_BEFORE);
    }
    offer(offers, along(model, RESHAPE_BLOCKS, directions, 1, 1));
    offer(offers, along(model, RESHAPE_BLOCKS, directions, 0, 2));
}
