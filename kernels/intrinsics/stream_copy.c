#include "streaming.h"

void stream_copy(long n, const double a[n], double c[n])
{
    long i = 0;
    for (; i < n && !is_aligned(c + i); i++)
        c[i] = a[i];
    for (; i + DOUBLES <= n; i += DOUBLES)
        stream_doubles(c + i, load_doubles(a + i));
    for (; i < n; i++)
        c[i] = a[i];
    fence_streams();
}
