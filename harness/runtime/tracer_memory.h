/* Wrappers for what allocates or touches memory inside the libraries. The profiler adds a line that uses one of these
 * macros for each such function that the program calls, and links with --wrap. Arguments pass through as words. */
#ifndef CACHETRIAL_TRACER_MEMORY_H
#define CACHETRIAL_TRACER_MEMORY_H

#include "runtime/tracer_ring.h"

typedef uintptr_t Word;

#define WORDS Word a, Word b, Word c, Word d, Word e, Word f
#define WRAPPER(name)                                                                                                  \
    Word __real_##name(WORDS);                                                                                         \
    __attribute__((weak)) Word __wrap_##name(WORDS)
#define REAL(name) __real_##name(a, b, c, d, e, f)

#define BEFORE(name, step)                                                                                             \
    WRAPPER(name)                                                                                                      \
    {                                                                                                                  \
        step;                                                                                                          \
        return REAL(name);                                                                                             \
    }

#define AFTER(name, step)                                                                                              \
    WRAPPER(name)                                                                                                      \
    {                                                                                                                  \
        const Word result = REAL(name);                                                                                \
        step;                                                                                                          \
        return result;                                                                                                 \
    }

/* From this size on, the C library takes new pages, which need no clearing and can be moved without copying. */
enum { MAPPED_BYTES = 128 << 10 };

static inline void allocated(Word block, Word bytes)
{
    if (block)
        emit_with(EVENT_ALLOCATE, bytes, block);
}

static inline void cleared(Word block, Word bytes)
{
    allocated(block, bytes);
    if (block && bytes < MAPPED_BYTES)
        emit_with(EVENT_FILL, block, bytes);
}

static inline void reallocated(Word old, Word block, Word bytes)
{
    if (old && (block || !bytes))
        emit(EVENT_FREE, old);
    allocated(block, bytes);
}

static inline void mapped(Word block, Word bytes)
{
    if (block != (Word)-1)
        emit_with(EVENT_MAP, bytes, block);
}

static inline void compared(Word left, Word right, Word bytes, int differs)
{
    Word same = differs ? 0 : bytes;
    while (same < bytes && ((const char *)left)[same] == ((const char *)right)[same])
        same++;
    emit_with(EVENT_SCAN, left, same + (same < bytes));
    emit_with(EVENT_SCAN, right, same + (same < bytes));
}

#define ALLOCATES(name, bytes) AFTER(name, allocated(result, bytes))
#define ALLOCATES_INTO(name) AFTER(name, allocated((int)result ? 0 : *(const Word *)a, c))
#define CLEARS(name) AFTER(name, cleared(result, (a) * (b)))
#define REALLOCATES(name, bytes) AFTER(name, reallocated(a, result, bytes))
#define MAPS(name) AFTER(name, mapped(result, b))
#define FREES(name) BEFORE(name, emit(EVENT_FREE, a))
#define COPIES(name) AFTER(name, emit_with_two(EVENT_COPY, a, b, c))
#define FILLS(name, bytes) AFTER(name, emit_with(EVENT_FILL, a, bytes))
#define COMPARES(name) AFTER(name, compared(a, b, c, (int)result))
#define MEASURES(name) AFTER(name, emit_with(EVENT_SCAN, a, result + 1))
#define LOCKS(name) AFTER(name, emit(EVENT_LOCK, a))

#endif
