#include "nest/emit/checks.h"

#include "nest/affine.h"
#include "nest/emit/bounds.h"
#include "nest/emit/print.h"

#include <string.h>

/* Sizes that leave a statement with nothing to do are not worth tuned code, and leaving them to the original loops
 * spares the new ones many tests. Only small sizes are given up: a statement that some large ones leave
 * idle, such as one under `if (m < n)`, rules out nothing. */
static isl_set *sizes_with_work(const Region *region)
{
    isl_set *sizes = isl_set_copy(region->assumption);
    for (unsigned s = 0; s < region->statements->len; s++) {
        const Statement *statement = g_ptr_array_index(region->statements, s);
        isl_set *busy = isl_set_coalesce(isl_set_params(isl_set_copy(statement->domain)));
        isl_set *large = isl_set_universe(isl_set_get_space(busy));
        for (int p = 0; p < isl_set_dim(busy, isl_dim_param); p++)
            large = isl_set_lower_bound_si(large, isl_dim_param, (unsigned)p, 16);
        if (isl_set_is_subset(large, busy) == isl_bool_true)
            sizes = isl_set_intersect(sizes, isl_set_copy(busy));
        isl_set_free(large);
        isl_set_free(busy);
    }
    return isl_set_coalesce(sizes);
}

void require_sizes(Writer *writer)
{
    const Region *region = writer->region;
    for (unsigned g = 0; g < region->guards->len; g++)
        writer_require(writer, g_ptr_array_index(region->guards, g));
    writer->region_context = writer->request->is_bare ? isl_set_copy(region->assumption) : sizes_with_work(region);
    writer->context = isl_set_universe(isl_set_get_space(writer->region_context));
    const char *condition = bounds_condition(writer, isl_set_copy(writer->region_context));
    if (condition)
        writer_require(writer, condition);
    writer_assume(writer, isl_set_copy(writer->region_context));
}

/* The addresses [begin, end) that hold a variable, as the names of constants in the preamble. */
typedef struct {
    const char *begin, *end;
} Span;

static const char *row_address(Writer *writer, const Array *array, isl_pw_aff *row)
{
    const char *name = array->variable->name;
    const char *offset = bounds_value(writer, isl_pw_aff_copy(row), writer->region_context);
    if (strcmp(offset, "0") == 0)
        return writer_format(writer, "(__UINTPTR_TYPE__)%s", name);
    offset = writer_format(writer, "(__UINTPTR_TYPE__)(%s)", offset);
    long stride = 0;
    if (!polynomial_is_constant(&array->row_stride, &stride) || stride != 1)
        offset =
            writer_format(writer, "%s * (__UINTPTR_TYPE__)(%s)", offset, print_polynomial(writer, &array->row_stride));
    return writer_format(writer, "(__UINTPTR_TYPE__)%s + %s * sizeof %s[0]", name, offset, name);
}

static Range rows_touched(const Writer *writer, const Array *array)
{
    isl_set *rows = isl_set_empty(isl_space_set_alloc(writer->plan->function->isl, 0, 1));
    for (unsigned s = 0; s < writer->region->statements->len; s++) {
        const Statement *statement = g_ptr_array_index(writer->region->statements, s);
        for (unsigned a = 0; a <= statement->reads->len; a++) {
            const Access *access = statement_access(statement, a);
            if (access->array == array)
                rows = isl_set_union(rows, bounds_project(isl_map_range(access_map(access, statement)), 0));
        }
    }
    return bounds_everywhere(isl_set_intersect_params(rows, isl_set_copy(writer->region_context)));
}

static const Span *span_of(Writer *writer, const Array *array)
{
    const char *name = array->variable->name;
    const char *key = writer_format(writer, "span %u", array->variable->id);
    Span *span = g_hash_table_lookup(writer->shared, key);
    if (span)
        return span;
    const char *begin = writer_format(writer, "(__UINTPTR_TYPE__)&%s", name);
    const char *end = writer_format(writer, "%s + sizeof %s", begin, name);
    if (array->rank > 0) {
        g_auto(Range) rows = rows_touched(writer, array);
        begin = row_address(writer, array, rows.begin);
        end = row_address(writer, array, rows.end);
    }
    span = writer_allocate(writer, sizeof *span);
    *span = (Span){writer_region_name(writer, name, "_from"), writer_region_name(writer, name, "_to")};
    g_string_append_printf(writer->preamble, "const __UINTPTR_TYPE__ %s = %s;\nconst __UINTPTR_TYPE__ %s = %s;\n",
                           span->begin, begin, span->end, end);
    writer_share(writer, key, span);
    return span;
}

static bool may_point_at(const Variable *pointer, const Variable *other)
{
    if (!pointer->is_pointer || (pointer->is_restrict && other->is_restrict))
        return false;
    return other->is_pointer || other->is_reachable;
}

static void require_apart(Writer *writer, const Array *first, const Array *second)
{
    if (first->variable == second->variable || (!first->is_written && !second->is_written) ||
        (!may_point_at(first->variable, second->variable) && !may_point_at(second->variable, first->variable)))
        return;
    const Span *one = span_of(writer, first);
    const Span *other = span_of(writer, second);
    writer_require(writer,
                   writer_format(writer, "%s <= %s || %s <= %s", one->end, other->begin, other->end, one->begin));
}

void require_disjoint(Writer *writer)
{
    const Region *region = writer->region;
    for (unsigned a = 0; a < region->arrays->len; a++) {
        const Array *array = g_ptr_array_index(region->arrays, a);
        for (unsigned b = a + 1; b < region->arrays->len; b++)
            require_apart(writer, array, g_ptr_array_index(region->arrays, b));
        for (unsigned s = 0; s < region->sizes->len; s++) {
            const Array size = {.variable = g_ptr_array_index(region->sizes, s)};
            if (size.variable->storage != STORAGE_CONSTANT && !value_type_is_floating(array->variable->type))
                require_apart(writer, array, &size);
        }
    }
}
