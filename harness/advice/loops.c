#include "advice/loops.h"

#include "advice/suspects.h"

/* Within these factors of the misses, the larger tile wins, and an interchange wins over a tile. */
static const double NEARLY = 1.15, INTERCHANGE_WINS = 1.5;

enum { LEAST_STRIDED_TILE = 4, MOST_STRIDED_TILE = 64 };

static size_t run_start(const Sample *sample, size_t run)
{
    return g_array_index(sample->runs, size_t, run);
}

/* Whether the loop round the runs made this one straight after the one before. */
static bool continues_nest(const Sample *sample, size_t run)
{
    return (gint64)(sample_iteration(sample, run_start(sample, run))->address -
                    sample_iteration(sample, run_start(sample, run - 1))->address) == sample->outer;
}

static guint64 *put_iterations(const Sample *sample, size_t begin, size_t end, guint64 *next)
{
    const RecordedAccess *access = begin ? sample_iteration(sample, begin - 1) + 1 : sample->accesses;
    for (const RecordedAccess *last = sample_iteration(sample, end - 1); access <= last; access++)
        *next++ = access->address;
    return next;
}

/* The sample's misses if each nest made `tile` iterations of all its runs before the next `tile`. A tile of 1 is an
 * interchange. */
static guint64 replay_tiled(const Inquiry *inquiry, size_t tile)
{
    const Sample *sample = &inquiry->sample;
    guint64 *next = inquiry->addresses;
    for (size_t first = 0, end = 1; first < sample_run_count(sample); first = end++) {
        while (end < sample_run_count(sample) && continues_nest(sample, end))
            end++;
        for (size_t done = 0, left = 1; left > 0; done += tile) {
            left = 0;
            for (size_t run = first; run < end; run++) {
                const size_t lag = sample->skew > 0 ? run - first : sample->skew < 0 ? end - 1 - run : 0;
                const size_t start = run_start(sample, run), limit = run_start(sample, run + 1);
                const size_t from = start + MAX(done, lag) - lag, to = start + MAX(done + tile, lag) - lag;
                if (from < MIN(to, limit))
                    next = put_iterations(sample, from, MIN(to, limit), next);
                left += to < limit;
            }
        }
    }
    return inquiry_replay(inquiry);
}

static const char *say_walk(const Inquiry *inquiry)
{
    Counsel *counsel = inquiry->counsel;
    const char *name = say_name(counsel, inquiry->use->variable);
    return say(counsel,
               "the inner loop %s, and loses each line (a %s miss) before an outer loop comes back for the rest of it",
               inquiry->sample.is_regular ? say(counsel, "strides through %s %s at a time", name,
                                                say_bytes(counsel, (guint64)ABS(inquiry->sample.step)))
                                          : say(counsel, "leaps from row to row of %s", name),
               inquiry->counts.conflict > inquiry->counts.capacity ? "conflict" : "capacity");
}

static const char *const INTERCHANGE = "interchange the loops, so that the inner one moves along the lines";

/* A tile of compiled iterations, in the source's. */
static guint64 source_iterations(const Inquiry *inquiry, size_t tile)
{
    const Sample *sample = &inquiry->sample;
    return sample->leaps ? tile * sample_unrolling(sample)
                         : MAX(tile * (guint64)ABS(sample->stride) / inquiry_element_bytes(inquiry), 1);
}

void advise_tile(Inquiry *inquiry, size_t tile, guint64 misses, const char *finding)
{
    Counsel *counsel = inquiry->counsel;
    const guint64 iterations = source_iterations(inquiry, tile);
    const char *remedy = say(counsel,
                             "tile the inner loop: take %" G_GUINT64_FORMAT
                             " of its iterations through all of the outer loop before the next %" G_GUINT64_FORMAT,
                             iterations, iterations);
    inquiry_predict(inquiry, CURE_TILE, misses, finding, remedy)->amount = iterations;
}

/* Tiles grow until the misses do. Along the lines they are parts of the cache, and across them counts of rows. */
size_t best_tile(const Inquiry *inquiry, guint64 *best)
{
    const Sample *sample = &inquiry->sample;
    const size_t length = sample->iterations->len / MAX(sample_run_count(sample), 1);
    const size_t filling = inquiry->cache->bytes / CLAMP((size_t)ABS(sample->stride), 1, inquiry->cache->line_bytes);
    const size_t unrolled = sample_unrolling(sample), whole = (size_t)1 << (g_bit_storage(filling) - 1);
    const size_t most = inquiry->sample.leaps ? MOST_STRIDED_TILE / unrolled : whole / 2;
    size_t chosen = 0;
    guint64 least = inquiry->misses;
    for (size_t tile = MAX(inquiry->sample.leaps ? LEAST_STRIDED_TILE / unrolled : whole / 16, 1);
         tile <= most && tile < length; tile *= 2) {
        const guint64 misses = replay_tiled(inquiry, tile);
        if ((double)misses > NEARLY * (double)least)
            break;
        chosen = tile;
        *best = misses;
        least = MIN(least, misses);
    }
    return chosen;
}

/* The access of the same site in another iteration, or NULL. */
static const RecordedAccess *counterpart(const Sample *sample, const RecordedAccess *access, size_t iteration)
{
    for (const RecordedAccess *other = sample_iteration(sample, iteration - 1) + 1;
         other <= sample_iteration(sample, iteration); other++)
        if (other->site == access->site)
            return other;
    return NULL;
}

/* An interchange makes other accesses leap, as in a transposition. Where the sample has only a part of the outer loop,
 * that part's lines may fit in the cache, though the whole loop's would not. These are the misses that it then hides.
 */
static guint64 misses_turned_crosswise(const Inquiry *inquiry)
{
    const Sample *sample = &inquiry->sample;
    size_t nests = 1, run = 0;
    for (size_t r = 1; r < sample_run_count(sample); r++) {
        nests += !continues_nest(sample, r);
        if (r > 1 && continues_nest(sample, r) && run_start(sample, r + 1) - run_start(sample, r) > 2 &&
            run_start(sample, r) - run_start(sample, r - 1) > 2)
            run = r;
    }
    if (!run || nests > SAMPLE_LEAST_RUNS || sample->iterations->len == inquiry->use->levels[0].accesses)
        return 0;
    const size_t own = run_start(sample, run) + 2;
    const gint64 line_bytes = inquiry->cache->line_bytes;
    guint64 turned = 0, last_line = 0;
    for (const RecordedAccess *access = sample_iteration(sample, own - 1) + 1; access < sample_iteration(sample, own);
         access++) {
        const RecordedAccess *along = counterpart(sample, access, own - 1),
                             *across = counterpart(sample, access, run_start(sample, run - 1) + 2);
        if (!along || !across || ABS((gint64)(access->address - along->address)) > line_bytes ||
            ABS((gint64)(access->address - across->address)) < line_bytes ||
            access->address / (guint64)line_bytes == last_line)
            continue;
        last_line = access->address / (guint64)line_bytes;
        turned++;
    }
    /* Each of the source's iterations would miss, however many of them a vector or an unrolled body holds now. */
    return turned ? sample->iterations->len * MAX(turned, sample_unrolling(sample)) : 0;
}

/* For a walk that is too long for the sample to show it coming back. */
static void suggest_interchange(Inquiry *inquiry)
{
    const Sample *sample = &inquiry->sample;
    const guint64 misses = copies_counts(inquiry->profile, inquiry->use, inquiry->level).misses;
    const guint64 least = misses * sample->bytes / MIN((guint64)ABS(sample->step), inquiry->cache->line_bytes);
    const guint64 saved = misses - MIN(misses, MAX(least, inquiry_lines(inquiry, inquiry->use->variable)));
    if (2 * saved >= misses && counsel_matters(inquiry->counsel, inquiry->level, (double)saved))
        inquiry_suggest(inquiry, CURE_INTERCHANGE, saved, say_walk(inquiry), INTERCHANGE);
}

static void reorder_sample(Inquiry *inquiry)
{
    const Sample *sample = &inquiry->sample;
    guint64 tiled = inquiry->misses;
    const guint64 swapped =
        sample->is_crosswise ? replay_tiled(inquiry, 1) + misses_turned_crosswise(inquiry) : inquiry->misses;
    const size_t tile = best_tile(inquiry, &tiled);
    const char *otherwise = inquiry_gains(inquiry, tiled)
                                ? say(inquiry->counsel, ", or else tile the inner one by %" G_GUINT64_FORMAT,
                                      source_iterations(inquiry, tile))
                                : "";
    if (inquiry_gains(inquiry, swapped) && (double)swapped <= INTERCHANGE_WINS * (double)tiled)
        inquiry_predict(inquiry, CURE_INTERCHANGE, swapped, say_walk(inquiry),
                        say(inquiry->counsel, "%s%s", INTERCHANGE, otherwise));
    else if (*otherwise)
        advise_tile(
            inquiry, tile, tiled,
            sample->leaps
                ? say_walk(inquiry)
                : say(inquiry->counsel,
                      "the inner loop uses more than L%u holds, so the outer loop's next iteration fetches %s again",
                      inquiry->level + 1, say_name(inquiry->counsel, inquiry->use->variable)));
}

void inquire_loop_order(Inquiry *inquiry)
{
    const Sample *sample = &inquiry->sample;
    const guint found = inquiry->cures->len;
    if (!sample_is_hot(sample, inquiry->use->site))
        return;
    if (sample->is_crosswise ||
        (sample->is_regular && sample->outer != 0 && sample_run_count(sample) >= SAMPLE_LEAST_RUNS))
        reorder_sample(inquiry);
    if (inquiry->cures->len == found && sample->leaps && sample->changes_phase && !sample->is_crosswise)
        suggest_interchange(inquiry);
    /* A new order is the whole loop's. */
    const CacheProfile *profile = inquiry->profile;
    for (const ProfileUse *use = profile->uses; inquiry->cures->len > found && use < profile->uses + profile->use_count;
         use++)
        inquiry->counsel->is_advised[use->variable] |= sample_is_hot(sample, use->site);
}
