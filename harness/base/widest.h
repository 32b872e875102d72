/* Marks a function to be compiled a second time for AVX2, and picked at start-up by what the CPU has. */
#pragma once

#ifdef __x86_64__
#define WIDEST __attribute__((target_clones("avx2", "default")))
#else
#define WIDEST
#endif
