/* The rule of Ammenouche, Touati and Jalby: one distance for all the loads of each stall-heavy function. */
#include "strategy/preload_choice.h"

static const double CONSIDERABLE_STALLS = 0.1; /* of a function's cycles; the paper gives no figure */

/* The mean, rounded up, of the normalised distances of each function's loads that missed. */
static uint32_t *normalised_distances(const Image *image, const Simulation *simulation)
{
    g_autofree uint64_t *sums = g_new0(uint64_t, image->function_count);
    g_autofree uint64_t *counts = g_new0(uint64_t, image->function_count);
    for (uint32_t s = 0; s < image->site_count; s++) {
        sums[image->sites[s].function] += simulation->sites[s].normalised_cycles;
        counts[image->sites[s].function] += simulation->sites[s].late.uses;
    }
    uint32_t *distances = g_new0(uint32_t, image->function_count);
    for (uint32_t f = 0; f < image->function_count; f++)
        distances[f] = counts[f] == 0 ? 0 : (uint32_t)MIN((sums[f] + counts[f] - 1) / counts[f], UINT16_MAX);
    return distances;
}

static char *describe(uint32_t least, uint32_t most)
{
    if (most == 0)
        return g_strdup("no function has both considerable data stalls and a normalised distance over a hit's");
    return least == most ? g_strdup_printf("lengthened loads by a normalised distance of %u cycles", most)
                         : g_strdup_printf("lengthened loads by normalised distances of %u to %u cycles", least, most);
}

bool preload_by_paper(PreloadChoice *choice, Preloaded *preloaded, GError **error)
{
    const PreloadRequest *request = choice->request;
    const Image *image = request->original;
    g_autoptr(Simulation) own_baseline = NULL;
    if (!choice->baseline && !(choice->baseline = own_baseline = preload_simulate(choice, image, NULL, error)))
        return false;

    g_autofree uint32_t *normalised = normalised_distances(image, choice->baseline);
    preloaded->distances = preload_distances(choice, NULL);
    uint32_t least = UINT32_MAX, most = 0;
    for (uint32_t s = 0; s < image->site_count; s++) {
        const Site *site = &image->sites[s];
        const CycleParts *parts = &choice->baseline->functions[site->function].parts;
        if (site->is_store || site->is_frame || normalised[site->function] <= request->machine->load_latency ||
            (double)parts->dcache < CONSIDERABLE_STALLS * (double)cycle_parts_sum(parts))
            continue;
        preloaded->distances[s].extra_cycles = normalised[site->function];
        least = MIN(least, normalised[site->function]);
        most = MAX(most, normalised[site->function]);
    }
    preloaded->detail = describe(least, most);
    preloaded->image = vliw_compile(request->program, request->machine, &(LoadPlan){preloaded->distances, true});
    return preload_try(choice, preloaded, error);
}
