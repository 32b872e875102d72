/* The inner loops, which nearly all records go through. A lone thread's are for lines of the usual size. */
#include "trace/follow/follower.h"
#include "trace/follow/loop.h"

enum { LINE_BITS = 6, LINE_BYTES = 1 << LINE_BITS };

/* After a loop the next is likely to be near. Each vain look for one puts the next further off. */
enum { NEAREST_LOOK = 4, FARTHEST_LOOK = 2048 };

CACHE_INLINE bool is_usual_call(Thread *thread, const SiteSlot *slot, guint32 variable, Call call)
{
    return slot->variable == (variable | SLOT_IS_CALL) && thread_try_call(thread, call);
}

/* Does what sieve_add does with the first access of a run. */
CACHE_INLINE void start_run(Sieve *sieve, SieveRun *run, const MemoryPage *page, guint64 address, Touch touch,
                            size_t time)
{
    const guint64 line = address >> LINE_BITS;
    sieve_start_run(sieve, run, line, page, address, time);
    sieve_mark(sieve, time, touch);
    if (G_UNLIKELY(address % LINE_BYTES + touch.bytes > LINE_BYTES))
        sieve_start_run(sieve, &sieve->runs[(line + 1) & sieve->class_mask], line + 1, page, (line + 1) << LINE_BITS,
                        time);
}

/* `recorded` may be NULL. */
CACHE_INLINE const TraceRecord *name_accesses(Follower *follower, Thread *thread, const TraceRecord *record,
                                              const TraceRecord *end, RecordedAccess *recorded)
{
    SiteSlot *slots = follower_slots(follower, thread);
    Sieve *sieve = &follower->sieve;
    size_t time = sieve->time;
    for (; record < end; record++) {
        const guint64 address = record->value;
        const guint32 site = record->tag >> TAG_SHIFT & follower->site_mask, bytes = record->tag & TAG_SPECIAL;
        SieveRun *run = &sieve->runs[address >> LINE_BITS & sieve->class_mask];
        SiteSlot *slot = &slots[site];
        const MemoryPage *page = run->page;
        MemoryCell cell;
        if (G_LIKELY(run->line == (address + bytes - 1) >> LINE_BITS)) {
            cell = memory_page_cell(page, address);
            if (G_UNLIKELY(slot->variable != cell.variable) &&
                !is_usual_call(thread, slot, cell.variable, (Call){.slot = address, .site = site}))
                break;
            run->last = (guint32)time;
        } else {
            if (slot->variable == SLOT_IS_IDLE)
                continue;
            page = canon_recent(follower->canon, address);
            cell = memory_page_cell(page, address);
            if (G_UNLIKELY(page->number != address >> PAGE_BITS || sieve->lines + 2 > sieve->most_lines ||
                           address % MEMORY_PAGE_BYTES + bytes > MEMORY_PAGE_BYTES) ||
                (G_UNLIKELY(slot->variable != cell.variable) &&
                 !is_usual_call(thread, slot, cell.variable, (Call){.slot = address, .site = site})))
                break;
            start_run(sieve, run, page, address, (Touch){address + page->shift, slot->account, bytes}, time);
        }
        if (recorded)
            *recorded++ =
                (RecordedAccess){.address = address + page->shift,
                                 .offset = (guint32)offset_in(&follower->canon->map->blocks[cell.block], address),
                                 .site = site,
                                 .variable = cell.variable,
                                 .bytes = (guint16)bytes,
                                 .type = (guint8)follower_site(follower, site)->probe.type};
        slot->accesses++;
        time++;
    }
    follower->total += time - sieve->time;
    sieve->time = time;
    return record;
}

G_GNUC_NO_INLINE static const TraceRecord *name_only(Follower *follower, Thread *thread, const TraceRecord *record,
                                                     const TraceRecord *end)
{
    return name_accesses(follower, thread, record, end, NULL);
}

/* Without a shadow, the first of each run is all that matters, and it can be passed on at once. */
G_GNUC_NO_INLINE static const TraceRecord *count_only(Follower *follower, const TraceRecord *record,
                                                      const TraceRecord *end)
{
    const guint64 mask = follower->sieve.class_mask;
    SieveRun *runs = follower->sieve.runs;
    const Canon *canon = follower->canon;
    const TraceRecord *first = record;
    size_t room;
    Touch *start = cores_room(follower->cores, &room), *touch = start;
    for (end = record + MIN((size_t)(end - record), room); record < end; record++) {
        const guint64 address = record->value, line = address >> LINE_BITS;
        const guint32 bytes = record->tag & TAG_SPECIAL;
        const guint64 last = (address + bytes - 1) >> LINE_BITS;
        if (G_LIKELY(runs[line & mask].line == last))
            continue;
        const MemoryPage *page = canon_recent(canon, address);
        if (G_UNLIKELY(page->number != address >> PAGE_BITS || bytes > LINE_BYTES))
            break;
        *touch++ = (Touch){address + page->shift, 0, bytes};
        runs[line & mask].line = line;
        runs[last & mask].line = last;
    }
    cores_run(follower->cores, (size_t)(touch - start));
    follower->total += (guint64)(record - first);
    return record;
}

/* With several cores, each access goes to the caches at once. */
static const TraceRecord *share_accesses(Follower *follower, Thread *thread, const TraceRecord *record,
                                         const TraceRecord *end)
{
    SiteSlot *slots = follower_slots(follower, thread);
    const TraceRecord *first = record;
    for (; record < end; record++) {
        const guint64 address = record->value;
        const guint32 site = record->tag >> TAG_SHIFT & follower->site_mask;
        const MemoryPage *page = canon_recent(follower->canon, address);
        const MemoryCell cell = memory_page_cell(page, address);
        if (page->number != address >> PAGE_BITS || slots[site].variable != cell.variable)
            break;
        slots[site].accesses++;
        cores_share(follower->cores, thread->core,
                    (Touch){address + page->shift, slots[site].account, record->tag & TAG_SPECIAL},
                    follower_site(follower, site)->probe.type != ACCESS_READ,
                    offset_in(&follower->canon->map->blocks[cell.block], address));
    }
    follower->total += (guint64)(record - first);
    return record;
}

/* Gives the streams their accounts and canonical addresses, and ends the loop where one would need others. */
static bool name_loop(Follower *follower, const SiteSlot *slots, const TraceRecord *records, StridedLoop *loop)
{
    for (size_t i = 0; i < loop->stream_count; i++) {
        Touch *touch = &loop->streams[i].touch;
        const SiteSlot *slot = &slots[records[i].tag >> TAG_SHIFT & follower->site_mask];
        const MemoryPage *page = canon_recent(follower->canon, touch->address);
        if (page->number != touch->address >> PAGE_BITS ||
            (follower->symbols && slot->variable != memory_page_cell(page, touch->address).variable))
            return false;
        loop->iterations =
            canon_count_alike(follower->canon, page, touch->address, loop->streams[i].stride, loop->iterations);
        touch->address += page->shift;
        touch->account = follower->symbols ? slot->account : 0;
    }
    return loop->iterations >= LOOP_LEAST_ITERATIONS;
}

/* Returns how many of the records it took: a loop's, or none. */
G_GNUC_NO_INLINE static size_t take_loop(Follower *follower, const Thread *thread, const TraceRecord *records,
                                         size_t count)
{
    SiteSlot *slots = follower_slots(follower, thread);
    StridedLoop loop;
    const bool is_named = loop_find(records, count, &loop) && name_loop(follower, slots, records, &loop);
    const bool is_taken = is_named && loop_run(&loop, &follower->sieve, follower->symbols != NULL);
    for (size_t i = 0; is_taken && follower->symbols && i < loop.stream_count; i++)
        slots[records[i].tag >> TAG_SHIFT & follower->site_mask].accesses += loop.iterations;
    const size_t taken = is_taken ? loop.stream_count * loop.iterations : 0;
    follower->total += taken;
    follower->look_spacing = is_taken ? 0 : CLAMP(2 * follower->look_spacing, NEAREST_LOOK, FARTHEST_LOOK);
    follower->next_look = follower->total + follower->look_spacing;
    if (is_named && !is_taken)
        follower->next_look += loop.stream_count * loop.iterations;
    return taken;
}

/* A lone thread's records, of which none is to be recorded. */
static const TraceRecord *take_unrecorded(Follower *follower, Thread *thread, const TraceRecord *record,
                                          const TraceRecord *end)
{
    while (record < end) {
        if (follower->total >= follower->next_look) {
            record += take_loop(follower, thread, record, (size_t)(end - record));
            continue;
        }
        const TraceRecord *stop = record + MIN((size_t)(end - record), follower->next_look - follower->total);
        record = follower->symbols
                     ? name_only(follower, thread, record,
                                 record + MIN((size_t)(stop - record), SIEVE_WINDOW - follower->sieve.time))
                     : count_only(follower, record, stop);
        if (record < stop)
            break;
    }
    return record;
}

/* For the sieve, the class of a record's first byte must not be that of its last, unless they are in one line. */
bool follower_can_hurry(const Follower *follower)
{
    const Sieve *sieve = &follower->sieve;
    return !follower->request->din && (follower->core_count > 1 ||
                                       (sieve->line_bits == LINE_BITS && sieve->class_mask > TAG_SPECIAL / LINE_BYTES));
}

const TraceRecord *follower_hurry(Follower *follower, Thread *thread, const TraceRecord *record, const TraceRecord *end)
{
    const guint64 before = follower->total;
    size_t room = follower->recorder.next - before;
    if (follower->core_count > 1)
        return share_accesses(follower, thread, record, record + MIN((size_t)(end - record), room));
    if (room)
        return take_unrecorded(follower, thread, record, record + MIN((size_t)(end - record), room));
    RecordedAccess *recorded = recorder_room(&follower->recorder, &room);
    end = record + MIN(MIN((size_t)(end - record), room), SIEVE_WINDOW - follower->sieve.time);
    record = name_accesses(follower, thread, record, end, recorded);
    recorder_advance(&follower->recorder, follower->total - before);
    return record;
}
