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
    if (!rewrite_init(&rewrite, request, error))
        return false;
    if (!rewrite_main_band(&rewrite))
        return rewrite_decline(&rewrite, proposal);
    for (unsigned b = 0; b < rewrite.plan->bands->len; b++) {
        const Setting *setting = &rewrite.settings[b];
        Transform *transform = &rewrite.transforms[b];
        if (rewrite.iterations[b] > 0 &&
            setting->extents[setting->band->loops - 1] >= ahead_chunk(setting->band, transform))
            transform->ahead = LINES_AHEAD * ahead_line_iterations(setting->band, transform);
    }
    return rewrite_propose(&rewrite, "no innermost loop goes far enough through an array to prefetch from it",
                           proposal);
}

const Strategy preload_host_strategy = {"preload/host", "software prefetches, some iterations ahead of each load",
                                        propose_host};
