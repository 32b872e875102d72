#include "nest/lanes.h"

#include <string.h>

bool lanes_overlap_another(const Band *band, const Transform *transform, const Operand *operand)
{
    bool overlaps = false;
    for (unsigned d = 0; d < band->distances->len && !overlaps; d++) {
        const Distance *distance = &g_array_index(band->distances, Distance, d);
        if ((distance->source_operand == operand) == (distance->sink_operand == operand))
            continue;
        isl_set *inside = isl_set_copy(distance->vectors);
        for (unsigned position = 0; position < transform->outside; position++)
            inside = isl_set_fix_si(inside, isl_dim_set, transform->order[position], 0);
        overlaps = isl_set_is_empty(inside) != isl_bool_true;
        isl_set_free(inside);
    }
    return overlaps;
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
    lanes.is_cached =
        !lanes_overlap_another(band, transform, operand) && !(operand->is_written && rows_overlap(transform, operand));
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

/* Vectors give comparisons other values than C does, and lanes beyond an edge must not divide integers. */
static bool has_vector_form(const Band *band, const Transform *transform, const Expression *expression)
{
    const char *operation = expression->text;
    switch (expression->kind) {
    case EXPRESSION_UNARY:
        return strcmp(operation, "!") != 0;
    case EXPRESSION_BINARY:
        if (strcmp(operation, "<<") == 0 || strcmp(operation, ">>") == 0)
            return expression->operands[1]->type == expression->type &&
                   !lanes_differ(band, transform, expression->operands[1]);
        return operation[1] == '\0' && strchr(value_type_is_floating(expression->type) ? "+-*/" : "+-*&|^", *operation);
    case EXPRESSION_CONDITIONAL:
    case EXPRESSION_CALL:
        return false;
    default:
        return true;
    }
}

static const Expression *find_scalar_only(const Band *band, const Transform *transform, const Expression *expression)
{
    if (!lanes_differ(band, transform, expression))
        return NULL;
    const Expression *found = has_vector_form(band, transform, expression) ? NULL : expression;
    for (unsigned o = 0; o < expression->count && !found; o++)
        found = find_scalar_only(band, transform, expression->operands[o]);
    return found;
}

/* Whether, for fixed outside loops, each other loop runs over one interval whatever the rest do. */
static bool is_box(const Band *band, const Transform *transform, isl_set *domain)
{
    isl_set *box = isl_set_universe(isl_set_get_space(domain));
    bool has_intervals = true;
    for (unsigned position = transform->outside; position < band->loops; position++) {
        isl_set *side = isl_set_copy(domain);
        for (unsigned other = transform->outside; other < band->loops; other++)
            if (other != position)
                side = isl_set_eliminate(side, isl_dim_set, band->depth + transform->order[other], 1);
        side = isl_set_coalesce(isl_set_remove_divs(side));
        has_intervals &= isl_set_n_basic_set(side) == 1;
        box = isl_set_intersect(box, side);
    }
    const bool equal = has_intervals && isl_set_is_equal(box, domain) == isl_bool_true;
    isl_set_free(box);
    return equal;
}

bool lanes_check(const Band *band, const Transform *transform, const char *path, GError **error)
{
    const Statement *first = band_statement(band, 0);
    const char *loop = band_loop(band, transform->vector_loop)->counter->name;
    for (unsigned s = 0; s < band->statements->len; s++) {
        const Statement *statement = band_statement(band, s);
        const Operand *target = band_operand(band, statement->target);
        if (statement->condition || isl_set_is_equal(statement->domain, first->domain) != isl_bool_true)
            return fail_at(error, path, statement->line, "a conditional statement has no vector form");
        const Expression *obstacle = find_scalar_only(band, transform, statement->value);
        if (obstacle)
            return fail_at(error, path, statement->line, "`%s` has no vector form",
                           obstacle->kind == EXPRESSION_CONDITIONAL ? "?:" : obstacle->text);
        if (target->moves[transform->vector_loop] && !target->is_contiguous[transform->vector_loop])
            return fail_at(error, path, statement->line, "the stores to %s are not contiguous along loop %s",
                           statement->target->array->variable->name, loop);
    }
    if (!is_box(band, transform, first->domain))
        return fail_at(error, path, first->line, "the loops of a register tile must not bound one another");
    return true;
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
        const unsigned widest = widest_type(value);
        bytes = MAX(MAX(bytes, widest), value_type_bytes(value->type));
    }
    return MAX(2, vector_bytes / bytes);
}
