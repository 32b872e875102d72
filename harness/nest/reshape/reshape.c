#include "nest/reshape/reshape.h"

#include "nest/affine.h"
#include "nest/extreme.h"

#include <isl/id.h>

Reshaping *reshaping_new(ReshapeKind kind, const Region *region, const GPtrArray *statements, unsigned depth)
{
    Reshaping *reshaping = g_new(Reshaping, 1);
    *reshaping = (Reshaping){kind, region, g_ptr_array_new(), depth,
                             .pieces = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref)};
    for (unsigned s = 0; s < region->statements->len; s++)
        if (statements_find(statements, region->statements->pdata[s]) < statements->len)
            g_ptr_array_add(reshaping->statements, region->statements->pdata[s]);
    return reshaping;
}

void reshaping_free(Reshaping *reshaping)
{
    if (!reshaping)
        return;
    for (Axis *axis = reshaping->axes; axis < reshaping->axes + reshaping->axis_count; axis++) {
        g_ptr_array_unref(axis->values);
        g_free(axis->label);
        g_free(axis->first);
        g_free(axis->end);
    }
    g_ptr_array_unref(reshaping->statements);
    g_ptr_array_unref(reshaping->pieces);
    g_free(reshaping);
}

const Statement *reshaping_statement(const Reshaping *reshaping, unsigned s)
{
    return g_ptr_array_index(reshaping->statements, s);
}

unsigned reshaping_deepest(const Reshaping *reshaping)
{
    unsigned deepest = 0;
    for (unsigned s = 1; s < reshaping->statements->len; s++)
        if (reshaping_statement(reshaping, s)->depth > reshaping_statement(reshaping, deepest)->depth)
            deepest = s;
    return deepest;
}

static bool is_free(const Reshaping *reshaping, const Axis *axis)
{
    for (const Axis *other = reshaping->axes; other < axis; other++)
        if (g_str_equal(other->first, axis->first))
            return false;
    return !g_hash_table_contains(reshaping->region->taken, axis->first) &&
           !g_hash_table_contains(reshaping->region->taken, axis->end);
}

static void name_ends(const Reshaping *reshaping, Axis *axis, const char *stem)
{
    for (unsigned serial = 1; serial == 1 || !is_free(reshaping, axis); serial++) {
        g_free(axis->first);
        g_free(axis->end);
        axis->first = serial == 1 ? g_strconcat(stem, "_block", NULL) : g_strdup_printf("%s_block_%u", stem, serial);
        axis->end = g_strconcat(axis->first, "_end", NULL);
    }
}

void reshaping_add_axis(Reshaping *reshaping, GPtrArray *values)
{
    const unsigned deepest = reshaping_deepest(reshaping);
    const Statement *statement = reshaping_statement(reshaping, deepest);
    Axis *axis = &reshaping->axes[reshaping->axis_count++];
    *axis = (Axis){.values = g_ptr_array_ref(values)};
    g_autoptr(GString) sum = g_string_new(NULL);
    const char *stem = "all";
    unsigned terms = 0;
    for (unsigned depth = 0; depth < statement->depth; depth++) {
        const long factor = aff_factor(values->pdata[deepest], depth);
        if (factor == 0)
            continue;
        stem = statement->loops[depth]->counter->name;
        g_string_append(sum, terms++ == 0 ? "" : factor > 0 ? " + " : " - ");
        if (ABS(factor) > 1)
            g_string_append_printf(sum, "%ld", ABS(factor));
        g_string_append(sum, stem);
        axis->is_innermost = depth + 1 == statement->depth;
    }
    axis->label = g_strdup_printf(terms > 1 ? "(%s)" : "%s", sum->str);
    name_ends(reshaping, axis, stem);
}

static isl_aff *block_end(isl_aff *value, const char *name)
{
    isl_id *id = isl_id_alloc(isl_aff_get_ctx(value), name, NULL);
    return isl_aff_param_on_domain_space_id(isl_space_add_param_id(isl_aff_get_domain_space(value), isl_id_copy(id)),
                                            id);
}

GPtrArray *reshaping_block(const Reshaping *reshaping)
{
    GPtrArray *block = sets_new();
    for (unsigned s = 0; s < reshaping->statements->len; s++) {
        isl_set *instances = isl_set_copy(reshaping_statement(reshaping, s)->domain);
        for (const Axis *axis = reshaping->axes; axis < reshaping->axes + reshaping->axis_count; axis++) {
            isl_aff *value = axis->values->pdata[s];
            isl_set *from = isl_pw_aff_ge_set(isl_pw_aff_from_aff(isl_aff_copy(value)),
                                              isl_pw_aff_from_aff(block_end(value, axis->first)));
            isl_set *to = isl_pw_aff_lt_set(isl_pw_aff_from_aff(isl_aff_copy(value)),
                                            isl_pw_aff_from_aff(block_end(value, axis->end)));
            instances = isl_set_intersect(instances, isl_set_intersect(from, to));
        }
        g_ptr_array_add(block, instances);
    }
    return block;
}

static void copy_free(void *statement)
{
    isl_set_free(((Statement *)statement)->domain);
    g_free(statement);
}

void reshaping_add_piece(Reshaping *reshaping, const GPtrArray *instances)
{
    g_autoptr(GPtrArray) piece = g_ptr_array_new_with_free_func(copy_free);
    for (unsigned s = 0; s < instances->len; s++) {
        if (isl_set_is_empty(instances->pdata[s]) == isl_bool_true)
            continue;
        Statement *copy = g_memdup2(reshaping_statement(reshaping, s), sizeof *copy);
        copy->domain = isl_set_remove_redundancies(isl_set_coalesce(isl_set_copy(instances->pdata[s])));
        g_ptr_array_add(piece, copy);
    }
    if (piece->len > 0)
        g_ptr_array_add(reshaping->pieces, g_steal_pointer(&piece));
}

/* Whether some pair's sink lies before its source along the axis or, with `or_after`, anywhere else. */
static bool moves_along(const Reshaping *reshaping, const Axis *axis, const Dependence *dependence, bool or_after)
{
    isl_aff *source = axis->values->pdata[statements_find(reshaping->statements, dependence->source)];
    isl_aff *sink = axis->values->pdata[statements_find(reshaping->statements, dependence->sink)];
    g_autoptr(isl_set) steps = dependence_steps(dependence, source, sink);
    g_autoptr(isl_set) allowed = isl_set_lower_bound_si(isl_set_universe(isl_set_get_space(steps)), isl_dim_set, 0, 0);
    if (or_after)
        allowed = isl_set_upper_bound_si(allowed, isl_dim_set, 0, 0);
    return isl_set_is_subset(steps, allowed) != isl_bool_true;
}

/* Of the dependences on `array`, or for NULL of any that must be kept. */
static bool any_moves(const Reshaping *reshaping, const GArray *dependences, const Array *array)
{
    g_autoptr(GArray) inside =
        dependences_between(dependences, reshaping->depth, reshaping->statements, reshaping->statements);
    for (unsigned d = 0; d < inside->len; d++) {
        const Dependence *dependence = &g_array_index(inside, Dependence, d);
        const bool counts = array ? dependence->sink_access->array == array : !dependence_commutes(dependence);
        for (unsigned a = 0; a < reshaping->axis_count && counts; a++)
            if (moves_along(reshaping, &reshaping->axes[a], dependence, array != NULL))
                return true;
    }
    return false;
}

bool reshaping_is_legal(const Reshaping *reshaping, const GArray *dependences)
{
    const GPtrArray *pieces = reshaping->pieces;
    for (unsigned later = 1; later < pieces->len; later++)
        for (unsigned earlier = 0; earlier < later; earlier++) {
            g_autoptr(GArray) backwards =
                dependences_between(dependences, reshaping->depth, pieces->pdata[later], pieces->pdata[earlier]);
            for (unsigned d = 0; d < backwards->len; d++)
                if (!dependence_commutes(&g_array_index(backwards, Dependence, d)))
                    return false;
        }
    return !any_moves(reshaping, dependences, NULL);
}

bool reshaping_confines(const Reshaping *reshaping, const GArray *dependences, const Array *array)
{
    return reshaping->pieces->len == 1 && !any_moves(reshaping, dependences, array);
}

char *reshaping_describe(const Reshaping *reshaping)
{
    static const char *const FORMS[][2] = {
        [RESHAPE_TIME_TILES] = {"time tiles of", ""},
        [RESHAPE_BLOCKS] = {"blocks of", ""},
        [RESHAPE_UPDATES_AFTER] = {"blocks of", ", each followed by its updates of the rest"},
        [RESHAPE_UPDATES_BEFORE] = {"blocks of", ", each after its updates from the rest"},
        [RESHAPE_FUSION] = {"fused in blocks of", ""},
        [RESHAPE_SPLIT] = {"the innermost loop split round the iteration that changes what all read", ""},
    };
    const unsigned first = reshaping_statement(reshaping, 0)->line;
    const unsigned last = reshaping_statement(reshaping, reshaping->statements->len - 1)->line;
    GString *text = g_string_new(NULL);
    if (last > first)
        g_string_printf(text, "lines %u to %u: ", first, last);
    else
        g_string_printf(text, "line %u: ", first);
    g_string_append(text, FORMS[reshaping->kind][0]);
    for (unsigned a = 0; a < reshaping->axis_count; a++)
        g_string_append_printf(text, "%s %u %s", a > 0 ? " by" : "", reshaping->sizes[a], reshaping->axes[a].label);
    g_string_append(text, FORMS[reshaping->kind][1]);
    return g_string_free(text, false);
}
