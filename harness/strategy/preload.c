#include "strategy/preload_choice.h"

#include <string.h>

static const char *const names[PRELOAD_STRATEGY_COUNT] = {"preload/auto", "preload/paper"};

const char *preload_strategy_name(PreloadStrategy strategy)
{
    return names[strategy];
}

bool preload_strategy_find(const char *name, PreloadStrategy *strategy, GError **error)
{
    for (*strategy = 0; *strategy < PRELOAD_STRATEGY_COUNT; (*strategy)++)
        if (g_ascii_strcasecmp(name, names[*strategy]) == 0 ||
            g_ascii_strcasecmp(name, strchr(names[*strategy], '/') + 1) == 0)
            return true;
    return fail_input(error, "there is no strategy %s; choose from auto, paper", name);
}

void preloaded_clear(Preloaded *preloaded)
{
    image_free(preloaded->image);
    simulation_free(preloaded->simulation);
    g_free(preloaded->distances);
    g_free(preloaded->detail);
    *preloaded = (Preloaded){0};
}

SiteDistance *preload_distances(const PreloadChoice *choice, const SiteDistance *like)
{
    const uint32_t count = choice->request->original->site_count;
    return like ? g_memdup2(like, count * sizeof *like) : g_new0(SiteDistance, count);
}

Simulation *preload_simulate(PreloadChoice *choice, const Image *image, AccessObserver *observer, GError **error)
{
    SimulationRequest run = *choice->request->run;
    run.observer = observer;
    run.store_limit = choice->store_limit;
    choice->simulation_count++;
    return vliw_simulate(image, choice->request->machine, &run, error);
}

bool preload_try(PreloadChoice *choice, Preloaded *trial, GError **error)
{
    trial->simulation = preload_simulate(choice, trial->image, NULL, error);
    return trial->simulation &&
           (trial->simulation->is_cut_short || simulation_same_output(trial->simulation, choice->baseline) ||
            fail_step(error, "rescheduling changed the program's output; look for undefined behaviour, such as reading "
                             "an uninitialised variable or breaking the aliasing rules"));
}

static unsigned count_functions(const Image *image, const SiteDistance *distances)
{
    g_autofree bool *is_changed = g_new0(bool, image->function_count);
    unsigned count = 0;
    for (uint32_t s = 0; s < image->site_count; s++) {
        const bool has_distance =
            distances[s].extra_cycles > 0 || distances[s].prefetches || distances[s].follows_index;
        count += has_distance && !is_changed[image->sites[s].function];
        is_changed[image->sites[s].function] |= has_distance;
    }
    return count;
}

bool preload_schedule(PreloadStrategy strategy, const PreloadRequest *request, Preloaded *preloaded, GError **error)
{
    *preloaded = (Preloaded){0};
    PreloadChoice choice = {.request = request, .baseline = request->baseline};
    if (!(strategy == PRELOAD_PAPER ? preload_by_paper : preload_by_search)(&choice, preloaded, error)) {
        preloaded_clear(preloaded);
        return false;
    }
    preloaded->function_count = count_functions(preloaded->image, preloaded->distances);
    preloaded->simulation_count = choice.simulation_count;
    return true;
}
