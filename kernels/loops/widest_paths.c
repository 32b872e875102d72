#define LESSER(a, b) ((a) < (b) ? (a) : (b))

/* From each link's capacity to that of the widest path between each two nodes. */
void widest_paths(int n, int width[n][n])
{
    for (int via = 0; via < n; via++)
        for (int from = 0; from < n; from++)
            for (int to = 0; to < n; to++)
                if (LESSER(width[from][via], width[via][to]) > width[from][to])
                    width[from][to] = LESSER(width[from][via], width[via][to]);
}
