#include "strategy/live.h"

#include <math.h>

/* Tile sizes are knobs, so that one build serves them all. */
static Variant variant_of(Live *live, size_t point)
{
    const Candidate *candidate = &g_array_index(live->candidates, Candidate, point);
    const Rewrite *rewrite = live->rewrite;
    rewrite->transforms[live->band] = candidate->transform;
    unsigned tiles = 0;
    for (unsigned b = 0; b < rewrite->plan->bands->len; b++)
        for (unsigned loop = 0; loop < MAX_DEPTH; loop++)
            tiles += rewrite->transforms[b].tiles[loop] > 0;
    const EmitRequest request = {rewrite->transforms, KNOBS_SYMBOL, .knob_count = MAX_KNOBS};
    void *key = GSIZE_TO_POINTER(tiles <= MAX_KNOBS ? candidate->build : live->candidates->len + point);
    if (!g_hash_table_contains(live->texts, key))
        g_hash_table_insert(live->texts, key, nest_plan_emit(rewrite->plan, &request));
    Variant variant = {
        .name = "candidate", .path = rewrite->plan->function->path, .text = g_hash_table_lookup(live->texts, key)};
    nest_plan_knobs(rewrite->plan, &request, variant.knobs);
    return variant;
}

static void prepare(Evaluator *self, const size_t *points, size_t count)
{
    Live *live = (Live *)self;
    g_autofree Variant *variants = g_new(Variant, count);
    for (size_t p = 0; p < count; p++)
        variants[p] = variant_of(live, points[p]);
    trials_prepare(live->request->trials, variants, count);
}

static double spent(Evaluator *self)
{
    const Live *live = (Live *)self;
    const double seconds = (double)(g_get_monotonic_time() - live->started) / G_USEC_PER_SEC;
    return fmax(live->executions / live->budget.executions, seconds / live->budget.seconds);
}

static bool execute(Evaluator *self, Execution *execution, double cutoff_seconds, GError **error)
{
    Live *live = (Live *)self;
    const size_t point = execution->point;
    const Variant variant = variant_of(live, point);
    Probe probe = {0};
    g_autoptr(GError) failure = NULL;
    if (!trials_probe(live->request->trials, &variant, isfinite(cutoff_seconds) ? cutoff_seconds : 0, &probe,
                      &failure)) {
        if (!g_error_matches(failure, CT_ERROR, ERROR_INPUT)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        /* The original compiles, so this is no fault of the user's. */
        probe = (Probe){VERDICT_CRASHED, INFINITY, failure->message};
    }
    live->executions++;
    execution->seconds = probe.seconds;
    execution->outcome = probe.verdict == VERDICT_TIMEOUT ? OUTCOME_CUT : OUTCOME_FAILED;
    if (probe.verdict == VERDICT_INCONCLUSIVE)
        execution->outcome = OUTCOME_RAN;

    g_autofree char *description =
        transform_describe(&live->rewrite->transforms[live->band], live->rewrite->settings[live->band].band);
    g_debug("%.0f%%: %.4g s for %.4g cycles: %s", 100 * spent(self), probe.seconds,
            g_array_index(live->candidates, Candidate, point).cycles, description);
    if (probe.verdict == VERDICT_WRONG || probe.verdict == VERDICT_CRASHED)
        progress_note(live->progress, "left out a candidate (%s): %s: %s", description,
                      failure ? "its code did not compile" : verdict_name(probe.verdict), probe.detail);
    progress_update(live->progress, "searching", fmin(1, spent(self)));
    return true;
}

void live_start(Live *live)
{
    live->evaluator = (Evaluator){prepare, execute, spent, .is_noisy = true};
    live->started = g_get_monotonic_time();
    live->texts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

void live_clear(Live *live)
{
    g_clear_pointer(&live->texts, g_hash_table_unref);
}
