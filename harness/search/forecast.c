#include "search/forecast.h"

#include "base/widest.h"

#include <math.h>

static const double LEAST_VARIANCE = 5e-5; /* well above what rounding loses */
static const double LEVEL_VARIANCE = 0.02;

/* Nothing is reassociated, so that vectors of any width give the same result. */
enum { LANES = 8, VECTORS = 4, WIDTH = LANES * VECTORS };
typedef float Floats __attribute__((vector_size(LANES * sizeof(float)), aligned(sizeof(float))));
typedef int Bits __attribute__((vector_size(sizeof(Floats))));
typedef Floats Row[VECTORS];

/* Macros, since a function cannot take such vectors on every target, and by bits, since compilers split comparisons of
 * vectors that are wider than the default target's. */
#define SQUARE(x) ((x) * (x))
#define MAGNITUDE(x) ((Floats)((Bits)(x) & 0x7FFFFFFF))
#define AT_LEAST_0(x) ((Floats)((Bits)(x) & ~((Bits)(x) >> 31)))
#define AT_MOST_1(x) (1 - AT_LEAST_0(1 - (x)))

#define EACH_VECTOR(v) _Pragma("GCC unroll 4") for (unsigned(v) = 0; (v) < VECTORS; (v)++)
#define LANE(row, place) ((row)[(place) % WIDTH / LANES][(place) % LANES])

/* So many points, one in each lane. A block takes observations in only when it is read, while it is in the cache. */
typedef struct {
    Row means, variances;
    Row *values; /* by trait */
    Row *solved; /* by observation: the covariances with it, solved against Cholesky's factor */
    int known;   /* how many observations it has taken in; -1 before the prior */
} Block;

/* Its row of Cholesky's factor is its own lane of `solved`. */
typedef struct {
    size_t place;
    float inverse_spread, surprise;
} Sighting;

struct Forecast {
    const Prior *prior;
    size_t block_count;
    Block *blocks;
    Row *rows, *gains;
    Sighting *sightings;
    int count, capacity;
};

Forecast *forecast_new(const Prior *prior, const size_t *points, size_t count, unsigned capacity)
{
    const unsigned traits = prior->traits->len;
    const size_t blocks = (count + WIDTH - 1) / WIDTH;
    Forecast *forecast = g_new(Forecast, 1);
    *forecast = (Forecast){.prior = prior,
                           .block_count = blocks,
                           .blocks = g_new(Block, blocks),
                           .rows = g_aligned_alloc(blocks * (traits + capacity) + 1, sizeof(Row), sizeof(Row)),
                           .gains = g_new(Row, blocks),
                           .sightings = g_new(Sighting, capacity),
                           .capacity = (int)capacity};
    for (size_t b = 0; b < blocks; b++) {
        Block *block = &forecast->blocks[b];
        block->values = forecast->rows + b * (traits + capacity);
        block->solved = block->values + traits;
        for (unsigned t = 0; t < traits; t++)
            for (size_t place = b * WIDTH; place < (b + 1) * WIDTH; place++)
                LANE(block->values[t], place) = trait_value(trait_at(prior->traits, t), points[MIN(place, count - 1)]);
    }
    forecast_forget(forecast);
    return forecast;
}

void forecast_free(Forecast *forecast)
{
    if (!forecast)
        return;
    g_free(forecast->blocks);
    g_aligned_free(forecast->rows);
    g_free(forecast->gains);
    g_free(forecast->sightings);
    g_free(forecast);
}

void forecast_forget(Forecast *forecast)
{
    forecast->count = 0;
    for (size_t b = 0; b < forecast->block_count; b++)
        forecast->blocks[b].known = -1;
}

WIDEST static void take_prior(const Prior *prior, Block *block)
{
    EACH_VECTOR(v)
    {
        block->means[v] = (Floats){0} + (float)prior->level;
        block->variances[v] = (Floats){0} + (float)(prior->amplitude + LEVEL_VARIANCE);
    }
    for (unsigned t = 0; t < prior->traits->len; t++) {
        const Belief *belief = &trait_at(prior->traits, t)->belief;
        EACH_VECTOR(v)
        {
            block->means[v] += (float)belief->slope * block->values[t][v];
            block->variances[v] += SQUARE((float)belief->slope_spread * (block->values[t][v] - 0.5F));
        }
    }
}

/* The kernel is the rational quadratic: near a Gaussian, with a longer tail and no exp. */
WIDEST static void take_sighting(const Forecast *forecast, Block *block, int number)
{
    const Prior *prior = forecast->prior;
    const Sighting sighting = forecast->sightings[number];
    const Block *home = &forecast->blocks[sighting.place / WIDTH];
    Row distances = {0};
    Row row = {0};
    for (unsigned t = 0; t < prior->traits->len; t++) {
        const float seen = LANE(home->values[t], sighting.place);
        const float weight = (float)prior->weights[t];
        const float slope = (float)SQUARE(trait_at(prior->traits, t)->belief.slope_spread) * (seen - 0.5F);
        EACH_VECTOR(v)
        {
            distances[v] += weight * AT_MOST_1(SQUARE(block->values[t][v] - seen));
            row[v] += slope * (block->values[t][v] - 0.5F);
        }
    }
    EACH_VECTOR(v)
    row[v] += (float)prior->amplitude / SQUARE(SQUARE(1 + distances[v] / 4)) + (float)LEVEL_VARIANCE;
    for (int earlier = 0; earlier < number; earlier++) {
        const float factor = LANE(home->solved[earlier], sighting.place);
        EACH_VECTOR(v)
        row[v] -= factor * block->solved[earlier][v];
    }
    EACH_VECTOR(v)
    {
        row[v] *= sighting.inverse_spread;
        block->solved[number][v] = row[v];
        block->means[v] += row[v] * sighting.surprise;
        block->variances[v] -= SQUARE(row[v]);
    }
}

static const Block *current_block(Forecast *forecast, size_t index)
{
    Block *block = &forecast->blocks[index];
    for (; block->known < forecast->count; block->known++)
        if (block->known < 0)
            take_prior(forecast->prior, block);
        else
            take_sighting(forecast, block, block->known);
    return block;
}

double forecast_observe(Forecast *forecast, size_t place, const Observation *observation)
{
    g_assert(forecast->count < forecast->capacity);
    const Block *block = current_block(forecast, place / WIDTH);
    const double noise = LEAST_VARIANCE + forecast->prior->noise / observation->runs + observation->doubt;
    const double spread = sqrt(fmax(LANE(block->variances, place), 0) + noise);
    const double surprise = (observation->speed - LANE(block->means, place)) / spread;
    forecast->sightings[forecast->count++] = (Sighting){place, (float)(1 / spread), (float)surprise};
    return -SQUARE(surprise) / 2 - log(spread);
}

/* The normal distribution's loss function, within 3% up to 4 standard deviations. Beyond, it only keeps the order. */
WIDEST static void expect_gains(const Block *block, float best, Row gains)
{
    EACH_VECTOR(v)
    {
        const Floats variances = AT_LEAST_0(block->variances[v]) + (float)LEAST_VARIANCE;
        /* Heron's square root, from a guess that halves the exponent. */
        Floats spreads = (Floats)(((Bits)variances >> 1) + 0x1FBD1DF5);
        spreads = (spreads + variances / spreads) / 2;
        const Floats lead = block->means[v] - best;
        const Floats distance = 20 * AT_MOST_1(MAGNITUDE(lead) / spreads / 20);
        const Floats root = 1 + distance * (0.0869F + distance * (0.00872F + distance * 0.00765F));
        gains[v] = AT_LEAST_0(lead) + spreads * 0.39894F / SQUARE(SQUARE(SQUARE(SQUARE(root))));
    }
}

const float *forecast_gains(Forecast *forecast, size_t first, float best)
{
    for (size_t b = first / WIDTH; b < forecast->block_count; b++)
        expect_gains(current_block(forecast, b), best, forecast->gains[b]);
    return (const float *)forecast->gains + first;
}
