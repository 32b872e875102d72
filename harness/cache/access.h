/* A reference to memory, as traces record it and as one level of a hierarchy passes it to the next. */
#pragma once

#include <stdint.h>

typedef enum {
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_MODIFY, /* a read and then a write of the same bytes, which counts as one read */
    ACCESS_FETCH,  /* of an instruction */
    ACCESS_TYPES,
} AccessType;

typedef struct {
    uint64_t address;
    uint32_t bytes; /* at least 1, and not past the end of the address space */
    AccessType type;
} MemoryAccess;
