/* tune/auto: for each band that matters, a search over register tiles, cache tiles, packing and plain loop orders. */
#include "model/candidates.h"
#include "strategy/live.h"
#include "strategy/members.h"
#include "strategy/rewrite.h"
#include "strategy/stream.h"

#include <math.h>

static const Budget DEFAULT_BUDGET = {.executions = 120, .seconds = 4};

/* The model's favourite and the original. */
static const double STARTS = 2;

/* A band with less of the estimated time is left as it is. */
static const double LEAST_SHARE = 0.015;

typedef struct {
    GArray *candidates; /* NULL for a band that is not searched */
    size_t favourite;   /* the model's */
    double weight;      /* its share of the budget */
    double executions;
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

/* A band that gets too few executions to hold the favourite against the original keeps the favourite. */
static void share_executions(GArray *prospects, double executions)
{
    Prospect *heaviest = &g_array_index(prospects, Prospect, 0);
    double left = executions;
    for (unsigned b = 0; b < prospects->len; b++) {
        Prospect *prospect = &g_array_index(prospects, Prospect, b);
        prospect->executions = floor(executions * prospect->weight);
        if (prospect->weight > 0 && prospect->executions < STARTS)
            prospect->executions = executions >= 2 * STARTS * prospects->len ? STARTS : 0;
        left -= prospect->executions;
        heaviest = prospect->weight > heaviest->weight ? prospect : heaviest;
    }
    heaviest->executions = fmax(1, heaviest->executions + left);
}

/* The search of one band, while the others keep their transformations. */
typedef struct {
    Live live;
    Rewrite *rewrite;
    const Prospect *prospect;
} BandSearch;

static Variant variant_at(Live *live, size_t point)
{
    const BandSearch *search = (BandSearch *)live;
    search->rewrite->transforms[live->band] = candidate_at(search->prospect, point)->transform;
    return rewrite_variant(search->rewrite);
}

static char *describe(Live *live, size_t point)
{
    const BandSearch *search = (BandSearch *)live;
    return transform_describe(&candidate_at(search->prospect, point)->transform,
                              search->rewrite->settings[live->band].band);
}

/* Leaves the best candidate in the rewrite. */
static bool search_band(BandSearch *search, GError **error)
{
    const Prospect *prospect = search->prospect;
    const size_t points = prospect->candidates->len;
    const Band *band = search->rewrite->settings[search->live.band].band;
    Parameter parameters[MAX_DEPTH + 2] = {{.name = "rows"}, {.name = "vectors"}};
    const unsigned count = 2 + band->loops;
    for (unsigned loop = 0; loop < band->loops; loop++)
        parameters[2 + loop].name = band_loop(band, loop)->counter->name;
    g_autofree double *values = g_new(double, points *count);
    g_autofree double *estimates = g_new(double, points);
    g_autofree unsigned *families = g_new(unsigned, points);
    g_autofree unsigned *builds = g_new(unsigned, points);
    for (size_t point = 0; point < points; point++) {
        const Candidate *candidate = candidate_at(prospect, point);
        double *row = &values[point * count];
        row[0] = candidate->transform.jam;
        row[1] = candidate->transform.vectors;
        for (unsigned loop = 0; loop < band->loops; loop++)
            row[2 + loop] = candidate->transform.tiles[loop];
        estimates[point] = candidate->cycles;
        families[point] = candidate->family;
        builds[point] = candidate->build;
    }
    const Space space = {points, count, parameters, values, estimates, families, builds, NULL};
    const size_t starts[] = {prospect->favourite, 0};
    size_t pick = NO_POINT;
    if (!live_search(
            &search->live,
            (SearchRequest){&space, .starts = starts, .start_count = (size_t)fmin(STARTS, prospect->executions)}, &pick,
            error))
        return false;
    search->rewrite->transforms[band->number] = candidate_at(prospect, pick == NO_POINT ? 0 : pick)->transform;
    return true;
}

/* Every band starts as the model's favourite, so that a slow one does not drown the differences in another. */
static bool search_bands(const Strategy *self, const StrategyRequest *request, Rewrite *rewrite, Budget budget,
                         Proposal *proposal, GError **error)
{
    g_autoptr(GArray) prospects = survey(rewrite);
    for (unsigned b = 0; b < prospects->len; b++) {
        const Prospect *prospect = &g_array_index(prospects, Prospect, b);
        if (prospect->weight > 0)
            rewrite->transforms[b] = candidate_at(prospect, prospect->favourite)->transform;
    }
    share_executions(prospects, budget.executions);
    double done = 0;
    size_t failures = 0;
    for (unsigned b = 0; b < prospects->len; b++) {
        const Prospect *prospect = &g_array_index(prospects, Prospect, b);
        if (prospect->weight == 0 || prospect->executions == 0)
            continue;
        ProgressPart part = progress_part(request->progress, NULL, done, done + prospect->weight);
        const Budget share = {prospect->executions, budget.seconds * prospect->weight};
        BandSearch search = {.live = {.variant_at = variant_at,
                                      .describe = describe,
                                      .strategy = self,
                                      .request = request,
                                      .band = b,
                                      .budget = share,
                                      .progress = &part.progress},
                             .rewrite = rewrite,
                             .prospect = prospect};
        if (!search_band(&search, error))
            return false;
        done += prospect->weight;
        failures += search.live.failures;
    }
    if (done == 0)
        return propose(proposal, PROPOSAL_NOT_APPLICABLE, NULL,
                       g_strdup_printf("%s:%u: its dependences allow no other order, no tiles and no vectors",
                                       request->kernel->function->path,
                                       band_loop(rewrite_main_band(rewrite), 0)->line));
    return rewrite_propose(rewrite,
                           failures > 0 ? "candidates failed, and no other ran faster than the original"
                                        : "no candidate ran faster than the original",
                           proposal);
}

/* Bands are searched one at a time, so loops that stream best as they were written are a rival of their own. */
static bool propose_tuned(const Strategy *self, const StrategyRequest *request, Proposal *proposal, GError **error)
{
    g_auto(Rewrite) rewrite = {0};
    if (!rewrite_init(&rewrite, request, error))
        return false;
    if (!rewrite_main_band(&rewrite))
        return rewrite_decline(&rewrite, proposal);
    Budget budget = {0};
    if (!live_budget(request, DEFAULT_BUDGET, &budget, error))
        return false;
    g_auto(Proposal) streamed = {0};
    const bool has_rival = rewrite.plan->bands->len > 1 && budget.executions >= 4 * (double)STREAM_DUEL_EXECUTIONS &&
                           stream_simplest(request, &streamed);
    budget.executions -= has_rival ? (double)STREAM_DUEL_EXECUTIONS : 0;
    return search_bands(self, request, &rewrite, budget, proposal, error) &&
           (!has_rival || stream_duel(request, &streamed, proposal, error));
}

const Strategy tune_auto_strategy = {"tune/auto", "register tiles, cache tiles and packing, chosen by measuring",
                                     propose_tuned};
