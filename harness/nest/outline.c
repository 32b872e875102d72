#include "nest/outline.h"

#include "nest/affine.h"

/* What the domain says of two loops, which may be the same, and of those outside. NULL unless that is convex. */
static isl_set *shadow(const Band *band, const Transform *transform, unsigned one, unsigned other)
{
    isl_set *seen = isl_set_copy(band_statement(band, 0)->domain);
    for (unsigned position = transform->outside; position < band->loops; position++) {
        const unsigned loop = transform->order[position];
        if (loop != one && loop != other)
            seen = isl_set_eliminate(seen, isl_dim_set, band->depth + loop, 1);
    }
    seen = isl_set_coalesce(isl_set_remove_divs(seen));
    return isl_set_n_basic_set(seen) == 1 ? seen : isl_set_free(seen);
}

static bool slopes_along(const Band *band, const Transform *transform, isl_set *box, unsigned loop, isl_set **slope)
{
    g_autoptr(isl_set) plane = shadow(band, transform, transform->jam_loop, loop);
    g_autoptr(isl_set) cut = plane ? isl_set_intersect(isl_set_copy(plane), isl_set_copy(box)) : NULL;
    if (!cut || isl_set_is_equal(cut, band_statement(band, 0)->domain) != isl_bool_true)
        return false;
    if (slope)
        *slope = isl_set_gist(g_steal_pointer(&plane), isl_set_copy(box));
    return true;
}

Outline outline_of(const Band *band, const Transform *transform, isl_set **slope)
{
    isl_set *domain = band_statement(band, 0)->domain;
    g_autoptr(isl_set) box = isl_set_universe(isl_set_get_space(domain));
    for (unsigned position = transform->outside; position < band->loops; position++) {
        isl_set *side = shadow(band, transform, transform->order[position], transform->order[position]);
        if (!side)
            return OUTLINE_OTHER;
        box = isl_set_intersect(box, side);
    }
    if (isl_set_is_equal(box, domain) == isl_bool_true)
        return OUTLINE_BOX;
    if (transform->vectors == 0 || transform->jam == 1)
        return OUTLINE_OTHER;
    const unsigned inner_loops = band->loops - transform_position(transform, transform->vector_loop) - 1;
    if (inner_loops > 0 && slopes_along(band, transform, box, transform->vector_loop, slope))
        return OUTLINE_COLUMNS;
    if (inner_loops == 1 && slopes_along(band, transform, box, transform->order[band->loops - 1], slope))
        return OUTLINE_DEPTH;
    return OUTLINE_OTHER;
}
