#include "nest/lanes.h"

#include <string.h>

/* With `only_after_writes`, an element that is read and only later written does not count: loading it sooner, or
 * storing it later, changes nothing. */
static bool overlaps_another(const Band *band, const Transform *transform, const Operand *operand,
                             bool only_after_writes)
{
    bool overlaps = false;
    for (unsigned d = 0; d < band->distances->len && !overlaps; d++) {
        const Distance *distance = &g_array_index(band->distances, Distance, d);
        if ((distance->source_operand == operand) == (distance->sink_operand == operand) ||
            (only_after_writes && !distance->source_operand->is_written))
            continue;
        isl_set *inside = isl_set_copy(distance->vectors);
        for (unsigned position = 0; position < transform->outside; position++)
            inside = isl_set_fix_si(inside, isl_dim_set, transform->order[position], 0);
        overlaps = isl_set_is_empty(inside) != isl_bool_true;
        isl_set_free(inside);
    }
    return overlaps;
}

bool lanes_overlap_another(const Band *band, const Transform *transform, const Operand *operand)
{
    return overlaps_another(band, transform, operand, false);
}

/* The rows of y[i + j] share some lanes and not others. */
static bool rows_overlap(const Transform *transform, const Operand *operand)
{
    if (transform->jam == 1 || !operand->moves[transform->jam_loop])
        return false;
    for (unsigned s = 0; s < operand->rank; s++)
        if (operand->steps[s][transform->jam_loop] != 0 && operand->steps[s][transform->vector_loop] == 0)
            return false;
    return true;
}

Lanes lanes_of(const Band *band, const Transform *transform, const Operand *operand)
{
    if (operand->is_per_iteration)
        return (Lanes){.layout = LAYOUT_REGISTER, .is_cached = true};
    if (!operand->moves[transform->vector_loop])
        return (Lanes){.layout = LAYOUT_UNIFORM};

    const unsigned vector_position = transform_position(transform, transform->vector_loop);
    const unsigned inner_loops = band->loops - vector_position - 1;
    unsigned moving_inside = 0;
    unsigned moving_outside = 0;
    for (unsigned position = transform->outside; position < band->loops; position++) {
        const bool moves = operand->moves[transform->order[position]];
        moving_inside += moves && position > vector_position;
        moving_outside += moves && position < vector_position;
    }

    Lanes lanes = {.layout = operand->is_contiguous[transform->vector_loop] ? LAYOUT_CONTIGUOUS : LAYOUT_SCATTERED};
    lanes.is_cached = !overlaps_another(band, transform, operand, !transform->streamed) &&
                      !(operand->is_written && rows_overlap(transform, operand));
    const bool is_constant = lanes.is_cached && !operand->is_written;
    lanes.is_resident = lanes.is_cached && inner_loops > 0 && moving_inside == 0;
    lanes.is_packed = transform->pack && is_constant && inner_loops > 0 && moving_inside == inner_loops &&
                      vector_position > transform->outside && moving_outside == 0;
    if (lanes.layout == LAYOUT_SCATTERED && is_constant && inner_loops > 0 &&
        operand->is_contiguous[transform->order[band->loops - 1]])
        lanes.layout = LAYOUT_TRANSPOSED;
    return lanes;
}

bool lanes_differ(const Band *band, const Transform *transform, const Expression *expression)
{
    if (expression->kind == EXPRESSION_READ) {
        const Operand *operand = band_operand(band, expression->access);
        return operand->is_per_iteration || operand->moves[transform->vector_loop];
    }
    if (expression->kind == EXPRESSION_INDEX)
        return polynomial_uses(expression->index, band_loop(band, transform->vector_loop)->counter);
    for (unsigned o = 0; o < expression->count; o++)
        if (lanes_differ(band, transform, expression->operands[o]))
            return true;
    return false;
}

bool lanes_run_in_turn(const Band *band, const Transform *transform, const Statement *statement)
{
    const Operand *target = band_operand(band, statement->target);
    return !target->is_per_iteration && !target->moves[transform->vector_loop];
}

bool lanes_read(const Band *band, const Expression *expression, const Operand *operand)
{
    if (expression->kind == EXPRESSION_READ)
        return band_operand(band, expression->access) == operand;
    for (unsigned o = 0; o < expression->count; o++)
        if (lanes_read(band, expression->operands[o], operand))
            return true;
    return false;
}

/* Whether the expression is the operand plus terms without it. */
static bool adds_to(const Band *band, const Expression *expression, const Operand *operand)
{
    if (expression->kind != EXPRESSION_BINARY)
        return expression->kind == EXPRESSION_READ && band_operand(band, expression->access) == operand;
    const Expression *left = expression->operands[0], *right = expression->operands[1];
    const bool is_sum = strcmp(expression->text, "+") == 0;
    if (lanes_read(band, right, operand))
        return is_sum && adds_to(band, right, operand) && !lanes_read(band, left, operand);
    return (is_sum || strcmp(expression->text, "-") == 0) && adds_to(band, left, operand);
}

bool lanes_sum_apart(const Band *band, const Transform *transform, const Statement *statement)
{
    const Operand *target = band_operand(band, statement->target);
    if (!transform->reassociates || transform->order[band->loops - 1] != transform->vector_loop ||
        !lanes_run_in_turn(band, transform, statement) || statement->value->kind != EXPRESSION_BINARY ||
        !adds_to(band, statement->value, target) || band_count_stores(band, target) > 1)
        return false;
    for (unsigned s = 0; s < band->statements->len; s++) {
        const Statement *other = band_statement(band, s);
        if ((other != statement && lanes_read(band, other->value, target)) ||
            (other->condition && lanes_read(band, other->condition, target)))
            return false;
    }
    return !lanes_overlap_another(band, transform, target);
}

bool lanes_reassociate(const Band *band, const Transform *transform)
{
    for (unsigned s = 0; s < band->statements->len; s++)
        if (lanes_sum_apart(band, transform, band_statement(band, s)))
            return true;
    return false;
}

static unsigned widest_type(const Expression *expression)
{
    unsigned bytes = expression->kind == EXPRESSION_CONSTANT ? 1 : value_type_bytes(expression->type);
    for (unsigned o = 0; o < expression->count; o++) {
        const unsigned operand_bytes = widest_type(expression->operands[o]);
        bytes = MAX(bytes, operand_bytes);
    }
    return bytes;
}

unsigned lanes_per_vector(const Band *band, unsigned vector_bytes)
{
    unsigned bytes = 1;
    for (unsigned s = 0; s < band->statements->len; s++) {
        const Expression *value = band_statement(band, s)->value;
        const Expression *condition = band_statement(band, s)->condition;
        const unsigned widest = widest_type(value), tested = condition ? widest_type(condition) : 1;
        bytes = MAX(MAX(bytes, tested), MAX(widest, value_type_bytes(value->type)));
    }
    return MAX(2, vector_bytes / bytes);
}
