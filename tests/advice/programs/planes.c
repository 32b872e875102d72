/* The loop that moves along the lines is the outermost of three. */
#include <stdio.h>

enum { SIZE = 70 };

double cube[SIZE][SIZE][SIZE];

int main(int argc, char **argv)
{
    (void)argv;
    cube[argc][argc][argc] = 1;
    double sum = 0;
    for (int outer = 0; outer < SIZE; outer++)
        for (int j = 0; j < SIZE; j++)
            for (int inner = 0; inner < SIZE; inner++)
#ifdef CURED
                sum += cube[outer][j][inner];
#else
                sum += cube[inner][j][outer];
#endif
    printf("%g\n", sum);
    return 0;
}
