#include "model/candidates.h"

#include "model/footprint.h"
#include "model/stream_candidates.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_permutation.h>
#include <math.h>

enum {
    MAX_PERMUTED_LOOPS = 4,
    MAX_UNROLLED_STATEMENTS = 64, /* more take the compiler longer than they can repay */
    MAX_TILE_CHOICES = 9,
    MAX_BUILDS_IN_FAMILY = 16,
    LEAST_TILE = 32,
    LEAST_STREAMED_TILE = 256, /* of an innermost loop: shorter runs defeat the hardware's prefetchers */
};

/* Of a loop's time, what is left when its outputs need not be read first. */
static const double STREAMED_SHARE = 0.75;

typedef struct {
    const Setting *setting;
    const Band *band;
    GArray *candidates;
    unsigned families, builds;
    GPtrArray *family; /* GArray of Candidate: the builds of the family being made */
} Listing;

static bool is_legal(const Listing *listing, const Transform *transform)
{
    return transform_check(transform, listing->band, "", NULL);
}

static double least_cycles(const GArray *build)
{
    double least = INFINITY;
    for (unsigned c = 0; c < build->len; c++)
        least = fmin(least, g_array_index(build, Candidate, c).cycles);
    return least;
}

static int by_least_cycles(const void *left, const void *right)
{
    const double difference = least_cycles(*(GArray *const *)left) - least_cycles(*(GArray *const *)right);
    return (difference > 0) - (difference < 0);
}

static void start_build(Listing *listing)
{
    g_ptr_array_add(listing->family, g_array_new(false, false, sizeof(Candidate)));
    listing->builds++;
}

static void add(Listing *listing, const Transform *transform, const Lanes *lanes)
{
    const Candidate candidate = {*transform, listing->families, listing->builds - 1,
                                 cost_cycles(listing->setting, transform, lanes) *
                                     (transform->streamed ? STREAMED_SHARE : 1)};
    g_array_append_val(g_ptr_array_index(listing->family, listing->family->len - 1), candidate);
}

static void end_family(Listing *listing)
{
    g_ptr_array_sort(listing->family, by_least_cycles);
    for (unsigned b = 0; b < MIN(listing->family->len, MAX_BUILDS_IN_FAMILY); b++) {
        const GArray *build = g_ptr_array_index(listing->family, b);
        g_array_append_vals(listing->candidates, build->data, build->len);
    }
    listing->families += listing->family->len > 0;
    g_ptr_array_set_size(listing->family, 0);
}

/* Tiles as many of the innermost loops as dependences allow. */
static bool tile_inner_loops(const Listing *listing, Transform *transform, unsigned size)
{
    const unsigned loops = listing->band->loops;
    const unsigned last = transform->jam > 1 ? transform_position(transform, transform->jam_loop) : loops;
    for (transform->outside = 0; transform->outside + 1 < loops && transform->outside <= last; transform->outside++) {
        for (unsigned position = 0; position < loops; position++)
            transform->tiles[transform->order[position]] = position >= transform->outside ? size : 0;
        if (is_legal(listing, transform))
            return true;
    }
    return false;
}

static void add_scalar_builds(Listing *listing, Transform transform)
{
    if (!is_legal(listing, &transform))
        return;
    if (!transform_is_identity(&transform, listing->band)) {
        start_build(listing);
        add(listing, &transform, NULL);
    }
    if (!tile_inner_loops(listing, &transform, 1))
        return;
    start_build(listing);
    for (unsigned size = 16; size <= 512; size *= 2) {
        for (unsigned position = transform.outside; position < listing->band->loops; position++)
            transform.tiles[transform.order[position]] = size;
        add(listing, &transform, NULL);
    }
}

/* A family for each order: as it is and tiled, with a loop near the innermost unrolled and jammed or not. */
static void add_scalar_families(Listing *listing)
{
    const unsigned loops = listing->band->loops;
    const unsigned fixed = loops - MIN(loops, MAX_PERMUTED_LOOPS);
    gsl_permutation *permutation = gsl_permutation_calloc(loops - fixed);
    do {
        Transform transform = transform_identity();
        for (unsigned position = fixed; position < loops; position++)
            transform.order[position] = fixed + (unsigned)gsl_permutation_get(permutation, position - fixed);
        if (!is_legal(listing, &transform))
            continue;
        add_scalar_builds(listing, transform);
        for (unsigned position = loops - MIN(loops, 3); position + 1 < loops; position++) {
            transform.jam_loop = transform.order[position];
            for (transform.jam = 4;
                 transform.jam <= 8 && transform.jam * listing->band->statements->len <= MAX_UNROLLED_STATEMENTS;
                 transform.jam *= 2)
                add_scalar_builds(listing, transform);
        }
        end_family(listing);
    } while (gsl_permutation_next(permutation) == GSL_SUCCESS);
    gsl_permutation_free(permutation);
}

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
    start_build(listing);
    for (unsigned across = 0; across < counts[0]; across++)
        for (unsigned along = 0; along < counts[1]; along++) {
            transform.tiles[loops[1]] = sizes[1][along];
            transform.tiles[loops[0]] = sizes[0][across];
            add(listing, &transform, lanes);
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
    end_family(listing);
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
        if (is_legal(listing, &tiled)) {
            *transform = tiled;
            return true;
        }
    }
    return is_legal(listing, transform);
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

/* A family for each loop that can be the innermost of non-temporal stores, with a build for each of their options. */
static void add_streaming_families(Listing *listing)
{
    const Band *band = listing->band;
    g_autofree Lanes *lanes = g_new(Lanes, band->operands->len);
    for (unsigned loop = 0; loop < band->loops; loop++) {
        g_autoptr(GArray) transforms = stream_candidates(listing->setting, loop);
        for (unsigned t = 0; t < transforms->len; t++) {
            const Transform *transform = &g_array_index(transforms, Transform, t);
            for (unsigned o = 0; o < band->operands->len && transform->vectors > 0; o++)
                lanes[o] = lanes_of(band, transform, g_ptr_array_index(band->operands, o));
            start_build(listing);
            add(listing, transform, lanes);
        }
        end_family(listing);
    }
}

GArray *band_candidates(const Setting *setting)
{
    const Band *band = setting->band;
    g_autoptr(GPtrArray) family = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    Listing listing = {setting, band, g_array_new(false, false, sizeof(Candidate)), .family = family};
    const Transform identity = transform_identity();
    start_build(&listing);
    add(&listing, &identity, NULL);
    end_family(&listing);

    for (unsigned vector_loop = 0; vector_loop < band->loops; vector_loop++) {
        const unsigned inner = inner_loops(band, vector_loop);
        for (unsigned jam_loop = 0; jam_loop < band->loops && stores_along(band, vector_loop); jam_loop++) {
            if (jam_loop != vector_loop && !rows_gain(band, vector_loop, jam_loop))
                continue;
            if (inner && !(inner >> jam_loop & 1))
                add_vector_families(&listing, vector_loop, jam_loop, inner);
            add_vector_families(&listing, vector_loop, jam_loop, 0);
        }
    }
    add_scalar_families(&listing);
    add_streaming_families(&listing);
    return listing.candidates;
}
