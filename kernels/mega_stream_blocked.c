/* Mega-stream as Liu and Fan list it: the innermost dimension is cut into ng blocks of 8, a line each. */
void mega_stream_blocked(int ng, int nj, int nk, int nl, int nm, double r[nm][ng][nl][nk][nj][8],
                         const double q[nm][ng][nl][nk][nj][8], double x[nm][ng][nk][nj][8],
                         double y[nm][ng][nl][nj][8], double z[nm][ng][nl][nk][8], const double a[ng][8],
                         const double b[ng][8], const double c[ng][8], double sum[nm][nl][nk][nj])
{
    for (int m = 0; m < nm; m++)
        for (int g = 0; g < ng; g++)
            for (int l = 0; l < nl; l++)
                for (int k = 0; k < nk; k++)
                    for (int j = 0; j < nj; j++) {
                        double total = 0.0;
                        for (int v = 0; v < 8; v++) {
                            r[m][g][l][k][j][v] = q[m][g][l][k][j][v] + a[g][v] * x[m][g][k][j][v] +
                                                  b[g][v] * y[m][g][l][j][v] + c[g][v] * z[m][g][l][k][v];
                            x[m][g][k][j][v] = 0.2 * r[m][g][l][k][j][v] - x[m][g][k][j][v];
                            y[m][g][l][j][v] = 0.2 * r[m][g][l][k][j][v] - y[m][g][l][j][v];
                            z[m][g][l][k][v] = 0.2 * r[m][g][l][k][j][v] - z[m][g][l][k][v];
                            total += r[m][g][l][k][j][v];
                        }
                        sum[m][l][k][j] += total;
                    }
}
