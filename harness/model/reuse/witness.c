/* Guesses typical values for the sizes that nobody gave, from the way that they are used. */
#include "model/reuse/course.h"
#include "nest/read/evaluate.h"

#include <math.h>

/* A length outdoes any tile that the code spells, and a margin, as in n - r, is small. Rows that are set apart by a
 * size of their own have room to spare. A given size is raised until a stencil's loops have a middle. */
enum { LENGTH = 1 << 24, MARGIN = 8, SPARE = 4, LEAST_GIVEN = 6 };

double witness_for(long given)
{
    return (double)(given >= 0 ? MAX(given, LEAST_GIVEN) : given);
}

double operation_value(int operation, double left, double right)
{
    if (operation == OPERATION_MINIMUM)
        return fmin(left, right);
    if (!(fabs(left) < 0x1p62 && fabs(right) < 0x1p62))
        return NAN;
    const Range value = range_apply((enum CXBinaryOperatorKind)operation, (long)left, (long)right);
    return value.is_known ? (double)value.low : NAN;
}

static bool adds(const Quantity *bound, Unknown *size)
{
    for (unsigned t = 0; t < bound->count; t++)
        if (bound->terms[t].coefficient > 0 && monomial_divides(&(Monomial){1, 1, {size}}, &bound->terms[t]))
            return true;
    return false;
}

static void note_loop(const Scope *loop)
{
    for (const QuantityList *list = loop->bounds; list; list = list->next) {
        const Quantity *bound = list->quantity;
        for (unsigned t = 0; t < bound->count; t++)
            for (unsigned f = 0; f < bound->terms[t].degree; f++) {
                Unknown *size = bound->terms[t].factors[f];
                size->roles |= adds(bound, size) ? ROLE_LENGTH : ROLE_MARGIN;
            }
    }
}

/* A lone stride, as in x[i * incx], is more often small than the length of a row. */
static void note_strides(const Course *course, const Touch *touch)
{
    const Quantity *strides[MAX_LOOPS];
    unsigned count = 0;
    for (unsigned d = 0; d < touch->scope->depth; d++) {
        strides[count] = quantity_coefficient(touch->address, course->counters[d]);
        count += strides[count]->count > 0;
    }
    for (unsigned s = 0; count > 1 && s < count; s++)
        quantity_give_role(strides[s], ROLE_PITCH);
    for (const Scope *scope = touch->scope; count > 1 && scope; scope = scope->parent)
        for (const QuantityList *bound = scope->bounds; bound; bound = bound->next)
            quantity_give_role(bound->quantity, ROLE_SIDE);
    for (const QuantityList *pitch = touch->block->declared; pitch; pitch = pitch->next)
        quantity_give_role(pitch->quantity, ROLE_PITCH);
}

static void guess(Unknown *size)
{
    if (size->operation)
        for (unsigned o = 0; o < 2; o++)
            if (o == 0 || size->operation == OPERATION_MINIMUM)
                quantity_give_role(size->operands[o], size->roles & ~(unsigned)ROLE_MARGIN);
    if (size->kind == WITNESS_GUESSED)
        size->witness = size->roles & ROLE_MARGIN   ? MARGIN
                        : size->roles & ROLE_LENGTH ? LENGTH
                        : size->roles & ROLE_PITCH  ? SPARE * LENGTH
                                                    : MARGIN;
}

static void compute(Unknown *size)
{
    const Quantity *const *operands = size->operands;
    const bool is_known =
        quantity_is_known(operands[0], WITNESS_GIVEN) && quantity_is_known(operands[1], WITNESS_GIVEN);
    const double value = operation_value(size->operation, quantity_value(operands[0]), quantity_value(operands[1]));
    if (!isnan(value) &&
        (is_known || size->operation == OPERATION_MINIMUM || size->operation == CXBinaryOperator_Div)) {
        size->witness = value;
        size->kind = is_known ? WITNESS_GIVEN : size->kind;
    }
}

/* In `double A[][100]`, a loop along a row is no longer than 100. */
static void fit_into_rows(const Course *course, const Touch *touch, const Quantity *pitch)
{
    for (const Scope *loop = touch->scope; loop; loop = loop->parent) {
        if (!loop->is_loop)
            continue;
        const Quantity *stride = quantity_coefficient(touch->address, course->counters[loop->depth - 1]);
        const double room = floor(quantity_value(pitch) / fabs(quantity_value(stride)));
        if (stride->count == 0 || !quantity_is_known(stride, WITNESS_GIVEN) || room < 2)
            continue;
        const double steps = room * (loop->step ? quantity_value(loop->step) : 1);
        for (const QuantityList *list = loop->bounds; list; list = list->next)
            for (unsigned t = 0; t < list->quantity->count; t++) {
                const Monomial *term = &list->quantity->terms[t];
                if (term->degree == 1 && term->factors[0]->kind == WITNESS_GUESSED && !term->factors[0]->is_counter)
                    term->factors[0]->witness = fmin(term->factors[0]->witness, steps);
            }
    }
}

/* About how far into its block a touch gets. */
static double reach_of(const Course *course, const Touch *touch)
{
    double reach = fabs(quantity_value(touch->address));
    for (const Scope *loop = touch->scope; loop; loop = loop->parent) {
        if (!loop->is_loop || !loop->bounds)
            continue;
        const Unknown *counter = course->counters[loop->depth - 1];
        const double fall = -quantity_value(quantity_coefficient(loop->bounds->quantity, counter));
        const double trips = quantity_value(loop->bounds->quantity) / fmax(fall, 1) + 1;
        reach = fmax(reach, trips * fabs(quantity_value(quantity_coefficient(touch->address, counter))));
    }
    return reach;
}

/* A flat loop whose length has no known relation to anything, as in memset(a, 0, bytes), may cover all of its array. */
static void stretch_over(const Course *course, const Touch *touch, double reach)
{
    const Scope *loop = scope_loop(touch->scope, touch->scope->depth);
    const double own = reach_of(course, touch);
    const Quantity *bound = loop->bounds ? loop->bounds->quantity : NULL;
    const bool moves = quantity_depth_of(touch->address, true) == loop->depth;
    for (unsigned t = 0; bound && moves && own > 0 && 2 * own < reach && t < bound->count; t++) {
        Unknown *size = bound->terms[t].degree == 1 ? bound->terms[t].factors[0] : NULL;
        if (size && size->kind == WITNESS_GUESSED && size->roles == ROLE_LENGTH && !size->is_counter)
            size->witness = rint(size->witness * reach / own);
    }
}

static void stretch_lengths(const Course *course)
{
    g_autoptr(GHashTable) reaches = g_hash_table_new(NULL, NULL);
    for (unsigned pass = 0; pass < 2; pass++)
        for (unsigned t = 0; t < course->touches->len; t++) {
            const Touch *touch = course_touch(course, t);
            const double *reach = g_hash_table_lookup(reaches, touch->block);
            if (touch->address && pass == 1) {
                stretch_over(course, touch, *reach);
            } else if (touch->address) {
                const double further = fmax(reach ? *reach : 0, reach_of(course, touch));
                g_hash_table_insert(reaches, touch->block, arena_copy(course->arena, &further, sizeof further));
            }
        }
}

void course_guess_sizes(const Course *course)
{
    arena_begin_scratch(course->arena);
    for (unsigned s = 0; s < course->scopes->len; s++)
        if (((const Scope *)course->scopes->pdata[s])->is_loop)
            note_loop(course->scopes->pdata[s]);
    for (unsigned t = 0; t < course->touches->len; t++)
        if (course_touch(course, t)->address)
            note_strides(course, course_touch(course, t));
    for (unsigned s = course->sizes->len; s-- > 0;)
        guess(course->sizes->pdata[s]);
    for (unsigned t = 0; t < course->touches->len; t++) {
        const Touch *touch = course_touch(course, t);
        for (const QuantityList *pitch = touch->address ? touch->block->declared : NULL; pitch; pitch = pitch->next)
            if (quantity_is_known(pitch->quantity, WITNESS_GIVEN))
                fit_into_rows(course, touch, pitch->quantity);
    }
    stretch_lengths(course);
    for (unsigned s = 0; s < course->sizes->len; s++)
        if (((const Unknown *)course->sizes->pdata[s])->operation)
            compute(course->sizes->pdata[s]);
    arena_end_scratch(course->arena);
}
