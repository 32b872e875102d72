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

bool expression_compares(const Expression *expression)
{
    return is_operator(expression, (const char *[]){"<", "<=", ">", ">=", "==", "!=", NULL});
}

bool expression_is_logical(const Expression *expression)
{
    return is_operator(expression, (const char *[]){"&&", "||", NULL}) ||
           (expression->kind == EXPRESSION_UNARY && strcmp(expression->text, "!") == 0);
}

CallForm call_form(const Expression *call)
{
    static const struct {
        const char *names[6];
        CallForm form;
    } forms[] = {{{"fabs", "fabsf", "abs", "labs", "llabs"}, CALL_MAGNITUDE},
                 {{"fmin", "fminf"}, CALL_LEAST},
                 {{"fmax", "fmaxf"}, CALL_GREATEST},
                 {{"sqrt", "sqrtf"}, CALL_ROOT}};
    const char *name = call->text + (g_str_has_prefix(call->text, "__builtin_") ? strlen("__builtin_") : 0);
    for (size_t f = 0; f < G_N_ELEMENTS(forms); f++)
        if (g_strv_contains(forms[f].names, name) && call->count > 0 && call->operands[0]->type == call->type)
            return forms[f].form;
    return CALL_BY_LANE;
}

static bool may_stop_early(const Expression *expression)
{
    return expression->kind == EXPRESSION_CONDITIONAL || expression_is_logical(expression);
}

static bool always_reads(const Band *band, const Expression *expression, const Operand *operand)
{
    if (expression->kind == EXPRESSION_READ)
        return band_operand(band, expression->access) == operand;
    for (unsigned o = 0; o < (may_stop_early(expression) ? 1 : expression->count); o++)
        if (always_reads(band, expression->operands[o], operand))
            return true;
    return false;
}

static bool is_always_touched(const Band *band, const Operand *operand)
{
    for (unsigned s = 0; s < band->statements->len; s++) {
        const Statement *statement = band_statement(band, s);
        if (always_reads(band, statement->condition ? statement->condition : statement->value, operand) ||
            (!statement->condition && band_operand(band, statement->target) == operand))
            return true;
    }
    return false;
}

static bool is_constant(const Expression *expression)
{
    bool is_so = expression->kind != EXPRESSION_READ && expression->kind != EXPRESSION_INDEX;
    for (unsigned o = 0; o < expression->count && is_so; o++)
        is_so = is_constant(expression->operands[o]);
    return is_so;
}

static bool divides_integers(const Expression *expression)
{
    return is_operator(expression, (const char *[]){"/", "%", NULL}) && !value_type_is_floating(expression->type);
}

/* Vectors compute both branches of a choice. The test may be all that keeps a branch from a fault, so a branch may read
 * only elements that the iteration touches anyway. A call lane by lane would cost more than it saves. */
static bool is_harmless(const Band *band, const Expression *branch)
{
    if (branch->kind == EXPRESSION_READ)
        return branch->access->array->rank == 0 || is_always_touched(band, band_operand(band, branch->access));
    if (divides_integers(branch) || (branch->kind == EXPRESSION_CALL && call_form(branch) == CALL_BY_LANE))
        return false;
    for (unsigned o = 0; o < branch->count; o++)
        if (!is_harmless(band, branch->operands[o]))
            return false;
    return true;
}

/* Lanes beyond an edge hold any values, so they may divide integers only by constants. */
static bool has_vector_form(Tile tile, const Expression *expression)
{
    Expression *const *operands = expression->operands;
    for (unsigned o = 1; o < expression->count && may_stop_early(expression); o++)
        if (!is_harmless(tile.band, operands[o]))
            return false;
    if (is_operator(expression, (const char *[]){"<<", ">>", NULL}))
        return operands[1]->type == expression->type && !lanes_differ(tile.band, tile.transform, operands[1]);
    if (expression_compares(expression))
        return operands[0]->type == operands[1]->type;
    return !divides_integers(expression) || is_constant(operands[1]);
}

static const Expression *find_scalar_only(Tile tile, const Expression *expression)
{
    if (!lanes_differ(tile.band, tile.transform, expression))
        return NULL;
    const Expression *found = has_vector_form(tile, expression) ? NULL : expression;
    for (unsigned o = 0; o < expression->count && !found; o++)
        found = find_scalar_only(tile, expression->operands[o]);
    return found;
}

/* `if (test) target = value` becomes a choice between the value and the target. */
static bool can_be_choice(Tile tile, const Statement *statement)
{
    const Operand *target = band_operand(tile.band, statement->target);
    return !tile.transform->streamed && !lanes_run_in_turn(tile.band, tile.transform, statement) &&
           !find_scalar_only(tile, statement->condition) && is_harmless(tile.band, statement->value) &&
           (statement->target->array->rank == 0 || is_always_touched(tile.band, target));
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
    const bool may_scatter = tile.transform->jam == 1 && !tile.transform->streamed;
    return !target->moves[loop] || target->is_contiguous[loop] || may_scatter ||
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
