#include "advice/suspects.h"

#include <string.h>

/* A use with less than one in so many of the misses is left out, which bounds the list. */
enum { LEAST_PARTS = 2000 };

bool sites_are_copies(const CacheProfile *profile, unsigned one, unsigned other)
{
    const ProfileSite *left = &profile->sites[one], *right = &profile->sites[other];
    return left->place.line == right->place.line && left->place.column == right->place.column &&
           left->type == right->type && g_strcmp0(left->place.file, right->place.file) == 0 &&
           g_strcmp0(left->place.function, right->place.function) == 0;
}

MissCounts copies_counts(const CacheProfile *profile, const ProfileUse *use, unsigned level)
{
    MissCounts counts = {0};
    for (const ProfileUse *other = profile->uses; other < profile->uses + profile->use_count; other++)
        if (other->variable == use->variable && sites_are_copies(profile, other->site, use->site))
            miss_counts_add(&counts, &other->levels[level]);
    return counts;
}

bool site_is_in_library(const CacheProfile *profile, unsigned site)
{
    const char *file = profile->sites[site].place.file;
    return file && (g_str_has_prefix(file, "/usr/include/") || strstr(file, "/include/c++/"));
}

SourcePlace use_place(const CacheProfile *profile, unsigned site, unsigned variable)
{
    const SourcePlace *own = &profile->sites[site].place, *declared = &profile->variables[variable].data.place;
    if (site_is_in_library(profile, site) && declared->line)
        return *declared;
    for (unsigned near = site;
         near < profile->site_count && g_strcmp0(profile->sites[near].place.function, own->function) == 0; near--)
        if (profile->sites[near].place.line)
            return profile->sites[near].place;
    return declared->line ? *declared : *own;
}

static int by_falling_misses(const void *left, const void *right)
{
    const Suspect *one = left, *other = right;
    return (one->misses < other->misses) - (one->misses > other->misses);
}

GArray *suspects_at(const CacheProfile *profile, unsigned level)
{
    GArray *suspects = g_array_new(false, false, sizeof(Suspect));
    for (const ProfileUse *use = profile->uses; use < profile->uses + profile->use_count; use++) {
        const guint64 misses = use->levels[level].capacity + use->levels[level].conflict;
        if (misses <= profile->totals[level].misses / LEAST_PARTS)
            continue;
        guint s = 0;
        for (; s < suspects->len; s++) {
            const ProfileUse *other = g_array_index(suspects, Suspect, s).use;
            if (other->variable == use->variable && sites_are_copies(profile, other->site, use->site))
                break;
        }
        if (s == suspects->len)
            g_array_append_vals(suspects, &(Suspect){use, 0}, 1);
        g_array_index(suspects, Suspect, s).misses += misses;
    }
    g_array_sort(suspects, by_falling_misses);
    return suspects;
}
