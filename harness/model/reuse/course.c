#include "model/reuse/course.h"

void course_free(Course *course)
{
    if (!course)
        return;
    g_ptr_array_unref(course->touches);
    g_ptr_array_unref(course->scopes);
    g_ptr_array_unref(course->sizes);
    g_free(course);
}

const Touch *course_touch(const Course *course, unsigned number)
{
    return course->touches->pdata[number];
}

Block *block_head(Block *block)
{
    for (; block->family; block = block->family)
        if (block->family->family)
            block->family = block->family->family;
    return block;
}

static bool may_be(Block *one, Block *other)
{
    return one == other || ((one->is_choice || other->is_choice) && block_head(one) == block_head(other));
}

bool touch_may_reach(const Touch *touch, Block *block)
{
    /* Holders can form a ring. */
    enum { MAX_HOLDERS = 16 };
    if (touch->address)
        return may_be(touch->block, block);
    for (unsigned hop = 0; block && hop < MAX_HOLDERS; block = block->holder, hop++)
        if (!touch->block || may_be(touch->block, block))
            return true;
    return false;
}

bool touch_keeps_to(const Touch *touch, unsigned axis)
{
    return touch->axes >> axis & 1;
}

bool scope_holds(const Scope *scope, const Touch *touch)
{
    return scope->first <= touch->number && touch->number < scope->end;
}

const Scope *scope_loop(const Scope *scope, unsigned depth)
{
    while (scope && !(scope->is_loop && scope->depth == depth))
        scope = scope->parent;
    return scope;
}

const Scope *scope_call(const Scope *scope)
{
    while (scope && !scope->is_call)
        scope = scope->parent;
    return scope;
}

unsigned touch_loops_in_common(const Touch *one, const Touch *other)
{
    const Scope *scope = one->scope;
    while (!scope_holds(scope, other))
        scope = scope->parent;
    return scope->depth;
}

bool touch_excludes(const Touch *earlier, const Touch *later)
{
    for (const Scope *scope = later->scope; !scope_holds(scope, earlier); scope = scope->parent)
        if (scope->rival && scope_holds(scope->rival, earlier))
            return true;
    return false;
}

void scope_restrict(const Scope *scope, const Point *point, unsigned fixed, Polytope *polytope)
{
    for (; scope && !polytope->is_empty; scope = scope->parent) {
        polytope->is_empty = scope->own.is_empty;
        for (unsigned r = 0; r < scope->own.count; r++)
            polytope_add(polytope, linear_fix(&scope->own.rows[r], point, MAX_AXES + fixed));
    }
}
