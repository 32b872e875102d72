#include <math.h>

/* The Euclidean distance from each point to each centre. */
void distances(int points, int centres, int size, const float P[points][size], const float C[centres][size],
               float D[points][centres])
{
    for (int p = 0; p < points; p++)
        for (int c = 0; c < centres; c++) {
            float squares = 0;
            for (int d = 0; d < size; d++) {
                const float gap = P[p][d] - C[c][d];
                squares += gap * gap;
            }
            D[p][c] = sqrtf(squares);
        }
}
