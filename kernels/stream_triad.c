/* STREAM triad: a = b + s c. */
void stream_triad(long n, double s, const double b[n], const double c[n], double a[n])
{
    for (long i = 0; i < n; i++)
        a[i] = b[i] + s * c[i];
}
