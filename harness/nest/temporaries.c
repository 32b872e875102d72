#include "nest/temporaries.h"

#include "nest/affine.h"

static Part *child_holding(const Part *part, const GPtrArray *statements)
{
    for (unsigned c = 0; c < part->children->len; c++) {
        Part *child = g_ptr_array_index(part->children, c);
        unsigned held = 0;
        for (unsigned s = 0; s < statements->len; s++)
            held += statements_find(child->statements, statements->pdata[s]) < child->statements->len;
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
        const unsigned depth =
            child->children->len == 0 ? ((const Statement *)child->statements->pdata[0])->depth : child->depth;
        if (depth > private_depth ||
            (child->reshaping && !reshaping_confines(child->reshaping, child->dependences, temporary->array)))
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

/* Whether no two of its iterations store to one element, and the innermost loop stores to neighbours. */
static bool stores_in_order(const Statement *statement)
{
    const Access *target = statement->target;
    const Variable *innermost = statement->loops[statement->depth - 1]->counter;
    const unsigned rank = target->array->variable->rank;
    for (unsigned s = 0; s < rank; s++) {
        const Polynomial stride = polynomial_stride(&target->source_subscripts[s], innermost);
        long step = 0;
        if (!polynomial_is_constant(&stride, &step) || step != (s + 1 == rank))
            return false;
    }
    isl_map *elements = access_map(target, statement);
    const bool is_injective = rank > 0 && isl_map_is_injective(elements) == isl_bool_true;
    isl_map_free(elements);
    return is_injective;
}

/* A band holds values in registers, and may store them in any order. */
static bool shares_band(const Part *part, const Statement *statement, const Array *written)
{
    for (unsigned c = 0; c < part->children->len; c++)
        if (shares_band(part->children->pdata[c], statement, written))
            return true;
    for (unsigned s = 0; s < part->statements->len && part->children->len == 0; s++)
        if (((const Statement *)part->statements->pdata[s])->target->array == written)
            return statements_find(part->statements, statement) < part->statements->len;
    return false;
}

/* Whether the statement runs in every iteration in which the temporary is used, and after all other uses. */
static bool comes_last(const Temporary *temporary, const Statement *last, const GArray *dependences)
{
    for (unsigned s = 0; s < temporary->statements->len; s++) {
        const Statement *user = temporary->statements->pdata[s];
        g_autoptr(isl_set) outer =
            isl_set_project_out(isl_set_copy(user->domain), isl_dim_set, last->depth, user->depth - last->depth);
        bool is_before = user == last;
        for (unsigned d = 0; d < dependences->len && !is_before; d++) {
            const Dependence *dependence = &g_array_index(dependences, Dependence, d);
            is_before = dependence->source == user && dependence->sink == last &&
                        dependence->sink_access->array == temporary->array;
        }
        if (!is_before || isl_set_is_subset(outer, last->domain) != isl_bool_true)
            return false;
    }
    return true;
}

static const Statement *find_lodging(const Temporary *temporary, const Region *region, const Part *root)
{
    const Variable *variable = temporary->array->variable;
    const Statement *last = temporary->statements->pdata[temporary->statements->len - 1];
    const Array *array = last->target->array;
    if (temporary->rank == 0 || last->condition || last->depth != variable->private_depth ||
        array->variable->type != variable->type || array->variable->private_depth > 0)
        return NULL;
    for (unsigned s = 0; s < region->statements->len; s++) {
        const Statement *statement = region->statements->pdata[s];
        for (unsigned a = 0; a <= statement->reads->len; a++)
            if (statement_access(statement, a)->array == array && (statement != last || a < statement->reads->len))
                return NULL;
    }
    return stores_in_order(last) && !shares_band(root, last, temporary->array) &&
                   comes_last(temporary, last, root->dependences)
               ? last
               : NULL;
}

static bool is_lodged_in(const NestPlan *plan, const Statement *statement)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, plan->temporaries);
    for (void *temporary = NULL; g_hash_table_iter_next(&each, NULL, &temporary);)
        if (((const Temporary *)temporary)->lodging == statement)
            return true;
    return false;
}

void plan_house_temporaries(NestPlan *plan, const Region *region, Part *root)
{
    for (unsigned a = 0; a < region->arrays->len; a++) {
        Array *array = g_ptr_array_index(region->arrays, a);
        if (array->variable->private_depth == 0)
            continue;
        Temporary *temporary = g_new(Temporary, 1);
        *temporary = (Temporary){.array = array, .statements = g_ptr_array_new()};
        for (unsigned s = 0; s < region->statements->len; s++)
            if (uses(region->statements->pdata[s], array))
                g_ptr_array_add(temporary->statements, g_ptr_array_index(region->statements, s));
        g_hash_table_insert(plan->temporaries, array, temporary);
        if (temporary->statements->len == 0)
            continue;
        house(temporary, root);
        const Statement *lodging = find_lodging(temporary, region, root);
        temporary->lodging = lodging && !is_lodged_in(plan, lodging) ? lodging : NULL;
    }
}
