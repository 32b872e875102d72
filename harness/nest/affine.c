#include "nest/affine.h"

#include <isl/id.h>
#include <isl/options.h>
#include <isl/space.h>
#include <isl/val.h>

static void free_set(void *set)
{
    isl_set_free(set);
}

GPtrArray *sets_new(void)
{
    return g_ptr_array_new_with_free_func(free_set);
}

static void free_aff(void *aff)
{
    isl_aff_free(aff);
}

GPtrArray *affs_new(void)
{
    return g_ptr_array_new_with_free_func(free_aff);
}

long aff_factor(isl_aff *aff, unsigned depth)
{
    g_autoptr(isl_val) factor = isl_aff_get_coefficient_val(aff, isl_dim_in, (int)depth);
    return isl_val_get_num_si(factor);
}

void quota_begin(isl_ctx *isl, unsigned long operations)
{
    isl_options_set_on_error(isl, ISL_ON_ERROR_CONTINUE);
    isl_ctx_reset_error(isl);
    isl_ctx_reset_operations(isl);
    isl_ctx_set_max_operations(isl, operations);
}

bool quota_end(isl_ctx *isl)
{
    const bool is_kept = isl_ctx_last_error(isl) == isl_error_none;
    isl_ctx_set_max_operations(isl, 0);
    isl_ctx_reset_error(isl);
    isl_options_set_on_error(isl, ISL_ON_ERROR_WARN);
    return is_kept;
}

isl_id *size_id(isl_ctx *isl, const Variable *size)
{
    return isl_id_alloc(isl, size->text, NULL);
}

static isl_aff *variable_on_space(const Variable *variable, isl_space *space, const Loop *const *loops)
{
    const unsigned depth = (unsigned)isl_space_dim(space, isl_dim_set);
    for (unsigned d = 0; d < depth; d++)
        if (loops[d]->counter == variable)
            return isl_aff_var_on_domain(isl_local_space_from_space(isl_space_copy(space)), isl_dim_set, d);
    g_assert(variable->storage != STORAGE_COUNTER);
    isl_id *id = size_id(isl_space_get_ctx(space), variable);
    isl_space *with_size = isl_space_add_param_id(isl_space_copy(space), isl_id_copy(id));
    return isl_aff_param_on_domain_space_id(with_size, id);
}

isl_aff *polynomial_on_space(const Polynomial *affine, isl_space *space, const Loop *const *loops)
{
    g_assert(polynomial_is_affine(affine) && !affine->overflowed);
    isl_aff *sum = isl_aff_zero_on_domain_space(isl_space_copy(space));
    for (unsigned t = 0; t < affine->count; t++) {
        const Term *term = &affine->terms[t];
        isl_val *coefficient = isl_val_int_from_si(isl_space_get_ctx(space), term->coefficient);
        if (term->degree == 0) {
            sum = isl_aff_add_constant_val(sum, coefficient);
            continue;
        }
        isl_aff *addend = isl_aff_scale_val(variable_on_space(term->factors[0], space, loops), coefficient);
        sum = isl_aff_align_params(sum, isl_aff_get_space(addend));
        addend = isl_aff_align_params(addend, isl_aff_get_space(sum));
        sum = isl_aff_add(sum, addend);
    }
    return sum;
}

isl_aff *polynomial_to_aff(const Polynomial *affine, const Statement *statement)
{
    isl_space *space = isl_set_get_space(statement->domain);
    isl_aff *aff = polynomial_on_space(affine, space, statement->loops);
    isl_space_free(space);
    return aff;
}

isl_map *access_map(const Access *access, const Statement *statement)
{
    isl_map *map = isl_map_from_domain(isl_set_copy(access->domain ? access->domain : statement->domain));
    for (unsigned d = 0; d < access->array->rank; d++)
        map = isl_map_flat_range_product(map, isl_map_from_aff(polynomial_to_aff(&access->subscripts[d], statement)));
    return map;
}
