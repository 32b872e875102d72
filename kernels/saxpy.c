/* SAXPY in place: y = a x + y. */
void saxpy(long n, float a, const float x[n], float y[n])
{
    for (long i = 0; i < n; i++)
        y[i] = a * x[i] + y[i];
}
