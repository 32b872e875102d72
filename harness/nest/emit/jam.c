#include "nest/emit/jam.h"

#include "nest/affine.h"
#include "nest/emit/loops.h"

/* The jammed loop's window is a strip of `jam` iterations. */
static void write_copies(Writer *writer, const Part *part, const Transform *transform)
{
    const unsigned depth = part->depth + transform->jam_loop;
    const unsigned innermost = part->depth + transform->order[part->band->loops - 1];
    const Window strip = writer->windows[depth], front = writer->windows[innermost];
    for (unsigned copy = 0; copy < transform->jam; copy++) {
        writer_place(writer, innermost, point_plus(front.begin, -(long)copy * transform->skew), 1);
        writer_place(writer, depth, point_plus(strip.begin, copy), 1);
        write_scalar_iteration(writer, part, true);
    }
    writer->windows[innermost] = front;
    writer->windows[depth] = strip;
}

/* The values of the innermost loop's variable for which every copy of every statement runs, or else any does. */
static isl_set *running_values(Writer *writer, const Part *part, const Transform *transform, bool is_every)
{
    const unsigned depth = part->depth + transform->order[part->band->loops - 1];
    const unsigned jam_depth = part->depth + transform->jam_loop;
    const Window strip = writer->windows[jam_depth];
    isl_ctx *isl = writer->plan->function->isl;
    isl_set *values = (is_every ? isl_set_universe : isl_set_empty)(isl_space_set_alloc(isl, 0, 1));
    for (unsigned copy = 0; copy < transform->jam; copy++) {
        writer_place(writer, jam_depth, point_plus(strip.begin, copy), 1);
        for (unsigned s = 0; s < part->statements->len; s++) {
            isl_set *own = bounds_project(bounds_instances(writer, g_ptr_array_index(part->statements, s)), depth);
            isl_multi_aff *lag =
                isl_multi_aff_add_constant_val(isl_multi_aff_identity_on_domain_space(isl_set_get_space(own)),
                                               isl_val_int_from_si(isl, -(long)copy * transform->skew));
            values = (is_every ? isl_set_intersect : isl_set_union)(values, isl_set_preimage_multi_aff(own, lag));
        }
    }
    writer->windows[jam_depth] = strip;
    return isl_set_coalesce(isl_set_intersect_params(values, isl_set_copy(writer->context)));
}

static bool open_whole(Writer *writer, const Part *part, const Transform *transform, unsigned depth, Range *whole)
{
    if (transform->skew == 0)
        return bounds_open_range(writer, part->statements, depth, whole);
    isl_set *values = isl_set_remove_divs(running_values(writer, part, transform, false));
    return bounds_open_interval(writer, isl_set_coalesce(values), whole);
}

/* Runs `variable` on to `end`, if it can be short of it. It starts within `range`. */
static void write_stretch(Writer *writer, const Part *part, const Transform *transform, Point variable,
                          const Range *range)
{
    const unsigned depth = part->depth + transform->order[part->band->loops - 1];
    isl_set *nonempty = isl_pw_aff_lt_set(isl_pw_aff_copy(range->begin), isl_pw_aff_copy(range->end));
    if (isl_set_is_disjoint(nonempty, writer->context) != isl_bool_true) {
        const char *name = variable.base->text;
        const char *end = end_text(writer, part->statements, depth, range->end);
        writer_open(writer, writer_format(writer, "for (; %s < %s; %s++)", name, end, name));
        writer_place(writer, depth, variable, 1);
        bounds_assume_within(writer, &writer->windows[depth], range);
        write_copies(writer, part, transform);
        writer_close(writer);
    }
    isl_set_free(nonempty);
}

/* Where the copies' bounds differ, as in a triangle, the stretch that they share runs without tests. */
static void write_jammed_innermost(Writer *writer, const Part *part, const Transform *transform)
{
    const unsigned depth = part->depth + transform->order[part->band->loops - 1];
    g_auto(Range) whole = {0};
    if (!open_whole(writer, part, transform, depth, &whole))
        return;
    const char *name = writer_name(writer, bounds_stem(writer, part->statements, depth), "");
    const Point variable = {.base = writer_variable(writer, name)};
    writer_line(writer, "long %s = %s;", name, value_text(writer, whole.begin));

    const unsigned mark = writer_mark(writer);
    isl_set *common = running_values(writer, part, transform, true);
    g_auto(Range) shared = {0};
    isl_pw_aff *rest = whole.begin;
    if (bounds_open_interval(writer, common, &shared)) {
        write_stretch(writer, part, transform, variable, &(Range){whole.begin, shared.begin, whole.values});
        write_stretch(writer, part, transform, variable, &shared);
        rest = writer_mark(writer) == mark ? shared.end : whole.begin;
    }
    writer_close_to(writer, mark);
    write_stretch(writer, part, transform, variable, &(Range){rest, whole.end, whole.values});
}

/* The loops inside a strip of the jammed loop. */
static void write_jammed(Writer *writer, const Part *part, const Transform *transform, unsigned position)
{
    const unsigned mark = writer_mark(writer);
    if (position == part->band->loops)
        write_copies(writer, part, transform);
    else if (position + 1 == part->band->loops)
        write_jammed_innermost(writer, part, transform);
    else if (open_counter(writer, part->statements, part->depth + transform->order[position], NULL))
        write_jammed(writer, part, transform, position + 1);
    writer_close_to(writer, mark);
}

void write_jammed_loops(Writer *writer, const Part *part, const Transform *transform)
{
    const unsigned position = transform_position(transform, transform->jam_loop);
    const unsigned depth = part->depth + transform->jam_loop;
    g_auto(Range) range = {0};
    const char *end = NULL;
    const Point variable = declare_counter(writer, part->statements, depth, &range, &end);
    if (!variable.base)
        return;
    const char *name = variable.base->text;

    writer_open(writer, writer_format(writer, "for (; %s + %u <= %s; %s += %u)", name, transform->jam, end, name,
                                      transform->jam));
    writer_place(writer, depth, variable, transform->jam);
    bounds_assume_within(writer, &writer->windows[depth], &range);
    write_jammed(writer, part, transform, position + 1);
    writer_close(writer);

    writer_open(writer, writer_format(writer, "for (; %s < %s; %s++)", name, end, name));
    writer_place(writer, depth, variable, 1);
    bounds_assume_within(writer, &writer->windows[depth], &range);
    write_plain_loops(writer, part, transform, position + 1);
    writer_close(writer);
}
