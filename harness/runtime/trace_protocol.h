/* What a traced program tells the profiler. They share a file in memory: a TraceFile, with a ring of chunks for each
 * thread. Probes append records to their thread's chunk, and the profiler empties chunks while the program runs on.
 *
 * The profiler zeroes what it has read. So however the program ends, its last records are those up to a zero tag. */
#ifndef CACHETRIAL_TRACE_PROTOCOL_H
#define CACHETRIAL_TRACE_PROTOCOL_H

#include <stdint.h>

#define TRACE_FILE_VARIABLE "CACHETRIAL_TRACE"

enum {
    RING_CHUNKS = 64,
    CHUNK_RECORDS = 4096,
    CHUNK_SLACK = 64, /* how many records a probe may write after one look at the limit */
    MOST_RINGS = 1024,
    TRACE_PAGE_BYTES = 4096,
};

/* A tag is a site's number, and below that the bytes of its access, or TAG_SPECIAL if it is more than one access. */
enum { TAG_SHIFT = 8, TAG_SPECIAL = 0xFF };

typedef struct __attribute__((packed, aligned(4))) {
    uint64_t value; /* mostly an address */
    uint32_t tag;
} TraceRecord;

/* The sites that the runtime has to itself. In brackets are the EVENT_ARGUMENTs that precede each, then its value. */
typedef enum {
    EVENT_ARGUMENT = 1,
    EVENT_IMAGE,    /* (the start of the heap, an address among the mappings) the address of the ELF header */
    EVENT_STACK,    /* (its bytes, the address of cachetrial_pen) the top of the thread's stack */
    EVENT_ALLOCATE, /* (bytes) the block */
    EVENT_MAP,      /* likewise, of pages */
    EVENT_FREE,     /* the block */
    EVENT_COPY,     /* (to, from) bytes */
    EVENT_FILL,     /* (to) bytes */
    EVENT_SCAN,     /* (from) bytes */
    EVENT_LOCK,     /* the lock's address */
    EVENT_OPERAND,  /* (which of the kernel's arguments, bytes) its array */
    EVENT_KERNEL,   /* the kernel is about to be called */
    FIRST_SITE,
} TraceEvent;

/* What a thread does after a chunk's records. */
typedef enum {
    SYNC_NONE,
    SYNC_SPAWN, /* starts `number` threads, which SYNC_BEGIN with its key */
    SYNC_BEGIN, /* as member `number` */
    SYNC_MEET,  /* waits until `number` threads have come to the key */
    SYNC_LEAVE, /* comes to the key, and rests until it begins again */
    SYNC_EXIT,  /* comes to the key, and ends */
} TraceSync;

typedef struct {
    uint64_t key;
    uint64_t thread; /* SYNC_SPAWN: the key that a new thread will exit with, or 0 */
    uint32_t count, number;
    uint32_t sync; /* TraceSync */
} ChunkHead;

typedef struct {
    _Alignas(64) uint32_t produced; /* chunks, ever */
    uint32_t is_taken;              /* by a thread, until the profiler has read its last */
    uint32_t is_waiting;            /* on `consumed`, for room */
    uint32_t is_napping;            /* so it will go on without any other thread's help */
    uint32_t thread_id;
    _Alignas(64) uint32_t consumed;
    _Alignas(64) ChunkHead heads[RING_CHUNKS];
    _Alignas(64) TraceRecord chunks[RING_CHUNKS][CHUNK_RECORDS];
} TraceRing;

typedef struct {
    uint32_t ring_count;
    uint32_t used_rings; /* none from here on has been taken */
    uint32_t process_id;
    uint32_t lost_threads; /* that found no ring */
    uint32_t forks;
    TraceRing rings[];
} TraceFile;

/* The part of cachetrial_pen, a variable of each thread, that probes use. */
typedef struct {
    TraceRecord *cursor, *limit;
    uint64_t saved[2];       /* the registers that a probe has borrowed */
    unsigned char lanes[64]; /* a gather's subscripts */
} TracePen;

#endif
