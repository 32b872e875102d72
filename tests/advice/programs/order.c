/* A matrix is summed down its columns. */
#include <stdio.h>

enum { ROWS = 900, COLUMNS = 300 };

double grid[ROWS][COLUMNS];

int main(void)
{
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            grid[i][j] = (i + j) % 7;
    double sum = 0;
#ifdef CURED
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
#else
    for (int j = 0; j < COLUMNS; j++)
        for (int i = 0; i < ROWS; i++)
#endif
            sum += grid[i][j];
    printf("%g\n", sum);
    return 0;
}
