/* Mega-stream's innermost loop, which is the same in both layouts. Only r streams. */
#pragma once

#include "streaming.h"

/* Returns the sum of r, added in the original's order. Rows that are not aligned are stored as usual. */
static inline double mega_row(int n, double *r, const double *q, double *x, double *y, double *z, const double *a,
                              const double *b, const double *c)
{
    double total = 0.0;
    int i = 0;
    for (; is_aligned(r) && i + DOUBLES <= n; i += DOUBLES) {
        const Doubles xs = load_doubles(x + i), ys = load_doubles(y + i), zs = load_doubles(z + i);
        const Doubles rs =
            load_doubles(q + i) + load_doubles(a + i) * xs + load_doubles(b + i) * ys + load_doubles(c + i) * zs;
        stream_doubles(r + i, rs);
        store_doubles(x + i, 0.2 * rs - xs);
        store_doubles(y + i, 0.2 * rs - ys);
        store_doubles(z + i, 0.2 * rs - zs);
        for (int lane = 0; lane < DOUBLES; lane++)
            total += rs[lane];
    }
    for (; i < n; i++) {
        const double value = q[i] + a[i] * x[i] + b[i] * y[i] + c[i] * z[i];
        r[i] = value;
        x[i] = 0.2 * value - x[i];
        y[i] = 0.2 * value - y[i];
        z[i] = 0.2 * value - z[i];
        total += value;
    }
    return total;
}
