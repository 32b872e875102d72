#include "layout/evolve.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* From 0 to `most`. */
static unsigned draw(Population *population, unsigned most)
{
    return (unsigned)g_rand_int_range(population->random, 0, (gint32)most + 1);
}

static Gene draw_gene(Population *population)
{
    const unsigned site = draw(population, population->site_count - 1);
    return (Gene){site, 1 + draw(population, population->settings.most_padding_bytes - 1)};
}

static Individual draw_newcomer(Population *population)
{
    GArray *genes = g_array_new(false, false, sizeof(Gene));
    for (unsigned count = 1 + draw(population, population->settings.most_genes - 1); genes->len < count;) {
        const Gene gene = draw_gene(population);
        g_array_append_val(genes, gene);
    }
    return (Individual){genes, NAN};
}

/* Inverting the part of the distribution that is in range is the same as drawing until a rank is. */
static const GArray *draw_parent(Population *population)
{
    const double sigma = population->settings.sigma;
    const double share = g_rand_double_range(population->random, 0.5, gsl_cdf_gaussian_P(1, sigma));
    const unsigned count = population->individuals->len;
    const unsigned rank = (unsigned)(gsl_cdf_gaussian_Pinv(share, sigma) * count);
    return g_array_index(population->individuals, Individual, MIN(rank, count - 1)).genes;
}

static Individual draw_child(Population *population)
{
    const GArray *first = draw_parent(population), *second = draw_parent(population);
    const unsigned head = draw(population, first->len), tail = draw(population, second->len);
    GArray *genes = g_array_new(false, false, sizeof(Gene));
    g_array_append_vals(genes, first->data, head);
    for (unsigned i = tail; i < second->len && genes->len < population->settings.most_genes; i++)
        g_array_append_vals(genes, &g_array_index(second, Gene, i), 1);
    for (unsigned i = 0; i < genes->len; i++)
        if (draw(population, genes->len - 1) == 0)
            g_array_index(genes, Gene, i) = draw_gene(population);
    return (Individual){genes, NAN};
}

static void individual_clear(void *individual)
{
    g_array_unref(((Individual *)individual)->genes);
}

Population population_new(const GaSettings *settings, unsigned site_count, guint32 seed)
{
    Population population = {*settings, site_count, g_rand_new_with_seed(seed),
                             g_array_new(false, false, sizeof(Individual))};
    g_array_set_clear_func(population.individuals, individual_clear);
    while (population.individuals->len < settings->population) {
        const Individual newcomer = draw_newcomer(&population);
        g_array_append_val(population.individuals, newcomer);
    }
    return population;
}

void population_clear(Population *population)
{
    g_clear_pointer(&population->random, g_rand_free);
    g_clear_pointer(&population->individuals, g_array_unref);
}

static int fastest_first(const void *left, const void *right)
{
    const double first = ((const Individual *)left)->seconds, second = ((const Individual *)right)->seconds;
    return isnan(first) || isnan(second) ? !!isnan(first) - !!isnan(second) : (first > second) - (first < second);
}

void population_rank(Population *population)
{
    g_array_sort(population->individuals, fastest_first);
}

unsigned population_breed(Population *population)
{
    const GaSettings *settings = &population->settings;
    g_autoptr(GArray) born = g_array_new(false, false, sizeof(Individual));
    while (born->len < settings->children + settings->newcomers) {
        const Individual individual = (born->len < settings->children ? draw_child : draw_newcomer)(population);
        g_array_append_val(born, individual);
    }
    const unsigned survivors = population->individuals->len - born->len;
    g_array_set_size(population->individuals, survivors);
    g_array_append_vals(population->individuals, born->data, born->len);
    return survivors;
}

GaGeneration population_summary(const Population *population)
{
    const Individual *individuals = (const Individual *)population->individuals->data;
    double sum = 0;
    unsigned count = 0;
    for (; count < population->individuals->len && isfinite(individuals[count].seconds); count++)
        sum += individuals[count].seconds;
    return count > 0 ? (GaGeneration){sum / count, individuals[0].seconds} : (GaGeneration){NAN, NAN};
}
