#include "advice/inquiry.h"

#include "advice/suspects.h"
#include "advice/worth.h"
#include "base/units.h"
#include "cache/blank.h"

enum { MOST_INQUIRIES = 6, MOST_LEVELS = 3, MOST_STRUCTURE_BYTES = 1024 };

/* Of a level's misses, for a line's use of a variable to be looked into. One of many rivals has only a few percent. */
static const double LEAST_SUSPECT_SHARE = 0.02;

/* A cure does about as well as the best if it saves this much of what that does. */
static const double COMPARABLE = 0.8;

static const struct {
    const char *name, *cause, *brief;
} CURES[CURE_COUNT] = {
    [CURE_PAD_ROWS] = {"pad-rows", "conflict", "pad it against the conflicts"},
    [CURE_PAD_ARRAYS] = {"pad-arrays", "conflict", "pad between the arrays"},
    [CURE_INTERCHANGE] = {"interchange", "loop order", "interchange the loops"},
    [CURE_TILE] = {"tile", "capacity", "tile the loops"},
    [CURE_SPLIT] = {"split", "array of structures", "split off what is used"},
    [CURE_GROUP] = {"group", "separate arrays", "group the arrays"},
    [CURE_PREFETCH] = {"prefetch", "latency", NULL},
    [CURE_SEPARATE] = {"separate", "false sharing", NULL},
    [CURE_PRIVATISE] = {"privatise", "true sharing", NULL},
};

const char *cure_name(Cure cure)
{
    return CURES[cure].name;
}

const char *cure_cause(Cure cure)
{
    return CURES[cure].cause;
}

void advice_clear(void *advice)
{
    Advice *self = advice;
    g_free(self->finding);
    g_free(self->remedy);
    g_free(self->evidence);
}

static void count_misses(Inquiry *inquiry)
{
    const CacheProfile *profile = inquiry->profile;
    const Sample *sample = &inquiry->sample;
    for (const ProfileUse *use = profile->uses; use < profile->uses + profile->use_count; use++)
        if (use->variable == inquiry->use->variable &&
            (sample->site_counts[use->site] || sample->is_in_loop[use->site]))
            miss_counts_add(&inquiry->counts, &use->levels[inquiry->level]);
    inquiry->counts.misses -= inquiry->counts.coherence;
    g_auto(Cache) cache = cache_blank(inquiry->cache);
    const unsigned line_bits = (unsigned)__builtin_ctz(inquiry->cache->line_bytes);
    for (const RecordedAccess *access = sample->accesses; access < sample->accesses + sample->count; access++) {
        const bool is_miss = !cache_touch(&cache, access->address >> line_bits);
        inquiry->misses += is_miss;
        inquiry->own_misses += is_miss && access->variable == inquiry->use->variable;
    }
}

/* Cures are found in the order in which they are preferred, except that small structures are better split than padded.
 */
static guint leading_cure(const Inquiry *inquiry, guint64 best)
{
    const DataShape *shape = &inquiry->data->shape;
    const bool prefers_split = shape->member_count > 0 && shape->element_bytes <= MOST_STRUCTURE_BYTES;
    guint leading = G_MAXUINT;
    for (guint c = 0; c < inquiry->cures->len; c++) {
        const Advice *advice = &g_array_index(inquiry->cures, Advice, c);
        if ((double)advice->saved >= COMPARABLE * (double)best &&
            (leading == G_MAXUINT || (prefers_split && advice->cure == CURE_SPLIT)))
            leading = c;
    }
    return leading;
}

/* Keeps the cure that fits best, and those that do about as well, which it then mentions. */
static void choose_cures(Inquiry *inquiry)
{
    GArray *cures = inquiry->cures, *given = inquiry->counsel->advice;
    guint64 best = 0;
    for (guint c = 0; c < cures->len; c++)
        best = MAX(best, g_array_index(cures, Advice, c).saved);
    const guint leading = leading_cure(inquiry, best), first = given->len;
    g_array_append_val(given, g_array_index(cures, Advice, leading));
    for (guint c = 0; c < cures->len; c++) {
        Advice *other = &g_array_index(cures, Advice, c), *lead = &g_array_index(given, Advice, first);
        if (c == leading)
            continue;
        if (other->cure != CURE_PREFETCH && (double)other->saved < COMPARABLE * (double)best) {
            advice_clear(other);
            continue;
        }
        if (CURES[other->cure].brief && given->len == first + 1) {
            g_autofree char *remedy = lead->remedy;
            lead->remedy = g_strdup_printf("%s (or %s)", remedy, CURES[other->cure].brief);
        }
        other->is_alternative = true;
        g_array_append_val(given, *other);
    }
}

/* The points of a stencil walk one array in one way, and one look serves for them all. */
static bool is_new_walk(const CacheProfile *profile, const Sample *sample, GHashTable *walks)
{
    return g_hash_table_add(walks, g_strdup_printf("%u %u %" G_GINT64_FORMAT, sample->use->variable,
                                                   profile->sites[sample->use->site].place.line,
                                                   sample->is_regular ? sample->stride : 0));
}

static void inquire(Counsel *counsel, unsigned level, const ProfileUse *suspect, GHashTable *walks)
{
    const CacheProfile *profile = counsel->profile;
    g_auto(Sample) sample = {0};
    if (!sample_take(profile, suspect, &sample) || !is_new_walk(profile, &sample, walks))
        return;
    const ProfileUse *use = sample.use;
    g_autofree guint64 *addresses = g_new(guint64, sample.count);
    g_autoptr(GArray) cures = g_array_new(false, false, sizeof(Advice));
    Inquiry inquiry = {counsel,       profile,
                       level,         &profile->caches.data[level],
                       use,           &profile->variables[use->variable].data,
                       sample,        .addresses = addresses,
                       .cures = cures};
    count_misses(&inquiry);
    inquire_padding(&inquiry);
    inquire_loop_order(&inquiry);
    inquire_splitting(&inquiry);
    inquire_grouping(&inquiry);
    if (cures->len == 0)
        inquire_capacity(&inquiry);
    inquire_prefetching(&inquiry);
    if (cures->len == 0)
        return;
    counsel->is_advised[use->variable] = true;
    choose_cures(&inquiry);
}

/* A later level is looked at for conflicts alone: its other misses are misses of the first too. */
static void counsel_on_level(Counsel *counsel, unsigned level)
{
    const MissCounts *total = &counsel->profile->totals[level];
    if (!counsel_matters(counsel, level, (double)(level ? total->conflict : total->misses - total->coherence)))
        return;
    g_autoptr(GArray) suspects = suspects_at(counsel->profile, level);
    g_autoptr(GHashTable) walks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    unsigned inquiries = 0;
    for (guint s = 0; s < suspects->len && inquiries < MOST_INQUIRIES; s++) {
        const Suspect *suspect = &g_array_index(suspects, Suspect, s);
        const ProfileVariable *variable = &counsel->profile->variables[suspect->use->variable];
        const MissCounts *own = &variable->levels[level];
        /* One that could not matter by itself can only be among rivals, or among arrays that share a loop. */
        const bool is_small = !counsel_matters(counsel, level, (double)own->misses);
        if (counsel->is_advised[suspect->use->variable] ||
            (double)suspect->misses < LEAST_SUSPECT_SHARE * (double)total->misses ||
            (level && 4 * own->conflict < own->misses) || (is_small && inquiries >= MOST_INQUIRIES / 2))
            continue;
        inquiries++;
        inquire(counsel, level, suspect->use, walks);
    }
}

/* An alternative stays behind the cure that it is an alternative to. */
static GArray *ranked(GArray *advice)
{
    GArray *sorted = g_array_new(false, false, sizeof(Advice));
    g_array_set_clear_func(sorted, advice_clear);
    while (advice->len > 0) {
        guint best = 0;
        for (guint i = 1; i < advice->len; i++)
            if (!g_array_index(advice, Advice, i).is_alternative &&
                g_array_index(advice, Advice, i).saved > g_array_index(advice, Advice, best).saved)
                best = i;
        do {
            g_array_append_val(sorted, g_array_index(advice, Advice, best));
            g_array_remove_index(advice, best);
        } while (best < advice->len && g_array_index(advice, Advice, best).is_alternative);
    }
    return sorted;
}

GArray *advice_give(const CacheProfile *profile)
{
    g_autoptr(GArray) advice = g_array_new(false, false, sizeof(Advice));
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autofree bool *is_advised = g_new0(bool, profile->variable_count + 1);
    Counsel counsel = {profile, 0, advice, is_advised, texts};
    for (const ProfileVariable *variable = profile->variables; variable < profile->variables + profile->variable_count;
         variable++)
        if (variable->data.storage != STORAGE_OTHER || 10 * variable->levels[0].misses > profile->totals[0].misses)
            counsel.accesses += variable->levels[0].accesses;
    if (profile->tells_kinds) {
        counsel_on_sharing(&counsel);
        for (unsigned level = 0; level < MIN(profile->caches.levels, MOST_LEVELS); level++)
            counsel_on_level(&counsel, level);
    }
    return ranked(advice);
}

/* One that only streams has most of its accesses hit. */
const ProfileUse *advice_unseen(const CacheProfile *profile)
{
    g_autoptr(GArray) suspects = suspects_at(profile, 0);
    if (suspects->len == 0 || profile->recording.recorded == profile->recording.total)
        return NULL;
    const ProfileUse *worst = g_array_index(suspects, Suspect, 0).use;
    const MissCounts own = copies_counts(profile, worst, 0), *total = &profile->totals[0];
    return advice_is_worthwhile(0, (double)(own.capacity + own.conflict), (double)total->misses,
                                (double)total->accesses) &&
                   8 * own.misses > 3 * own.accesses && !sample_exists(profile, worst)
               ? worst
               : NULL;
}

char *advice_summary(const Advice *advice)
{
    return g_strdup_printf("%s: %s; %s", cure_cause(advice->cure), advice->finding, advice->remedy);
}

/* To two digits, which is more than a sample can promise. */
static char *roughly(guint64 count)
{
    guint64 unit = 1;
    while (count / unit >= 100)
        unit *= 10;
    return units_count((count + unit / 2) / unit * unit);
}

char *advice_prediction(const Advice *advice, const CacheProfile *profile)
{
    if (advice->cure == CURE_PREFETCH)
        return g_strdup("that hides the misses' latency, and leaves their number as it is");
    const guint64 before = profile->totals[advice->level].misses;
    g_autofree char *from = units_count(before), *to = roughly(before - advice->saved);
    return g_strdup_printf(advice->is_predicted
                               ? "simulated again with that, L%u misses fall from %s to about %s (-%.0f%%)"
                               : "at best, L%u misses fall from %s to about %s (-%.0f%%)",
                           advice->level + 1, from, to, 100 * (double)advice->saved / (double)before);
}

Table *advice_table(const GArray *advice, const CacheProfile *profile)
{
    Table *table =
        table_new("rank,file,line,variable,cause,cure,amount,level,misses,misses_saved,source,finding,remedy,evidence");
    for (guint i = 0, rank = 0; i < advice->len; i++) {
        const Advice *one = &g_array_index(advice, Advice, i);
        table_add_row(table);
        table_set_integer(table, "rank", rank += !one->is_alternative);
        table_set_text(table, "file", one->place.file);
        if (one->place.line)
            table_set_integer(table, "line", one->place.line);
        table_set_text(table, "variable", profile->variables[one->variable].label);
        table_set_text(table, "cause", cure_cause(one->cure));
        table_set_text(table, "cure", cure_name(one->cure));
        if (one->amount)
            table_set_integer(table, "amount", (gint64)one->amount);
        table_set_format(table, "level", "L%u", one->level + 1);
        table_set_integer(table, "misses", (gint64)profile->totals[one->level].misses);
        table_set_integer(table, "misses_saved", (gint64)one->saved);
        table_set_text(table, "source", one->is_predicted ? "simulator" : "estimate");
        table_set_text(table, "finding", one->finding);
        table_set_text(table, "remedy", one->remedy);
        table_set_text(table, "evidence", one->evidence);
    }
    return table;
}
