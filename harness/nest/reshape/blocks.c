/* Blocks of loops that a cycle of dependences ties together: stencils in time, solvers and factorisations. */
#include "nest/affine.h"
#include "nest/extreme.h"
#include "nest/reshape/directions.h"
#include "nest/reshape/options.h"

#include <isl/constraint.h>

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

/* The one convex part of a set that is as thick as `whole`; the others are accidents of its edges. Takes the set. */
static isl_set *bulk_of(isl_set *taken, isl_set *whole)
{
    g_autoptr(isl_set) set = isl_set_coalesce(taken);
    g_autoptr(isl_set) flat = isl_set_from_basic_set(isl_set_affine_hull(isl_set_copy(whole)));
    isl_basic_set_list *parts = isl_set_get_basic_set_list(set);
    isl_set *bulk = isl_set_empty(isl_set_get_space(set));
    for (int p = 0; p < isl_basic_set_list_size(parts) && isl_set_is_empty(bulk) == isl_bool_true; p++) {
        isl_basic_set *part = isl_basic_set_list_get_at(parts, p);
        g_autoptr(isl_set) span = isl_set_from_basic_set(isl_basic_set_affine_hull(isl_basic_set_copy(part)));
        if (isl_set_is_equal(span, flat) == isl_bool_true)
            bulk = isl_set_union(bulk, isl_set_from_basic_set(isl_basic_set_copy(part)));
        isl_basic_set_free(part);
    }
    isl_basic_set_list_free(parts);
    return bulk;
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
        g_autoptr(isl_set) steps = isl_set_empty(isl_set_get_space(statement->domain));
        isl_set *tied = isl_set_copy(steps);
        for (unsigned d = 0; d < inside->len; d++) {
            const Dependence *dependence = &g_array_index(inside, Dependence, d);
            const Statement *own = is_before ? dependence->sink : dependence->source;
            if (own->number != statement->number)
                continue;
            if (dependence_is_running_sum(dependence))
                steps = isl_set_coalesce(isl_set_union(steps, isl_set_copy(own->domain)));
            else if (!dependence_commutes(dependence))
                tied = isl_set_union(tied,
                                     (is_before ? isl_map_range : isl_map_domain)(isl_map_copy(dependence->relation)));
        }
        g_ptr_array_add(loose, bulk_of(isl_set_subtract(isl_set_copy(steps), isl_set_coalesce(tied)), steps));
    }
    return loose;
}

/* Where two constraints set the loose updates apart, the rest is L-shaped, as the two panels of an LU factorisation
 * are. This is the arm that meets constraint number `arm`; elsewhere it is empty. */
static isl_set *arm_of(isl_set *block, isl_set *loose, int arm)
{
    isl_set *apart = isl_set_gist(isl_set_copy(loose), isl_set_copy(block));
    isl_basic_set *convex = isl_set_simple_hull(isl_set_remove_divs(apart));
    isl_constraint_list *sides = isl_basic_set_get_constraint_list(convex);
    isl_set *met = isl_constraint_list_size(sides) == 2 && isl_set_is_empty(loose) == isl_bool_false
                       ? isl_set_from_basic_set(isl_basic_set_from_constraint(isl_constraint_list_get_at(sides, arm)))
                       : isl_set_empty(isl_set_get_space(block));
    isl_constraint_list_free(sides);
    isl_basic_set_free(convex);
    return isl_set_subtract(isl_set_intersect(met, isl_set_copy(block)), isl_set_copy(loose));
}

static Reshaping *with_updates_apart(const Reshaping *whole, const GPtrArray *loose, int arm)
{
    g_autoptr(GPtrArray) rest = reshaping_block(whole), middle = sets_new();
    bool has_updates = false;
    for (unsigned s = 0; s < rest->len; s++) {
        g_ptr_array_add(middle, arm_of(rest->pdata[s], loose->pdata[s], arm));
        isl_set *taken = isl_set_union(isl_set_copy(loose->pdata[s]), isl_set_copy(middle->pdata[s]));
        rest->pdata[s] = isl_set_subtract(rest->pdata[s], isl_set_coalesce(taken));
        has_updates |= isl_set_is_empty(loose->pdata[s]) == isl_bool_false;
    }
    if (!has_updates)
        return NULL;
    Reshaping *reshaping = reshaping_new(whole->kind, whole->region, whole->statements, whole->depth);
    reshaping_add_axis(reshaping, whole->axes[0].values);
    const bool is_before = whole->kind == RESHAPE_UPDATES_BEFORE;
    reshaping_add_piece(reshaping, is_before ? loose : rest);
    reshaping_add_piece(reshaping, middle);
    reshaping_add_piece(reshaping, is_before ? rest : loose);
    return reshaping;
}

static void offer_updates(const Offers *offers, const Reshaping *model, const GPtrArray *directions, unsigned d,
                          ReshapeKind kind)
{
    g_autoptr(Reshaping) whole = along(model, kind, directions, d, 1);
    g_autoptr(GPtrArray) block = reshaping_block(whole);
    reshaping_add_piece(whole, block);
    if (whole->pieces->len == 0)
        return;
    g_autoptr(GPtrArray) loose = loose_updates(whole, offers->dependences, kind == RESHAPE_UPDATES_BEFORE);
    for (int arm = 0; arm < 2; arm++) {
        g_autoptr(Reshaping) reshaping = with_updates_apart(whole, loose, arm);
        if (!reshaping || reshaping->pieces->len < 2 || offer(offers, g_steal_pointer(&reshaping)))
            return;
    }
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
