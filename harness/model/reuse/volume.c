/* Sweeps each axis in turn. Between the ends of shapes, a cross-section is the same all along, or else changes
 * smoothly enough for a few samples: the midpoint rule is exact for triangles. */
#include "model/reuse/volume.h"

#include <math.h>
#include <stdlib.h>

enum { SAMPLES = 4, MAX_GRID = 1 << 12, SHAPE_FUEL = 2 };

typedef struct {
    Arena *arena;
    const Quantity *const *pitches;
    unsigned line_bytes;
    long *fuel;
    Point point;
} Sweep;

/* A shape's values along one axis. */
typedef struct {
    const Shape *shape;
    const Quantity *low, *end;
    double from, to; /* the same at the witnesses */
} Stretch;

/* Some rows, and how far the lines of the last reach beyond them. */
typedef struct {
    const Quantity *bytes, *overhang;
} Cover;

static const Quantity *sweep_axis(Sweep *sweep, unsigned axis, const Shape **shapes, unsigned count);

static bool slants(const Shape *shape, unsigned axis)
{
    for (unsigned r = 0; r < shape->bounds.count; r++)
        if (shape->bounds.rows[r].last > (int)axis && shape->bounds.rows[r].weights[axis] != 0)
            return true;
    return false;
}

/* From a value to the shape's first at or after it. */
static long distance_to_grid(const Shape *shape, unsigned axis, double value)
{
    const long step = shape->steps[axis];
    return (lrint(fmod(shape->origins[axis] - value, (double)step)) + step) % step;
}

static long distance_to_any(const Shape **shapes, unsigned count, unsigned axis, double value)
{
    long least = G_MAXLONG;
    for (unsigned s = 0; s < count; s++)
        least = MIN(least, distance_to_grid(shapes[s], axis, value));
    return least;
}

/* Of `length` rows from `start`, one by one. Where the lines of one reach into the next, they count once. */
static Cover cover_rows(Sweep *sweep, unsigned axis, const Shape **shapes, unsigned count, const Quantity *start,
                        long length)
{
    Cover cover = {quantity_number(sweep->arena, 0), quantity_number(sweep->arena, 0)};
    const Shape **present = arena_allocate(sweep->arena, count * sizeof(Shape *));
    const double first = quantity_value(start);
    for (long row = distance_to_any(shapes, count, axis, first); row < length && *sweep->fuel > 0;) {
        unsigned found = 0;
        for (unsigned s = 0; s < count; s++)
            if (distance_to_grid(shapes[s], axis, first + (double)row) == 0)
                present[found++] = shapes[s];
        const long gap = 1 + distance_to_any(shapes, count, axis, first + (double)row + 1);
        sweep->point.at[axis] = quantity_shift(start, (double)row);
        const Quantity *section = sweep_axis(sweep, axis + 1, present, found);
        const Quantity *own = quantity_least(quantity_scale(sweep->pitches[axis], (double)gap), section);
        cover = (Cover){quantity_add(cover.bytes, 1, own), quantity_add(section, -1, own)};
        row += gap;
    }
    return cover;
}

/* Of rows [low, end), all along which the same shapes are present. */
static Cover cover_segment(Sweep *sweep, unsigned axis, const Shape **shapes, unsigned count, const Quantity *low,
                           const Quantity *end)
{
    long grid = 1;
    unsigned samples = 1;
    for (unsigned s = 0; s < count; s++) {
        const long step = shapes[s]->steps[axis];
        const double multiple = (double)grid / (double)common_divisor(grid, step) * (double)step;
        grid = multiple <= (double)MAX_GRID ? (long)multiple : MAX(grid, step);
        samples = slants(shapes[s], axis) ? SAMPLES : samples;
    }
    const Quantity *length = quantity_add(end, -1, low);
    if (quantity_is_number(length) && quantity_value(length) <= (double)(grid * samples))
        return cover_rows(sweep, axis, shapes, count, low, lrint(quantity_value(length)));
    Cover cover = {quantity_number(sweep->arena, 0), quantity_number(sweep->arena, 0)};
    for (unsigned s = 0; count > 0 && s < samples; s++) {
        const Quantity *middle = quantity_add(low, (s + 0.5) / samples, length);
        const Quantity *start = samples == 1 ? low : quantity_floor(quantity_shift(middle, -(double)(grid - 1) / 2));
        const Cover sample = cover_rows(sweep, axis, shapes, count, start, grid);
        cover = (Cover){quantity_add(cover.bytes, 1.0 / (double)(grid * samples), sample.bytes), sample.overhang};
    }
    cover.bytes = quantity_product(cover.bytes, length);
    return cover;
}

/* The first end of a stretch after a value, or NULL. */
static const Quantity *next_edge(const Stretch *stretches, unsigned count, double *value)
{
    const Quantity *edge = NULL;
    double least = INFINITY;
    for (const Stretch *stretch = stretches; stretch < stretches + count; stretch++) {
        const bool has_begun = stretch->from < *value + 0.5;
        const double at = has_begun ? stretch->to : stretch->from;
        if (at > *value + 0.5 && at < least) {
            least = at;
            edge = has_begun ? stretch->end : stretch->low;
        }
    }
    *value = least;
    return edge;
}

static unsigned find_stretches(Sweep *sweep, unsigned axis, const Shape **shapes, unsigned count, Stretch *stretches)
{
    unsigned found = 0;
    for (unsigned s = 0; s < count; s++) {
        Stretch *stretch = &stretches[found];
        *sweep->fuel -= SHAPE_FUEL + shapes[s]->bounds.count;
        if (!polytope_range(&shapes[s]->bounds, axis, &sweep->point, &stretch->low, &stretch->end))
            continue;
        stretch->shape = shapes[s];
        stretch->end = quantity_shift(stretch->end, (double)shapes[s]->steps[axis]);
        stretch->from = quantity_value(stretch->low);
        stretch->to = quantity_value(stretch->end);
        found++;
    }
    return found;
}

static const Quantity *sweep_axis(Sweep *sweep, unsigned axis, const Shape **shapes, unsigned count)
{
    while (axis < MAX_AXES && !sweep->pitches[axis])
        axis++;
    if (axis == MAX_AXES)
        return quantity_number(sweep->arena, sweep->line_bytes);
    Stretch *stretches = arena_allocate(sweep->arena, count * sizeof *stretches);
    const Shape **present = arena_allocate(sweep->arena, count * sizeof(Shape *));
    count = find_stretches(sweep, axis, shapes, count, stretches);
    Cover cover = {quantity_number(sweep->arena, 0), quantity_number(sweep->arena, 0)};
    double from = -INFINITY;
    const Quantity *low = next_edge(stretches, count, &from);
    double to = from;
    for (const Quantity *end; *sweep->fuel > 0 && (end = next_edge(stretches, count, &to)); low = end) {
        unsigned found = 0;
        for (unsigned s = 0; s < count; s++)
            if (stretches[s].from < from + 0.5 && stretches[s].to > from + 0.5)
                present[found++] = stretches[s].shape;
        Cover segment = cover_segment(sweep, axis, present, found, low, end);
        if (segment.bytes->count == 0) {
            const Quantity *gap = quantity_product(quantity_add(end, -1, low), sweep->pitches[axis]);
            segment.bytes = quantity_least(cover.overhang, gap);
            segment.overhang = quantity_add(cover.overhang, -1, segment.bytes);
        }
        cover = (Cover){quantity_add(cover.bytes, 1, segment.bytes), segment.overhang};
        *sweep->fuel -= count / 4;
        from = to;
    }
    return quantity_add(cover.bytes, 1, cover.overhang);
}

const Quantity *volume_bytes(Arena *arena, const GPtrArray *shapes, const Quantity *const pitches[MAX_AXES],
                             unsigned line_bytes, long *fuel)
{
    Sweep sweep = {arena, pitches, line_bytes, .fuel = fuel};
    return sweep_axis(&sweep, 0, (void *)shapes->pdata, shapes->len);
}
