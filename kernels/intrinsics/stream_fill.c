#include "streaming.h"

void stream_fill(long n, double s, double a[n])
{
    long i = 0;
    for (; i < n && !is_aligned(a + i); i++)
        a[i] = s;
    for (; i + DOUBLES <= n; i += DOUBLES)
        stream_doubles(a + i, s - (Doubles){0});
    for (; i < n; i++)
        a[i] = s;
    fence_streams();
}
