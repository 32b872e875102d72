/* How good are the hit-rate models? At seeded random points of each benchmark's space of tiles and unroll factors, sets
 * the fast mode beside the exact one, and the exact one beside Cachegrind running the code generated for that point. */
#include "base/process.h"
#include "cli/options.h"
#include "cli/output.h"
#include "model/hit_rate.h"
#include "model/tile_space.h"
#include "nest/emit/emit.h"
#include "stats/summary.h"
#include "toolchain/build.h"
#include "workload/reorder.h"

#include <math.h>
#include <string.h>

/* The same on every machine, and so are the errors. */
#define USUAL_CACHE "32K:8:64"
#define OTHERS "bench/other_kernels.c"
#define CUBE "ni=N,nj=N,nk=N"

enum { USUAL_POINTS = 18, SIZES = 3, FAST_RUNS = 2 };

typedef struct {
    const char *group, *path, *function;
    const char *set; /* N stands for each of the sizes */
    unsigned sizes[SIZES];
    const char *orders; /* of the loops; NULL for only the one written */
} Family;

static const Family FAMILIES[] = {
    {"paper", "kernels/mxm.c", "mxm", CUBE, {256, 300, 301}, "ijk ikj jik jki kij kji"},
    {"paper", "kernels/fdct_columns.c", "fdct_columns", CUBE, {256, 300, 301}, "ijk ikj jik jki kij kji"},
    {"paper", "kernels/fdct_rows.c", "fdct_rows", CUBE, {256, 300, 301}, "ijk ikj jik jki kij kji"},
    {"paper", "kernels/mvm.c", "mvm", "n=N", {2048, 2300, 2301}, "ij ji"},
    {"paper", "kernels/fir.c", "fir", "n=N,taps=512", {8192, 8300, 8301}, NULL},
    {"other", OTHERS, "syrk", "n=N", {256, 300, 301}, NULL},
    {"other", OTHERS, "triangular_product", "n=N", {256, 300, 301}, NULL},
    {"other", OTHERS, "jacobi", "n=N,steps=40", {256, 300, 301}, NULL},
    {"other", OTHERS, "heat", "n=N", {128, 150, 201}, NULL},
    {"other", OTHERS, "complex_product", "n=N", {128, 150, 201}, NULL},
    {"other", OTHERS, "bicg", "n=N", {2048, 2300, 2301}, NULL},
    {"other", OTHERS, "transpose", "n=N", {2048, 2300, 2301}, NULL},
    {"other", OTHERS, "convolve", "n=N,taps=7", {256, 300, 301}, NULL},
    {"other", OTHERS, "covariance", "n=N", {192, 256, 301}, NULL},
    {"other", OTHERS, "syr2k", "n=N", {173, 256, 301}, NULL},
    {"other", OTHERS, "eliminate", "n=N", {256, 301, 384}, NULL},
    {"other", OTHERS, "sobel", "n=N", {1024, 1080, 1333}, NULL},
    {"other", OTHERS, "wave", "n=N", {1000, 1024, 1537}, NULL},
    {"other", OTHERS, "contract", "n=N", {50, 64, 77}, NULL},
    {"held-out", OTHERS, "upper_product", "n=N", {256, 301, 350}, NULL},
    {"held-out", OTHERS, "symmetric_mvm", "n=N", {1500, 2048, 2301}, NULL},
    {"held-out", OTHERS, "wide_star", "n=N", {900, 1024, 1301}, NULL},
    {"held-out", OTHERS, "coarsen", "n=N", {512, 777, 1000}, NULL},
    {"held-out", OTHERS, "two_products", "n=N", {173, 200, 256}, NULL},
};

typedef struct {
    Kernel *kernel;
    NestPlan *plan;
    const Band *band; /* the first of the deepest */
} Nest;

typedef enum { FAST_MS, ERROR_POINTS, EXACT_MS, TIMES_CACHEGRIND, FIGURES } Figure;

typedef struct {
    const Family *family;
    double figures[FIGURES]; /* NaN if not measured */
} Sample;

typedef struct {
    Options options;
    Toolchain *toolchain;
    Caches caches;
    GRand *random;
    unsigned points; /* of each benchmark of the family at hand */
    GArray *samples;
} Bench;

static void nest_clear(Nest *nest)
{
    g_clear_pointer(&nest->plan, nest_plan_free);
    g_clear_pointer(&nest->kernel, kernel_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Nest, nest_clear)

static void bench_clear(Bench *bench)
{
    options_clear(&bench->options);
    toolchain_free(bench->toolchain);
    g_rand_free(bench->random);
    g_array_unref(bench->samples);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bench, bench_clear)

static bool nest_read(const Bench *bench, const KernelRequest *request, Nest *nest, GError **error)
{
    if (!(nest->kernel = kernel_load(request, bench->toolchain, error)))
        return false;
    nest->plan = nest_plan_new(nest->kernel->function);
    nest->band = g_ptr_array_index(nest->plan->bands, 0);
    for (unsigned b = 1; b < nest->plan->bands->len; b++) {
        const Band *band = g_ptr_array_index(nest->plan->bands, b);
        nest->band = band->loops > nest->band->loops ? band : nest->band;
    }
    return true;
}

static char *nest_text(const Nest *nest, const Transform *transform)
{
    g_autofree Transform *transforms = g_new(Transform, nest->plan->bands->len);
    for (unsigned b = 0; b < nest->plan->bands->len; b++)
        transforms[b] = b == nest->band->number ? *transform : transform_identity();
    return nest_plan_emit(nest->plan, &(EmitRequest){.transforms = transforms});
}

/* The kernel as if it had been written in that order. */
static bool nest_load(const Bench *bench, const Family *family, unsigned size, const char *order, Nest *nest,
                      GError **error)
{
    g_autoptr(GString) set = g_string_new(family->set);
    g_autofree char *number = g_strdup_printf("%u", size);
    g_string_replace(set, "N", number, 0);
    KernelRequest request = {.path = family->path, .function = family->function, .set = set->str};
    g_autoptr(Kernel) written = *order ? kernel_load(&request, bench->toolchain, error) : NULL;
    g_autofree char *text = written ? kernel_reordered_text(written, order, error) : NULL;
    if (*order && !text)
        return false;
    request.text = text;
    return nest_read(bench, &request, nest, error);
}

/* Calls the kernel if it is given an argument. */
static char *build_program(const Bench *bench, const Nest *nest, const Transform *point, GError **error)
{
    const Function *function = nest->kernel->function;
    g_autoptr(GString) text = g_string_new("#include <stdlib.h>\n");
    g_autofree char *emitted = nest_text(nest, point);
    g_string_append_printf(text, "%sint main(int argc, char **argv) { __typeof__(%s) *volatile kernel = %s;\n", emitted,
                           function->name, function->name);
    for (unsigned a = 0; a < nest->kernel->arguments->len; a++) {
        const Argument *argument = &g_array_index(nest->kernel->arguments, Argument, a);
        g_string_append(text, a == 0 ? "if (argc > 1) kernel(" : ", ");
        if (argument->is_array)
            g_string_append_printf(text, "calloc(%zu, %u)", argument->elements, value_type_bytes(argument->type));
        else
            g_string_append(text, argument->value);
    }
    g_string_append(text, "); }\n");
    return toolchain_build(bench->toolchain,
                           &(BuildRequest){.kind = BUILD_EXECUTABLE, .text = text->str, .path = function->path}, error);
}

/* Without compiling, and without Valgrind's start-up. */
static bool time_cachegrind(const Bench *bench, const Nest *nest, const Transform *point, double *ms, GError **error)
{
    const CacheLevel *cache = &bench->caches.data[0];
    g_autofree char *program = build_program(bench, nest, point, error);
    g_autofree char *first_level = g_strdup_printf("--D1=%zu,%u,%u", cache->bytes, cache->ways, cache->line_bytes);
    double seconds[2];
    for (unsigned calls = 0; calls < 2; calls++) {
        const char *argv[] = {"valgrind",
                              "--tool=cachegrind",
                              "--cache-sim=yes",
                              "--I1=32768,8,64",
                              first_level,
                              "--LL=8388608,16,64",
                              "--quiet",
                              "--cachegrind-out-file=/dev/null",
                              program,
                              calls ? "call" : NULL,
                              NULL};
        const double start = clock_seconds();
        g_autofree char *out = program ? process_output(&(ProcessRequest){.argv = argv}, error) : NULL;
        if (!out)
            return false;
        seconds[calls] = clock_seconds() - start;
    }
    *ms = 1000 * (seconds[1] - seconds[0]);
    return true;
}

/* The fast mode does the same work every time, so its best run is the one that was disturbed least. */
static double run_fast(HitModel *model, const Transform *point, double *best_ms)
{
    double rate = NAN;
    for (unsigned run = 0; run < FAST_RUNS; run++) {
        const double start = clock_seconds();
        rate = hit_rate_fast(model, point);
        *best_ms = fmin(*best_ms, 1000 * (clock_seconds() - start));
    }
    return rate;
}

/* One disturbance can span consecutive fast runs, so the exact one comes between them. */
static void time_models(HitModel *model, const Transform *point, double figures[FIGURES])
{
    figures[FAST_MS] = INFINITY;
    run_fast(model, point, &figures[FAST_MS]);
    const double start = clock_seconds(), exact = hit_rate_exact(model, point);
    figures[EXACT_MS] = 1000 * (clock_seconds() - start);
    figures[ERROR_POINTS] = 100 * fabs(run_fast(model, point, &figures[FAST_MS]) - exact);
}

/* Cachegrind is slow, so it runs at one point of each order, at the middle size, and only where the band is
 * the whole kernel. */
static bool measure(Bench *bench, const Family *family, unsigned size, const char *order, GError **error)
{
    g_auto(Nest) nest = {0};
    Transform common;
    if (!nest_load(bench, family, size, order, &nest, error) || !tile_space_of(nest.band, family->path, &common, error))
        return false;
    g_autoptr(HitModel) model = hit_model_new(nest.kernel, nest.band, &bench->caches.data[0], error);
    for (unsigned p = 0; model && p < bench->points; p++) {
        const unsigned tile = 1 + (unsigned)g_rand_int_range(bench->random, 0, TILE_SPACE_TILES);
        const unsigned unroll = 1 + (unsigned)g_rand_int_range(bench->random, 0, TILE_SPACE_UNROLLS);
        const Transform point = tile_space_point(&common, tile, unroll);
        Sample sample = {.family = family};
        time_models(model, &point, sample.figures);
        double peer_ms = NAN;
        if (p == 0 && size == family->sizes[1] && nest.plan->bands->len == 1 &&
            !time_cachegrind(bench, &nest, &point, &peer_ms, error))
            return false;
        sample.figures[TIMES_CACHEGRIND] = peer_ms / sample.figures[EXACT_MS];
        g_array_append_val(bench->samples, sample);
    }
    return model != NULL;
}

static bool is_named(const Family *family, const char *name)
{
    return g_str_equal(name, family->group) || g_str_equal(name, family->function);
}

static bool measure_family(Bench *bench, const Family *family, GError **error)
{
    g_auto(GStrv) orders = g_strsplit(family->orders ? family->orders : "", " ", -1);
    const unsigned count = MAX(g_strv_length(orders), 1);
    bench->points = MAX((bench->options.budget ? bench->options.budget : USUAL_POINTS) / count, 1);
    /* A kernel gets the same points whichever others run. */
    g_rand_set_seed(bench->random, bench->options.seed + g_str_hash(family->function));
    for (unsigned o = 0; o < count; o++)
        for (unsigned s = 0; s < SIZES; s++)
            if (!measure(bench, family, family->sizes[s], orders[o] ? orders[o] : "", error))
                return false;
    return true;
}

/* Sums up the samples of a kernel or a group, if it has any, and tells whether they meet the targets. */
static bool add_row(Table *table, const Bench *bench, const char *name)
{
    g_autofree double *values = g_new(double, (size_t)FIGURES * bench->samples->len);
    double *columns[FIGURES];
    size_t count = 0;
    for (size_t f = 0; f < FIGURES; f++)
        columns[f] = values + f * bench->samples->len;
    for (unsigned s = 0; s < bench->samples->len; s++) {
        const Sample *sample = &g_array_index(bench->samples, Sample, s);
        for (size_t f = 0; f < FIGURES; f++)
            columns[f][count] = sample->figures[f];
        count += is_named(sample->family, name);
    }
    if (count == 0)
        return true;
    const double slowest = stats_quantile(columns[FAST_MS], count, 1);
    const double median = stats_median(columns[ERROR_POINTS], count);
    const double high = stats_quantile(columns[ERROR_POINTS], count, 0.95);
    const double lead = stats_geometric_mean(columns[TIMES_CACHEGRIND], count);
    table_add_row(table);
    table_set_text(table, "kernels", name);
    table_set_integer(table, "points", (gint64)count);
    table_set_number(table, "fast_ms", stats_median(columns[FAST_MS], count));
    table_set_number(table, "fast_most_ms", slowest);
    table_set_number(table, "error_median", median);
    table_set_number(table, "error_p95", high);
    table_set_number(table, "error_most", stats_quantile(columns[ERROR_POINTS], count, 1));
    table_set_number(table, "exact_ms", stats_median(columns[EXACT_MS], count));
    table_set_number(table, "times_cachegrind", lead);
    table_set_number(table, "times_least", stats_quantile(columns[TIMES_CACHEGRIND], count, 0));
    return slowest <= 5 && median <= 0.05 && high <= 0.3 && !(lead < 5);
}

static bool report(const Bench *bench)
{
    g_autoptr(Table) table = table_new("kernels,points,fast_ms,fast_most_ms,error_median,error_p95,error_most,exact_ms,"
                                       "times_cachegrind,times_least");
    bool is_met = true;
    for (const Family *family = FAMILIES, *end = family + G_N_ELEMENTS(FAMILIES); family < end; family++) {
        add_row(table, bench, family->function);
        if (family + 1 == end || !g_str_equal(family[1].group, family->group))
            is_met &= add_row(table, bench, family->group);
    }
    output_table(table, bench->options.csv);
    if (!bench->options.csv)
        output_print("Errors are in percentage points. Targets for each group: fast within 5 ms at every point, errors "
                     "within 0.05 and 0.3, exact at 5 times Cachegrind's speed: %s\n",
                     is_met ? "met" : "MISSED");
    return is_met;
}

static bool run(Bench *bench, int argc, char **argv, GError **error)
{
    const Usage usage = {.operands = "[KERNEL or GROUP]",
                         .summary = "Measures the hit-rate models, at --budget points of each kernel and size.",
                         .shared = OPTION_CACHE | OPTION_BUDGET | OPTION_SEED | OPTION_CFLAGS | OPTION_CSV};
    const Options *options = &bench->options;
    /* Valgrind cannot run all that -march=native may use. */
    if (!options_parse(&usage, argc, argv, &bench->options, error) ||
        !caches_parse(options->cache ? options->cache : USUAL_CACHE, &bench->caches, error) ||
        !(bench->toolchain = toolchain_new(NULL, options->cflags ? options->cflags : "-O2", NULL, error)))
        return false;
    for (const Family *family = FAMILIES; family < FAMILIES + G_N_ELEMENTS(FAMILIES); family++)
        if ((!*options->operands || is_named(family, *options->operands)) && !measure_family(bench, family, error))
            return false;
    return bench->samples->len > 0 || fail_input(error, "there is no kernel or group '%s'", *options->operands);
}

int main(int argc, char **argv)
{
    g_auto(Bench) bench = {.random = g_rand_new(), .samples = g_array_new(false, false, sizeof(Sample))};
    g_autoptr(GError) error = NULL;
    if (!run(&bench, argc, argv, &error))
        return output_finish(output_error(error));
    return output_finish(report(&bench) ? STATUS_DONE : STATUS_FAILED);
}
