#include "nest/ahead.h"

enum { LINE_BYTES = 64, LEAST_CHUNK = 8, CHUNK_LINES = 4 };

unsigned ahead_period(const Band *band, const Transform *transform, const Operand *operand)
{
    const unsigned innermost = transform->order[band->loops - 1];
    if (operand->temporary || !operand->moves[innermost] || operand->access->domain)
        return 0;
    const bool is_dense = operand->is_contiguous[innermost] || operand->is_reversed[innermost];
    return is_dense ? MAX(1, LINE_BYTES / operand->bytes) : 1;
}

unsigned ahead_line_iterations(const Band *band, const Transform *transform)
{
    unsigned least = 0;
    for (unsigned o = 0; o < band->operands->len; o++) {
        const unsigned period = ahead_period(band, transform, band_operand_at(band, o));
        if (period > 0 && (least == 0 || period < least))
            least = period;
    }
    return least;
}

unsigned ahead_chunk(const Band *band, const Transform *transform)
{
    const unsigned period = ahead_line_iterations(band, transform);
    return period ? MAX(LEAST_CHUNK, CHUNK_LINES * period) : 0;
}
