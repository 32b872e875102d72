#include "streaming.h"

void stream_add(long n, const double a[n], const double b[n], double c[n])
{
    long i = 0;
    for (; i < n && !is_aligned(c + i); i++)
        c[i] = a[i] + b[i];
    for (; i + DOUBLES <= n; i += DOUBLES)
        stream_doubles(c + i, load_doubles(a + i) + load_doubles(b + i));
    for (; i < n; i++)
        c[i] = a[i] + b[i];
    fence_streams();
}
