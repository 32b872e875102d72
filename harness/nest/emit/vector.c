#include "nest/emit/vector.h"

#include "nest/affine.h"
#include "nest/emit/bounds.h"
#include "nest/emit/factors.h"
#include "nest/emit/loops.h"
#include "nest/emit/print.h"
#include "nest/emit/register_tile.h"
#include "nest/emit/slope.h"
#include "nest/emit/threads.h"
#include "nest/emit/types.h"
#include "nest/emit/vector_statement.h"

/* Enough independent sums to hide the latency of two fused multiply-add units. */
enum { CHAINS_IN_FLIGHT = 8 };

static const char *stem_of(const Tiling *tiling, unsigned loop)
{
    return bounds_stem(tiling->writer, tiling->band->statements, tiling->band->depth + loop);
}

/* Declares the variable that successive loops over strips of a counter share. */
static Point declare_strip_variable(const Tiling *tiling, unsigned loop)
{
    Writer *writer = tiling->writer;
    const char *name = writer_name(writer, stem_of(tiling, loop), "");
    writer_line(writer, "long %s = %s;", name, print_point(writer, tiling->spans[loop].begin));
    return (Point){.base = writer_variable(writer, name)};
}

/* Whole strips, then narrower ones by powers of two. The last vector of those is moved back to end at the edge. */
static void write_columns(const Tiling *tiling, Shape shape, const Operand *packed)
{
    Writer *writer = tiling->writer;
    const Transform *transform = tiling->transform;
    const unsigned loop = transform->vector_loop;
    const unsigned lanes = transform->lanes;
    const bool sums_apart = !packed && transform->reassociates;
    if (sums_apart)
        declare_partial_sums(tiling, &shape);
    shape.column = declare_strip_variable(tiling, loop);
    shape.vectors = transform->vectors;
    open_strips(tiling, loop, shape.column, shape.vectors * lanes, shape.vectors * lanes);
    write_register_tile(tiling, &shape, packed);
    writer_close(writer);

    const unsigned widest = 1U << (g_bit_storage(MAX(transform->vectors - 1, 1)) - 1);
    for (shape.vectors = widest; shape.vectors > 0; shape.vectors /= 2) {
        const Point last = point_plus(shape.column, (long)(shape.vectors - 1) * lanes);
        const char *limit = print_point(writer, point_plus(tiling->spans[loop].end, -(long)lanes));
        open_strips(tiling, loop, shape.column, (shape.vectors - 1) * lanes + 1, shape.vectors * lanes);
        shape.edge = writer_variable(writer, writer_name(writer, stem_of(tiling, loop), "_edge"));
        writer_line(writer, "const long %s = %s < %s ? %s : %s;", shape.edge->text, print_point(writer, last), limit,
                    print_point(writer, last), limit);
        write_register_tile(tiling, &shape, packed);
        writer_close(writer);
    }
    if (sums_apart)
        write_sums(tiling, &shape);
}

/* Whole strips, then strips just tall enough to keep the arithmetic units busy, then single rows. */
static void write_rows(const Tiling *tiling)
{
    const Transform *transform = tiling->transform;
    if (transform->jam == 1) {
        write_columns(tiling, (Shape){.rows = 1}, NULL);
        return;
    }
    const unsigned heights[] = {transform->jam, (CHAINS_IN_FLIGHT + transform->vectors - 1) / transform->vectors, 1};
    Shape shape = {.row = declare_strip_variable(tiling, transform->jam_loop), .rows = G_MAXUINT};
    for (size_t h = 0; h < G_N_ELEMENTS(heights); h++) {
        if (heights[h] >= shape.rows)
            continue;
        shape.rows = heights[h];
        const unsigned mark = writer_mark(tiling->writer);
        open_strips(tiling, transform->jam_loop, shape.row, shape.rows, shape.rows);
        write_factors(tiling, &shape);
        if (tiling->outline != OUTLINE_DEPTH || slope_open_rows(tiling, &shape))
            write_columns(tiling, shape, NULL);
        writer_close_to(tiling->writer, mark);
    }
}

/* The most iterations that one tile of a loop can have, as a double. */
static const char *longest_tile(const Tiling *tiling, unsigned loop)
{
    Writer *writer = tiling->writer;
    const Band *band = tiling->band;
    const char *length = print_point(writer, bounds_extent(writer, band->statements, band->depth + loop).length);
    if (tiling->transform->tiles[loop] == 0)
        return writer_format(writer, "(double)%s", length);
    const char *size = tile_size_name(writer, band, loop);
    return writer_format(writer, "(double)(%s < %s ? %s : %s)", length, size, length, size);
}

static const char *allocate_panel(const Tiling *tiling, const Operand *operand)
{
    Writer *writer = tiling->writer;
    const Transform *transform = tiling->transform;
    const char *elements =
        writer_format(writer, "(%s + %u)", longest_tile(tiling, transform->vector_loop), transform->lanes);
    for (unsigned p = transform_position(transform, transform->vector_loop) + 1; p < tiling->band->loops; p++)
        elements = writer_format(writer, "%s * %s", elements, longest_tile(tiling, transform->order[p]));
    const Variable *variable = operand->access->array->variable;
    return thread_buffer(writer, transform, variable->name, scalar_type(writer, variable->type), elements);
}

static void write_panels(Tiling *tiling)
{
    for (unsigned o = 0; o < tiling->band->operands->len; o++) {
        const Operand *operand = g_ptr_array_index(tiling->band->operands, o);
        if (!tiling->lanes[o].is_packed)
            continue;
        tiling->panels[o] = allocate_panel(tiling, operand);
        writer_open(tiling->writer, "");
        writer_line(tiling->writer, "/* Pack %s strip by strip, in the order in which it will be read. */",
                    operand->access->array->variable->name);
        write_columns(tiling, (Shape){.rows = 1}, operand);
        writer_close(tiling->writer);
    }
}

static void write_tiles(Tiling *tiling)
{
    Writer *writer = tiling->writer;
    const Band *band = tiling->band;
    const Transform *transform = tiling->transform;
    for (unsigned position = transform->outside; position < band->loops; position++) {
        const unsigned loop = transform->order[position];
        if (transform->tiles[loop] == 0)
            continue;
        open_tile_loop(writer, band, loop, print_point(writer, tiling->spans[loop].begin),
                       print_point(writer, tiling->spans[loop].end));
        tiling->spans[loop] = writer->windows[band->depth + loop];
    }
    write_panels(tiling);
    if (transform->pack)
        factors_allocate(tiling, longest_tile(tiling, transform->order[band->loops - 1]));
    const unsigned rows_position = transform_position(transform, transform->vector_loop) - (transform->jam > 1);
    for (unsigned position = transform->outside; position < rows_position; position++)
        open_span(tiling, transform->order[position]);
    write_rows(tiling);
}

/* The box round the loops inside, in which each has one range throughout. */
static bool open_box(Tiling *tiling)
{
    const Band *band = tiling->band;
    for (unsigned position = tiling->transform->outside; position < band->loops; position++) {
        const unsigned loop = tiling->transform->order[position];
        g_auto(Range) range = {0};
        if (!bounds_open_range(tiling->writer, band->statements, band->depth + loop, &range))
            return false;
        const Point begin = bounds_point(tiling->writer, range.begin, stem_of(tiling, loop), "_start");
        tiling->spans[loop] =
            (Window){true, begin, bounds_point(tiling->writer, range.end, stem_of(tiling, loop), "_stop")};
    }
    return true;
}

void write_register_tiles(Writer *writer, const Part *part, const Transform *transform)
{
    const Band *band = part->band;
    Tiling tiling = {.writer = writer, .band = band, .transform = transform};
    if (!open_box(&tiling))
        return;
    tiling_find_lanes(&tiling);
    g_autoptr(isl_set) slope = NULL;
    tiling.outline = outline_of(band, transform, &slope);
    tiling.slope = slope;

    const Window *columns = &tiling.spans[transform->vector_loop];
    writer_open(writer, writer_format(writer, "if (%s >= %s)", print_point(writer, columns->end),
                                      print_point(writer, point_plus(columns->begin, transform->lanes))));
    const unsigned mark = writer_mark(writer);
    write_tiles(&tiling);
    writer_close_to(writer, mark);
    writer_else(writer);
    write_plain_loops(writer, part, transform, transform->outside);
    writer_close(writer);
}
