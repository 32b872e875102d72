/* STREAM scale: b = s c. */
void stream_scale(long n, double s, const double c[n], double b[n])
{
    for (long i = 0; i < n; i++)
        b[i] = s * c[i];
}
