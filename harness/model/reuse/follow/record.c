/* Adds scopes and touches to the course. */
#include "model/reuse/follow/walker.h"

#include <math.h>

/* The most iterations of a short loop, such as one over a stencil's points. */
enum { FEW_TRIPS = 64 };

Scope *scope_open(Walker *walker, bool is_loop, unsigned line)
{
    walker->scope = arena_make(walker->arena, Scope, .parent = walker->scope,
                               .depth = (walker->scope ? walker->scope->depth : 0) + is_loop, .is_loop = is_loop,
                               .line = line, .first = walker->course->touches->len);
    g_ptr_array_add(walker->course->scopes, walker->scope);
    return walker->scope;
}

static bool is_short(const Walker *walker, const Scope *loop)
{
    for (const QuantityList *bound = loop->bounds; bound; bound = bound->next) {
        const Quantity *limit = quantity_substitute(bound->quantity, walker->course->counters[loop->depth - 1],
                                                    quantity_number(walker->arena, 0));
        if (quantity_is_number(limit) && fabs(quantity_value(limit)) <= (double)FEW_TRIPS)
            return true;
    }
    return false;
}

void scope_close_to(Walker *walker, const Scope *outer)
{
    for (; walker->scope && walker->scope != outer; walker->scope = walker->scope->parent) {
        Scope *scope = walker->scope;
        scope->end = walker->course->touches->len;
        scope->is_long |= scope->is_loop && !is_short(walker, scope);
        if (scope->parent)
            scope->parent->is_long |= scope->is_long;
    }
}

void list_add(Arena *arena, const QuantityList **list, const Quantity *quantity)
{
    *list = arena_make(arena, QuantityList, quantity, *list);
}

static void record(Walker *walker, Touch touch)
{
    touch.number = walker->course->touches->len;
    touch.line = touch.node->line;
    touch.scope = walker->scope;
    touch.names = walker->frame->names;
    g_ptr_array_add(walker->course->touches, arena_copy(walker->arena, &touch, sizeof touch));
}

void record_access(Walker *walker, Value place, NextAccess kind, unsigned bytes, const Node *node)
{
    if (place.block && !place.block->contents->is_register)
        record(walker, (Touch){place.block, place.number, kind, bytes, .node = node,
                               .looseness = quantity_depth_of(place.number, false)});
}

void record_unknown_use(Walker *walker, Block *block, const Node *node)
{
    record(walker, (Touch){.block = block, .kind = NEXT_UNKNOWN, .node = node});
}

void record_copy(Walker *walker, Value to, Value from, const Quantity *bytes, unsigned unit, const Node *node)
{
    const Scope *outer = walker->scope;
    if (outer->depth == MAX_LOOPS) {
        record_unknown_use(walker, NULL, node);
        return;
    }
    const Quantity *counter = quantity_of(walker->arena, walker->course->counters[outer->depth]);
    const Quantity *last = quantity_shift(quantity_scale(bytes, 1.0 / unit), -1);
    list_add(walker->arena, &scope_open(walker, true, node->line)->bounds, quantity_add(last, -1, counter));
    record_access(walker, value_moved(from, quantity_scale(counter, unit)), NEXT_READ, unit, node);
    record_access(walker, value_moved(to, quantity_scale(counter, unit)), NEXT_WRITE, unit, node);
    scope_close_to(walker, outer);
}
