#include "nest/emit/slope.h"

#include "nest/affine.h"
#include "nest/emit/loops.h"
#include "nest/emit/print.h"
#include "nest/emit/types.h"

static unsigned depth_of(const Tiling *tiling, unsigned loop)
{
    return tiling->band->depth + loop;
}

/* The part of the slope's side, or of the other side, that lies within the windows. */
static isl_set *within_windows(const Tiling *tiling, bool is_inside)
{
    isl_set *side = isl_set_copy(tiling->slope);
    return bounds_within(tiling->writer, is_inside ? side : isl_set_complement(side));
}

/* A condition on the windows, none of which is empty. Takes the set. */
static isl_set *as_condition(const Tiling *tiling, isl_set *instances)
{
    isl_set *all = bounds_within(tiling->writer, isl_set_universe(isl_set_get_space(tiling->slope)));
    return isl_set_gist(isl_set_params(instances), isl_set_params(all));
}

bool slope_open_row(const Tiling *tiling)
{
    return bounds_open_if(tiling->writer, as_condition(tiling, within_windows(tiling, true)));
}

static Point stretch_point(const Tiling *tiling, isl_pw_aff *value, const char *suffix)
{
    const unsigned depth = depth_of(tiling, tiling->transform->order[tiling->band->loops - 1]);
    return bounds_point(tiling->writer, value, bounds_stem(tiling->writer, tiling->band->statements, depth), suffix);
}

/* Where the rows share no iteration, their shared stretch is an empty one at the start. Takes the set. */
static Range shared_range(const Tiling *tiling, isl_set *values, const Range *any)
{
    values = isl_set_intersect_params(values, isl_set_copy(tiling->writer->context));
    isl_pw_aff *start = isl_pw_aff_subtract_domain(isl_pw_aff_copy(any->begin), isl_set_params(isl_set_copy(values)));
    const Range shared = bounds_round(values);
    return (Range){isl_pw_aff_union_add(shared.begin, isl_pw_aff_copy(start)), isl_pw_aff_union_add(shared.end, start),
                   NULL};
}

bool slope_open_rows(const Tiling *tiling, Shape *shape)
{
    Writer *writer = tiling->writer;
    const unsigned innermost = tiling->transform->order[tiling->band->loops - 1];
    const unsigned depth = depth_of(tiling, innermost);
    writer->windows[depth_of(tiling, tiling->transform->vector_loop)].is_set = false;
    writer->windows[depth] = tiling->spans[innermost];
    writer_place(writer, depth_of(tiling, tiling->transform->jam_loop), shape->row, shape->rows);
    writer_assume(writer, isl_set_params(bounds_within(writer, isl_set_universe(isl_set_get_space(tiling->slope)))));

    g_autoptr(isl_set) some = isl_set_coalesce(bounds_project(within_windows(tiling, true), depth));
    g_auto(Range) any = {0};
    if (!bounds_open_interval(writer, isl_set_remove_divs(isl_set_copy(some)), &any))
        return false;
    isl_set *lacking = bounds_project(within_windows(tiling, false), depth);
    g_auto(Range) all = shared_range(tiling, isl_set_coalesce(isl_set_subtract(isl_set_copy(some), lacking)), &any);
    Point *ends = shape->stretches;
    ends[0] = stretch_point(tiling, any.begin, "_any");
    ends[1] = bounds_are_equal(writer, all.begin, any.begin) ? ends[0] : stretch_point(tiling, all.begin, "_all");
    ends[3] = stretch_point(tiling, any.end, "_any_end");
    ends[2] = bounds_are_equal(writer, all.end, any.end) ? ends[3] : stretch_point(tiling, all.end, "_all_end");
    return true;
}

/* An edge of one vector starts before its strip does. */
static Window columns_of(const Registers *registers)
{
    const Shape *shape = registers->shape;
    const long lanes = registers->tiling->transform->lanes;
    if (!shape->edge)
        return (Window){true, shape->column, point_plus(shape->column, lanes * shape->vectors)};
    const Point edge = {.base = shape->edge};
    return (Window){true, shape->vectors == 1 ? edge : shape->column, point_plus(edge, lanes)};
}

static bool is_staged(const Tiling *tiling, const Operand *operand)
{
    return operand->moves[tiling->transform->jam_loop] && operand->moves[tiling->transform->vector_loop];
}

static const char *print_offset(Writer *writer, Point from, Point to)
{
    const Polynomial length = point_distance(from, to);
    return print_polynomial(writer, &length);
}

static void write_element_copy(const Registers *registers, const Operand *operand, bool is_back)
{
    const Tiling *tiling = registers->tiling;
    Writer *writer = tiling->writer;
    const Window *windows = &writer->windows[tiling->band->depth];
    const char *staged = writer_format(
        writer, "%s[%s][%s]", registers->stages[operand->number].array,
        print_offset(writer, registers->shape->row, windows[tiling->transform->jam_loop].begin),
        print_offset(writer, registers->stages[operand->number].first, windows[tiling->transform->vector_loop].begin));
    const char *element = print_access(writer, band_statement(tiling->band, 0), operand->access);
    if (!is_back)
        writer_line(writer, "%s = 0;", staged);
    const unsigned mark = writer_mark(writer);
    if (slope_open_row(tiling))
        writer_line(writer, "%s = %s;", is_back ? element : staged, is_back ? staged : element);
    writer_close_to(writer, mark);
}

static void write_copies(const Registers *registers, bool is_back)
{
    const Tiling *tiling = registers->tiling;
    Writer *writer = tiling->writer;
    const Shape *shape = registers->shape;
    const Window columns = columns_of(registers);
    const unsigned mark = writer_mark(writer);
    writer_open(writer, writer_format(writer, "if (%s)", registers->is_crossed));
    open_point_loop(writer, tiling->band->statements, depth_of(tiling, tiling->transform->jam_loop),
                    print_point(writer, shape->row), print_point(writer, point_plus(shape->row, shape->rows)));
    open_point_loop(writer, tiling->band->statements, depth_of(tiling, tiling->transform->vector_loop),
                    print_point(writer, columns.begin), print_point(writer, columns.end));
    for (unsigned o = 0; o < tiling->band->operands->len; o++) {
        const Operand *operand = band_operand_at(tiling->band, o);
        if (is_staged(tiling, operand) && (!is_back || operand->is_written))
            write_element_copy(registers, operand, is_back);
    }
    writer_close_to(writer, mark);
}

static void declare_stage(Registers *registers, const Operand *operand)
{
    const Tiling *tiling = registers->tiling;
    Writer *writer = tiling->writer;
    const Shape *shape = registers->shape;
    const Variable *variable = operand->access->array->variable;
    const char *type = scalar_type(writer, variable->type);
    Stage *stage = &registers->stages[operand->number];
    *stage = (Stage){writer_name(writer, variable->name, "_stage"), columns_of(registers).begin,
                     writer_allocate(writer, shape->rows * sizeof *stage->rows)};
    writer_line(writer, "%s %s[%u][%u];", type, stage->array, shape->rows, shape->vectors * tiling->transform->lanes);
    const char *qualifier = operand->is_written ? "" : "const ";
    writer_place(writer, depth_of(tiling, tiling->transform->vector_loop), stage->first, 1);
    for (unsigned row = 0; row < shape->rows; row++) {
        writer_place(writer, depth_of(tiling, tiling->transform->jam_loop), point_plus(shape->row, row), 1);
        stage->rows[row] = writer_name(writer, variable->name, writer_format(writer, "_row_%u", row));
        writer_line(writer, "%s%s *const %s = %s ? %s[%u] : (%s%s *)&%s;", qualifier, type, stage->rows[row],
                    registers->is_crossed, stage->array, row, qualifier, type,
                    print_access(writer, band_statement(tiling->band, 0), operand->access));
    }
}

bool slope_open_tile(Registers *registers)
{
    const Tiling *tiling = registers->tiling;
    Writer *writer = tiling->writer;
    writer_place(writer, depth_of(tiling, tiling->transform->jam_loop), registers->shape->row, registers->shape->rows);
    writer->windows[depth_of(tiling, tiling->transform->vector_loop)] = columns_of(registers);
    if (!slope_open_row(tiling))
        return false;
    const char *crossed = bounds_condition(writer, as_condition(tiling, within_windows(tiling, false)));
    registers->is_crossed = writer_name(writer, "crossed", "");
    writer_line(writer, "const int %s = %s;", registers->is_crossed, crossed ? crossed : "1");
    for (unsigned o = 0; o < tiling->band->operands->len; o++)
        if (is_staged(tiling, band_operand_at(tiling->band, o)))
            declare_stage(registers, band_operand_at(tiling->band, o));
    write_copies(registers, false);
    return true;
}

void slope_finish_tile(const Registers *registers)
{
    write_copies(registers, true);
}
