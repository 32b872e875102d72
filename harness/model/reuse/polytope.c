#include "model/reuse/polytope.h"

#include <stdlib.h>
#include <string.h>

/* Values that a search tries in the holes between integer points. */
enum { MAX_TRIES = 200 };

Linear linear_fix(const Linear *linear, const Point *point, unsigned end)
{
    Linear fixed = *linear;
    for (unsigned v = 0; v < end; v++)
        if (fixed.weights[v] != 0 && point->at[v]) {
            fixed.constant = quantity_add(fixed.constant, (double)fixed.weights[v], point->at[v]);
            fixed.weights[v] = 0;
        }
    return fixed;
}

void polytope_add(Polytope *polytope, Linear row)
{
    long divisor = 0;
    for (int v = 0; v < VARIABLES; v++)
        if (row.weights[v] != 0) {
            divisor = common_divisor(divisor, row.weights[v]);
            row.last = v;
        }
    if (divisor == 0) {
        polytope->is_empty |= quantity_value(row.constant) < -0.5;
        return;
    }
    for (int v = 0; divisor > 1 && v <= row.last; v++)
        row.weights[v] /= divisor;
    row.constant = quantity_floor(quantity_scale(row.constant, 1 / (double)divisor));
    for (unsigned r = 0; r < polytope->count; r++) {
        Linear *known = &polytope->rows[r];
        if (known->last == row.last && memcmp(known->weights, row.weights, sizeof row.weights) == 0) {
            known->constant = quantity_least(known->constant, row.constant);
            return;
        }
    }
    if (polytope->count < MAX_ROWS)
        polytope->rows[polytope->count++] = row;
}

void polytope_add_equality(Polytope *polytope, const Linear *zero)
{
    Linear opposite = {.constant = quantity_scale(zero->constant, -1)};
    for (unsigned v = 0; v < VARIABLES; v++)
        opposite.weights[v] = -zero->weights[v];
    polytope_add(polytope, *zero);
    polytope_add(polytope, opposite);
}

void polytope_equate(Polytope *polytope, unsigned variable, Linear value)
{
    value.weights[variable] = -1;
    polytope_add_equality(polytope, &value);
}

void polytope_bound(Polytope *polytope, unsigned variable, const Quantity *after, const Quantity *before)
{
    for (long sign = -1; sign <= 1; sign += 2) {
        const Quantity *limit = sign > 0 ? after : before;
        if (!limit)
            continue;
        Linear row = {.constant = quantity_shift(quantity_scale(limit, (double)-sign), -1)};
        row.weights[variable] = sign;
        polytope_add(polytope, row);
    }
}

/* What a lower and an upper bound on their last variable say about the others. */
static void combine(Polytope *polytope, const Linear *lower, const Linear *upper)
{
    const long up = lower->weights[lower->last];
    const long down = -upper->weights[lower->last];
    Linear row = {0};
    for (int v = 0; v < lower->last; v++) {
        const double weight = (double)down * (double)lower->weights[v] + (double)up * (double)upper->weights[v];
        if (weight > 1e15 || weight < -1e15)
            return;
        row.weights[v] = (long)weight;
    }
    row.constant = quantity_add(quantity_scale(lower->constant, (double)down), (double)up, upper->constant);
    polytope_add(polytope, row);
}

void polytope_order(Polytope *polytope)
{
    const Linear *rows = polytope->rows;
    for (int v = VARIABLES - 1; v >= 0 && !polytope->is_empty; v--)
        for (unsigned lower = 0; lower < polytope->count; lower++)
            for (unsigned upper = 0; rows[lower].last == v && rows[lower].weights[v] > 0 && upper < polytope->count;
                 upper++)
                if (rows[upper].last == v && rows[upper].weights[v] < 0)
                    combine(polytope, &rows[lower], &rows[upper]);
}

bool polytope_range(const Polytope *polytope, unsigned variable, const Point *point, const Quantity **low,
                    const Quantity **high)
{
    /* Both are kept as upper bounds: on the variable, and on its negative. */
    const Quantity *limits[2] = {NULL, NULL};
    for (unsigned r = 0; r < polytope->count; r++) {
        const Linear *row = &polytope->rows[r];
        if (row->last != (int)variable)
            continue;
        const long weight = row->weights[variable];
        const Quantity *limit =
            quantity_floor(quantity_scale(linear_fix(row, point, variable).constant, 1 / (double)labs(weight)));
        limits[weight > 0] = limits[weight > 0] ? quantity_least(limits[weight > 0], limit) : limit;
    }
    *low = limits[1] ? quantity_scale(limits[1], -1) : NULL;
    *high = limits[0];
    return *low && *high && quantity_excess(*high, *low) > -0.5;
}

static bool find_from(const Polytope *polytope, unsigned variable, unsigned end, const double *shares, Point *point,
                      unsigned *tries)
{
    const Quantity *low = NULL;
    const Quantity *high = NULL;
    if (variable == end)
        return true;
    if (!polytope_range(polytope, variable, point, &low, &high) && (*tries < MAX_TRIES || !low || !high))
        return false;
    const Quantity *value =
        shares ? quantity_floor(quantity_add(low, shares[variable], quantity_add(high, -1, low))) : low;
    do {
        point->at[variable] = value;
        if (find_from(polytope, variable + 1, end, shares, point, tries))
            return true;
        value = quantity_shift(value, 1);
    } while ((*tries)++ < MAX_TRIES && quantity_excess(high, value) > -0.5);
    return *tries > MAX_TRIES && *tries < 2 * MAX_TRIES && find_from(polytope, variable + 1, end, shares, point, tries);
}

bool polytope_find(const Polytope *polytope, unsigned first, unsigned end, const double *shares, Point *point)
{
    unsigned tries = 0;
    return !polytope->is_empty && find_from(polytope, first, end, shares, point, &tries);
}
