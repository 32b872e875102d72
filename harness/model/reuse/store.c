#include "model/reuse/store.h"

#include "nest/affine.h"

#include <math.h>
#include <stdlib.h>

/* A read this many lines ahead of the store still loads its line "just before". */
enum { LINES_AHEAD = 64 };

static bool holds_loop(const Region *region, const Statement *statement)
{
    for (unsigned s = 0; s < region->statements->len; s++) {
        const Statement *other = region->statements->pdata[s];
        if (other->depth > statement->depth &&
            other->loops[statement->depth - 1] == statement->loops[statement->depth - 1])
            return true;
    }
    return false;
}

static bool moves_by_one(const Statement *statement)
{
    const unsigned rank = statement->target->array->variable->rank;
    for (unsigned r = 0; r < rank; r++) {
        const Polynomial stride = polynomial_stride(&statement->target->source_subscripts[r],
                                                    statement->loops[statement->depth - 1]->counter);
        long step = 0;
        if (!polynomial_is_constant(&stride, &step) || labs(step) != (r + 1 == rank))
            return false;
    }
    return true;
}

/* Some iteration of its loop is left out between two that run. */
static bool has_gaps(const Statement *statement)
{
    if (isl_set_n_basic_set(statement->domain) == 1 && !isl_set_involves_locals(statement->domain))
        return false;
    const int last = (int)statement->depth - 1;
    isl_map *later = isl_map_universe(isl_space_map_from_set(isl_set_get_space(statement->domain)));
    for (int d = 0; d < last; d++)
        later = isl_map_equate(later, isl_dim_in, d, isl_dim_out, d);
    later = isl_map_order_lt(later, isl_dim_in, last, isl_dim_out, last);
    isl_set *before = isl_set_apply(isl_set_copy(statement->domain), isl_map_reverse(isl_map_copy(later)));
    g_autoptr(isl_set) inside = isl_set_intersect(before, isl_set_apply(isl_set_copy(statement->domain), later));
    return isl_set_is_subset(inside, statement->domain) != isl_bool_true;
}

Store *store_new(Arena *arena, const Function *function, const Region *region, const Statement *statement)
{
    const Amount *nothing = amount_new(quantity_number(arena, 0), NULL, NULL);
    const bool is_contiguous = statement->depth > 0 && moves_by_one(statement);
    Store *store = arena_make(arena, Store, .nearest = INFINITY);
    store->reuse = (StoreReuse){
        .function = function,
        .region = region,
        .statement = statement,
        .followers = g_array_new(false, false, sizeof(Follower)),
        .next = {statement->line, NEXT_UNKNOWN},
        .distance = nothing,
        .caveat = "it does not run at the sizes assumed, or only through calls that are not followed",
        .is_innermost = statement->depth > 0 && !holds_loop(region, statement),
        .is_contiguous = is_contiguous,
        .fills_lines = is_contiguous && !statement->condition && !has_gaps(statement),
        .run = nothing,
    };
    for (unsigned d = 0; d < statement->depth; d++)
        store->reuse.iteration[d] = nothing;
    return store;
}

void store_free(void *store)
{
    g_array_unref(((Store *)store)->reuse.followers);
}

static void add_followers(Store *store, const Course *course, const Touch *touch, long fuel)
{
    const Scope *call = scope_call(touch->scope);
    const Scope *loop = call ? scope_loop(touch->scope, call->depth + 1) : NULL;
    for (unsigned t = loop ? loop->first : touch->number + 1; call && t < call->end && fuel-- > 0; t++) {
        const Touch *other = course_touch(course, t);
        if (touch_may_reach(other, touch->block) && ((loop && t < loop->end) || !touch_excludes(touch, other))) {
            const Follower follower = {other->line, other->kind};
            g_array_append_val(store->reuse.followers, follower);
        }
    }
}

/* Looks at what else its own loop reads. */
static void add_neighbours(Store *store, const Course *course, const Touch *touch, unsigned line_bytes, long fuel)
{
    const unsigned depth = touch->scope->depth;
    const Scope *loop = scope_loop(touch->scope, depth);
    const double stride = quantity_value(quantity_coefficient(touch->address, course->counters[depth - 1]));
    for (unsigned t = loop->first; store->reuse.statement->depth > 0 && t < loop->end && fuel-- > 0; t++) {
        const Touch *other = course_touch(course, t);
        if (other->kind != NEXT_READ || other->scope->depth != depth || !touch_may_reach(other, touch->block))
            continue;
        const Quantity *offset = quantity_add(other->address, -1, touch->address);
        if (!quantity_is_number(offset))
            continue;
        const double ahead = quantity_value(offset) * (stride < 0 ? -1 : 1);
        if (ahead == 0 && t > touch->number)
            store->reuse.is_read_back |= !touch_excludes(touch, other);
        else
            store->reuse.is_line_loaded |= ahead > -(double)line_bytes && ahead < LINES_AHEAD * line_bytes;
    }
}

static const Quantity *bytes_of_run(const Store *store, const Moment *moment, Arena *arena)
{
    const Touch *touch = moment->touch;
    const unsigned outer = touch->scope->depth - 1;
    Linear rows[MAX_ROWS];
    Polytope run = {.rows = rows};
    const Quantity *low = NULL;
    const Quantity *high = NULL;
    scope_restrict(touch->scope, &moment->point, outer, &run);
    if (store->reuse.statement->depth == 0 || !polytope_range(&run, MAX_AXES + outer, &moment->point, &low, &high))
        return quantity_number(arena, touch->bytes);
    return quantity_scale(quantity_shift(quantity_add(high, -1, low), 1), touch->bytes);
}

/* What was found in one place. */
typedef struct {
    Moment moment;
    Next next; /* its touch is NULL if there was too much to search */
    const Quantity *distance, *run;
    const Scope *skipped;
    long fuel;
} Finding;

static const char *caveat_of(const Finding *finding, Arena *arena)
{
    const Touch *next = finding->next.moment.touch;
    if (!next || finding->fuel <= 0)
        return "too much code follows it to look at all of it";
    if (!next->address)
        return arena_print(arena, "the code at line %u cannot be followed, and may not touch it", next->line);
    if (!finding->next.is_sure)
        return arena_print(arena, "the address at line %u depends on data, and may be another", next->line);
    for (const Scope *scope = next->scope; !scope_holds(scope, finding->moment.touch); scope = scope->parent)
        if (scope->is_uncertain)
            return arena_print(arena, "line %u may not run, as line %u decides", next->line, scope->line);
    if (finding->skipped)
        return arena_print(arena, "the loops at line %u may not run in full, and are not counted",
                           finding->skipped->line);
    return NULL;
}

/* Those of the call that it is in or, for a function that others call too, of the first. */
static const Naming *parameters_at(const Course *course, const Touch *touch)
{
    const Scope *call = scope_call(touch->scope);
    for (unsigned s = 0; !call && s < course->scopes->len; s++)
        if (((const Scope *)course->scopes->pdata[s])->is_call)
            call = course->scopes->pdata[s];
    return call ? call->parameters : NULL;
}

static void keep(Store *store, const Course *course, const Finding *finding)
{
    StoreReuse *reuse = &store->reuse;
    const Touch *touch = finding->moment.touch;
    const Touch *next = finding->next.moment.touch;
    const Naming *parameters = parameters_at(course, touch);
    store->nearest = quantity_value(finding->distance);
    reuse->next = next ? (Follower){next->line, finding->next.is_sure ? next->kind : NEXT_UNKNOWN}
                       : (Follower){touch->line, NEXT_UNKNOWN};
    reuse->is_last_use = next && finding->next.shared == 0;
    reuse->distance = amount_new(quantity_copy(finding->distance), parameters, touch->names);
    reuse->run = amount_new(quantity_copy(finding->run), parameters, touch->names);
    reuse->caveat = caveat_of(finding, course->arena);
    unsigned loop = reuse->statement->depth;
    for (const Scope *scope = touch->scope; scope && loop > 0; scope = scope->parent)
        if (scope->ordinal) {
            const Quantity *counter = finding->moment.point.at[MAX_AXES + scope->depth - 1];
            reuse->iteration[--loop] = amount_new(
                quantity_substitute(scope->ordinal, course->counters[scope->depth - 1], counter), parameters, NULL);
        }
}

void store_examine(Store *store, const Course *course, const Touch *touch, unsigned line_bytes, long fuel)
{
    Finding finding = {.fuel = fuel};
    arena_begin_scratch(course->arena);
    add_followers(store, course, touch, fuel);
    add_neighbours(store, course, touch, line_bytes, fuel);
    const bool runs = moment_in_middle(course, touch, &finding.moment);
    if (runs) {
        finding.run = bytes_of_run(store, &finding.moment, course->arena);
        finding.distance = quantity_number(course->arena, 0);
        if (next_find(course, &finding.moment, &finding.fuel, &finding.next))
            finding.distance =
                bytes_between(course, &finding.moment, &finding.next, line_bytes, &finding.fuel, &finding.skipped);
        else
            finding.next.moment.touch = NULL;
    }
    arena_end_scratch(course->arena);
    if (runs && quantity_value(finding.distance) < store->nearest)
        keep(store, course, &finding);
}

bool store_has_run(const Store *store)
{
    return !isinf(store->nearest);
}

static int by_line(const void *one, const void *other)
{
    const Follower *left = one;
    const Follower *right = other;
    return left->line != right->line ? (left->line < right->line ? -1 : 1) : (int)left->kind - (int)right->kind;
}

void store_finish(Store *store, unsigned line_bytes)
{
    StoreReuse *reuse = &store->reuse;
    g_array_sort(reuse->followers, by_line);
    Follower *followers = (void *)reuse->followers->data;
    unsigned kept = 0;
    for (unsigned f = 0; f < reuse->followers->len; f++)
        if (kept == 0 || by_line(&followers[kept - 1], &followers[f]) != 0)
            followers[kept++] = followers[f];
    g_array_set_size(reuse->followers, kept);
    double run = 0;
    if (amount_evaluate(reuse->run, NULL, &run) && amount_is_constant(reuse->run) && run < line_bytes)
        reuse->fills_lines = false;
}
