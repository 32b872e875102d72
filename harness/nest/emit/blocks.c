#include "nest/emit/blocks.h"

#include "nest/affine.h"
#include "nest/emit/loops.h"
#include "nest/emit/print.h"

static unsigned knob_index(const NestPlan *plan, const Reshaping *reshaping, unsigned axis)
{
    unsigned index = axis;
    for (unsigned r = 0; plan->reshapings->pdata[r] != reshaping; r++)
        index += ((const Reshaping *)plan->reshapings->pdata[r])->axis_count;
    return index;
}

/* Where the instances lie along an axis, within the blocks of those before it. */
static isl_set *values_along(const Writer *writer, const Reshaping *reshaping, unsigned axis)
{
    Reshaping outer = *reshaping;
    outer.axis_count = axis;
    g_autoptr(GPtrArray) block = reshaping_block(&outer);
    isl_set *values = isl_set_empty(isl_space_set_alloc(writer->plan->function->isl, 0, 1));
    for (unsigned s = 0; s < block->len; s++) {
        isl_set *instances = bounds_instances(writer, reshaping_statement(reshaping, s));
        instances = isl_set_intersect(instances, isl_set_copy(block->pdata[s]));
        isl_map *along = isl_map_from_aff(isl_aff_copy(reshaping->axes[axis].values->pdata[s]));
        values = isl_set_union(values, isl_set_apply(instances, along));
    }
    /* Empty blocks do no harm, and one convex range keeps all that follows simple. */
    values = isl_set_intersect_params(isl_set_remove_divs(values), isl_set_copy(writer->context));
    isl_set *hull = isl_set_from_basic_set(isl_set_simple_hull(isl_set_copy(values)));
    const bool is_bounded = isl_set_dim_is_bounded(hull, isl_dim_set, 0) == isl_bool_true;
    isl_set_free(is_bounded ? values : hull);
    return is_bounded ? hull : isl_set_coalesce(values);
}

bool open_blocks(Writer *writer, const Reshaping *reshaping)
{
    for (unsigned a = 0; a < reshaping->axis_count; a++) {
        const Axis *axis = &reshaping->axes[a];
        g_auto(Range) range = {0};
        if (!bounds_open_interval(writer, values_along(writer, reshaping, a), &range))
            return false;
        const char *size = declare_knob(writer, writer_format(writer, "%s_size", axis->first),
                                        knob_index(writer->plan, reshaping, a), reshaping->sizes[a]);
        const char *end = print_point(writer, bounds_point(writer, range.end, axis->first, "s_stop"));
        const Window block =
            open_sweep(writer, &(Sweep){axis->first, value_text(writer, range.begin), end, size, size});
        g_assert(g_str_equal(block.begin.base->text, axis->first) && g_str_equal(block.end.base->text, axis->end));
        bounds_assume_within(writer, &block, &range);
    }
    return true;
}
