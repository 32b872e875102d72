#include "strategy/tiled.h"

#include "model/hit_rate.h"
#include "strategy/rewrite.h"

struct Tiled {
    Rewrite rewrite;
    const Setting *setting; /* of the main band */
    Transform common;
    HitModel *model;
};

static bool tiled_init(Tiled *tiled, const StrategyRequest *request, GError **error)
{
    if (!rewrite_init(&tiled->rewrite, request, error))
        return false;
    const Band *band = rewrite_main_band(&tiled->rewrite);
    if (!band)
        return fail_input(error, "%s", rewrite_obstacle(&tiled->rewrite));
    tiled->setting = &tiled->rewrite.settings[band->number];
    if (!tile_space_of(band, request->kernel->function->path, &tiled->common, error))
        return false;
    const Caches *caches = &tiled->setting->caches;
    if (caches->levels == 0 || caches->data[0].ways == 0)
        return fail_input(error, "this machine does not tell the geometry of its first-level cache; give it with "
                                 "--cache, as in --cache 32K:8:64");
    tiled->model = hit_model_new(request->kernel, band, &caches->data[0], error);
    return tiled->model != NULL;
}

Tiled *tiled_new(const StrategyRequest *request, GError **error)
{
    g_autoptr(Tiled) tiled = g_new0(Tiled, 1);
    return tiled_init(tiled, request, error) ? g_steal_pointer(&tiled) : NULL;
}

void tiled_free(Tiled *tiled)
{
    if (!tiled)
        return;
    g_clear_pointer(&tiled->model, hit_model_free);
    rewrite_clear(&tiled->rewrite);
    g_free(tiled);
}

static const Rewrite *rewrite_at(Tiled *tiled, unsigned tile, unsigned unroll)
{
    tiled->rewrite.transforms[tiled->setting->band->number] = tile_space_point(&tiled->common, tile, unroll);
    return &tiled->rewrite;
}

Variant tiled_variant(Tiled *tiled, unsigned tile, unsigned unroll)
{
    return rewrite_variant(rewrite_at(tiled, tile, unroll));
}

char *tiled_describe(const Tiled *tiled, unsigned tile, unsigned unroll)
{
    const Transform point = tile_space_point(&tiled->common, tile, unroll);
    return transform_describe(&point, tiled->setting->band);
}

void tiled_propose(Tiled *tiled, unsigned tile, unsigned unroll, Proposal *proposal)
{
    rewrite_propose(rewrite_at(tiled, tile, unroll), "", proposal);
}

double tiled_hit_rate(Tiled *tiled, unsigned tile, unsigned unroll)
{
    const Transform point = tile_space_point(&tiled->common, tile, unroll);
    return hit_rate_fast(tiled->model, &point);
}

double tiled_working_set_share(const Tiled *tiled, unsigned tile, unsigned unroll)
{
    const Transform point = tile_space_point(&tiled->common, tile, unroll);
    return working_set_bytes(tiled->model, &point) / (double)tiled->setting->caches.data[0].bytes;
}

double tiled_estimate(const Tiled *tiled, unsigned tile, unsigned unroll)
{
    const Transform point = tile_space_point(&tiled->common, tile, unroll);
    return cost_cycles(tiled->setting, &point, NULL);
}
