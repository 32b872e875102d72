#include "streaming.h"

void saxpy_out(long n, float a, const float x[n], const float y[n], float z[n])
{
    long i = 0;
    for (; i < n && !is_aligned(z + i); i++)
        z[i] = a * x[i] + y[i];
    for (; i + FLOATS <= n; i += FLOATS)
        stream_floats(z + i, a * load_floats(x + i) + load_floats(y + i));
    for (; i < n; i++)
        z[i] = a * x[i] + y[i];
    fence_streams();
}
