/* Eigenvalues of symmetric matrices by Jacobi's rotations: a program small enough for any instruction cache. Odd inputs
 * are many small dense matrices, and even ones fewer, larger and banded. */
#include "input.h"

#include <math.h>

enum { MOST_ORDER = 24, BAND = 3 };

typedef struct {
    int order;
    double at[MOST_ORDER][MOST_ORDER];
} Matrix;

static void fill(Matrix *matrix, Input *input)
{
    matrix->order = input->is_odd ? input_between(input, 6, 12) : input_between(input, 16, MOST_ORDER);
    if (input->is_shown)
        printf("matrix %d", matrix->order);
    for (int i = 0; i < matrix->order; i++) {
        for (int j = 0; j <= i; j++) {
            matrix->at[i][j] = matrix->at[j][i] = input->is_odd || i - j <= BAND ? input_between(input, -99, 99) : 0;
            if (input->is_shown)
                printf(" %g", matrix->at[i][j]);
        }
    }
}

static void turn(double *a, double *b, double cosine, double sine)
{
    const double first = *a;
    *a = cosine * first - sine * *b;
    *b = sine * first + cosine * *b;
}

/* Makes the element (p, q) zero. */
static void rotate(Matrix *matrix, int p, int q)
{
    const double theta = (matrix->at[q][q] - matrix->at[p][p]) / (2 * matrix->at[p][q]);
    const double tangent = copysign(1, theta) / (fabs(theta) + sqrt(theta * theta + 1));
    const double cosine = 1 / sqrt(tangent * tangent + 1), sine = tangent * cosine;
    for (int k = 0; k < matrix->order; k++)
        turn(&matrix->at[k][p], &matrix->at[k][q], cosine, sine);
    for (int k = 0; k < matrix->order; k++)
        turn(&matrix->at[p][k], &matrix->at[q][k], cosine, sine);
}

/* Whether there was anything left to do. */
static bool sweep(Matrix *matrix)
{
    bool has_rotated = false;
    for (int p = 0; p < matrix->order; p++) {
        for (int q = p + 1; q < matrix->order; q++) {
            if (fabs(matrix->at[p][q]) > 1e-9) {
                rotate(matrix, p, q);
                has_rotated = true;
            }
        }
    }
    return has_rotated;
}

static double largest_eigenvalue(Matrix *matrix)
{
    while (sweep(matrix))
        continue;
    double largest = matrix->at[0][0];
    for (int i = 1; i < matrix->order; i++)
        largest = fmax(largest, matrix->at[i][i]);
    return largest;
}

int main(int argc, char **argv)
{
    Input input = input_read(argc, argv);
    double total = 0;
    for (int count = 0; count < input.scale * (input.is_odd ? 160 : 24); count++) {
        static Matrix matrix;
        fill(&matrix, &input);
        const double largest = largest_eigenvalue(&matrix);
        if (input.is_shown)
            printf(" %.9f\n", largest);
        total += largest;
    }
    printf("total %.3f\n", total);
    return 0;
}
