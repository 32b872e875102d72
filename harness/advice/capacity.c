/* Data that is fetched again and again because the cache cannot hold it. */
#include "advice/loops.h"
#include "advice/suspects.h"

/* Fewer passes over data that the cache cannot hold are plain streaming. Counts can fall a little short of a pass. */
static const double LEAST_PASSES = 5.5;

/* Of the lines that an access passes over. A stencil may have two more points under the same column of source. */
static const double LEAST_REFETCHED = 0.3;

/* How often the source's access fetches each of the variable's lines, unless it keeps most of them between passes, as a
 * loop that is tiled already does; then 0. */
static double passes_over(const Inquiry *inquiry)
{
    const double misses = (double)copies_counts(inquiry->profile, inquiry->use, inquiry->level).misses;
    const double lines_used = (double)copies_counts(inquiry->profile, inquiry->use, 0).accesses *
                              inquiry->sample.bytes / inquiry->cache->line_bytes;
    return inquiry->sample.is_regular && misses < LEAST_REFETCHED * lines_used
               ? 0
               : misses / (double)inquiry_lines(inquiry, inquiry->use->variable);
}

static const char *say_passes(const Inquiry *inquiry, const char *how)
{
    Counsel *counsel = inquiry->counsel;
    const unsigned variable = inquiry->use->variable;
    return say(counsel, "%s (%s) does not stay in the %s of L%u %s, so each line is fetched %.0f times",
               say_name(counsel, variable),
               say_size(counsel, inquiry_lines(inquiry, variable) * inquiry->cache->line_bytes),
               say_size(counsel, inquiry->cache->bytes), inquiry->level + 1, how, passes_over(inquiry));
}

/* Marks the variables that the same loop fetches again and again. Returns the misses beyond one pass over each. */
static guint64 refetches(const Inquiry *inquiry, bool *is_refetched, unsigned *count)
{
    const CacheProfile *profile = inquiry->profile;
    g_autofree guint64 *misses = g_new0(guint64, profile->variable_count);
    for (const ProfileUse *use = profile->uses; use < profile->uses + profile->use_count; use++)
        if (inquiry->sample.is_in_loop[use->site])
            misses[use->variable] += use->levels[inquiry->level].misses;
    guint64 beyond = 0;
    for (unsigned v = 0; v < profile->variable_count; v++) {
        is_refetched[v] = (double)misses[v] >= LEAST_PASSES * (double)inquiry_lines(inquiry, v) &&
                          10 * misses[v] >= inquiry->counts.misses;
        beyond += is_refetched[v] ? misses[v] - inquiry_lines(inquiry, v) : 0;
        *count += is_refetched[v];
    }
    return beyond;
}

void inquire_capacity(Inquiry *inquiry)
{
    Counsel *counsel = inquiry->counsel;
    const Sample *sample = &inquiry->sample;
    if ((!sample->is_regular && !sample->is_scattered) || 2 * inquiry->counts.capacity < inquiry->counts.misses ||
        !sample_is_hot(sample, inquiry->use->site) || site_is_in_library(inquiry->profile, inquiry->use->site) ||
        passes_over(inquiry) < LEAST_PASSES)
        return;
    g_autofree bool *is_refetched = g_new(bool, inquiry->profile->variable_count);
    unsigned arrays = 0;
    const guint64 saved = refetches(inquiry, is_refetched, &arrays);
    if (!counsel_matters(counsel, inquiry->level, (double)saved))
        return;
    for (unsigned v = 0; v < inquiry->profile->variable_count; v++)
        counsel->is_advised[v] |= is_refetched[v];
    guint64 tiled = inquiry->misses;
    const size_t tile = sample->is_regular && sample->outer == 0 && (double)sample_run_count(sample) >= LEAST_PASSES
                            ? best_tile(inquiry, &tiled)
                            : 0;
    if (tile && inquiry_gains(inquiry, tiled)) {
        advise_tile(inquiry, tile, tiled, say_passes(inquiry, "from one pass to the next"));
        return;
    }
    const guint64 bytes = (guint64)1 << (g_bit_storage(inquiry->cache->bytes / 2 / MAX(arrays, 1)) - 1);
    const guint64 elements = MAX(bytes / inquiry_element_bytes(inquiry), 1);
    const char *part = say(counsel, "%" G_GUINT64_FORMAT " elements (%s)", elements, say_size(counsel, bytes));
    Advice *advice =
        sample->is_regular
            ? inquiry_suggest(
                  inquiry, CURE_TILE, saved, say_passes(inquiry, "from one pass to the next"),
                  say(counsel, "tile the loops: make all the passes over %s before going on to the next", part))
            : inquiry_suggest(inquiry, CURE_TILE, saved, say_passes(inquiry, "while it is visited in no regular order"),
                              say(counsel, "sort the visits into tiles of %s, or make the data smaller", part));
    advice->amount = elements;
}
