#include "advice/sample.h"

#include "advice/suspects.h"
#include "base/divisor.h"
#include "cache/blank.h"
#include "trace/patterns/tally.h"

enum { SAMPLE_ACCESSES = 1 << 18, PROBES = 2048, LEAST_ITERATIONS = 64 };

static bool is_of(const RecordedAccess *access, const ProfileUse *use)
{
    return access->site == use->site && access->variable == use->variable;
}

/* Spread by the golden ratio, which no loop's length resonates with. */
static const RecordedAccess *probe_at(const RecordedAccess *begin, size_t count, guint64 probe)
{
    return begin + ((probe * CACHE_GOLDEN >> 32) * count >> 32);
}

typedef struct {
    const RecordedAccess *begin, *end; /* `end` is the window's */
    unsigned hits;
    const ProfileUse *use; /* the copy that misses most in it */
} Stretch;

/* By site: the use, if it is a copy of this one, or NULL. */
static const ProfileUse **copies_of(const CacheProfile *profile, const ProfileUse *use)
{
    const ProfileUse **copies = g_new0(const ProfileUse *, profile->site_count);
    for (const ProfileUse *other = profile->uses; other < profile->uses + profile->use_count; other++)
        if (other->variable == use->variable && sites_are_copies(profile, other->site, use->site))
            copies[other->site] = other;
    return copies;
}

static Stretch probe_stretch(const CacheProfile *profile, const ProfileUse **copies, Stretch stretch, GArray *met)
{
    const size_t count = MIN((size_t)(stretch.end - stretch.begin), SAMPLE_ACCESSES);
    g_autofree double *misses = g_new0(double, profile->site_count);
    for (guint64 probe = 0; probe < 1 + PROBES * count / SAMPLE_ACCESSES; probe++) {
        const RecordedAccess *access = probe_at(stretch.begin, count, probe);
        const ProfileUse *copy = copies[access->site];
        if (!copy || copy->variable != access->variable)
            continue;
        misses[copy->site] += (double)copy->levels[0].misses / (double)MAX(copy->levels[0].accesses, 1);
        if (!stretch.use || misses[copy->site] > misses[stretch.use->site])
            stretch.use = copy;
        if (stretch.hits++ % 16 == 0)
            g_array_append_val(met, *access);
    }
    return stretch;
}

/* The stretch in which probes meet the use's copies most often. Adds some of the accesses that they meet to `met`. */
static Stretch best_stretch(const CacheProfile *profile, const ProfileUse *use, GArray *met)
{
    const Recording *recording = &profile->recording;
    g_autofree const ProfileUse **copies = copies_of(profile, use);
    Stretch best = {0};
    for (const RecordedWindow *window = recording->windows; window < recording->windows + recording->window_count;
         window++)
        for (size_t at = 0; at < window->count; at += SAMPLE_ACCESSES) {
            const Stretch stretch = probe_stretch(
                profile, copies, (Stretch){window->accesses + at, window->accesses + window->count, 0, NULL}, met);
            if (stretch.hits > best.hits)
                best = stretch;
        }
    return best;
}

static void copy_stretch(const CacheProfile *profile, const ProfileUse *use, Stretch stretch, Sample *sample)
{
    while (!is_of(stretch.begin, use))
        stretch.begin++;
    const guint8 thread = stretch.begin->thread;
    const RecordedAccess *end = stretch.begin + MIN((size_t)(stretch.end - stretch.begin), SAMPLE_ACCESSES);
    while (!is_of(end - 1, use) || end[-1].thread != thread)
        end--;
    sample->accesses = g_new0(RecordedAccess, (size_t)(end - stretch.begin));
    for (const RecordedAccess *access = stretch.begin; access < end; access++) {
        if (access->thread != thread)
            continue;
        if (is_of(access, use)) {
            g_array_append_val(sample->iterations, sample->count);
            sample->bytes = MAX(sample->bytes, access->bytes);
        }
        RecordedAccess *copy = &sample->accesses[sample->count++];
        *copy = *access;
        const guint32 count = ++sample->site_counts[access->site];
        if (profile->variables[access->variable].data.storage == STORAGE_OTHER)
            copy->offset = (guint32)access->address;
        else
            sample->busiest = MAX(sample->busiest, count);
    }
}

static void find_loop(const CacheProfile *profile, Sample *sample)
{
    enum { MOST_HOT = 256 };
    sample->is_in_loop = g_new0(bool, profile->site_count);
    for (unsigned hot = 0, count = 0; hot < profile->site_count; hot++) {
        if (!sample_is_hot(sample, hot) || sample->is_in_loop[hot] || count++ >= MOST_HOT)
            continue;
        for (unsigned site = 0; site < profile->site_count; site++)
            sample->is_in_loop[site] |= sites_are_copies(profile, hot, site);
    }
}

static gint64 distance_before(const Sample *sample, size_t iteration)
{
    return (gint64)(sample_iteration(sample, iteration)->address - sample_iteration(sample, iteration - 1)->address);
}

static void find_runs(Sample *sample)
{
    const size_t iterations = sample->iterations->len;
    Tally strides = {0}, outers = {0};
    for (size_t i = 1; i < iterations; i++)
        tally_add(&strides, distance_before(sample, i), 1);
    sample->stride = tally_commonest(&strides, NULL);
    for (size_t i = 0, start = 0; i < iterations; i++) {
        if (i > 0 && distance_before(sample, i) == sample->stride)
            continue;
        /* The first run may have begun before the sample. */
        if (start > 0)
            tally_add(&outers,
                      (gint64)(sample_iteration(sample, i)->address - sample_iteration(sample, start)->address), 1);
        start = i;
        g_array_append_val(sample->runs, start);
    }
    sample->is_regular = sample->stride != 0 && 5 * (size_t)sample->runs->len <= 2 * iterations;
    sample->outer = tally_commonest(&outers, NULL);
    g_array_append_val(sample->runs, iterations);
}

/* An iteration that has another of its run on each side, if there is any. */
static size_t middle_of_run(const Sample *sample)
{
    size_t middle = sample->iterations->len / 2;
    while (middle + 2 < sample->iterations->len &&
           (distance_before(sample, middle) != sample->stride || distance_before(sample, middle + 1) != sample->stride))
        middle++;
    return middle;
}

/* Whether the places in a stride are the same again `part` further on. */
static bool repeats_after(GHashTable *places, gint64 part, gint64 stride)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, places);
    for (void *place; g_hash_table_iter_next(&each, &place, NULL);)
        if (!g_hash_table_contains(places, GSIZE_TO_POINTER(((gint64)GPOINTER_TO_SIZE(place) + part) % stride)))
            return false;
    return true;
}

/* The copies of an unrolled access are at equal parts of the stride, in whatever order they run. The compiler may
 * give several accesses one place in the source. */
static void find_step(const CacheProfile *profile, const ProfileUse *use, Sample *sample)
{
    sample->step = sample->stride;
    const size_t middle = middle_of_run(sample);
    const RecordedAccess *own = sample_iteration(sample, middle);
    const gint64 stride = ABS(sample->stride);
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    for (const RecordedAccess *access = sample_iteration(sample, middle - 1);
         access < sample_iteration(sample, middle + 1); access++) {
        const gint64 apart = (gint64)(access->address - own->address) * (sample->stride < 0 ? -1 : 1);
        if (ABS(apart) >= stride || access->variable != use->variable ||
            !sites_are_copies(profile, access->site, use->site))
            continue;
        g_hash_table_add(places, GSIZE_TO_POINTER((apart + stride) % stride));
    }
    const gint64 count = g_hash_table_size(places);
    for (gint64 parts = 2; parts <= count; parts++)
        if (count % parts == 0 && stride % parts == 0 && repeats_after(places, stride / parts, stride))
            sample->step = sample->stride / parts;
}

/* Whether the iteration's accesses, such as those to the other members of a structure, use most of the stride. */
static bool fills_stride(const Sample *sample)
{
    enum { MOST_FILLED_BYTES = 1024 };
    const gint64 stride = ABS(sample->stride);
    if (stride > MOST_FILLED_BYTES)
        return false;
    bool is_used[MOST_FILLED_BYTES] = {0};
    gint64 used = 0;
    const size_t middle = middle_of_run(sample);
    const RecordedAccess *own = sample_iteration(sample, middle);
    for (const RecordedAccess *access = sample_iteration(sample, middle - 1);
         access < sample_iteration(sample, middle + 1); access++) {
        const gint64 apart = (gint64)(access->address - own->address);
        for (gint64 byte = 0; access->variable == own->variable && ABS(apart) < stride && byte < access->bytes;
             byte++) {
            bool *place = &is_used[(apart + stride + byte) % stride];
            used += !*place;
            *place = true;
        }
    }
    return 2 * used > stride;
}

static gint64 distance_over(const Sample *sample, size_t from, size_t iterations)
{
    return (gint64)(sample_iteration(sample, from + iterations)->address - sample_iteration(sample, from)->address);
}

/* After how many iterations the use is back beside where it was at `from`; 0 if never. */
static size_t return_period(const Sample *sample, size_t from, gint64 near_bytes)
{
    for (size_t period = 2; from + period < sample->iterations->len; period++)
        if (ABS(distance_over(sample, from, period)) < near_bytes)
            return distance_over(sample, from, period) ? period : 0;
    return 0;
}

/* The loop that moves along the lines may be further out, or the rows may be separate blocks. Then a run is all the
 * iterations until the use comes back. */
static void find_returns(Sample *sample, gint64 near_bytes)
{
    enum { STARTS = 3, CHECKS = 16 };
    const size_t iterations = sample->iterations->len;
    for (size_t start = 0; start < STARTS && !sample->is_crosswise; start++) {
        const size_t from = start * iterations / 7, period = return_period(sample, from, near_bytes);
        if (period == 0 || SAMPLE_LEAST_RUNS * period > iterations)
            continue;
        const gint64 outer = distance_over(sample, from, period);
        size_t alike = 0;
        for (size_t check = 0; check < CHECKS; check++)
            alike += distance_over(sample, check * (iterations - period) / CHECKS, period) == outer;
        if (4 * alike < 3 * (size_t)CHECKS)
            continue;
        sample->is_crosswise = true;
        sample->outer = outer;
        g_array_set_size(sample->runs, 0);
        for (size_t first = 0; first < iterations; first += period)
            g_array_append_val(sample->runs, first);
        g_array_append_val(sample->runs, iterations);
    }
}

static void find_crossing(Sample *sample, gint64 line_bytes)
{
    size_t far = 0;
    for (size_t i = 1; !sample->is_regular && i < sample->iterations->len; i++)
        far += ABS(distance_before(sample, i)) >= line_bytes;
    const gint64 leap = sample->is_regular ? ABS(sample->step) : line_bytes, near_bytes = MIN(leap, line_bytes);
    sample->leaps = sample->is_regular
                        ? leap >= 2 * (gint64)sample->bytes && 2 * leap >= line_bytes && !fills_stride(sample)
                        : 2 * far > sample->iterations->len;
    for (int skew = -1;
         skew <= 1 && sample->leaps && sample->is_regular && sample_run_count(sample) >= SAMPLE_LEAST_RUNS; skew++) {
        const gint64 along = ABS(sample->outer - skew * sample->stride);
        if (along > 0 && along < near_bytes && (skew == 0 || !sample->is_crosswise) &&
            (skew == 0 || 2 * along < leap)) {
            sample->is_crosswise = true;
            sample->skew = skew;
        }
    }
    if (sample->leaps)
        find_returns(sample, near_bytes);
}

/* The copies that run beside the use are at other places in the stride, and say nothing. Nor do any in a walk from one
 * structure to the next: they are for its other members. */
static void find_phases(Sample *sample, const DataShape *shape, const GArray *met)
{
    const bool is_by_structure = shape->member_count > 0 && (size_t)ABS(sample->step) == shape->element_bytes;
    const RecordedAccess *own = sample_iteration(sample, 0);
    const gint64 period = common_divisor(sample->step, sample->is_crosswise ? 0 : sample->outer);
    for (guint i = 0; sample->is_regular && i < met->len; i++) {
        const RecordedAccess *other = &g_array_index(met, RecordedAccess, i);
        const bool differs = (other->site == own->site || (!is_by_structure && !sample_is_hot(sample, other->site))) &&
                             other->address - other->offset == own->address - own->offset &&
                             (gint64)(other->address - own->address) % period != 0;
        sample->changes_phase |= differs && other->thread == own->thread;
        sample->is_dealt_out |= differs && other->thread != own->thread;
    }
    sample->changes_phase |= sample->is_crosswise;
}

bool sample_exists(const CacheProfile *profile, const ProfileUse *use)
{
    g_autoptr(GArray) met = g_array_new(false, false, sizeof(RecordedAccess));
    return best_stretch(profile, use, met).hits > 0;
}

bool sample_take(const CacheProfile *profile, const ProfileUse *use, Sample *sample)
{
    *sample = (Sample){.site_counts = g_new0(guint32, profile->site_count),
                       .iterations = g_array_new(false, false, sizeof(size_t)),
                       .runs = g_array_new(false, false, sizeof(size_t))};
    g_autoptr(GArray) met = g_array_new(false, false, sizeof(RecordedAccess));
    const Stretch stretch = best_stretch(profile, use, met);
    if (stretch.hits == 0)
        return false;
    sample->use = stretch.use;
    copy_stretch(profile, stretch.use, stretch, sample);
    if (sample->iterations->len < LEAST_ITERATIONS)
        return false;
    find_loop(profile, sample);
    find_runs(sample);
    find_step(profile, stretch.use, sample);
    find_crossing(sample, profile->caches.data[0].line_bytes);
    find_phases(sample, &profile->variables[use->variable].data.shape, met);
    sample->is_scattered = !sample->is_regular && !sample->is_crosswise && profile->sites[stretch.use->site].pc != 0;
    return true;
}

void sample_clear(Sample *sample)
{
    g_free(sample->accesses);
    g_free(sample->site_counts);
    g_free(sample->is_in_loop);
    g_clear_pointer(&sample->iterations, g_array_unref);
    g_clear_pointer(&sample->runs, g_array_unref);
}

bool sample_is_hot(const Sample *sample, unsigned site)
{
    return 3 * (guint64)sample->site_counts[site] >= sample->busiest;
}

guint64 replay_misses(const CacheLevel *cache, const guint64 *addresses, size_t count)
{
    g_auto(Cache) lines = cache_blank(cache);
    const unsigned line_bits = (unsigned)__builtin_ctz(cache->line_bytes);
    guint64 misses = 0;
    for (size_t i = 0; i < count; i++)
        misses += !cache_touch(&lines, addresses[i] >> line_bits);
    return misses;
}
