/* Preloading on this machine: every innermost loop asks for its operands some iterations before it uses them. */
#include "nest/ahead.h"
#include "strategy/members.h"
#include "strategy/rewrite.h"

/* Memory answers in about the time in which a core takes in this many lines of one stream. */
enum { LINES_AHEAD = 16 };

static bool propose_host(const Strategy *self, const StrategyRequest *request, Proposal *proposal, GError **error)
{
    (void)self;
    g_auto(Rewrite) rewrite = {0};
    if (!rewrite_init_with(&rewrite, nest_plan_as_written, request, error))
        return false;
    if (!rewrite_main_band(&rewrite))
        return rewrite_decline(&rewrite, proposal);
    for (unsigned b = 0; b < rewrite.plan->bands->len; b++) {
        const Setting *setting = &rewrite.settings[b];
        Transform *transform = &rewrite.transforms[b];
        if (rewrite.iterations[b] == 0)
            continue;
        /* Past the end of a row lies the next one, but past the end of a column nothing that is wanted soon. */
        const unsigned line_iterations = ahead_line_iterations(setting->band, transform);
        const unsigned least = line_iterations == 1 ? 2 * LINES_AHEAD : ahead_chunk(setting->band, transform);
        if (setting->extents[setting->band->loops - 1] >= least)
            transform->ahead = LINES_AHEAD * line_iterations;
    }
    return rewrite_propose(&rewrite, "no innermost loop goes far enough through an array to prefetch from it",
                           proposal);
}

const Strategy preload_host_strategy = {"preload/host", "software prefetches, some iterations ahead of each load",
                                        propose_host};
