#include "trace/sketch.h"

#include "cache/cores.h"
#include "cache/line_map.h"

#include <math.h>

/* Addresses are in one cluster until a gap of this many bits' worth. A range up to SCALAR_BYTES is no array. */
enum { CLUSTER_BITS = 16, SCALAR_BYTES = 256 };

TraceSketch trace_sketch_new(void)
{
    return (TraceSketch){.recorder = recorder_make((RecordingLimits){RECORDING_USUAL.window_accesses, 4})};
}

void trace_sketch_clear(TraceSketch *sketch)
{
    g_free(sketch->recorder.accesses);
}

/* Until the end, an access has its instruction's address in place of its site and variable. */
void trace_sketch_add(TraceSketch *sketch, const MemoryAccess *accesses, size_t count)
{
    guint64 total = sketch->total, pc = sketch->pc;
    for (const MemoryAccess *access = accesses; access < accesses + count; access++) {
        const bool is_fetch = access->type == ACCESS_FETCH;
        pc = is_fetch ? access->address : pc;
        total += !is_fetch;
        if (G_UNLIKELY(total > sketch->recorder.next))
            recorder_add(&sketch->recorder,
                         &(RecordedAccess){access->address, 0, (guint32)pc, (guint32)(pc >> 32),
                                           (guint16)MIN(access->bytes, TOUCH_MOST_BYTES), (guint8)access->type, 0});
    }
    sketch->total = total;
    sketch->pc = pc;
}

/* What one instruction's reads, or writes, cover of one cluster. */
typedef struct {
    guint64 pc, begin, last;
    AccessType type;
    guint64 accesses;
    unsigned number, variable;
} Sweep;

static int compare(guint64 one, guint64 other)
{
    return (one > other) - (one < other);
}

static int by_value(const void *left, const void *right)
{
    return compare(*(const guint64 *)left, *(const guint64 *)right);
}

static int by_begin(const void *left, const void *right)
{
    return compare(((const Sweep *)left)->begin, ((const Sweep *)right)->begin);
}

/* The cluster, from 1, of each stretch of CLUSTER_BITS that is used. */
static LineMap clusters_of(const RecordedAccess *accesses, size_t count)
{
    LineMap clusters = {0};
    g_autoptr(GArray) used = g_array_new(false, false, sizeof(guint64));
    for (size_t i = 0; i < count; i++) {
        const guint64 stretch = accesses[i].address >> CLUSTER_BITS;
        if ((*line_map_at(&clusters, stretch))++ == 0)
            g_array_append_val(used, stretch);
    }
    g_array_sort(used, by_value);
    for (guint i = 0, cluster = 0; i < used->len; i++) {
        cluster += i == 0 || g_array_index(used, guint64, i) > g_array_index(used, guint64, i - 1) + 1;
        *line_map_at(&clusters, g_array_index(used, guint64, i)) = cluster;
    }
    return clusters;
}

/* Sweep. Leaves each access's number in its site. */
static GArray *sweeps_of(RecordedAccess *accesses, size_t count)
{
    GArray *sweeps = g_array_new(false, false, sizeof(Sweep));
    LineMap clusters = clusters_of(accesses, count), numbers = {0};
    for (RecordedAccess *access = accesses; access < accesses + count; access++) {
        const guint64 pc = (guint64)access->variable << 32 | access->site;
        guint64 *number = line_map_at(
            &numbers,
            (*line_map_at(&clusters, access->address >> CLUSTER_BITS) << 42 ^ pc << 2 ^ access->type) & G_MAXINT64);
        if (!*number)
            *number = g_array_append_vals(
                          sweeps, &(Sweep){pc, access->address, access->address, access->type, 0, sweeps->len, 0}, 1)
                          ->len;
        Sweep *sweep = &g_array_index(sweeps, Sweep, *number - 1);
        sweep->begin = MIN(sweep->begin, access->address);
        sweep->last = MAX(sweep->last, access->address);
        sweep->accesses++;
        access->site = sweep->number;
    }
    line_map_clear(&clusters);
    line_map_clear(&numbers);
    return sweeps;
}

static MissCounts *new_levels(CacheProfile *profile)
{
    return cache_profile_keep(profile, g_new0(MissCounts, profile->caches.levels));
}

/* Sweeps that overlap are of one variable. Variable 0 has the scalars. */
static void find_variables(CacheProfile *profile, GArray *sweeps)
{
    g_autoptr(GArray) sorted = g_array_copy(sweeps);
    g_array_sort(sorted, by_begin);
    profile->variables = cache_profile_keep(profile, g_new0(ProfileVariable, sweeps->len + 1));
    profile->variables[profile->variable_count++] =
        (ProfileVariable){{"(other)", STORAGE_OTHER, .place.function = ""}, "(other)", new_levels(profile), 0, 0};
    for (guint first = 0, end = 0; first < sorted->len; first = end) {
        const guint64 begin = g_array_index(sorted, Sweep, first).begin;
        guint64 last = begin;
        for (; end < sorted->len && g_array_index(sorted, Sweep, end).begin <= last; end++)
            last = MAX(last, g_array_index(sorted, Sweep, end).last);
        if (last - begin < SCALAR_BYTES)
            continue;
        for (guint s = first; s < end; s++)
            g_array_index(sweeps, Sweep, g_array_index(sorted, Sweep, s).number).variable = profile->variable_count;
        const char *name = cache_profile_keep(profile, g_strdup_printf("data@0x%" G_GINT64_MODIFIER "x", begin));
        profile->variables[profile->variable_count++] = (ProfileVariable){
            {name, STORAGE_GLOBAL, .place.function = "", .address = begin, .bytes = last - begin + 1, .blocks = 1},
            name,
            new_levels(profile),
            0,
            0};
    }
}

/* A sweep is a site, its only use, and an account. */
static void list_sites(CacheProfile *profile, const GArray *sweeps, Cores *cores)
{
    profile->site_count = profile->use_count = sweeps->len;
    profile->sites = cache_profile_keep(profile, g_new(ProfileSite, sweeps->len));
    profile->uses = cache_profile_keep(profile, g_new(ProfileUse, sweeps->len));
    for (guint s = 0; s < sweeps->len; s++) {
        const Sweep *sweep = &g_array_index(sweeps, Sweep, s);
        const char *name =
            sweep->pc ? cache_profile_keep(profile, g_strdup_printf("instruction 0x%" G_GINT64_MODIFIER "x", sweep->pc))
                      : "an unknown instruction";
        profile->sites[s] = (ProfileSite){{.function = name}, sweep->pc, 0, sweep->type, new_levels(profile)};
        profile->uses[s] = (ProfileUse){s, sweep->variable, profile->sites[s].levels};
        cores_open_account(cores, sweep->variable);
    }
}

static void simulate(const CacheProfile *profile, RecordedAccess *accesses, size_t count, Cores *cores)
{
    size_t room = 0, filled = 0;
    Touch *touches = NULL;
    for (size_t i = 0; i < count; i++) {
        RecordedAccess *access = &accesses[i];
        access->variable = profile->uses[access->site].variable;
        access->offset =
            access->variable ? (guint32)(access->address - profile->variables[access->variable].data.address) : 0;
        if (filled == 0)
            touches = cores_room(cores, &room);
        touches[filled++] =
            (Touch){access->address % ((guint64)1 << (CORES_ADDRESS_BITS - 1)), access->site, access->bytes};
        if (filled == room || i + 1 == count) {
            cores_run(cores, filled);
            filled = 0;
        }
    }
}

static guint64 scaled(guint64 count, guint64 recorded, guint64 whole)
{
    return recorded ? (guint64)floor((double)count * (double)whole / (double)recorded) : 0;
}

/* Kind by kind, since the windows have more than their share of the cold misses. */
static void scale_level(CacheProfile *profile, unsigned level, LevelCounts whole)
{
    MissCounts recorded = {0};
    for (unsigned u = 0; u < profile->use_count; u++)
        miss_counts_add(&recorded, &profile->uses[u].levels[level]);
    for (unsigned u = 0; u < profile->use_count; u++) {
        MissCounts *counts = &profile->uses[u].levels[level];
        counts->accesses = scaled(counts->accesses, recorded.accesses, whole.accesses);
        counts->cold = scaled(counts->cold, recorded.cold, whole.cold);
        counts->capacity = scaled(counts->capacity, recorded.capacity, whole.capacity);
        counts->conflict = scaled(counts->conflict, recorded.conflict, whole.conflict);
        counts->misses = counts->cold + counts->capacity + counts->conflict;
        miss_counts_add(&profile->variables[profile->uses[u].variable].levels[level], counts);
    }
    profile->totals[level] = (MissCounts){whole.accesses, whole.misses, whole.cold, whole.capacity, whole.conflict, 0};
}

CacheProfile *trace_sketch_profile(TraceSketch *sketch, const Hierarchy *hierarchy, const Caches *caches,
                                   GError **error)
{
    g_autoptr(Cores) cores = cores_new(&(CoresSettings){*caches, 1, .tells_kinds = true}, error);
    if (!cores)
        return NULL;
    CacheProfile *profile = cache_profile_new(caches);
    profile->tells_kinds = true;
    Recorder *recorder = &sketch->recorder;
    g_autoptr(GArray) sweeps = sweeps_of(recorder->accesses, recorder->count);
    find_variables(profile, sweeps);
    list_sites(profile, sweeps, cores);
    simulate(profile, recorder->accesses, recorder->count, cores);
    for (guint s = 0; s < sweeps->len; s++)
        cores_counts(cores, s, g_array_index(sweeps, Sweep, s).accesses, profile->uses[s].levels);
    for (unsigned level = 0; level < caches->levels; level++)
        scale_level(profile, level, hierarchy_data_counts(hierarchy, level));
    recorder_finish(recorder, sketch->total, profile);
    return profile;
}
