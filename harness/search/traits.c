#include "search/traits.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

static const Belief CATEGORY = {0.45, 0, 0};
static const Belief POSITION = {1, 0, 0.25};
static const Belief QUIRK = {0.08, 0, 0}; /* each value of a number has some effect of its own */
static const Belief ALIGNMENT = {0.3, 0.05, 0.07};
static const Belief SWITCH = {0.2, 0, 0.05}; /* a size of 0 or 1 often turns a transformation off */
static const Belief POWER_OF_TWO = {0.15, 0.03, 0.07};
static const Belief FAMILY = {1, 0, 0};
static const Belief BUILD = {0.1, 0, 0};
static const Belief ESTIMATE = {0.3, 0.6, 0.2};
static const Belief HIT_RATE = {0.1, 0.05, 0.1};
static const Belief CACHE_FIT = {0, 0.1, 0.1};

/* Sizes gain nothing from more factors of two than this. */
static const double MOST_TWOS = 6;

/* A working set fits best at this share of the cache, which leaves room for conflicts, and half as well this many
 * doublings away. */
static const double BEST_SHARE = 0.5;
static const double FIT_DOUBLINGS = 2;

/* The distinct values of a column, rising, and which of them each point has. */
typedef struct {
    size_t count;
    double *values;
    unsigned *of_point;
} Levels;

static void levels_clear(Levels *levels)
{
    g_free(levels->values);
    g_rc_box_release(levels->of_point);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Levels, levels_clear)

static guint hash_double(const void *value)
{
    const union {
        double number;
        guint64 bits;
    } key = {*(const double *)value + 0.0};
    return (guint)(key.bits >> 32 ^ key.bits);
}

static Levels levels_of(const double *column, size_t stride, size_t points)
{
    Levels levels = {0, g_new(double, points), g_rc_box_alloc(points * sizeof(unsigned))};
    g_autoptr(GHashTable) seen = g_hash_table_new(hash_double, g_double_equal);
    for (size_t point = 0; point < points; point++) {
        double *next = &levels.values[levels.count];
        *next = column[point * stride];
        if (point > 0 && *next == column[(point - 1) * stride]) {
            levels.of_point[point] = levels.of_point[point - 1];
            continue;
        }
        const double *known = g_hash_table_lookup(seen, next);
        if (!known) {
            g_hash_table_add(seen, next);
            levels.count++;
        }
        levels.of_point[point] = (unsigned)((known ? known : next) - levels.values);
    }
    g_autofree size_t *order = g_new(size_t, levels.count);
    g_autofree unsigned *ranks = g_new(unsigned, levels.count);
    gsl_sort_index(order, levels.values, 1, levels.count);
    gsl_sort(levels.values, 1, levels.count);
    for (unsigned rank = 0; rank < levels.count; rank++)
        ranks[order[rank]] = rank;
    for (size_t point = 0; point < points; point++)
        levels.of_point[point] = ranks[levels.of_point[point]];
    return levels;
}

typedef double LevelValue(const Levels *levels, size_t level);

/* A trait in which all points are alike is left out. */
static void add_trait(GArray *traits, const Levels *levels, LevelValue *value, Belief belief)
{
    g_autofree float *by_level = g_new(float, levels->count);
    bool varies = false;
    for (size_t level = 0; level < levels->count; level++) {
        by_level[level] = (float)value(levels, level);
        varies |= by_level[level] != by_level[0];
    }
    if (!varies)
        return;
    const Trait trait = {g_rc_box_acquire(levels->of_point), levels->count, g_steal_pointer(&by_level), belief};
    g_array_append_val(traits, trait);
}

static double label(G_GNUC_UNUSED const Levels *levels, size_t level)
{
    return (double)level;
}

static double rank(const Levels *levels, size_t level)
{
    return level > 0 ? (double)level / (double)(levels->count - 1) : 0;
}

/* Sizes act by their ratios, but whoever chose the levels also meant each step to matter. */
static double position(const Levels *levels, size_t level)
{
    const double *values = levels->values;
    const double by_ratio = log(values[level] / values[0]) / log(values[levels->count - 1] / values[0]);
    return values[0] > 0 && isfinite(by_ratio) ? (by_ratio + rank(levels, level)) / 2 : rank(levels, level);
}

/* Vectors, cache lines and groups of threads come in powers of two. Size 0 stands for no limit. */
static double alignment(const Levels *levels, size_t level)
{
    const guint64 size = (guint64)levels->values[level];
    const double most = fmin(MOST_TWOS, floor(log2(levels->values[levels->count - 1])));
    return size == 0 ? 1 : fmin(__builtin_ctzll(size), most) / most;
}

static double is_off(const Levels *levels, size_t level)
{
    return level == 0 && (levels->values[0] == 0 || levels->values[0] == 1);
}

static double is_power_of_two(const Levels *levels, size_t level)
{
    return __builtin_popcount((unsigned)levels->values[level]) < 2;
}

/* Whole numbers, enough of them to tell alignment from position, and not all powers of two. */
static bool are_mixed_sizes(const Levels *levels)
{
    bool are_mixed = false;
    for (size_t level = 0; level < levels->count; level++) {
        const double value = levels->values[level];
        if (value < 0 || value > G_MAXUINT32 || value != floor(value))
            return false;
        are_mixed |= __builtin_popcount((unsigned)value) > 1;
    }
    return are_mixed && levels->count > 4;
}

/* For what the estimates already reckon with. */
static Belief without_slope(Belief belief)
{
    belief.slope = 0;
    return belief;
}

static void add_parameter(GArray *traits, const Space *space, unsigned parameter)
{
    g_auto(Levels) levels = levels_of(space->values + parameter, space->parameter_count, space->points);
    if (levels.count <= 2 || space->parameters[parameter].is_categorical) {
        add_trait(traits, &levels, label, CATEGORY);
        return;
    }
    add_trait(traits, &levels, position, POSITION);
    add_trait(traits, &levels, label, QUIRK);
    add_trait(traits, &levels, is_off, SWITCH);
    if (are_mixed_sizes(&levels)) {
        add_trait(traits, &levels, alignment, space->estimates ? without_slope(ALIGNMENT) : ALIGNMENT);
        add_trait(traits, &levels, is_power_of_two, POWER_OF_TWO);
    }
}

static void add_groups(GArray *traits, const unsigned *groups, size_t points, Belief belief)
{
    g_autofree double *column = g_new(double, points);
    for (size_t point = 0; point < points; point++)
        column[point] = groups[point];
    g_auto(Levels) levels = levels_of(column, 1, points);
    add_trait(traits, &levels, label, belief);
}

static double estimated_speed(const Levels *levels, size_t level)
{
    return levels->values[0] / levels->values[level];
}

static double cache_fit(const Levels *levels, size_t level)
{
    const double misfit = log2(levels->values[level] / BEST_SHARE) / FIT_DOUBLINGS;
    return 1 / (1 + misfit * misfit);
}

static void add_model(GArray *traits, Searcher *searcher, double (*model)(Searcher *, size_t), LevelValue *value,
                      Belief belief)
{
    g_autofree double *column = g_new(double, searcher->space->points);
    for (size_t point = 0; point < searcher->space->points; point++)
        column[point] = model(searcher, point);
    g_auto(Levels) levels = levels_of(column, 1, searcher->space->points);
    add_trait(traits, &levels, value, belief);
}

static void trait_clear(void *trait)
{
    g_rc_box_release(((Trait *)trait)->level_of);
    g_free(((Trait *)trait)->values);
}

GArray *traits_of(Searcher *searcher)
{
    const Space *space = searcher->space;
    GArray *traits = g_array_new(false, false, sizeof(Trait));
    g_array_set_clear_func(traits, trait_clear);
    for (unsigned parameter = 0; parameter < space->parameter_count; parameter++)
        add_parameter(traits, space, parameter);
    if (space->families)
        add_groups(traits, space->families, space->points, FAMILY);
    if (space->builds)
        add_groups(traits, space->builds, space->points, BUILD);
    /* Estimates already reckon with the caches, and a simulated hit rate can cost as much as an execution. */
    if (space->estimates) {
        g_auto(Levels) levels = levels_of(space->estimates, 1, space->points);
        add_trait(traits, &levels, estimated_speed, ESTIMATE);
        return traits;
    }
    if (space->models && space->models->hit_rate)
        add_model(traits, searcher, searcher_hit_rate, rank, HIT_RATE);
    if (space->models && space->models->working_set_share)
        add_model(traits, searcher, searcher_working_set_share, cache_fit, CACHE_FIT);
    return traits;
}
