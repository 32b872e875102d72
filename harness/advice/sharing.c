/* Cures for coherence misses. The simulation has told false sharing from true, so the counts are all that it takes. */
#include "advice/inquiry.h"
#include "advice/suspects.h"

/* A line that changes hands only a few times is data being passed on, which is what threads are for. */
enum { LEAST_MISSES_A_LINE = 8, LEAST_MISSES = 100 };

/* Lower than for other misses, since these cost ten times as much and the threads wait for each other. */
static const double LEAST_SHARE = 0.05, LEAST_RATE = 0.002;

/* Where a quarter of a variable's sharing is true, as in a histogram, padding would leave much, and private copies
 * none. */
static guint64 misses_of(const CacheProfile *profile, const ProfileSharing *sharing, bool is_false)
{
    const ProfileVariable *variable = &profile->variables[sharing->variable];
    if (3 * variable->true_sharing >= variable->false_sharing)
        return is_false ? 0 : sharing->true_misses + sharing->false_misses;
    return is_false ? sharing->false_misses : sharing->true_misses;
}

static const char *say_member(Counsel *counsel, unsigned variable, guint64 offset)
{
    const DataShape *shape = &counsel->profile->variables[variable].data.shape;
    for (unsigned m = 0; shape->element_bytes && m < shape->member_count; m++)
        if (offset % shape->element_bytes - shape->members[m].offset < shape->members[m].bytes)
            return say(counsel, "`%s`", shape->members[m].name);
    return NULL;
}

static const char *say_separation(Counsel *counsel, const ProfileSharing *worst, unsigned threads)
{
    const DataVariable *data = &counsel->profile->variables[worst->variable].data;
    const guint64 line_bytes = counsel->profile->caches.data[0].line_bytes, element = data->shape.element_bytes;
    const char *name = say_name(counsel, worst->variable), *line = say_bytes(counsel, line_bytes);
    if (worst->writer_variable != worst->variable)
        return say(counsel, "separate %s from %s: align each to %s", name, say_name(counsel, worst->writer_variable),
                   line);
    if (data->blocks > 1 && data->bytes < 2 * line_bytes)
        return say(counsel, "separate the blocks of %s: allocate each in whole lines, aligned to %s", name, line);
    const char *member = say_member(counsel, worst->variable, worst->offset),
               *other = say_member(counsel, worst->variable, worst->writer_offset);
    if (member && other && !g_str_equal(member, other) && worst->offset / element == worst->writer_offset / element)
        return say(counsel, "separate its members %s and %s: align each to %s", member, other, line);
    if (worst->lines > 2 * (guint64)threads)
        return say(counsel, "give each thread a contiguous part of %s, in whole lines of %s", name, line);
    if (element && element % line_bytes == 0)
        return say(counsel, "align %s to %s, so that its elements do not straddle lines", name, line);
    return say(
        counsel,
        "separate them: pad each thread's part of %s to a multiple of %s%s and align it, or work in a local variable",
        name, line,
        element && data->shape.rank == 1 && data->bytes <= 4 * element * threads
            ? say(counsel, " (%s more for each element)", say_bytes(counsel, line_bytes - element % line_bytes))
            : "");
}

static void advise(Counsel *counsel, const ProfileSharing *worst, bool is_false, guint64 misses, unsigned threads)
{
    const CacheProfile *profile = counsel->profile;
    const char *name = say_name(counsel, worst->variable), *at = say_line(counsel, worst->site),
               *writer = say_line(counsel, worst->writer_site);
    const char *finding =
        is_false ? say(counsel,
                       "threads use different bytes of the same line of %s, and each write at %s takes the line from "
                       "the others",
                       name, writer)
                 : say(counsel, "threads use the same bytes of %s, and each write at %s takes the line from the others",
                       name, writer);
    const char *example = is_false ? say(counsel,
                                         "; thread %u missed at byte %" G_GUINT64_FORMAT
                                         " (%s) after thread %u wrote byte %" G_GUINT64_FORMAT " of %s",
                                         worst->thread, worst->offset, at, worst->writer_thread, worst->writer_offset,
                                         say_name(counsel, worst->writer_variable))
                                   : say(counsel, "; most are at %s", at);
    const SourcePlace *declared = &profile->variables[worst->variable].data.place;
    const Advice advice = {
        is_false ? CURE_SEPARATE : CURE_PRIVATISE,
        worst->variable,
        worst->site,
        is_false && declared->line ? *declared : use_place(profile, worst->writer_site, worst->variable),
        g_strdup(finding),
        g_strdup(is_false ? say_separation(counsel, worst, threads)
                          : "padding cannot help, so let each thread work on a private copy, and combine the copies "
                            "seldom or at the end"),
        g_strconcat(say_counts(counsel, worst->variable, 0), example, NULL),
        is_false ? profile->caches.data[0].line_bytes : 0,
        .saved = misses,
    };
    g_array_append_val(counsel->advice, advice);
}

/* Variables that share a line falsely are one fault, and are advised on once. */
static void counsel_on_variable(Counsel *counsel, unsigned variable, bool is_false, bool *is_done)
{
    const CacheProfile *profile = counsel->profile;
    const ProfileSharing *worst = NULL, *end = profile->sharings + profile->sharing_count;
    for (const ProfileSharing *sharing = profile->sharings; sharing < end; sharing++)
        if (sharing->variable == variable &&
            misses_of(profile, sharing, is_false) > (worst ? misses_of(profile, worst, is_false) : 0))
            worst = sharing;
    if (!worst || misses_of(profile, worst, is_false) < LEAST_MISSES_A_LINE * worst->lines)
        return;
    const unsigned partner = is_false && !is_done[worst->writer_variable] ? worst->writer_variable : variable;
    guint64 misses = 0, threads = 0;
    for (const ProfileSharing *sharing = profile->sharings; sharing < end; sharing++)
        if (sharing->variable == variable || sharing->variable == partner) {
            misses += misses_of(profile, sharing, is_false);
            threads |= sharing->threads;
        }
    if (misses < LEAST_MISSES || (double)misses < LEAST_SHARE * (double)profile->totals[0].misses ||
        (double)misses < LEAST_RATE * (double)counsel->accesses)
        return;
    is_done[variable] = is_done[partner] = true;
    /* Threads that take turns in an array each seem to leap through it. */
    counsel->is_advised[variable] |= is_false;
    advise(counsel, worst, is_false, misses, MAX((unsigned)__builtin_popcountll(threads), 2));
}

static bool is_lock(const CacheProfile *profile, const Advice *advice)
{
    const char *type = profile->variables[advice->variable].data.shape.element_type;
    return type && g_regex_match_simple("mutex|lock_t|_cond", type, G_REGEX_RAW, 0);
}

/* A lock is fought over because of what it guards, so its misses go with those of the data that is shared most. */
static void fold_locks(Counsel *counsel)
{
    GArray *all = counsel->advice;
    for (guint l = all->len; l-- > 0;) {
        const Advice *lock = &g_array_index(all, Advice, l);
        Advice *guarded = NULL;
        for (Advice *other = &g_array_index(all, Advice, 0); other < &g_array_index(all, Advice, all->len); other++)
            if (other->cure == CURE_PRIVATISE && !is_lock(counsel->profile, other) &&
                (!guarded || other->saved > guarded->saved))
                guarded = other;
        if (!guarded || lock->cure != CURE_PRIVATISE || !is_lock(counsel->profile, lock))
            continue;
        g_autofree char *evidence = guarded->evidence;
        guarded->evidence = g_strdup_printf("%s; the lock %s has %s more", evidence, say_name(counsel, lock->variable),
                                            say_count(counsel, lock->saved));
        guarded->saved += lock->saved;
        advice_clear(&g_array_index(all, Advice, l));
        g_array_remove_index(all, l);
    }
}

void counsel_on_sharing(Counsel *counsel)
{
    const CacheProfile *profile = counsel->profile;
    for (int is_false = 1; is_false >= 0 && profile->sharing_count > 0; is_false--) {
        g_autofree bool *is_done = g_new0(bool, profile->variable_count);
        for (unsigned v = 0; v < profile->variable_count; v++)
            if (!is_done[v] && profile->variables[v].levels[0].coherence > 0)
                counsel_on_variable(counsel, v, is_false, is_done);
    }
    fold_locks(counsel);
}
