/* The main of a traced kernel, linked with tracer.c. The profiler adds a line with CALLS_KERNEL and the bytes of the
 * kernel's Slots. Arrays start on a cache line and otherwise lie where the allocator puts them. */
#ifndef CACHETRIAL_TRACED_KERNEL_H
#define CACHETRIAL_TRACED_KERNEL_H

#include "runtime/slots.h"
#include "runtime/trace_protocol.h"

#include <stdio.h>
#include <stdlib.h>

void cachetrial_event(TraceEvent event, uintptr_t first, uintptr_t second, uintptr_t value);
void cachetrial_find_globals(void **pointers);
void cachetrial_init(void **pointers);
void cachetrial_call(void **pointers, unsigned long calls);

static int call_kernel(const Slot *slots, unsigned count)
{
    static void *pointers[WORKER_SLOTS];
    cachetrial_find_globals(pointers);
    for (unsigned i = 0; i < count; i++) {
        const Slot *slot = &slots[i];
        if (!slot->is_global && posix_memalign(&pointers[i], 64, slot->bytes + 1) != 0) {
            fputs("the kernel's arrays do not fit in memory\n", stderr);
            return EXIT_FAILURE;
        }
        unsigned char *data = pointers[i];
        if (slot->fill == FILL_VALUE)
            memcpy(data, slot->value, slot->bytes);
        else if (slot->fill == FILL_RANDOM ||
                 (slot->fill == FILL_IF_ZERO && !first_other_than(0, data, data + slot->bytes)))
            fill_random(data, slot, scramble(i + 1));
        if (slot->is_array && !slot->is_global)
            cachetrial_event(EVENT_OPERAND, i, slot->bytes, (uintptr_t)data);
        pointers[i] = data + slot->origin_bytes;
    }
    cachetrial_init(pointers);
    cachetrial_event(EVENT_KERNEL, 0, 0, 0);
    cachetrial_call(pointers, 1);
    return 0;
}

#define CALLS_KERNEL(count, ...)                                                                                       \
    int main(void)                                                                                                     \
    {                                                                                                                  \
        static _Alignas(Slot) const unsigned char slots[] = {__VA_ARGS__};                                             \
        return call_kernel((const Slot *)slots, count);                                                                \
    }

#endif
