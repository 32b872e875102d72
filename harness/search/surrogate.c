#include "search/surrogate.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_linalg.h>
#include <math.h>

/* The medians of the priors, which are log-normal, and the standard deviations of their logarithms. */
static const double WEIGHT_SCALE = 1;
static const double WEIGHT_SPREAD = 1.2;
static const double AMPLITUDE = 0.12;
static const double AMPLITUDE_SPREAD = 1;
static const double NOISE = 0.0004;
static const double NOISE_SPREAD = 1.5;

static const double LEAST_NOISE = 1e-5; /* keeps the covariances positive definite */
static const double LEVEL_VARIANCE = 0.02;
static const double STRIDE = 1.8;          /* of the chain, in standard deviations of a prior */
static const double FULL_SWEEP_COUNT = 24; /* with more observations, fits cost more and the weights move less */

enum { MAX = SURROGATE_MAX_OBSERVATIONS };

typedef struct {
    double value, median, spread;
} Weight;

typedef struct {
    double factor[MAX][MAX]; /* Cholesky's, of the observations' covariances */
    double whitened[MAX];    /* the residuals, solved against it */
    double log_likelihood;
} Fit;

struct Surrogate {
    const Trait *traits;
    unsigned trait_count;
    GRand *random;
    Weight *weights; /* one for each trait, then these two */
    Weight *amplitude, *noise;
    unsigned turn;

    unsigned count;
    unsigned runs[MAX];
    float (*seen)[MAX]; /* each trait's values at the observations */
    double level;
    double residuals[MAX]; /* the speeds, less the level and the believed slopes */
    double distances[MAX][MAX], slope_covariances[MAX][MAX];
    Fit fits[2], *fit; /* the other is for proposals */
};

Surrogate *surrogate_new(const GArray *traits, GRand *random)
{
    Surrogate *surrogate = g_new0(Surrogate, 1);
    surrogate->traits = (const Trait *)(void *)traits->data;
    surrogate->trait_count = traits->len;
    surrogate->random = random;
    surrogate->weights = g_new(Weight, traits->len + 2);
    /* The more traits there are, the less each is likely to matter. */
    double total = 0;
    for (unsigned t = 0; t < traits->len; t++)
        total += surrogate->traits[t].belief.weight;
    for (unsigned t = 0; t < traits->len; t++) {
        const double median = total > 0 ? WEIGHT_SCALE * surrogate->traits[t].belief.weight / sqrt(total) : 0;
        surrogate->weights[t] = (Weight){median, median, WEIGHT_SPREAD};
    }
    surrogate->amplitude = &surrogate->weights[traits->len];
    *surrogate->amplitude = (Weight){AMPLITUDE, AMPLITUDE, AMPLITUDE_SPREAD};
    surrogate->noise = surrogate->amplitude + 1;
    *surrogate->noise = (Weight){NOISE, NOISE, NOISE_SPREAD};
    surrogate->seen = g_malloc_n(traits->len, sizeof *surrogate->seen);
    surrogate->fit = surrogate->fits;
    return surrogate;
}

void surrogate_free(Surrogate *surrogate)
{
    if (!surrogate)
        return;
    g_free(surrogate->weights);
    g_free(surrogate->seen);
    g_free(surrogate);
}

/* The rational quadratic kernel, for numbers or vectors: near a Gaussian, with a longer tail and no exp. */
#define SQUARE(x) ((x) * (x))
#define CORRELATION(distance) (1 / SQUARE(SQUARE(1 + (distance) / 4)))

static void add_distances(Surrogate *surrogate, unsigned trait, double weight)
{
    const float *seen = surrogate->seen[trait];
    for (unsigned i = 0; i < surrogate->count; i++)
        for (unsigned j = 0; j < i; j++)
            surrogate->distances[i][j] += weight * MIN(SQUARE(seen[i] - seen[j]), 1);
}

static void refit(const Surrogate *surrogate, Fit *fit)
{
    const unsigned count = surrogate->count;
    fit->log_likelihood = 0;
    if (count == 0)
        return;
    for (unsigned i = 0; i < count; i++) {
        for (unsigned j = 0; j <= i; j++)
            fit->factor[i][j] = surrogate->amplitude->value * CORRELATION(surrogate->distances[i][j]) +
                                surrogate->slope_covariances[i][j];
        fit->factor[i][i] += LEAST_NOISE + surrogate->noise->value / surrogate->runs[i];
        fit->whitened[i] = surrogate->residuals[i];
    }
    gsl_matrix_view factor = gsl_matrix_view_array_with_tda(fit->factor[0], count, count, MAX);
    gsl_vector_view whitened = gsl_vector_view_array(fit->whitened, count);
    gsl_linalg_cholesky_decomp1(&factor.matrix);
    gsl_blas_dtrsv(CblasLower, CblasNoTrans, CblasNonUnit, &factor.matrix, &whitened.vector);
    double determinant = 1;
    for (unsigned i = 0; i < count; i++) {
        fit->log_likelihood -= SQUARE(fit->whitened[i]) / 2;
        determinant *= fit->factor[i][i];
    }
    fit->log_likelihood -= log(determinant);
}

void surrogate_observe(Surrogate *surrogate, const Observation *observations, unsigned count)
{
    g_assert(count <= MAX);
    surrogate->count = count;
    surrogate->level = 0;
    for (unsigned i = 0; i < count; i++) {
        surrogate->runs[i] = observations[i].runs;
        surrogate->residuals[i] = observations[i].speed;
        for (unsigned j = 0; j <= i; j++) {
            surrogate->distances[i][j] = 0;
            surrogate->slope_covariances[i][j] = LEVEL_VARIANCE;
        }
        for (unsigned t = 0; t < surrogate->trait_count; t++) {
            const Belief *belief = &surrogate->traits[t].belief;
            float *seen = surrogate->seen[t];
            seen[i] = surrogate->traits[t].values[observations[i].point];
            surrogate->residuals[i] -= belief->slope * seen[i];
            for (unsigned j = 0; j <= i && belief->slope_spread > 0; j++)
                surrogate->slope_covariances[i][j] += SQUARE(belief->slope_spread) * (seen[i] - 0.5) * (seen[j] - 0.5);
        }
        surrogate->level += surrogate->residuals[i] / count;
    }
    for (unsigned i = 0; i < count; i++)
        surrogate->residuals[i] -= surrogate->level;
    for (unsigned t = 0; t < surrogate->trait_count; t++)
        add_distances(surrogate, t, surrogate->weights[t].value);
    refit(surrogate, surrogate->fit);
}

static void set_weight(Surrogate *surrogate, unsigned index, double value)
{
    if (index < surrogate->trait_count)
        add_distances(surrogate, index, value - surrogate->weights[index].value);
    surrogate->weights[index].value = value;
}

/* One step of Metropolis's. */
static void propose_weight(Surrogate *surrogate, unsigned index)
{
    const Weight old = surrogate->weights[index];
    if (old.median == 0)
        return;
    const double from = log(old.value / old.median) / old.spread;
    const double to = from + g_rand_double_range(surrogate->random, -STRIDE, STRIDE);
    set_weight(surrogate, index, old.median * exp(to * old.spread));
    Fit *proposed = surrogate->fits + (surrogate->fit == surrogate->fits);
    refit(surrogate, proposed);
    const double log_odds = proposed->log_likelihood - surrogate->fit->log_likelihood + (from * from - to * to) / 2;
    if (log(g_rand_double(surrogate->random)) < log_odds)
        surrogate->fit = proposed;
    else
        set_weight(surrogate, index, old.value);
}

void surrogate_draw(Surrogate *surrogate)
{
    const unsigned weights = surrogate->trait_count + 2;
    const double share = SQUARE(FULL_SWEEP_COUNT / fmax(surrogate->count, FULL_SWEEP_COUNT));
    for (unsigned step = 0; step < ceil(share * weights); step++)
        propose_weight(surrogate, surrogate->turn++ % weights);
}

/* Points are predicted a block at a time, one in each lane. AVX2 without fused operations rounds as SSE does. */
enum { LANES = 8, VECTORS = 4, BLOCK = LANES * VECTORS };
typedef float Floats __attribute__((vector_size(LANES * sizeof(float)), aligned(sizeof(float))));
typedef int Mask __attribute__((vector_size(sizeof(Floats))));
typedef Floats Block[VECTORS];

#define EACH_VECTOR(v) _Pragma("GCC unroll 4") for (unsigned v = 0; (v) < VECTORS; (v)++)
#ifdef __x86_64__
#define WIDEST __attribute__((target_clones("avx2", "default")))
#else
#define WIDEST
#endif

WIDEST static void covary(const Surrogate *surrogate, Block *values, unsigned observation, Block covariances)
{
    const Mask one = (Mask)((Floats){0} + 1);
    Block distance = {0};
    Block slopes = {0};
    for (unsigned t = 0; t < surrogate->trait_count; t++) {
        const float seen = surrogate->seen[t][observation];
        const float weight = (float)surrogate->weights[t].value;
        const float slope = (float)SQUARE(surrogate->traits[t].belief.slope_spread) * (seen - 0.5F);
        EACH_VECTOR(v)
        {
            const Mask square = (Mask)SQUARE(values[t][v] - seen);
            /* The square's bits less those of 1 are negative below 1; compilers split comparisons of wide vectors. */
            const Mask excess = square - one;
            distance[v] += weight * (Floats)(one + (excess & excess >> 31));
            slopes[v] += slope * (values[t][v] - 0.5F);
        }
    }
    EACH_VECTOR(v)
    covariances[v] = (float)surrogate->amplitude->value * CORRELATION(distance[v]) + slopes[v] + (float)LEVEL_VARIANCE;
}

/* Turns the prior's means and variances into the posterior's. */
WIDEST static void condition(const Surrogate *surrogate, Block *values, Block means, Block variances)
{
    const Fit *fit = surrogate->fit;
    Block solved[MAX];
    for (unsigned i = 0; i < surrogate->count; i++) {
        covary(surrogate, values, i, solved[i]);
        Block row;
        EACH_VECTOR(v)
        row[v] = solved[i][v];
        for (unsigned j = 0; j < i; j++)
            EACH_VECTOR(v)
        row[v] -= (float)fit->factor[i][j] * solved[j][v];
        EACH_VECTOR(v)
        {
            solved[i][v] = row[v] * (float)(1 / fit->factor[i][i]);
            means[v] += solved[i][v] * (float)fit->whitened[i];
            variances[v] -= SQUARE(solved[i][v]);
        }
    }
}

static void predict_block(const Surrogate *surrogate, Block *values, Prediction *predictions, size_t count)
{
    Block means;
    Block variances;
    EACH_VECTOR(v)
    {
        means[v] = (Floats){0} + (float)surrogate->level;
        variances[v] = (Floats){0} + (float)(surrogate->amplitude->value + LEVEL_VARIANCE);
    }
    for (unsigned t = 0; t < surrogate->trait_count; t++) {
        const Trait *trait = &surrogate->traits[t];
        for (size_t p = 0; p < count; p++)
            ((float *)values[t])[p] = trait->values[predictions[p].point];
        EACH_VECTOR(v)
        {
            means[v] += (float)trait->belief.slope * values[t][v];
            variances[v] += SQUARE((float)trait->belief.slope_spread * (values[t][v] - 0.5F));
        }
    }
    condition(surrogate, values, means, variances);
    for (size_t p = 0; p < count; p++) {
        predictions[p].speed = means[p / LANES][p % LANES];
        predictions[p].spread = sqrtf(MAX(variances[p / LANES][p % LANES], (float)LEAST_NOISE));
    }
}

void surrogate_predict(const Surrogate *surrogate, Prediction *predictions, size_t count)
{
    g_autofree Block *values = g_new0(Block, surrogate->trait_count);
    for (size_t first = 0; first < count; first += BLOCK)
        predict_block(surrogate, values, predictions + first, MIN(BLOCK, count - first));
}
