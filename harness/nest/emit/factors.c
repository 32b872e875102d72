#include "nest/emit/factors.h"

#include "nest/emit/print.h"
#include "nest/emit/threads.h"
#include "nest/emit/types.h"
#include "nest/vector_form.h"

struct Factor {
    const Statement *statement;
    const Expression *expression;
    const char *panel;
    const Factor *next;
};

static unsigned innermost(const Tiling *tiling)
{
    return tiling->transform->order[tiling->band->loops - 1];
}

/* False if it reads anything that changes while the tiles run. */
static bool is_steady(const Tiling *tiling, const Expression *expression, bool *moves_inside)
{
    if (expression->kind == EXPRESSION_READ) {
        const Operand *operand = band_operand(tiling->band, expression->access);
        *moves_inside |= operand->moves[innermost(tiling)];
        return !operand->is_written && !lanes_overlap_another(tiling->band, tiling->transform, operand);
    }
    for (unsigned o = 0; o < expression->count; o++)
        if (!is_steady(tiling, expression->operands[o], moves_inside))
            return false;
    return true;
}

static void find_in(Tiling *tiling, const Statement *statement, const Expression *expression, const char *elements)
{
    if (lanes_differ(tiling->band, tiling->transform, expression)) {
        const bool chooses = expression->kind == EXPRESSION_CONDITIONAL || expression_is_logical(expression);
        for (unsigned o = 0; o < expression->count && !chooses; o++)
            find_in(tiling, statement, expression->operands[o], elements);
        return;
    }
    bool moves_inside = false;
    if (expression->count == 0 || !is_steady(tiling, expression, &moves_inside) || !moves_inside)
        return;
    Writer *writer = tiling->writer;
    Factor *factor = writer_allocate(writer, sizeof *factor);
    const char *type = scalar_type(writer, expression->type);
    *factor = (Factor){statement, expression, thread_buffer(writer, tiling->transform, "factor", type, elements),
                       tiling->factors};
    tiling->factors = factor;
}

void factors_allocate(Tiling *tiling, const char *longest)
{
    const Band *band = tiling->band;
    const Transform *transform = tiling->transform;
    if (transform->jam == 1 || tiling->outline == OUTLINE_DEPTH ||
        transform_position(transform, transform->vector_loop) + 2 != band->loops)
        return;
    const char *elements = writer_format(tiling->writer, "%u * %s", transform->jam, longest);
    for (unsigned s = 0; s < band->statements->len; s++) {
        const Statement *statement = band_statement(band, s);
        if (!statement->condition && !lanes_run_in_turn(band, transform, statement))
            find_in(tiling, statement, statement->value, elements);
    }
}

const char *print_factor(const Tiling *tiling, const Shape *shape, unsigned row, const Expression *expression)
{
    const Factor *factor = tiling->factors;
    while (factor && factor->expression != expression)
        factor = factor->next;
    if (!factor)
        return NULL;
    Writer *writer = tiling->writer;
    const Polynomial step = point_distance(tiling->spans[innermost(tiling)].begin,
                                           writer->windows[tiling->band->depth + innermost(tiling)].begin);
    return writer_format(writer, "%s[%u * (%s) + %u]", factor->panel, shape->rows, print_polynomial(writer, &step),
                         row);
}

void write_factors(const Tiling *tiling, const Shape *shape)
{
    if (!tiling->factors)
        return;
    Writer *writer = tiling->writer;
    open_span(tiling, innermost(tiling));
    for (unsigned row = 0; row < shape->rows; row++) {
        writer_place(writer, tiling->band->depth + tiling->transform->jam_loop, point_plus(shape->row, row), 1);
        for (const Factor *factor = tiling->factors; factor; factor = factor->next)
            writer_line(
                writer, "%s = (%s)(%s);", print_factor(tiling, shape, row, factor->expression),
                scalar_type(writer, factor->expression->type),
                print_expression(&(Printer){.writer = writer, .statement = factor->statement}, factor->expression));
    }
    writer_close(writer);
}
