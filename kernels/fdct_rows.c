/* The second loop of the forward DCT transforms each row of T: O += T C'. Run it with --init basis. */
#include "dct_basis.h"

void basis(int nj, int nk, double C[nj][nk])
{
    fill_dct_basis(nj, nk, C);
}

void fdct_rows(int ni, int nj, int nk, const double T[ni][nk], const double C[nj][nk], double O[ni][nj])
{
    for (int i = 0; i < ni; i++)
        for (int j = 0; j < nj; j++)
            for (int k = 0; k < nk; k++)
                O[i][j] += T[i][k] * C[j][k];
}
