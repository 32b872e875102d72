/* An exponential moving average along each row of an image, and then down each column. */
void smooth(int height, int width, float keep, float image[height][width])
{
    for (int y = 0; y < height; y++)
        for (int x = 1; x < width; x++)
            image[y][x] += keep * (image[y][x - 1] - image[y][x]);
    for (int x = 0; x < width; x++)
        for (int y = 1; y < height; y++)
            image[y][x] += keep * (image[y - 1][x] - image[y][x]);
}
