#include "arrays.h"

#include <stdio.h>
#include <stdlib.h>

enum { ARRAY_ALIGNMENT = 32 };

void *cachetrial_array(unsigned bytes)
{
    void *array = aligned_alloc(ARRAY_ALIGNMENT, bytes);
    if (!array) {
        fputs("there is no memory for the arrays\n", stderr);
        abort();
    }
    return array;
}

void cachetrial_fill(void *array, unsigned bytes, unsigned element_bytes, unsigned limit, unsigned seed)
{
    unsigned char *at = array;
    for (const unsigned char *end = at + bytes; at < end; at += element_bytes) {
        seed = seed * 1664525 + 1013904223;
        const unsigned long long value = 1 + ((seed >> 16) * (limit - 1) >> 16);
        if (element_bytes == 4)
            __builtin_memcpy(at, &value, 4);
        else if (element_bytes == 2)
            __builtin_memcpy(at, &value, 2);
        else if (element_bytes == 1)
            __builtin_memcpy(at, &value, 1);
        else
            __builtin_memcpy(at, &value, 8);
    }
}

void cachetrial_fill_if_zero(void *array, unsigned bytes, unsigned element_bytes, unsigned limit, unsigned seed)
{
    for (unsigned at = 0; at < bytes; at++)
        if (((const char *)array)[at])
            return;
    cachetrial_fill(array, bytes, element_bytes, limit, seed);
}

void cachetrial_show(const char *name, const void *array, unsigned bytes)
{
    unsigned sum = 0, at = 0;
    for (unsigned word; at + sizeof word <= bytes; at += sizeof word) {
        __builtin_memcpy(&word, (const char *)array + at, sizeof word);
        sum = (sum ^ sum >> 15 ^ word) * 16777619;
    }
    for (; at < bytes; at++)
        sum = (sum ^ ((const unsigned char *)array)[at]) * 16777619;
    printf("%s %08x\n", name, sum);
}
