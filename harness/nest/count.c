#include "nest/count.h"

#include "nest/affine.h"

#include <isl/ilp.h>
#include <isl/polynomial.h>
#include <math.h>
#include <string.h>

/* The most points that are worth enumerating. */
static const double max_enumerated = 1e5;

/* The sum of `weight` over a set's first `dimensions`, on which alone the weight and the set depend. */
typedef struct {
    isl_qpolynomial *weight;
    unsigned dimensions;
    double total;
} Sum;

static double sum_over(isl_set *set, isl_qpolynomial *weight, unsigned dimensions);

static isl_qpolynomial *plus(isl_qpolynomial *polynomial, long number)
{
    isl_val *value = isl_val_int_from_si(isl_qpolynomial_get_ctx(polynomial), number);
    return isl_qpolynomial_add(isl_qpolynomial_copy(polynomial),
                               isl_qpolynomial_val_on_domain(isl_qpolynomial_get_domain_space(polynomial), value));
}

/* Newton's formula: the sum of w(x) over `length` values from `low` is that of C(length, k + 1) times the k-th
 * difference of w at low. Each dimension summed so far has added one to w's degree. */
static isl_qpolynomial *sum_last(const Sum *sum, isl_qpolynomial *low, isl_qpolynomial *length)
{
    const unsigned degree = (unsigned)isl_qpolynomial_dim(low, isl_dim_in) - sum->dimensions;
    isl_qpolynomial *differences[MAX_DEPTH + 1] = {0};
    for (unsigned k = 0; k <= degree; k++) {
        isl_qpolynomial *at = plus(low, k);
        differences[k] =
            isl_qpolynomial_substitute(isl_qpolynomial_copy(sum->weight), isl_dim_in, sum->dimensions - 1, 1, &at);
        isl_qpolynomial_free(at);
    }
    isl_qpolynomial *total = isl_qpolynomial_zero_on_domain(isl_qpolynomial_get_domain_space(low));
    isl_qpolynomial *binomial = isl_qpolynomial_one_on_domain(isl_qpolynomial_get_domain_space(low));
    for (unsigned k = 0; k <= degree; k++) {
        binomial = isl_qpolynomial_scale_down_val(isl_qpolynomial_mul(binomial, plus(length, -(long)k)),
                                                  isl_val_int_from_ui(isl_qpolynomial_get_ctx(low), k + 1));
        for (unsigned later = degree; later > k; later--)
            differences[later] = isl_qpolynomial_sub(differences[later], isl_qpolynomial_copy(differences[later - 1]));
        total = isl_qpolynomial_add(total, isl_qpolynomial_mul(differences[k], isl_qpolynomial_copy(binomial)));
    }
    isl_qpolynomial_free(binomial);
    return total;
}

static isl_stat sum_piece(isl_set *outer, isl_multi_aff *ends, void *data)
{
    Sum *sum = data;
    const unsigned summed = (unsigned)isl_qpolynomial_dim(sum->weight, isl_dim_in) - sum->dimensions + 1;
    ends = isl_multi_aff_add_dims(ends, isl_dim_in, summed);
    if (isl_multi_aff_involves_locals(ends)) {
        sum->total = NAN;
    } else {
        isl_qpolynomial *low = isl_qpolynomial_from_aff(isl_multi_aff_get_at(ends, 0));
        isl_qpolynomial *length = isl_qpolynomial_from_aff(
            isl_aff_add_constant_si(isl_aff_sub(isl_multi_aff_get_at(ends, 1), isl_multi_aff_get_at(ends, 0)), 1));
        sum->total += sum_over(isl_set_copy(outer), sum_last(sum, low, length), sum->dimensions - 1);
        isl_qpolynomial_free(low);
        isl_qpolynomial_free(length);
    }
    isl_set_free(outer);
    isl_multi_aff_free(ends);
    return isl_stat_ok;
}

static isl_stat sum_convex(isl_basic_set *convex, void *data)
{
    Sum *sum = data;
    g_autoptr(isl_set) set = isl_set_from_basic_set(convex);
    if (isl_set_involves_locals(set)) {
        sum->total = NAN;
        return isl_stat_ok;
    }
    isl_map *rows =
        isl_map_move_dims(isl_map_from_range(isl_set_copy(set)), isl_dim_in, 0, isl_dim_out, 0, sum->dimensions - 1);
    isl_pw_multi_aff *low = isl_map_lexmin_pw_multi_aff(isl_map_copy(rows));
    isl_pw_multi_aff *ends = isl_pw_multi_aff_flat_range_product(low, isl_map_lexmax_pw_multi_aff(rows));
    isl_pw_multi_aff_foreach_piece(ends, sum_piece, sum);
    isl_pw_multi_aff_free(ends);
    return isl_stat_ok;
}

/* Takes the set, which has `dimensions`, and the weight. */
static double sum_over(isl_set *set, isl_qpolynomial *weight, unsigned dimensions)
{
    Sum sum = {weight, dimensions, 0};
    g_autoptr(isl_set) disjoint = isl_set_make_disjoint(isl_set_compute_divs(set));
    if (dimensions > 0) {
        isl_set_foreach_basic_set(disjoint, sum_convex, &sum);
    } else if (!isl_set_is_empty(disjoint)) {
        g_autoptr(isl_val) value = isl_qpolynomial_get_constant_val(weight);
        sum.total = isl_val_get_d(value);
    }
    isl_qpolynomial_free(weight);
    return sum.total;
}

static double enumerate(isl_set *set)
{
    double points = 1;
    for (int d = 0; d < isl_set_dim(set, isl_dim_set); d++) {
        g_autoptr(isl_val) span =
            isl_val_sub(isl_set_dim_max_val(isl_set_copy(set), d), isl_set_dim_min_val(isl_set_copy(set), d));
        points *= isl_val_get_d(span) + 1;
    }
    if (points > max_enumerated)
        return NAN;
    g_autoptr(isl_val) count = isl_set_count_val(set);
    return isl_val_get_d(count);
}

double count_points(isl_set *set)
{
    if (!isl_set_is_bounded(set))
        return NAN;
    const double count = sum_over(isl_set_copy(set), isl_qpolynomial_one_on_domain(isl_set_get_space(set)),
                                  (unsigned)isl_set_dim(set, isl_dim_set));
    return isnan(count) ? enumerate(set) : count;
}

/* A bit for each of the statement's loops whose counter is in one of the polynomials. */
static unsigned loops_in(const Statement *statement, const Polynomial *polynomials, unsigned count)
{
    unsigned loops = 0;
    for (unsigned d = 0; d < statement->depth; d++)
        for (unsigned p = 0; p < count; p++)
            loops |= (unsigned)polynomial_uses(&polynomials[p], statement->loops[d]->counter) << d;
    return loops;
}

typedef struct {
    const Statement *statement;
    GArray *shared; /* for each operation, the loops along which several results use its one value */
} Operations;

/* Returns the loops along which the expression may change. */
static unsigned list_operations(const Operations *self, const Expression *expression)
{
    if (!expression)
        return 0;
    const Access *access = expression->access, *target = self->statement->target;
    if (expression->kind == EXPRESSION_READ)
        return access->array->is_written ? ~0U : loops_in(self->statement, access->subscripts, access->array->rank);
    if (expression->kind == EXPRESSION_INDEX)
        return loops_in(self->statement, expression->index, 1);
    unsigned loops = 0;
    for (unsigned o = 0; o < expression->count; o++)
        loops |= list_operations(self, expression->operands[o]);
    const bool computes = expression->kind == EXPRESSION_CALL ||
                          (expression->kind == EXPRESSION_BINARY && strchr("+-*/", expression->text[0]));
    if (computes && value_type_is_floating(expression->type)) {
        const unsigned shared = loops_in(self->statement, target->subscripts, target->array->rank) & ~loops;
        g_array_append_val(self->shared, shared);
    }
    return loops;
}

static double count_without(isl_set *points, unsigned loops)
{
    g_autoptr(isl_set) rest = isl_set_copy(points);
    for (unsigned d = MAX_DEPTH; d-- > 0;)
        if (loops >> d & 1)
            rest = isl_set_project_out(rest, isl_dim_set, d, 1);
    return count_points(rest);
}

double count_operations(const Statement *statement, isl_set *sizes)
{
    g_autoptr(GArray) shared = g_array_new(FALSE, FALSE, sizeof(unsigned));
    const Operations self = {statement, shared};
    list_operations(&self, statement->value);
    list_operations(&self, statement->condition);
    if (shared->len == 0)
        return 0;
    g_autoptr(isl_set) points =
        isl_set_project_out_all_params(isl_set_intersect_params(isl_set_copy(statement->domain), isl_set_copy(sizes)));
    const double all = count_points(points);
    double operations = 0;
    for (unsigned o = 0; o < shared->len; o++) {
        const unsigned loops = g_array_index(shared, unsigned, o);
        /* fmin passes over a projection that cannot be counted. */
        operations += loops && !isnan(all) ? fmin(all, count_without(points, loops)) : all;
    }
    return operations;
}
