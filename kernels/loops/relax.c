/* Successive over-relaxation of Poisson's equation, in place. */
void relax(int sweeps, int n, double omega, const double source[n][n], double u[n][n])
{
    for (int sweep = 0; sweep < sweeps; sweep++)
        for (int y = 1; y < n - 1; y++)
            for (int x = 1; x < n - 1; x++) {
                const double mean = 0.25 * (u[y - 1][x] + u[y + 1][x] + u[y][x - 1] + u[y][x + 1] + source[y][x]);
                u[y][x] += omega * (mean - u[y][x]);
            }
}
