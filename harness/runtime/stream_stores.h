/* cachetrial: non-temporal stores, which go past the caches. Define CACHETRIAL_PLAIN_STORES to do without. */
#ifndef CACHETRIAL_STREAM
#define CACHETRIAL_STREAM static __inline__ __attribute__((__always_inline__, __unused__)) void
#define CACHETRIAL_PIECE(type, name, bytes)                                                                            \
    typedef type name __attribute__((__vector_size__(bytes), __aligned__(1), __may_alias__))
#ifdef CACHETRIAL_PLAIN_STORES
#define CACHETRIAL_STORE(streaming, plain) plain
#else
#define CACHETRIAL_STORE(streaming, plain) streaming
#endif

/* Once gcc has unrolled a short loop, it no longer vectorises its conditions. */
#if __GNUC__ >= 8 && !defined(__clang__)
#define CACHETRIAL_LANES _Pragma("GCC unroll 1")
#else
#define CACHETRIAL_LANES
#endif

#if defined(__x86_64__) && defined(__SSE2__)
typedef __UINT64_TYPE__ cachetrial_8 __attribute__((__aligned__(1), __may_alias__));
typedef __UINT32_TYPE__ cachetrial_4 __attribute__((__aligned__(1), __may_alias__));
CACHETRIAL_PIECE(float, cachetrial_16, 16);
CACHETRIAL_PIECE(float, cachetrial_32, 32);
CACHETRIAL_PIECE(float, cachetrial_64, 64);
#define CACHETRIAL_TRY(piece, alignment, instruction, kind)                                                            \
    if (bytes % sizeof(piece) == 0 && (__UINTPTR_TYPE__)to % (alignment) == 0) {                                       \
        for (__SIZE_TYPE__ at = 0; at < bytes / sizeof(piece); at++)                                                   \
            __asm__(instruction " {%1, %0|%0, %1}" : "=m"(((piece *)to)[at]) : kind(((const piece *)from)[at]));       \
        return;                                                                                                        \
    }
#endif

/* Copies a constant number of bytes with the widest such stores that the address allows, or else with plain ones. */
CACHETRIAL_STREAM cachetrial_stream(void *to, const void *from, __SIZE_TYPE__ bytes)
{
#if defined(__x86_64__) && defined(__SSE2__)
#ifdef __AVX512F__
    CACHETRIAL_TRY(cachetrial_64, 64, CACHETRIAL_STORE("vmovntps", "vmovaps"), "v")
#endif
#ifdef __AVX__
    CACHETRIAL_TRY(cachetrial_32, 32, CACHETRIAL_STORE("vmovntps", "vmovaps"), "x")
    CACHETRIAL_TRY(cachetrial_16, 16, CACHETRIAL_STORE("vmovntps", "vmovaps"), "x")
#else
    CACHETRIAL_TRY(cachetrial_16, 16, CACHETRIAL_STORE("movntps", "movaps"), "x")
#endif
    CACHETRIAL_TRY(cachetrial_8, 1, CACHETRIAL_STORE("movnti", "mov"), "r")
    CACHETRIAL_TRY(cachetrial_4, 1, CACHETRIAL_STORE("movnti", "mov"), "r")
#elif defined(__AARCH64EL__) && defined(__ARM_NEON)
    CACHETRIAL_PIECE(float, half, 16);
    CACHETRIAL_PIECE(float, pair, 32);
    if (bytes % 32 == 0) {
        for (__SIZE_TYPE__ at = 0; at < bytes / 32; at++)
            __asm__(CACHETRIAL_STORE("stnp", "stp") " %q1, %q2, %0"
                    : "=Q"(((pair *)to)[at])
                    : "w"(((const half *)from)[2 * at]), "w"(((const half *)from)[2 * at + 1]));
        return;
    }
    if (bytes == 8) {
        CACHETRIAL_PIECE(unsigned, words, 8);
        const words value = *(const words *)from;
        __asm__(CACHETRIAL_STORE("stnp", "stp") " %w1, %w2, %0" : "=Q"(*(words *)to) : "r"(value[0]), "r"(value[1]));
        return;
    }
#endif
    __builtin_memcpy(to, from, bytes);
}

/* Orders them before later stores, as other threads expect. */
CACHETRIAL_STREAM cachetrial_fence(void)
{
#if defined(__x86_64__) && defined(__SSE2__)
    __asm__ __volatile__("sfence" : : : "memory");
#elif defined(__aarch64__)
    __asm__ __volatile__("dmb ishst" : : : "memory");
#endif
}
#endif
