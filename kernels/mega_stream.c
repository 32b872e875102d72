/* One sweep of mega-stream: two large arrays stream past three medium and three small ones that are reused. */
void mega_stream(int ni, int nj, int nk, int nl, int nm, double r[nm][nl][nk][nj][ni],
                 const double q[nm][nl][nk][nj][ni], double x[nm][nk][nj][ni], double y[nm][nl][nj][ni],
                 double z[nm][nl][nk][ni], const double a[ni], const double b[ni], const double c[ni],
                 double sum[nm][nl][nk][nj])
{
    for (int m = 0; m < nm; m++)
        for (int l = 0; l < nl; l++)
            for (int k = 0; k < nk; k++)
                for (int j = 0; j < nj; j++) {
                    double total = 0.0;
                    for (int i = 0; i < ni; i++) {
                        r[m][l][k][j][i] =
                            q[m][l][k][j][i] + a[i] * x[m][k][j][i] + b[i] * y[m][l][j][i] + c[i] * z[m][l][k][i];
                        x[m][k][j][i] = 0.2 * r[m][l][k][j][i] - x[m][k][j][i];
                        y[m][l][j][i] = 0.2 * r[m][l][k][j][i] - y[m][l][j][i];
                        z[m][l][k][i] = 0.2 * r[m][l][k][j][i] - z[m][l][k][i];
                        total += r[m][l][k][j][i];
                    }
                    sum[m][l][k][j] += total;
                }
}
