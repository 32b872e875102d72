#include "nest/depend.h"

#include "nest/affine.h"

#include <isl/space.h>

unsigned statements_shared_depth(const Statement *left, const Statement *right)
{
    unsigned depth = 0;
    while (depth < MIN(left->depth, right->depth) && left->loops[depth] == right->loops[depth])
        depth++;
    return depth;
}

const Access *statement_access(const Statement *statement, unsigned i)
{
    return i < statement->reads->len ? g_ptr_array_index(statement->reads, i) : statement->target;
}

bool accesses_match(const Access *left, const Access *right)
{
    if (left->array != right->array)
        return false;
    for (unsigned s = 0; s < left->array->variable->rank; s++)
        if (!polynomial_equal(&left->source_subscripts[s], &right->source_subscripts[s]))
            return false;
    return true;
}

bool dependence_is_running_sum(const Dependence *dependence)
{
    return dependence->source == dependence->sink && accesses_match(dependence->source_access, dependence->sink_access);
}

isl_map *dependence_within(const Dependence *dependence, unsigned depth)
{
    isl_map *relation = isl_map_copy(dependence->relation);
    for (int d = 0; d < (int)depth; d++)
        relation = isl_map_equate(relation, isl_dim_in, d, isl_dim_out, d);
    return relation;
}

/* A private scalar is an array with an element for each iteration that has a value of its own. */
static isl_map *touched(const Access *access, const Statement *statement)
{
    const unsigned private_depth = access->array->variable->private_depth;
    if (private_depth == 0)
        return access_map(access, statement);
    isl_map *identity = isl_set_identity(isl_set_copy(statement->domain));
    return isl_map_project_out(identity, isl_dim_out, private_depth, statement->depth - private_depth);
}

static isl_map *in_source_order(isl_map *pairs, const Statement *source, const Statement *sink)
{
    const unsigned shared = statements_shared_depth(source, sink);
    isl_space *space = isl_map_get_space(pairs);
    return isl_map_intersect(pairs, source->number < sink->number ? isl_map_lex_le_first(space, shared)
                                                                  : isl_map_lex_lt_first(space, shared));
}

static void add_between(GArray *dependences, const Region *region, const Statement *source, const Statement *sink)
{
    if (source->number > sink->number && statements_shared_depth(source, sink) == 0)
        return; /* every instance of the sink has run by then */
    for (unsigned a = 0; a <= source->reads->len; a++)
        for (unsigned b = 0; b <= sink->reads->len; b++) {
            const Access *first = statement_access(source, a);
            const Access *second = statement_access(sink, b);
            if (first->array != second->array || (a < source->reads->len && b < sink->reads->len))
                continue;
            isl_map *pairs = isl_map_apply_range(touched(first, source), isl_map_reverse(touched(second, sink)));
            pairs = isl_map_intersect_params(in_source_order(pairs, source, sink), isl_set_copy(region->assumption));
            if (isl_map_is_empty(pairs) == isl_bool_true) {
                isl_map_free(pairs);
                continue;
            }
            const Dependence dependence = {source, sink, first, second, pairs};
            g_array_append_val(dependences, dependence);
        }
}

static void dependence_clear(void *dependence)
{
    isl_map_free(((Dependence *)dependence)->relation);
}

static GArray *dependences_new(void)
{
    GArray *dependences = g_array_new(false, false, sizeof(Dependence));
    g_array_set_clear_func(dependences, dependence_clear);
    return dependences;
}

GArray *region_dependences(const Region *region)
{
    GArray *dependences = dependences_new();
    for (unsigned s = 0; s < region->statements->len; s++)
        for (unsigned t = 0; t < region->statements->len; t++)
            add_between(dependences, region, g_ptr_array_index(region->statements, s),
                        g_ptr_array_index(region->statements, t));
    return dependences;
}

unsigned statements_find(const GPtrArray *statements, const Statement *statement)
{
    unsigned place = 0;
    while (place < statements->len && ((const Statement *)statements->pdata[place])->number != statement->number)
        place++;
    return place;
}

GArray *dependences_between(const GArray *dependences, unsigned depth, const GPtrArray *sources, const GPtrArray *sinks)
{
    GArray *between = dependences_new();
    for (unsigned d = 0; d < dependences->len; d++) {
        Dependence narrowed = g_array_index(dependences, Dependence, d);
        const unsigned source = statements_find(sources, narrowed.source), sink = statements_find(sinks, narrowed.sink);
        if (source == sources->len || sink == sinks->len)
            continue;
        isl_map *pairs = dependence_within(&narrowed, depth);
        if (narrowed.source != sources->pdata[source] || narrowed.sink != sinks->pdata[sink]) {
            narrowed.source = sources->pdata[source];
            narrowed.sink = sinks->pdata[sink];
            pairs = isl_map_intersect_domain(pairs, isl_set_copy(narrowed.source->domain));
            pairs = isl_map_intersect_range(pairs, isl_set_copy(narrowed.sink->domain));
        }
        narrowed.relation = pairs;
        if (isl_map_is_empty(pairs) == isl_bool_true)
            isl_map_free(pairs);
        else
            g_array_append_val(between, narrowed);
    }
    return between;
}

isl_set *dependence_steps(const Dependence *dependence, isl_aff *source, isl_aff *sink)
{
    isl_map *pairs = isl_map_apply_domain(isl_map_copy(dependence->relation), isl_map_from_aff(isl_aff_copy(source)));
    pairs = isl_map_apply_range(pairs, isl_map_from_aff(isl_aff_copy(sink)));
    return isl_set_project_out_all_params(isl_map_deltas(pairs));
}
