/* C = L B, where L is lower triangular. */
void lower_product(int n, int m, const double L[n][n], const double B[n][m], double C[n][m])
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            double sum = 0;
            for (int k = 0; k <= i; k++)
                sum += L[i][k] * B[k][j];
            C[i][j] = sum;
        }
}
