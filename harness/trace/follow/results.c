/* From the accounts of a run to its profile. */
#include "trace/follow/follower.h"
#include "trace/labels.h"

#include <stdlib.h>
#include <string.h>

#define UNUSED G_MAXUINT

typedef struct {
    Follower *follower;
    CacheProfile *profile;
    unsigned level_count;
    MissCounts *counts;                        /* each account's levels */
    unsigned *variable_numbers, *site_numbers; /* the profile's, by the follower's */
} Results;

static const Use *use_of(const Results *results, guint32 account)
{
    return &g_array_index(results->follower->uses, Use, account);
}

static MissCounts *new_levels(const Results *results)
{
    return cache_profile_keep(results->profile, g_new0(MissCounts, results->level_count));
}

static void add_levels(const Results *results, MissCounts *sum, const MissCounts *more)
{
    for (unsigned level = 0; level < results->level_count; level++)
        miss_counts_add(&sum[level], &more[level]);
}

static int compare(guint64 left, guint64 right)
{
    return (left > right) - (left < right);
}

static int most_misses_first(const MissCounts *left, const MissCounts *right)
{
    return compare(right->misses, left->misses) ? compare(right->misses, left->misses)
                                                : compare(right->accesses, left->accesses);
}

/* Something of the follower's that has an account. */
typedef struct {
    unsigned number;
    guint64 pc;
    MissCounts *levels;
} Tally;

static int by_misses(const void *a, const void *b)
{
    return most_misses_first(((const Tally *)a)->levels, ((const Tally *)b)->levels);
}

static int by_pc(const void *a, const void *b)
{
    return compare(((const Tally *)a)->pc, ((const Tally *)b)->pc);
}

/* Sums the accounts by site or by variable, sorts them, and leaves each one's place in `numbers`. What was out of scope
 * is there without counts if it has a part in an eviction, which any variable may. */
static GArray *tally_up(const Results *results, bool is_by_site, unsigned *numbers)
{
    GArray *tallies = g_array_new(false, false, sizeof(Tally));
    for (guint32 account = 0; account < results->follower->uses->len; account++) {
        const Use *use = use_of(results, account);
        const unsigned number = is_by_site ? use->site : use->variable;
        if (numbers[number] == UNUSED) {
            numbers[number] = tallies->len;
            const Tally tally = {number, follower_site(results->follower, use->site)->probe.pc, new_levels(results)};
            g_array_append_val(tallies, tally);
        }
        if (use->site != SITE_OUTSIDE)
            add_levels(results, g_array_index(tallies, Tally, numbers[number]).levels,
                       results->counts + (size_t)account * results->level_count);
    }
    g_array_sort(tallies, is_by_site ? by_pc : by_misses);
    for (unsigned i = 0; i < tallies->len; i++)
        numbers[g_array_index(tallies, Tally, i).number] = i;
    return tallies;
}

static void label_variables(CacheProfile *profile)
{
    g_autofree const DataVariable **variables = g_new(const DataVariable *, profile->variable_count);
    for (unsigned i = 0; i < profile->variable_count; i++)
        variables[i] = &profile->variables[i].data;
    g_autofree GStrv labels = variable_labels(variables, profile->variable_count);
    for (unsigned i = 0; i < profile->variable_count; i++)
        profile->variables[i].label = cache_profile_keep(profile, labels[i]);
}

static void list_variables(const Results *results)
{
    CacheProfile *profile = results->profile;
    g_autoptr(GArray) tallies = tally_up(results, false, results->variable_numbers);
    profile->variable_count = tallies->len;
    profile->variables = cache_profile_keep(profile, g_new(ProfileVariable, tallies->len));
    for (unsigned i = 0; i < tallies->len; i++) {
        const Tally *tally = &g_array_index(tallies, Tally, i);
        const DataVariable *data = &g_array_index(results->follower->variables, DataVariable, tally->number);
        profile->variables[i] = (ProfileVariable){.data = *data, .levels = tally->levels};
    }
    label_variables(profile);
}

static void list_sites(const Results *results)
{
    CacheProfile *profile = results->profile;
    g_autoptr(GArray) tallies = tally_up(results, true, results->site_numbers);
    profile->site_count = tallies->len;
    profile->sites = cache_profile_keep(profile, g_new(ProfileSite, tallies->len));
    for (unsigned i = 0; i < tallies->len; i++) {
        const Tally *tally = &g_array_index(tallies, Tally, i);
        const ProbeSite *probe = &follower_site(results->follower, tally->number)->probe;
        const bool varies = probe->kind == SITE_RUN || probe->kind == SITE_MASKED;
        profile->sites[i] = (ProfileSite){symbols_place(results->follower->symbols, probe->pc), probe->pc,
                                          varies ? 0 : probe->bytes, probe->type, tally->levels};
    }
}

static int by_site(const void *a, const void *b)
{
    const ProfileUse *left = a, *right = b;
    return left->site != right->site ? compare(left->site, right->site) : compare(left->variable, right->variable);
}

/* Sorts it, and returns its elements, which then are the profile's. */
static void *keep_sorted(CacheProfile *profile, GArray *array, GCompareFunc order, unsigned *count)
{
    g_array_sort(array, order);
    *count = array->len;
    return cache_profile_keep(profile, g_array_free(array, false));
}

static void list_uses(const Results *results)
{
    GArray *uses = g_array_new(false, false, sizeof(ProfileUse));
    for (guint32 account = 0; account < results->follower->uses->len; account++) {
        const Use *use = use_of(results, account);
        const ProfileUse entry = {results->site_numbers[use->site], results->variable_numbers[use->variable],
                                  results->counts + (size_t)account * results->level_count};
        if (use->site != SITE_OUTSIDE)
            g_array_append_val(uses, entry);
    }
    results->profile->uses = keep_sorted(results->profile, uses, by_site, &results->profile->use_count);
}

static int code_by_misses(const void *a, const void *b)
{
    return most_misses_first(((const ProfileCode *)a)->levels, ((const ProfileCode *)b)->levels);
}

static ProfileCode *list_code(const Results *results, bool is_by_line, unsigned *count)
{
    const CacheProfile *profile = results->profile;
    GArray *codes = g_array_new(false, false, sizeof(ProfileCode));
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const ProfileSite *site = profile->sites; site < profile->sites + profile->site_count; site++) {
        const SourcePlace *place = &site->place;
        if (!site->levels->accesses)
            continue;
        const bool has_line = is_by_line && place->line;
        char *key = g_strdup_printf("%s\n%s\n%u", place->file ? place->file : "", has_line ? "" : place->function,
                                    has_line ? place->line : 0);
        unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
        if (!number) {
            const ProfileCode code = {{place->function, place->file, place->line, 0}, new_levels(results)};
            number = g_array_append_val(codes, code)->len;
        }
        g_hash_table_insert(numbers, key, GUINT_TO_POINTER(number));
        ProfileCode *code = &g_array_index(codes, ProfileCode, number - 1);
        if (place->line && (!code->place.line || place->line < code->place.line))
            code->place.line = place->line;
        add_levels(results, code->levels, site->levels);
    }
    return keep_sorted(results->profile, codes, code_by_misses, count);
}

static int evictions_by_misses(const void *a, const void *b)
{
    const ProfileEviction *left = a, *right = b;
    if (left->level != right->level)
        return compare(left->level, right->level);
    return left->misses != right->misses
               ? compare(right->misses, left->misses)
               : compare((guint64)left->victim << 32 | left->evictor, (guint64)right->victim << 32 | right->evictor);
}

static void list_evictions(const Results *results)
{
    g_autoptr(GArray) found = cores_evictions(results->follower->cores);
    GArray *evictions = g_array_new(false, false, sizeof(ProfileEviction));
    for (unsigned i = 0; i < found->len; i++) {
        const Eviction *pair = &g_array_index(found, Eviction, i);
        const ProfileEviction eviction = {pair->level, results->variable_numbers[pair->evictor],
                                          results->variable_numbers[pair->victim], pair->misses, pair->conflicts};
        if (eviction.evictor != UNUSED)
            g_array_append_val(evictions, eviction);
    }
    CacheProfile *profile = results->profile;
    profile->evictions = keep_sorted(profile, evictions, evictions_by_misses, &profile->eviction_count);
}

static int sharings_by_misses(const void *a, const void *b)
{
    const ProfileSharing *left = a, *right = b;
    return compare(right->true_misses + right->false_misses, left->true_misses + left->false_misses);
}

static void list_sharings(const Results *results)
{
    CacheProfile *profile = results->profile;
    const GArray *found = cores_sharings(results->follower->cores);
    GArray *sharings = g_array_new(false, false, sizeof(ProfileSharing));
    for (unsigned i = 0; found && i < found->len; i++) {
        const Sharing *pair = &g_array_index(found, Sharing, i);
        const Use *reader = use_of(results, pair->account), *writer = use_of(results, pair->writer);
        if (reader->site == SITE_OUTSIDE)
            continue;
        const ProfileSharing sharing = {.variable = results->variable_numbers[reader->variable],
                                        .site = results->site_numbers[reader->site],
                                        .writer_variable = results->variable_numbers[writer->variable],
                                        .writer_site = results->site_numbers[writer->site],
                                        .true_misses = pair->true_misses,
                                        .false_misses = pair->false_misses,
                                        .threads = pair->cores,
                                        .lines = pair->lines,
                                        .offset = pair->label,
                                        .writer_offset = pair->writer_label,
                                        .thread = pair->core,
                                        .writer_thread = pair->writer_core};
        g_array_append_val(sharings, sharing);
        profile->variables[sharing.variable].true_sharing += pair->true_misses;
        profile->variables[sharing.variable].false_sharing += pair->false_misses;
    }
    profile->sharings = keep_sorted(profile, sharings, sharings_by_misses, &profile->sharing_count);
}

static void list_recording(const Results *results)
{
    Recorder *recorder = &results->follower->recorder;
    for (RecordedAccess *access = recorder->accesses; recorder->count && access < recorder->accesses + recorder->count;
         access++) {
        access->site = results->site_numbers[access->site];
        access->variable = results->variable_numbers[access->variable];
    }
    recorder_finish(recorder, results->follower->total, results->profile);
}

static unsigned *unused_numbers(size_t count)
{
    return memset(g_new(unsigned, count), 0xFF, count * sizeof(unsigned));
}

void follower_finish(Follower *follower, CacheProfile *profile)
{
    follower_settle(follower);
    const unsigned levels = profile->caches.levels;
    g_autofree unsigned *variables = unused_numbers(follower->variables->len),
                        *sites = unused_numbers(follower->sites->len);
    const Results results = {
        follower,  profile,
        levels,    cache_profile_keep(profile, g_new(MissCounts, (size_t)follower->uses->len * levels)),
        variables, sites};
    for (guint32 account = 0; account < follower->uses->len; account++) {
        MissCounts *counts = results.counts + (size_t)account * levels;
        cores_counts(follower->cores, account, use_of(&results, account)->accesses, counts);
        if (use_of(&results, account)->site != SITE_OUTSIDE)
            add_levels(&results, profile->totals, counts);
    }
    profile->thread_count = MAX(follower->core_count, 1);
    profile->traffic = cores_traffic(follower->cores);
    if (follower->request->counts_only)
        return;
    list_variables(&results);
    list_sites(&results);
    list_uses(&results);
    profile->functions = list_code(&results, false, &profile->function_count);
    profile->lines = list_code(&results, true, &profile->line_count);
    list_evictions(&results);
    list_sharings(&results);
    list_recording(&results);
}
