/* Follows each function that leads to the analysed one, and examines the stores wherever they turn up. */
#include "model/reuse/store.h"

/* Fuel is a count of small steps, about a tenth of a microsecond each, so that answers do not depend on the clock. The
 * places of all stores share the first amount. */
enum { COURSE_FUEL = 8000000, MOST_FUEL = 1000000, LEAST_FUEL = 4000 };
enum { MAX_CALLERS = 8, MAX_PLACES = 64 };

struct Program {
    Arena *arena;
    Calls *calls;
    GHashTable *regions;   /* first Node -> Region */
    GHashTable *by_target; /* Node -> Store */
    GHashTable *sizes;
    unsigned line_bytes;
};

static void add_stores(ReuseAnalysis *analysis, const Function *function)
{
    struct Program *program = analysis->program;
    g_ptr_array_add(analysis->functions, as_item(function));
    for (unsigned r = 0; r < function->regions->len; r++) {
        Region *region = function->regions->pdata[r];
        g_hash_table_insert(program->regions, as_item(region->origin->first), region);
        for (unsigned s = 0; s < region->statements->len; s++) {
            const Statement *statement = region->statements->pdata[s];
            if (statement->target->array->rank == 0)
                continue;
            Store *store = store_new(program->arena, function, region, statement);
            g_ptr_array_add(analysis->stores, &store->reuse);
            g_hash_table_insert(program->by_target, as_item(statement->target->node), store);
        }
    }
}

static Store *store_of(const struct Program *program, const Touch *touch)
{
    return touch->kind == NEXT_WRITE ? g_hash_table_lookup(program->by_target, touch->node) : NULL;
}

/* `known` holds the stores that need no examining, or is NULL. */
static void examine_course(struct Program *program, Routine *outermost, GHashTable *known)
{
    Course *course = course_follow(program->arena, program->calls, outermost, program->regions, program->sizes);
    g_autoptr(GPtrArray) places = g_ptr_array_new();
    for (unsigned t = 0; course && t < course->touches->len; t++) {
        Store *store = store_of(program, course_touch(course, t));
        if (store && !(known && g_hash_table_contains(known, store)) && store->places++ < MAX_PLACES)
            g_ptr_array_add(places, course->touches->pdata[t]);
    }
    if (places->len > 0) {
        course_guess_sizes(course);
        course_lay_out(course);
    }
    for (unsigned p = 0; p < places->len; p++)
        store_examine(store_of(program, places->pdata[p]), course, places->pdata[p], program->line_bytes,
                      CLAMP(COURSE_FUEL / places->len, LEAST_FUEL, MOST_FUEL));
    course_free(course);
}

/* A store that no caller is seen to run is examined in the analysed function alone. */
static void examine_all(ReuseAnalysis *analysis)
{
    struct Program *program = analysis->program;
    g_autoptr(GPtrArray) above = calls_above(program->calls);
    for (unsigned r = 1, callers = 0; r < above->len && callers < MAX_CALLERS; r++) {
        Routine *routine = above->pdata[r];
        if (routine->callers->len == 0) {
            examine_course(program, routine, NULL);
            callers++;
        }
    }
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    for (unsigned s = 0; s < analysis->stores->len; s++)
        if (store_has_run(analysis->stores->pdata[s]))
            g_hash_table_add(known, analysis->stores->pdata[s]);
    if (g_hash_table_size(known) < analysis->stores->len)
        examine_course(program, calls_centre(program->calls), known);
}

static int by_place(const void *one, const void *other)
{
    const StoreReuse *left = *(const StoreReuse *const *)one;
    const StoreReuse *right = *(const StoreReuse *const *)other;
    return (left->region->begin > right->region->begin) - (left->region->begin < right->region->begin);
}

ReuseAnalysis *reuse_analyse(const Function *function, GHashTable *sizes, unsigned line_bytes)
{
    struct Program *program = g_new(struct Program, 1);
    *program =
        (struct Program){arena_new(), calls_new(function), g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
                         sizes,       line_bytes};
    ReuseAnalysis *analysis = g_new(ReuseAnalysis, 1);
    *analysis = (ReuseAnalysis){g_ptr_array_new(), g_ptr_array_new_with_free_func(store_free), program};
    g_autoptr(GPtrArray) below = calls_below(program->calls);
    for (unsigned r = 0; r < below->len; r++) {
        const Function *callee = calls_function(program->calls, below->pdata[r]);
        if (callee)
            add_stores(analysis, callee);
    }
    g_ptr_array_sort(analysis->stores, by_place);
    if (analysis->stores->len > 0)
        examine_all(analysis);
    for (unsigned s = 0; s < analysis->stores->len; s++)
        store_finish(analysis->stores->pdata[s], line_bytes);
    return analysis;
}

void reuse_analysis_free(ReuseAnalysis *analysis)
{
    if (!analysis)
        return;
    struct Program *program = analysis->program;
    g_ptr_array_unref(analysis->functions);
    g_ptr_array_unref(analysis->stores);
    g_hash_table_unref(program->regions);
    g_hash_table_unref(program->by_target);
    calls_free(program->calls);
    arena_free(program->arena);
    g_free(program);
    g_free(analysis);
}

const StoreReuse *reuse_of(const ReuseAnalysis *analysis, const Statement *statement)
{
    const Store *store = g_hash_table_lookup(analysis->program->by_target, statement->target->node);
    return store ? &store->reuse : NULL;
}

bool reuse_paper_streams(const StoreReuse *store, GHashTable *sizes, double hierarchy_bytes)
{
    double bytes = 0;
    amount_evaluate(store->distance, sizes, &bytes);
    return store->is_innermost && bytes > hierarchy_bytes;
}
