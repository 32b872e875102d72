/* The ways of laying out code, on a kernel's compiled code. They propose assembly, not C. */
#include "layout/method.h"
#include "strategy/members.h"

static bool instruction_cache(const StrategyRequest *request, CacheLevel *cache, GError **error)
{
    Core core = {0};
    if (!request->caches && !topology_host_core(-1, &core, error))
        return false;
    *cache = (request->caches ? request->caches : &core.caches)->instruction;
    return true;
}

static bool propose_layout(const Strategy *self, const StrategyRequest *request, Proposal *proposal, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(Code) code = code_from_kernel(request->kernel, &failure);
    LayoutRequest layout = {.code = code,
                            .trials = request->trials,
                            .seed = request->seed,
                            .ga = GA_DEFAULTS,
                            .executions = request->budget,
                            .progress = request->progress};
    if (!instruction_cache(request, &layout.cache, error))
        return false;
    g_auto(LayoutResult) result = {0};
    if (code && layout_find((LayoutMethod)(self - layout_strategies), &layout, &result, &failure)) {
        Executable *found = result.executable;
        *proposal = (Proposal){.kind = found ? PROPOSAL_VARIANT : PROPOSAL_UNCHANGED,
                               .text = found ? g_steal_pointer(&found->assembly) : NULL,
                               .detail = g_steal_pointer(&result.detail),
                               .is_assembly = true};
        return true;
    }
    if (g_error_matches(failure, CT_ERROR, ERROR_INPUT))
        return propose(proposal, PROPOSAL_NOT_APPLICABLE, NULL, g_strdup(failure->message));
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

const Strategy layout_strategies[LAYOUT_METHODS] = {
    [LAYOUT_GA] = {"layout/ga", "dead padding in the compiled code, evolved on single runs", propose_layout},
    [LAYOUT_COLORING] = {"layout/coloring", "functions padded to lines where callers and callees do not conflict",
                         propose_layout},
    [LAYOUT_PADDED] = {"layout/padded", "as much padding as colouring, with every function on its own lines",
                       propose_layout},
    [LAYOUT_AUTO] = {"layout/auto", "the compiled blocks ordered and aligned from a profile, and raced",
                     propose_layout},
};
