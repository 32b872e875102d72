#pragma once

#include <math.h>

/* The orthonormal DCT-II basis: one row for each frequency, one column for each sample. */
static inline void fill_dct_basis(int frequencies, int samples, double C[frequencies][samples])
{
    const double pi = acos(-1.0);
    for (int f = 0; f < frequencies; f++)
        for (int s = 0; s < samples; s++)
            C[f][s] = sqrt((f == 0 ? 1.0 : 2.0) / samples) * cos(pi * (s + 0.5) * f / samples);
}
