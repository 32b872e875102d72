#include "nest/temporaries.h"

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
        if (temporary->statements->len > 0)
            house(temporary, root);
    }
}
