/* Solves U X = B in place for m right-hand sides, where U is upper triangular. */
void back_substitute(int n, int m, const double U[n][n], double B[n][m])
{
    for (int side = 0; side < m; side++)
        for (int i = n - 1; i >= 0; i--) {
            for (int k = n - 1; k > i; k--)
                B[i][side] -= U[i][k] * B[k][side];
            B[i][side] /= U[i][i];
        }
}
