/* preload/auto tries each kind of distance on the stalls that the best trial so far has left, and then takes each
 * function from the trial in which it ran fastest. A trial that promises little is not simulated. */
#include "strategy/preload_choice.h"
#include "strategy/preload_cover.h"

static const double WORTH_A_TRIAL = 0.001; /* of the program's cycles */
static const double STUBBORN_STALLS = 0.2; /* of the original's, which justify one more trial if they are left */
static const double TYPICAL_STALLS = 0.9;  /* of a long run's, whose sites must also stall at its start */
enum {
    LONG_RUN_OPERATIONS = 64 << 20,
    START_OPERATIONS = 16 << 20,
    LEAST_START_STORES = 64,
    LATE_WEIGHT = 4, /* a load that is late one time in this many gets a whole miss's time */
    OVERLAPPED_TRIPS = 4,
};

typedef enum {
    TRIAL_ORIGINAL,
    TRIAL_PREFETCHED,
    TRIAL_INDEXED,
    TRIAL_LENGTHENED,
    TRIAL_PLAINER,
    TRIAL_ALLOCATED,
    TRIAL_MIXED,
    TRIAL_COUNT
} TrialKind;

typedef struct {
    PreloadChoice *choice;
    const Image *image; /* the original */
    const VliwMachine *machine;
    Preloaded trials[TRIAL_COUNT]; /* without a simulation if it was not worth making */
    const Preloaded *best;
} DistanceSearch;

static void distance_search_clear(DistanceSearch *search)
{
    for (int t = 0; t < TRIAL_COUNT; t++)
        preloaded_clear(&search->trials[t]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DistanceSearch, distance_search_clear)

static Preloaded *start_trial(DistanceSearch *search, TrialKind kind, const Preloaded *from)
{
    search->trials[kind].distances = preload_distances(search->choice, from->distances);
    return &search->trials[kind];
}

static bool is_worth_a_trial(const DistanceSearch *search, uint64_t cycles)
{
    return (double)cycles > WORTH_A_TRIAL * (double)search->best->simulation->cycles;
}

static void compile_trial(const DistanceSearch *search, Preloaded *trial)
{
    trial->image =
        vliw_compile(search->choice->request->program, search->machine, &(LoadPlan){trial->distances, false});
}

static bool run_trial(DistanceSearch *search, Preloaded *trial, GError **error)
{
    if (!trial->image)
        compile_trial(search, trial);
    if (!preload_try(search->choice, trial, error))
        return false;
    if (trial->simulation->cycles < search->best->simulation->cycles)
        search->best = trial;
    return true;
}

static bool try_prefetching(DistanceSearch *search, const MissTrace *trace, GError **error)
{
    Preloaded *trial = start_trial(search, TRIAL_PREFETCHED, search->best);
    return !preload_cover(trace, search->image, search->choice->baseline, search->machine, trial->distances) ||
           run_trial(search, trial, error);
}

/* The cycles that a site should be given to cover its misses. A miss in the shadow of another is not waited for, but
 * will be once the other is hidden. */
static uint32_t lateness(const DistanceSearch *search, const SiteProfile *profile)
{
    const uint64_t miss_cycles = search->machine->miss_cycles;
    const uint64_t late = MAX(profile->wait_cycles, profile->misses * miss_cycles);
    return profile->late.uses == 0 ? 0 : (uint32_t)MIN(LATE_WEIGHT * late / profile->accesses, miss_cycles);
}

static bool is_often_late(const DistanceSearch *search, const SiteProfile *profile)
{
    return lateness(search, profile) * LATE_WEIGHT >= search->machine->miss_cycles && profile->late.uses > 0;
}

/* How far a load that steps evenly goes in a little more than a miss's time; 0 for any other. */
static int32_t bytes_per_miss(const DistanceSearch *search, const SiteProfile *profile)
{
    if (profile->strided * 2 <= profile->accesses)
        return 0;
    const uint64_t trip_cycles = MAX(profile->strided_cycles / profile->strided, 1);
    return (int32_t)((uint32_t)profile->stride * (uint32_t)(search->machine->miss_cycles / trip_cycles + 1));
}

static uint64_t *count_prefetches(const Image *image)
{
    uint64_t *counts = g_new0(uint64_t, image->site_count);
    for (uint32_t i = 0; i < image->operation_count; i++)
        counts[image->operations[i].site] += image->operations[i].opcode == OP_PREFETCH;
    return counts;
}

/* Only the compiler knows which loads have an index to follow, so the trial is compiled before it is judged. */
static bool try_following_indices(DistanceSearch *search, GError **error)
{
    const Simulation *left = search->best->simulation;
    Preloaded *trial = start_trial(search, TRIAL_INDEXED, search->best);
    if (!is_worth_a_trial(search, left->total.parts.dcache))
        return true;
    for (uint32_t s = 0; s < search->image->site_count; s++) {
        SiteDistance *distance = &trial->distances[s];
        distance->later_bytes = bytes_per_miss(search, &search->choice->baseline->sites[s]);
        distance->follows_index = distance->later_bytes == 0 && is_often_late(search, &left->sites[s]);
        distance->prefetches &= !distance->follows_index;
    }
    compile_trial(search, trial);
    g_autofree uint64_t *prefetches = count_prefetches(trial->image);
    uint64_t waited = 0;
    for (uint32_t s = 0; s < search->image->site_count; s++) {
        trial->distances[s].follows_index &= prefetches[s] > 0;
        waited += trial->distances[s].follows_index ? left->sites[s].wait_cycles : 0;
    }
    return !is_worth_a_trial(search, waited) || run_trial(search, trial, error);
}

static bool try_lengthening(DistanceSearch *search, TrialKind kind, const Preloaded *from, uint32_t trips,
                            GError **error)
{
    Preloaded *trial = start_trial(search, kind, from);
    uint64_t waited = 0;
    for (uint32_t s = 0; s < search->image->site_count; s++) {
        const SiteProfile *profile = &from->simulation->sites[s];
        trial->distances[s].extra_cycles = lateness(search, profile);
        trial->distances[s].passes_stores = is_often_late(search, profile);
        trial->distances[s].overlapped_trips = is_often_late(search, profile) ? trips : 0;
        waited += trial->distances[s].extra_cycles > 0 ? profile->wait_cycles : 0;
    }
    return !is_worth_a_trial(search, waited) || run_trial(search, trial, error);
}

/* A store that steps from line to line fills the write buffer with single words. If it fetches each line, its next
 * visit there hits. */
static bool try_allocating(DistanceSearch *search, GError **error)
{
    Preloaded *trial = start_trial(search, TRIAL_ALLOCATED, search->best);
    uint64_t waited = 0;
    for (uint32_t s = 0; s < search->image->site_count; s++) {
        const SiteProfile *profile = &search->best->simulation->sites[s];
        if (search->image->sites[s].is_store && !trial->distances[s].prefetches &&
            profile->queue_cycles * 2 > profile->accesses * search->machine->write_cycles) {
            trial->distances[s].prefetches = true;
            waited += profile->queue_cycles;
        }
    }
    return !is_worth_a_trial(search, waited) || run_trial(search, trial, error);
}

static uint64_t cycles_in(const Preloaded *trial, uint32_t function)
{
    return trial->simulation ? cycle_parts_sum(&trial->simulation->functions[function].parts) : UINT64_MAX;
}

static bool try_mixing(DistanceSearch *search, GError **error)
{
    const Image *image = search->image;
    g_autofree const Preloaded **winners = g_new(const Preloaded *, image->function_count);
    uint64_t promised = 0;
    for (uint32_t f = 0; f < image->function_count; f++) {
        winners[f] = &search->trials[TRIAL_ORIGINAL];
        for (const Preloaded *trial = search->trials; trial < search->trials + TRIAL_MIXED; trial++)
            winners[f] = cycles_in(trial, f) < cycles_in(winners[f], f) ? trial : winners[f];
        promised += cycles_in(search->best, f) - cycles_in(winners[f], f);
    }
    Preloaded *trial = start_trial(search, TRIAL_MIXED, search->best);
    for (uint32_t s = 0; s < image->site_count; s++)
        trial->distances[s] = winners[image->sites[s].function]->distances[s];
    return !is_worth_a_trial(search, promised) || run_trial(search, trial, error);
}

static bool make_trials(DistanceSearch *search, const MissTrace *trace, GError **error)
{
    if (!try_prefetching(search, trace, error) || !try_following_indices(search, error))
        return false;
    const Preloaded *original = &search->trials[TRIAL_ORIGINAL], *start = search->best;
    if (!try_lengthening(search, TRIAL_LENGTHENED, start, OVERLAPPED_TRIPS, error))
        return false;
    /* Prefetches can evict each other's lines, and a longer loop can spill; so try without whichever was used. */
    const double left = (double)search->best->simulation->total.parts.dcache;
    if (left > STUBBORN_STALLS * (double)original->simulation->total.parts.dcache &&
        !try_lengthening(search, TRIAL_PLAINER, original, start == original ? 1 : OVERLAPPED_TRIPS, error))
        return false;
    return try_allocating(search, error) && try_mixing(search, error);
}

static char *describe(const DistanceSearch *search)
{
    if (search->machine->pending_loads == 0)
        return g_strdup("a blocking cache overlaps no miss with other work");
    if (search->best == &search->trials[TRIAL_ORIGINAL])
        return g_strdup("no other schedule simulated faster");
    unsigned prefetching = 0, lengthened = 0;
    for (uint32_t s = 0; s < search->image->site_count; s++) {
        prefetching += search->best->distances[s].prefetches || search->best->distances[s].follows_index;
        lengthened += search->best->distances[s].extra_cycles > 0;
    }
    return g_strdup_printf("prefetched for %u access%s and lengthened %u load%s", prefetching,
                           prefetching == 1 ? "" : "es", lengthened, lengthened == 1 ? "" : "s");
}

static uint64_t stalls_of(const SiteProfile *profile)
{
    return profile->wait_cycles + profile->queue_cycles;
}

/* Whether the start of a run shows the sites that stall in the whole of it, each at a good part of its rate. */
static bool is_typical(const Image *image, const Simulation *start, const Simulation *whole)
{
    const double part = (double)start->total.operations / (double)whole->total.operations;
    uint64_t shown = 0;
    for (uint32_t s = 0; s < image->site_count; s++)
        if ((double)stalls_of(&start->sites[s]) * 4 > part * (double)stalls_of(&whole->sites[s]))
            shown += stalls_of(&whole->sites[s]);
    return (double)shown >= TYPICAL_STALLS * (double)whole->total.parts.dcache;
}

/* Leaves `preloaded` empty if the choice is limited to a start that is not typical. */
static bool search_distances(PreloadChoice *choice, Preloaded *preloaded, GError **error)
{
    const PreloadRequest *request = choice->request;
    g_autoptr(MissTrace) trace = miss_trace_new(request->original, request->machine);
    g_auto(DistanceSearch) search = {.choice = choice, .image = request->original, .machine = request->machine};
    Preloaded *original = &search.trials[TRIAL_ORIGINAL];
    search.best = original;
    original->distances = preload_distances(choice, NULL);
    choice->baseline = original->simulation = preload_simulate(choice, request->original, &trace->observer, error);
    if (!choice->baseline)
        return false;
    if (choice->store_limit > 0 && !is_typical(request->original, choice->baseline, request->baseline))
        return true;
    if (request->machine->pending_loads > 0 && !make_trials(&search, trace, error))
        return false;

    if (search.best == original)
        compile_trial(&search, original);
    *preloaded = *search.best;
    preloaded->detail = describe(&search);
    search.trials[search.best - search.trials] = (Preloaded){0};
    return true;
}

/* Where to end the trials of a long run; 0 for a short one. */
static uint64_t end_of_start(const Simulation *whole)
{
    if (!whole || whole->total.operations < LONG_RUN_OPERATIONS)
        return 0;
    const uint64_t stores = (whole->last_store - whole->first_store) / (whole->total.operations / START_OPERATIONS);
    return stores >= LEAST_START_STORES ? whole->first_store + stores : 0;
}

/* A long run's trials are made on its start, and only the winner runs to the end. If that fails, all must. */
bool preload_by_search(PreloadChoice *choice, Preloaded *preloaded, GError **error)
{
    const Simulation *whole = choice->request->baseline;
    choice->store_limit = end_of_start(whole);
    if (choice->store_limit > 0 && !search_distances(choice, preloaded, error))
        return false;
    choice->store_limit = 0;
    if (preloaded->image) {
        choice->baseline = whole;
        g_clear_pointer(&preloaded->simulation, simulation_free);
        if (!preload_try(choice, preloaded, error))
            return false;
        if (preloaded->simulation->cycles <= whole->cycles)
            return true;
        preloaded_clear(preloaded);
    }
    return search_distances(choice, preloaded, error);
}
