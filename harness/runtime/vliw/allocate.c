/* Blocks are cut from the heap in turn, so that what is allocated together lies together. A freed one waits in the list
 * of its size class, four to each power of two, for a request of that class. */
#include "library.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 8, SMALL_BYTES = 128, CLASSES = 128, GROWTH_BYTES = 16 << 10, MOST_BYTES = 1 << 30 };

/* Just before each block. */
typedef struct {
    uint32_t bytes;
    uint32_t offset; /* from the block that holds this one, if it was aligned further */
} Header;

static void *freed[CLASSES];
static uintptr_t next, end;

static Header *header_of(void *memory)
{
    return (Header *)memory - 1;
}

/* Rounds up to the class's size. */
static unsigned class_of(size_t *bytes)
{
    if (*bytes <= SMALL_BYTES) {
        *bytes = *bytes ? (*bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT : ALIGNMENT;
        return (unsigned)*bytes / ALIGNMENT;
    }
    const unsigned shift = 29 - (unsigned)__builtin_clz((unsigned)*bytes - 1);
    const unsigned quarters = ((unsigned)(*bytes - 1) >> shift) + 1;
    *bytes = (size_t)quarters << shift;
    return 4 * shift + quarters;
}

/* Fresh memory is zeroed already. */
static void *allocate(size_t bytes, bool is_zeroed)
{
    const unsigned class = bytes <= MOST_BYTES ? class_of(&bytes) : 0;
    void *memory = freed[class];
    if (memory) {
        freed[class] = *(void **)memory;
        return is_zeroed ? memset(memory, 0, bytes) : memory;
    }
    if (class == 0 || end - next < sizeof(Header) + bytes) {
        const size_t more = (sizeof(Header) + bytes + GROWTH_BYTES - 1) / GROWTH_BYTES * GROWTH_BYTES;
        const int address = class > 0 ? __vliw_system(SERVICE_GROW, (int)more, 0, 0) : -1;
        if (address == -1) {
            errno = ENOMEM;
            return NULL;
        }
        next = (uintptr_t)address == end ? next : (uintptr_t)address;
        end = (uintptr_t)address + more;
    }
    memory = (Header *)next + 1;
    next += sizeof(Header) + bytes;
    *header_of(memory) = (Header){.bytes = (uint32_t)bytes};
    return memory;
}

/* Inlined, they would hide from the compiler that their results alias nothing. */
__attribute__((noinline)) void *malloc(size_t bytes)
{
    return allocate(bytes, false);
}

__attribute__((noinline)) void *calloc(size_t count, size_t size)
{
    return allocate(size > 0 && count > MOST_BYTES / size ? SIZE_MAX : count * size, true);
}

__attribute__((noinline)) void free(void *memory)
{
    if (!memory)
        return;
    memory = (char *)memory - header_of(memory)->offset;
    size_t bytes = header_of(memory)->bytes;
    void **list = &freed[class_of(&bytes)];
    *(void **)memory = *list;
    *list = memory;
}

__attribute__((noinline)) void *realloc(void *memory, size_t bytes)
{
    if (memory && bytes <= header_of(memory)->bytes)
        return memory;
    void *larger = allocate(bytes, false);
    if (memory && larger) {
        memcpy(larger, memory, header_of(memory)->bytes);
        free(memory);
    }
    return larger;
}

__attribute__((noinline)) void *aligned_alloc(size_t alignment, size_t bytes)
{
    if (alignment <= ALIGNMENT || bytes > MOST_BYTES)
        return allocate(bytes, false);
    char *outer = allocate(alignment > MOST_BYTES ? SIZE_MAX : bytes + alignment, false);
    if (!outer)
        return NULL;
    const size_t offset = alignment - (uintptr_t)outer % alignment;
    *header_of(outer + offset) = (Header){(uint32_t)bytes, (uint32_t)offset};
    return outer + offset;
}

int posix_memalign(void **memory, size_t alignment, size_t bytes)
{
    if (alignment < sizeof(void *) || alignment & (alignment - 1))
        return EINVAL;
    *memory = aligned_alloc(alignment, bytes);
    return *memory ? 0 : ENOMEM;
}
