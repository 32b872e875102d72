#include "plot/json.h"
#include "view/parts.h"

enum { MOST_HISTOGRAMS = 16, MOST_STRIDES = 24, MOST_GROUPS = 16, MOST_PUSH_BACKS = 200 };

static void write_bins(GString *json, const char *key, const guint64 *bins, unsigned count)
{
    json_open(json, key, '[');
    for (unsigned i = 0; i < count; i++)
        json_count(json, NULL, bins[i]);
    json_close(json, ']');
}

/* Into an open object, which it closes. */
static void finish_histogram(GString *json, const ReuseHistogram *histogram, unsigned bins)
{
    json_count(json, "accesses", histogram->accesses);
    json_count(json, "firstUses", histogram->first_uses);
    write_bins(json, "bins", histogram->reuse, bins);
    write_bins(json, "setBins", histogram->set_reuse, SET_REUSE_BINS);
    json_open(json, "missRatios", '[');
    for (unsigned bin = 0; bin < bins; bin++)
        json_number(json, NULL, reuse_miss_ratio(histogram, bin));
    json_close(json, ']');
    json_close(json, '}');
}

/* A trace's variables are in order of address. */
static int most_misses_first(const void *left, const void *right, void *data)
{
    const ProfileVariable *variables = data;
    const guint64 a = variables[*(const unsigned *)left].levels->misses,
                  b = variables[*(const unsigned *)right].levels->misses;
    return (a < b) - (a > b);
}

static void write_reuse(const PageData *data, const Patterns *patterns)
{
    /* Far enough to show where the first level ends. */
    const CacheLevel *cache = &data->profile->caches.data[0];
    const unsigned wanted = MAX(reuse_bins_used(&patterns->total), g_bit_storage(cache->bytes / cache->line_bytes)) + 1;
    const unsigned bins = MIN(wanted, REUSE_BINS);
    json_open(data->json, "reuse", '[');
    json_open(data->json, NULL, '{');
    finish_histogram(data->json, &patterns->total, bins);
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(unsigned));
    for (unsigned i = 0; i < data->profile->variable_count; i++)
        if (patterns->variables[i].accesses)
            g_array_append_val(order, i);
    g_array_sort_with_data(order, most_misses_first, data->profile->variables);
    for (unsigned rank = 0; rank < MIN(order->len, MOST_HISTOGRAMS); rank++) {
        const unsigned i = g_array_index(order, unsigned, rank);
        json_open(data->json, NULL, '{');
        catalog_refer_to_variable(data->catalog, data->json, "variable", i);
        finish_histogram(data->json, &patterns->variables[i], bins);
    }
    json_close(data->json, ']');
}

static void write_stride(const PageData *data, const StridePattern *pattern)
{
    GString *json = data->json;
    const Stride *stride = &pattern->longest;
    char missed[STRIDE_SHOWN_ACCESSES + 1] = {0};
    for (size_t i = 0; i < MIN(stride->count, STRIDE_SHOWN_ACCESSES); i++)
        missed[i] = pattern->missed[i] ? '1' : '0';
    json_open(json, NULL, '{');
    page_data_use(data, "variable", stride->variable, "line", stride->site);
    json_count(json, "bytes", data->profile->sites[stride->site].bytes);
    json_count(json, "offset", stride->offset);
    json_count(json, "offsetInLine", stride->start % data->profile->caches.data[0].line_bytes);
    json_integer(json, "distance", stride->distance);
    json_integer(json, "outerDistance", pattern->outer_distance);
    json_count(json, "count", stride->count);
    json_count(json, "runs", pattern->runs);
    json_count(json, "accesses", pattern->accesses);
    json_count(json, "misses", pattern->misses);
    json_text(json, "missed", missed);
    json_close(json, '}');
}

static bool looks_alike(const CacheProfile *profile, const Stride *a, const Stride *b)
{
    const SourcePlace *here = &profile->sites[a->site].place, *there = &profile->sites[b->site].place;
    return a->variable == b->variable && a->distance == b->distance && here->line == there->line &&
           g_strcmp0(here->file, there->file) == 0;
}

/* An unrolled loop has one stride at several instructions, and those are drawn as one. */
static void write_strides(const PageData *data, const GArray *strides)
{
    StridePattern shown[MOST_STRIDES];
    unsigned count = 0;
    for (unsigned i = 0; i < strides->len; i++) {
        const StridePattern *pattern = &g_array_index(strides, StridePattern, i);
        StridePattern *same = shown;
        while (same < shown + count && !looks_alike(data->profile, &same->longest, &pattern->longest))
            same++;
        if (same < shown + count) {
            same->runs += pattern->runs;
            same->accesses += pattern->accesses;
            same->misses += pattern->misses;
        } else if (count < MOST_STRIDES) {
            shown[count++] = *pattern;
        }
    }
    json_open(data->json, "strides", '[');
    for (unsigned i = 0; i < count; i++)
        write_stride(data, &shown[i]);
    json_close(data->json, ']');
}

static void write_group(const PageData *data, const AddressGroup *group)
{
    json_open(data->json, NULL, '{');
    json_count(data->json, "cacheLines", group->lines);
    json_count(data->json, "packedLines", group->packed_lines);
    json_count(data->json, "occurrences", group->occurrences);
    json_open(data->json, "members", '[');
    for (const GroupMember *member = group->members; member < group->members + group->member_count; member++) {
        json_open(data->json, NULL, '{');
        page_data_use(data, "variable", member->variable, "line", member->site);
        json_count(data->json, "offset", member->offset);
        json_close(data->json, '}');
    }
    json_close(data->json, ']');
    json_close(data->json, '}');
}

static void write_push_back(const PageData *data, const PushBack *push_back)
{
    json_open(data->json, NULL, '{');
    page_data_use(data, "variable", push_back->variable, "line", push_back->site);
    page_data_use(data, "evictor", push_back->evictor_variable, "evictorLine", push_back->evictor_site);
    json_count(data->json, "least", push_back->least);
    json_count(data->json, "median", push_back->median);
    json_count(data->json, "most", push_back->most);
    json_close(data->json, '}');
}

void page_data_patterns(const PageData *data, const Patterns *patterns)
{
    json_count(data->json, "recorded", data->profile->recording.recorded);
    json_count(data->json, "recordedOf", data->profile->recording.total);
    write_reuse(data, patterns);
    write_strides(data, patterns->strides);
    json_open(data->json, "groups", '[');
    for (unsigned i = 0; i < MIN(patterns->groups->len, MOST_GROUPS); i++)
        write_group(data, &g_array_index(patterns->groups, AddressGroup, i));
    json_close(data->json, ']');
    json_open(data->json, "pushBacks", '[');
    for (unsigned i = 0; i < MIN(patterns->push_backs->len, MOST_PUSH_BACKS); i++)
        write_push_back(data, &g_array_index(patterns->push_backs, PushBack, i));
    json_close(data->json, ']');
}
