#include "strategy/tune_bands.h"

#include "base/interrupt.h"
#include "model/candidates.h"

#include <math.h>

/* The model's favourite and the original. */
static const double STARTS = 2;

/* A band with less of the estimated time is left as it is. */
static const double LEAST_SHARE = 0.015;

/* Until it is measured, a favourite replaces the original only if it promises this share of its time or less. */
static const double CLEAR_GAIN = 0.7;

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

GArray *bands_survey(Rewrite *rewrite)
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
    for (unsigned b = 0; b < bands && total > 0; b++) {
        Prospect *prospect = &g_array_index(prospects, Prospect, b);
        prospect->weight /= total;
        if (prospect->candidates && prospect->weight > 0 &&
            candidate_at(prospect, prospect->favourite)->cycles < CLEAR_GAIN * candidate_at(prospect, 0)->cycles)
            rewrite->transforms[b] = candidate_at(prospect, prospect->favourite)->transform;
    }
    return prospects;
}

unsigned bands_worth_searching(const GArray *survey)
{
    unsigned count = 0;
    for (unsigned b = 0; b < survey->len; b++)
        count += g_array_index(survey, Prospect, b).weight > 0;
    return count;
}

/* A band that gets too few executions to hold the favourite against the original keeps the favourite. */
static void share_executions(const GArray *prospects, double executions)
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
    if (pick == NO_POINT)
        pick = interrupt_is_pending() ? prospect->favourite : 0;
    search->rewrite->transforms[band->number] = candidate_at(prospect, pick)->transform;
    return true;
}

static int by_falling_weight(const void *left, const void *right)
{
    const double more = (*(const Prospect *const *)right)->weight - (*(const Prospect *const *)left)->weight;
    return (more > 0) - (more < 0);
}

/* If time runs out, it is the lightest that keep their favourites unmeasured. */
bool bands_search(Live *whole, Rewrite *rewrite, const GArray *survey, GError **error)
{
    share_executions(survey, fmin(whole->budget.executions, G_MAXINT));
    double done = 0;
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    for (unsigned b = 0; b < survey->len; b++)
        g_ptr_array_add(queue, &g_array_index(survey, Prospect, b));
    g_ptr_array_sort(queue, by_falling_weight);
    for (unsigned q = 0; q < queue->len && (q == 0 || !live_is_over(whole)); q++) {
        const Prospect *prospect = queue->pdata[q];
        const unsigned b = (unsigned)(prospect - &g_array_index(survey, Prospect, 0));
        if (prospect->weight == 0 || prospect->executions == 0)
            continue;
        ProgressPart part = progress_part(whole->progress, NULL, done, done + prospect->weight);
        BandSearch search = {live_part(whole, b, prospect->weight, &part.progress), rewrite, prospect};
        search.live.budget.executions = prospect->executions;
        search.live.variant_at = variant_at;
        search.live.describe = describe;
        if (!search_band(&search, error))
            return false;
        done += prospect->weight;
        whole->failures += search.live.failures;
    }
    return true;
}
