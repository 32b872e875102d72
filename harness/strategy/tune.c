/* tune/auto: chooses reshapings, then searches each band that matters, and then the block sizes again. */
#include "base/interrupt.h"
#include "base/process.h"
#include "strategy/members.h"
#include "strategy/rehearsal.h"
#include "strategy/stream.h"
#include "strategy/tune_bands.h"
#include "strategy/tune_forms.h"

/* For a lone band. Each further one adds a part of this, and each site of reshapings several times it. */
static const Budget DEFAULT_BUDGET = {.executions = 120, .seconds = 4};
static const double BAND_EFFORT = 0.5, SITE_EFFORT = 5;

/* Where the choice of reshapings and the bands' search end, as shares of the budget. */
static const double FORMS_END = 0.35, BANDS_END = 0.87;

/* A budget with fewer for each site leaves the reshapings out. */
static const double LEAST_SITE_EXECUTIONS = 12;

static Live stage(const Live *whole, double from, double to, ProgressPart *part)
{
    *part = progress_part(whole->progress, NULL, from, to);
    return live_part(whole, 0, to - from, &part->progress);
}

static bool propose_found(const Live *whole, const Rewrite *rewrite, Proposal *proposal)
{
    return rewrite_propose(rewrite,
                           whole->failures > 0 ? "candidates failed, and no other ran faster than the original"
                                               : "no candidate ran faster than the original",
                           proposal);
}

static bool search_reshaped(Live *whole, const Rewrite *base, Forms *forms, Proposal *proposal, GError **error)
{
    whole->reshapings = forms_chosen(forms);
    ProgressPart part;
    Live choosing = stage(whole, 0, FORMS_END, &part);
    if (!forms_search(&choosing, forms, error))
        return false;
    g_auto(Rewrite) rewrite = {0};
    rewrite_reshape(base, forms_chosen(forms), &rewrite);
    g_autoptr(GArray) survey = bands_survey(&rewrite);
    Live tuning = stage(whole, FORMS_END, BANDS_END, &part);
    if (!bands_search(&tuning, &rewrite, survey, error))
        return false;
    whole->failures = choosing.failures + tuning.failures;
    Live resizing = stage(whole, BANDS_END, 1, &part);
    return forms_resize(&resizing, forms, &rewrite, error) && propose_found(whole, &rewrite, proposal);
}

static bool search_loops(Live *whole, Rewrite *base, const GArray *survey, Forms *forms, Proposal *proposal,
                         GError **error)
{
    const unsigned sites = forms_site_count(forms);
    if (sites > 0 && whole->budget.executions >= LEAST_SITE_EXECUTIONS * sites)
        return search_reshaped(whole, base, forms, proposal, error);
    if (bands_worth_searching(survey) > 0)
        return bands_search(whole, base, survey, error) && propose_found(whole, base, proposal);
    return propose(proposal, PROPOSAL_NOT_APPLICABLE, NULL,
                   g_strdup_printf("%s:%u: its dependences allow no other order, no tiles and no vectors",
                                   base->kernel->function->path, band_loop(rewrite_main_band(base), 0)->line));
}

static Budget budget_for(const StrategyRequest *request, const GArray *survey, const Forms *forms)
{
    const double effort =
        1 + BAND_EFFORT * (MAX(bands_worth_searching(survey), 1) - 1) + SITE_EFFORT * forms_site_count(forms);
    return live_budget(request, (Budget){effort * DEFAULT_BUDGET.executions, effort * DEFAULT_BUDGET.seconds});
}

/* Bands are searched one at a time, so loops that stream best as they were written are a rival of their own. */
static bool propose_tuned(const Strategy *self, const StrategyRequest *request, Proposal *proposal, GError **error)
{
    const double start = clock_seconds();
    g_auto(Rewrite) base = {0};
    g_auto(Rehearsal) rehearsal = {0};
    if (!rewrite_init(&base, request, error))
        return false;
    if (!rewrite_main_band(&base))
        return rewrite_decline(&base, proposal);
    g_autoptr(Forms) forms = forms_new(&base);
    if (!rehearsal_open(&rehearsal, &base, forms_tile_time(forms), request, error))
        return false;
    StrategyRequest searching = *request;
    searching.trials = rehearsal.trials ? rehearsal.trials : request->trials;
    g_autoptr(GArray) survey = bands_survey(&base);
    Live whole = {.strategy = self,
                  .request = &searching,
                  .budget = budget_for(&searching, survey, forms),
                  .progress = request->progress};
    whole.deadline_seconds = start + whole.budget.seconds;
    g_auto(Proposal) streamed = {0};
    const bool has_rival = base.plan->bands->len > 1 && !rehearsal.trials &&
                           whole.budget.executions >= 4 * (double)STREAM_DUEL_EXECUTIONS &&
                           stream_simplest(request, &streamed);
    whole.budget.executions -= has_rival ? (double)STREAM_DUEL_EXECUTIONS : 0;
    return search_loops(&whole, &base, survey, forms, proposal, error) &&
           (!has_rival || interrupt_is_pending() || stream_duel(request, &streamed, proposal, error));
}

const Strategy tune_auto_strategy = {
    "tune/auto", "blocks, register tiles, cache tiles and packing, chosen by measuring", propose_tuned};
