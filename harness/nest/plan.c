#include "nest/plan.h"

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
    g_free(part);
}

static Part *part_new(void)
{
    Part *part = g_new(Part, 1);
    *part = (Part){.statements = g_ptr_array_new(),
                   .children = g_ptr_array_new_with_free_func(part_free),
                   .temporaries = g_ptr_array_new()};
    return part;
}

/* precedes[s * count + t]: in one iteration of the part's loops, statement t depends on s, directly or not. */
static bool *precedence(const Part *part, const GArray *dependences)
{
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

/* Without dependences, nothing moves. */
static void distribute(Part *part, const GArray *dependences)
{
    const size_t count = part->statements->len;
    g_autofree bool *precedes = dependences ? precedence(part, dependences) : source_order(part);
    g_autofree bool *placed = g_new0(bool, count);
    for (size_t s = first_ready(precedes, placed, count); s < count; s = first_ready(precedes, placed, count)) {
        Part *cycle = part_new();
        for (size_t t = 0; t < count; t++)
            if (t == s || (precedes[s * count + t] && precedes[t * count + s])) {
                placed[t] = true;
                g_ptr_array_add(cycle->statements, g_ptr_array_index(part->statements, t));
            }
        add_child(part, cycle);
    }
    for (unsigned c = 0; c < part->children->len; c++) {
        Part *child = g_ptr_array_index(part->children, c);
        child->depth = part->depth + !is_perfect(child);
        if (!is_perfect(child))
            distribute(child, dependences);
    }
}

static Part *child_holding(const Part *part, const GPtrArray *statements)
{
    for (unsigned c = 0; c < part->children->len; c++) {
        Part *child = g_ptr_array_index(part->children, c);
        unsigned held = 0;
        for (unsigned s = 0; s < statements->len; s++)
            held += g_ptr_array_find(child->statements, statement_at(statements, s), NULL) ? 1 : 0;
        if (held == statements->len)
            return child;
    }
    return NULL;
}

/* Declares the temporary as deep as all its statements still share the loops that it is private to. */
static void house(Temporary *temporary, Part *part)
{
    const unsigned private_depth = temporary->array->variable->private_depth;
    temporary->depth = part->depth;
    for (Part *child = NULL;
         temporary->depth < private_depth && (child = child_holding(part, temporary->statements));) {
        const unsigned depth = is_perfect(child) ? statement_at(child->statements, 0)->depth : child->depth;
        if (depth > private_depth)
            break;
        part = child;
        temporary->depth = depth;
    }
    temporary->rank = private_depth - temporary->depth;
    g_ptr_array_add(part->temporaries, temporary);
}

static bool uses(const Statement *statement, const Array *array)
{
    for (unsigned a = 0; a <= statement->reads->len; a++)
        if (statement_access(statement, a)->array == array)
            return true;
    return false;
}

static void add_temporaries(NestPlan *plan, const Region *region, Part *root)
{
    for (unsigned a = 0; a < region->arrays->len; a++) {
        Array *array = g_ptr_array_index(region->arrays, a);
        if (array->variable->private_depth == 0)
            continue;
        Temporary *temporary = g_new(Temporary, 1);
        *temporary = (Temporary){.array = array, .statements = g_ptr_array_new()};
        for (unsigned s = 0; s < region->statements->len; s++)
            if (uses(statement_at(region->statements, s), array))
                g_ptr_array_add(temporary->statements, g_ptr_array_index(region->statements, s));
        g_hash_table_insert(plan->temporaries, array, temporary);
        if (temporary->statements->len > 0)
            house(temporary, root);
    }
}

static void add_bands(NestPlan *plan, const Region *region, const Part *part, const GArray *dependences)
{
    for (unsigned c = 0; c < part->children->len; c++) {
        Part *child = g_ptr_array_index(part->children, c);
        add_bands(plan, region, child, dependences);
        if (child->children->len > 0)
            continue;
        child->band = band_new(region, child->statements, child->depth, dependences, plan->temporaries);
        child->band->number = plan->bands->len;
        g_ptr_array_add(plan->bands, child->band);
    }
}

static void temporary_free(void *temporary)
{
    g_ptr_array_unref(((Temporary *)temporary)->statements);
    g_free(temporary);
}

static NestPlan *plan_new(const Function *function, bool distributes)
{
    NestPlan *plan = g_new(NestPlan, 1);
    *plan = (NestPlan){function, g_ptr_array_new_with_free_func(part_free), g_ptr_array_new(),
                       g_hash_table_new_full(NULL, NULL, NULL, temporary_free)};
    for (unsigned r = 0; r < function->regions->len; r++) {
        const Region *region = g_ptr_array_index(function->regions, r);
        g_autoptr(GArray) dependences = region_dependences(region);
        Part *root = part_new();
        g_ptr_array_extend(root->statements, region->statements, NULL, NULL);
        distribute(root, distributes ? dependences : NULL);
        add_temporaries(plan, region, root);
        add_bands(plan, region, root, dependences);
        g_ptr_array_add(plan->roots, root);
    }
    return plan;
}

NestPlan *nest_plan_new(const Function *function)
{
    return plan_new(function, true);
}

NestPlan *nest_plan_as_written(const Function *function)
{
    return plan_new(function, false);
}

void nest_plan_free(NestPlan *plan)
{
    if (!plan)
        return;
    g_ptr_array_unref(plan->roots);
    g_ptr_array_unref(plan->bands);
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
