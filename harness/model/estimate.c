/* Every touch of a line but the first repeats one in an earlier iteration of some loop, which is said to carry it. The
 * misses that each loop carries are sampled separately, in windows of a few consecutive iterations, and an iteration is
 * only sketched unless it is small. So a rare event, such as loading a tile, gets as many samples as a common one.
 *
 * The base is the outermost loop whose iterations are not much larger than the cache. There every first touch counts,
 * carried or not. The few of those that hit thanks to a loop further out are then taken off again. */
#include "model/estimate.h"

#include "model/sketch.h"

#include <math.h>

/* Costs are in touches of a line. */
enum {
    FIRST_BUDGET = 80000,   /* for each level */
    SECOND_BUDGET = 600000, /* for all */
    EXACT_BUDGET = 500000,  /* a walk with no more references is run whole */
    SMALL_ITERATION = 256,  /* references */
    SKETCH_OVERHEAD = 100,  /* of an iteration */
    SMALLEST_WINDOW = 256,  /* so that emptying the cache does not dominate */
    BASE_CACHES = 4,        /* an iteration of the base has at most this many times the cache's lines */
    LARGEST_SKETCH = 40000, /* nothing is taken to survive more lines than this */
    LONGEST_HISTORY = 16,
};

/* A second round stops short of its budget if that brings the deviation of the miss rate down to this. */
static const double tolerance = 3e-4;

typedef struct {
    double cost;  /* of one iteration */
    long period;  /* in iterations, after which short strides are back at the same place in a line */
    long history; /* how many iterations back a line may have been used last */
    long picks;   /* so far */
    long calls;
} Stage;

/* Sums over the windows of one level, each times its weight. */
typedef struct {
    double misses, references;
    double misses_squared, products, references_squared;
} Tally;

typedef struct {
    double rate, variance;
} Estimate;

typedef struct {
    Probe *probe;
    const Walk *walk;
    Stage stages[MAX_LEVELS];
    unsigned base, bottom; /* the bottom's iterations are run in full */
    unsigned target;       /* the level being sampled */
    long window;
    Tally tally;
} Sampler;

/* Iterations of one span that are alike in shape. */
typedef struct {
    long begin, count;
} Stratum;

static Stage stage_of(const Walk *walk, const Level *level)
{
    const AddressMap *map = walk->map;
    const long line_bytes = 1L << map->line_shift;
    const long extent = map->bounds.high[level->loop] - map->bounds.low[level->loop];
    Stage stage = {.period = 1, .history = 1};
    for (const Reference *reference = map->references; reference < map->references + map->count; reference++) {
        const long stride = ABS(reference->strides[level->loop]), step = stride * level->step;
        if (stride == 0)
            continue;
        if (stride < line_bytes)
            stage.period = MAX(stage.period, line_bytes / (step & -step));
        for (const Reference *other = map->references; other < reference; other++) {
            const long apart = (ABS(other->origin - reference->origin) + stride / 2) / stride;
            if (other->group == reference->group && apart < extent / 2)
                stage.history = CLAMP((apart + level->step - 1) / level->step, stage.history, LONGEST_HISTORY);
        }
    }
    return stage;
}

static void plan_stages(Sampler *sampler)
{
    const Walk *walk = sampler->walk;
    const double cache_lines = (double)sampler->probe->cache.set_count * sampler->probe->cache.ways;
    Box box = walk->map->bounds;
    sampler->base = walk->count;
    for (unsigned l = 0;; l++) {
        const Level *level = &walk->levels[l];
        box.high[level->loop] = MIN(box.high[level->loop], box.low[level->loop] + level->step);
        const double references = box_volume(&box, walk->map->counters) * walk->map->count;
        const double lines = sketch_lines(walk->map, &box);
        const bool is_bottom = references <= SMALL_ITERATION || l + 1 == walk->count;
        sampler->stages[l] = stage_of(walk, level);
        sampler->stages[l].cost = is_bottom ? references : 2 * lines + SKETCH_OVERHEAD;
        if (is_bottom || lines <= MIN(BASE_CACHES * cache_lines, LARGEST_SKETCH))
            sampler->base = MIN(sampler->base, l);
        if (is_bottom) {
            sampler->bottom = l;
            return;
        }
    }
}

/* Runs iterations from an empty cache, after those before them that they may depend on. */
static void run_window(const Sampler *sampler, const Span *span, long begin, long end)
{
    Probe *probe = sampler->probe;
    const Walk *walk = sampler->walk;
    const bool is_bottom = span->level == sampler->bottom;
    probe_reset(probe);
    if (begin > 0) {
        const Span before = span_part(walk, span, MAX(begin - sampler->stages[span->level].history, 0), begin);
        (is_bottom ? probe_run : sketch_last_touches)(probe, walk, &before);
        probe->counts = (ProbeCounts){0};
    }
    if (is_bottom) {
        const Span window = span_part(walk, span, begin, end);
        probe_run(probe, walk, &window);
        return;
    }
    for (long at = begin; at < end; at++) {
        const Span iteration = span_part(walk, span, at, at + 1);
        sketch_first_touches(probe, walk, &iteration);
        if (at + 1 < end)
            sketch_last_touches(probe, walk, &iteration);
    }
}

static void measure(Sampler *sampler, const Span *span, long begin, long end, double weight)
{
    const ProbeCounts *counts = &sampler->probe->counts;
    const unsigned level = span->level;
    double misses = 0;
    /* A loop carries nothing into its first iteration. */
    if (end > 1 || level == sampler->base || level == sampler->bottom) {
        run_window(sampler, span, begin, end);
        const uint64_t counted_elsewhere = level < sampler->base ? counts->references : counts->fresh;
        misses = weight * ((double)counts->misses - (level == sampler->base ? 0 : (double)counted_elsewhere));
    }
    const Span window = span_part(sampler->walk, span, begin, end);
    const double references =
        weight * (level == sampler->bottom ? (double)counts->references : sketch_references(sampler->walk, &window));
    Tally *tally = &sampler->tally;
    tally->misses += misses;
    tally->references += references;
    tally->misses_squared += misses * misses;
    tally->products += misses * references;
    tally->references_squared += references * references;
}

/* Evenly spaced places on a circle of iterations. The gap is odd and the circle a multiple of the period, so that
 * successive picks of a level take the places within a line in turn. */
typedef struct {
    long begin, length, first, gap;
} Circle;

static Circle circle_of(Sampler *sampler, unsigned level, Stratum stratum, long picks, bool is_balanced)
{
    static const unsigned primes[] = {5, 2, 3, 7, 11, 13, 17, 19};
    Stage *stage = &sampler->stages[level];
    const long period = is_balanced && stratum.count >= stage->period ? stage->period : 1;
    const double luck = fmod(0.5 + (double)stage->calls++ * sqrt(primes[level % G_N_ELEMENTS(primes)]) / 2, 1);
    const long spare = stratum.count % period, length = stratum.count - spare;
    const long shift = (long)(fmod(luck * 7, 1) * (double)(spare + 1));
    const long gap = period > 1 ? (length / picks) | 1 : length / picks;
    const long turns = length / period;
    const long first = (long)(luck * (double)turns) * period + (stage->picks * gap + period - shift) % period;
    stage->picks += picks;
    return (Circle){stratum.begin + shift, length, first, gap};
}

static long circle_place(const Circle *circle, long pick)
{
    return (circle->first + pick * circle->gap) % circle->length;
}

static void sample_windows(Sampler *sampler, const Span *span, Stratum stratum, double budget, double weight)
{
    const Stage *stage = &sampler->stages[span->level];
    const long window = sampler->window;
    const long picks = MAX(lround(budget / stage->cost / (double)(window + stage->history)), 1);
    if (picks * (window + stage->history) >= stratum.count) {
        measure(sampler, span, stratum.begin, stratum.begin + stratum.count, weight);
        return;
    }
    const Circle circle = circle_of(sampler, span->level, stratum, picks, false);
    weight *= (double)stratum.count / (double)(picks * window);
    for (long pick = 0; pick < picks; pick++) {
        const long at = circle_place(&circle, pick), length = MIN(window, circle.length - at);
        measure(sampler, span, circle.begin + at, circle.begin + at + length, weight);
        if (length < window)
            measure(sampler, span, circle.begin, circle.begin + window - length, weight);
    }
}

static void sample_span(Sampler *sampler, const Span *span, double budget, double weight);

/* The levels down to the target share the choice of windows equally. */
static void sample_iterations(Sampler *sampler, const Span *span, Stratum stratum, double budget, double weight)
{
    const Stage *target = &sampler->stages[sampler->target];
    const double windows = budget / target->cost / (double)(sampler->window + target->history);
    const long period = sampler->stages[span->level].period;
    long picks = MAX(lround(pow(windows, 1.0 / (sampler->target - span->level))), 1);
    if (picks < period && windows >= (double)period)
        picks = period;
    picks = picks >= stratum.count ? stratum.count : picks > period ? picks - picks % period : picks;
    const Circle circle = circle_of(sampler, span->level, stratum, picks, picks < stratum.count / 2);
    for (long pick = 0; pick < picks; pick++) {
        Span inner;
        if (span_enter(sampler->walk, span, circle.begin + circle_place(&circle, pick), &inner))
            sample_span(sampler, &inner, budget / (double)picks, weight * (double)stratum.count / (double)picks);
    }
}

static void sample_span(Sampler *sampler, const Span *span, double budget, double weight)
{
    const bool is_target = span->level == sampler->target;
    const long whole = span_whole_trips(sampler->walk, span), trips = span_trips(sampler->walk, span);
    /* The base leaves whole periods after its head, so that each of its windows holds the same share of new lines. */
    const long spare = span->level == sampler->base ? MAX(whole - 1, 0) % sampler->stages[span->level].period : 0;
    const long head = is_target ? 1 + spare : 0;
    const long edges[] = {0, head, MAX(whole, head), trips};
    for (unsigned s = 0; s + 1 < G_N_ELEMENTS(edges); s++) {
        const Stratum stratum = {edges[s], edges[s + 1] - edges[s]};
        if (stratum.count == 0)
            continue;
        const Span part = span_part(sampler->walk, span, edges[s], edges[s + 1]);
        const double share = span_volume(sampler->walk, &part) / span_volume(sampler->walk, span);
        (is_target ? sample_windows : sample_iterations)(sampler, span, stratum, budget * share, weight);
    }
}

/* The variance is what independent windows would have. Evenly spread ones do better, so it only serves to compare. */
static Estimate sample_level(Sampler *sampler, const Span *root, unsigned level, double budget)
{
    const Stage *stage = &sampler->stages[level];
    sampler->target = level;
    sampler->window = stage->period;
    while (sampler->window > 1 && level != sampler->base && (double)sampler->window * stage->cost > budget / 2)
        sampler->window /= 2;
    while ((double)sampler->window * stage->cost < SMALLEST_WINDOW)
        sampler->window *= 2;
    sampler->tally = (Tally){0};
    sample_span(sampler, root, budget, 1);
    const Tally *tally = &sampler->tally;
    if (tally->references == 0)
        return (Estimate){0};
    const double rate = tally->misses / tally->references;
    const double squares = tally->misses_squared - 2 * rate * tally->products + rate * rate * tally->references_squared;
    return (Estimate){rate, fmax(squares, 0) / (tally->references * tally->references)};
}

/* A first round shows which levels vary, and those share a second one in proportion to their deviations. */
static double sample_levels(Sampler *sampler, const Span *root)
{
    Estimate first[MAX_LEVELS] = {0};
    double deviations = 0, rate = 0;
    for (unsigned level = 0; level <= sampler->bottom; level++) {
        if (level >= sampler->base)
            first[level] = sample_level(sampler, root, level, FIRST_BUDGET);
        else if (sampler->stages[level].cost <= 2 * LARGEST_SKETCH)
            rate += sample_level(sampler, root, level, FIRST_BUDGET / 4.0).rate;
        deviations += sqrt(first[level].variance);
    }
    const double total = fmin(FIRST_BUDGET * pow(deviations / tolerance, 2), SECOND_BUDGET);
    for (unsigned level = sampler->base; level <= sampler->bottom; level++) {
        const double budget = deviations > 0 ? total * sqrt(first[level].variance) / deviations : 0;
        const double share = budget > FIRST_BUDGET ? budget / (budget + FIRST_BUDGET) : 0;
        rate += (1 - share) * first[level].rate;
        if (share > 0)
            rate += share * sample_level(sampler, root, level, budget).rate;
    }
    return rate;
}

double estimate_miss_rate(Probe *probe, const Walk *walk)
{
    Span root;
    if (!span_root(walk, &root))
        return 0;
    if (span_volume(walk, &root) * walk->map->count <= EXACT_BUDGET) {
        probe_reset(probe);
        probe_run(probe, walk, &root);
        return (double)probe->counts.misses / (double)MAX(probe->counts.references, 1);
    }
    Sampler sampler = {.probe = probe, .walk = walk};
    plan_stages(&sampler);
    return fmin(fmax(sample_levels(&sampler, &root), 0), 1);
}
