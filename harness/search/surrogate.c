#include "search/surrogate.h"

#include <math.h>

/* The medians of the priors, which are log-normal, and the standard deviations of their logarithms. */
static const double WEIGHT_SCALE = 1;
static const double WEIGHT_SPREAD = 1.2;
static const double AMPLITUDE = 0.12;
static const double AMPLITUDE_SPREAD = 1;
static const double NOISE = 0.0004;
static const double NOISE_SPREAD = 1.5;

static const double STRIDE = 1.8;          /* of the chain, in standard deviations of a prior */
static const double MOST_STEPS = 48;       /* in one draw */
static const double FULL_SWEEP_COUNT = 48; /* with more observations, fits cost more and the weights move less */

typedef struct {
    double *value;
    double median, spread;
} Unknown;

/* Each trait's weight, then the amplitude and the noise. */
static Unknown unknown_at(Surrogate *surrogate, unsigned index)
{
    Prior *prior = &surrogate->prior;
    if (index < prior->traits->len)
        return (Unknown){&prior->weights[index],
                         surrogate->weight_scale * trait_at(prior->traits, index)->belief.weight, WEIGHT_SPREAD};
    return index == prior->traits->len ? (Unknown){&prior->amplitude, AMPLITUDE, AMPLITUDE_SPREAD}
                                       : (Unknown){&prior->noise, NOISE, NOISE_SPREAD};
}

static unsigned unknown_count(const Surrogate *surrogate)
{
    return surrogate->prior.traits->len + 2;
}

Surrogate surrogate_new(const GArray *traits, GRand *random)
{
    /* The more traits there are, the less each is likely to matter. */
    double total = 0;
    for (unsigned t = 0; t < traits->len; t++)
        total += trait_at(traits, t)->belief.weight;
    Surrogate surrogate = {{traits, .weights = g_new(double, traits->len)},
                           random,
                           .weight_scale = total > 0 ? WEIGHT_SCALE / sqrt(total) : 0};
    for (unsigned index = 0; index < unknown_count(&surrogate); index++)
        *unknown_at(&surrogate, index).value = unknown_at(&surrogate, index).median;
    return surrogate;
}

void surrogate_clear(Surrogate *surrogate)
{
    g_free(surrogate->prior.weights);
}

static double mean_residual(const GArray *traits, const Observation *observations, unsigned count)
{
    double mean = 0;
    for (unsigned i = 0; i < count; i++) {
        double residual = observations[i].speed;
        for (unsigned t = 0; t < traits->len; t++)
            residual -= trait_at(traits, t)->belief.slope * trait_value(trait_at(traits, t), observations[i].point);
        mean += residual / count;
    }
    return mean;
}

static double log_likelihood(Forecast *forecast, const Observation *observations, unsigned count)
{
    forecast_forget(forecast);
    double sum = 0;
    for (unsigned i = 0; i < count; i++)
        sum += forecast_observe(forecast, i, &observations[i]);
    return sum;
}

/* Metropolis's steps, one unknown at a time. */
void surrogate_draw(Surrogate *surrogate, const Observation *observations, unsigned count)
{
    surrogate->prior.level = mean_residual(surrogate->prior.traits, observations, count);
    g_autofree size_t *points = g_new(size_t, count);
    for (unsigned i = 0; i < count; i++)
        points[i] = observations[i].point;
    g_autoptr(Forecast) forecast = forecast_new(&surrogate->prior, points, count, count);
    double likelihood = log_likelihood(forecast, observations, count);
    const double share = fmin(1, pow(FULL_SWEEP_COUNT / MAX(count, 1), 2));
    for (unsigned step = 0; step < ceil(share * fmin(unknown_count(surrogate), MOST_STEPS)); step++) {
        const Unknown unknown = unknown_at(surrogate, surrogate->turn++ % unknown_count(surrogate));
        const double old = *unknown.value;
        if (old == 0)
            continue;
        const double from = log(old / unknown.median) / unknown.spread;
        const double to = from + g_rand_double_range(surrogate->random, -STRIDE, STRIDE);
        *unknown.value = unknown.median * exp(to * unknown.spread);
        const double proposed = log_likelihood(forecast, observations, count);
        if (log(g_rand_double(surrogate->random)) < proposed - likelihood + (from * from - to * to) / 2)
            likelihood = proposed;
        else
            *unknown.value = old;
    }
}
