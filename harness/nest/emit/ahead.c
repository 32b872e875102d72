#include "nest/emit/ahead.h"

#include "nest/ahead.h"
#include "nest/emit/loops.h"
#include "nest/emit/print.h"

/* Addresses are worked out as integers, since they may lie beyond the array. */
static const char *address_at(Writer *writer, const Part *part, unsigned depth, Point point, const Operand *operand)
{
    writer_place(writer, depth, point, 1);
    return writer_format(writer, "(__UINTPTR_TYPE__)&%s",
                         print_access(writer, band_statement(part->band, 0), operand->access));
}

static void write_prefetches(Writer *writer, const Part *part, const Transform *transform, unsigned depth, Point first)
{
    const Band *band = part->band;
    for (unsigned o = 0; o < band->operands->len; o++) {
        const Operand *operand = band_operand_at(band, o);
        const unsigned period = ahead_period(band, transform, operand);
        if (period == 0)
            continue;
        const char *here = writer_name(writer, operand->access->array->variable->name, "_here");
        const char *step = writer_name(writer, operand->access->array->variable->name, "_step");
        writer_line(writer, "const __UINTPTR_TYPE__ %s = %s;", here, address_at(writer, part, depth, first, operand));
        writer_line(writer, "const __UINTPTR_TYPE__ %s = %s - %s;", step,
                    address_at(writer, part, depth, point_plus(first, 1), operand), here);
        for (unsigned offset = 0; offset < ahead_chunk(band, transform); offset += period)
            writer_line(writer, "__builtin_prefetch((const void *)(%s + %u * %s), %d, 3);", here,
                        transform->ahead + offset, step, operand->is_written);
    }
}

void write_ahead(Writer *writer, const Part *part, const Transform *transform)
{
    const unsigned innermost = part->band->loops - 1, depth = part->depth + transform->order[innermost];
    const unsigned chunk = ahead_chunk(part->band, transform);
    g_auto(Range) range = {0};
    const char *end = NULL;
    const Point variable = declare_counter(writer, part->statements, depth, &range, &end);
    if (!variable.base)
        return;
    const char *name = variable.base->text;
    for (unsigned step = chunk;; step = 1) {
        writer_open(writer, step > 1
                                ? writer_format(writer, "for (; %s + %u <= %s; %s += %u)", name, step, end, name, step)
                                : writer_format(writer, "for (; %s < %s; %s++)", name, end, name));
        if (step > 1)
            write_prefetches(writer, part, transform, depth, variable);
        writer_place(writer, depth, variable, step);
        bounds_assume_within(writer, &writer->windows[depth], &range);
        write_plain_loops(writer, part, transform, innermost + (step == 1));
        writer_close(writer);
        if (step == 1)
            return;
    }
}
