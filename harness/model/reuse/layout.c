/* Gives each block axes, and turns addresses into subscripts along them.
 *
 * The axes come from the types and strides of all of the block's touches, so that a[i * n + j] in one function and
 * A[i][j] in another meet. A touch that runs on across rows, as memset does, merges the axes that it ignores.
 */
#include "model/reuse/course.h"

#include <math.h>

/* A constant stride of this many bytes starts a new row, as in a[i * 1000 + j]. */
enum { LEAST_ROW = 64 };
enum { TWIN_WINDOW = 64 };

/* How far a subscript may exceed its row before it is taken to run on, and a stride fall short of one. */
static const double overrun = 1.25;
static const double shortfall = 0.125;

static long weight_of(double value)
{
    return lrint(fmax(-0x1p40, fmin(0x1p40, value)));
}

static const Quantity *without_counters(const Course *course, const Quantity *quantity)
{
    const Quantity *zero = quantity_number(course->arena, 0);
    for (unsigned depth = quantity_depth_of(quantity, true); depth > 0; depth--)
        quantity = quantity_substitute(quantity, course->counters[depth - 1], zero);
    return quantity;
}

/* A size that multiplies a counter, such as a tile's, is taken at its witness. */
static void set_rows(const Course *course, Scope *scope)
{
    Linear rows[MAX_ROWS];
    Polytope own = {.rows = rows};
    if (scope->is_loop)
        polytope_bound(&own, MAX_AXES + scope->depth - 1, quantity_number(course->arena, -1), NULL);
    for (const QuantityList *bound = scope->bounds; bound; bound = bound->next) {
        Linear row = {.constant = without_counters(course, bound->quantity)};
        for (unsigned d = 0; d < scope->depth; d++)
            row.weights[MAX_AXES + d] =
                weight_of(quantity_value(quantity_coefficient(bound->quantity, course->counters[d])));
        polytope_add(&own, row);
    }
    scope->own = own;
    scope->own.rows = arena_copy(course->arena, rows, own.count * sizeof *rows);
}

const Quantity *take_pitches(const Quantity **bytes, const Quantity *pitch)
{
    const Quantity *count = quantity_divide(*bytes, pitch, bytes);
    const double share = quantity_value(*bytes) / quantity_value(pitch);
    /* Where the pitch is not a factor, only the count keeps its form. */
    if (fabs(share) > 2) {
        count = quantity_add(count, 1 / quantity_value(pitch), *bytes);
        const Quantity *whole = quantity_floor(count);
        *bytes = quantity_number(pitch->arena, rint(quantity_excess(count, whole) * quantity_value(pitch)));
        return whole;
    }
    const Quantity *whole = quantity_floor(quantity_shift(count, share));
    *bytes = quantity_add(*bytes, quantity_excess(count, whole), pitch);
    return whole;
}

/* How many pitches a stride holds; leaves the rest, which may be a little below 0. */
static const Quantity *take_steps(const Quantity **stride, const Quantity *pitch)
{
    const Quantity *steps = quantity_divide(*stride, pitch, stride);
    const double share = quantity_value(*stride) / quantity_value(pitch);
    const double more = copysign(floor(fabs(share) + shortfall), share);
    *stride = quantity_add(*stride, -more, pitch);
    return quantity_shift(steps, more);
}

static void add_pitch(Block *block, const Quantity *pitch)
{
    unsigned at = 0;
    while (at < block->axes && quantity_excess(block->pitches[at], pitch) > 0)
        at++;
    if (block->axes == MAX_AXES || at == block->axes || quantity_excess(block->pitches[at], pitch) == 0)
        return;
    for (unsigned a = block->axes++; a > at; a--)
        block->pitches[a] = block->pitches[a - 1];
    block->pitches[at] = pitch;
}

/* The block's axes make it a few steps along each. */
static bool explains(const Block *block, const Quantity *stride)
{
    for (unsigned a = 0; a < block->axes; a++) {
        const Quantity *steps = take_steps(&stride, block->pitches[a]);
        const double bytes = fabs(quantity_value(steps) * quantity_value(block->pitches[a]));
        if (!quantity_is_number(steps) || (fabs(quantity_value(steps)) >= 4 && bytes >= (double)LEAST_ROW))
            return false;
    }
    return true;
}

/* So that the n of a[i * n + j] comes before the n + 1 of a[i * n + i]. */
static int by_simplicity(const void *one, const void *other)
{
    const Quantity *left = *(const Quantity *const *)one;
    const Quantity *right = *(const Quantity *const *)other;
    const double excess = quantity_excess(left, right);
    return left->count != right->count ? (int)left->count - (int)right->count : (excess > 0) - (excess < 0);
}

static gboolean is_same(const void *one, const void *other)
{
    return quantity_equal(one, other);
}

static void add_strides(const Course *course, const Touch *touch, GPtrArray *strides)
{
    for (const Scope *loop = touch->scope; loop && strides->len < MAX_ROWS; loop = loop->parent) {
        const Quantity *stride =
            loop->is_loop ? quantity_coefficient(touch->address, course->counters[loop->depth - 1]) : NULL;
        if (!stride || stride->count == 0)
            continue;
        /* Tiles are not rows. */
        const Quantity *single = loop->step ? quantity_divide_exactly(stride, loop->step) : NULL;
        stride = quantity_scale(single ? single : stride, copysign(1, quantity_value(stride)));
        if (!g_ptr_array_find_with_equal_func(strides, stride, is_same, NULL))
            g_ptr_array_add(strides, as_item(stride));
    }
}

static void choose_axes(const Course *course, Block *block, const GPtrArray *touches)
{
    g_autoptr(GPtrArray) strides = g_ptr_array_new();
    long element = 0;
    for (unsigned t = 0; t < touches->len; t++) {
        const Touch *touch = touches->pdata[t];
        element = common_divisor(element, touch->bytes);
        add_strides(course, touch, strides);
    }
    block->pitches[block->axes++] = quantity_number(course->arena, (double)element);
    for (const QuantityList *pitch = block->declared; pitch; pitch = pitch->next)
        add_pitch(block, pitch->quantity);
    g_ptr_array_sort(strides, by_simplicity);
    for (unsigned s = 0; s < strides->len; s++)
        if (!explains(block, strides->pdata[s]))
            add_pitch(block, strides->pdata[s]);
}

static void split_address(const Course *course, Touch *touch)
{
    const Block *block = touch->block;
    const Quantity *origin = without_counters(course, touch->address);
    const Quantity *strides[MAX_LOOPS];
    for (unsigned d = 0; d < touch->scope->depth; d++)
        strides[d] = quantity_coefficient(touch->address, course->counters[d]);
    for (unsigned a = 0; a < block->axes; a++) {
        if (!touch_keeps_to(touch, a))
            continue;
        Linear *subscript = &touch->subscripts[a];
        *subscript = (Linear){.constant = take_pitches(&origin, block->pitches[a])};
        for (unsigned d = 0; d < touch->scope->depth; d++)
            if (strides[d]->count > 0)
                subscript->weights[MAX_AXES + d] =
                    weight_of(quantity_value(take_steps(&strides[d], block->pitches[a])));
    }
}

/* The least and greatest that a subscript is. False if the touch never runs. */
static bool find_extent(const Touch *touch, unsigned axis, double *low, double *high)
{
    Linear rows[MAX_ROWS];
    Polytope polytope = {.rows = rows};
    const Point none = {{NULL}};
    const Quantity *ends[2];
    Arena *arena = touch->address->arena;
    arena_begin_scratch(arena);
    polytope_equate(&polytope, 0, touch->subscripts[axis]);
    scope_restrict(touch->scope, &none, 0, &polytope);
    polytope_order(&polytope);
    const bool runs = !polytope.is_empty && polytope_range(&polytope, 0, &none, &ends[0], &ends[1]);
    arena_end_scratch(arena);
    if (!runs)
        return false;
    *low = quantity_value(ends[0]);
    *high = quantity_value(ends[1]);
    return true;
}

/* Moves whole rows from each subscript to the one before, so that a[i * n - 1 + j] is [i][j - 1] and not
 * [i - 1][n - 1 + j]. False if it had to merge two axes instead. */
static bool settle_rows(Touch *touch)
{
    const Quantity *const *pitches = touch->block->pitches;
    for (unsigned axis = touch->block->axes - 1, outer = axis; outer-- > 0;) {
        double low = 0;
        double high = 0;
        if (!touch_keeps_to(touch, outer))
            continue;
        if (!find_extent(touch, axis, &low, &high))
            return true;
        const double length = quantity_value(pitches[outer]) / quantity_value(pitches[axis]);
        if (high - low + 1 > overrun * length) {
            touch->axes &= ~(1U << outer);
            return false;
        }
        const double rows = floor((low + high) / 2 / length);
        const Quantity *row = pitches[outer];
        Linear *subscripts = touch->subscripts;
        subscripts[axis].constant = quantity_add(subscripts[axis].constant, -rows, take_pitches(&row, pitches[axis]));
        subscripts[outer].constant = quantity_shift(subscripts[outer].constant, rows);
        axis = outer;
    }
    return true;
}

static void lay_out_block(const Course *course, const GPtrArray *touches)
{
    Block *block = ((const Touch *)touches->pdata[0])->block;
    choose_axes(course, block, touches);
    for (unsigned t = 0; t < touches->len; t++) {
        Touch *touch = touches->pdata[t];
        const Touch *twin = touch;
        for (unsigned back = 1; twin == touch && back <= MIN(t, TWIN_WINDOW); back++) {
            const Touch *earlier = touches->pdata[t - back];
            if (earlier->scope == touch->scope && quantity_equal(earlier->address, touch->address))
                twin = earlier;
        }
        touch->twin = twin->number;
        touch->axes = twin == touch ? (1U << block->axes) - 1 : twin->axes;
        touch->subscripts =
            twin == touch ? arena_allocate(course->arena, block->axes * sizeof(Linear)) : twin->subscripts;
        for (bool is_settled = twin != touch; !is_settled; is_settled = settle_rows(touch))
            split_address(course, touch);
    }
}

void course_lay_out(const Course *course)
{
    for (unsigned s = 0; s < course->scopes->len; s++)
        set_rows(course, course->scopes->pdata[s]);
    g_autoptr(GHashTable) by_block = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (unsigned t = 0; t < course->touches->len; t++) {
        Touch *touch = course->touches->pdata[t];
        if (!touch->address)
            continue;
        if (!g_hash_table_contains(by_block, touch->block))
            g_hash_table_insert(by_block, touch->block, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(by_block, touch->block), touch);
    }
    GHashTableIter blocks;
    void *touches = NULL;
    g_hash_table_iter_init(&blocks, by_block);
    while (g_hash_table_iter_next(&blocks, NULL, &touches))
        lay_out_block(course, touches);
}
