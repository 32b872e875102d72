#include "nest/emit/loops.h"

#include "nest/emit/ahead.h"
#include "nest/emit/print.h"
#include "nest/emit/streams.h"
#include "nest/emit/vector.h"

#include <string.h>

static unsigned knob_index(const Writer *writer, const Band *band, unsigned loop)
{
    unsigned index = 0;
    for (unsigned b = 0; b <= band->number; b++)
        for (unsigned l = 0; l < (b < band->number ? MAX_DEPTH : loop); l++)
            index += writer->request->transforms[b].tiles[l] > 0;
    return index;
}

const char *tile_size_name(Writer *writer, const Band *band, unsigned loop)
{
    const char *key = writer_format(writer, "tile %u %u", band->number, loop);
    const char *name = g_hash_table_lookup(writer->shared, key);
    if (name)
        return name;
    name = writer_region_name(writer, bounds_stem(writer, band->statements, band->depth + loop), "_tile_size");
    writer_share(writer, key, name);
    const EmitRequest *request = writer->request;
    const unsigned index = knob_index(writer, band, loop);
    if (request->knobs && index < request->knob_count)
        g_string_append_printf(writer->preamble, "const long %s = %s[%u];\n", name, request->knobs, index);
    else
        g_string_append_printf(writer->preamble, "const long %s = %u;\n", name,
                               request->transforms[band->number].tiles[loop]);
    return name;
}

/* Opens a loop whose variable is named like the counter at `depth` plus `suffix`, and lasts as long as the loop. */
static Point open_loop(Writer *writer, const GPtrArray *statements, unsigned depth, const char *suffix,
                       const char *begin, const char *end, const char *step)
{
    const char *name = writer_next_name(writer, bounds_stem(writer, statements, depth), suffix);
    writer_open(writer, writer_format(writer, "for (long %s = %s; %s < %s; %s%s)", name, begin, name, end, name, step));
    return (Point){.base = writer_variable(writer, writer_name(writer, name, ""))};
}

void open_tile_loop(Writer *writer, const Band *band, unsigned loop, const char *begin, const char *end)
{
    const unsigned depth = band->depth + loop;
    const char *size = tile_size_name(writer, band, loop);
    const Point first =
        open_loop(writer, band->statements, depth, "_tile", begin, end, writer_format(writer, " += %s", size));
    const char *name = writer_name(writer, bounds_stem(writer, band->statements, depth), "_end");
    writer_line(writer, "const long %s = %s + %s < %s ? %s + %s : %s;", name, first.base->text, size, end,
                first.base->text, size, end);
    writer->windows[depth] = (Window){true, first, {.base = writer_variable(writer, name)}};
}

void open_point_loop(Writer *writer, const GPtrArray *statements, unsigned depth, const char *begin, const char *end)
{
    writer_place(writer, depth, open_loop(writer, statements, depth, "", begin, end, "++"), 1);
}

static const char *value_text(Writer *writer, isl_pw_aff *value)
{
    return bounds_value(writer, isl_pw_aff_copy(value), writer->context);
}

/* A loop's condition stays simple, for the reader and for the compiler's vectoriser. */
static const char *end_text(Writer *writer, const GPtrArray *statements, unsigned depth, isl_pw_aff *end)
{
    const char *text = value_text(writer, end);
    if (!strchr(text, '?'))
        return text;
    return print_point(writer, bounds_point(writer, end, bounds_stem(writer, statements, depth), "_stop"));
}

/* Opens a loop over the counter's values within the windows; over its tiles if `tiled_band` is not NULL. */
static bool open_counter(Writer *writer, const GPtrArray *statements, unsigned depth, const Band *tiled_band)
{
    g_auto(Range) range = {0};
    if (!bounds_open_range(writer, statements, depth, &range))
        return false;
    const char *begin = value_text(writer, range.begin);
    const char *end = end_text(writer, statements, depth, range.end);
    if (tiled_band)
        open_tile_loop(writer, tiled_band, depth - tiled_band->depth, begin, end);
    else
        open_point_loop(writer, statements, depth, begin, end);
    bounds_assume_within(writer, &writer->windows[depth], &range);
    return true;
}

/* One iteration, at the starts of the windows. A test that the context answers is left out. */
static void write_iteration(Writer *writer, const Part *part, bool is_copy)
{
    const unsigned mark = writer_mark(writer);
    if (is_copy && part->temporaries->len > 0)
        writer_open(writer, "");
    write_temporaries(writer, part);
    for (unsigned s = 0; s < part->statements->len; s++) {
        const Statement *statement = g_ptr_array_index(part->statements, s);
        const unsigned statement_mark = writer_mark(writer);
        if (bounds_open_statement(writer, statement))
            write_statement(writer, statement);
        writer_close_to(writer, statement_mark);
    }
    writer_close_to(writer, mark);
}

/* The jammed loop's window is a strip of `copies` iterations. */
static void write_copies(Writer *writer, const Part *part, const Transform *transform, unsigned copies)
{
    const unsigned depth = part->depth + transform->jam_loop;
    const Window strip = writer->windows[depth];
    for (unsigned copy = 0; copy < copies; copy++) {
        writer_place(writer, depth, point_plus(strip.begin, copy), 1);
        write_iteration(writer, part, true);
    }
    writer->windows[depth] = strip;
}

/* The values of the counter at `depth` for which every copy of every statement runs. */
static isl_set *common_values(Writer *writer, const Part *part, const Transform *transform, unsigned depth)
{
    const unsigned jam_depth = part->depth + transform->jam_loop;
    const Window strip = writer->windows[jam_depth];
    isl_set *common = isl_set_universe(isl_space_set_alloc(writer->plan->function->isl, 0, 1));
    for (unsigned copy = 0; copy < transform->jam; copy++) {
        writer_place(writer, jam_depth, point_plus(strip.begin, copy), 1);
        for (unsigned s = 0; s < part->statements->len; s++)
            common = isl_set_intersect(
                common, bounds_project(bounds_instances(writer, g_ptr_array_index(part->statements, s)), depth));
    }
    writer->windows[jam_depth] = strip;
    return isl_set_coalesce(isl_set_intersect_params(common, isl_set_copy(writer->context)));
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
        write_copies(writer, part, transform, transform->jam);
        writer_close(writer);
    }
    isl_set_free(nonempty);
}

/* Where the copies' bounds differ, as in a triangle, the stretch that they share runs without tests. */
static void write_jammed_innermost(Writer *writer, const Part *part, const Transform *transform)
{
    const unsigned depth = part->depth + transform->order[part->band->loops - 1];
    g_auto(Range) whole = {0};
    if (!bounds_open_range(writer, part->statements, depth, &whole))
        return;
    const char *name = writer_name(writer, bounds_stem(writer, part->statements, depth), "");
    const Point variable = {.base = writer_variable(writer, name)};
    writer_line(writer, "long %s = %s;", name, value_text(writer, whole.begin));

    const unsigned mark = writer_mark(writer);
    isl_set *common = common_values(writer, part, transform, depth);
    g_auto(Range) shared = {0};
    isl_pw_aff *rest = whole.begin;
    if (bounds_open_interval(writer, common, &shared)) {
        write_stretch(writer, part, transform, variable, &(Range){whole.begin, shared.begin});
        write_stretch(writer, part, transform, variable, &shared);
        rest = writer_mark(writer) == mark ? shared.end : whole.begin;
    }
    writer_close_to(writer, mark);
    write_stretch(writer, part, transform, variable, &(Range){rest, whole.end});
}

/* The loops inside a strip of the jammed loop. */
static void write_jammed(Writer *writer, const Part *part, const Transform *transform, unsigned position)
{
    const unsigned mark = writer_mark(writer);
    if (position == part->band->loops)
        write_copies(writer, part, transform, transform->jam);
    else if (position + 1 == part->band->loops)
        write_jammed_innermost(writer, part, transform);
    else if (open_counter(writer, part->statements, part->depth + transform->order[position], NULL))
        write_jammed(writer, part, transform, position + 1);
    writer_close_to(writer, mark);
}

void write_plain_loops(Writer *writer, const Part *part, const Transform *transform, unsigned position)
{
    const unsigned mark = writer_mark(writer);
    if (position == part->band->loops)
        write_iteration(writer, part, false);
    else if (open_counter(writer, part->statements, part->depth + transform->order[position], NULL))
        write_plain_loops(writer, part, transform, position + 1);
    writer_close_to(writer, mark);
}

Point declare_counter(Writer *writer, const GPtrArray *statements, unsigned depth, Range *range, const char **end)
{
    if (!bounds_open_range(writer, statements, depth, range))
        return (Point){0};
    *end = end_text(writer, statements, depth, range->end);
    const char *name = writer_name(writer, bounds_stem(writer, statements, depth), "");
    writer_line(writer, "long %s = %s;", name, value_text(writer, range->begin));
    return (Point){.base = writer_variable(writer, name)};
}

/* Whole strips, then the remainder one iteration at a time. */
static void write_strips(Writer *writer, const Part *part, const Transform *transform, unsigned position)
{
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

/* Opens the loops at the positions [from, to) of the order, or the loops over their tiles. */
static bool open_positions(Writer *writer, const Band *band, const Transform *transform, unsigned from, unsigned to,
                           bool over_tiles)
{
    for (unsigned position = from; position < to; position++) {
        const unsigned loop = transform->order[position];
        if ((!over_tiles || transform->tiles[loop] > 0) &&
            !open_counter(writer, band->statements, band->depth + loop, over_tiles ? band : NULL))
            return false;
    }
    return true;
}

static void write_band(Writer *writer, const Part *part)
{
    const Band *band = part->band;
    const Transform *transform = &writer->request->transforms[band->number];
    if (!open_positions(writer, band, transform, 0, transform->outside, false))
        return;
    if (transform->vectors > 0 && !transform->streamed) {
        write_register_tiles(writer, part, transform);
        return;
    }
    if (!open_positions(writer, band, transform, transform->outside, band->loops, true))
        return;
    if (transform->streamed) {
        if (open_positions(writer, band, transform, transform->outside, MAX(band->loops, 1) - 1, false))
            write_streamed(writer, part, transform);
        return;
    }
    if (transform->jam == 1 && transform->ahead) {
        if (open_positions(writer, band, transform, transform->outside, band->loops - 1, false))
            write_ahead(writer, part, transform);
        return;
    }
    if (transform->jam == 1) {
        write_plain_loops(writer, part, transform, transform->outside);
        return;
    }
    const unsigned jam_position = transform_position(transform, transform->jam_loop);
    if (open_positions(writer, band, transform, transform->outside, jam_position, false))
        write_strips(writer, part, transform, jam_position);
}

void write_parts(Writer *writer, const Part *part)
{
    write_temporaries(writer, part);
    for (unsigned c = 0; c < part->children->len; c++) {
        const Part *child = g_ptr_array_index(part->children, c);
        const unsigned mark = writer_mark(writer);
        if (child->band)
            write_band(writer, child);
        else if (open_counter(writer, child->statements, part->depth, NULL))
            write_parts(writer, child);
        writer_close_to(writer, mark);
    }
}
