/* Picks a typical run of a store, and finds the first access after it to the same element. */
#include "model/reuse/course.h"

/* Of the way through each loop, from the first that moves the store. They differ so that the point is off the
 * diagonals, where A[i][j] is also A[j][i]. */
static const double shares_by_depth[] = {0.5, 0.375, 0.625, 0.4375, 0.5625};

/* Looking at a touch costs next to nothing beside solving for one. */
enum { SOLVING_FUEL = 50 };

bool moment_in_middle(const Course *course, const Touch *touch, Moment *moment)
{
    const unsigned depth = touch->scope->depth;
    unsigned first = 0;
    while (first < depth && quantity_coefficient(touch->address, course->counters[first])->count == 0)
        first++;
    double shares[VARIABLES];
    for (unsigned d = 0; d < depth; d++)
        shares[MAX_AXES + d] =
            shares_by_depth[(d + MAX_LOOPS * G_N_ELEMENTS(shares_by_depth) - first) % G_N_ELEMENTS(shares_by_depth)];
    Linear rows[MAX_ROWS];
    Polytope domain = {.rows = rows};
    *moment = (Moment){.touch = touch};
    scope_restrict(touch->scope, &moment->point, 0, &domain);
    polytope_order(&domain);
    return polytope_find(&domain, MAX_AXES, MAX_AXES + depth, shares, &moment->point);
}

typedef struct {
    const Course *course;
    const Moment *store;
    Point element; /* the store's subscripts */
    long *fuel;
} Search;

/* The stored element along another touch's axes. */
static Point element_for(const Search *search, const Touch *touch)
{
    const Touch *store = search->store->touch;
    if (touch->block == store->block && touch->axes == store->axes)
        return search->element;
    const Quantity *address = quantity_number(search->course->arena, 0);
    for (unsigned a = 0; a < store->block->axes; a++)
        if (touch_keeps_to(store, a))
            address = quantity_add(address, 1, quantity_product(search->element.at[a], store->block->pitches[a]));
    Point element = {{NULL}};
    for (unsigned a = 0; a < touch->block->axes; a++)
        if (touch_keeps_to(touch, a))
            element.at[a] = take_pitches(&address, touch->block->pitches[a]);
    return element;
}

/* The first run of next->moment.touch in the part of the future that `next` names, at the element if that is known. */
static bool solve(const Search *search, Next *next)
{
    const Touch *touch = next->moment.touch;
    const Point *now = &search->store->point;
    const bool is_comparable = touch->address && MAX(touch->looseness, search->store->touch->looseness) <= next->shared;
    next->is_sure = is_comparable && touch->block == search->store->touch->block;
    Linear rows[MAX_ROWS];
    Polytope runs = {.rows = rows};
    const Point element = is_comparable ? element_for(search, touch) : search->element;
    for (unsigned a = 0; is_comparable && a < touch->block->axes; a++) {
        if (!touch_keeps_to(touch, a))
            continue;
        Linear gap = linear_fix(&touch->subscripts[a], now, MAX_AXES + next->shared);
        gap.constant = quantity_add(gap.constant, -1, element.at[a]);
        polytope_add_equality(&runs, &gap);
    }
    if (next->is_carried)
        polytope_bound(&runs, MAX_AXES + next->shared, now->at[MAX_AXES + next->shared], NULL);
    scope_restrict(touch->scope, now, next->shared, &runs);
    polytope_order(&runs);
    next->moment.point = *now;
    return polytope_find(&runs, MAX_AXES + next->shared, MAX_AXES + touch->scope->depth, NULL, &next->moment.point);
}

/* `later` comes after `earlier` in the text. */
static bool runs_first(const Moment *later, const Moment *earlier)
{
    const unsigned common = touch_loops_in_common(later->touch, earlier->touch);
    for (unsigned v = MAX_AXES; v < MAX_AXES + common; v++) {
        const double excess = quantity_excess(later->point.at[v], earlier->point.at[v]);
        if (excess < -0.5 || excess > 0.5)
            return excess < 0;
    }
    return false;
}

static bool is_candidate(const Touch *store, const Touch *touch, const Next *part)
{
    if (!touch_may_reach(touch, store->block))
        return false;
    const bool stays_in_register =
        touch->kind == NEXT_READ && part->shared == store->scope->depth && touch->scope->depth == part->shared;
    return part->is_carried || !(stays_in_register || touch_excludes(store, touch));
}

/* Among the touches [first, end), in the part of the future that `next` names. */
static bool search_part(const Search *search, unsigned first, unsigned end, Next *next)
{
    bool is_found = false;
    for (unsigned t = first; t < end && --*search->fuel > 0; t++) {
        const Touch *touch = course_touch(search->course, t);
        if (is_found && !next->is_carried && touch_loops_in_common(touch, next->moment.touch) == next->shared)
            break;
        if (!is_candidate(search->store->touch, touch, next))
            continue;
        Next candidate = {{.touch = touch}, next->shared, .is_carried = next->is_carried};
        *search->fuel -= SOLVING_FUEL;
        if (solve(search, &candidate) && (!is_found || runs_first(&candidate.moment, &next->moment))) {
            *next = candidate;
            is_found = true;
        }
    }
    return is_found;
}

bool next_find(const Course *course, const Moment *store, long *fuel, Next *next)
{
    const Touch *touch = store->touch;
    Search search = {course, store, .fuel = fuel};
    for (unsigned a = 0; a < touch->block->axes; a++)
        if (touch_keeps_to(touch, a))
            search.element.at[a] = linear_fix(&touch->subscripts[a], &store->point, VARIABLES).constant;
    /* The future is the rest of this iteration, then the later iterations, of each loop outwards. */
    unsigned after = touch->number + 1;
    for (unsigned depth = touch->scope->depth; depth > 0; depth--) {
        const Scope *loop = scope_loop(touch->scope, depth);
        *next = (Next){.shared = depth};
        if (search_part(&search, after, loop->end, next))
            return *fuel > 0;
        *next = (Next){.shared = depth - 1, .is_carried = true};
        if (search_part(&search, loop->first, loop->end, next))
            return *fuel > 0;
        after = loop->end;
    }
    return false;
}
