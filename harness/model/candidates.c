#include "model/listing.h"
#include "model/stream_candidates.h"

#include <math.h>

enum { MAX_BUILDS_IN_FAMILY = 16 };

/* What it takes to set threads to work and to wait for them. */
static const double FORK_CYCLES = 6000;

/* Of a loop's time, what is left when its outputs need not be read first. */
static const double STREAMED_SHARE = 0.75;

bool listing_allows(const Listing *listing, const Transform *transform)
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

void listing_start_build(Listing *listing)
{
    const unsigned count = listing->family->len;
    if (count > 0 && ((const GArray *)listing->family->pdata[count - 1])->len == 0)
        return;
    g_ptr_array_add(listing->family, g_array_new(false, false, sizeof(Candidate)));
    listing->builds++;
}

static bool is_parallel(const Listing *listing, const Transform *transform, unsigned loop)
{
    unsigned key = (loop + 1) << MAX_DEPTH;
    for (unsigned position = 0; position < transform->outside; position++)
        key |= 1U << transform->order[position];
    void *known = NULL;
    if (!g_hash_table_lookup_extended(listing->parallel, GUINT_TO_POINTER(key), NULL, &known)) {
        known = GUINT_TO_POINTER(transform_is_parallel(transform, listing->band, loop));
        g_hash_table_insert(listing->parallel, GUINT_TO_POINTER(key), known);
    }
    return known != NULL;
}

/* Plain loops without tiles run the same whichever of them are said to stand outside. */
static bool can_move_outside(const Transform *transform, const Band *band)
{
    for (unsigned loop = 0; loop < band->loops; loop++)
        if (transform->tiles[loop] > 0)
            return false;
    return transform->vectors == 0 && transform->outside + 1 < band->loops &&
           (transform->jam == 1 || transform->order[transform->outside] != transform->jam_loop);
}

/* Takes the outermost loop that it can. */
static void share_among_threads(const Listing *listing, Candidate *candidate)
{
    const Setting *setting = listing->setting;
    for (Transform shared = candidate->transform;; shared.outside++) {
        double forks = 1;
        for (unsigned position = 0; position < shared.outside; position++)
            forks *= setting->extents[shared.order[position]];
        const double cycles = candidate->cycles / setting->threads + forks * FORK_CYCLES;
        for (unsigned position = shared.outside; position < listing->band->loops && cycles < candidate->cycles;
             position++) {
            shared.parallel_loop = shared.order[position];
            if (!is_parallel(listing, &shared, shared.parallel_loop))
                continue;
            shared.threads = setting->threads;
            candidate->transform = shared;
            candidate->cycles = cycles;
            return;
        }
        if (!can_move_outside(&shared, listing->band))
            return;
    }
}

void listing_add(Listing *listing, const Transform *transform, const Lanes *lanes)
{
    Candidate candidate = {*transform, listing->families, listing->builds - 1,
                           cost_cycles(listing->setting, transform, lanes) *
                               (transform->streamed ? STREAMED_SHARE : 1)};
    if (listing->setting->threads > 1 && !transform->streamed)
        share_among_threads(listing, &candidate);
    if (!transform_is_identity(&candidate.transform, listing->band))
        g_array_append_val(g_ptr_array_index(listing->family, listing->family->len - 1), candidate);
}

void listing_end_family(Listing *listing)
{
    const unsigned before = listing->candidates->len;
    g_ptr_array_sort(listing->family, by_least_cycles);
    for (unsigned b = 0; b < MIN(listing->family->len, MAX_BUILDS_IN_FAMILY); b++) {
        const GArray *build = g_ptr_array_index(listing->family, b);
        g_array_append_vals(listing->candidates, build->data, build->len);
    }
    listing->families += listing->candidates->len > before;
    g_ptr_array_set_size(listing->family, 0);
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
            listing_start_build(listing);
            listing_add(listing, transform, lanes);
        }
        listing_end_family(listing);
    }
}

GArray *band_candidates(const Setting *setting)
{
    const Band *band = setting->band;
    g_autoptr(GPtrArray) family = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) parallel = g_hash_table_new(NULL, NULL);
    Listing listing = {setting, band, g_array_new(false, false, sizeof(Candidate)), 1, 1, family, parallel};
    const Transform identity = transform_identity();
    g_array_append_vals(listing.candidates, &(Candidate){identity, .cycles = cost_cycles(setting, &identity, NULL)}, 1);
    list_register_tiles(&listing);
    list_scalar_loops(&listing);
    add_streaming_families(&listing);
    return listing.candidates;
}
