#include <stddef.h>

#define AT(row, column) a[(row) * n + (column)]

/* Crout's factorisation in place, without pivoting: A = L U, where U has ones on its diagonal. */
void crout(size_t n, double *a)
{
    for (size_t step = 0; step < n; step++) {
        for (size_t row = step; row < n; row++)
            for (size_t k = 0; k < step; k++)
                AT(row, step) -= AT(row, k) * AT(k, step);
        for (size_t column = step + 1; column < n; column++) {
            for (size_t k = 0; k < step; k++)
                AT(step, column) -= AT(step, k) * AT(k, column);
            AT(step, column) /= AT(step, step);
        }
    }
}
