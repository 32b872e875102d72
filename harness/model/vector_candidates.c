/* Register tiles: the roles that reuse gives the loops, then the shapes, then the cache tiles. */
#include "model/footprint.h"
#include "model/listing.h"

#include <math.h>

enum {
    MAX_TILE_CHOICES = 9,
    LEAST_TILE = 32,
    LEAST_STREAMED_TILE = 256, /* of an innermost loop: shorter runs defeat the hardware's prefetchers */
};

/* Falling multiples of `unit` that cut the extent into nearly equal tiles. */
static unsigned tile_choices(double extent, unsigned unit, unsigned least, unsigned sizes[MAX_TILE_CHOICES])
{
    static const unsigned ladder[MAX_TILE_CHOICES] = {4096, 1024, 512, 384, 256, 192, 128, 64, LEAST_TILE};
    unsigned count = 0;
    for (unsigned rung = 0; rung < MAX_TILE_CHOICES && ladder[rung] >= least; rung++) {
        const unsigned size = unit * (unsigned)ceil(extent / ceil(extent / ladder[rung]) / unit);
        if (count == 0 || size < sizes[count - 1])
            sizes[count++] = size;
    }
    return count;
}

/* A loop that `transform` marks as tiled gets each choice of size. */
static void add_tilings(Listing *listing, Transform transform, const Lanes *lanes)
{
    const unsigned position = transform_position(&transform, transform.vector_loop);
    const unsigned loops[2] = {transform.vector_loop, transform.order[MIN(position + 1, listing->band->loops - 1)]};
    const unsigned units[2] = {transform.vectors * transform.lanes, transform.lanes};
    unsigned sizes[2][MAX_TILE_CHOICES] = {{0}};
    unsigned counts[2] = {1, 1};
    for (unsigned l = 0; l < 2; l++)
        if (transform.tiles[loops[l]] > 0 && (l == 0 || loops[1] != loops[0]))
            counts[l] = tile_choices(listing->setting->extents[loops[l]], units[l],
                                     loops[1] == loops[0] ? LEAST_STREAMED_TILE : LEAST_TILE, sizes[l]);
    listing_start_build(listing);
    for (unsigned across = 0; across < counts[0]; across++)
        for (unsigned along = 0; along < counts[1]; along++) {
            transform.tiles[loops[1]] = sizes[1][along];
            transform.tiles[loops[0]] = sizes[0][across];
            listing_add(listing, &transform, lanes);
        }
}

static const unsigned ROWS[] = {2, 3, 4, 5, 6, 8, 12};
static const unsigned VECTORS[] = {1, 2, 3, 4, 6, 8, 12};

/* Prefetching costs about 1% where all the data is near. */
static bool outgrows_private_caches(const Setting *setting)
{
    const Caches *caches = &setting->caches;
    return caches->levels < 2 || footprint_bytes(setting->band, setting->extents, caches->data[1].line_bytes) >
                                     2.5 * (double)caches->data[1].bytes;
}

/* `roles` has been proved for the largest shape, which covers the smaller ones. */
static void add_shapes(Listing *listing, const Transform *roles)
{
    const Band *band = listing->band;
    g_autofree Lanes *lanes = g_new(Lanes, band->operands->len);
    bool packs = false;
    bool transposes = false;
    bool accumulates = false;
    for (unsigned o = 0; o < band->operands->len; o++) {
        const Operand *operand = g_ptr_array_index(band->operands, o);
        lanes[o] = lanes_of(band, roles, operand);
        packs |= lanes[o].is_packed;
        transposes |= lanes[o].layout == LAYOUT_TRANSPOSED && !lanes[o].is_packed && !operand->moves[roles->jam_loop];
        accumulates |= lanes[o].is_resident && operand->is_written;
    }
    /* Rows that share a transposed operand are better served by a panel. */
    if (packs != roles->pack || (transposes && roles->jam > 1))
        return;
    Transform transform = *roles;
    transform.prefetch = accumulates && roles->jam > 1 && outgrows_private_caches(listing->setting);
    for (size_t r = 0; r < (roles->jam > 1 ? G_N_ELEMENTS(ROWS) : 1); r++)
        for (size_t v = 0; v < G_N_ELEMENTS(VECTORS); v++) {
            transform.jam = roles->jam > 1 ? ROWS[r] : 1;
            transform.vectors = VECTORS[v];
            const unsigned statements = transform.jam * transform.vectors * band->statements->len;
            const bool is_modest = (accumulates && (roles->jam > 1 || !roles->pack || transform.vectors <= 4)) ||
                                   (transform.vectors <= 4 && transform.jam * transform.vectors <= 8);
            if (is_modest && (statements <= MAX_UNROLLED_STATEMENTS || r + v == 0) &&
                (cost_registers(band, &transform, lanes) <= listing->setting->vector_registers || r + v == 0))
                add_tilings(listing, transform, lanes);
        }
    listing_end_family(listing);
}

/* Marks the vector loop and the one after it as tiled, where anything is reused across them and dependences allow. */
static bool settle_tiles(const Listing *listing, Transform *transform)
{
    const unsigned position = transform_position(transform, transform->vector_loop);
    const bool has_inner = position + 1 < listing->band->loops;
    if (has_inner || position > transform->outside) {
        Transform tiled = *transform;
        tiled.tiles[tiled.vector_loop] = tiled.lanes;
        if (has_inner)
            tiled.tiles[tiled.order[position + 1]] = 1;
        if (listing_allows(listing, &tiled)) {
            *transform = tiled;
            return true;
        }
    }
    return listing_allows(listing, transform);
}

/* `inner` is the set of loops inside the register tile. Without rows, jam_loop is the vector loop. */
static void add_vector_families(Listing *listing, unsigned vector_loop, unsigned jam_loop, unsigned inner)
{
    const Band *band = listing->band;
    Transform roles = {.jam = jam_loop == vector_loop ? 1 : ROWS[G_N_ELEMENTS(ROWS) - 1],
                       .jam_loop = jam_loop,
                       .vectors = VECTORS[G_N_ELEMENTS(VECTORS) - 1],
                       .lanes = lanes_per_vector(band, listing->setting->vector_bytes),
                       .vector_loop = vector_loop};
    unsigned count = 0;
    for (unsigned loop = 0; loop < band->loops; loop++)
        if (loop != vector_loop && loop != jam_loop && !(inner >> loop & 1))
            roles.order[count++] = loop;
    const unsigned outer = count;
    if (roles.jam > 1)
        roles.order[count++] = jam_loop;
    roles.order[count++] = vector_loop;
    for (unsigned loop = 0; loop < band->loops; loop++)
        if (inner >> loop & 1)
            roles.order[count++] = loop;

    /* Outer loops go inside the tiles only to share a panel. */
    for (unsigned outside = 0; outside <= outer; outside++) {
        Transform transform = roles;
        transform.outside = outside;
        transform.reassociates = listing->setting->reassociates;
        transform.reassociates = lanes_reassociate(band, &transform);
        if (!settle_tiles(listing, &transform))
            continue;
        if (outside == outer)
            add_shapes(listing, &transform);
        transform.pack = true;
        add_shapes(listing, &transform);
    }
}

/* The loops along which the results stay put, so that registers can hold them. Failing those, a loop along which an
 * operand is contiguous that is not so along the vector loop. */
static unsigned inner_loops(const Band *band, unsigned vector_loop)
{
    unsigned reductions = ((1U << band->loops) - 1) & ~(1U << vector_loop);
    unsigned crosswise = 0;
    for (unsigned o = 0; o < band->operands->len; o++) {
        const Operand *operand = g_ptr_array_index(band->operands, o);
        for (unsigned loop = 0; loop < band->loops; loop++) {
            if (operand->is_written && operand->moves[loop])
                reductions &= ~(1U << loop);
            if (operand->is_contiguous[loop] && operand->moves[vector_loop] && !operand->is_contiguous[vector_loop])
                crosswise = 1U << loop;
        }
    }
    return reductions ? reductions : crosswise;
}

/* Rows gain where they share a vector, read neighbouring rows of one array, or overlap their sums. */
static bool rows_gain(const Band *band, unsigned vector_loop, unsigned jam_loop)
{
    for (unsigned o = 0; o < band->operands->len; o++) {
        const Operand *operand = g_ptr_array_index(band->operands, o);
        if (operand->moves[vector_loop] ? !operand->moves[jam_loop] : operand->is_written && operand->moves[jam_loop])
            return true;
        for (unsigned other = 0; other < o && operand->moves[vector_loop]; other++)
            if (((const Operand *)g_ptr_array_index(band->operands, other))->access->array == operand->access->array)
                return true;
    }
    return false;
}

static bool stores_along(const Band *band, unsigned loop)
{
    for (unsigned o = 0; o < band->operands->len; o++) {
        const Operand *operand = g_ptr_array_index(band->operands, o);
        if (operand->is_written && operand->is_contiguous[loop])
            return true;
    }
    return false;
}

/* Whether vectors along the loop would make some statement a sum of vectors. */
static bool sums_along(const Setting *setting, unsigned loop)
{
    Transform transform = {.jam = 1, .vector_loop = loop, .reassociates = setting->reassociates};
    for (unsigned other = 0, position = 0; other < setting->band->loops; other++)
        transform.order[other == loop ? setting->band->loops - 1 : position++] = other;
    return lanes_reassociate(setting->band, &transform);
}

/* Where each result waits for its neighbour in the row, as in a filter or a tridiagonal solve, only rows can be lanes.
 */
static bool has_independent_chains(const Band *band, unsigned loop)
{
    return loop + 2 == band->loops && band->recurs[loop + 1] && !band->recurs[loop];
}

void list_register_tiles(Listing *listing)
{
    const Band *band = listing->band;
    for (unsigned vector_loop = 0; vector_loop < band->loops; vector_loop++) {
        const bool stores = stores_along(band, vector_loop), sums = sums_along(listing->setting, vector_loop);
        if (!stores && has_independent_chains(band, vector_loop))
            add_vector_families(listing, vector_loop, vector_loop, 1U << (vector_loop + 1));
        const unsigned inner = stores ? inner_loops(band, vector_loop) : 0;
        for (unsigned jam_loop = 0; jam_loop < band->loops && (stores || sums); jam_loop++) {
            if (jam_loop != vector_loop && !rows_gain(band, vector_loop, jam_loop))
                continue;
            if (inner && !(inner >> jam_loop & 1))
                add_vector_families(listing, vector_loop, jam_loop, inner);
            add_vector_families(listing, vector_loop, jam_loop, 0);
        }
    }
}
