#include "streaming.h"

void stream_scale(long n, double s, const double c[n], double b[n])
{
    long i = 0;
    for (; i < n && !is_aligned(b + i); i++)
        b[i] = s * c[i];
    for (; i + DOUBLES <= n; i += DOUBLES)
        stream_doubles(b + i, s * load_doubles(c + i));
    for (; i < n; i++)
        b[i] = s * c[i];
    fence_streams();
}
