#include "nest/vector_form.h"

#include "nest/lanes.h"
#include "nest/outline.h"

#include <string.h>

typedef struct {
    const Band *band;
    const Transform *transform;
} Tile;

static bool is_operator(const Expression *expression, const char *const *operators)
{
    return expression->kind == EXPRESSION_BINARY && g_strv_contains(operators, expression->text);
}

static bool always_reads(const Band *band, const Expression *expression, const Operand *operand)
{
    if (expression->kind == EXPRESSION_READ)
        return band_operand(band, expression->access) == operand;
    const bool may_stop =
        expression->kind == EXPRESSION_CONDITIONAL || is_operator(expression, (const char *[]){"&&", "||", NULL});
    for (unsigned o = 0; o < (may_stop ? 1 : expression->count); o++)
        if (always_reads(band, expression->operands[o], operand))
            return true;
    return false;
}

/* Vectors compute both branches of a choice. The test may be all that keeps a branch from a fault, so a branch may read
 * only elements that the test does. */
static bool is_harmless(const Band *band, const Expression *branch, const Expression *test)
{
    if (branch->kind == EXPRESSION_READ)
        return branch->access->array->rank == 0 || always_reads(band, test, band_operand(band, branch->access));
    if (is_operator(branch, (const char *[]){"/", "%", NULL}) && !value_type_is_floating(branch->type))
        return false;
    for (unsigned o = 0; o < branch->count; o++)
        if (!is_harmless(band, branch->operands[o], test))
            return false;
    return true;
}

static const Expression *find_scalar_only(Tile tile, const Expression *expression);

/* A comparison of vectors gives a mask, which can choose only among vectors of the same type. */
static bool gives_mask(Tile tile, const Expression *test, ValueType type)
{
    return is_operator(test, (const char *[]){"<", "<=", ">", ">=", "==", "!=", NULL}) &&
           lanes_differ(tile.band, tile.transform, test) && test->operands[0]->type == type &&
           test->operands[1]->type == type && !find_scalar_only(tile, test->operands[0]) &&
           !find_scalar_only(tile, test->operands[1]);
}

/* Vectors give comparisons other values than C does, and lanes beyond an edge must not divide integers. */
static bool has_vector_form(Tile tile, const Expression *expression)
{
    const char *operation = expression->text;
    Expression *const *operands = expression->operands;
    switch (expression->kind) {
    case EXPRESSION_UNARY:
        return strcmp(operation, "!") != 0;
    case EXPRESSION_BINARY:
        if (strcmp(operation, "<<") == 0 || strcmp(operation, ">>") == 0)
            return operands[1]->type == expression->type && !lanes_differ(tile.band, tile.transform, operands[1]);
        return operation[1] == '\0' && strchr(value_type_is_floating(expression->type) ? "+-*/" : "+-*&|^", *operation);
    case EXPRESSION_CONDITIONAL:
        return gives_mask(tile, operands[0], expression->type) && is_harmless(tile.band, operands[1], operands[0]) &&
               is_harmless(tile.band, operands[2], operands[0]);
    case EXPRESSION_CALL:
        return false;
    default:
        return true;
    }
}

static const Expression *find_scalar_only(Tile tile, const Expression *expression)
{
    if (!lanes_differ(tile.band, tile.transform, expression))
        return NULL;
    const Expression *found = has_vector_form(tile, expression) ? NULL : expression;
    for (unsigned o = expression->kind == EXPRESSION_CONDITIONAL; o < expression->count && !found; o++)
        found = find_scalar_only(tile, expression->operands[o]);
    return found;
}

/* `if (test) target = value` becomes a choice between the value and the target. */
static bool can_be_choice(Tile tile, const Statement *statement)
{
    const Expression *test = statement->condition;
    return !tile.transform->streamed && !lanes_run_in_turn(tile.band, tile.transform, statement) &&
           gives_mask(tile, test, statement->value->type) && is_harmless(tile.band, statement->value, test) &&
           always_reads(tile.band, test, band_operand(tile.band, statement->target));
}

static bool check_statement(Tile tile, const Statement *statement, const char *path, GError **error)
{
    const Band *band = tile.band;
    const unsigned loop = tile.transform->vector_loop;
    const Operand *target = band_operand(band, statement->target);
    if ((statement->condition && !can_be_choice(tile, statement)) ||
        isl_set_is_equal(statement->domain, band_statement(band, 0)->domain) != isl_bool_true)
        return fail_at(error, path, statement->line, "a conditional statement has no vector form");
    const Expression *obstacle = find_scalar_only(tile, statement->value);
    if (obstacle)
        return fail_at(error, path, statement->line, "`%s` has no vector form",
                       obstacle->kind == EXPRESSION_CONDITIONAL ? "?:" : obstacle->text);
    return !target->moves[loop] || target->is_contiguous[loop] ||
           fail_at(error, path, statement->line, "the stores to %s are not contiguous along loop %s",
                   statement->target->array->variable->name, band_loop(band, loop)->counter->name);
}

/* A tile on a slope computes lanes that lie outside the band. They must touch no memory but what can be staged. */
static bool suits_outline(Tile tile, Outline outline, const Operand *operand)
{
    const Transform *transform = tile.transform;
    const Lanes lanes = lanes_of(tile.band, transform, operand);
    if (outline == OUTLINE_DEPTH)
        return lanes.layout != LAYOUT_TRANSPOSED || lanes.is_packed;
    if (operand->moves[transform->jam_loop] && operand->moves[transform->vector_loop])
        return lanes.is_resident && lanes.layout == LAYOUT_CONTIGUOUS;
    return !operand->is_written || operand->is_per_iteration;
}

bool vector_form_check(const Band *band, const Transform *transform, const char *path, GError **error)
{
    const Tile tile = {band, transform};
    for (unsigned s = 0; s < band->statements->len; s++)
        if (!check_statement(tile, band_statement(band, s), path, error))
            return false;
    const Outline outline = outline_of(band, transform, NULL);
    bool suits = outline != OUTLINE_OTHER;
    for (unsigned o = 0; o < band->operands->len && suits && outline != OUTLINE_BOX; o++)
        suits = suits_outline(tile, outline, band_operand_at(band, o));
    return suits || fail_at(error, path, band_statement(band, 0)->line,
                            "the loops of a register tile must not bound one another in this way");
}
