/* A working set that has nothing to do with the kernel. Its lines form one ring in random order, so no prefetcher can
 * hide from which level each one comes. */
#ifndef CACHETRIAL_BYSTANDER_H
#define CACHETRIAL_BYSTANDER_H

#include "runtime/slots.h"

typedef struct {
    _Alignas(64) volatile size_t next;
} RingLine;

/* NULL without memory. Huge pages, where there are any, keep the TLB out of the result. */
static inline RingLine *ring_new(uint64_t bytes, uint64_t seed)
{
    const size_t huge = (size_t)2 << 20, lines = (bytes + sizeof(RingLine) - 1) / sizeof(RingLine);
    unsigned char *room = mmap(NULL, bytes + 2 * huge, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        return NULL;
    RingLine *ring = (void *)(room + -(uintptr_t)room % huge);
    madvise(ring, (bytes + huge - 1) / huge * huge, MADV_HUGEPAGE);
    /* Each line goes in after a random earlier one. The first is a ring by itself. */
    for (size_t line = 1; line < lines; line++) {
        RingLine *earlier = &ring[scramble(seed + line) % line];
        ring[line].next = earlier->next;
        earlier->next = line;
    }
    return ring;
}

static inline void ring_walk(const RingLine *ring)
{
    for (size_t at = ring[0].next; at != 0;)
        at = ring[at].next;
}

#endif
