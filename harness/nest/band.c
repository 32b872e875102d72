#include "nest/band.h"

#include <isl/ilp.h>
#include <isl/val.h>

const Statement *band_statement(const Band *band, unsigned i)
{
    return g_ptr_array_index(band->statements, i);
}

const Operand *band_operand_at(const Band *band, unsigned o)
{
    return g_ptr_array_index(band->operands, o);
}

const Loop *band_loop(const Band *band, unsigned loop)
{
    return band_statement(band, 0)->loops[band->depth + loop];
}

static Operand *find_operand(const Band *band, const Access *access)
{
    for (unsigned o = 0; o < band->operands->len; o++) {
        Operand *operand = g_ptr_array_index(band->operands, o);
        if (accesses_match(operand->access, access))
            return operand;
    }
    return NULL;
}

const Operand *band_operand(const Band *band, const Access *access)
{
    return find_operand(band, access);
}

unsigned band_count_stores(const Band *band, const Operand *operand)
{
    unsigned count = 0;
    for (unsigned s = 0; s < band->statements->len; s++)
        count += band_operand(band, band_statement(band, s)->target) == operand;
    return count;
}

static void measure_element(const Band *band, Operand *operand)
{
    const Access *access = operand->access;
    const unsigned source_rank = access->array->variable->rank;
    operand->rank = access->array->rank;
    for (unsigned loop = 0; loop < band->loops; loop++) {
        const Variable *counter = band_loop(band, loop)->counter;
        for (unsigned s = 0; s < operand->rank; s++) {
            const Polynomial step = polynomial_stride(&access->subscripts[s], counter);
            polynomial_is_constant(&step, &operand->steps[s][loop]);
        }
        for (unsigned s = 0; s < source_rank; s++) {
            const Polynomial stride = polynomial_stride(&access->source_subscripts[s], counter);
            long step = 0;
            const bool is_steady = !operand->moves[loop] && polynomial_is_constant(&stride, &step);
            operand->is_contiguous[loop] = is_steady && step == 1;
            operand->is_reversed[loop] = is_steady && step == -1;
            operand->moves[loop] |= stride.count > 0;
        }
    }
}

static void measure_temporary(const Band *band, Operand *operand)
{
    const Temporary *temporary = operand->temporary;
    operand->is_per_iteration = temporary->depth > band->depth;
    operand->rank = temporary->rank;
    for (unsigned s = 0; s < temporary->rank; s++) {
        if (temporary->depth + s < band->depth)
            continue;
        const unsigned loop = temporary->depth + s - band->depth;
        operand->steps[s][loop] = 1;
        operand->moves[loop] = true;
        operand->is_contiguous[loop] = s + 1 == temporary->rank;
    }
}

static Operand *add_operand(Band *band, const Access *access, GHashTable *temporaries)
{
    Operand *operand = find_operand(band, access);
    if (operand)
        return operand;
    operand = g_new0(Operand, 1);
    operand->number = band->operands->len;
    operand->access = access;
    operand->temporary = g_hash_table_lookup(temporaries, access->array);
    operand->bytes = value_type_bytes(access->array->variable->type);
    if (operand->temporary)
        measure_temporary(band, operand);
    else
        measure_element(band, operand);
    g_ptr_array_add(band->operands, operand);
    return operand;
}

static bool holds(const Band *band, const Statement *statement)
{
    for (unsigned s = 0; s < band->statements->len; s++)
        if (band_statement(band, s) == statement)
            return true;
    return false;
}

static void note_recurrences(Band *band, const Distance *distance)
{
    g_assert(distance->source_operand && distance->sink_operand);
    if (!distance->source_operand->is_written || !distance->sink_operand->is_read ||
        (distance->source == distance->sink && distance->source_operand == distance->sink_operand))
        return;
    for (unsigned loop = 0; loop < band->loops; loop++) {
        isl_set *along = isl_set_lower_bound_si(isl_set_copy(distance->vectors), isl_dim_set, loop, 1);
        for (unsigned other = 0; other < band->loops; other++)
            along = other == loop ? along : isl_set_fix_si(along, isl_dim_set, other, 0);
        band->recurs[loop] |= isl_set_is_empty(along) == isl_bool_false;
        isl_set_free(along);
    }
}

static void add_distance(Band *band, const Dependence *dependence)
{
    if (!holds(band, dependence->source) || !holds(band, dependence->sink))
        return;
    isl_set *vectors = isl_map_deltas(dependence_within(dependence, band->depth));
    vectors = isl_set_project_out(isl_set_project_out_all_params(vectors), isl_dim_set, 0, band->depth);
    const Distance distance = {dependence->source, dependence->sink, band_operand(band, dependence->source_access),
                               band_operand(band, dependence->sink_access), isl_set_coalesce(vectors)};
    g_array_append_val(band->distances, distance);
    note_recurrences(band, &distance);
}

static void distance_clear(void *distance)
{
    isl_set_free(((Distance *)distance)->vectors);
}

Band *band_new(const Region *region, const GPtrArray *statements, unsigned depth, const GArray *dependences,
               GHashTable *temporaries)
{
    Band *band = g_new(Band, 1);
    *band = (Band){.region = region,
                   .depth = depth,
                   .statements = statements,
                   .operands = g_ptr_array_new_with_free_func(g_free),
                   .distances = g_array_new(false, false, sizeof(Distance))};
    band->loops = band_statement(band, 0)->depth - depth;
    g_array_set_clear_func(band->distances, distance_clear);
    for (unsigned s = 0; s < statements->len; s++) {
        const Statement *statement = band_statement(band, s);
        for (unsigned r = 0; r < statement->reads->len; r++)
            add_operand(band, statement_access(statement, r), temporaries)->is_read = true;
        add_operand(band, statement->target, temporaries)->is_written = true;
    }
    for (unsigned d = 0; d < dependences->len; d++)
        add_distance(band, &g_array_index(dependences, Dependence, d));
    return band;
}

void band_free(Band *band)
{
    if (!band)
        return;
    g_ptr_array_unref(band->operands);
    g_array_unref(band->distances);
    g_free(band);
}

isl_set *band_domain(const Band *band)
{
    isl_set *domain = isl_set_copy(band_statement(band, 0)->domain);
    for (unsigned s = 1; s < band->statements->len; s++)
        domain = isl_set_union(domain, isl_set_copy(band_statement(band, s)->domain));
    return isl_set_coalesce(domain);
}

void band_extents(const Band *band, isl_set *sizes, double unknown, double extents[MAX_DEPTH])
{
    isl_set *domain = isl_set_project_out_all_params(isl_set_intersect_params(band_domain(band), isl_set_copy(sizes)));
    for (int position = 0; position < (int)(band->depth + band->loops); position++) {
        isl_val *span = isl_val_sub(isl_set_dim_max_val(isl_set_copy(domain), position),
                                    isl_set_dim_min_val(isl_set_copy(domain), position));
        if (isl_val_is_infty(span) == isl_bool_true)
            extents[position] = unknown;
        else
            extents[position] = isl_val_is_rat(span) == isl_bool_true ? isl_val_get_d(span) + 1 : 0;
        isl_val_free(span);
    }
    isl_set_free(domain);
}
