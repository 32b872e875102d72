/* The tracer's end of the rings. cachetrial_refill runs between any two instructions of the program, so nothing here
 * calls a library or touches errno or a vector register. */
#ifndef CACHETRIAL_TRACER_RING_H
#define CACHETRIAL_TRACER_RING_H

#include "runtime/trace_protocol.h"

#include <linux/futex.h>
#include <stddef.h>
#include <sys/syscall.h>

__attribute__((visibility("hidden"), used, tls_model("initial-exec"))) __thread TracePen cachetrial_pen;

static __thread struct {
    TraceRing *ring;
    int is_muted; /* its records go nowhere */
} writer;

static TraceFile *trace_file; /* NULL if this process is not traced */
static TraceRecord nowhere[CHUNK_RECORDS];

static inline long raw_call(long number, const void *address, long operation, long value)
{
#if defined(__x86_64__)
    register long timeout __asm__("r10") = 0;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(address), "S"(operation), "d"(value), "r"(timeout)
                     : "rcx", "r11", "memory");
    return number;
#else
    register long x0 __asm__("x0") = (long)address, x1 __asm__("x1") = operation, x2 __asm__("x2") = value,
                     x3 __asm__("x3") = 0, x8 __asm__("x8") = number;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x1), "r"(x2), "r"(x3), "r"(x8) : "memory");
    return x0;
#endif
}

static inline void write_to(TraceRecord *chunk)
{
    cachetrial_pen.cursor = chunk;
    cachetrial_pen.limit = chunk + CHUNK_RECORDS - CHUNK_SLACK;
}

static inline void mute(void)
{
    writer.is_muted = 1;
    write_to(nowhere);
}

static inline void take_ring(void)
{
    for (uint32_t i = 0; i < trace_file->ring_count; i++) {
        TraceRing *ring = &trace_file->rings[i];
        if (__atomic_exchange_n(&ring->is_taken, 1, __ATOMIC_ACQUIRE))
            continue;
        for (uint32_t used = 0; used <= i;)
            if (__atomic_compare_exchange_n(&trace_file->used_rings, &used, i + 1, 0, __ATOMIC_RELEASE,
                                            __ATOMIC_RELAXED))
                break;
        ring->thread_id = (uint32_t)raw_call(SYS_gettid, NULL, 0, 0);
        writer.ring = ring;
        write_to(ring->chunks[ring->produced % RING_CHUNKS]);
        return;
    }
    __atomic_fetch_add(&trace_file->lost_threads, 1, __ATOMIC_RELAXED);
    mute();
}

static inline int is_traced(void)
{
    if (trace_file && !writer.ring && !writer.is_muted)
        take_ring();
    return trace_file && !writer.is_muted;
}

/* Hands the chunk over, and waits for room for the next. */
static inline void publish(ChunkHead head)
{
    if (!is_traced())
        return;
    TraceRing *ring = writer.ring;
    const uint32_t produced = ring->produced + 1, index = ring->produced % RING_CHUNKS;
    head.count = (uint32_t)(cachetrial_pen.cursor - ring->chunks[index]);
    ring->heads[index] = head;
    __atomic_store_n(&ring->produced, produced, __ATOMIC_RELEASE);
    if (head.sync == SYNC_EXIT) {
        mute();
        return;
    }
    for (uint32_t consumed;
         produced - (consumed = __atomic_load_n(&ring->consumed, __ATOMIC_ACQUIRE)) >= RING_CHUNKS;) {
        __atomic_store_n(&ring->is_waiting, 1, __ATOMIC_SEQ_CST);
        raw_call(SYS_futex, &ring->consumed, FUTEX_WAIT, consumed);
        __atomic_store_n(&ring->is_waiting, 0, __ATOMIC_SEQ_CST);
    }
    write_to(ring->chunks[produced % RING_CHUNKS]);
}

__attribute__((visibility("hidden"), used)) void cachetrial_refill(void)
{
    if (!is_traced())
        write_to(nowhere);
    else if (cachetrial_pen.cursor >= cachetrial_pen.limit)
        publish((ChunkHead){.sync = SYNC_NONE});
}

static inline void emit(TraceEvent event, uintptr_t value)
{
    if (cachetrial_pen.cursor >= cachetrial_pen.limit)
        cachetrial_refill();
    *cachetrial_pen.cursor++ = (TraceRecord){value, (uint32_t)event << TAG_SHIFT | TAG_SPECIAL};
}

static inline void emit_with(TraceEvent event, uintptr_t argument, uintptr_t value)
{
    emit(EVENT_ARGUMENT, argument);
    emit(event, value);
}

static inline void emit_with_two(TraceEvent event, uintptr_t first, uintptr_t second, uintptr_t value)
{
    emit(EVENT_ARGUMENT, first);
    emit_with(event, second, value);
}

#endif
