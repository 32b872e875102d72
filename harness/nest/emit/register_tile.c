#include "nest/emit/register_tile.h"

#include "nest/emit/bounds.h"
#include "nest/emit/loops.h"
#include "nest/emit/prefetch.h"
#include "nest/emit/print.h"
#include "nest/emit/registers.h"
#include "nest/emit/slope.h"
#include "nest/emit/types.h"
#include "nest/emit/vector_statement.h"

static void write_copy(Registers *registers)
{
    const Tiling *tiling = registers->tiling;
    const Operand *packed = registers->packed;
    if (packed) {
        const unsigned lanes = tiling->transform->lanes;
        const char *value = registers_read(registers, packed);
        writer_line(tiling->writer, "*(%s *)&%s[%u] = %s;",
                    vector_type(tiling->writer, packed->access->array->variable->type, lanes),
                    registers->cursors[packed->number], registers->vector * lanes, value);
        write_next_strip_prefetch(tiling, registers->shape, packed);
        return;
    }
    for (unsigned s = 0; s < tiling->band->statements->len; s++)
        write_statement_in_vectors(registers, s);
}

static void write_row(Registers *registers, unsigned row)
{
    for (unsigned vector = 0; vector < registers->shape->vectors; vector++) {
        registers_select(registers, row, vector);
        write_copy(registers);
        registers_release(registers, RELEASE_COPY);
    }
}

static void write_row_if_it_runs(Registers *registers, unsigned row)
{
    Writer *writer = registers->tiling->writer;
    const unsigned mark = writer_mark(writer);
    registers_select(registers, row, 0);
    if (slope_open_row(registers->tiling))
        write_row(registers, row);
    registers_release(registers, RELEASE_LOOP);
    writer_close_to(writer, mark);
}

/* One iteration of the loops inside, for every row and vector. On a slope, not every row may have it. */
static void write_iteration(Registers *registers, bool is_on_slope)
{
    const Tiling *tiling = registers->tiling;
    for (unsigned row = 0; row < registers->shape->rows; row++)
        (is_on_slope ? write_row_if_it_runs : write_row)(registers, row);
    registers_release(registers, RELEASE_ITERATION);
    write_next_rows_prefetch(tiling, registers->shape);
    for (unsigned o = 0; o < tiling->band->operands->len; o++) {
        const char *cursor = registers->cursors[o];
        if (!cursor)
            continue;
        if (!registers->packed)
            write_panel_prefetch(tiling, registers->shape, cursor);
        writer_line(tiling->writer, "%s += %u;", cursor, registers->shape->vectors * tiling->transform->lanes);
    }
}

/* An edge is too small a part of the work to be worth that much code. */
static bool transposes(const Registers *registers)
{
    const Lanes *lanes = registers->tiling->lanes;
    if (registers->shape->edge)
        return false;
    if (registers->packed)
        return lanes[registers->packed->number].layout == LAYOUT_TRANSPOSED;
    for (unsigned o = 0; o < registers->tiling->band->operands->len; o++)
        if (lanes[o].layout == LAYOUT_TRANSPOSED && !lanes[o].is_packed)
            return true;
    return false;
}

/* The innermost loop in blocks of a vector's length, and then what is left of it. */
static void write_blocks(Registers *registers, unsigned loop)
{
    const Tiling *tiling = registers->tiling;
    Writer *writer = tiling->writer;
    const unsigned depth = tiling->band->depth + loop;
    const char *name = writer_name(writer, bounds_stem(writer, tiling->band->statements, depth), "");
    const Point variable = {.base = writer_variable(writer, name)};
    writer_line(writer, "long %s = %s;", name, print_point(writer, tiling->spans[loop].begin));
    const unsigned lengths[] = {tiling->transform->lanes, 1};
    for (size_t l = 0; l < G_N_ELEMENTS(lengths); l++) {
        open_strips(tiling, loop, variable, lengths[l], lengths[l]);
        for (unsigned step = 0; step < lengths[l]; step++) {
            registers->starts_block = lengths[l] > 1 && step == 0;
            writer_place(writer, depth, point_plus(variable, step), 1);
            write_iteration(registers, false);
        }
        registers_release(registers, RELEASE_LOOP);
        writer_close(writer);
    }
}

void open_span(const Tiling *tiling, unsigned loop)
{
    Writer *writer = tiling->writer;
    open_point_loop(writer, tiling->band->statements, tiling->band->depth + loop,
                    print_point(writer, tiling->spans[loop].begin), print_point(writer, tiling->spans[loop].end));
}

void open_strips(const Tiling *tiling, unsigned loop, Point variable, unsigned needed, unsigned step)
{
    Writer *writer = tiling->writer;
    writer_open(writer, writer_format(writer, "for (; %s < %s; %s += %u)",
                                      print_point(writer, point_plus(variable, (long)needed - 1)),
                                      print_point(writer, tiling->spans[loop].end), variable.base->text, step));
}

static void write_inner_loops(Registers *registers)
{
    const Tiling *tiling = registers->tiling;
    const Transform *transform = tiling->transform;
    const unsigned mark = writer_mark(tiling->writer);
    const unsigned plain = tiling->band->loops - transposes(registers);
    for (unsigned position = transform_position(transform, transform->vector_loop) + 1; position < plain; position++)
        open_span(tiling, transform->order[position]);
    if (plain < tiling->band->loops)
        write_blocks(registers, transform->order[plain]);
    else
        write_iteration(registers, false);
    registers_release(registers, RELEASE_LOOP);
    writer_close_to(tiling->writer, mark);
}

static bool has_stretches(const Registers *registers)
{
    return registers->tiling->outline == OUTLINE_DEPTH && !registers->packed;
}

static void write_stretches(Registers *registers)
{
    const Tiling *tiling = registers->tiling;
    Writer *writer = tiling->writer;
    const Point *ends = registers->shape->stretches;
    for (unsigned s = 0; s < 3; s++) {
        if (point_distance(ends[s], ends[s + 1]).count == 0)
            continue;
        open_point_loop(writer, tiling->band->statements,
                        tiling->band->depth + tiling->transform->order[tiling->band->loops - 1],
                        print_point(writer, ends[s]), print_point(writer, ends[s + 1]));
        write_iteration(registers, s != 1);
        registers_release(registers, RELEASE_LOOP);
        writer_close(writer);
    }
}

static const char *print_length(Writer *writer, Point from, Point to)
{
    const Polynomial length = point_distance(from, to);
    return writer_format(writer, length.count > 1 ? "(%s)" : "%s", print_polynomial(writer, &length));
}

static void declare_cursor(Registers *registers, const Operand *operand)
{
    const Tiling *tiling = registers->tiling;
    Writer *writer = tiling->writer;
    const Transform *transform = tiling->transform;
    const char *offset = print_length(writer, tiling->spans[transform->vector_loop].begin, registers->shape->column);
    for (unsigned p = transform_position(transform, transform->vector_loop) + 1; p < tiling->band->loops; p++) {
        const Window *span = &tiling->spans[transform->order[p]];
        offset = writer_format(writer, "%s * %s", offset, print_length(writer, span->begin, span->end));
    }
    if (has_stretches(registers))
        offset = writer_format(writer, "%s + %s * %u", offset,
                               print_length(writer, tiling->spans[transform->order[tiling->band->loops - 1]].begin,
                                            registers->shape->stretches[0]),
                               registers->shape->vectors * transform->lanes);
    const Variable *variable = operand->access->array->variable;
    const char *name = writer_name(writer, variable->name, "_strip");
    writer_line(writer, "%s%s *%s = %s + %s;", registers->packed ? "" : "const ", scalar_type(writer, variable->type),
                name, tiling->panels[operand->number], offset);
    registers->cursors[operand->number] = name;
}

static void load_resident(Registers *registers, const Operand *operand)
{
    const Shape *shape = registers->shape;
    for (unsigned row = 0; row < shape->rows; row++)
        for (unsigned vector = 0; vector < shape->vectors; vector++) {
            registers_select(registers, row, vector);
            registers_read(registers, operand);
        }
    for (unsigned row = 0; row < shape->rows && operand->is_written; row++)
        for (unsigned vector = 0; vector < shape->vectors; vector++) {
            registers_select(registers, row, vector);
            write_next_strip_prefetch(registers->tiling, shape, operand);
        }
}

void tiling_find_lanes(Tiling *tiling)
{
    Writer *writer = tiling->writer;
    const Band *band = tiling->band;
    tiling->lanes = writer_allocate(writer, band->operands->len * sizeof *tiling->lanes);
    tiling->panels = writer_allocate(writer, band->operands->len * sizeof *tiling->panels);
    for (unsigned o = 0; o < band->operands->len; o++)
        tiling->lanes[o] = lanes_of(band, tiling->transform, g_ptr_array_index(band->operands, o));
    require_types(writer, band);
}

void write_register_tile(const Tiling *tiling, const Shape *shape, const Operand *packed)
{
    g_auto(Registers) registers = registers_new(tiling, shape, packed);
    const unsigned mark = writer_mark(tiling->writer);
    const bool is_staged = tiling->outline == OUTLINE_COLUMNS && !packed;
    if (is_staged && !slope_open_tile(&registers))
        return;
    for (unsigned o = 0; o < tiling->band->operands->len; o++) {
        const Operand *operand = g_ptr_array_index(tiling->band->operands, o);
        if (packed ? operand == packed : tiling->lanes[o].is_packed)
            declare_cursor(&registers, operand);
        else if (!packed && tiling->lanes[o].is_resident)
            load_resident(&registers, operand);
    }
    (has_stretches(&registers) ? write_stretches : write_inner_loops)(&registers);
    registers_release(&registers, RELEASE_ALL);
    if (is_staged)
        slope_finish_tile(&registers);
    writer_close_to(tiling->writer, mark);
}
