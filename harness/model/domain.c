#include "model/domain.h"

#include "nest/affine.h"

#include <isl/constraint.h>
#include <isl/ilp.h>

/* Bounds that chase each other round an empty box would take as many rounds as the box is wide. */
enum { CLIP_ROUNDS = MAX_DEPTH };

/* Rows of coefficients: a constant, one for each counter, and one for each quotient. */
typedef struct {
    GArray *bounds;    /* rows without quotients that are at least 0 in the piece, and perhaps elsewhere */
    GArray *quotients; /* a row and then its divisor, each using only the quotients before it */
    GArray *tests;     /* rows that are at least 0 in the piece and nowhere else; only if there are quotients */
    unsigned quotient_count;
} Piece;

struct Domain {
    GArray *pieces; /* convex but for their quotients */
    unsigned counters;
};

static void append_number(GArray *rows, isl_val *taken, long sign)
{
    g_autoptr(isl_val) value = taken;
    const long number = sign * isl_val_get_num_si(value);
    g_array_append_val(rows, number);
}

/* Takes the function. */
static void append_row(GArray *rows, isl_aff *row, long sign)
{
    append_number(rows, isl_aff_get_constant_val(row), sign);
    for (int c = 0; c < isl_aff_dim(row, isl_dim_in); c++)
        append_number(rows, isl_aff_get_coefficient_val(row, isl_dim_in, c), sign);
    for (int q = 0; q < isl_aff_dim(row, isl_dim_div); q++)
        append_number(rows, isl_aff_get_coefficient_val(row, isl_dim_div, q), sign);
    isl_aff_free(row);
}

static isl_stat append_constraint(isl_constraint *constraint, void *rows)
{
    append_row(rows, isl_constraint_get_aff(constraint), 1);
    if (isl_constraint_is_equality(constraint) == isl_bool_true)
        append_row(rows, isl_constraint_get_aff(constraint), -1);
    isl_constraint_free(constraint);
    return isl_stat_ok;
}

static isl_stat add_piece(isl_basic_set *convex, void *pieces)
{
    const Piece piece = {g_array_new(false, false, sizeof(long)), g_array_new(false, false, sizeof(long)),
                         g_array_new(false, false, sizeof(long)), (unsigned)isl_basic_set_dim(convex, isl_dim_div)};
    for (int q = 0; q < (int)piece.quotient_count; q++) {
        isl_aff *fraction = isl_basic_set_get_div(convex, q);
        isl_val *divisor = isl_aff_get_denominator_val(fraction);
        append_row(piece.quotients, isl_aff_scale_val(fraction, isl_val_copy(divisor)), 1);
        append_number(piece.quotients, divisor, 1);
    }
    if (piece.quotient_count > 0)
        isl_basic_set_foreach_constraint(convex, append_constraint, piece.tests);
    convex = isl_basic_set_remove_divs(convex);
    isl_basic_set_foreach_constraint(convex, append_constraint, piece.bounds);
    isl_basic_set_free(convex);
    g_array_append_val(pieces, piece);
    return isl_stat_ok;
}

static void piece_clear(void *data)
{
    const Piece *piece = data;
    g_array_unref(piece->bounds);
    g_array_unref(piece->quotients);
    g_array_unref(piece->tests);
}

Domain *domain_new(isl_set *set)
{
    Domain *domain = g_new(Domain, 1);
    *domain = (Domain){g_array_new(false, false, sizeof(Piece)), (unsigned)isl_set_dim(set, isl_dim_set)};
    g_array_set_clear_func(domain->pieces, piece_clear);
    g_autoptr(isl_set) explicit = isl_set_compute_divs(isl_set_coalesce(isl_set_copy(set)));
    isl_set_foreach_basic_set(explicit, add_piece, domain->pieces);
    return domain;
}

void domain_free(Domain *domain)
{
    if (!domain)
        return;
    g_array_unref(domain->pieces);
    g_free(domain);
}

/* The row's greatest value in the box, or its least. */
static long extreme(const long *row, const Box *box, unsigned counters, bool is_greatest)
{
    long value = row[0];
    for (unsigned c = 0; c < counters; c++)
        value += row[1 + c] * ((row[1 + c] > 0) == is_greatest ? box->high[c] - 1 : box->low[c]);
    return value;
}

/* No counter can stray further from the row's best corner than the row has slack there. */
static bool clip_piece(const Piece *piece, unsigned counters, Box *box)
{
    bool has_shrunk = true;
    for (unsigned round = 0; has_shrunk && round < CLIP_ROUNDS; round++) {
        has_shrunk = false;
        for (unsigned at = 0; at < piece->bounds->len; at += 1 + counters) {
            const long *row = &g_array_index(piece->bounds, long, at);
            const long slack = extreme(row, box, counters, true);
            if (slack < 0)
                return false;
            for (unsigned c = 0; c < counters; c++) {
                const long factor = row[1 + c];
                if (ABS(factor) * (box->high[c] - 1 - box->low[c]) <= slack)
                    continue;
                if (factor > 0)
                    box->low[c] = box->high[c] - 1 - slack / factor;
                else
                    box->high[c] = box->low[c] + 1 + slack / -factor;
                has_shrunk = true;
            }
        }
    }
    return true;
}

static void box_join(Box *hull, const Box *box, unsigned counters)
{
    for (unsigned c = 0; c < counters; c++) {
        hull->low[c] = MIN(hull->low[c], box->low[c]);
        hull->high[c] = MAX(hull->high[c], box->high[c]);
    }
}

bool domain_clip(const Domain *domain, Box *box)
{
    const Box whole = *box;
    bool is_inhabited = false;
    for (unsigned p = 0; p < domain->pieces->len; p++) {
        Box part = whole;
        if (!clip_piece(&g_array_index(domain->pieces, Piece, p), domain->counters, &part))
            continue;
        if (is_inhabited)
            box_join(box, &part, domain->counters);
        else
            *box = part;
        is_inhabited = true;
    }
    return is_inhabited;
}

static long product(const long *row, const long *values, unsigned count)
{
    long sum = 0;
    for (unsigned v = 0; v < count; v++)
        sum += row[v] * values[v];
    return sum;
}

static bool passes_tests(const Piece *piece, unsigned counters, const Box *point)
{
    const unsigned width = 1 + counters + piece->quotient_count;
    long *values = g_newa(long, width);
    values[0] = 1;
    for (unsigned c = 0; c < counters; c++) {
        if (point->high[c] - point->low[c] > 1)
            return false;
        values[1 + c] = point->low[c];
    }
    for (unsigned q = 0; q < piece->quotient_count; q++) {
        const long *row = &g_array_index(piece->quotients, long, (size_t)q *(width + 1));
        const long dividend = product(row, values, 1 + counters + q);
        values[1 + counters + q] = dividend / row[width] - (dividend % row[width] < 0);
    }
    for (unsigned at = 0; at < piece->tests->len; at += width)
        if (product(&g_array_index(piece->tests, long, at), values, width) < 0)
            return false;
    return true;
}

static bool piece_covers(const Piece *piece, unsigned counters, const Box *box)
{
    if (piece->quotient_count > 0)
        return passes_tests(piece, counters, box);
    for (unsigned at = 0; at < piece->bounds->len; at += 1 + counters)
        if (extreme(&g_array_index(piece->bounds, long, at), box, counters, false) < 0)
            return false;
    return true;
}

bool domain_covers(const Domain *domain, const Box *box)
{
    for (unsigned p = 0; p < domain->pieces->len; p++)
        if (piece_covers(&g_array_index(domain->pieces, Piece, p), domain->counters, box))
            return true;
    return false;
}

bool domain_describe_part(const Domain *domain, const Box *box, GArray *description)
{
    for (unsigned p = 0; p < domain->pieces->len; p++) {
        const Piece *piece = &g_array_index(domain->pieces, Piece, p);
        if (piece->quotient_count > 0)
            return false;
        for (unsigned at = 0; at < piece->bounds->len; at += 1 + domain->counters) {
            const long least = extreme(&g_array_index(piece->bounds, long, at), box, domain->counters, false);
            g_array_append_vals(description, &(long){MIN(least, 0)}, 1);
        }
    }
    return true;
}

double box_volume(const Box *box, unsigned counters)
{
    double volume = 1;
    for (unsigned c = 0; c < counters; c++)
        volume *= (double)(box->high[c] - box->low[c]);
    return volume;
}

/* The points of a lattice in which each counter takes each of its strata once. */
double domain_volume(const Domain *domain, const Box *box)
{
    enum { POINTS = 89 };
    static const long multipliers[MAX_DEPTH] = {1, 55, 23, 37, 13, 67, 17, 48, 7, 71, 29, 41};
    Box clipped = *box, point;
    if (!domain_clip(domain, &clipped))
        return 0;
    if (domain_covers(domain, &clipped))
        return box_volume(&clipped, domain->counters);
    unsigned inside = 0;
    for (long p = 0; p < POINTS; p++) {
        for (unsigned c = 0; c < domain->counters; c++) {
            const long stratum = p * multipliers[c] % POINTS;
            point.low[c] = clipped.low[c] + (2 * stratum + 1) * (clipped.high[c] - clipped.low[c]) / (2L * POINTS);
            point.high[c] = point.low[c] + 1;
        }
        inside += domain_covers(domain, &point);
    }
    return box_volume(&clipped, domain->counters) * inside / (double)POINTS;
}

bool box_round(isl_set *set, Box *box)
{
    *box = (Box){0};
    if (isl_set_is_empty(set) == isl_bool_true)
        return true;
    for (int c = 0; c < isl_set_dim(set, isl_dim_set); c++) {
        g_autoptr(isl_val) least = isl_set_dim_min_val(isl_set_copy(set), c);
        g_autoptr(isl_val) greatest = isl_set_dim_max_val(isl_set_copy(set), c);
        if (isl_val_is_int(least) != isl_bool_true || isl_val_is_int(greatest) != isl_bool_true)
            return false;
        box->low[c] = isl_val_get_num_si(least);
        box->high[c] = isl_val_get_num_si(greatest) + 1;
    }
    return true;
}
