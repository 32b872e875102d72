/* Every touch of a line but the first repeats one in an earlier iteration of some loop, which is said to carry it. The
 * misses that each loop carries are sampled separately, in windows of a few consecutive iterations, and an iteration is
 * only sketched unless it is small. So a rare event, such as loading a tile, gets as many samples as a common one.
 *
 * The base is the outermost loop whose iterations are not much larger than the cache. There every first touch counts,
 * carried or not. The few of those that hit thanks to a loop further out are then taken off again. */
#include "model/estimate.h"

#include "model/sketch.h"
#include "model/stages.h"

#include <math.h>

/* Budgets and costs are in a probe's units of work. */
static const double FIRST_BUDGET = 100000; /* for each level */
static const double TOTAL_BUDGET = 750000; /* what the first round leaves of this goes to the second */
static const double EXACT_BUDGET = 500000; /* a walk with no more references is run whole */
static const double WINDOW_OVERHEAD = 100; /* of finding one */
static const double RAGGED_OVERHEAD = 400; /* instead, where its references must be counted by sampling */
static const double SMALLEST_WINDOW = 256; /* so that emptying the cache does not dominate */

/* A second round stops short of its budget if that brings the deviation of the miss rate down to this. */
static const double TOLERANCE = 3e-4;

/* Sums over the windows of one level, each times its weight. */
typedef struct {
    double misses, references;
    double misses_squared, products, references_squared;
} Tally;

typedef struct {
    double rate, variance, work;
} Estimate;

typedef struct {
    Probe *probe;
    const Walk *walk;
    Stages stages;
    long picks[MAX_LEVELS], circles[MAX_LEVELS]; /* so far */
    unsigned target;                             /* the level being sampled */
    long window;
    Tally tally;
} Sampler;

/* Iterations of one span that are alike in shape. */
typedef struct {
    long begin, count;
} Stratum;

/* Runs iterations from an empty cache, after those before them that they may depend on. */
static void run_window(const Sampler *sampler, const Span *span, long begin, long end)
{
    Probe *probe = sampler->probe;
    const Walk *walk = sampler->walk;
    const bool is_bottom = span->level == sampler->stages.bottom;
    probe_reset(probe);
    for (long at = MAX(begin - sampler->stages.levels[span->level].history, 0); at < begin; at++) {
        const Span iteration = span_part(walk, span, at, at + 1);
        (is_bottom ? probe_run : sketch_last_touches)(probe, walk, &iteration);
    }
    probe->counts = (ProbeCounts){0};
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
    if (end > 1 || level == sampler->stages.base || level == sampler->stages.bottom) {
        run_window(sampler, span, begin, end);
        const uint64_t counted_elsewhere = level < sampler->stages.base ? counts->references : counts->fresh;
        misses = weight * ((double)counts->misses - (level == sampler->stages.base ? 0 : (double)counted_elsewhere));
    }
    const Span window = span_part(sampler->walk, span, begin, end);
    sampler->probe->work += (uint64_t)(span->is_solid ? WINDOW_OVERHEAD : RAGGED_OVERHEAD);
    const double references = weight * (level == sampler->stages.bottom ? (double)counts->references
                                                                        : sketch_references(sampler->walk, &window));
    Tally *tally = &sampler->tally;
    tally->misses += misses;
    tally->references += references;
    tally->misses_squared += misses * misses;
    tally->products += misses * references;
    tally->references_squared += references * references;
}

/* Evenly spread picks from a stratum, whose end joins its start. The period divides it, and successive picks of a level
 * take the places within a period in turn. */
typedef struct {
    long length, period, phase;
    double first, gap;
} Circle;

/* Each level's circles start at multiples of another irrational number, so that the levels do not keep in step. */
static Circle circle_of(Sampler *sampler, unsigned level, long length, long picks, long period)
{
    static const unsigned primes[] = {5, 2, 3, 7, 11, 13, 17, 19};
    const double turn = sqrt(primes[level % G_N_ELEMENTS(primes)]) / 2;
    const double luck = fmod(0.5 + (double)sampler->circles[level]++ * turn, 1), gap = (double)length / (double)picks;
    const long phase = sampler->picks[level];
    sampler->picks[level] += picks;
    return (Circle){length, period, phase, luck * gap, gap};
}

static long circle_place(const Circle *circle, long pick)
{
    const long place = MIN((long)(circle->first + (double)pick * circle->gap), circle->length - 1);
    return place - place % circle->period + (circle->phase + pick) % circle->period;
}

static void sample_windows(Sampler *sampler, const Span *span, Stratum stratum, double budget, double weight)
{
    const Stage *stage = &sampler->stages.levels[span->level];
    const long window = sampler->window;
    const long picks = MAX(lround(budget / (stage->cost * (double)(window + stage->history) + WINDOW_OVERHEAD)), 1);
    if (picks * (window + stage->history) >= stratum.count) {
        measure(sampler, span, stratum.begin, stratum.begin + stratum.count, weight);
        return;
    }
    const Circle circle = circle_of(sampler, span->level, stratum.count, picks, 1);
    weight *= (double)stratum.count / (double)(picks * window);
    for (long pick = 0; pick < picks; pick++) {
        const long at = circle_place(&circle, pick), length = MIN(window, circle.length - at);
        measure(sampler, span, stratum.begin + at, stratum.begin + at + length, weight);
        if (length < window)
            measure(sampler, span, stratum.begin, stratum.begin + window - length, weight);
    }
}

static void sample_span(Sampler *sampler, const Span *span, double budget, double weight);

/* The levels down to the target share the choice of windows equally. */
static void sample_iterations(Sampler *sampler, const Span *span, Stratum stratum, double budget, double weight)
{
    const Stage *target = &sampler->stages.levels[sampler->target];
    const double windows =
        budget / (target->cost * (double)MIN(sampler->window + target->history, target->trips) + WINDOW_OVERHEAD);
    const long period = sampler->walk->periods[span->level];
    long picks = MAX(lround(pow(windows, 1.0 / (sampler->target - span->level))), 1);
    if (picks < period && windows >= (double)period)
        picks = period;
    picks = picks >= stratum.count ? stratum.count : picks > period ? picks - picks % period : picks;
    const bool is_periodic = picks < stratum.count && stratum.count % period == 0;
    const Circle circle = circle_of(sampler, span->level, stratum.count, picks, is_periodic ? period : 1);
    for (long pick = 0; pick < picks; pick++) {
        Span inner;
        if (span_enter(sampler->walk, span, stratum.begin + circle_place(&circle, pick), &inner))
            sample_span(sampler, &inner, budget / (double)picks, weight * (double)stratum.count / (double)picks);
    }
}

static void sample_span(Sampler *sampler, const Span *span, double budget, double weight)
{
    const bool is_target = span->level == sampler->target;
    const long whole = span_whole_trips(sampler->walk, span), trips = span_trips(sampler->walk, span);
    /* The base leaves whole periods after its head, so that each of its windows holds the same share of new lines. */
    const long spare =
        span->level == sampler->stages.base ? MAX(whole - 1, 0) % sampler->walk->periods[span->level] : 0;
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
    const Stage *stage = &sampler->stages.levels[level];
    sampler->target = level;
    sampler->window = sampler->walk->periods[level];
    while (sampler->window > 1 && level != sampler->stages.base && (double)sampler->window * stage->cost > budget / 2)
        sampler->window /= 2;
    while ((double)sampler->window * stage->cost < SMALLEST_WINDOW)
        sampler->window *= 2;
    sampler->tally = (Tally){0};
    const uint64_t work_before = sampler->probe->work;
    sample_span(sampler, root, budget, 1);
    const Tally *tally = &sampler->tally;
    if (tally->references == 0)
        return (Estimate){0};
    const double rate = tally->misses / tally->references;
    const double squares = tally->misses_squared - 2 * rate * tally->products + rate * rate * tally->references_squared;
    return (Estimate){rate, fmax(squares, 0) / (tally->references * tally->references),
                      (double)(sampler->probe->work - work_before)};
}

/* A first round shows which levels vary, and those share a second one in proportion to their deviations. */
static double sample_levels(Sampler *sampler, const Span *root)
{
    Estimate first[MAX_LEVELS] = {0};
    double deviations = 0, rate = 0;
    for (unsigned level = 0; level <= sampler->stages.bottom; level++) {
        if (level >= sampler->stages.base)
            first[level] = sample_level(sampler, root, level, FIRST_BUDGET);
        else if (!sampler->stages.levels[level].is_oversized)
            rate += sample_level(sampler, root, level, FIRST_BUDGET / 4).rate;
        deviations += sqrt(first[level].variance);
    }
    const double total =
        fmin(FIRST_BUDGET * pow(deviations / TOLERANCE, 2), TOTAL_BUDGET - (double)sampler->probe->work);
    for (unsigned level = sampler->stages.base; level <= sampler->stages.bottom; level++) {
        const double work = deviations > 0 ? total * sqrt(first[level].variance) / deviations : 0;
        const double share = work > first[level].work ? work / (work + first[level].work) : 0;
        const double overrun = fmax(first[level].work / FIRST_BUDGET, 1);
        rate += (1 - share) * first[level].rate;
        if (share > 0)
            rate += share * sample_level(sampler, root, level, work / overrun).rate;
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
    probe->work = 0;
    Sampler sampler = {.probe = probe, .walk = walk, .stages = stages_plan(probe, walk, &root)};
    return fmin(fmax(sample_levels(&sampler, &root), 0), 1);
}
