/* An innermost loop that reads one element throughout and overwrites it once, as shortest paths do, has a dependence
 * only at that iteration. The stretches before and after it have none. */
#include "nest/affine.h"
#include "nest/reshape/options.h"

/* The iterations at which a store hits an element that does not move with the innermost loop. */
static isl_set *hits_of(const Band *band)
{
    const unsigned innermost = band->loops - 1;
    isl_set *hits = isl_set_empty(isl_set_get_space(band_statement(band, 0)->domain));
    for (unsigned s = 0; s < band->statements->len; s++) {
        const Statement *statement = band_statement(band, s);
        const Operand *target = band_operand(band, statement->target);
        for (unsigned o = 0; o < band->operands->len && target->is_contiguous[innermost] && !target->temporary; o++) {
            const Access *other = band_operand_at(band, o)->access;
            if (other->array != statement->target->array || band_operand_at(band, o)->moves[innermost])
                continue;
            isl_map *both = isl_map_intersect(access_map(statement->target, statement), access_map(other, statement));
            hits = isl_set_union(hits, isl_map_domain(both));
        }
    }
    return isl_set_coalesce(hits);
}

/* The iterations that precede one of `hits` in the same run of the innermost loop. */
static isl_set *before(isl_set *hits)
{
    const int innermost = isl_set_dim(hits, isl_dim_set) - 1;
    isl_map *earlier = isl_map_universe(isl_space_map_from_set(isl_set_get_space(hits)));
    for (int depth = 0; depth < innermost; depth++)
        earlier = isl_map_equate(earlier, isl_dim_in, depth, isl_dim_out, depth);
    return isl_set_apply(isl_set_copy(hits), isl_map_order_gt(earlier, isl_dim_in, innermost, isl_dim_out, innermost));
}

void offer_split(const Offers *offers, const Band *band)
{
    if (band->loops == 0)
        return;
    g_autoptr(isl_set) hits = hits_of(band);
    if (isl_set_is_empty(hits) != isl_bool_false)
        return;
    g_autoptr(isl_set) first = before(hits);
    g_autoptr(isl_set) middle = isl_set_subtract(isl_set_copy(hits), isl_set_copy(first));
    g_autoptr(isl_set) last = isl_set_complement(isl_set_union(isl_set_copy(first), isl_set_copy(hits)));
    Reshaping *reshaping =
        reshaping_new(RESHAPE_SPLIT, offers->region, band->statements, band->depth + band->loops - 1);
    isl_set *const stretches[] = {first, middle, last};
    for (size_t p = 0; p < G_N_ELEMENTS(stretches); p++) {
        g_autoptr(GPtrArray) instances = reshaping_block(reshaping);
        for (unsigned s = 0; s < instances->len; s++)
            instances->pdata[s] = isl_set_intersect(instances->pdata[s], isl_set_copy(stretches[p]));
        reshaping_add_piece(reshaping, instances);
    }
    if (reshaping->pieces->len > 1)
        offer(offers, reshaping);
    else
        reshaping_free(reshaping);
}
