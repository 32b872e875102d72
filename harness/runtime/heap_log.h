/* What a sampled program tells the profiler of its heap. They share a HeapLog, a file that both map. */
#ifndef CACHETRIAL_HEAP_LOG_H
#define CACHETRIAL_HEAP_LOG_H

#include <stdint.h>

#define HEAP_LOG_VARIABLE "CACHETRIAL_HEAP_LOG"

enum { HEAP_LOG_RECORDS = 1 << 14, HEAP_LOG_CALLS = 12 };

typedef struct {
    uint64_t depth;
    uint64_t calls[HEAP_LOG_CALLS]; /* return addresses from the allocator's outwards, and then zeroes */
} CallStack;

typedef struct {
    uint64_t nanoseconds; /* on CLOCK_MONOTONIC, when the call began; never less than the last record's */
    uint64_t block, bytes;
    CallStack stack; /* of depth 0 if the block is being freed */
} HeapRecord;

typedef struct {
    uint32_t process;              /* the first to map the log; others leave it alone */
    uint32_t is_described;         /* the next five are set */
    uint64_t bias, code, code_end; /* of the executable */
    uint64_t own_start, own_end;   /* the memory that logging takes */
    _Alignas(64) uint64_t written; /* records, ever */
    _Alignas(64) uint64_t read;
    _Alignas(64) HeapRecord records[HEAP_LOG_RECORDS];
} HeapLog;

#endif
