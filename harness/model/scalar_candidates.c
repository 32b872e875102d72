/* Plain loops, permuted, tiled, and unrolled and jammed, which are left to the compiler to vectorise. */
#include "model/listing.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_permutation.h>

enum { MAX_PERMUTED_LOOPS = 4, MAX_SKEW = 4 };

/* Tiles as many of the innermost loops as dependences allow. */
static bool tile_inner_loops(const Listing *listing, Transform *transform, unsigned size)
{
    const unsigned loops = listing->band->loops;
    const unsigned last = transform->jam > 1 ? transform_position(transform, transform->jam_loop) : loops;
    for (transform->outside = 0; transform->outside + 1 < loops && transform->outside <= last; transform->outside++) {
        for (unsigned position = 0; position < loops; position++)
            transform->tiles[transform->order[position]] = position >= transform->outside ? size : 0;
        if (listing_allows(listing, transform))
            return true;
    }
    return false;
}

static void add_scalar_builds(Listing *listing, Transform transform)
{
    if (!listing_allows(listing, &transform))
        return;
    listing_start_build(listing);
    listing_add(listing, &transform, NULL);
    if (!tile_inner_loops(listing, &transform, 1))
        return;
    listing_start_build(listing);
    for (unsigned size = 16; size <= 512; size *= 2) {
        for (unsigned position = transform.outside; position < listing->band->loops; position++)
            transform.tiles[transform.order[position]] = size;
        listing_add(listing, &transform, NULL);
    }
}

/* Where each result waits for the one before it in its row and for the row above, jammed rows can overlap only as a
 * wavefront. One step more than the least legal skew leaves them independent. */
static void add_wavefront(Listing *listing, Transform transform)
{
    const Band *band = listing->band;
    if (!band->recurs[transform.order[band->loops - 1]] || !band->recurs[transform.jam_loop])
        return;
    while (transform.skew < MAX_SKEW && !listing_allows(listing, &transform))
        transform.skew++;
    transform.skew++;
    if (!listing_allows(listing, &transform))
        return;
    listing_start_build(listing);
    listing_add(listing, &transform, NULL);
}

/* A family for each order: as it is and tiled, with a loop near the innermost unrolled and jammed or not. */
void list_scalar_loops(Listing *listing)
{
    const unsigned loops = listing->band->loops;
    const unsigned fixed = loops - MIN(loops, MAX_PERMUTED_LOOPS);
    gsl_permutation *permutation = gsl_permutation_calloc(loops - fixed);
    do {
        Transform transform = transform_identity();
        for (unsigned position = fixed; position < loops; position++)
            transform.order[position] = fixed + (unsigned)gsl_permutation_get(permutation, position - fixed);
        if (!listing_allows(listing, &transform))
            continue;
        add_scalar_builds(listing, transform);
        for (unsigned position = loops - MIN(loops, 3); position + 1 < loops; position++) {
            transform.jam_loop = transform.order[position];
            for (transform.jam = 4;
                 transform.jam <= 8 && transform.jam * listing->band->statements->len <= MAX_UNROLLED_STATEMENTS;
                 transform.jam *= 2) {
                add_scalar_builds(listing, transform);
                if (position + 2 == loops)
                    add_wavefront(listing, transform);
            }
        }
        listing_end_family(listing);
    } while (gsl_permutation_next(permutation) == GSL_SUCCESS);
    gsl_permutation_free(permutation);
}
