/* The kernels of this folder have streaming stores placed by the rule that an expert follows: an array streams if a
 * call writes each of its elements once, in order, and does not come back to them. Their arrays must not overlap. */
#pragma once

#include <stdint.h>
#include <string.h>

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#define INTRINSIC(name) _mm512_##name
#elif defined(__AVX__)
#define VECTOR_BYTES 32
#define INTRINSIC(name) _mm256_##name
#elif defined(__SSE2__)
#define VECTOR_BYTES 16
#define INTRINSIC(name) _mm_##name
#else
#define VECTOR_BYTES 32
#endif

#if defined(__AVX__)
#include <immintrin.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#endif

typedef double Doubles __attribute__((vector_size(VECTOR_BYTES)));
typedef float Floats __attribute__((vector_size(VECTOR_BYTES)));

enum { DOUBLES = VECTOR_BYTES / sizeof(double), FLOATS = VECTOR_BYTES / sizeof(float) };

static inline int is_aligned(const void *address)
{
    return (uintptr_t)address % VECTOR_BYTES == 0;
}

static inline Doubles load_doubles(const double *from)
{
    Doubles values;
    memcpy(&values, from, sizeof values);
    return values;
}

static inline Floats load_floats(const float *from)
{
    Floats values;
    memcpy(&values, from, sizeof values);
    return values;
}

static inline void store_doubles(double *to, Doubles values)
{
    memcpy(to, &values, sizeof values);
}

/* `to` is aligned. AArch64 streams only pairs of registers, and has no intrinsic for that. */
static inline void stream_doubles(void *to, Doubles values)
{
#if defined(INTRINSIC)
    INTRINSIC(stream_pd)(to, values);
#elif defined(__aarch64__)
    typedef double Half __attribute__((vector_size(16)));
    const Half low = {values[0], values[1]}, high = {values[2], values[3]};
    __asm__ volatile("stnp %q1, %q2, %0" : "=Q"(*(char(*)[VECTOR_BYTES])to) : "w"(low), "w"(high));
#else
    memcpy(to, &values, sizeof values);
#endif
}

static inline void stream_floats(float *to, Floats values)
{
    stream_doubles(to, (Doubles)values);
}

/* Orders the streamed stores before later ones. AArch64 orders them as it does any other store. */
static inline void fence_streams(void)
{
#if defined(INTRINSIC)
    _mm_sfence();
#endif
}
