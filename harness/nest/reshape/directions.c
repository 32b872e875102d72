#include "nest/reshape/directions.h"

#include "nest/affine.h"
#include "nest/extreme.h"

#include <isl/options.h>
#include <isl/schedule.h>
#include <isl/schedule_node.h>
#include <isl/union_map.h>
#include <isl/union_set.h>

/* A schedule that takes longer to find, or has steeper skews, is not worth having. */
enum { MAX_OPERATIONS = 2000000, MAX_COEFFICIENT = 12, MAX_SHIFT = 24 };

typedef struct {
    char text[16];
} TupleName;

static TupleName tuple_name(const Statement *statement)
{
    TupleName name;
    g_snprintf(name.text, sizeof name.text, "S%u", statement->number);
    return name;
}

static isl_schedule_constraints *constraints_of(const Reshaping *reshaping, const GArray *dependences)
{
    isl_space *sizes = isl_set_get_space(reshaping->region->assumption);
    isl_union_set *domain = isl_union_set_empty(isl_space_copy(sizes));
    for (unsigned s = 0; s < reshaping->statements->len; s++) {
        const Statement *statement = reshaping_statement(reshaping, s);
        domain = isl_union_set_add_set(
            domain, isl_set_set_tuple_name(isl_set_copy(statement->domain), tuple_name(statement).text));
    }
    g_autoptr(GArray) inside =
        dependences_between(dependences, reshaping->depth, reshaping->statements, reshaping->statements);
    isl_union_map *validity = isl_union_map_empty(sizes);
    for (unsigned d = 0; d < inside->len; d++) {
        const Dependence *dependence = &g_array_index(inside, Dependence, d);
        if (dependence->source != dependence->sink && dependence_commutes(dependence))
            continue;
        isl_map *pairs = isl_map_copy(dependence->relation);
        pairs = isl_map_set_tuple_name(pairs, isl_dim_in, tuple_name(dependence->source).text);
        pairs = isl_map_set_tuple_name(pairs, isl_dim_out, tuple_name(dependence->sink).text);
        validity = isl_union_map_add_map(validity, pairs);
    }
    return isl_schedule_constraints_set_validity(isl_schedule_constraints_on_domain(domain),
                                                 isl_union_map_coalesce(validity));
}

/* The scheduler's outermost band; NULL if it finds none in time. */
static isl_multi_union_pw_aff *outermost_band(isl_ctx *isl, isl_schedule_constraints *constraints)
{
    isl_options_set_schedule_max_coefficient(isl, MAX_COEFFICIENT);
    isl_options_set_schedule_max_constant_term(isl, MAX_SHIFT);
    isl_options_set_schedule_whole_component(isl, true);
    isl_options_set_schedule_treat_coalescing(isl, false);
    quota_begin(isl, MAX_OPERATIONS);
    isl_schedule *schedule = isl_schedule_constraints_compute_schedule(constraints);
    quota_end(isl);
    if (!schedule)
        return NULL;
    isl_schedule_node *node = isl_schedule_node_child(isl_schedule_get_root(schedule), 0);
    const bool is_band = isl_schedule_node_get_type(node) == isl_schedule_node_band;
    isl_multi_union_pw_aff *band = is_band ? isl_schedule_node_band_get_partial_schedule(node) : NULL;
    isl_schedule_node_free(node);
    isl_schedule_free(schedule);
    return band;
}

static isl_stat keep_piece(isl_set *where, isl_aff *value, void *kept)
{
    isl_set_free(where);
    isl_aff_free(*(isl_aff **)kept);
    *(isl_aff **)kept = value;
    return isl_stat_ok;
}

/* Without the loops that stay outside, which add the same to all. NULL unless it is a plain sum. */
static isl_aff *value_for(isl_union_pw_aff *member, const Statement *statement, unsigned depth)
{
    isl_space *plain = isl_set_get_space(statement->domain);
    isl_space *named = isl_space_set_tuple_name(isl_space_copy(plain), isl_dim_set, tuple_name(statement).text);
    isl_space *values = isl_space_add_dims(isl_space_from_domain(isl_space_copy(named)), isl_dim_out, 1);
    g_autoptr(isl_pw_aff) pieces = isl_union_pw_aff_extract_pw_aff(member, values);
    isl_multi_aff *naming = isl_multi_aff_identity(isl_space_map_from_domain_and_range(plain, named));
    isl_aff *value = NULL;
    isl_pw_aff_foreach_piece(pieces, keep_piece, (void *)&value);
    if (!value || isl_aff_dim(value, isl_dim_div) > 0) {
        isl_multi_aff_free(naming);
        return isl_aff_free(value);
    }
    value = isl_aff_pullback_multi_aff(value, naming);
    for (unsigned outer = 0; outer < depth; outer++)
        value = isl_aff_set_coefficient_si(value, isl_dim_in, (int)outer, 0);
    g_autoptr(isl_val) denominator = isl_aff_get_denominator_val(value);
    return isl_val_is_one(denominator) == isl_bool_true ? value : isl_aff_free(value);
}

/* The depth of the innermost loop that it follows in the deepest statement, plus one; 0 for none. */
static unsigned reach_of(const GPtrArray *values, const Reshaping *reshaping)
{
    const unsigned deepest = reshaping_deepest(reshaping);
    unsigned reach = reshaping_statement(reshaping, deepest)->depth;
    while (reach > 0 && aff_factor(values->pdata[deepest], reach - 1) == 0)
        reach--;
    return reach;
}

/* Only the outermost loop may be taken several times. Otherwise bounds need divisions, and their cases multiply. */
static bool is_plain(isl_aff *value, unsigned depth)
{
    for (unsigned loop = depth + 1; loop < (unsigned)isl_aff_dim(value, isl_dim_in); loop++)
        if (ABS(aff_factor(value, loop)) > 1)
            return false;
    return true;
}

static GPtrArray *direction_of(isl_union_pw_aff *member, const Reshaping *reshaping)
{
    g_autoptr(GPtrArray) values = affs_new();
    for (unsigned s = 0; s < reshaping->statements->len; s++) {
        isl_aff *value = value_for(member, reshaping_statement(reshaping, s), reshaping->depth);
        if (value)
            g_ptr_array_add(values, value);
        if (!value || !is_plain(value, reshaping->depth))
            return NULL;
    }
    return reach_of(values, reshaping) > 0 ? g_steal_pointer(&values) : NULL;
}

GPtrArray *directions_find(const Reshaping *reshaping, const GArray *dependences)
{
    GPtrArray *directions = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    isl_multi_union_pw_aff *band =
        outermost_band(isl_set_get_ctx(reshaping->region->assumption), constraints_of(reshaping, dependences));
    for (int m = 0; band && m < isl_multi_union_pw_aff_size(band); m++) {
        isl_union_pw_aff *member = isl_multi_union_pw_aff_get_at(band, m);
        GPtrArray *values = direction_of(member, reshaping);
        isl_union_pw_aff_free(member);
        unsigned place = directions->len;
        while (values && place > 0 && reach_of(directions->pdata[place - 1], reshaping) > reach_of(values, reshaping))
            place--;
        if (values)
            g_ptr_array_insert(directions, (int)place, values);
    }
    isl_multi_union_pw_aff_free(band);
    return directions;
}
