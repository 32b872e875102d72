#include "model/forms.h"

#include "nest/affine.h"
#include "nest/count.h"

#include <isl/id.h>
#include <isl/ilp.h>
#include <math.h>

enum { MAX_RUNGS = 8 };

/* Ended by 0, with the likeliest first. */
typedef unsigned Ladder[MAX_RUNGS + 1];

static const Ladder STEPS = {16, 2, 4, 8, 32};
static const Ladder ROWS = {16, 4, 8, 32, 64, 128};
static const Ladder ELEMENTS = {512, 128, 256, 1024, 4096};
static const Ladder PANELS = {48, 12, 24, 32, 64, 96, 128, 192};
static const Ladder BLOCKS = {32, 8, 16, 64, 128, 256};

/* Of a block's work, what the updates must be to deserve a piece of their own. */
static const double LEAST_UPDATES = 0.5;

static const unsigned *ladder_of(const Reshaping *reshaping, unsigned axis)
{
    if (reshaping->kind == RESHAPE_UPDATES_AFTER || reshaping->kind == RESHAPE_UPDATES_BEFORE)
        return PANELS;
    if (reshaping->kind == RESHAPE_BLOCKS)
        return BLOCKS;
    if (reshaping->kind == RESHAPE_TIME_TILES && axis == 0)
        return STEPS;
    return reshaping->axes[axis].is_innermost ? ELEMENTS : ROWS;
}

static bool span_of(const Reshaping *reshaping, const GPtrArray *block, unsigned axis, isl_set *sizes, double span[2])
{
    isl_set *values = isl_set_empty(isl_space_set_alloc(isl_set_get_ctx(sizes), 0, 1));
    for (unsigned s = 0; s < block->len; s++) {
        isl_set *instances = isl_set_intersect_params(isl_set_copy(block->pdata[s]), isl_set_copy(sizes));
        isl_map *along = isl_map_from_aff(isl_aff_copy(reshaping->axes[axis].values->pdata[s]));
        values = isl_set_union(values, isl_set_project_out_all_params(isl_set_apply(instances, along)));
    }
    g_autoptr(isl_val) least = isl_set_dim_min_val(isl_set_copy(values), 0);
    g_autoptr(isl_val) most = isl_set_dim_max_val(values, 0);
    if (isl_val_is_int(least) != isl_bool_true || isl_val_is_int(most) != isl_bool_true)
        return false;
    span[0] = isl_val_get_d(least);
    span[1] = isl_val_get_d(most) + 1;
    return true;
}

static isl_set *with_value(isl_set *sizes, const char *name, double value)
{
    isl_ctx *isl = isl_set_get_ctx(sizes);
    isl_space *space = isl_space_add_param_id(isl_space_params_alloc(isl, 0), isl_id_alloc(isl, name, NULL));
    return isl_set_intersect(
        sizes, isl_set_fix_val(isl_set_universe(space), isl_dim_param, 0, isl_val_int_from_si(isl, (long)value)));
}

isl_set *form_typical_block(const Reshaping *reshaping, isl_set *sizes, double *blocks)
{
    g_autoptr(GPtrArray) block = reshaping_block(reshaping);
    *blocks = 1;
    for (unsigned axis = 0; axis < reshaping->axis_count; axis++) {
        double span[2];
        if (!span_of(reshaping, block, axis, sizes, span))
            return isl_set_free(sizes);
        const double size = fmin(reshaping->sizes[axis], span[1] - span[0]);
        const double first = floor((span[0] + span[1] - size) / 2);
        sizes = with_value(sizes, reshaping->axes[axis].first, first);
        sizes = with_value(sizes, reshaping->axes[axis].end, first + size);
        *blocks *= ceil((span[1] - span[0]) / size);
    }
    return sizes;
}

static double instances_in(const GPtrArray *piece, isl_set *sizes)
{
    double count = 0;
    for (unsigned s = 0; s < piece->len; s++) {
        isl_set *domain = isl_set_copy(((const Statement *)piece->pdata[s])->domain);
        g_autoptr(isl_set) points =
            isl_set_project_out_all_params(isl_set_intersect_params(domain, isl_set_copy(sizes)));
        count += count_points(points);
    }
    return count;
}

static bool has_enough_updates(const Reshaping *reshaping, isl_set *sizes)
{
    double blocks = 0;
    g_autoptr(isl_set) typical = form_typical_block(reshaping, isl_set_copy(sizes), &blocks);
    if (!typical)
        return false;
    const GPtrArray *pieces = reshaping->pieces;
    double all = 0;
    for (unsigned p = 0; p < pieces->len; p++)
        all += instances_in(pieces->pdata[p], typical);
    const unsigned place = reshaping->kind == RESHAPE_UPDATES_AFTER ? pieces->len - 1 : 0;
    return instances_in(pieces->pdata[place], typical) > LEAST_UPDATES * all;
}

/* Multiplies the choices so far by the rungs that cut the axis into three blocks or more. */
static void add_axis(GArray *choices, const Reshaping *reshaping, unsigned axis, double extent)
{
    const unsigned count = choices->len;
    const double least_blocks = ladder_of(reshaping, axis) == STEPS ? 1 : 3;
    for (const unsigned *rung = ladder_of(reshaping, axis); *rung > 0; rung++)
        for (unsigned c = 0; c < count && least_blocks * *rung <= extent; c++) {
            BlockSizes choice = g_array_index(choices, BlockSizes, c);
            choice.sizes[axis] = *rung;
            g_array_append_val(choices, choice);
        }
    g_array_remove_range(choices, 0, count);
}

GArray *form_block_sizes(Reshaping *reshaping, isl_set *sizes, double bytes, const Caches *caches)
{
    GArray *choices = g_array_new(false, true, sizeof(BlockSizes));
    const bool is_for_caches = reshaping->pieces->len == 1;
    if (is_for_caches && caches->levels > 0 && bytes < (double)caches->data[MIN(caches->levels, 2) - 1].bytes)
        return choices;
    g_array_set_size(choices, 1);
    g_autoptr(GPtrArray) block = reshaping_block(reshaping);
    for (unsigned axis = 0; axis < reshaping->axis_count; axis++) {
        double span[2];
        add_axis(choices, reshaping, axis, span_of(reshaping, block, axis, sizes, span) ? span[1] - span[0] : 0);
    }
    for (unsigned axis = 0; axis < reshaping->axis_count && choices->len > 0; axis++)
        reshaping->sizes[axis] = g_array_index(choices, BlockSizes, 0).sizes[axis];
    if (choices->len > 0 && !is_for_caches && reshaping->axis_count > 0 && !has_enough_updates(reshaping, sizes))
        g_array_set_size(choices, 0);
    return choices;
}
