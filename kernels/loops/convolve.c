/* Slides a square filter over an image, where it fits. */
void convolve(int height, int width, int size, const float filter[size][size],
              const float in[height + size - 1][width + size - 1], float out[height][width])
{
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            float sum = 0;
            for (int v = 0; v < size; v++)
                for (int u = 0; u < size; u++)
                    sum += filter[v][u] * in[y + v][x + u];
            out[y][x] = sum;
        }
}
