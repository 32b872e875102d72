#include "model/address_map.h"

#include "nest/affine.h"

#include <math.h>
#include <string.h>

static const double golden_ratio = 1.618033988749895;

typedef struct {
    AddressMap *map;
    const Kernel *kernel;
    isl_set *sizes;
    GPtrArray *sets;    /* isl_set: one for each of the map's domains */
    GArray *references; /* Reference, with addresses from the start of its array */
} Builder;

static isl_set *at_sizes(const Builder *builder, isl_set *set)
{
    return isl_set_project_out_all_params(isl_set_intersect_params(isl_set_copy(set), isl_set_copy(builder->sizes)));
}

static bool size_value(const Builder *builder, const Variable *size, unsigned line, long *value, GError **error)
{
    const int at = isl_set_find_dim_by_name(builder->sizes, isl_dim_param, size->text);
    g_autoptr(isl_val) fixed =
        at < 0 ? NULL : isl_set_plain_get_val_if_fixed(builder->sizes, isl_dim_param, (unsigned)at);
    if (!fixed || isl_val_is_int(fixed) != isl_bool_true)
        return fail_at(error, builder->kernel->function->path, line,
                       "the cache model needs one known value of `%s`; make it a parameter and give it with --set",
                       size->name);
    *value = isl_val_get_num_si(fixed);
    return true;
}

/* Of the statements' iterations; the loops from `counters` on are left out. */
static bool bounds_of(const Builder *builder, const GPtrArray *statements, unsigned counters, isl_set **points,
                      Box *bounds, GError **error)
{
    *points = isl_set_empty(isl_space_set_alloc(builder->kernel->function->isl, 0, counters));
    for (unsigned s = 0; s < statements->len; s++) {
        const Statement *statement = g_ptr_array_index(statements, s);
        for (unsigned z = 0; z < builder->map->band->region->sizes->len; z++) {
            const Variable *size = g_ptr_array_index(builder->map->band->region->sizes, z);
            const int at = isl_set_find_dim_by_name(statement->domain, isl_dim_param, size->text);
            if (at >= 0 && isl_set_involves_dims(statement->domain, isl_dim_param, (unsigned)at, 1) == isl_bool_true &&
                !size_value(builder, size, statement->line, &(long){0}, error))
                return false;
        }
        *points = isl_set_union(*points, isl_set_project_out(at_sizes(builder, statement->domain), isl_dim_set,
                                                             counters, statement->depth - counters));
    }
    return box_round(*points, bounds) ||
           fail_at(error, builder->kernel->function->path, band_statement(builder->map->band, 0)->line,
                   "these loops have no end at these sizes; check --set");
}

/* Adds `pitch` times the subscript to the reference. */
static bool add_subscript(const Builder *builder, const Access *access, unsigned s, long pitch, Reference *reference,
                          GError **error)
{
    const Statement *statement = band_statement(builder->map->band, 0);
    const Polynomial *subscript = &access->source_subscripts[s];
    for (const Term *term = subscript->terms; term < subscript->terms + subscript->count; term++) {
        long *sum = &reference->origin;
        long value = pitch * term->coefficient;
        for (unsigned f = 0; f < term->degree; f++) {
            unsigned depth = 0;
            while (depth < statement->depth && statement->loops[depth]->counter != term->factors[f])
                depth++;
            long factor = 1;
            if (depth < statement->depth)
                sum = &reference->strides[depth];
            else if (!size_value(builder, term->factors[f], access->line, &factor, error))
                return false;
            value *= factor;
        }
        *sum += value;
    }
    return true;
}

/* The reference's least and greatest values within the map's bounds. */
static void reach(const AddressMap *map, const Reference *reference, long *least, long *greatest)
{
    *least = *greatest = reference_address(reference, map->bounds.low, map->counters);
    for (unsigned c = 0; c < map->counters; c++) {
        const long travel = reference->strides[c] * MAX(map->bounds.high[c] - 1 - map->bounds.low[c], 0);
        *(travel < 0 ? least : greatest) += travel;
    }
}

/* A local or constant array is no argument, and is taken to be as wide as the band uses it. */
static long dimension_length(const Builder *builder, const Array *array, unsigned s)
{
    const GArray *arguments = builder->kernel->arguments;
    for (unsigned a = 0; a < arguments->len && array->variable->storage != STORAGE_LOCAL; a++)
        if (g_str_equal(g_array_index(arguments, Argument, a).name, array->variable->name))
            return g_array_index(arguments, Argument, a).lengths[s];
    const GPtrArray *operands = builder->map->band->operands;
    long length = 1;
    for (unsigned o = 0; o < operands->len; o++) {
        const Access *access = ((const Operand *)g_ptr_array_index(operands, o))->access;
        Reference subscript = {0};
        long least = 0, greatest = 0;
        if (access->array == array && add_subscript(builder, access, s, 1, &subscript, NULL))
            reach(builder->map, &subscript, &least, &greatest);
        length = MAX(length, greatest + 1);
    }
    return length;
}

static bool address_element(const Builder *builder, const Access *access, Reference *reference, GError **error)
{
    long pitch = value_type_bytes(access->array->variable->type);
    for (unsigned s = access->array->variable->rank; s-- > 0;) {
        if (!add_subscript(builder, access, s, pitch, reference, error))
            return false;
        pitch *= s > 0 ? dimension_length(builder, access->array, s) : 1;
    }
    return true;
}

/* As generated code lays it out: an element for each point in the box round the iterations that use it. */
static bool address_temporary(const Builder *builder, const Operand *operand, Reference *reference, GError **error)
{
    const Temporary *temporary = operand->temporary;
    g_autoptr(isl_set) points = NULL;
    Box bounds;
    if (!bounds_of(builder, temporary->statements, temporary->depth + temporary->rank, &points, &bounds, error))
        return false;
    long pitch = operand->bytes;
    for (unsigned depth = temporary->depth + temporary->rank; depth-- > temporary->depth;) {
        reference->strides[depth] = pitch;
        reference->origin -= pitch * bounds.low[depth];
        pitch *= bounds.high[depth] - bounds.low[depth];
    }
    return true;
}

static unsigned domain_number(const Builder *builder, isl_set *set)
{
    for (unsigned d = 0; d < builder->sets->len; d++)
        if (isl_set_is_equal(set, g_ptr_array_index(builder->sets, d)) == isl_bool_true)
            return d;
    g_ptr_array_add(builder->sets, isl_set_copy(set));
    g_ptr_array_add(builder->map->domains, domain_new(set));
    return builder->sets->len - 1;
}

static bool add_reference(const Builder *builder, const Statement *statement, const Access *access, GError **error)
{
    const Operand *operand = band_operand(builder->map->band, access);
    g_autoptr(isl_set) points = at_sizes(builder, access->domain ? access->domain : statement->domain);
    if (operand->rank == 0 || isl_set_is_empty(points) == isl_bool_true)
        return true;
    const Statement *lodging = operand->temporary ? operand->temporary->lodging : NULL;
    access = lodging ? lodging->target : access;
    Reference reference = {access->array, .domain = domain_number(builder, points), .group = builder->references->len};
    if (operand->temporary && !lodging ? !address_temporary(builder, operand, &reference, error)
                                       : !address_element(builder, access, &reference, error))
        return false;
    for (unsigned r = 0; r < builder->references->len; r++) {
        const Reference *earlier = &g_array_index(builder->references, Reference, r);
        if (earlier->array == access->array &&
            memcmp(earlier->strides, reference.strides, sizeof reference.strides) == 0)
            reference.group = earlier->group;
    }
    g_array_append_val(builder->references, reference);
    return true;
}

static void place_arrays(AddressMap *map, long sets)
{
    const long line_bytes = 1L << map->line_shift, way_bytes = sets * line_bytes;
    const Reference *end = map->references + map->count;
    g_autoptr(GPtrArray) placed = g_ptr_array_new();
    long taken = 0;
    for (Reference *first = map->references; first < end; first++) {
        if (g_ptr_array_find(placed, first->array, NULL))
            continue;
        long before = 0, after = 0;
        for (const Reference *reference = first; reference < end; reference++) {
            long least = 0, greatest = 0;
            if (reference->array == first->array)
                reach(map, reference, &least, &greatest);
            before = MAX(before, -least);
            after = MAX(after, greatest + 1);
        }
        const long set = (long)(fmod(placed->len * golden_ratio, 1) * (double)sets);
        const long start = (taken + before + way_bytes - 1) / way_bytes * way_bytes + set * line_bytes;
        for (Reference *reference = first; reference < end; reference++)
            if (reference->array == first->array) {
                reference->array_start = start;
                reference->origin += start;
            }
        taken = start + after;
        g_ptr_array_add(placed, GSIZE_TO_POINTER(first->array));
    }
    map->lines = (size_t)(taken / line_bytes + 1);
}

static int compare_references(const void *left_item, const void *right_item)
{
    const Reference *left = *(const Reference *const *)left_item, *right = *(const Reference *const *)right_item;
    if (left->group != right->group)
        return left->group < right->group ? -1 : 1;
    if (left->origin != right->origin)
        return left->origin < right->origin ? -1 : 1;
    return (int)left->domain - (int)right->domain;
}

static void list_distinct(AddressMap *map)
{
    for (unsigned r = 0; r < map->count; r++)
        g_ptr_array_add(map->distinct, &map->references[r]);
    g_ptr_array_sort(map->distinct, compare_references);
    for (unsigned r = map->count; r-- > 1;)
        if (compare_references(&map->distinct->pdata[r - 1], &map->distinct->pdata[r]) == 0)
            g_ptr_array_remove_index(map->distinct, r);
}

AddressMap *address_map_new(const Kernel *kernel, const Band *band, size_t sets, unsigned line_bytes, GError **error)
{
    g_autoptr(AddressMap) map = g_new(AddressMap, 1);
    *map = (AddressMap){.band = band,
                        .counters = band->depth + band->loops,
                        .domains = g_ptr_array_new_with_free_func((GDestroyNotify)domain_free),
                        .distinct = g_ptr_array_new(),
                        .line_shift = g_bit_storage(line_bytes) - 1};
    g_autoptr(isl_set) sizes = isl_set_detect_equalities(kernel_sizes(kernel, band->region));
    g_autoptr(GPtrArray) known_sets = g_ptr_array_new_with_free_func((GDestroyNotify)(void (*)(void))isl_set_free);
    g_autoptr(GArray) references = g_array_new(false, false, sizeof(Reference));
    const Builder builder = {map, kernel, sizes, known_sets, references};
    g_autoptr(isl_set) iterations = NULL;
    if (!bounds_of(&builder, band->statements, map->counters, &iterations, &map->bounds, error))
        return NULL;
    domain_number(&builder, iterations);
    for (unsigned s = 0; s < band->statements->len; s++) {
        const Statement *statement = band_statement(band, s);
        for (unsigned a = 0; a <= statement->reads->len; a++)
            if (!add_reference(&builder, statement, statement_access(statement, a), error))
                return NULL;
    }
    map->count = references->len;
    map->references = g_array_steal(references, NULL);
    place_arrays(map, (long)sets);
    list_distinct(map);
    return g_steal_pointer(&map);
}

void address_map_free(AddressMap *map)
{
    if (!map)
        return;
    g_ptr_array_unref(map->domains);
    g_ptr_array_unref(map->distinct);
    g_free(map->references);
    g_free(map);
}
