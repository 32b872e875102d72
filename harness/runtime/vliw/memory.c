/* Blocks of memory, a word at a time: the model takes words at any address. */
#include <stdint.h>
#include <string.h>

typedef uint32_t __attribute__((may_alias, aligned(1))) Word;

enum { WORD = sizeof(Word), GROUP = 4 * WORD };

/* Loads come before the stores that may overlap them, which also spaces them from their uses. */
static inline void copy_group(unsigned char *to, const unsigned char *from)
{
    const Word *in = (const Word *)from;
    const uint32_t first = in[0], second = in[1], third = in[2], fourth = in[3];
    Word *out = (Word *)to;
    out[0] = first;
    out[1] = second;
    out[2] = third;
    out[3] = fourth;
}

static inline void *copy_up(void *to, const void *from, size_t bytes)
{
    unsigned char *out = to;
    const unsigned char *in = from;
    for (; bytes >= GROUP; bytes -= GROUP, out += GROUP, in += GROUP)
        copy_group(out, in);
    while (bytes--)
        *out++ = *in++;
    return to;
}

void *memcpy(void *restrict to, const void *restrict from, size_t bytes)
{
    return copy_up(to, from, bytes);
}

void *memmove(void *to, const void *from, size_t bytes)
{
    if ((uintptr_t)to - (uintptr_t)from >= bytes)
        return copy_up(to, from, bytes);
    unsigned char *out = to;
    const unsigned char *in = from;
    for (; bytes >= GROUP; bytes -= GROUP)
        copy_group(out + bytes - GROUP, in + bytes - GROUP);
    while (bytes--)
        out[bytes] = in[bytes];
    return to;
}

void *memset(void *to, int byte, size_t bytes)
{
    unsigned char *out = to;
    for (; bytes >= GROUP; bytes -= GROUP, out += GROUP)
        for (int i = 0; i < GROUP / WORD; i++)
            ((Word *)out)[i] = (unsigned char)byte * 0x01010101U;
    while (bytes--)
        *out++ = (unsigned char)byte;
    return to;
}

int memcmp(const void *left, const void *right, size_t bytes)
{
    const unsigned char *one = left, *other = right;
    for (; bytes >= WORD && *(const Word *)one == *(const Word *)other; bytes -= WORD)
        one += WORD, other += WORD;
    for (size_t i = 0; i < bytes; i++)
        if (one[i] != other[i])
            return one[i] - other[i];
    return 0;
}

int bcmp(const void *left, const void *right, size_t bytes)
{
    return memcmp(left, right, bytes);
}

void *memchr(const void *memory, int byte, size_t bytes)
{
    for (const unsigned char *at = memory; bytes--; at++)
        if (*at == (unsigned char)byte)
            return (void *)at;
    return NULL;
}
