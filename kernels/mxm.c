/* Matrix multiply: C += A B. */
void mxm(int ni, int nj, int nk, const double A[ni][nk], const double B[nk][nj], double C[ni][nj])
{
    for (int i = 0; i < ni; i++)
        for (int j = 0; j < nj; j++)
            for (int k = 0; k < nk; k++)
                C[i][j] += A[i][k] * B[k][j];
}
