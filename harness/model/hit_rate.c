#include "model/hit_rate.h"

#include "model/estimate.h"
#include "model/exact.h"
#include "model/footprint.h"

struct HitModel {
    AddressMap *map;
    Probe probe; /* the fast mode's, kept for its stamps, whose pages would cost more to get than an estimate does */
};

/* What a cache is taken to have where the machine does not tell. */
enum { USUAL_WAYS = 8 };

HitModel *hit_model_new(const Kernel *kernel, const Band *band, const CacheLevel *cache, GError **error)
{
    const size_t lines = cache->line_bytes > 0 ? cache->bytes / cache->line_bytes : 0;
    if (lines == 0 || lines > CACHE_MAX_LINES || (cache->line_bytes & (cache->line_bytes - 1))) {
        fail_input(error, "cannot model a first-level cache of %zu bytes in lines of %u; give one with --cache",
                   cache->bytes, cache->line_bytes);
        return NULL;
    }
    const unsigned ways = (unsigned)MIN(cache->ways > 0 ? cache->ways : USUAL_WAYS, lines);
    AddressMap *map = address_map_new(kernel, band, lines / ways, cache->line_bytes, error);
    if (!map)
        return NULL;
    HitModel *model = g_new(HitModel, 1);
    *model = (HitModel){map, probe_new(map, (unsigned)(lines / ways), ways)};
    return model;
}

void hit_model_free(HitModel *model)
{
    if (!model)
        return;
    g_free(model->probe.stamps);
    probe_clear(&model->probe);
    address_map_free(model->map);
    g_free(model);
}

double hit_rate_exact(HitModel *model, const Transform *transform)
{
    g_auto(Walk) walk = walk_new(model->map, transform);
    const ProbeCounts counts = exact_counts(&walk, model->probe.cache.set_count, model->probe.cache.ways);
    return 1 - (double)counts.misses / (double)MAX(counts.references, 1);
}

double hit_rate_fast(HitModel *model, const Transform *transform)
{
    Probe *probe = &model->probe;
    if (!probe->stamps || probe->pass > UINT32_MAX / 2) {
        g_free(probe->stamps);
        probe->stamps = g_new0(uint32_t, model->map->lines);
        probe->pass = 0;
    }
    g_auto(Walk) walk = walk_new(model->map, transform);
    return 1 - estimate_miss_rate(probe, &walk);
}

double working_set_bytes(const HitModel *model, const Transform *transform)
{
    const Band *band = model->map->band;
    const Box *bounds = &model->map->bounds;
    double lengths[MAX_DEPTH];
    bool is_in_tile = false;
    for (unsigned position = 0; position < band->loops; position++) {
        const unsigned loop = transform->order[position], tile = transform->tiles[loop];
        const long extent = MAX(bounds->high[band->depth + loop] - bounds->low[band->depth + loop], 1);
        is_in_tile |= tile > 0 || position + 1 == band->loops;
        lengths[loop] = (double)(tile > 0 ? MIN(tile, extent) : is_in_tile ? extent : 1);
    }
    return footprint_working_set(band, lengths, transform->order[band->loops - 1], 1U << model->map->line_shift);
}
