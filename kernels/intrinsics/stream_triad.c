#include "streaming.h"

void stream_triad(long n, double s, const double b[n], const double c[n], double a[n])
{
    long i = 0;
    for (; i < n && !is_aligned(a + i); i++)
        a[i] = b[i] + s * c[i];
    for (; i + DOUBLES <= n; i += DOUBLES)
        stream_doubles(a + i, load_doubles(b + i) + s * load_doubles(c + i));
    for (; i < n; i++)
        a[i] = b[i] + s * c[i];
    fence_streams();
}
