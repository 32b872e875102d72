/* Matrix-vector multiply: y += A x. */
void mvm(int n, const double A[n][n], const double x[n], double y[n])
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            y[i] += A[i][j] * x[j];
}
