/* tune/auto: for each band that matters, a search over register tiles, cache tiles, packing and plain loop orders. */
#include "strategy/live.h"
#include "strategy/members.h"

#include <math.h>

/* Without --budget, a search ends after this many executions, or these seconds or as long as some calls of the
 * original take, whichever is longer. */
static const double DEFAULT_EXECUTIONS = 120;
static const double DEFAULT_SECONDS = 4;
static const double DEFAULT_CALLS = 20;

/* A band with less of the estimated time is left as it is. */
static const double LEAST_SHARE = 0.015;

typedef struct {
    GArray *candidates; /* NULL for a band that is not searched */
    size_t favourite;   /* the model's */
    double weight;      /* its share of the budget */
} Prospect;

static void prospect_clear(void *prospect)
{
    g_clear_pointer(&((Prospect *)prospect)->candidates, g_array_unref);
}

static const Candidate *candidate_at(const Prospect *prospect, size_t point)
{
    return &g_array_index(prospect->candidates, Candidate, point);
}

/* A band's estimated cycles in the whole call. */
static double cycles_in_call(const Rewrite *rewrite, unsigned b, const Prospect *prospect, size_t point)
{
    double runs = rewrite->iterations[b];
    for (unsigned loop = 0; loop < rewrite->settings[b].band->loops; loop++)
        runs /= rewrite->settings[b].extents[loop];
    return runs * candidate_at(prospect, point)->cycles;
}

static GArray *survey(const Rewrite *rewrite)
{
    const unsigned bands = rewrite->plan->bands->len;
    GArray *prospects = g_array_new(false, true, sizeof(Prospect));
    g_array_set_clear_func(prospects, prospect_clear);
    g_array_set_size(prospects, bands);
    double least_cycles = 0;
    for (unsigned b = 0; b < bands; b++) {
        Prospect *prospect = &g_array_index(prospects, Prospect, b);
        if (rewrite->iterations[b] == 0)
            continue;
        prospect->candidates = band_candidates(&rewrite->settings[b]);
        for (size_t point = 1; point < prospect->candidates->len; point++)
            if (candidate_at(prospect, point)->cycles < candidate_at(prospect, prospect->favourite)->cycles)
                prospect->favourite = point;
        least_cycles += cycles_in_call(rewrite, b, prospect, prospect->favourite);
    }
    double total = 0;
    for (unsigned b = 0; b < bands; b++) {
        Prospect *prospect = &g_array_index(prospects, Prospect, b);
        if (prospect->candidates && prospect->candidates->len > 1 &&
            cycles_in_call(rewrite, b, prospect, 0) >= LEAST_SHARE * least_cycles)
            prospect->weight = cycles_in_call(rewrite, b, prospect, prospect->favourite);
        total += prospect->weight;
    }
    for (unsigned b = 0; b < bands && total > 0; b++)
        g_array_index(prospects, Prospect, b).weight /= total;
    return prospects;
}

/* Leaves the best candidate in the rewrite. */
static bool search_band(Live *live, const Prospect *prospect, GError **error)
{
    const size_t points = prospect->candidates->len;
    const unsigned loops = live->rewrite->settings[live->band].band->loops;
    g_autofree double *values = g_new(double, points *loops);
    g_autofree double *estimates = g_new(double, points);
    g_autofree unsigned *families = g_new(unsigned, points);
    g_autofree unsigned *builds = g_new(unsigned, points);
    for (size_t point = 0; point < points; point++) {
        const Candidate *candidate = candidate_at(prospect, point);
        for (unsigned loop = 0; loop < loops; loop++)
            values[point * loops + loop] = candidate->transform.tiles[loop];
        estimates[point] = candidate->cycles;
        families[point] = candidate->family;
        builds[point] = candidate->build;
    }
    Parameter parameters[MAX_DEPTH];
    for (unsigned loop = 0; loop < loops; loop++)
        parameters[loop] = (Parameter){.name = "size"};
    const Space space = {points, loops, parameters, values, estimates, families, builds, NULL};
    const size_t starts[] = {prospect->favourite, 0};
    const SearchRequest request = {&space, &live->evaluator, SEARCH_DEFAULTS, starts, .start_count = 2};
    live_start(live);
    g_autoptr(GArray) history = search_run(search_find("auto", NULL), &request, error);
    if (!history)
        return false;
    const size_t best = search_pick(history) == NO_POINT ? 0 : search_pick(history);
    live->rewrite->transforms[live->band] = candidate_at(prospect, best)->transform;
    return true;
}

static bool whole_budget(const StrategyRequest *request, Budget *budget, GError **error)
{
    Probe original = {0};
    if (request->budget == 0 && !trials_probe(request->trials, NULL, 0, &original, error))
        return false;
    const double call_seconds = isfinite(original.seconds) ? original.seconds : 0;
    *budget = request->budget > 0 ? (Budget){request->budget, INFINITY}
                                  : (Budget){DEFAULT_EXECUTIONS, fmax(DEFAULT_SECONDS, DEFAULT_CALLS * call_seconds)};
    return true;
}

/* Every band starts as the model's favourite, so that a slow one does not drown the differences in another. */
static bool propose_tuned(const Strategy *self, const StrategyRequest *request, Proposal *proposal, GError **error)
{
    (void)self;
    g_auto(Rewrite) rewrite = {0};
    if (!rewrite_init(&rewrite, request, error))
        return false;
    if (!rewrite_main_band(&rewrite))
        return rewrite_decline(&rewrite, proposal);
    Budget budget = {0};
    if (!whole_budget(request, &budget, error))
        return false;
    g_autoptr(GArray) prospects = survey(&rewrite);
    for (unsigned b = 0; b < prospects->len; b++) {
        const Prospect *prospect = &g_array_index(prospects, Prospect, b);
        if (prospect->weight > 0)
            rewrite.transforms[b] = candidate_at(prospect, prospect->favourite)->transform;
    }
    double done = 0;
    for (unsigned b = 0; b < prospects->len; b++) {
        const Prospect *prospect = &g_array_index(prospects, Prospect, b);
        if (prospect->weight == 0)
            continue;
        ProgressPart part = progress_part(request->progress, NULL, done, done + prospect->weight);
        g_auto(Live) live = {.request = request,
                             .rewrite = &rewrite,
                             .band = b,
                             .candidates = prospect->candidates,
                             .budget = {budget.executions * prospect->weight, budget.seconds * prospect->weight},
                             .progress = &part.progress};
        if (!search_band(&live, prospect, error))
            return false;
        done += prospect->weight;
    }
    return rewrite_propose(&rewrite, "no candidate ran faster than the original", proposal);
}

const Strategy tune_auto_strategy = {"tune/auto", "register tiles, cache tiles and packing, chosen by measuring",
                                     propose_tuned};
