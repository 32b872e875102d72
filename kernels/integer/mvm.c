/* Integer matrix-vector multiply: y = A x. */
void mvm(int n, const int A[n][n], const int x[n], int y[n])
{
    for (int i = 0; i < n; i++) {
        int sum = 0;
        for (int j = 0; j < n; j++)
            sum += A[i][j] * x[j];
        y[i] = sum;
    }
}
