/* A kernel that does nothing but read an array. trial/roofline.c defines the macro. */
#ifndef VECTOR_BYTES
#define VECTOR_BYTES 16
#endif

typedef unsigned long Vector __attribute__((vector_size(VECTOR_BYTES), may_alias));

/* A core has more lines in flight over several streams than over one. */
enum { LANES = VECTOR_BYTES / sizeof(unsigned long), STREAMS = 4 };

#ifdef __clang__ /* which would otherwise split vectors wider than it prefers */
__attribute__((min_vector_width(VECTOR_BYTES * 8)))
#endif
void roof(long n, int passes, const unsigned long words[n], unsigned long total[1])
{
    long head = (long)(-(unsigned long)words % VECTOR_BYTES / sizeof *words);
    head = head < n ? head : n;
    const Vector *vectors = (const Vector *)(words + head);
    const long length = (n - head) / LANES / STREAMS;
    Vector sums[STREAMS] = {0};
    unsigned long sum = 0;
    for (int pass = 0; pass < passes; pass++) {
        __asm__ volatile("" ::: "memory"); /* each pass must read the array again */
        for (long i = 0; i < head; i++)
            sum += words[i];
#pragma GCC unroll 2
        for (long i = 0; i < length; i++) {
#pragma GCC unroll 8
            for (long stream = 0; stream < STREAMS; stream++)
                sums[stream] += vectors[stream * length + i];
        }
        for (long i = head + length * STREAMS * LANES; i < n; i++)
            sum += words[i];
    }
#pragma GCC unroll 8
    for (int stream = 0; stream < STREAMS; stream++)
        for (int lane = 0; lane < LANES; lane++)
            sum += sums[stream][lane];
    total[0] = sum;
}
