#include "nest/emit/prefetch.h"

#include "nest/emit/print.h"
#include "nest/streaming.h"

enum { LINE_BYTES = 64, STREAM_AHEAD_BYTES = 8 * LINE_BYTES };

/* Finding a row's address takes about four instructions. A tile of fewer vectors than this has no issue slots to spare
 * for them: on a Zen 3 they cost 6% of a tile of 12. */
enum { ROOMY_TILE_VECTORS = 20 };

static const char *element_of(const Tiling *tiling, const Operand *operand)
{
    return print_access(tiling->writer, band_statement(tiling->band, 0), operand->access);
}

static bool is_wanted(const Tiling *tiling, const Shape *shape)
{
    return tiling->transform->prefetch && !tiling->transform->streamed && !shape->edge;
}

void write_next_strip_prefetch(const Tiling *tiling, const Shape *shape, const Operand *operand)
{
    if (!is_wanted(tiling, shape) || tiling->lanes[operand->number].layout != LAYOUT_CONTIGUOUS)
        return;
    writer_line(tiling->writer, "__builtin_prefetch((const void *)((__UINTPTR_TYPE__)&%s + %u), %d, %d);",
                element_of(tiling, operand), shape->vectors * tiling->transform->lanes * operand->bytes,
                operand->is_written, operand->is_written ? 3 : 2);
}

/* A line lasts as many iterations as it has elements, so each of those iterations can take another row. */
static void write_rows_of(const Tiling *tiling, const Shape *shape, const Operand *operand, unsigned innermost)
{
    Writer *writer = tiling->writer;
    const unsigned row_depth = tiling->band->depth + tiling->transform->jam_loop;
    writer_place(writer, row_depth, point_plus(shape->row, 1), 1);
    const char *below = element_of(tiling, operand);
    writer_place(writer, row_depth, shape->row, 1);
    const char *element = element_of(tiling, operand);
    const char *step = print_point(writer, writer->windows[tiling->band->depth + innermost].begin);
    const unsigned per_line = LINE_BYTES / operand->bytes;
    const unsigned period = MIN(per_line, 1U << g_bit_storage(shape->rows - 1));
    for (unsigned row = shape->rows; row < 2 * shape->rows; row += period)
        writer_line(writer,
                    "__builtin_prefetch((const void *)((__UINTPTR_TYPE__)&%s + (%u + (__UINTPTR_TYPE__)(%s) %% %u) * "
                    "((__UINTPTR_TYPE__)&%s - (__UINTPTR_TYPE__)&%s)), 0, 2);",
                    element, row, step, period, below, element);
}

static bool is_roomy(const Shape *shape)
{
    return shape->rows * shape->vectors >= ROOMY_TILE_VECTORS;
}

void write_panel_prefetch(const Tiling *tiling, const Shape *shape, const char *cursor)
{
    if (is_wanted(tiling, shape) && !is_roomy(shape))
        writer_line(tiling->writer, "__builtin_prefetch((const void *)((__UINTPTR_TYPE__)%s + %u), 0, 3);", cursor,
                    STREAM_AHEAD_BYTES);
}

void write_next_rows_prefetch(const Tiling *tiling, const Shape *shape)
{
    const Transform *transform = tiling->transform;
    const unsigned innermost = transform->order[tiling->band->loops - 1];
    if (!is_wanted(tiling, shape) || !is_roomy(shape) || transform->jam == 1 || shape->rows < transform->jam)
        return;
    for (unsigned o = 0; o < tiling->band->operands->len; o++) {
        const Operand *operand = g_ptr_array_index(tiling->band->operands, o);
        if (tiling->lanes[o].layout == LAYOUT_UNIFORM && operand->moves[transform->jam_loop] &&
            operand->is_contiguous[innermost] && !operand->access->domain)
            write_rows_of(tiling, shape, operand, innermost);
    }
}

void write_stream_prefetch(Writer *writer, const Band *band, const Transform *transform)
{
    const unsigned chunk = streaming_chunk(band, transform);
    for (unsigned o = 0; o < band->operands->len; o++) {
        const Operand *operand = g_ptr_array_index(band->operands, o);
        if (!transform->prefetch || !streaming_passes_once(band, transform, operand))
            continue;
        for (unsigned offset = 0; offset < chunk * operand->bytes; offset += LINE_BYTES)
            writer_line(writer, "__builtin_prefetch((const void *)((__UINTPTR_TYPE__)&%s + %u), 0, 0);",
                        print_access(writer, band_statement(band, 0), operand->access), STREAM_AHEAD_BYTES + offset);
    }
}
