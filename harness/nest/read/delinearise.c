/* Splits a flat subscript such as i * n + j into [i][j], which names the same element as long as 0 <= j < n. The
 * split is a guess, and the region assumes the condition that makes it true. */
#include "nest/read/reader.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SPLITS = MAX_FACTORS, ROOMY_SIZE = 16 };

typedef struct {
    PendingAccess pending;
    Polynomial rest;              /* what is still to be split */
    Polynomial inner[MAX_SPLITS]; /* what has been, innermost first */
} Split;

static long content(const Polynomial *polynomial, long divisor)
{
    for (unsigned t = 0; t < polynomial->count; t++)
        for (long other = labs(polynomial->terms[t].coefficient); other != 0;) {
            const long remainder = divisor % other;
            divisor = other;
            other = remainder;
        }
    return divisor;
}

/* The polynomial with a positive first term and no common factor. */
static Polynomial primitive(Polynomial polynomial)
{
    const long divisor = content(&polynomial, 0) * (polynomial.terms[0].coefficient < 0 ? -1 : 1);
    for (unsigned t = 0; divisor != 0 && t < polynomial.count; t++)
        polynomial.terms[t].coefficient /= divisor;
    return polynomial;
}

static bool is_simpler(const Polynomial *one, const Polynomial *other)
{
    if (one->terms[0].degree != other->terms[0].degree)
        return one->terms[0].degree < other->terms[0].degree;
    return one->count < other->count;
}

/* The length of a row: the simplest stride that is not a number, with the factor that all its multiples share. */
static bool find_row(const GArray *splits, Polynomial *row)
{
    Polynomial best = {0};
    long factor = 0;
    for (unsigned s = 0; s < splits->len; s++) {
        const Split *split = &g_array_index(splits, Split, s);
        for (unsigned d = 0; d < split->pending.statement->depth; d++) {
            const Polynomial stride = polynomial_stride(&split->rest, split->pending.statement->loops[d]->counter);
            if (polynomial_is_constant(&stride, NULL))
                continue;
            const Polynomial candidate = primitive(stride);
            if (factor == 0 || is_simpler(&candidate, &best)) {
                best = candidate;
                factor = 0;
            }
            if (polynomial_equal(&candidate, &best))
                factor = content(&stride, factor);
        }
    }
    *row = (Polynomial){0};
    polynomial_add(row, factor, &best);
    return factor != 0;
}

static bool divide_term(Term *term, const Term *divisor)
{
    unsigned kept = 0;
    unsigned matched = 0;
    for (unsigned f = 0; f < term->degree; f++)
        if (matched < divisor->degree && term->factors[f] == divisor->factors[matched])
            matched++;
        else
            term->factors[kept++] = term->factors[f];
    term->degree = kept;
    term->coefficient /= divisor->coefficient;
    return matched == divisor->degree && term->coefficient != 0;
}

/* Returns the quotient and leaves the remainder. */
static Polynomial divide(Polynomial *dividend, const Polynomial *divisor)
{
    Polynomial quotient = {0};
    for (unsigned t = 0; t < dividend->count && !dividend->overflowed;) {
        Polynomial part = {.count = 1, .terms = {dividend->terms[t]}};
        if (!divide_term(&part.terms[0], &divisor->terms[0])) {
            t++;
            continue;
        }
        const Polynomial taken = polynomial_product(&part, divisor);
        polynomial_add(dividend, -1, &taken);
        polynomial_add(&quotient, 1, &part);
        t = 0;
    }
    return quotient;
}

static isl_set *points_of(const PendingAccess *pending)
{
    return isl_set_copy(pending->access->domain ? pending->access->domain : pending->statement->domain);
}

/* The sizes for which the column leaves its row. */
static isl_set *sizes_outside(const PendingAccess *pending, const Polynomial *column, const Polynomial *row)
{
    g_autoptr(isl_pw_aff) at = isl_pw_aff_from_aff(polynomial_to_aff(column, pending->statement));
    isl_pw_aff *length = isl_pw_aff_from_aff(polynomial_to_aff(row, pending->statement));
    isl_set *before = isl_pw_aff_pos_set(isl_pw_aff_neg(isl_pw_aff_copy(at)));
    isl_set *outside = isl_set_union(before, isl_pw_aff_ge_set(isl_pw_aff_copy(at), length));
    return isl_set_remove_divs(isl_set_params(isl_set_intersect(outside, points_of(pending))));
}

/* A split that holds only for tiny rows, or only where the access never runs, is the wrong guess. */
static bool is_useful(const PendingAccess *pending, isl_set *bad, const Polynomial *row)
{
    Polynomial spare = polynomial_constant(-ROOMY_SIZE);
    polynomial_add(&spare, 1, row);
    g_autoptr(isl_set) runs = points_of(pending);
    isl_set *roomy = isl_pw_aff_nonneg_set(isl_pw_aff_from_aff(polynomial_to_aff(&spare, pending->statement)));
    g_autoptr(isl_set) sizes = isl_set_params(isl_set_intersect(roomy, isl_set_copy(runs)));
    return isl_set_is_empty(sizes) || !isl_set_is_subset(sizes, bad);
}

/* Division reads i * n + n - 1 - j as [i + 1][-1 - j], so the neighbouring rows are tried too. */
static bool split_column(Reader *reader, Split *split, unsigned level, const Polynomial *row)
{
    static const long shifts[] = {0, 1, -1, 2};
    Polynomial remainder = split->rest;
    const Polynomial quotient = divide(&remainder, row);
    Polynomial length = *row;
    for (size_t s = 0; s < G_N_ELEMENTS(shifts); s++) {
        Polynomial column = remainder;
        polynomial_add(&column, shifts[s], row);
        if (!index_make_affine(reader, &column) || !index_make_affine(reader, &length))
            return false;
        g_autoptr(isl_set) bad = sizes_outside(&split->pending, &column, &length);
        if (!is_useful(&split->pending, bad, &length))
            continue;
        Region *region = reader->region;
        region->assumption = isl_set_coalesce(isl_set_subtract(region->assumption, g_steal_pointer(&bad)));
        split->inner[level] = column;
        split->rest = polynomial_constant(-shifts[s]);
        polynomial_add(&split->rest, 1, &quotient);
        return true;
    }
    return false;
}

static bool multiplies_counters(const Polynomial *polynomial)
{
    for (unsigned t = 0; t < polynomial->count; t++) {
        unsigned counters = 0;
        for (unsigned f = 0; f < polynomial->terms[t].degree; f++)
            counters += polynomial->terms[t].factors[f]->storage == STORAGE_COUNTER;
        if (counters > 1)
            return true;
    }
    return false;
}

static bool refuse_subscript(Reader *reader, const Access *access)
{
    return refuse(reader, access->line, "a subscript of `%s` is not affine; use sums of iterators, or i * n + j",
                  access->array->variable->name);
}

static bool store_subscripts(Reader *reader, const Split *split, unsigned levels)
{
    Access *access = split->pending.access;
    const unsigned rank = access->array->rank;
    access->subscripts = reader_allocate(reader, rank * sizeof(Polynomial));
    for (unsigned d = 0; d < rank; d++) {
        access->subscripts[d] = d == 0        ? split->rest
                                : d <= levels ? split->inner[levels - d]
                                              : access->source_subscripts[d - levels];
        if (!index_make_affine(reader, &access->subscripts[d]))
            return refuse_subscript(reader, access);
    }
    return true;
}

bool delinearise(Reader *reader, Array *array)
{
    array->rank = array->variable->rank;
    g_autoptr(GArray) splits = g_array_new(false, true, sizeof(Split));
    for (unsigned a = 0; array->rank > 0 && a < reader->accesses->len; a++) {
        const PendingAccess *pending = &g_array_index(reader->accesses, PendingAccess, a);
        if (pending->access->array != array)
            continue;
        const Split split = {.pending = *pending, .rest = pending->access->source_subscripts[0]};
        if (split.rest.overflowed || multiplies_counters(&split.rest))
            return refuse_subscript(reader, pending->access);
        g_array_append_val(splits, split);
    }
    unsigned levels = 0;
    for (Polynomial row; levels < MAX_SPLITS && array->rank < MAX_RANK && find_row(splits, &row); levels++) {
        for (unsigned s = 0; s < splits->len; s++)
            if (!split_column(reader, &g_array_index(splits, Split, s), levels, &row))
                return refuse(reader, g_array_index(splits, Split, s).pending.access->line,
                              "the subscripts of `%s` do not stay within rows of one length; write each as "
                              "i * n + j with 0 <= j < n",
                              array->variable->name);
        array->row_stride = polynomial_product(&array->row_stride, &row);
        array->rank++;
    }
    for (unsigned s = 0; s < splits->len; s++)
        if (!store_subscripts(reader, &g_array_index(splits, Split, s), levels))
            return false;
    return true;
}
