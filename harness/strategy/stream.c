/* stream/paper and stream/auto. The second also measures whether interleaving or prefetch gains, and whether this
 * machine gains from streaming at all. */
#include "strategy/stream.h"

#include "stats/summary.h"
#include "strategy/members.h"
#include "strategy/stream_plan.h"

#include <math.h>

/* A rival replaces the simplest form if it loses few enough of the rounds, and gains this much in the median. */
enum { ROUNDS = 7, MAX_LOSSES = 2 };
static const double LEAST_GAIN = 1.02;

static const StreamExtras EXTRAS[] = {{.interleave = 2}, {.interleave = 4}, {.prefetch = true}};

GArray *stream_decisions(const Kernel *kernel, StreamRule rule, const Caches *caches, GError **error)
{
    g_autoptr(StreamPlan) plan = stream_plan_kernel(kernel, rule, caches, error);
    return plan ? g_array_ref(plan->decisions) : NULL;
}

typedef struct {
    Proposal proposal; /* without a text for the original */
    double gains[ROUNDS];
    unsigned losses;
} Rival;

static void rival_clear(void *rival)
{
    proposal_clear(&((Rival *)rival)->proposal);
}

static GArray *list_rivals(const StreamPlan *plan, const Proposal *simplest)
{
    GArray *rivals = g_array_new(false, true, sizeof(Rival));
    g_array_set_clear_func(rivals, rival_clear);
    for (size_t e = 0; e < G_N_ELEMENTS(EXTRAS); e++) {
        Rival rival = {0};
        stream_plan_propose(plan, EXTRAS[e], &rival.proposal);
        if (g_str_equal(rival.proposal.text, simplest->text))
            rival_clear(&rival);
        else
            g_array_append_val(rivals, rival);
    }
    const Rival original = {.proposal = {PROPOSAL_UNCHANGED, .detail = g_strdup("plain stores measured faster here")}};
    return g_array_append_val(rivals, original);
}

static Variant variant_of(const StrategyRequest *request, const Proposal *proposal)
{
    return (Variant){.name = "candidate", .path = request->kernel->function->path, .text = proposal->text};
}

static bool time_proposal(const StrategyRequest *request, const Proposal *proposal, double *seconds, GError **error)
{
    const Variant variant = variant_of(request, proposal);
    Probe probe = {0};
    if (!trials_probe(request->trials, proposal->text ? &variant : NULL, 0, &probe, error))
        return false;
    g_debug("%.4g s: %s", probe.seconds, proposal->detail);
    *seconds = probe.seconds;
    return true;
}

/* If the simplest form fails, every rival loses, so that the trials that follow report the failure. */
static bool race(const StrategyRequest *request, const Proposal *simplest, GArray *rivals, GError **error)
{
    for (unsigned round = 0; round < ROUNDS; round++) {
        double simplest_seconds = NAN;
        for (unsigned r = 0; r < rivals->len; r++) {
            Rival *rival = &g_array_index(rivals, Rival, r);
            double seconds = 0;
            if (rival->losses > MAX_LOSSES)
                continue;
            if ((isnan(simplest_seconds) && !time_proposal(request, simplest, &simplest_seconds, error)) ||
                !time_proposal(request, &rival->proposal, &seconds, error))
                return false;
            rival->gains[round] = isfinite(simplest_seconds) ? simplest_seconds / seconds : 0;
            rival->losses += rival->gains[round] <= 1;
        }
        progress_update(request->progress, "measuring", (round + 1.0) / (double)ROUNDS);
    }
    return true;
}

/* Swaps the proposal for the best rival that beats it. */
static bool measure_rivals(const StrategyRequest *request, const StreamPlan *plan, Proposal *proposal, GError **error)
{
    g_autoptr(GArray) rivals = list_rivals(plan, proposal);
    if (request->budget > 0 && request->budget < ROUNDS * (rivals->len + 1))
        return true;
    Variant variants[G_N_ELEMENTS(EXTRAS) + 1] = {variant_of(request, proposal)};
    for (unsigned r = 0; r + 1 < rivals->len; r++)
        variants[r + 1] = variant_of(request, &g_array_index(rivals, Rival, r).proposal);
    trials_prepare(request->trials, variants, rivals->len);
    if (!race(request, proposal, rivals, error))
        return false;
    double best_gain = LEAST_GAIN;
    for (unsigned r = 0; r < rivals->len; r++) {
        Rival *rival = &g_array_index(rivals, Rival, r);
        const double gain = stats_median(rival->gains, ROUNDS);
        if (rival->losses <= MAX_LOSSES && gain > best_gain) {
            best_gain = gain;
            proposal_clear(proposal);
            *proposal = rival->proposal;
            rival->proposal = (Proposal){0};
        }
    }
    return true;
}

bool stream_simplest(const StrategyRequest *request, Proposal *proposal)
{
    g_autoptr(StreamPlan) plan = stream_plan_kernel(request->kernel, STREAM_RULE_AUTO, request->caches, NULL);
    if (!plan || !stream_plan_streams(plan))
        return false;
    stream_plan_propose(plan, (StreamExtras){0}, proposal);
    return true;
}

bool stream_duel(const StrategyRequest *request, Proposal *streamed, Proposal *proposal, GError **error)
{
    for (unsigned executions = 0; executions < STREAM_DUEL_EXECUTIONS; executions += 2) {
        double streamed_seconds = 0;
        double seconds = 0;
        if (!time_proposal(request, streamed, &streamed_seconds, error) ||
            !time_proposal(request, proposal, &seconds, error))
            return false;
        if (streamed_seconds * LEAST_GAIN >= seconds)
            return true;
    }
    const Proposal loser = *proposal;
    *proposal = *streamed;
    *streamed = loser;
    return true;
}

StreamRule stream_rule_of(const Strategy *strategy)
{
    return strategy == &stream_strategies[STREAM_RULE_PAPER] ? STREAM_RULE_PAPER : STREAM_RULE_AUTO;
}

static bool propose_streamed(const Strategy *self, const StrategyRequest *request, Proposal *proposal, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(StreamPlan) plan = stream_plan_kernel(request->kernel, stream_rule_of(self), request->caches, &cause);
    if (!plan)
        return propose(proposal, PROPOSAL_NOT_APPLICABLE, NULL, g_strdup(cause->message));
    stream_plan_propose(plan, (StreamExtras){0}, proposal);
    return stream_rule_of(self) == STREAM_RULE_PAPER || !request->trials || !stream_plan_streams(plan) ||
           measure_rivals(request, plan, proposal, error);
}

const Strategy stream_strategies[STREAM_STRATEGIES] = {
    [STREAM_RULE_PAPER] = {"stream/paper", "non-temporal stores wherever the reuse distance exceeds the caches",
                           propose_streamed},
    [STREAM_RULE_AUTO] = {"stream/auto", "non-temporal stores where they pay, chosen at run time by the sizes",
                          propose_streamed},
};
