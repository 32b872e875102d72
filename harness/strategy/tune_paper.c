/* The six strategies of the search paper, live, over its space of tiles and unroll factors. */
#include "strategy/live.h"
#include "strategy/members.h"
#include "strategy/tiled.h"

enum { POINTS = TILE_SPACE_TILES * TILE_SPACE_UNROLLS };

/* The paper's executions. */
static const Budget DEFAULT_BUDGET = {.executions = 400, .seconds = 12};

typedef struct {
    Live live;
    Tiled *tiled;
} TileSearch;

typedef struct {
    Models models;
    Tiled *tiled;
} TileModels;

static unsigned tile_of(size_t point)
{
    return (unsigned)(point % TILE_SPACE_TILES) + 1;
}

static unsigned unroll_of(size_t point)
{
    return (unsigned)(point / TILE_SPACE_TILES) + 1;
}

static Variant variant_at(Live *live, size_t point)
{
    return tiled_variant(((TileSearch *)live)->tiled, tile_of(point), unroll_of(point));
}

static char *describe(Live *live, size_t point)
{
    return tiled_describe(((TileSearch *)live)->tiled, tile_of(point), unroll_of(point));
}

static double hit_rate(Models *models, size_t point)
{
    return tiled_hit_rate(((TileModels *)models)->tiled, tile_of(point), unroll_of(point));
}

static double working_set_share(Models *models, size_t point)
{
    return tiled_working_set_share(((TileModels *)models)->tiled, tile_of(point), unroll_of(point));
}

static bool search_tiles(TileSearch *search, size_t *pick, GError **error)
{
    static const Parameter parameters[] = {{.name = PARAMETER_TILE}, {.name = PARAMETER_UNROLL}};
    g_autofree double *values = g_new(double, G_N_ELEMENTS(parameters) * POINTS);
    for (size_t point = 0; point < POINTS; point++) {
        values[2 * point] = tile_of(point);
        values[2 * point + 1] = unroll_of(point);
    }
    TileModels models = {{hit_rate, working_set_share}, search->tiled};
    const Space space = {POINTS, G_N_ELEMENTS(parameters), parameters, values, .models = &models.models};
    return live_search(&search->live, (SearchRequest){.space = &space}, pick, error);
}

static bool propose_tiled(const Strategy *self, const StrategyRequest *request, Proposal *proposal, GError **error)
{
    g_autoptr(GError) obstacle = NULL;
    g_autoptr(Tiled) tiled = tiled_new(request, &obstacle);
    if (g_error_matches(obstacle, CT_ERROR, ERROR_INPUT))
        return propose(proposal, PROPOSAL_NOT_APPLICABLE, NULL, g_strdup(obstacle->message));
    if (!tiled) {
        g_propagate_error(error, g_steal_pointer(&obstacle));
        return false;
    }
    TileSearch search = {{.variant_at = variant_at,
                          .describe = describe,
                          .strategy = self,
                          .request = request,
                          .progress = request->progress},
                         tiled};
    size_t pick = NO_POINT;
    search.live.budget = live_budget(request, DEFAULT_BUDGET);
    if (!search_tiles(&search, &pick, error))
        return false;
    if (pick == NO_POINT)
        return propose(proposal, PROPOSAL_UNCHANGED, NULL,
                       g_strdup(search.live.executions > 0
                                    ? "no candidate ran"
                                    : "no tile's working set is a share of the cache that the filter admits"));
    tiled_propose(tiled, tile_of(pick), unroll_of(pick), proposal);
    return true;
}

const Strategy tune_paper_strategies[PAPER_SEARCH_COUNT] = {
    {"tune/eo", "a tile and an unroll factor, searched in random order", propose_tiled},
    {"tune/exec-cs", "likewise, skipping those whose simulated hit rate is low", propose_tiled},
    {"tune/exec-cm", "likewise, skipping those whose working set does not suit the cache", propose_tiled},
    {"tune/mod-cs1", "a tile and an unroll factor, searched by falling hit rate", propose_tiled},
    {"tune/mod-cs2", "likewise, taking each unroll factor in turn", propose_tiled},
    {"tune/mod-cm", "each unroll factor in turn, from the largest tile that fits the cache", propose_tiled},
};
