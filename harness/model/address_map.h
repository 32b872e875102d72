/* A band's array references at a kernel's sizes: where each runs, and its address as a function of the counters.
 *
 * Scalars are taken to live in registers. A reference under a condition on data is taken to be made. */
#pragma once

#include "model/domain.h"
#include "nest/band.h"
#include "workload/kernel.h"

typedef struct {
    const Array *array;
    long array_start;        /* where the array's name points */
    long origin;             /* the address when all counters are 0 */
    long strides[MAX_DEPTH]; /* in bytes, by depth */
    unsigned domain;
    unsigned group; /* the first reference with its array and strides, from which it keeps a fixed distance */
} Reference;

typedef struct {
    const Band *band;
    unsigned counters;     /* the band's loops and those round it */
    Box bounds;            /* round all iterations; empty if there are none */
    GPtrArray *domains;    /* Domain: all the iterations, then the distinct domains of the references */
    Reference *references; /* of one iteration, in order: each statement's reads, then its target */
    unsigned count;
    GPtrArray *distinct; /* the references less those that repeat another; a group is together, by rising address */
    unsigned line_shift;
    size_t lines; /* of memory from address 0, which hold every address that a point of `bounds` gives */
} AddressMap;

/* Each array starts on a line, and their starts are spread over the cache's sets: for the n-th array that the band
 * mentions, counting from 0, at the fractional part of n times the golden ratio of a way. */
AddressMap *address_map_new(const Kernel *kernel, const Band *band, size_t sets, unsigned line_bytes, GError **error);
void address_map_free(AddressMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AddressMap, address_map_free)

static inline long reference_address(const Reference *reference, const long *counters, unsigned count)
{
    long address = reference->origin;
    for (unsigned c = 0; c < count; c++)
        address += reference->strides[c] * counters[c];
    return address;
}
