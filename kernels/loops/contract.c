/* A tensor contraction as in coupled-cluster theory: R[a][b][i][j] += T[a][c][i][k] V[c][b][k][j], over c and k. */
void contract(int v, int o, const double T[v][v][o][o], const double V[v][v][o][o], double R[v][v][o][o])
{
    for (int a = 0; a < v; a++)
        for (int b = 0; b < v; b++)
            for (int i = 0; i < o; i++)
                for (int j = 0; j < o; j++)
                    for (int c = 0; c < v; c++)
                        for (int k = 0; k < o; k++)
                            R[a][b][i][j] += T[a][c][i][k] * V[c][b][k][j];
}
