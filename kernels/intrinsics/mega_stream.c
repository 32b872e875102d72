#include "mega_row.h"

void mega_stream(int ni, int nj, int nk, int nl, int nm, double r[nm][nl][nk][nj][ni],
                 const double q[nm][nl][nk][nj][ni], double x[nm][nk][nj][ni], double y[nm][nl][nj][ni],
                 double z[nm][nl][nk][ni], const double a[ni], const double b[ni], const double c[ni],
                 double sum[nm][nl][nk][nj])
{
    for (int m = 0; m < nm; m++)
        for (int l = 0; l < nl; l++)
            for (int k = 0; k < nk; k++)
                for (int j = 0; j < nj; j++)
                    sum[m][l][k][j] +=
                        mega_row(ni, r[m][l][k][j], q[m][l][k][j], x[m][k][j], y[m][l][j], z[m][l][k], a, b, c);
    fence_streams();
}
