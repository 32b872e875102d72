/* out = in^T, for flat arrays. */
void transpose(int rows, int columns, const float *in, float *out)
{
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            out[j * rows + i] = in[i * columns + j];
}
