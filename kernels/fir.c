/* A finite impulse response filter with coefficients h. */
void fir(int n, int taps, const double h[taps], const double x[n + taps - 1], double y[n])
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < taps; j++)
            y[i] += h[j] * x[i + j];
}
