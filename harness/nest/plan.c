#include "nest/plan.h"

#include "nest/temporaries.h"

static const Statement *statement_at(const GPtrArray *statements, unsigned i)
{
    return g_ptr_array_index(statements, i);
}

static void part_free(void *pointer)
{
    Part *part = pointer;
    band_free(part->band);
    g_ptr_array_unref(part->statements);
    g_ptr_array_unref(part->children);
    g_ptr_array_unref(part->temporaries);
    g_array_unref(part->dependences);
    g_free(part);
}

static Part *part_new(GArray *dependences)
{
    Part *part = g_new(Part, 1);
    *part = (Part){.statements = g_ptr_array_new(),
                   .children = g_ptr_array_new_with_free_func(part_free),
                   .dependences = g_array_ref(dependences),
                   .temporaries = g_ptr_array_new()};
    return part;
}

/* precedes[s * count + t]: in one iteration of the part's loops, statement t depends on s, directly or not. */
static bool *precedence(const Part *part)
{
    const GArray *dependences = part->dependences;
    const size_t count = part->statements->len;
    bool *precedes = g_new0(bool, count *count);
    for (unsigned d = 0; d < dependences->len; d++) {
        const Dependence *dependence = &g_array_index(dependences, Dependence, d);
        unsigned s = 0;
        unsigned t = 0;
        if (!g_ptr_array_find(part->statements, dependence->source, &s) ||
            !g_ptr_array_find(part->statements, dependence->sink, &t) || precedes[s * count + t])
            continue;
        isl_map *within = dependence_within(dependence, part->depth);
        precedes[s * count + t] = isl_map_is_empty(within) != isl_bool_true;
        isl_map_free(within);
    }
    for (size_t via = 0; via < count; via++)
        for (size_t s = 0; s < count; s++)
            for (size_t t = 0; t < count && precedes[s * count + via]; t++)
                precedes[s * count + t] |= precedes[via * count + t];
    return precedes;
}

/* The same as if the statements of each loop formed one cycle. */
static bool *source_order(const Part *part)
{
    const unsigned count = part->statements->len;
    bool *precedes = g_new0(bool, (size_t)count *count);
    for (unsigned s = 0; s < count; s++)
        for (unsigned t = 0; t < count; t++)
            precedes[(size_t)s * count + t] =
                s < t || statements_shared_depth(statement_at(part->statements, s), statement_at(part->statements, t)) >
                             part->depth;
    return precedes;
}

/* The first statement that waits for none outside its own cycle; `count` once all are placed. */
static size_t first_ready(const bool *precedes, const bool *placed, size_t count)
{
    for (size_t t = 0; t < count; t++) {
        bool ready = !placed[t];
        for (size_t s = 0; s < count && ready; s++)
            ready = placed[s] || !precedes[s * count + t] || precedes[t * count + s];
        if (ready)
            return t;
    }
    return count;
}

/* Whether the statements and `model` all sit directly in the same innermost loop. */
static bool share_body(const GPtrArray *statements, const Statement *model)
{
    for (unsigned s = 0; s < statements->len; s++)
        if (statement_at(statements, s)->depth != model->depth ||
            statements_shared_depth(statement_at(statements, s), model) != model->depth)
            return false;
    return true;
}

static bool is_perfect(const Part *part)
{
    return share_body(part->statements, statement_at(part->statements, 0));
}

static int by_number(const void *left, const void *right)
{
    return (int)(*(const Statement *const *)left)->number - (int)(*(const Statement *const *)right)->number;
}

static void add_child(Part *part, Part *child)
{
    Part *previous = part->children->len > 0 ? g_ptr_array_index(part->children, part->children->len - 1) : NULL;
    if (previous && is_perfect(previous) && share_body(child->statements, statement_at(previous->statements, 0))) {
        g_ptr_array_extend(previous->statements, child->statements, NULL, NULL);
        g_ptr_array_sort(previous->statements, by_number);
        part_free(child);
    } else {
        g_ptr_array_add(part->children, child);
    }
}

typedef struct {
    const Region *region;
    const GPtrArray *reshapings; /* still to be placed; may be NULL */
    bool distributes;            /* or else nothing moves */
} Planner;

static void distribute(const Planner *planner, Part *part);

static bool holds(const Part *part, const Statement *statement)
{
    return statements_find(part->statements, statement) < part->statements->len;
}

/* The one that has statements of the part, at a depth from `least` to `most`; or NULL. */
static const Reshaping *reshaping_of(const Planner *planner, const Part *part, unsigned least, unsigned most)
{
    for (unsigned r = 0; planner->reshapings && r < planner->reshapings->len; r++) {
        const Reshaping *reshaping = planner->reshapings->pdata[r];
        for (unsigned s = 0; s < reshaping->statements->len; s++)
            if (reshaping->region == planner->region && least <= reshaping->depth && reshaping->depth <= most &&
                holds(part, reshaping_statement(reshaping, s)))
                return reshaping;
    }
    return NULL;
}

static Part *reshaped_part(const Planner *planner, const Reshaping *reshaping, GArray *dependences)
{
    Part *part = part_new(dependences);
    part->reshaping = reshaping;
    part->depth = reshaping->depth;
    g_ptr_array_extend(part->statements, reshaping->statements, NULL, NULL);
    for (unsigned p = 0; p < reshaping->pieces->len; p++) {
        GPtrArray *statements = reshaping->pieces->pdata[p];
        g_autoptr(GArray) inside = dependences_between(dependences, part->depth, statements, statements);
        Part *piece = part_new(inside);
        piece->depth = part->depth;
        g_ptr_array_extend(piece->statements, statements, NULL, NULL);
        distribute(&(Planner){planner->region, .distributes = true}, piece);
        g_ptr_array_extend_and_steal(part->children, g_steal_pointer(&piece->children));
        piece->children = g_ptr_array_new();
        part_free(piece);
    }
    return part;
}

/* A reshaping's statements are those of a run of children, which it replaces. */
static void develop_children(const Planner *planner, Part *part)
{
    for (unsigned c = 0; c < part->children->len; c++) {
        Part *child = g_ptr_array_index(part->children, c);
        const Reshaping *reshaping = reshaping_of(planner, child, part->depth, part->depth);
        if (reshaping) {
            for (unsigned taken = 0; taken < reshaping->statements->len; g_ptr_array_remove_index(part->children, c)) {
                child = g_ptr_array_index(part->children, c);
                g_assert(reshaping_of(planner, child, part->depth, part->depth) == reshaping);
                taken += child->statements->len;
            }
            g_ptr_array_insert(part->children, (int)c, reshaped_part(planner, reshaping, part->dependences));
            continue;
        }
        const bool is_kept = !is_perfect(child) || reshaping_of(planner, child, part->depth + 1, MAX_DEPTH);
        child->depth = part->depth + is_kept;
        if (is_kept)
            distribute(planner, child);
    }
}

static void distribute(const Planner *planner, Part *part)
{
    const size_t count = part->statements->len;
    g_autofree bool *precedes = planner->distributes ? precedence(part) : source_order(part);
    g_autofree bool *placed = g_new0(bool, count);
    for (size_t s = first_ready(precedes, placed, count); s < count; s = first_ready(precedes, placed, count)) {
        Part *cycle = part_new(part->dependences);
        for (size_t t = 0; t < count; t++)
            if (t == s || (precedes[s * count + t] && precedes[t * count + s])) {
                placed[t] = true;
                g_ptr_array_add(cycle->statements, g_ptr_array_index(part->statements, t));
            }
        add_child(part, cycle);
    }
    develop_children(planner, part);
}

static void add_bands(NestPlan *plan, const Region *region, const Part *part, const Reshaping *reshaping)
{
    for (unsigned c = 0; c < part->children->len; c++) {
        Part *child = g_ptr_array_index(part->children, c);
        add_bands(plan, region, child, child->reshaping ? child->reshaping : reshaping);
        if (child->children->len > 0)
            continue;
        child->band = band_new(region, child->statements, child->depth, child->dependences, plan->temporaries);
        child->band->reshaping = reshaping;
        child->band->number = plan->bands->len;
        g_ptr_array_add(plan->bands, child->band);
    }
}

static void temporary_free(void *temporary)
{
    g_ptr_array_unref(((Temporary *)temporary)->statements);
    g_free(temporary);
}

static NestPlan *plan_new(const Function *function, const GPtrArray *reshapings, bool distributes)
{
    NestPlan *plan = g_new(NestPlan, 1);
    *plan = (NestPlan){function, g_ptr_array_new_with_free_func(part_free), g_ptr_array_new(),
                       g_hash_table_new_full(NULL, NULL, NULL, temporary_free), g_ptr_array_new()};
    for (unsigned r = 0; reshapings && r < reshapings->len; r++)
        g_ptr_array_add(plan->reshapings, reshapings->pdata[r]);
    for (unsigned r = 0; r < function->regions->len; r++) {
        const Region *region = g_ptr_array_index(function->regions, r);
        g_autoptr(GArray) dependences = region_dependences(region);
        Part *root = part_new(dependences);
        g_ptr_array_extend(root->statements, region->statements, NULL, NULL);
        distribute(&(Planner){region, reshapings, distributes}, root);
        plan_house_temporaries(plan, region, root);
        add_bands(plan, region, root, NULL);
        g_ptr_array_add(plan->roots, root);
    }
    return plan;
}

NestPlan *nest_plan_new(const Function *function)
{
    return plan_new(function, NULL, true);
}

NestPlan *nest_plan_reshaped(const Function *function, const GPtrArray *reshapings)
{
    return plan_new(function, reshapings, true);
}

NestPlan *nest_plan_as_written(const Function *function)
{
    return plan_new(function, NULL, false);
}

void nest_plan_free(NestPlan *plan)
{
    if (!plan)
        return;
    g_ptr_array_unref(plan->roots);
    g_ptr_array_unref(plan->bands);
    g_ptr_array_unref(plan->reshapings);
    g_hash_table_unref(plan->temporaries);
    g_free(plan);
}

char *nest_plan_obstacle(const NestPlan *plan)
{
    for (unsigned b = 0; b < plan->bands->len; b++)
        if (((const Band *)g_ptr_array_index(plan->bands, b))->loops > 0)
            return NULL;
    const Function *function = plan->function;
    if (function->refusals->len > 0) {
        const Refusal *refusal = g_ptr_array_index(function->refusals, 0);
        return g_strdup_printf("%s:%u: %s", function->path, refusal->line, refusal->reason);
    }
    return g_strdup_printf("%s:%u: %s has no loop that can be transformed; name another with --function",
                           function->path, function->line, function->name);
}
