/* A kernel that does nothing but independent multiply-adds in registers. trial/roofline.c defines the macros. */
#ifndef ELEMENT
#define ELEMENT double
#define VECTOR_BYTES 16
#define CHAINS 14
#endif

typedef ELEMENT Vector __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));

#ifdef __clang__ /* which would otherwise split vectors wider than it prefers, and run out of registers */
__attribute__((min_vector_width(VECTOR_BYTES * 8)))
#endif
void roof(int n, int steps, ELEMENT growth, ELEMENT values[n])
{
    Vector chains[CHAINS];
#pragma GCC unroll 32
    for (int i = 0; i < CHAINS; i++)
        chains[i] = ((Vector *)values)[i];
    for (int step = 0; step < steps; step++) {
        /* The chain is a factor, so that the product cannot be hoisted, and the addend, as Arm's instruction needs. */
#pragma GCC unroll 32
        for (int i = 0; i < CHAINS; i++)
            chains[i] += chains[i] * growth;
    }
#pragma GCC unroll 32
    for (int i = 0; i < CHAINS; i++)
        ((Vector *)values)[i] = chains[i];
}
