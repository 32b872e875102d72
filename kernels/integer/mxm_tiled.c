/* Integer matrix multiply in tiles of 64 by 64: C += A B. The sizes are multiples of 64. */
enum { TILE = 64 };

void mxm_tiled(int rows, int n, const int A[rows][n], const int B[n][n], int C[rows][n])
{
    for (int it = 0; it < rows / TILE; it++)
        for (int jt = 0; jt < n / TILE; jt++)
            for (int kt = 0; kt < n / TILE; kt++)
                for (int i = it * TILE; i < (it + 1) * TILE; i++)
                    for (int j = jt * TILE; j < (jt + 1) * TILE; j++) {
                        int sum = 0;
                        for (int k = kt * TILE; k < (kt + 1) * TILE; k++)
                            sum += A[i][k] * B[k][j];
                        C[i][j] += sum;
                    }
}
