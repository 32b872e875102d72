#include "mega_row.h"

void mega_stream_blocked(int ng, int nj, int nk, int nl, int nm, double r[nm][ng][nl][nk][nj][8],
                         const double q[nm][ng][nl][nk][nj][8], double x[nm][ng][nk][nj][8],
                         double y[nm][ng][nl][nj][8], double z[nm][ng][nl][nk][8], const double a[ng][8],
                         const double b[ng][8], const double c[ng][8], double sum[nm][nl][nk][nj])
{
    for (int m = 0; m < nm; m++)
        for (int g = 0; g < ng; g++)
            for (int l = 0; l < nl; l++)
                for (int k = 0; k < nk; k++)
                    for (int j = 0; j < nj; j++)
                        sum[m][l][k][j] += mega_row(8, r[m][g][l][k][j], q[m][g][l][k][j], x[m][g][k][j], y[m][g][l][j],
                                                    z[m][g][l][k], a[g], b[g], c[g]);
    fence_streams();
}
