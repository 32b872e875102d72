#include "streaming.h"

void saxpy(long n, float a, const float x[n], float y[n])
{
    long i = 0;
    for (; i < n && !is_aligned(y + i); i++)
        y[i] = a * x[i] + y[i];
    for (; i + FLOATS <= n; i += FLOATS)
        stream_floats(y + i, a * load_floats(x + i) + load_floats(y + i));
    for (; i < n; i++)
        y[i] = a * x[i] + y[i];
    fence_streams();
}
