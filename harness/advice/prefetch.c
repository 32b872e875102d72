/* Misses that no cure removes, but whose addresses are known ahead. */
#include "advice/inquiry.h"
#include "advice/suspects.h"

/* What prefetching has to cover, and what an access and its arithmetic take when nothing misses. */
enum { MEMORY_CYCLES = 300, ACCESS_CYCLES = 3, LEAST_PREFETCHED_LINES = 4 };

/* An array that the loop reads in order, once for each access of the use, and whose elements could be subscripts. */
static const RecordedAccess *index_access(const Inquiry *inquiry)
{
    const Sample *sample = &inquiry->sample;
    const size_t middle = sample->iterations->len / 2;
    const RecordedAccess *own = sample_iteration(sample, middle), *before = sample_iteration(sample, middle - 1);
    for (const RecordedAccess *access = before + 1; access < own; access++) {
        const DataVariable *data = &inquiry->profile->variables[access->variable].data;
        const char *type = data->shape.element_type ? data->shape.element_type : "";
        if (access->type != ACCESS_READ || access->variable == own->variable || data->storage == STORAGE_OTHER ||
            g_regex_match_simple("^(float|double|real)", type, G_REGEX_RAW, 0))
            continue;
        for (const RecordedAccess *earlier = sample_iteration(sample, middle - 2) + 1; earlier < before; earlier++)
            if (earlier->site == access->site && access->address - earlier->address - 1 < inquiry->cache->line_bytes)
                return access;
    }
    return NULL;
}

/* Hardware prefetches short strides, and what the second level holds comes soon enough. */
void inquire_prefetching(Inquiry *inquiry)
{
    Counsel *counsel = inquiry->counsel;
    const CacheProfile *profile = inquiry->profile;
    const Sample *sample = &inquiry->sample;
    const unsigned level = MIN(1, profile->caches.levels - 1);
    const MissCounts far = copies_counts(profile, inquiry->use, level);
    const RecordedAccess *index = sample->is_scattered ? index_access(inquiry) : NULL;
    const bool leaps = sample->is_regular && sample->leaps &&
                       (guint64)ABS(sample->step) >= LEAST_PREFETCHED_LINES * (guint64)inquiry->cache->line_bytes;
    if ((!index && !leaps) || 2 * far.misses < copies_counts(profile, inquiry->use, 0).accesses ||
        2 * far.conflict > far.misses || !counsel_matters(counsel, level, (double)far.misses))
        return;
    const guint64 iterations = sample->iterations->len * (leaps ? sample_unrolling(sample) : 1);
    const guint64 cycles = ACCESS_CYCLES * sample->count / iterations,
                  ahead = (MEMORY_CYCLES + cycles - 1) / MAX(cycles, 1);
    const char *name = say_name(counsel, inquiry->use->variable);
    const char *finding =
        leaps ? say(counsel, "%s is fetched from beyond L%u in strides of %s, which hardware seldom foresees", name,
                    level + 1, say_bytes(counsel, (guint64)ABS(sample->step)))
              : say(counsel, "%s is fetched from beyond L%u in no regular order, while %s is read in order", name,
                    level + 1, say_name(counsel, index->variable));
    const char *remedy = say(
        counsel, "%sprefetch %" G_GUINT64_FORMAT " iterations ahead%s", leaps ? "" : "if that gives the places, ",
        ahead, leaps ? say(counsel, ", which is %s on", say_bytes(counsel, ahead * (guint64)ABS(sample->step))) : "");
    inquiry_suggest(inquiry, CURE_PREFETCH, 0, finding, remedy)->amount = ahead;
}
