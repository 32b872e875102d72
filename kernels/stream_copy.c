/* STREAM copy: c = a. */
void stream_copy(long n, const double a[n], double c[n])
{
    for (long i = 0; i < n; i++)
        c[i] = a[i];
}
