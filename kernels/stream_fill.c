/* A stream that only writes, so that whatever it evicts is due to its stores. */
void stream_fill(long n, double s, double a[n])
{
    for (long i = 0; i < n; i++)
        a[i] = s;
}
