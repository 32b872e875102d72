#include "trace/cache_profile.h"

#include "trace/symbols.h"

CacheProfile *cache_profile_new(const Caches *caches)
{
    CacheProfile *profile = g_new(CacheProfile, 1);
    *profile = (CacheProfile){.caches = *caches,
                              .private_levels = MAX(caches->levels, 2) - 1,
                              .thread_count = 1,
                              .memory = g_ptr_array_new_with_free_func(g_free)};
    return profile;
}

void cache_profile_free(CacheProfile *profile)
{
    if (!profile)
        return;
    process_result_clear(&profile->run);
    g_ptr_array_unref(profile->memory);
    symbols_free(profile->symbols);
    g_free(profile);
}

void *cache_profile_keep(CacheProfile *profile, void *memory)
{
    g_ptr_array_add(profile->memory, memory);
    return memory;
}
