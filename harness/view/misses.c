#include "advice/advice.h"
#include "plot/json.h"
#include "view/parts.h"

enum { MOST_EVICTIONS_OF_A_LEVEL = 60, MOST_SHARINGS = 20 };

static void flatten(const MissCounts *levels, unsigned count, guint64 *flat)
{
    for (const MissCounts *level = levels; level < levels + count; level++, flat += COUNTS_PER_LEVEL)
        memcpy(flat,
               (guint64[COUNTS_PER_LEVEL]){level->accesses, level->misses, level->cold, level->capacity,
                                           level->conflict, level->coherence},
               sizeof(guint64[COUNTS_PER_LEVEL]));
}

void page_data_use(const PageData *data, const char *variable_key, unsigned variable, const char *line_key,
                   unsigned site)
{
    catalog_refer_to_variable(data->catalog, data->json, variable_key, variable);
    catalog_refer_to_place(data->catalog, data->json, line_key, &data->profile->sites[site].place);
}

static void fill_catalog(Catalog *catalog, const CacheProfile *profile)
{
    for (unsigned i = 0; i < profile->variable_count; i++)
        catalog_add_variable(catalog, &profile->variables[i].data, profile->variables[i].label);
    for (const ProfileUse *use = profile->uses; use < profile->uses + profile->use_count; use++) {
        guint64 counts[MAX_CACHE_LEVELS * COUNTS_PER_LEVEL];
        flatten(use->levels, profile->caches.levels, counts);
        catalog_add_use(catalog, use->variable, &profile->sites[use->site].place, counts);
    }
}

static void write_levels(GString *json, const CacheProfile *profile)
{
    json_open(json, "levels", '[');
    for (unsigned i = 0; i < profile->caches.levels; i++) {
        g_autofree char *name = g_strdup_printf("L%u", i + 1);
        json_open(json, NULL, '{');
        json_text(json, "name", name);
        json_count(json, "bytes", profile->caches.data[i].bytes);
        json_count(json, "ways", profile->caches.data[i].ways);
        json_count(json, "lineBytes", profile->caches.data[i].line_bytes);
        json_integer(json, "isShared", i >= profile->private_levels);
        json_close(json, '}');
    }
    json_close(json, ']');
    guint64 counts[MAX_CACHE_LEVELS * COUNTS_PER_LEVEL];
    flatten(profile->totals, profile->caches.levels, counts);
    counts_write(json, "counts", counts, profile->caches.levels);
    json_integer(json, "tellsKinds", profile->tells_kinds);
}

static void write_evictions(const PageData *data)
{
    unsigned written[MAX_CACHE_LEVELS] = {0};
    json_open(data->json, "evictions", '[');
    for (unsigned i = 0; i < data->profile->eviction_count; i++) {
        const ProfileEviction *eviction = &data->profile->evictions[i];
        if (written[eviction->level]++ >= MOST_EVICTIONS_OF_A_LEVEL)
            continue;
        json_open(data->json, NULL, '{');
        json_count(data->json, "level", eviction->level);
        catalog_refer_to_variable(data->catalog, data->json, "evictor", eviction->evictor);
        catalog_refer_to_variable(data->catalog, data->json, "variable", eviction->victim);
        json_count(data->json, "misses", eviction->misses);
        json_count(data->json, "conflicts", eviction->conflicts);
        json_close(data->json, '}');
    }
    json_close(data->json, ']');
}

static void write_sharings(const PageData *data)
{
    json_count(data->json, "threads", data->profile->thread_count);
    json_open(data->json, "sharings", '[');
    for (unsigned i = 0; i < MIN(data->profile->sharing_count, MOST_SHARINGS); i++) {
        const ProfileSharing *sharing = &data->profile->sharings[i];
        json_open(data->json, NULL, '{');
        page_data_use(data, "variable", sharing->variable, "line", sharing->site);
        page_data_use(data, "writer", sharing->writer_variable, "writerLine", sharing->writer_site);
        json_count(data->json, "offset", sharing->offset);
        json_count(data->json, "writerOffset", sharing->writer_offset);
        json_count(data->json, "trueMisses", sharing->true_misses);
        json_count(data->json, "falseMisses", sharing->false_misses);
        json_close(data->json, '}');
    }
    json_close(data->json, ']');
}

static void write_advice(const PageData *data, const GArray *all)
{
    json_open(data->json, "advice", '[');
    for (unsigned i = 0; i < all->len; i++) {
        const Advice *advice = &g_array_index(all, Advice, i);
        g_autofree char *prediction = advice_prediction(advice, data->profile);
        json_open(data->json, NULL, '{');
        page_data_use(data, "variable", advice->variable, "line", advice->site);
        catalog_refer_to_place(data->catalog, data->json, "editLine", &advice->place);
        json_integer(data->json, "isAlternative", advice->is_alternative);
        json_text(data->json, "cause", cure_cause(advice->cure));
        json_text(data->json, "finding", advice->finding);
        json_text(data->json, "remedy", advice->remedy);
        json_text(data->json, "evidence", advice->evidence);
        json_text(data->json, "prediction", prediction);
        json_close(data->json, '}');
    }
    json_close(data->json, ']');
    const ProfileUse *unseen = advice_unseen(data->profile);
    if (unseen) {
        json_open(data->json, "unseen", '{');
        page_data_use(data, "variable", unseen->variable, "line", unseen->site);
        json_close(data->json, '}');
    }
}

void page_data_misses(const PageData *data, const GArray *advice)
{
    fill_catalog(data->catalog, data->profile);
    write_levels(data->json, data->profile);
    write_evictions(data);
    write_sharings(data);
    if (advice)
        write_advice(data, advice);
}
