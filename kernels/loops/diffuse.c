/* Explicit diffusion on a plate whose edges keep their values. Each step goes through `next` and back. */
void diffuse(int steps, int n, double rate, double u[n][n], double next[n][n])
{
    for (int t = 0; t < steps; t++) {
        for (int y = 1; y < n - 1; y++)
            for (int x = 1; x < n - 1; x++)
                next[y][x] = u[y][x] + rate * (u[y - 1][x] + u[y + 1][x] + u[y][x - 1] + u[y][x + 1] - 4 * u[y][x]);
        for (int y = 1; y < n - 1; y++)
            for (int x = 1; x < n - 1; x++)
                u[y][x] = next[y][x];
    }
}
