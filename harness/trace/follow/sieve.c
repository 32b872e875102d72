#include "trace/follow/sieve.h"

static const SieveRun NO_RUN = {.line = CACHE_NO_LINE};

void sieve_init(Sieve *sieve, Cores *cores, const CacheLevel *first_level)
{
    const guint64 sets = first_level->bytes / first_level->line_bytes / first_level->ways;
    sieve->cores = cores;
    sieve->ways = first_level->ways;
    sieve->line_bits = (unsigned)__builtin_ctz(first_level->line_bytes);
    sieve->class_mask = MIN(sets & -sets, MAX(MEMORY_PAGE_BYTES / first_level->line_bytes, 1)) - 1;
    sieve->most_lines = first_level->line_bytes <= MEMORY_PAGE_BYTES ? sets * first_level->ways : 0;
    for (size_t i = 0; i <= sieve->class_mask; i++)
        sieve->runs[i] = NO_RUN;
}

void sieve_flush(Sieve *sieve)
{
    for (SieveRun *run = sieve->runs; run <= sieve->runs + sieve->class_mask; run++) {
        sieve_end_run(sieve, run);
        *run = NO_RUN;
    }
    for (size_t word = 0, words = (sieve->time + SIEVE_MARK_BITS - 1) / SIEVE_MARK_BITS; word < words;) {
        size_t room;
        Touch *first = cores_room(sieve->cores, &room), *touch = first;
        for (const Touch *end = first + room; word < words && end - touch >= SIEVE_MARK_BITS; word++) {
            const Touch *touches = sieve->touches + word * SIEVE_MARK_BITS;
            for (guint64 marks = sieve->marks[word]; marks; marks &= marks - 1)
                *touch++ = touches[__builtin_ctzll(marks)];
            sieve->marks[word] = 0;
        }
        cores_run(sieve->cores, (size_t)(touch - first));
    }
    sieve->time = sieve->lines = 0;
}

void sieve_add(Sieve *sieve, const MemoryPage *page, guint64 address, Touch touch)
{
    const guint64 first = address >> sieve->line_bits, last = (address + touch.bytes - 1) >> sieve->line_bits;
    SieveRun *run = &sieve->runs[first & sieve->class_mask];
    if (first == last && run->line == first && sieve->time < SIEVE_WINDOW && sieve->most_lines) {
        run->last = (guint32)sieve->time++;
        return;
    }
    if (sieve->time == SIEVE_WINDOW || sieve->lines + last - first >= sieve->most_lines)
        sieve_flush(sieve);
    sieve_start_run(sieve, run, first, page, address, sieve->time);
    /* The further lines may be in another page, so they only end the runs in their classes. */
    for (guint64 line = first + 1; line <= last; line++) {
        run = &sieve->runs[line & sieve->class_mask];
        sieve_end_run(sieve, run);
        *run = NO_RUN;
        sieve->lines++;
    }
    sieve_mark(sieve, sieve->time++, touch);
}

void sieve_pass(Sieve *sieve, guint64 address, Touch touch)
{
    for (guint64 line = address >> sieve->line_bits; line <= (address + touch.bytes - 1) >> sieve->line_bits; line++)
        sieve->runs[line & sieve->class_mask].line = line;
    size_t room;
    *cores_room(sieve->cores, &room) = touch;
    cores_run(sieve->cores, 1);
}
