/* The fixed-point forward DCT of each 8 by 8 block of a picture that is `rows` by `columns` blocks. */
static const short BASIS[8][8] = {
    {1448, 1448, 1448, 1448, 1448, 1448, 1448, 1448},     {2009, 1703, 1138, 400, -400, -1138, -1703, -2009},
    {1892, 784, -784, -1892, -1892, -784, 784, 1892},     {1703, -400, -2009, -1138, 1138, 2009, 400, -1703},
    {1448, -1448, -1448, 1448, 1448, -1448, -1448, 1448}, {1138, -2009, 400, 1703, -1703, -400, 2009, -1138},
    {784, -1892, 1892, -784, -784, 1892, -1892, 784},     {400, -1138, 1703, -2009, 2009, -1703, 1138, -400},
};

void fdct(int rows, int columns, const unsigned char picture[8 * rows][8 * columns],
          short coefficients[rows][columns][8][8])
{
    int half[8][8];
    for (int r = 0; r < rows; r++)
        for (int c = 0; c < columns; c++) {
            for (int y = 0; y < 8; y++)
                for (int u = 0; u < 8; u++) {
                    int sum = 256;
                    for (int x = 0; x < 8; x++)
                        sum += BASIS[u][x] * picture[8 * r + y][8 * c + x];
                    half[y][u] = sum >> 9;
                }
            for (int v = 0; v < 8; v++)
                for (int u = 0; u < 8; u++) {
                    int sum = 16384;
                    for (int y = 0; y < 8; y++)
                        sum += BASIS[v][y] * half[y][u];
                    coefficients[r][c][v][u] = (short)(sum >> 15);
                }
        }
}
