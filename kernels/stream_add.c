/* STREAM add: c = a + b. */
void stream_add(long n, const double a[n], const double b[n], double c[n])
{
    for (long i = 0; i < n; i++)
        c[i] = a[i] + b[i];
}
