/* Cures that change the order of the accesses: interchange, tiling and prefetching. */
#include "advice/inquiry.h"

/* Fewer passes over data that the cache cannot hold are plain streaming. Counts can fall a little short of a pass. */
static const double LEAST_PASSES = 7.5;

/* Within these factors of the misses, the larger tile wins, and an interchange wins over a tile. */
static const double NEARLY = 1.15, INTERCHANGE_WINS = 1.5;

enum { LEAST_STRIDED_TILE = 4, MOST_STRIDED_TILE = 64 };

/* What prefetching has to cover, and what an access and its arithmetic take when nothing misses. */
enum { MEMORY_CYCLES = 300, ACCESS_CYCLES = 3, LEAST_PREFETCHED_LINES = 4 };

/* The copies of the source's access in an iteration. */
static size_t unrolling(const Sample *sample)
{
    return sample->is_regular ? (size_t)(sample->stride / sample->step) : 1;
}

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
                const size_t begin = run_start(sample, run) + done, limit = run_start(sample, run + 1);
                if (begin < limit)
                    next = put_iterations(sample, begin, MIN(begin + tile, limit), next);
                left += begin + tile < limit;
            }
        }
    }
    return inquiry_replay(inquiry);
}

static guint64 lines_of(const Inquiry *inquiry, unsigned variable)
{
    const ProfileVariable *own = &inquiry->profile->variables[variable];
    const guint64 cold = own->levels[inquiry->level].cold, lines = own->data.bytes / inquiry->cache->line_bytes;
    /* Cold misses tell too little of data first used out of scope, and of blocks that take each other's place. */
    const bool is_unseen = 2 * cold * inquiry->cache->line_bytes < inquiry->cache->bytes;
    const bool is_reused = own->data.blocks > 1 && 2 * cold < MAX(lines, 1) * MIN(own->data.blocks, 6);
    return MAX(1, is_unseen || is_reused ? MAX(cold, lines * own->data.blocks) : cold);
}

/* The whole run's misses on a variable of the sample's innermost sites on one line of source, which `site` names. */
static guint64 line_misses(const Inquiry *inquiry, unsigned variable, unsigned site)
{
    const CacheProfile *profile = inquiry->profile;
    guint64 misses = 0;
    for (const ProfileUse *use = profile->uses; use < profile->uses + profile->use_count; use++)
        if (use->variable == variable && sample_is_hot(&inquiry->sample, use->site) &&
            profile->sites[use->site].place.line == profile->sites[site].place.line)
            misses += use->levels[inquiry->level].misses;
    return misses;
}

/* How often the line of source fetches each of the variable's lines, unless it keeps most of them between passes, as a
 * loop that is tiled already does; then 0. */
static double passes_over(const Inquiry *inquiry)
{
    const ProfileUse *use = inquiry->use;
    const bool is_alone = inquiry->sample.is_regular && unrolling(&inquiry->sample) == 1;
    const double misses =
        (double)(is_alone ? use->levels[inquiry->level].misses : line_misses(inquiry, use->variable, use->site));
    const double line_bytes = inquiry->cache->line_bytes;
    const double entered = (double)use->levels[0].accesses * MIN((double)ABS(inquiry->sample.stride) / line_bytes, 1);
    return inquiry->sample.is_regular && misses < 0.7 * entered ? 0 : misses / (double)lines_of(inquiry, use->variable);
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

static const char *say_passes(const Inquiry *inquiry, const char *how)
{
    Counsel *counsel = inquiry->counsel;
    const unsigned variable = inquiry->use->variable;
    return say(counsel, "%s (%s) does not stay in the %s of L%u %s, so each line is fetched %.0f times",
               say_name(counsel, variable), say_size(counsel, lines_of(inquiry, variable) * inquiry->cache->line_bytes),
               say_size(counsel, inquiry->cache->bytes), inquiry->level + 1, how, passes_over(inquiry));
}

static const char *const INTERCHANGE = "interchange the loops, so that the inner one moves along the lines";

/* A tile of compiled iterations, in the source's. */
static guint64 source_iterations(const Inquiry *inquiry, size_t tile)
{
    const Sample *sample = &inquiry->sample;
    return sample->leaps ? tile * unrolling(sample)
                         : MAX(tile * (guint64)ABS(sample->stride) / inquiry_element_bytes(inquiry), 1);
}

static void advise_tile(Inquiry *inquiry, size_t tile, guint64 misses)
{
    Counsel *counsel = inquiry->counsel;
    const Sample *sample = &inquiry->sample;
    const guint64 iterations = source_iterations(inquiry, tile);
    const char *finding =
        sample->outer == 0 ? say_passes(inquiry, "from one pass to the next")
        : inquiry->sample.leaps
            ? say_walk(inquiry)
            : say(counsel,
                  "the inner loop uses more than L%u holds, so the outer loop's next iteration fetches %s again",
                  inquiry->level + 1, say_name(counsel, inquiry->use->variable));
    const char *remedy = say(counsel,
                             "tile the inner loop: take %" G_GUINT64_FORMAT
                             " of its iterations through all of the outer loop before the next %" G_GUINT64_FORMAT,
                             iterations, iterations);
    inquiry_predict(inquiry, CURE_TILE, misses, finding, remedy)->amount = iterations;
}

/* Tiles grow until the misses do. Along the lines they are parts of the cache, and across them counts of rows. */
static size_t best_tile(const Inquiry *inquiry, guint64 *best)
{
    const Sample *sample = &inquiry->sample;
    const size_t length = sample->iterations->len / sample_run_count(sample);
    const size_t filling = inquiry->cache->bytes / CLAMP((size_t)ABS(sample->stride), 1, inquiry->cache->line_bytes);
    const size_t unrolled = unrolling(sample), whole = (size_t)1 << (g_bit_storage(filling) - 1);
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
    return turned ? sample->iterations->len * MAX(turned, unrolling(sample)) : 0;
}

/* For a walk that is too long for the sample to show it coming back. */
static void suggest_interchange(Inquiry *inquiry)
{
    const Sample *sample = &inquiry->sample;
    const guint64 misses = line_misses(inquiry, inquiry->use->variable, inquiry->use->site);
    const guint64 least =
        misses * sample_iteration(sample, 0)->bytes / MIN((guint64)ABS(sample->step), inquiry->cache->line_bytes);
    const guint64 saved = misses - MIN(misses, MAX(least, lines_of(inquiry, inquiry->use->variable)));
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
        advise_tile(inquiry, tile, tiled);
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

/* Marks the variables that the same loop fetches again and again. Returns the misses beyond one pass over each. */
static guint64 refetches(const Inquiry *inquiry, bool *is_refetched, unsigned *count)
{
    const CacheProfile *profile = inquiry->profile;
    g_autofree guint64 *misses = g_new0(guint64, profile->variable_count);
    for (const ProfileUse *use = profile->uses; use < profile->uses + profile->use_count; use++)
        if (sample_is_hot(&inquiry->sample, use->site))
            misses[use->variable] += use->levels[inquiry->level].misses;
    guint64 beyond = 0;
    for (unsigned v = 0; v < profile->variable_count; v++) {
        is_refetched[v] = (double)misses[v] >= LEAST_PASSES * (double)lines_of(inquiry, v) &&
                          10 * misses[v] >= inquiry->counts.misses;
        beyond += is_refetched[v] ? misses[v] - lines_of(inquiry, v) : 0;
        *count += is_refetched[v];
    }
    return beyond;
}

void inquire_capacity(Inquiry *inquiry)
{
    Counsel *counsel = inquiry->counsel;
    const Sample *sample = &inquiry->sample;
    if ((!sample->is_regular && !sample->is_scattered) || 2 * inquiry->counts.capacity < inquiry->counts.misses ||
        !sample_is_hot(sample, inquiry->use->site) || passes_over(inquiry) < LEAST_PASSES)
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
        advise_tile(inquiry, tile, tiled);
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

/* An array that the loop reads in order, once for each access of the use, and whose elements could be subscripts. */
static const RecordedAccess *index_access(const Inquiry *inquiry)
{
    const Sample *sample = &inquiry->sample;
    const size_t middle = sample->iterations->len / 2;
    const RecordedAccess *own = sample_iteration(sample, middle), *before = sample_iteration(sample, middle - 1);
    for (const RecordedAccess *access = before + 1; access < own; access++) {
        const DataVariable *data = &inquiry->profile->variables[access->variable].data;
        const char *type = data->shape.element_type ? data->shape.element_type : "";
        if (access->type != ACCESS_READ || access->variable == own->variable || data->storage == STORAGE_OTHER ||
            g_regex_match_simple("^(float|double|real)", type, G_REGEX_RAW, 0))
            continue;
        for (const RecordedAccess *earlier = sample_iteration(sample, middle - 2) + 1; earlier < before; earlier++)
            if (earlier->site == access->site && access->address - earlier->address - 1 < inquiry->cache->line_bytes)
                return access;
    }
    return NULL;
}

/* Hardware prefetches short strides, and what the second level holds comes soon enough. */
void inquire_prefetching(Inquiry *inquiry)
{
    Counsel *counsel = inquiry->counsel;
    const CacheProfile *profile = inquiry->profile;
    const Sample *sample = &inquiry->sample;
    const unsigned level = MIN(1, profile->caches.levels - 1);
    const guint64 misses = line_misses(&(Inquiry){.profile = profile, .level = level, .sample = *sample},
                                       inquiry->use->variable, inquiry->use->site);
    const RecordedAccess *index = sample->is_scattered ? index_access(inquiry) : NULL;
    const bool leaps = sample->is_regular &&
                       (guint64)ABS(sample->step) >= LEAST_PREFETCHED_LINES * (guint64)inquiry->cache->line_bytes;
    const MissCounts *far = &inquiry->use->levels[level];
    if ((!index && !leaps) || 2 * far->misses < inquiry->use->levels[0].accesses || 2 * far->conflict > far->misses ||
        !counsel_matters(counsel, level, (double)misses))
        return;
    const guint64 iterations = sample->iterations->len * (leaps ? unrolling(sample) : 1);
    const guint64 cycles = ACCESS_CYCLES * sample->count / iterations,
                  ahead = (MEMORY_CYCLES + cycles - 1) / MAX(cycles, 1);
    const char *name = say_name(counsel, inquiry->use->variable);
    const char *finding =
        leaps ? say(counsel, "%s is fetched from beyond L%u in strides of %s, which hardware seldom foresees", name,
                    level + 1, say_bytes(counsel, (guint64)ABS(sample->step)))
              : say(counsel, "%s is fetched from beyond L%u in no regular order, while %s is read in order", name,
                    level + 1, say_name(counsel, index->variable));
    const char *remedy = say(
        counsel, "%sprefetch %" G_GUINT64_FORMAT " iterations ahead%s", leaps ? "" : "if that gives the places, ",
        ahead, leaps ? say(counsel, ", which is %s on", say_bytes(counsel, ahead * (guint64)ABS(sample->step))) : "");
    inquiry_suggest(inquiry, CURE_PREFETCH, 0, finding, remedy)->amount = ahead;
}
