#include "model/stream_candidates.h"

#include "model/footprint.h"
#include "nest/streaming.h"

/* Across the streams, a tile need only use up the lines of an input that lies crosswise. */
static const unsigned TILE_LENGTHS[] = {128, 512};
enum { TILE_WIDTH = 32 };

/* It may be read back, but its first use in an iteration is a store. */
static bool is_written_once(const Band *band, const Operand *operand)
{
    for (unsigned loop = 0; loop < band->loops; loop++)
        if (!operand->moves[loop])
            return false;
    for (unsigned s = 0; s < band->statements->len; s++) {
        const Statement *statement = band_statement(band, s);
        if (lanes_read(band, statement->value, operand))
            return false;
        if (band_operand(band, statement->target) == operand)
            return true;
    }
    return false;
}

static bool add_if_legal(GArray *transforms, const Setting *setting, Transform transform, guint64 streamed)
{
    if (!transform_check(&transform, setting->band, "", NULL))
        return false;
    streaming_apply(setting->band, &transform, streamed, setting->vector_bytes);
    if (transform.by_lines)
        g_array_append_val(transforms, transform);
    return transform.by_lines;
}

static void add_tiled(GArray *transforms, const Setting *setting, Transform transform, guint64 streamed)
{
    const unsigned loops = setting->band->loops;
    transform.outside = loops - 2;
    transform.tiles[transform.order[loops - 2]] = TILE_WIDTH;
    for (size_t l = 0; l < G_N_ELEMENTS(TILE_LENGTHS); l++) {
        transform.tiles[transform.order[loops - 1]] = TILE_LENGTHS[l];
        add_if_legal(transforms, setting, transform, streamed);
    }
}

GArray *stream_candidates(const Setting *setting, unsigned innermost)
{
    const Band *band = setting->band;
    const Caches *caches = &setting->caches;
    GArray *transforms = g_array_new(false, false, sizeof(Transform));
    guint64 streamed = 0;
    bool lies_crosswise = false;
    for (unsigned o = 0; o < band->operands->len; o++) {
        const Operand *operand = g_ptr_array_index(band->operands, o);
        lies_crosswise |= operand->moves[innermost] && !operand->is_contiguous[innermost];
        if (operand->is_contiguous[innermost] && is_written_once(band, operand) &&
            __builtin_popcountll(streamed) < STREAM_MAX_OPEN_LINES)
            streamed |= streaming_bit(band, operand);
    }
    if (!streamed || caches->levels == 0 ||
        footprint_bytes(band, setting->extents, STREAM_LINE_BYTES) <= caches_total_bytes(caches))
        return transforms;
    Transform transform = streaming_start(band);
    for (unsigned position = innermost; position < band->loops; position++)
        transform.order[position] = position + 1 < band->loops ? position + 1 : innermost;
    if (!add_if_legal(transforms, setting, transform, streamed))
        return transforms;
    Transform options[STREAM_MAX_OPTIONS];
    g_array_append_vals(transforms, options,
                        streaming_options(band, &g_array_index(transforms, Transform, 0), options));
    if (lies_crosswise && band->loops > 1)
        add_tiled(transforms, setting, transform, streamed);
    return transforms;
}
