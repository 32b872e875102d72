enum { TAPS = 3 };

/* A neural network's convolution over several channels, with a bias and a rectifier. */
void convolution_layer(int outputs, int inputs, int n, const float weight[outputs][inputs][TAPS][TAPS],
                       const float bias[outputs], const float in[inputs][n + TAPS - 1][n + TAPS - 1],
                       float out[outputs][n][n])
{
    for (int o = 0; o < outputs; o++)
        for (int y = 0; y < n; y++)
            for (int x = 0; x < n; x++) {
                out[o][y][x] = bias[o];
                for (int c = 0; c < inputs; c++)
                    for (int v = 0; v < TAPS; v++)
                        for (int u = 0; u < TAPS; u++)
                            out[o][y][x] += weight[o][c][v][u] * in[c][y + v][x + u];
                out[o][y][x] = out[o][y][x] > 0 ? out[o][y][x] : 0;
            }
}
