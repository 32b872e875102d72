#include "strategy/preload.h"

#include "strategy/preload_cover.h"

#include <string.h>

static const double CONSIDERABLE_STALLS = 0.1; /* of a function's cycles, for the paper's rule */
static const double WORTH_A_TRIAL = 0.001;     /* of the program's cycles */
static const double STUBBORN_STALLS = 0.2;     /* of the original's, which justify one more trial if they are left */
enum { OVERLAPPED_TRIPS = 4 };
enum { LATE_WEIGHT = 4 }; /* a load that is late one time in this many gets a whole miss's time */

static const char *const names[PRELOAD_STRATEGY_COUNT] = {"preload/auto", "preload/paper"};

const char *preload_strategy_name(PreloadStrategy strategy)
{
    return names[strategy];
}

bool preload_strategy_find(const char *name, PreloadStrategy *strategy, GError **error)
{
    for (*strategy = 0; *strategy < PRELOAD_STRATEGY_COUNT; (*strategy)++)
        if (g_ascii_strcasecmp(name, names[*strategy]) == 0 ||
            g_ascii_strcasecmp(name, strchr(names[*strategy], '/') + 1) == 0)
            return true;
    return fail_input(error, "there is no strategy %s; choose from auto, paper", name);
}

void preloaded_clear(Preloaded *preloaded)
{
    image_free(preloaded->image);
    simulation_free(preloaded->simulation);
    g_free(preloaded->distances);
    g_free(preloaded->detail);
    *preloaded = (Preloaded){0};
}

/* One strategy's work on one program. */
typedef struct {
    const PreloadRequest *request;
    const Simulation *baseline;
    unsigned simulation_count;
} Choice;

static SiteDistance *distances_new(const Choice *choice, const SiteDistance *like)
{
    const uint32_t count = choice->request->original->site_count;
    return like ? g_memdup2(like, count * sizeof *like) : g_new0(SiteDistance, count);
}

static bool is_unchanged(const SiteDistance *distance)
{
    return distance->extra_cycles == 0 && !distance->prefetches;
}

static Simulation *simulate(Choice *choice, const Image *image, AccessObserver *observer, GError **error)
{
    SimulationRequest run = *choice->request->run;
    run.observer = observer;
    choice->simulation_count++;
    return vliw_simulate(image, choice->request->machine, &run, error);
}

/* Compiles and simulates the trial's distances. */
static bool try(Choice *choice, Preloaded *trial, bool keeps_load_order, GError **error)
{
    const PreloadRequest *request = choice->request;
    trial->image = vliw_compile(request->program, request->machine, &(LoadPlan){trial->distances, keeps_load_order});
    trial->simulation = simulate(choice, trial->image, NULL, error);
    return trial->simulation &&
           (trial->simulation->is_cut_short || choice->baseline->is_cut_short ||
            simulation_same_output(trial->simulation, choice->baseline) ||
            fail_step(error, "rescheduling changed the program's output; look for undefined behaviour, such as reading "
                             "an uninitialised variable or breaking the aliasing rules"));
}

static unsigned count_functions(const Image *image, const SiteDistance *distances)
{
    g_autofree bool *is_changed = g_new0(bool, image->function_count);
    unsigned count = 0;
    for (uint32_t s = 0; s < image->site_count; s++) {
        if (!is_unchanged(&distances[s]) && !is_changed[image->sites[s].function]) {
            is_changed[image->sites[s].function] = true;
            count++;
        }
    }
    return count;
}

/* The mean, rounded up, of the normalised distances of the function's loads that missed. */
static uint32_t *normalised_distances(const Image *image, const Simulation *simulation)
{
    g_autofree uint64_t *sums = g_new0(uint64_t, image->function_count);
    g_autofree uint64_t *counts = g_new0(uint64_t, image->function_count);
    for (uint32_t s = 0; s < image->site_count; s++) {
        sums[image->sites[s].function] += simulation->sites[s].normalised_cycles;
        counts[image->sites[s].function] += simulation->sites[s].late.uses;
    }
    uint32_t *distances = g_new0(uint32_t, image->function_count);
    for (uint32_t f = 0; f < image->function_count; f++)
        distances[f] = counts[f] == 0 ? 0 : (uint32_t)MIN((sums[f] + counts[f] - 1) / counts[f], UINT16_MAX);
    return distances;
}

static bool apply_papers_rule(Choice *choice, Preloaded *preloaded, GError **error)
{
    const Image *image = choice->request->original;
    g_autofree uint32_t *normalised = normalised_distances(image, choice->baseline);
    preloaded->distances = distances_new(choice, NULL);
    uint32_t least = UINT32_MAX, most = 0;
    for (uint32_t s = 0; s < image->site_count; s++) {
        const Site *site = &image->sites[s];
        const CycleParts *parts = &choice->baseline->functions[site->function].parts;
        if (site->is_store || site->is_frame || normalised[site->function] <= choice->request->machine->load_latency ||
            (double)parts->dcache < CONSIDERABLE_STALLS * (double)cycle_parts_sum(parts))
            continue;
        preloaded->distances[s].extra_cycles = normalised[site->function];
        least = MIN(least, normalised[site->function]);
        most = MAX(most, normalised[site->function]);
    }
    preloaded->detail =
        most == 0 ? g_strdup("no function has both considerable data stalls and a normalised distance over a hit's")
        : least == most ? g_strdup_printf("lengthened loads by a normalised distance of %u cycles", most)
                        : g_strdup_printf("lengthened loads by normalised distances of %u to %u cycles", least, most);
    return try(choice, preloaded, true, error);
}

/* Gives each load that is still waited for the latency that it has shown. False if there is too little to gain. */
static bool lengthen_late_loads(const Choice *choice, const Simulation *simulation, uint32_t trips,
                                SiteDistance *distances)
{
    const Image *image = choice->request->original;
    const uint64_t miss_cycles = choice->request->machine->miss_cycles;
    uint64_t waited = 0;
    for (uint32_t s = 0; s < image->site_count; s++) {
        const SiteProfile *profile = &simulation->sites[s];
        if (profile->late.uses == 0)
            continue;
        /* A miss in the shadow of another is not waited for, but will be once the other is hidden. */
        const uint64_t late = MAX(profile->wait_cycles, profile->misses * miss_cycles);
        distances[s].extra_cycles = (uint32_t)MIN(LATE_WEIGHT * late / profile->accesses, miss_cycles);
        distances[s].overlapped_trips = distances[s].extra_cycles >= miss_cycles / 4 ? trips : 0;
        waited += distances[s].extra_cycles > 0 ? profile->wait_cycles : 0;
    }
    return (double)waited > WORTH_A_TRIAL * (double)simulation->cycles;
}

static bool try_lengthening(Choice *choice, const Preloaded *start, uint32_t trips, Preloaded *trial, GError **error)
{
    trial->distances = distances_new(choice, start->distances);
    return !lengthen_late_loads(choice, start->simulation, trips, trial->distances) || try(choice, trial, false, error);
}

enum { TRIAL_ORIGINAL, TRIAL_PREFETCHED, TRIAL_LENGTHENED, TRIAL_PLAINER, TRIAL_MIXED, TRIAL_COUNT };

typedef struct {
    Preloaded of[TRIAL_COUNT]; /* without a simulation if it was not worth making */
} TrialSet;

static void trial_set_clear(TrialSet *trials)
{
    for (int t = 0; t < TRIAL_COUNT; t++)
        preloaded_clear(&trials->of[t]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TrialSet, trial_set_clear)

static uint64_t cycles_in(const Preloaded *trial, uint32_t function)
{
    return trial->simulation ? cycle_parts_sum(&trial->simulation->functions[function].parts) : UINT64_MAX;
}

static Preloaded *fastest(TrialSet *trials)
{
    Preloaded *best = &trials->of[TRIAL_ORIGINAL];
    for (Preloaded *trial = trials->of; trial < trials->of + TRIAL_COUNT; trial++)
        if (trial->simulation && !trial->simulation->is_cut_short && !best->simulation->is_cut_short &&
            trial->simulation->cycles < best->simulation->cycles)
            best = trial;
    return best;
}

/* Takes each function from the trial in which it ran fastest. False if that promises too little. */
static bool mix_functions(const Choice *choice, TrialSet *trials, SiteDistance *distances)
{
    const Image *image = choice->request->original;
    g_autofree const Preloaded **winners = g_new(const Preloaded *, image->function_count);
    uint64_t promised = 0;
    for (uint32_t f = 0; f < image->function_count; f++) {
        winners[f] = &trials->of[TRIAL_ORIGINAL];
        for (const Preloaded *trial = trials->of; trial < trials->of + TRIAL_MIXED; trial++)
            winners[f] = cycles_in(trial, f) < cycles_in(winners[f], f) ? trial : winners[f];
        promised += cycles_in(winners[f], f);
    }
    for (uint32_t s = 0; s < image->site_count; s++)
        distances[s] = winners[image->sites[s].function]->distances[s];
    return (double)promised < (1 - WORTH_A_TRIAL) * (double)fastest(trials)->simulation->cycles;
}

static char *describe_auto(const Image *image, const SiteDistance *distances)
{
    unsigned prefetching = 0, lengthened = 0;
    for (uint32_t s = 0; s < image->site_count; s++) {
        prefetching += distances[s].prefetches;
        lengthened += distances[s].extra_cycles > 0;
    }
    return prefetching + lengthened == 0
               ? g_strdup("no other schedule simulated faster")
               : g_strdup_printf("added %u prefetch%s and lengthened %u load%s", prefetching,
                                 prefetching == 1 ? "" : "es", lengthened, lengthened == 1 ? "" : "s");
}

static bool make_trials(Choice *choice, const MissTrace *trace, TrialSet *trials, GError **error)
{
    const PreloadRequest *request = choice->request;
    Preloaded *original = &trials->of[TRIAL_ORIGINAL], *prefetched = &trials->of[TRIAL_PREFETCHED];
    Preloaded *mixed = &trials->of[TRIAL_MIXED];
    prefetched->distances = distances_new(choice, NULL);
    preload_cover(trace, request->original, choice->baseline, request->machine, prefetched->distances);
    if (count_functions(request->original, prefetched->distances) > 0 && !try(choice, prefetched, false, error))
        return false;

    Preloaded *start = fastest(trials);
    if (!try_lengthening(choice, start, OVERLAPPED_TRIPS, &trials->of[TRIAL_LENGTHENED], error))
        return false;
    /* Prefetches can evict each other's lines, and a longer loop can spill; so try without whichever was used. */
    const double left = (double)fastest(trials)->simulation->total.parts.dcache;
    if (left > STUBBORN_STALLS * (double)choice->baseline->total.parts.dcache &&
        !try_lengthening(choice, original, start == original ? 1 : OVERLAPPED_TRIPS, &trials->of[TRIAL_PLAINER], error))
        return false;

    mixed->distances = distances_new(choice, NULL);
    return !mix_functions(choice, trials, mixed->distances) || try(choice, mixed, false, error);
}

static bool search_distances(Choice *choice, Preloaded *preloaded, GError **error)
{
    const PreloadRequest *request = choice->request;
    const bool can_overlap = request->machine->pending_loads > 0;
    g_autoptr(MissTrace) trace = miss_trace_new(request->original, request->machine);
    g_auto(TrialSet) trials = {0};
    Preloaded *original = &trials.of[TRIAL_ORIGINAL];
    original->distances = distances_new(choice, NULL);
    choice->baseline = original->simulation = simulate(choice, request->original, &trace->observer, error);
    if (!choice->baseline || (can_overlap && !make_trials(choice, trace, &trials, error)))
        return false;

    Preloaded *best = fastest(&trials);
    *preloaded = *best;
    *best = (Preloaded){0};
    if (!preloaded->image)
        preloaded->image = vliw_compile(request->program, request->machine, NULL);
    preloaded->detail = can_overlap ? describe_auto(preloaded->image, preloaded->distances)
                                    : g_strdup("a blocking cache overlaps no miss with other work");
    return true;
}

bool preload_schedule(PreloadStrategy strategy, const PreloadRequest *request, Preloaded *preloaded, GError **error)
{
    *preloaded = (Preloaded){0};
    Choice choice = {.request = request, .baseline = request->baseline};
    g_autoptr(Simulation) own_baseline = NULL;
    if (strategy == PRELOAD_PAPER && !choice.baseline)
        choice.baseline = own_baseline = simulate(&choice, request->original, NULL, error);
    if (strategy == PRELOAD_PAPER ? !choice.baseline || !apply_papers_rule(&choice, preloaded, error)
                                  : !search_distances(&choice, preloaded, error)) {
        preloaded_clear(preloaded);
        return false;
    }
    preloaded->function_count = count_functions(preloaded->image, preloaded->distances);
    preloaded->simulation_count = choice.simulation_count;
    return true;
}
