#include "nest/emit/loops.h"

#include "nest/emit/print.h"

#include <string.h>

static unsigned knob_index(const Writer *writer, const Band *band, unsigned loop)
{
    unsigned index = 0;
    for (unsigned r = 0; r < writer->plan->reshapings->len; r++)
        index += ((const Reshaping *)writer->plan->reshapings->pdata[r])->axis_count;
    for (unsigned b = 0; b <= band->number; b++)
        for (unsigned l = 0; l < (b < band->number ? MAX_DEPTH : loop); l++)
            index += writer->request->transforms[b].tiles[l] > 0;
    return index;
}

const char *declare_knob(Writer *writer, const char *stem, unsigned index, unsigned value)
{
    const EmitRequest *request = writer->request;
    const char *name = writer_region_name(writer, stem, "");
    if (request->knobs && index < request->knob_count)
        g_string_append_printf(writer->preamble, "const long %s = %s[%u];\n", name, request->knobs, index);
    else
        g_string_append_printf(writer->preamble, "const long %s = %u;\n", name, value);
    return name;
}

const char *tile_size_name(Writer *writer, const Band *band, unsigned loop)
{
    const char *key = writer_format(writer, "tile %u %u", band->number, loop);
    const char *name = g_hash_table_lookup(writer->shared, key);
    if (name)
        return name;
    const char *stem = writer_format(writer, "%s_tile_size", bounds_stem(writer, band->statements, band->depth + loop));
    name = declare_knob(writer, stem, knob_index(writer, band, loop),
                        writer->request->transforms[band->number].tiles[loop]);
    writer_share(writer, key, name);
    return name;
}

/* Opens a loop whose variable is named like `stem`, and lasts as long as the loop. */
static Point open_loop(Writer *writer, const char *stem, const char *begin, const char *end, const char *step)
{
    const char *name = writer_next_name(writer, stem, "");
    writer_open(writer, writer_format(writer, "for (long %s = %s; %s < %s; %s%s)", name, begin, name, end, name, step));
    return (Point){.base = writer_variable(writer, writer_name(writer, name, ""))};
}

Window open_sweep(Writer *writer, const Sweep *sweep)
{
    const Point first =
        open_loop(writer, sweep->stem, sweep->begin, sweep->end, writer_format(writer, " += %s", sweep->step));
    const char *name = writer_name(writer, sweep->stem, "_end");
    const char *whole = writer_format(writer, "%s + %s", first.base->text, sweep->length);
    writer_line(writer, "const long %s = %s < %s ? %s : %s;", name, whole, sweep->end, whole, sweep->end);
    return (Window){true, first, {.base = writer_variable(writer, name)}};
}

void open_tile_loop(Writer *writer, const Band *band, unsigned loop, const char *begin, const char *end)
{
    const unsigned depth = band->depth + loop;
    const char *size = tile_size_name(writer, band, loop);
    const char *stem = writer_format(writer, "%s_tile", bounds_stem(writer, band->statements, depth));
    writer->windows[depth] = open_sweep(writer, &(Sweep){stem, begin, end, size, size});
}

void open_point_loop(Writer *writer, const GPtrArray *statements, unsigned depth, const char *begin, const char *end)
{
    writer_place(writer, depth, open_loop(writer, bounds_stem(writer, statements, depth), begin, end, "++"), 1);
}

const char *value_text(Writer *writer, isl_pw_aff *value)
{
    return bounds_value(writer, isl_pw_aff_copy(value), writer->context);
}

const char *end_text(Writer *writer, const GPtrArray *statements, unsigned depth, isl_pw_aff *end)
{
    const char *text = value_text(writer, end);
    if (!strchr(text, '?'))
        return text;
    return print_point(writer, bounds_point(writer, end, bounds_stem(writer, statements, depth), "_stop"));
}

bool open_counter(Writer *writer, const GPtrArray *statements, unsigned depth, const Band *tiled_band)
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

void write_scalar_iteration(Writer *writer, const Part *part, bool is_copy)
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

void write_plain_loops(Writer *writer, const Part *part, const Transform *transform, unsigned position)
{
    const unsigned mark = writer_mark(writer);
    if (position == part->band->loops)
        write_scalar_iteration(writer, part, false);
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
