/* Runs a loop of any kind once, for a symbolic iteration.
 *
 * That needs the values that one iteration leaves to the next. Each is guessed to move by a fixed step, and the body
 * is run again until the guesses hold; one that fails becomes unknown. Where values come round again after two or three
 * iterations, as when buffers swap, that many are run as one.
 */
#include "model/reuse/follow/walker.h"

#include <math.h>

typedef struct {
    Cell *cell;
    Value start;
    const Quantity *step; /* NULL if the value is not known */
} Carried;

typedef struct {
    const Node *node, *start, *test, *step, *body; /* a part that is left out is NULL */
    Scope *outer, *scope;
    unsigned touches, scopes; /* of the course before the loop */
    unsigned period;          /* iterations that are run as one */
    bool has_sought_period;
    GArray *carried;
    const Quantity *counter;
    const Quantity *trips; /* or NULL */
} Iteration;

/* libclang leaves out the empty parts of a `for`. */
static void find_parts(const Walker *walker, const Node *node, Iteration *loop)
{
    const bool is_do = node->kind == CXCursor_DoStmt;
    loop->body = node->children[is_do ? 0 : node->count - 1];
    if (node->kind != CXCursor_ForStmt) {
        loop->test = node->children[is_do];
        return;
    }
    for (unsigned c = 0; c + 1 < node->count; c++) {
        const Node *part = node->children[c];
        const bool is_first = node->count == 4
                                  ? c == 0
                                  : part->kind == CXCursor_DeclStmt ||
                                        token_is(source_token_before(walker->frame->source, part->begin), "(");
        const bool is_last =
            node->count == 4 ? c == 2 : token_is(source_token_after(walker->frame->source, part->end), ")");
        *(is_first ? &loop->start : is_last ? &loop->step : &loop->test) = part;
    }
}

/* Makes a bound that falls as the counter rises one on the counter itself, if its step divides it. */
static void add_end(Walker *walker, Iteration *loop, Scope *scope, const Quantity *bound, const Quantity *step)
{
    const Quantity *room = quantity_add(bound, 1, quantity_product(step, loop->counter));
    const Quantity *trips = quantity_is_number(step) ? NULL : quantity_divide_exactly(quantity_shift(room, 1), step);
    list_add(walker->arena, &scope->bounds, trips ? quantity_shift(quantity_add(trips, -1, loop->counter), -1) : bound);
    if (scope != loop->scope || loop->trips)
        return;
    scope->step = trips ? NULL : step;
    if (!trips && quantity_is_known(step, WITNESS_FIXED))
        trips = quantity_shift(quantity_scale(room, 1 / quantity_value(step)), 1);
    if (trips && quantity_is_number(trips))
        trips = quantity_number(walker->arena, fmax(0, floor(quantity_value(trips))));
    loop->trips = trips ? trips : integer_unknown(walker, loop->outer->depth);
}

static const Quantity *fall_of(const Iteration *loop, const Quantity *bound)
{
    const Quantity *fall = quantity_scale(quantity_coefficient(bound, quantity_unknown(loop->counter)), -1);
    return fall->count > 0 && fall->terms[0].coefficient > 0 && bound_is_affine(bound) ? fall : NULL;
}

/* `delay` is 1 for a test that lets the next iteration run. */
static void walk_loop_test(Walker *walker, Iteration *loop, Scope *scope, unsigned delay)
{
    Outcome holds = loop->test ? walk_test(walker, loop->test).holds : (Outcome){0};
    if (holds.is_never)
        holds = (Outcome){.count = 1, .bounds = {quantity_shift(quantity_scale(loop->counter, -1), -1)}};
    /* i != n ends where i < n or i > n does. */
    if (holds.nonzero && holds.count < MAX_BOUNDS)
        holds.bounds[holds.count++] =
            quantity_shift(quantity_scale(holds.nonzero, fall_of(loop, holds.nonzero) ? 1 : -1), -1);
    loop->scope->is_uncertain |= holds.is_partial;
    for (unsigned b = 0; b < holds.count; b++) {
        const Quantity *fall = fall_of(loop, holds.bounds[b]);
        if (fall)
            add_end(walker, loop, scope, quantity_add(holds.bounds[b], delay, fall), fall);
    }
}

static void walk_phase(Walker *walker, Iteration *loop, unsigned phase)
{
    const bool tests_last = loop->node->kind == CXCursor_DoStmt;
    Scope *body = scope_open(walker, false, loop->node->line);
    body->ordinal = quantity_shift(quantity_scale(loop->counter, loop->period), phase);
    if (!tests_last)
        walk_loop_test(walker, loop, phase == 0 ? loop->scope : body, 0);
    walk_sequence(walker, &loop->body, 1);
    if (loop->step)
        walk_expression(walker, loop->step);
    if (tests_last && phase + 1 == loop->period)
        walk_loop_test(walker, loop, loop->scope, 1);
    else if (tests_last)
        walk_test(walker, loop->test);
    scope_close_to(walker, loop->scope);
}

/* Drops what an earlier attempt recorded. */
static void reopen(Walker *walker, Iteration *loop)
{
    walker->scope = loop->outer;
    g_ptr_array_set_size(walker->course->touches, (int)loop->touches);
    g_ptr_array_set_size(walker->course->scopes, (int)loop->scopes);
    loop->scope = scope_open(walker, true, loop->node->line);
    loop->trips = NULL;
    walker->periods[loop->outer->depth] = 0;
}

static bool is_steady(const Iteration *loop, const Quantity *quantity)
{
    return quantity && quantity_depth(quantity) <= loop->outer->depth;
}

static Carried *find_carried(const Iteration *loop, const Cell *cell)
{
    for (unsigned c = 0; c < loop->carried->len; c++)
        if (g_array_index(loop->carried, Carried, c).cell == cell)
            return &g_array_index(loop->carried, Carried, c);
    return NULL;
}

static bool is_carried(const Change *change)
{
    return change->was_read && change->before.number && !value_equal(change->before, change->after);
}

/* Guesses a step for each value that a run read and then changed. True if there were new ones. */
static bool add_carried(Iteration *loop, const GArray *changes)
{
    const unsigned known = loop->carried->len;
    for (unsigned c = 0; c < changes->len; c++) {
        const Change *change = &g_array_index(changes, Change, c);
        if (!is_carried(change) || find_carried(loop, change->cell))
            continue;
        const Quantity *step =
            change->after.number ? quantity_add(change->after.number, -1, change->before.number) : NULL;
        const bool is_linear = is_steady(loop, step) && quantity_depth_of(step, true) == 0;
        const Carried carried = {change->cell, change->before, is_linear ? step : NULL};
        g_array_append_val(loop->carried, carried);
    }
    return loop->carried->len > known;
}

/* Most loops carry only what their third part changes, so that one run of the body is enough. */
static void guess_from_step(Walker *walker, Iteration *loop)
{
    const Mark mark = memory_mark(walker);
    reopen(walker, loop);
    for (unsigned phase = 0; loop->step && phase < loop->period; phase++)
        walk_expression(walker, loop->step);
    g_autoptr(GArray) changes = memory_rewind(walker, mark);
    g_array_set_size(loop->carried, 0);
    add_carried(loop, changes);
}

static Value value_after(Walker *walker, const Carried *carried, const Quantity *trips)
{
    Value value = carried->start;
    value.ceiling = NULL;
    value.number = carried->step && trips
                       ? integer_apply(walker, CXBinaryOperator_Add, value.number,
                                       integer_apply(walker, CXBinaryOperator_Mul, carried->step, trips))
                       : integer_unknown(walker, walker->scope->depth);
    return value;
}

static GArray *walk_symbolically(Walker *walker, Iteration *loop)
{
    const Mark start = memory_mark(walker);
    reopen(walker, loop);
    for (unsigned c = 0; c < loop->carried->len; c++) {
        const Carried *carried = &g_array_index(loop->carried, Carried, c);
        cell_read(walker, carried->cell);
        cell_write(walker, carried->cell, value_after(walker, carried, loop->counter));
    }
    const Mark guessed = memory_mark(walker);
    for (unsigned phase = 0; phase < loop->period; phase++)
        walk_phase(walker, loop, phase);
    GArray *changes = memory_rewind(walker, guessed);
    g_array_unref(memory_rewind(walker, start));
    return changes;
}

static bool keeps_step(const Carried *carried, const Change *change)
{
    if (!change)
        return !carried->step || carried->step->count == 0;
    if (change->before.block != change->after.block)
        return !carried->step && carried->start.block && carried->start.block->is_choice;
    return !carried->step || value_equal(value_moved(change->before, carried->step), change->after);
}

/* After how many iterations from the start a cell holds its first value again; 1 if it does not soon. */
static unsigned find_period(Walker *walker, Iteration *loop, const Carried *carried)
{
    const Mark mark = memory_mark(walker);
    reopen(walker, loop);
    unsigned period = 0;
    do
        walk_phase(walker, loop, 0);
    while (++period <= MAX_PERIOD && !value_equal(carried->cell->value, carried->start));
    g_array_unref(memory_rewind(walker, mark));
    return period <= MAX_PERIOD ? period : 1;
}

/* A loop that only repeats those inside it is worth running by twos for the sake of a[t % 2]. */
static bool is_time_loop(const Walker *walker, const Iteration *loop)
{
    bool has_inner = false;
    for (unsigned t = loop->touches; t < walker->course->touches->len; t++) {
        const Touch *touch = course_touch(walker->course, t);
        if (touch->scope->depth == loop->scope->depth || !touch->address)
            continue;
        if (quantity_coefficient(touch->address, quantity_unknown(loop->counter))->count > 0)
            return false;
        has_inner = true;
    }
    return has_inner;
}

static bool set_period(Walker *walker, Iteration *loop, unsigned period)
{
    loop->has_sought_period = true;
    if (period > 1) {
        loop->period = period;
        guess_from_step(walker, loop);
    }
    return period > 1;
}

/* True if a guess had to change. */
static bool revise(Walker *walker, Iteration *loop, const GArray *changes)
{
    const unsigned wanted = walker->periods[loop->outer->depth];
    if (loop->period == 1 && wanted && is_time_loop(walker, loop))
        return set_period(walker, loop, wanted);
    const unsigned tested = loop->carried->len;
    bool has_changed = add_carried(loop, changes);
    for (unsigned c = 0; c < loop->carried->len; c++) {
        Carried *carried = &g_array_index(loop->carried, Carried, c);
        const Change *change = change_find(walker, changes, carried->cell);
        const bool stays_in_block = !change || change->before.block == change->after.block;
        if (c < tested ? keeps_step(carried, change) : stays_in_block)
            continue;
        /* Seeking one drops what was recorded, so the body must run again anyway. */
        has_changed |= !loop->has_sought_period;
        if (!loop->has_sought_period && set_period(walker, loop, find_period(walker, loop, carried)))
            return true;
        if (!stays_in_block)
            carried->start.block = value_either(walker, NULL, carried->start, change->after).block;
        has_changed |= stays_in_block || carried->step || carried->start.block != change->before.block;
        carried->step = NULL;
    }
    return has_changed;
}

/* Values that come round are left as they were at the start. */
static void leave(Walker *walker, Iteration *loop, const GArray *changes)
{
    const Quantity *trips = loop->scope->is_uncertain ? NULL : loop->trips;
    if (!loop->trips) {
        const Quantity *last = quantity_shift(integer_unknown(walker, loop->outer->depth), -1);
        list_add(walker->arena, &loop->scope->bounds, quantity_add(last, -1, loop->counter));
    }
    scope_close_to(walker, loop->outer);
    for (unsigned c = 0; c < changes->len; c++) {
        const Change *change = &g_array_index(changes, Change, c);
        const Carried *carried = find_carried(loop, change->cell);
        Value value = carried ? value_after(walker, carried, trips) : change->after;
        if (value.number && !is_steady(loop, value.number))
            value = (Value){integer_unknown(walker, loop->outer->depth), .block = value.block};
        value.ceiling = NULL;
        cell_write(walker, change->cell, value);
    }
}

void walk_loop(Walker *walker, const Node *node)
{
    Iteration loop = {.node = node, .period = 1};
    long repeats = 1;
    find_parts(walker, node, &loop);
    if (node->kind == CXCursor_DoStmt && loop.test->count == 0 && node_constant(loop.test, &repeats) && !repeats) {
        walk_sequence(walker, &loop.body, 1);
        return;
    }
    if (walker->scope->depth == MAX_LOOPS) {
        record_unknown_use(walker, NULL, node);
        return;
    }
    if (loop.start)
        walk_statement(walker, loop.start);
    g_autoptr(GArray) carried = loop.carried = g_array_new(false, false, sizeof(Carried));
    loop.outer = walker->scope;
    loop.touches = walker->course->touches->len;
    loop.scopes = walker->course->scopes->len;
    loop.counter = quantity_of(walker->arena, walker->course->counters[loop.outer->depth]);
    guess_from_step(walker, &loop);
    for (;;) {
        g_autoptr(GArray) changes = walk_symbolically(walker, &loop);
        if (!revise(walker, &loop, changes) || walker->steps > MAX_STEPS) {
            leave(walker, &loop, changes);
            return;
        }
    }
}
