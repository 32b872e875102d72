/* The lower triangle of the weighted sums of products of `features` measurements about a centre. */
void scatter_matrix(int samples, int features, const double X[samples][features], const double weight[samples],
                    const double centre[features], double S[features][features])
{
    for (int a = 0; a < features; a++)
        for (int b = 0; b <= a; b++) {
            S[a][b] = 0;
            for (int s = 0; s < samples; s++)
                S[a][b] += weight[s] * (X[s][a] - centre[a]) * (X[s][b] - centre[b]);
        }
}
