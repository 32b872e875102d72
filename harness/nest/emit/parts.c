#include "nest/emit/parts.h"

#include "nest/emit/ahead.h"
#include "nest/emit/blocks.h"
#include "nest/emit/jam.h"
#include "nest/emit/loops.h"
#include "nest/emit/print.h"
#include "nest/emit/streams.h"
#include "nest/emit/threads.h"
#include "nest/emit/vector.h"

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
    if (transform->threads > 1 && !open_threads(writer, band, transform))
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
        write_jammed_loops(writer, part, transform);
}

void write_parts(Writer *writer, const Part *part)
{
    write_temporaries(writer, part);
    for (unsigned c = 0; c < part->children->len; c++) {
        const Part *child = g_ptr_array_index(part->children, c);
        const unsigned mark = writer_mark(writer);
        /* A part's constants and temporaries must not outlive it. */
        if (child->reshaping)
            writer_open(writer, "");
        if (child->band)
            write_band(writer, child);
        else if (child->reshaping ? open_blocks(writer, child->reshaping)
                                  : open_counter(writer, child->statements, part->depth, NULL))
            write_parts(writer, child);
        writer_close_to(writer, mark);
    }
}
