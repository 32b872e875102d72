/* What is touched between two moments. That time is cut into slabs, in each of which the outer counters are fixed, one
 * has a range and the inner ones run in full; a touch in a slab covers one shape. */
#include "model/reuse/course.h"
#include "model/reuse/volume.h"

enum { PROJECTING_FUEL = 50 };

typedef struct {
    const Touch *touch;
    Shape shape;
} Part;

typedef struct {
    const Course *course;
    const Moment *store, *next;
    GPtrArray *groups;    /* of Parts, one for each block, in the order of time */
    GHashTable *by_block; /* the same */
    long *fuel;
    const Scope *skipped;
} Collection;

typedef struct {
    unsigned first, end; /* touches */
    const Moment *moment;
    unsigned fixed;                 /* counters that are as at the moment */
    const Quantity *after, *before; /* the next lies between these; either may be NULL */
} Slab;

static bool project(const Touch *touch, const Slab *slab, Arena *arena, Shape *shape)
{
    Linear rows[MAX_ROWS];
    Polytope polytope = {.rows = rows};
    polytope_bound(&polytope, MAX_AXES + slab->fixed, slab->after, slab->before);
    scope_restrict(touch->scope, &slab->moment->point, slab->fixed, &polytope);
    for (unsigned a = 0; a < touch->block->axes && !polytope.is_empty; a++) {
        shape->steps[a] = 1;
        if (!touch_keeps_to(touch, a))
            continue;
        const Linear subscript = linear_fix(&touch->subscripts[a], &slab->moment->point, MAX_AXES + slab->fixed);
        long step = 0;
        for (unsigned d = slab->fixed; d < touch->scope->depth; d++)
            step = common_divisor(step, subscript.weights[MAX_AXES + d]);
        shape->steps[a] = MAX(step, 1);
        shape->origins[a] = quantity_value(subscript.constant);
        polytope_equate(&polytope, a, subscript);
    }
    polytope_order(&polytope);
    unsigned kept = 0;
    for (unsigned r = 0; r < polytope.count; r++)
        if (rows[r].last < MAX_AXES)
            rows[kept++] = rows[r];
    shape->bounds = (Polytope){kept, .rows = arena_copy(arena, rows, kept * sizeof *rows)};
    return !polytope.is_empty;
}

/* A condition round a few accesses is taken to hold somewhere in each line, but one round a loop may never. */
static const Scope *doubt_about(const Collection *collection, const Touch *touch)
{
    const Scope *doubt = NULL;
    for (const Scope *scope = touch->scope;
         !scope_holds(scope, collection->store->touch) && !scope_holds(scope, collection->next->touch);
         scope = scope->parent)
        if (scope->is_uncertain && scope->is_long)
            doubt = scope;
    return doubt;
}

/* Than the slab's moment is in, during the very same iteration. */
static bool is_in_other_branch(const Touch *touch, const Slab *slab)
{
    const Touch *end = slab->moment->touch;
    const bool is_later = touch->number > end->number;
    return touch_loops_in_common(touch, end) <= slab->fixed &&
           touch_excludes(is_later ? end : touch, is_later ? touch : end);
}

static void add_slab(Collection *collection, Slab slab)
{
    Arena *arena = collection->course->arena;
    for (unsigned t = slab.first; t < slab.end && --*collection->fuel > 0; t++) {
        Part part = {.touch = course_touch(collection->course, t)};
        const Touch *touch = part.touch;
        if (!touch->address || (touch->twin < t && touch->twin >= slab.first))
            continue;
        if (is_in_other_branch(touch, &slab))
            continue;
        const Scope *doubt = doubt_about(collection, touch);
        if (doubt) {
            collection->skipped = doubt;
            t = doubt->end - 1;
            continue;
        }
        *collection->fuel -= PROJECTING_FUEL;
        if (!project(touch, &slab, arena, &part.shape))
            continue;
        GPtrArray *group = g_hash_table_lookup(collection->by_block, touch->block);
        if (!group) {
            group = g_ptr_array_new();
            g_ptr_array_add(collection->groups, group);
            g_hash_table_insert(collection->by_block, touch->block, group);
        }
        g_ptr_array_add(group, arena_copy(arena, &part, sizeof part));
    }
}

/* Adds what runs after a moment, or before it, in the loops deeper than `depth`. Returns the number of the touch at
 * which the iteration round those goes on, or has got to. */
static unsigned add_side(Collection *collection, const Moment *moment, unsigned depth, bool is_after)
{
    unsigned edge = moment->touch->number + is_after;
    for (unsigned d = moment->touch->scope->depth; d > depth; d--) {
        const Scope *loop = scope_loop(moment->touch->scope, d);
        const Quantity *counter = moment->point.at[MAX_AXES + d - 1];
        add_slab(collection, (Slab){is_after ? edge : loop->first, is_after ? loop->end : edge, moment, .fixed = d});
        add_slab(collection,
                 (Slab){loop->first, loop->end, moment, d - 1, is_after ? counter : NULL, is_after ? NULL : counter});
        edge = is_after ? loop->end : loop->first;
    }
    return edge;
}

static void add_all(Collection *collection, const Moment *store, const Next *next)
{
    const unsigned depth = next->shared + next->is_carried;
    const Moment *then = &next->moment;
    const unsigned from = add_side(collection, store, depth, true);
    const unsigned to = add_side(collection, &next->moment, depth, false);
    if (!next->is_carried) {
        add_slab(collection, (Slab){from, to, store, .fixed = depth});
        return;
    }
    const Scope *loop = scope_loop(store->touch->scope, depth);
    const unsigned counter = MAX_AXES + next->shared;
    add_slab(collection, (Slab){from, loop->end, store, .fixed = depth});
    add_slab(collection,
             (Slab){loop->first, loop->end, then, next->shared, store->point.at[counter], then->point.at[counter]});
    add_slab(collection, (Slab){loop->first, to, then, .fixed = depth});
}

static void bound_axis(Polytope *box, unsigned axis, const Quantity *low, const Quantity *length)
{
    polytope_bound(box, axis, quantity_shift(low, -1), quantity_add(low, 1, length));
}

/* Cuts the part's long rows into the shorter ones of `axes`. It becomes a box, to within a row. */
static void cut_into_rows(Arena *arena, Part *part, unsigned axes)
{
    const Block *block = part->touch->block;
    Polytope box = {.rows = arena_allocate(arena, sizeof(Linear) * 2 * MAX_AXES)};
    Point middle = {{NULL}};
    for (unsigned own = 0, axis = 0; own < block->axes; own++) {
        const Quantity *low = NULL;
        const Quantity *high = NULL;
        if (!touch_keeps_to(part->touch, own))
            continue;
        if (!polytope_range(&part->shape.bounds, own, &middle, &low, &high))
            break;
        middle.at[own] = quantity_floor(quantity_scale(quantity_add(low, 1, high), 0.5));
        const Quantity *length = quantity_product(quantity_shift(quantity_add(high, -1, low), 1), block->pitches[own]);
        low = quantity_product(low, block->pitches[own]);
        for (; axis <= own; axis++) {
            if (!(axes >> axis & 1))
                continue;
            const Quantity *pitch = block->pitches[axis];
            const Quantity *first = take_pitches(&low, pitch);
            const Quantity *rest = length;
            const bool is_within_row = quantity_excess(length, pitch) < 0;
            bound_axis(&box, axis, first, is_within_row ? quantity_number(arena, 1) : take_pitches(&rest, pitch));
            length = is_within_row ? length : pitch;
            low = is_within_row ? low : quantity_number(arena, 0);
        }
    }
    part->shape.bounds = box;
}

static const Quantity *measure(const Collection *collection, const GPtrArray *parts, unsigned line_bytes)
{
    const Block *block = ((const Part *)parts->pdata[0])->touch->block;
    unsigned axes = 0;
    for (unsigned p = 0; p < parts->len; p++)
        axes |= ((const Part *)parts->pdata[p])->touch->axes;
    g_autoptr(GPtrArray) shapes = g_ptr_array_sized_new(parts->len);
    for (unsigned p = 0; p < parts->len; p++) {
        Part *part = parts->pdata[p];
        if (part->touch->axes != axes)
            cut_into_rows(collection->course->arena, part, axes);
        g_ptr_array_add(shapes, &part->shape);
    }
    const Quantity *pitches[MAX_AXES];
    for (unsigned a = 0; a < MAX_AXES; a++)
        pitches[a] = axes >> a & 1 ? block->pitches[a] : NULL;
    return volume_bytes(collection->course->arena, shapes, pitches, line_bytes, collection->fuel);
}

const Quantity *bytes_between(const Course *course, const Moment *store, const Next *next, unsigned line_bytes,
                              long *fuel, const Scope **skipped)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_block = g_hash_table_new(NULL, NULL);
    /* Half is kept for measuring what has been collected. */
    const long reserve = *fuel / 2;
    Collection collection = {course, store, &next->moment, groups, by_block, .fuel = fuel};
    *fuel -= reserve;
    add_all(&collection, store, next);
    const bool is_complete = *fuel > 0;
    *fuel += reserve;
    const Quantity *bytes = quantity_number(course->arena, 0);
    for (unsigned g = 0; g < groups->len; g++)
        bytes = quantity_add(bytes, 1, measure(&collection, groups->pdata[g], line_bytes));
    *fuel = is_complete ? *fuel : 0;
    *skipped = collection.skipped;
    return bytes;
}
