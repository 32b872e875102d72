#include "nest/transform.h"

#include "nest/lanes.h"
#include "nest/streaming.h"
#include "nest/vector_form.h"

#include <isl/aff.h>
#include <isl/space.h>

Transform transform_identity(void)
{
    Transform transform = {.jam = 1};
    for (unsigned loop = 0; loop < MAX_DEPTH; loop++)
        transform.order[loop] = loop;
    return transform;
}

static bool keeps_loops(const Transform *transform, const Band *band)
{
    for (unsigned loop = 0; loop < band->loops; loop++)
        if (transform->order[loop] != loop || transform->tiles[loop] > 0)
            return false;
    return transform->jam == 1;
}

bool transform_is_identity(const Transform *transform, const Band *band)
{
    return keeps_loops(transform, band) && transform->vectors == 0 && !transform->streamed && !transform->ahead &&
           transform->threads <= 1;
}

unsigned transform_position(const Transform *transform, unsigned loop)
{
    unsigned position = 0;
    while (transform->order[position] != loop)
        position++;
    return position;
}

unsigned transform_step(const Transform *transform, unsigned loop)
{
    if (transform->vectors > 0 && transform->vector_loop == loop)
        return transform->vectors * transform->lanes;
    return transform->jam > 1 && transform->jam_loop == loop ? transform->jam : 1;
}

unsigned transform_levels(const Transform *transform, const Band *band, Level levels[MAX_LEVELS])
{
    unsigned count = 0;
    for (unsigned position = 0; position < band->loops; position++) {
        for (unsigned inner = position; position == transform->outside && inner < band->loops; inner++) {
            const unsigned loop = transform->order[inner];
            if (transform->tiles[loop] > 0)
                levels[count++] = (Level){loop, transform->tiles[loop], .is_tile = true};
        }
        const unsigned loop = transform->order[position];
        levels[count++] = (Level){.loop = loop, .step = transform_step(transform, loop)};
    }
    if (transform->jam > 1)
        levels[count++] = (Level){transform->jam_loop, 1, .is_unrolled = true};
    if (transform->vectors > 0)
        levels[count++] = (Level){transform->vector_loop, transform->lanes, .is_unrolled = true};
    return count;
}

/* Takes the set. */
static bool is_inhabited(isl_set *set)
{
    const bool inhabited = isl_set_is_empty(set) != isl_bool_true;
    isl_set_free(set);
    return inhabited;
}

/* The distances that remain once each copy lags behind the one before. Takes the set. */
static isl_set *skewed(isl_set *vectors, const Transform *transform, unsigned innermost)
{
    isl_multi_aff *back = isl_multi_aff_identity_on_domain_space(isl_set_get_space(vectors));
    isl_aff *lagging = isl_aff_set_coefficient_si(isl_multi_aff_get_at(back, (int)innermost), isl_dim_in,
                                                  (int)transform->jam_loop, -(int)transform->skew);
    return isl_set_preimage_multi_aff(vectors, isl_multi_aff_set_at(back, (int)innermost, lagging));
}

/* No level may run a pair backwards. A pair goes on to the next level if it may lie within one step of this one,
 * which for a tile is any pair, since tile sizes are free. Lanes run together, so that only the order of the
 * statements separates them. Returns the loop that breaks this, or band->loops. */
static unsigned breaking_loop(const Transform *transform, const Band *band, const Distance *distance)
{
    Level levels[MAX_LEVELS];
    const unsigned count = transform_levels(transform, band, levels);
    unsigned broken = band->loops;
    isl_set *open = isl_set_copy(distance->vectors);
    for (const Level *level = levels; level < levels + count && broken == band->loops; level++) {
        if (transform->skew > 0 && level->loop == transform->order[band->loops - 1])
            open = skewed(open, transform, level->loop);
        if (is_inhabited(isl_set_upper_bound_si(isl_set_copy(open), isl_dim_set, level->loop, -1)))
            broken = level->loop;
        else if (!level->is_tile)
            open = isl_set_upper_bound_si(open, isl_dim_set, level->loop, (int)level->step - 1);
    }
    const bool keeps_lane_order =
        distance->source->number < distance->sink->number ||
        (distance->source == distance->sink && lanes_run_in_turn(band, transform, distance->source) &&
         distance->source_operand == distance->sink_operand);
    if (broken == band->loops && transform->vectors > 0 && !keeps_lane_order &&
        is_inhabited(isl_set_lower_bound_si(isl_set_copy(open), isl_dim_set, transform->vector_loop, 1)))
        broken = transform->vector_loop;
    isl_set_free(open);
    return broken;
}

bool transform_is_parallel(const Transform *transform, const Band *band, unsigned loop)
{
    bool is_parallel = true;
    for (unsigned d = 0; d < band->distances->len && is_parallel; d++) {
        isl_set *inside = isl_set_copy(g_array_index(band->distances, Distance, d).vectors);
        for (unsigned position = 0; position < transform->outside; position++)
            inside = isl_set_fix_si(inside, isl_dim_set, transform->order[position], 0);
        isl_set *level = isl_set_fix_si(isl_set_copy(inside), isl_dim_set, loop, 0);
        is_parallel = !is_inhabited(isl_set_subtract(inside, level));
    }
    return is_parallel;
}

static void assert_well_formed(const Transform *transform, const Band *band)
{
    for (unsigned loop = 0; loop < band->loops; loop++) {
        const unsigned position = transform_position(transform, loop);
        g_assert(position < band->loops && (position >= transform->outside || transform->tiles[loop] == 0));
        g_assert(transform->skew == 0 || transform->tiles[loop] == 0);
    }
    g_assert(transform->skew == 0 || (transform->jam > 1 && transform->vectors == 0 &&
                                      transform_position(transform, transform->jam_loop) + 2 == band->loops));
    g_assert(transform->threads <= 1 ||
             (!transform->streamed && transform_position(transform, transform->parallel_loop) >= transform->outside));
    g_assert(transform->jam >= 1);
    g_assert(transform->jam == 1 || transform_position(transform, transform->jam_loop) >= transform->outside);
    if (transform->vectors == 0)
        return;
    const unsigned position = transform_position(transform, transform->vector_loop);
    g_assert(position >= transform->outside && position < band->loops && transform->lanes > 1);
    g_assert(transform->streamed || transform->tiles[transform->vector_loop] == 0 ||
             transform->tiles[transform->vector_loop] >= transform->lanes);
    g_assert(transform->jam == 1 || transform_position(transform, transform->jam_loop) + 1 == position);
}

bool transform_check(const Transform *transform, const Band *band, const char *path, GError **error)
{
    assert_well_formed(transform, band);
    if (transform->vectors > 0 && !vector_form_check(band, transform, path, error))
        return false;
    if (transform->streamed && !streaming_check(band, transform, path, error))
        return false;
    if (transform->threads > 1 && !transform_is_parallel(transform, band, transform->parallel_loop))
        return fail_at(error, path, band_loop(band, transform->parallel_loop)->line, "loop %s carries a dependence",
                       band_loop(band, transform->parallel_loop)->counter->name);
    for (unsigned d = 0; d < band->distances->len; d++) {
        const Distance *distance = &g_array_index(band->distances, Distance, d);
        const unsigned loop = breaking_loop(transform, band, distance);
        if (loop < band->loops)
            return fail_at(error, path, distance->sink->line, "that would break a dependence on %s along loop %s",
                           distance->sink_operand->access->array->variable->name, band_loop(band, loop)->counter->name);
    }
    return true;
}

static const char *loop_name(const Band *band, unsigned loop)
{
    return band_loop(band, loop)->counter->name;
}

static void describe_register_tile(GString *text, const Transform *transform, const Band *band)
{
    g_string_append(text, "; register tile of ");
    if (transform->jam > 1)
        g_string_append_printf(text, "%u %s by ", transform->jam, loop_name(band, transform->jam_loop));
    g_string_append_printf(text, "%u %s in vectors of %u", transform->vectors * transform->lanes,
                           loop_name(band, transform->vector_loop), transform->lanes);
    const size_t start = text->len;
    for (unsigned o = 0; o < band->operands->len; o++) {
        const Operand *operand = g_ptr_array_index(band->operands, o);
        const Lanes lanes = lanes_of(band, transform, operand);
        g_autofree char *clause = g_strdup_printf("; %s %s", operand->access->array->variable->name,
                                                  lanes.is_packed ? "packed" : "transposed in registers");
        if ((lanes.is_packed || lanes.layout == LAYOUT_TRANSPOSED) && !strstr(text->str + start, clause))
            g_string_append(text, clause);
    }
    if (lanes_reassociate(band, transform))
        g_string_append(text, "; " REASSOCIATED);
    if (transform->prefetch)
        g_string_append(text, "; next tile prefetched");
}

static void describe_loops(GString *text, const Transform *transform, const Band *band)
{
    g_string_append(text, "order");
    for (unsigned position = 0; position < band->loops; position++)
        g_string_append_printf(text, " %s", loop_name(band, transform->order[position]));
    const char *joint = "; tiles of";
    for (unsigned position = 0; position < band->loops; position++) {
        const unsigned loop = transform->order[position];
        if (transform->tiles[loop] == 0)
            continue;
        g_string_append_printf(text, "%s %u %s", joint, transform->tiles[loop], loop_name(band, loop));
        joint = " by";
    }
}

char *transform_describe(const Transform *transform, const Band *band)
{
    GString *text = g_string_new(NULL);
    if (!transform->streamed || !keeps_loops(transform, band))
        describe_loops(text, transform, band);
    if (transform->streamed)
        streaming_describe(text, band, transform);
    else if (transform->vectors > 0)
        describe_register_tile(text, transform, band);
    else if (transform->jam > 1)
        g_string_append_printf(text, "; %s unrolled and jammed %u times", loop_name(band, transform->jam_loop),
                               transform->jam);
    else if (transform->ahead)
        g_string_append_printf(text, "; operands prefetched %u iterations ahead", transform->ahead);
    if (transform->skew > 0)
        g_string_append_printf(text, ", each %u %s behind the last", transform->skew,
                               loop_name(band, transform->order[band->loops - 1]));
    if (transform->threads > 1)
        g_string_append_printf(text, "; %s shared among %u threads", loop_name(band, transform->parallel_loop),
                               transform->threads);
    return g_string_free(text, false);
}
