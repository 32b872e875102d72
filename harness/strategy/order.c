/* The orders of the three innermost loops of the kernel's main band. The digits name them as written: order/132 swaps
 * the two innermost. */
#include "strategy/members.h"
#include "strategy/rewrite.h"

#include <string.h>

enum { PERMUTED = 3 };

static bool propose_order(const Strategy *self, const StrategyRequest *request, Proposal *proposal, GError **error)
{
    g_auto(Rewrite) rewrite = {0};
    if (!rewrite_init(&rewrite, request, error))
        return false;
    const Band *band = rewrite_main_band(&rewrite);
    if (!band)
        return rewrite_decline(&rewrite, proposal);

    const char *path = request->kernel->function->path;
    const char *digits = strchr(self->name, '/') + 1;
    Transform *transform = &rewrite.transforms[band->number];
    for (unsigned d = 0; d < PERMUTED; d++) {
        const unsigned source = (unsigned)(digits[d] - '1');
        if (source == d)
            continue;
        if (band->loops + MIN(source, d) < PERMUTED)
            return propose(proposal, PROPOSAL_NOT_APPLICABLE, NULL,
                           g_strdup_printf("%s:%u: only %s nested perfectly here", path, band_loop(band, 0)->line,
                                           band->loops == 1 ? "one loop is" : "two loops are"));
        transform->order[band->loops + d - PERMUTED] = band->loops + source - PERMUTED;
    }
    g_autoptr(GError) refusal = NULL;
    if (!transform_check(transform, band, path, &refusal))
        return propose(proposal, PROPOSAL_NOT_APPLICABLE, NULL, g_strdup(refusal->message));
    g_autofree char *order = transform_describe(transform, band);
    g_autofree char *as_written = g_strconcat(order, " is how it is written", NULL);
    return rewrite_propose(&rewrite, as_written, proposal);
}

const Strategy order_strategies[ORDER_STRATEGIES] = {
    {"order/123", "the loops in the order in which they are written", propose_order},
    {"order/132", "the two innermost loops swapped", propose_order},
    {"order/213", "the outer two of the three innermost loops swapped", propose_order},
    {"order/231", "the outermost of the three innermost loops moved inside", propose_order},
    {"order/312", "the innermost loop moved out over two others", propose_order},
    {"order/321", "the three innermost loops reversed", propose_order},
};
