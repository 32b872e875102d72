/* Keeps from the caches most of a lone thread's accesses, without changing any count.
 *
 * A run is a series of accesses to one line with no other line of its set among them. Only the first matters to an LRU
 * set. The fully associative shadow also needs the last, provided that runs are cut off at the ends of windows which
 * use no more lines than it holds: a line that is used between two accesses of different windows then keeps a use
 * between them, and within one window the shadow always hits. So each window's firsts and lasts are passed on, in
 * order. */
#pragma once

#include "cache/cores.h"
#include "runtime/cache_core.h"
#include "trace/memory_pages.h"

enum { SIEVE_MOST_CLASSES = 1024, SIEVE_WINDOW = 1 << 14, SIEVE_MARK_BITS = 64 };

/* The run under way in a class of sets. Classes are what a real address tells as well as a canonical one. */
typedef struct {
    guint64 line; /* real; CACHE_NO_LINE if there is no run */
    const MemoryPage *page;
    guint64 address;     /* canonical */
    guint32 first, last; /* times in the window */
} SieveRun;

typedef struct {
    Cores *cores;
    unsigned line_bits;
    guint64 class_mask;
    unsigned ways;
    size_t most_lines, lines; /* of a window, and at most how many this one has used */
    size_t time;              /* accesses in this window */
    SieveRun runs[SIEVE_MOST_CLASSES];
    guint64 marks[SIEVE_WINDOW / SIEVE_MARK_BITS]; /* the times that are passed on */
    Touch touches[SIEVE_WINDOW];
} Sieve;

void sieve_init(Sieve *sieve, Cores *cores, const CacheLevel *first_level);

/* Ends the window, and passes it on. */
void sieve_flush(Sieve *sieve);

/* Any access, at its real address. */
void sieve_add(Sieve *sieve, const MemoryPage *page, guint64 address, Touch touch);

/* Instead of sieve_add, where there is no shadow: passes the access on at once, and only notes the runs' lines. */
void sieve_pass(Sieve *sieve, guint64 address, Touch touch);

CACHE_INLINE void sieve_mark(Sieve *sieve, size_t time, Touch touch)
{
    sieve->touches[time] = touch;
    sieve->marks[time / SIEVE_MARK_BITS] |= G_GUINT64_CONSTANT(1) << time % SIEVE_MARK_BITS;
}

/* Its last access hits, so its account does not matter. */
CACHE_INLINE void sieve_end_run(Sieve *sieve, const SieveRun *run)
{
    if (run->last != run->first)
        sieve_mark(sieve, run->last, (Touch){run->address, 0, 1});
}

/* Starts a run of the line that a real address is in. */
CACHE_INLINE void sieve_start_run(Sieve *sieve, SieveRun *run, guint64 line, const MemoryPage *page, guint64 address,
                                  size_t time)
{
    sieve_end_run(sieve, run);
    *run = (SieveRun){line, page, address + page->shift, (guint32)time, (guint32)time};
    sieve->lines++;
}
