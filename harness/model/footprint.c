#include "model/footprint.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* From the first value of a subscript to the last. */
static double subscript_span(const Band *band, const Operand *operand, unsigned subscript, const double *lengths)
{
    double span = 1;
    for (unsigned loop = 0; loop < band->loops; loop++)
        span += (double)labs(operand->steps[subscript][loop]) * (lengths[loop] - 1);
    return span;
}

static double operand_bytes(const Band *band, const Operand *operand, const double *lengths, unsigned line_bytes,
                            double lines_per_run)
{
    double lines = operand->rank > 0;
    for (unsigned s = 0; s < operand->rank; s++) {
        const double span = subscript_span(band, operand, s, lengths);
        double points = 1;
        for (unsigned loop = 0; loop < band->loops; loop++)
            points *= operand->steps[s][loop] != 0 ? lengths[loop] : 1;
        lines *= fmin(points, s + 1 < operand->rank ? span : ceil(span * operand->bytes / line_bytes)) +
                 (s + 1 < operand->rank ? 0 : lines_per_run);
    }
    return lines * line_bytes;
}

static bool repeats_earlier(const Band *band, const Operand *operand)
{
    for (unsigned o = 0; o < operand->number; o++) {
        const Operand *earlier = g_ptr_array_index(band->operands, o);
        if (earlier->access->array == operand->access->array &&
            memcmp(earlier->steps, operand->steps, sizeof operand->steps) == 0)
            return true;
    }
    return false;
}

static double total_bytes(const Band *band, const double *lengths, unsigned line_bytes, double lines_per_run)
{
    double bytes = 0;
    for (unsigned o = 0; o < band->operands->len; o++) {
        const Operand *operand = g_ptr_array_index(band->operands, o);
        if (!repeats_earlier(band, operand))
            bytes += operand_bytes(band, operand, lengths, line_bytes, lines_per_run);
    }
    return bytes;
}

double footprint_bytes(const Band *band, const double lengths[MAX_DEPTH], unsigned line_bytes)
{
    return total_bytes(band, lengths, line_bytes, 0);
}

double footprint_run_lines(const Band *band, const double lengths[MAX_DEPTH], unsigned line_bytes)
{
    const double bytes = footprint_bytes(band, lengths, line_bytes);
    return bytes > 0 ? bytes / (total_bytes(band, lengths, line_bytes, 1) - bytes) : 1;
}

double footprint_row_bytes(const Band *band, const Operand *operand, const double lengths[MAX_DEPTH])
{
    return operand->bytes * subscript_span(band, operand, operand->rank - 1, lengths);
}

double footprint_working_set(const Band *band, const double lengths[MAX_DEPTH], unsigned innermost, unsigned line_bytes)
{
    double bytes = 0;
    for (unsigned o = 0; o < band->operands->len; o++) {
        const Operand *operand = g_ptr_array_index(band->operands, o);
        if (operand->rank > 0 && !repeats_earlier(band, operand))
            bytes += operand->moves[innermost] ? operand_bytes(band, operand, lengths, operand->bytes, 0) : line_bytes;
    }
    return bytes;
}
