/* A Gaussian process's view of a fixed list of points: the speed that it expects of each, as a share of the best so
 * far, given the speeds of some. A further observation costs one pass over the list, with no new factorisation. */
#pragma once

#include "search/traits.h"

typedef struct {
    const GArray *traits;
    double *weights;  /* of the distance in each trait */
    double amplitude; /* the variance of what the traits' slopes leave unexplained */
    double noise;     /* the variance of one run */
    double level;     /* the speed expected of a point, less the believed slopes */
} Prior;

typedef struct {
    size_t point;
    double speed;
    unsigned runs; /* more of them leave less noise */
    double doubt;  /* the variance of a speed that is a guess */
} Observation;

typedef struct Forecast Forecast;

/* Room for `capacity` observations. It is quickest if the first points are observed first, in their order. The prior
 * must outlive it, and is not to change without a forecast_forget. */
Forecast *forecast_new(const Prior *prior, const size_t *points, size_t count, unsigned capacity);
void forecast_free(Forecast *forecast);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Forecast, forecast_free)

void forecast_forget(Forecast *forecast);

/* Takes in the speed of the point at a place in the list. Returns the logarithm of how likely that
 * speed was, less a constant. */
double forecast_observe(Forecast *forecast, size_t place, const Observation *observation);

/* By how much each point from the place `first` on is expected to beat the speed `best`. Above 0, and kept until the
 * next call. */
const float *forecast_gains(Forecast *forecast, size_t first, float best);
