#include "model/walk.h"

enum { ROW_WORK = 20, STRETCH_WORK = 15 };

static long period_of(const AddressMap *map, const Level *level)
{
    long period = 1;
    for (const Reference *reference = map->references; reference < map->references + map->count; reference++)
        if (ABS(reference->strides[level->loop]) < 1L << map->line_shift)
            period = MAX(period, stride_period(reference->strides[level->loop] * level->step, map->line_shift));
    return period;
}

Walk walk_new(const AddressMap *map, const Transform *transform)
{
    g_assert(transform->vectors == 0 && map->band->loops > 0);
    const unsigned depth = map->band->depth;
    Walk walk = {.map = map,
                 .jam_depth = depth + transform->jam_loop,
                 .cursors = g_new(Cursor, (size_t)transform->jam * map->count),
                 .stretches = g_new(Stretch, (size_t)transform->jam * map->domains->len)};
    for (; walk.count < depth; walk.count++)
        walk.levels[walk.count] = (Level){.loop = walk.count, .step = 1};
    Level levels[MAX_LEVELS];
    const unsigned count = transform_levels(transform, map->band, levels);
    for (unsigned l = 0; l < count && !levels[l].is_unrolled; l++) {
        levels[l].loop += depth;
        walk.levels[walk.count++] = levels[l];
    }
    /* Unrolling the innermost loop changes no order. */
    walk.levels[walk.count - 1].step = 1;
    for (unsigned l = 0; l < walk.count; l++)
        walk.periods[l] = period_of(map, &walk.levels[l]);
    return walk;
}

void walk_clear(Walk *walk)
{
    g_clear_pointer(&walk->cursors, g_free);
    g_clear_pointer(&walk->stretches, g_free);
}

static const Domain *domain_at(const Walk *walk, unsigned number)
{
    return g_ptr_array_index(walk->map->domains, number);
}

/* A loop runs over the values that its counter takes within the loops round it. */
static bool tighten(const Walk *walk, Span *span)
{
    if (!domain_clip(domain_at(walk, 0), &span->box))
        return false;
    span->is_solid = true;
    for (unsigned d = 0; d < walk->map->domains->len && span->is_solid; d++)
        span->is_solid = domain_covers(domain_at(walk, d), &span->box);
    return true;
}

bool span_root(const Walk *walk, Span *root)
{
    *root = (Span){.box = walk->map->bounds};
    return walk->map->count > 0 && tighten(walk, root);
}

static long span_length(const Walk *walk, const Span *span)
{
    const unsigned loop = walk->levels[span->level].loop;
    return span->box.high[loop] - span->box.low[loop];
}

long span_whole_trips(const Walk *walk, const Span *span)
{
    const long step = walk->levels[span->level].step;
    return step == 1 ? span_length(walk, span) : span_length(walk, span) / step;
}

long span_trips(const Walk *walk, const Span *span)
{
    const Level *level = &walk->levels[span->level];
    const long whole = span_whole_trips(walk, span), rest = span_length(walk, span) - whole * level->step;
    return whole + (level->is_tile ? rest > 0 : rest);
}

static long iteration_start(const Walk *walk, const Span *span, long iteration)
{
    const Level *level = &walk->levels[span->level];
    const long start = span->box.low[level->loop] + iteration * level->step;
    if (start <= span->box.high[level->loop] || level->is_tile)
        return MIN(start, span->box.high[level->loop]);
    return start - (iteration - span_whole_trips(walk, span)) * (level->step - 1);
}

Span span_part(const Walk *walk, const Span *span, long begin, long end)
{
    const unsigned loop = walk->levels[span->level].loop;
    Span part = *span;
    part.box.low[loop] = iteration_start(walk, span, begin);
    part.box.high[loop] = iteration_start(walk, span, end);
    return part;
}

bool span_enter(const Walk *walk, const Span *span, long iteration, Span *inner)
{
    *inner = span_part(walk, span, iteration, iteration + 1);
    inner->level++;
    return inner->is_solid || tighten(walk, inner);
}

double span_volume(const Walk *walk, const Span *span)
{
    return box_volume(&span->box, walk->map->counters);
}

static Stretch stretch_from_start(const Domain *domain, const Box *row, unsigned loop)
{
    Box part = *row;
    if (!domain_clip(domain, &part))
        return (Stretch){row->high[loop], false};
    if (part.low[loop] > row->low[loop])
        return (Stretch){part.low[loop], false};
    for (long length = part.high[loop] - part.low[loop]; length > 0; length /= 2) {
        part.high[loop] = part.low[loop] + length;
        if (domain_covers(domain, &part))
            return (Stretch){part.high[loop], true};
    }
    return (Stretch){part.high[loop], false};
}

static long copies_in(const Walk *walk, const Span *row)
{
    const unsigned jam = walk->jam_depth;
    return jam == walk->levels[row->level].loop ? 1 : row->box.high[jam] - row->box.low[jam];
}

/* Finds those that have ended before the rest of a row, or else all. Returns where the first of them ends. */
static long update_stretches(const Walk *walk, const Span *rest, bool is_new_row, uint64_t *work)
{
    const unsigned loop = walk->levels[rest->level].loop, jam = walk->jam_depth;
    Stretch *stretch = walk->stretches;
    long end = rest->box.high[loop];
    for (long copy = 0, copies = copies_in(walk, rest); copy < copies; copy++)
        for (unsigned d = 0; d < walk->map->domains->len; d++, stretch++) {
            if (is_new_row || stretch->end <= rest->box.low[loop]) {
                Box row = rest->box;
                if (jam != loop)
                    row.high[jam] = (row.low[jam] += copy) + 1;
                *stretch = stretch_from_start(domain_at(walk, d), &row, loop);
                *work += STRETCH_WORK;
            }
            end = MIN(end, stretch->end);
        }
    return end;
}

/* Lists the references that are made at the start of the row, and counts them. */
static unsigned list_cursors(const Walk *walk, const Span *row)
{
    const AddressMap *map = walk->map;
    Cursor *first = g_newa(Cursor, map->count);
    for (unsigned r = 0; r < map->count; r++) {
        const Reference *reference = &map->references[r];
        first[r] = (Cursor){reference_address(reference, row->box.low, map->counters),
                            reference->strides[walk->levels[row->level].loop], reference};
    }
    Cursor *next = walk->cursors;
    const Stretch *stretches = walk->stretches;
    for (long copies = copies_in(walk, row); copies > 0; copies--, stretches += map->domains->len)
        for (unsigned r = 0; r < map->count; r++) {
            if (row->is_solid || stretches[first[r].reference->domain].is_inside)
                *next++ = first[r];
            first[r].address += first[r].reference->strides[walk->jam_depth];
        }
    return (unsigned)(next - walk->cursors);
}

uint64_t span_visit(const Walk *walk, const Span *span, RowVisitor *visitor, void *data)
{
    uint64_t work = 0;
    if (span->level + 1 < walk->count) {
        Span inner;
        for (long iteration = 0, trips = span_trips(walk, span); iteration < trips; iteration++)
            if (span_enter(walk, span, iteration, &inner))
                work += span_visit(walk, &inner, visitor, data);
        return work;
    }
    const unsigned loop = walk->levels[span->level].loop;
    for (Span rest = *span; span_length(walk, &rest) > 0;) {
        const bool is_new_row = rest.box.low[loop] == span->box.low[loop];
        const long end = span->is_solid ? span->box.high[loop] : update_stretches(walk, &rest, is_new_row, &work);
        const unsigned count = list_cursors(walk, &rest);
        if (count > 0)
            visitor(walk->cursors, count, end - rest.box.low[loop], data);
        rest.box.low[loop] = end;
        work += ROW_WORK + count / 4;
    }
    return work;
}
