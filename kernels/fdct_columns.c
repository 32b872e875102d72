/* The first loop of the forward DCT transforms each column of the block B: T += C B. Run it with --init basis. */
#include "dct_basis.h"

void basis(int ni, int nk, double C[ni][nk])
{
    fill_dct_basis(ni, nk, C);
}

void fdct_columns(int ni, int nj, int nk, const double C[ni][nk], const double B[nk][nj], double T[ni][nj])
{
    for (int i = 0; i < ni; i++)
        for (int j = 0; j < nj; j++)
            for (int k = 0; k < nk; k++)
                T[i][j] += C[i][k] * B[k][j];
}
