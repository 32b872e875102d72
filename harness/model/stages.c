#include "model/stages.h"

#include "model/sketch.h"

enum {
    SMALL_ITERATION = 256,  /* references */
    SKETCH_OVERHEAD = 100,  /* work, for each iteration */
    BASE_CACHES = 4,        /* an iteration of the base has at most this many times the cache's lines */
    LARGEST_SKETCH = 25000, /* lines */
    LONGEST_HISTORY = 16,
};

/* The references of a group follow each other at a fixed distance. */
static long history_of(const AddressMap *map, const Level *level)
{
    const long extent = map->bounds.high[level->loop] - map->bounds.low[level->loop];
    long history = 1;
    for (const Reference *reference = map->references; reference < map->references + map->count; reference++) {
        const long stride = ABS(reference->strides[level->loop]);
        for (const Reference *other = map->references; stride > 0 && other < reference; other++) {
            const long apart = (ABS(other->origin - reference->origin) + stride / 2) / stride;
            if (other->group == reference->group && apart < extent / 2)
                history = CLAMP((apart + level->step - 1) / level->step, history, LONGEST_HISTORY);
        }
    }
    return history;
}

/* In a window, an iteration is sketched twice: its first touches, then its last. */
static double sketch_cost(double work)
{
    return 2 * work + (double)SKETCH_OVERHEAD;
}

static Stages guess_stages(const Cache *cache, const Walk *walk)
{
    const double base_lines = MIN((double)BASE_CACHES * cache->set_count * cache->ways, (double)LARGEST_SKETCH);
    Box box = walk->map->bounds;
    Stages stages = {.base = walk->count};
    for (;; stages.bottom++) {
        const Level *level = &walk->levels[stages.bottom];
        const long length = box.high[level->loop] - box.low[level->loop];
        box.high[level->loop] = box.low[level->loop] + MIN(length, level->step);
        const double references = box_volume(&box, walk->map->counters) * walk->map->count;
        const double lines = sketch_lines(walk->map, &box);
        const bool is_bottom = references <= (double)SMALL_ITERATION || stages.bottom + 1 == walk->count;
        stages.levels[stages.bottom] = (Stage){.cost = is_bottom ? references : sketch_cost(lines),
                                               .trips = (length + level->step - 1) / level->step,
                                               .history = history_of(walk->map, level),
                                               .is_oversized = lines > (double)LARGEST_SKETCH};
        if (is_bottom || lines <= base_lines)
            stages.base = MIN(stages.base, stages.bottom);
        if (is_bottom)
            return stages;
    }
}

/* From the base down, most of the budget is at stake, so an iteration in the middle is weighed. */
Stages stages_plan(Probe *probe, const Walk *walk, const Span *root)
{
    Stages stages = guess_stages(&probe->cache, walk);
    Span span = *root;
    for (unsigned level = 0; level <= stages.bottom && level + 1 < walk->count; level++) {
        const long whole = span_whole_trips(walk, &span), middle = (whole > 0 ? whole : span_trips(walk, &span)) / 2;
        if (level >= stages.base) {
            const Span iteration = span_part(walk, &span, middle, middle + 1);
            const uint64_t before = probe->work;
            (level == stages.bottom ? probe_run : sketch_last_touches)(probe, walk, &iteration);
            const double work = (double)(probe->work - before);
            stages.levels[level].cost = level == stages.bottom ? MAX(work, 1) : sketch_cost(work);
        }
        if (!span_enter(walk, &span, middle, &span))
            break;
    }
    return stages;
}
