/* Nests unlike the search paper's, on which bench_hit_rate.c tries the cache models. */

void syrk(int n, const double A[n][n], double C[n][n])
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++)
            for (int k = 0; k < n; k++)
                C[i][j] += A[i][k] * A[j][k];
}

void triangular_product(int n, const double L[n][n], const double U[n][n], double C[n][n])
{
    for (int i = 0; i < n; i++)
        for (int k = 0; k <= i; k++)
            for (int j = k; j < n; j++)
                C[i][j] += L[i][k] * U[k][j];
}

void jacobi(int steps, int n, double A[n][n], double B[n][n])
{
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                B[i][j] = 0.2 * (A[i][j] + A[i][j - 1] + A[i][j + 1] + A[i + 1][j] + A[i - 1][j]);
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                A[i][j] = B[i][j];
    }
}

void heat(int n, const double A[n][n][n], double B[n][n][n])
{
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            for (int k = 1; k < n - 1; k++)
                B[i][j][k] = A[i - 1][j][k] + A[i + 1][j][k] + A[i][j - 1][k] + A[i][j + 1][k] + A[i][j][k - 1] +
                             A[i][j][k + 1] - 6 * A[i][j][k];
}

void complex_product(int n, const float Ar[n][n], const float Ai[n][n], const float Br[n][n], const float Bi[n][n],
                     float Cr[n][n], float Ci[n][n])
{
    for (int i = 0; i < n; i++)
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++) {
                Cr[i][j] += Ar[i][k] * Br[k][j] - Ai[i][k] * Bi[k][j];
                Ci[i][j] += Ar[i][k] * Bi[k][j] + Ai[i][k] * Br[k][j];
            }
}

void bicg(int n, const double A[n][n], const double p[n], const double r[n], double q[n], double s[n])
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            s[j] += r[i] * A[i][j];
            q[i] += A[i][j] * p[j];
        }
}

void transpose(int n, const double A[n][n], double B[n][n])
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            B[i][j] = A[j][i];
}

void convolve(int n, int taps, const float in[n + taps][n + taps], const float w[taps][taps], float out[n][n])
{
    for (int p = 0; p < taps; p++)
        for (int q = 0; q < taps; q++)
            for (int i = 0; i < n; i++)
                for (int j = 0; j < n; j++)
                    out[i][j] += w[p][q] * in[i + p][j + q];
}

void covariance(int n, const double X[n][n], double C[n][n])
{
    for (int i = 0; i < n; i++)
        for (int j = i; j < n; j++)
            for (int k = 0; k < n; k++)
                C[i][j] += X[k][i] * X[k][j];
}

void syr2k(int n, const double A[n][n], const double B[n][n], double C[n][n])
{
    for (int i = 0; i < n; i++)
        for (int k = 0; k < n; k++)
            for (int j = 0; j <= i; j++)
                C[i][j] += A[j][k] * B[i][k] + B[j][k] * A[i][k];
}

void eliminate(int n, double A[n][n])
{
    for (int k = 0; k < n; k++)
        for (int i = k + 1; i < n; i++)
            for (int j = k + 1; j < n; j++)
                A[i][j] -= A[i][k] * A[k][j];
}

void sobel(int n, const short *in, int *across, int *down)
{
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++) {
            across[i * n + j] = in[(i - 1) * n + j + 1] + 2 * in[i * n + j + 1] + in[(i + 1) * n + j + 1] -
                                in[(i - 1) * n + j - 1] - 2 * in[i * n + j - 1] - in[(i + 1) * n + j - 1];
            down[i * n + j] = in[(i + 1) * n + j - 1] + 2 * in[(i + 1) * n + j] + in[(i + 1) * n + j + 1] -
                              in[(i - 1) * n + j - 1] - 2 * in[(i - 1) * n + j] - in[(i - 1) * n + j + 1];
        }
}

void wave(int n, const double H[n][n], double Ex[n][n], double Ey[n][n])
{
    for (int i = 1; i < n; i++)
        for (int j = 1; j < n; j++) {
            Ex[i][j] -= 0.5 * (H[i][j] - H[i][j - 1]);
            Ey[i][j] -= 0.5 * (H[i][j] - H[i - 1][j]);
        }
}

void contract(int n, const double T[n][n][n], const double B[n][n], const double C[n][n], double A[n][n])
{
    for (int i = 0; i < n; i++)
        for (int k = 0; k < n; k++)
            for (int l = 0; l < n; l++)
                for (int j = 0; j < n; j++)
                    A[i][j] += T[i][k][l] * B[k][j] * C[l][j];
}

/* The rest are held out: nothing in the models was chosen by them. */

void upper_product(int n, const double U[n][n], const double B[n][n], double C[n][n])
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = i; k < n; k++)
                C[i][j] += U[i][k] * B[k][j];
}

void symmetric_mvm(int n, const double A[n][n], const double x[n], double y[n], double z[n])
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < i; j++) {
            y[i] += A[i][j] * x[j];
            z[j] += A[i][j] * x[i];
        }
}

void wide_star(int n, const float A[n][n], float B[n][n])
{
    for (int i = 2; i < n - 2; i++)
        for (int j = 2; j < n - 2; j++)
            B[i][j] = 16 * (A[i - 1][j] + A[i + 1][j] + A[i][j - 1] + A[i][j + 1]) - A[i - 2][j] - A[i + 2][j] -
                      A[i][j - 2] - A[i][j + 2] - 60 * A[i][j];
}

void coarsen(int n, const double fine[2 * n][2 * n], double coarse[n][n])
{
    for (long i = 0; i < n; i++)
        for (long j = 0; j < n; j++)
            coarse[i][j] =
                fine[2 * i][2 * j] + fine[2 * i][2 * j + 1] + fine[2 * i + 1][2 * j] + fine[2 * i + 1][2 * j + 1];
}

void two_products(int n, const double A[n][n], const double B[n][n], double C[n][n], double D[n][n])
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++) {
                C[i][j] += A[i][k] * B[k][j];
                D[i][j] += B[i][k] * A[k][j];
            }
}
