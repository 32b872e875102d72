/* The gradient of a least-squares problem: r = A x - b, and then g += A^T r. */
void normal_step(int m, int n, const double A[m][n], const double x[n], const double b[m], double r[m], double g[n])
{
    for (int i = 0; i < m; i++) {
        r[i] = -b[i];
        for (int j = 0; j < n; j++)
            r[i] += A[i][j] * x[j];
    }
    for (int j = 0; j < n; j++)
        for (int i = 0; i < m; i++)
            g[j] += A[i][j] * r[i];
}
