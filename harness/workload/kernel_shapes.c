#include "base/units.h"
#include "nest/affine.h"
#include "platform/memory.h"
#include "workload/kernel_parts.h"

#include <isl/ilp.h>
#include <math.h>

/* A trial holds what the kernel writes, its first contents and the original's result. */
enum { COPIES_OF_WRITTEN = 3 };

typedef struct Shape {
    const Kernel *kernel;
    Valuation valuation;
    const Symbol *symbol;
    long extents[MAX_RANK];       /* as declared; -1 for a first that is not */
    Range rows;                   /* the first subscripts in use; unknown while there are none */
    unsigned unclear_line;        /* of a use that may reach further */
    bool has_diagonal;            /* that an access picks out */
    const struct Shape *original; /* the pointer that this one is a copy of, or NULL */
    bool is_offset;               /* from that */
} Shape;

/* Puts in the sizes that have one value. False if what remains is not affine. */
static bool substitute_sizes(const Shape *shape, const Region *region, const Polynomial *subscript, Polynomial *affine)
{
    *affine = (Polynomial){0};
    for (unsigned t = 0; t < subscript->count; t++) {
        Term term = {.coefficient = subscript->terms[t].coefficient};
        for (unsigned f = 0; f < subscript->terms[t].degree; f++) {
            const Variable *factor = subscript->terms[t].factors[f];
            const Range range =
                factor->storage == STORAGE_COUNTER ? (Range){0} : range_of_size(&shape->valuation, region, factor);
            if (range_is_exact(range))
                affine->overflowed |= __builtin_mul_overflow(term.coefficient, range.low, &term.coefficient);
            else
                term.factors[term.degree++] = factor;
        }
        polynomial_add_term(affine, &term);
    }
    return !affine->overflowed && polynomial_is_affine(affine);
}

/* Where the access runs, with every size in its range. */
static isl_set *points_of(const Shape *shape, const Region *region, const Statement *statement, const Access *access)
{
    isl_set *points = isl_set_copy(access->domain ? access->domain : statement->domain);
    return isl_set_intersect_params(points, kernel_size_ranges(shape->kernel, region));
}

/* False if there is no bound. One beyond a long is beyond memory too, so it is only clamped. */
static bool to_long(isl_val *taken, long *value)
{
    g_autoptr(isl_val) bound = taken;
    if (!isl_val_is_int(bound))
        return false;
    const bool fits = isl_val_cmp_si(bound, G_MAXLONG) < 0 && isl_val_cmp_si(bound, -G_MAXLONG) > 0;
    *value = fits ? isl_val_get_num_si(bound) : isl_val_sgn(bound) * G_MAXLONG;
    return true;
}

static Range subscript_range(const Shape *shape, const Region *region, const Statement *statement, isl_set *points,
                             const Polynomial *subscript)
{
    Polynomial affine;
    Range range = {0};
    if (!substitute_sizes(shape, region, subscript, &affine))
        return (Range){affine.overflowed, 0, G_MAXLONG};
    isl_map *values = isl_map_from_aff(polynomial_to_aff(&affine, statement));
    g_autoptr(isl_set) reached = isl_set_project_out_all_params(isl_set_apply(isl_set_copy(points), values));
    range.is_known = to_long(isl_set_dim_min_val(isl_set_copy(reached), 0), &range.low) &&
                     to_long(isl_set_dim_max_val(isl_set_copy(reached), 0), &range.high);
    return range;
}

static bool fail_outside(const Shape *shape, const Access *access, unsigned dimension, Range range, GError **error)
{
    return fail_at(error, shape->kernel->function->path, access->line,
                   "subscript %u of `%s` reaches %ld, outside its length of %ld; check the loop's bounds and --set",
                   dimension + 1, shape->symbol->name, range.low < 0 ? range.low : range.high,
                   shape->extents[dimension]);
}

static bool measure_access(Shape *shape, const Region *region, const Statement *statement, const Access *access,
                           GError **error)
{
    g_autoptr(isl_set) points = points_of(shape, region, statement, access);
    if (isl_set_is_empty(points))
        return true;
    shape->has_diagonal |= access->array->rank == 2 &&
                           polynomial_equal(&access->subscripts[0], &access->subscripts[1]) &&
                           !polynomial_is_constant(&access->subscripts[0], NULL);
    /* A region under a condition may not run at all, and the range of a size may be too wide. */
    bool is_certain = !region->is_enclosed;
    for (unsigned s = 0; s < region->sizes->len; s++)
        is_certain &= range_is_exact(range_of_size(&shape->valuation, region, region->sizes->pdata[s]));
    for (unsigned d = 0; d < shape->symbol->type.rank; d++) {
        const Range range = subscript_range(shape, region, statement, points, &access->source_subscripts[d]);
        if (range.is_known && is_certain && shape->extents[d] >= 0 &&
            (range.low < 0 || range.high >= shape->extents[d]))
            return fail_outside(shape, access, d, range, error);
        if (d == 0 && range.is_known)
            shape->rows = range_hull(shape->rows.is_known ? shape->rows : range, range);
        else if (d == 0)
            shape->unclear_line = access->line;
    }
    return true;
}

static bool measure_region(Shape *shape, const Region *region, GError **error)
{
    const Array *array = symbol_in_region(shape->symbol, region);
    for (unsigned s = 0; array && s < region->statements->len; s++) {
        const Statement *statement = region->statements->pdata[s];
        for (unsigned r = 0; r <= statement->reads->len; r++) {
            const Access *access = r < statement->reads->len ? statement->reads->pdata[r] : statement->target;
            if (access->array == array && !measure_access(shape, region, statement, access, error))
                return false;
        }
    }
    return true;
}

static bool measure_regions(Shape *shape, GError **error)
{
    const GPtrArray *regions = shape->kernel->function->regions;
    for (unsigned r = 0; shape->symbol->declared && r < regions->len; r++)
        if (!measure_region(shape, regions->pdata[r], error))
            return false;
    return true;
}

static bool read_extents(Shape *shape, GError **error)
{
    const Symbol *symbol = shape->symbol;
    const char *path = shape->kernel->function->path;
    for (unsigned d = 0; d < symbol->type.rank; d++) {
        const Range extent = symbol_extent(&shape->valuation, symbol, d);
        shape->extents[d] = extent.is_known ? extent.low : -1;
        if (extent.is_known && extent.low < 0)
            return fail_at(error, path, symbol->line, "a length of `%s` comes to %ld; check --set", symbol->name,
                           extent.low);
        if (!extent.is_known &&
            (symbol->type.extents[d] != EXTENT_OPEN || (symbol->is_global && !symbol->type.is_pointer)))
            return fail_at(error, path, symbol->line,
                           "a length of `%s` overflows its type or is not known; choose smaller sizes, or compute it "
                           "in long from the parameters",
                           symbol->name);
    }
    return true;
}

/* In double, which is exact for anything that fits in memory and cannot overflow. */
static double row_elements(const Shape *shape)
{
    double elements = 1;
    for (unsigned d = 1; d < shape->symbol->type.rank; d++)
        elements *= (double)shape->extents[d];
    return elements;
}

static unsigned measure_elsewhere(Shape *shape);

/* Widens the rows to what is reached through a copy. Copies may go round in a circle, as long as they do not move. */
static unsigned measure_copy(Shape *shape, const PointerCopy *copy)
{
    enum { LONGEST_CHAIN = 6 };
    bool has_moved = copy->offset.low != 0 || copy->offset.high != 0;
    unsigned chain = 0;
    const Shape *earlier = shape;
    do {
        if (earlier->symbol->declared == copy->symbol.declared || ++chain > LONGEST_CHAIN)
            return has_moved || chain > LONGEST_CHAIN ? copy->symbol.line : 0;
        has_moved |= earlier->is_offset;
    } while ((earlier = earlier->original));
    Shape other = {shape->kernel, shape->valuation, &copy->symbol, .original = shape,
                   .is_offset = copy->offset.low != 0 || copy->offset.high != 0};
    if (!read_extents(&other, NULL) || !measure_regions(&other, NULL))
        return copy->symbol.line;
    const unsigned line = measure_elsewhere(&other);
    const double scale = row_elements(&other) / row_elements(shape);
    const double low = floor((double)other.rows.low * scale), end = ceil(((double)other.rows.high + 1) * scale);
    if (!other.rows.is_known || !isfinite(scale))
        return line;
    const Range rows =
        range_combine(CXBinaryOperator_Add, copy->offset,
                      (Range){end - low < 0x1p53, (long)fmax(low, -0x1p53), (long)fmin(end, 0x1p53) - 1});
    shape->rows = range_hull(shape->rows.is_known ? shape->rows : rows, rows);
    shape->has_diagonal |= other.has_diagonal;
    return rows.is_known ? line : copy->symbol.line;
}

/* Returns the line of a use whose reach is not known, or 0. */
static unsigned measure_elsewhere(Shape *shape)
{
    g_autoptr(GArray) copies = g_array_new(false, false, sizeof(PointerCopy));
    unsigned line = symbol_rows_elsewhere(&shape->valuation, shape->symbol, &shape->rows, copies);
    for (unsigned c = 0; c < copies->len && !line; c++)
        line = measure_copy(shape, &g_array_index(copies, PointerCopy, c));
    return line ? line : shape->unclear_line;
}

static bool find_shape(Shape *shape, long length, double *elements, double *origin, GError **error)
{
    const Symbol *symbol = shape->symbol;
    const Function *function = shape->kernel->function;
    if (!read_extents(shape, error))
        return false;
    const double row = row_elements(shape);
    if (length >= 0 && shape->extents[0] >= 0 && (double)length > row * (double)shape->extents[0])
        shape->extents[0] = -1;
    if (!measure_regions(shape, error))
        return false;
    if (shape->extents[0] >= 0) {
        *elements = row * (double)shape->extents[0];
    } else {
        const unsigned line = measure_elsewhere(shape);
        if (length < 0 && line)
            return fail_at(error, function->path, line,
                           "cannot tell how far `%s` is used here; give its length in elements, as in --set %s=1000, "
                           "or declare it as %s[n]",
                           symbol->name, symbol->name, symbol->name);
        *origin = shape->rows.is_known ? row * (double)MAX(-shape->rows.low, 0) : 0;
        *elements = shape->rows.is_known ? row * MAX((double)shape->rows.high + 1, 0) : 0;
    }
    if (length >= 0 && (double)length < *elements && (shape->extents[0] >= 0 || function->refusals->len == 0))
        return fail_at(error, function->path, symbol->line, "`%s` needs %.0f elements, not %ld; leave it out of --set",
                       symbol->name, *elements, length);
    *elements = *origin + MAX(*elements, (double)length);
    return true;
}

static bool check_subscript_width(const Shape *shape, GError **error)
{
    const unsigned line = shape->rows.high > G_MAXINT ? symbol_narrow_subscript(shape->symbol) : 0;
    return !line || fail_at(error, shape->kernel->function->path, line,
                            "a subscript of `%s` reaches %ld, which overflows an int; choose smaller sizes, or "
                            "compute it in long",
                            shape->symbol->name, shape->rows.high);
}

static bool check_memory(const Kernel *kernel, double needed, GError **error)
{
    const double available = (double)memory_available_bytes();
    if (needed <= available)
        return true;
    g_autofree char *wanted = units_bytes(needed);
    g_autofree char *left = units_bytes(available);
    return fail_at(error, kernel->function->path, kernel->function->line,
                   "the arrays of %s need %s of memory, with the copies that verify them, and %s is available; choose "
                   "smaller sizes",
                   kernel->function->name, wanted, left);
}

bool kernel_find_shapes(Kernel *kernel, const Signature *signature, const long *lengths, GError **error)
{
    double needed = 0;
    for (unsigned a = 0; a < kernel->arguments->len; a++) {
        Argument *argument = &g_array_index(kernel->arguments, Argument, a);
        if (!argument->is_array)
            continue;
        Shape shape = {kernel, kernel_valuation(kernel), &g_array_index(signature->symbols, Symbol, a),
                       .original = NULL};
        double elements = 0;
        double origin = 0;
        if (!find_shape(&shape, lengths[a], &elements, &origin, error) || !check_subscript_width(&shape, error))
            return false;
        argument->has_pivots = shape.has_diagonal && function_divides(kernel->function);
        for (unsigned d = 1; d < shape.symbol->type.rank; d++)
            argument->lengths[d] = shape.extents[d];
        needed += elements * value_type_bytes(argument->type) * (argument->is_written ? COPIES_OF_WRITTEN : 1);
        if (needed < 0x1p53) {
            argument->elements = (size_t)elements;
            argument->origin = (size_t)origin;
            kernel->bytes += argument->elements * value_type_bytes(argument->type);
        }
    }
    return check_memory(kernel, needed, error);
}
