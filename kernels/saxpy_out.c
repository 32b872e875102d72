/* SAXPY out of place: z = a x + y. */
void saxpy_out(long n, float a, const float x[n], const float y[n], float z[n])
{
    for (long i = 0; i < n; i++)
        z[i] = a * x[i] + y[i];
}
