#include "model/walk.h"

Walk walk_new(const AddressMap *map, const Transform *transform)
{
    g_assert(transform->vectors == 0 && map->band->loops > 0);
    const unsigned depth = map->band->depth;
    Walk walk = {.map = map,
                 .jam_depth = depth + transform->jam_loop,
                 .cursors = g_new(Cursor, (size_t)transform->jam * map->count)};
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
    return walk;
}

void walk_clear(Walk *walk)
{
    g_clear_pointer(&walk->cursors, g_free);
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

/* How many iterations from the start of a row are alike in being in the domain or not. */
static long stretch_of(const Domain *domain, const Box *row, unsigned loop, bool *is_inside)
{
    Box part = *row;
    *is_inside = false;
    if (!domain_clip(domain, &part))
        return row->high[loop] - row->low[loop];
    if (part.low[loop] > row->low[loop])
        return part.low[loop] - row->low[loop];
    for (long length = part.high[loop] - part.low[loop]; length > 0 && !*is_inside; length /= 2) {
        part.high[loop] = part.low[loop] + length;
        *is_inside = domain_covers(domain, &part);
    }
    return part.high[loop] - part.low[loop];
}

/* Lists the references at the start of the innermost loop, and gives the trips for which that list holds. */
static long list_cursors(const Walk *walk, const Span *span, unsigned *count)
{
    const AddressMap *map = walk->map;
    const unsigned loop = walk->levels[span->level].loop, jam = walk->jam_depth;
    const long copies = jam == loop ? 1 : span->box.high[jam] - span->box.low[jam];
    long trips = span_length(walk, span);
    Cursor *first = g_newa(Cursor, map->count);
    bool *is_inside = g_newa(bool, map->domains->len);
    for (unsigned r = 0; r < map->count; r++) {
        const Reference *reference = &map->references[r];
        first[r] =
            (Cursor){reference_address(reference, span->box.low, map->counters), reference->strides[loop], reference};
    }
    Cursor *next = walk->cursors;
    for (long copy = 0; copy < copies; copy++) {
        for (unsigned d = 0; !span->is_solid && d < map->domains->len; d++) {
            Box row = span->box;
            if (jam != loop)
                row.high[jam] = (row.low[jam] += copy) + 1;
            const long stretch = stretch_of(domain_at(walk, d), &row, loop, &is_inside[d]);
            trips = MIN(trips, stretch);
        }
        for (unsigned r = 0; r < map->count; r++) {
            if (span->is_solid || is_inside[first[r].reference->domain])
                *next++ = first[r];
            first[r].address += first[r].reference->strides[jam];
        }
    }
    *count = (unsigned)(next - walk->cursors);
    return trips;
}

void span_visit(const Walk *walk, const Span *span, RowVisitor *visitor, void *data)
{
    if (span->level + 1 < walk->count) {
        Span inner;
        for (long iteration = 0, trips = span_trips(walk, span); iteration < trips; iteration++)
            if (span_enter(walk, span, iteration, &inner))
                span_visit(walk, &inner, visitor, data);
        return;
    }
    for (Span rest = *span; span_length(walk, &rest) > 0;) {
        unsigned count = 0;
        const long trips = list_cursors(walk, &rest, &count);
        if (count > 0)
            visitor(walk->cursors, count, trips, data);
        rest.box.low[walk->levels[span->level].loop] += trips;
    }
}
