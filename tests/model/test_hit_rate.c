/* Hit rates beside a textbook cache fed by the generated code itself, and beside figures worked out on paper. */
#include "base/process.h"
#include "model/address_map.h"
#include "model/hit_rate.h"
#include "model/tile_space.h"
#include "nest/emit/emit.h"
#include "stats/summary.h"
#include "support/naive_cache.h"
#include "support/native.h"
#include "support/random_nest.h"
#include "support/support.h"

#include <math.h>
#include <string.h>

#define SQUARE(body) "void f(int n, double A[n][n], double B[n][n], double C[n][n])\n{\n" body "}\n"
#define LOOP(i) "for (int " #i " = 0; " #i " < n; " #i "++)\n"
#define PRODUCT(a, b, c) SQUARE(LOOP(a) LOOP(b) LOOP(c) "C[i][j] += A[i][k] * B[k][j];\n")
#define RANDOM(body)                                                                                                   \
    "void f(int n, int m, int w, double A[][w], double B[][w], double C[][w], double *x, double *y,"                   \
    " double *z)\n{\n" body "}\n"

static const CacheLevel usual_cache = {32 << 10, 8, 64};

typedef struct {
    Kernel *kernel;
    NestPlan *plan;
    const Band *band; /* the deepest */
} Nest;

static void nest_clear(Nest *nest)
{
    nest_plan_free(nest->plan);
    kernel_free(nest->kernel);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Nest, nest_clear)

static Nest nest_of(const char *text, const char *set)
{
    static Toolchain *toolchain;
    toolchain = toolchain ? toolchain : toolchain_new(NULL, NULL, NULL, NULL);
    g_autoptr(GError) error = NULL;
    Nest nest = {.kernel = kernel_load(&(KernelRequest){.path = "f.c", .text = text, .set = set}, toolchain, &error)};
    assert_no_error(error);
    nest.plan = nest_plan_new(nest.kernel->function);
    nest.band = g_ptr_array_index(nest.plan->bands, 0);
    for (unsigned b = 1; b < nest.plan->bands->len; b++) {
        const Band *band = g_ptr_array_index(nest.plan->bands, b);
        nest.band = band->loops > nest.band->loops ? band : nest.band;
    }
    return nest;
}

static HitModel *model_of(const Nest *nest, CacheLevel cache)
{
    g_autoptr(GError) error = NULL;
    HitModel *model = hit_model_new(nest->kernel, nest->band, &cache, &error);
    assert_no_error(error);
    return model;
}

static Transform point_of(const Nest *nest, unsigned tile, unsigned unroll)
{
    Transform common;
    assert_true(tile_space_of(nest->band, "f.c", &common, NULL));
    return tile_space_point(&common, tile, unroll);
}

/* Makes each assignment that contains `mark` report its elements: the reads from left to right, then the target. */
static char *instrumented(const char *text, const char *mark)
{
    g_autoptr(GRegex) assignment = g_regex_new("(\\w+(?:\\[[^]]*])*) ([-+*^]?)= (.*);$", 0, 0, NULL);
    g_autoptr(GRegex) element = g_regex_new("(\\w+)(\\[[^]]*])+", 0, 0, NULL);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    GString *result = g_string_new("void (*touch)(const char *, long);\n");
    for (char **line = lines; *line; line++) {
        g_autoptr(GMatchInfo) parts = NULL;
        if (!strstr(*line, mark) || strstr(*line, "const ") || !g_regex_match(assignment, *line, 0, &parts)) {
            g_string_append_printf(result, "%s\n", *line);
            continue;
        }
        g_auto(GStrv) part = g_match_info_fetch_all(parts);
        g_autofree char *elements = g_strjoin(" ", *part[2] ? part[1] : "", part[3], part[1], NULL);
        g_string_append_printf(result, "%.*s%s = (", (int)(strlen(*line) - strlen(part[0])), *line, part[1]);
        g_autoptr(GMatchInfo) found = NULL;
        for (g_regex_match(element, elements, 0, &found); g_match_info_matches(found); g_match_info_next(found, NULL)) {
            g_auto(GStrv) name = g_match_info_fetch_all(found);
            g_string_append_printf(result, "touch(\"%s\", (char *)&%s - (char *)%s), ", name[1], name[0], name[1]);
        }
        g_string_append(result, "1);\n");
    }
    return g_string_free(result, false);
}

static struct Observed {
    const AddressMap *map;
    NaiveCache *cache;
    double references, hits;
} observed;

static void observe(const char *array, long offset)
{
    const Reference *reference = observed.map->references;
    while (!g_str_has_prefix(array, reference->array->variable->name))
        assert_true(++reference < observed.map->references + observed.map->count);
    const guint64 line = (guint64)(reference->array_start + offset) >> observed.map->line_shift;
    observed.hits += naive_cache_access(observed.cache, line, false, true).is_hit;
    observed.references++;
}

/* The nest has a random nest's signature. Only the places of its arrays come from the model. */
static void check_against_generated_code(const Nest *nest, const Transform *transform, const char *mark, int n, int m)
{
    static const CacheLevel caches[] = {{1024, 1, 32},         {7 * 3 * 64, 3, 64}, {2048, 2, 16},
                                        {4 * 12 * 64, 12, 64}, {32 * 64, 32, 64},   {16 << 10, 4, 32}};
    static double arrays[RANDOM_NEST_ARRAYS][RANDOM_NEST_WIDTH * RANDOM_NEST_WIDTH];
    g_autofree Transform *transforms = g_new(Transform, nest->plan->bands->len);
    for (unsigned b = 0; b < nest->plan->bands->len; b++)
        transforms[b] = b == nest->band->number ? *transform : transform_identity();
    g_autofree char *emitted = nest_plan_emit(nest->plan, &(EmitRequest){.transforms = transforms});
    g_autofree char *reporting = instrumented(emitted, mark);
    g_autofree char *text =
        g_strdup_printf("%svoid run(void *observe, int n, int m, double (*a)[%d]) {\n"
                        "touch = observe; %s(n, m, %d, (void *)a[0], (void *)a[1], (void *)a[2], "
                        "(void *)a[3], (void *)a[4], (void *)a[5]); }\n",
                        reporting, (int)G_N_ELEMENTS(arrays[0]), nest->kernel->function->name, RANDOM_NEST_WIDTH);
    g_autofree char *path = temp_file(NULL, "reporting.c", text);
    typedef void Run(void (*)(const char *, long), int, int, void *);
    Run *run = (Run *)native_function(native_load(path), "run");
    for (const CacheLevel *cache = caches; cache < caches + G_N_ELEMENTS(caches); cache++) {
        const unsigned sets = (unsigned)cache->bytes / cache->ways / cache->line_bytes;
        g_autoptr(AddressMap) map = address_map_new(nest->kernel, nest->band, sets, cache->line_bytes, NULL);
        g_autoptr(NaiveCache) naive = naive_cache_new(sets, cache->ways);
        observed = (struct Observed){.map = map, .cache = naive};
        run(observe, n, m, arrays);
        g_autoptr(HitModel) model = model_of(nest, *cache);
        const double expected = observed.references > 0 ? observed.hits / observed.references : 1;
        const double rate = hit_rate_exact(model, transform);
        if (fabs(rate - expected) > 1e-12)
            fail_msg("%.9f, not %.9f, with %u ways:\n%s", rate, expected, cache->ways, strstr(emitted, "for ("));
    }
}

static bool draw_transform(GRand *random, const Band *band, Transform *transform)
{
    for (unsigned attempt = 0; attempt < 10; attempt++) {
        *transform = random_transform(random, band, false);
        if (transform_check(transform, band, "f.c", NULL))
            return true;
    }
    return false;
}

static size_t batches(void)
{
    const char *wanted = g_getenv("CACHETRIAL_TEST_BATCHES");
    return wanted ? g_ascii_strtoull(wanted, NULL, 10) : 1;
}

static void exact_rates_are_those_of_generated_code_for_random_nests(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (size_t left = 16 * batches(); left > 0;) {
        g_autofree char *text = random_nest(random, "nest", &(ValueType){0});
        const int n = g_rand_int_range(random, 10, RANDOM_NEST_SIZE), m = g_rand_int_range(random, 10, 30);
        g_autofree char *set = g_strdup_printf("n=%d,m=%d,w=%d", n, m, RANDOM_NEST_WIDTH);
        g_auto(Nest) nest = nest_of(text, set);
        if (nest.plan->bands->len > 1 || nest.band->loops < 2)
            continue;
        Transform transform;
        if (!draw_transform(random, nest.band, &transform))
            continue;
        check_against_generated_code(&nest, &transform, "[", n, m);
        left--;
    }
}

static void exact_rates_are_those_of_generated_code_in_the_tile_space(void **state)
{
    (void)state;
    static const char *const texts[] = {
        RANDOM(LOOP(i) LOOP(j) LOOP(k) "C[i][j] += A[i][k] * B[k][j];\n"),
        RANDOM(LOOP(i) "for (int j = i; j < n; j++)\nfor (int k = j; k >= 0; k--)\nC[i][j] += A[i][k] * A[j][k];\n"),
        RANDOM(LOOP(i) "for (int j = 0; j < m; j++)\ny[i] += A[0][j] * x[i + j];\n"),
        RANDOM(LOOP(i) LOOP(j) "{\nif ((i + j) % 3 == 1)\nC[j][i] = A[i][j];\nif (i != j)\nB[i][j] = A[j][i];\n}\n"),
        /* References that move differently meet in a line. */
        RANDOM(LOOP(i) LOOP(j) "C[j][i] += A[j][i] + B[j][j] * x[j] + A[i][i];\n"),
        /* The loop over t stays round the band. */
        RANDOM("for (int t = 1; t < m; t++) {\n" LOOP(i) LOOP(j) "C[i][j] += A[i + t][j] * x[t];\n"
                                                                 "x[t + 1] = C[t][t];\n}\n"),
        /* The sum becomes an array. */
        RANDOM(LOOP(i) "for (int j = 2; j < m; j++) {\ndouble sum = 0;\n" LOOP(k) "sum += A[i][k] * B[k][j];\n"
                                                                                  "C[i][j] = sum;\n}\n"),
    };
    for (unsigned t = 0; t < G_N_ELEMENTS(texts); t++) {
        g_auto(Nest) nest = nest_of(texts[t], "n=43,m=29,w=101");
        const Transform small = point_of(&nest, 5, 3), large = point_of(&nest, 19, 8);
        check_against_generated_code(&nest, &small, "A[", 43, 29);
        check_against_generated_code(&nest, &large, "A[", 43, 29);
    }
}

static void fast_rates_are_close_to_exact_ones_and_repeat(void **state)
{
    (void)state;
    static const char *const texts[] = {
        PRODUCT(i, j, k),
        PRODUCT(k, j, i),
        SQUARE(LOOP(i) "for (int j = 0; j <= i; j++)" LOOP(k) "C[i][j] += A[i][k] * A[j][k];"),
        SQUARE(LOOP(t) "for (int i = 3; i < n; i++)" LOOP(j) "C[i][j] += A[i - 3][j] + A[i][j];"),
    };
    for (unsigned t = 0; t < G_N_ELEMENTS(texts); t++) {
        g_auto(Nest) nest = nest_of(texts[t], "n=150");
        g_autoptr(HitModel) model = model_of(&nest, (CacheLevel){8 << 10, 4, 64});
        const Transform points[] = {transform_identity(), point_of(&nest, 3, 2), point_of(&nest, 21, 7),
                                    point_of(&nest, 70, 1)};
        const double first = hit_rate_fast(model, &points[2]);
        for (unsigned p = 0; p < G_N_ELEMENTS(points); p++) {
            const double exact = hit_rate_exact(model, &points[p]);
            assert_near(hit_rate_fast(model, &points[p]), exact, 0.001 + 0.03 * (1 - exact));
        }
        assert_near(hit_rate_fast(model, &points[2]), first, 0);
    }
}

static void fast_rates_are_close_for_random_nests(void **state)
{
    (void)state;
    const size_t count = 24 * batches();
    g_autofree double *errors = g_new(double, count);
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (size_t done = 0; done < count;) {
        g_autofree char *text = random_nest(random, "nest", &(ValueType){0});
        if (strstr(text, "50")) /* such a subscript would leave its row at these sizes */
            continue;
        const int n = g_rand_int_range(random, 90, 130), m = g_rand_int_range(random, 70, 110);
        g_autofree char *set = g_strdup_printf("n=%d,m=%d,w=%d", n, m, g_rand_int_range(random, 300, 400));
        g_auto(Nest) nest = nest_of(text, set);
        Transform transform;
        if (nest.band->depth + nest.band->loops < 3 || !nest.band->loops ||
            !draw_transform(random, nest.band, &transform))
            continue;
        g_autoptr(HitModel) model = model_of(&nest, usual_cache);
        errors[done++] = fabs(hit_rate_fast(model, &transform) - hit_rate_exact(model, &transform));
    }
    assert_near(stats_median(errors, count), 0, 0.0005);
    assert_near(stats_quantile(errors, count, 0.9), 0, 0.003);
}

static void a_huge_product_misses_as_its_tiles_say(void **state)
{
    (void)state;
    g_auto(Nest) nest = nest_of(PRODUCT(i, k, j), "n=2400");
    g_autoptr(HitModel) model = model_of(&nest, (CacheLevel){32 << 10, 512, 64});
    /* B's tile stays, and each i brings in 4 lines of A and 4 of C for 32 x 32 x 4 references. */
    const Transform point = point_of(&nest, 32, 4);
    assert_near(1 - hit_rate_fast(model, &point), (8 + 128.0 / 2400) / (32 * 32 * 4), 1e-6);
}

typedef struct {
    HitModel *models[2];
    Transform point;
    double rates[2];
} Race;

static void model_in_thread(size_t index, void *data)
{
    Race *race = data;
    race->rates[index] = hit_rate_fast(race->models[index], &race->point);
}

static void models_of_one_kernel_serve_separate_threads(void **state)
{
    (void)state;
    g_auto(Nest) nest = nest_of(PRODUCT(j, k, i), "n=301");
    g_autoptr(HitModel) left = model_of(&nest, usual_cache);
    g_autoptr(HitModel) right = model_of(&nest, usual_cache);
    Race race = {{left, right}, .point = point_of(&nest, 45, 6)};
    process_parallel(2, model_in_thread, &race, NULL, NULL);
    assert_near(race.rates[0], race.rates[1], 0);
    assert_near(race.rates[0], hit_rate_fast(left, &race.point), 0);
}

static void a_product_works_on_a_square_a_row_and_a_line(void **state)
{
    (void)state;
    static const char *const texts[] = {PRODUCT(i, j, k), PRODUCT(i, k, j), PRODUCT(k, j, i)};
    for (unsigned t = 0; t < G_N_ELEMENTS(texts); t++) {
        g_auto(Nest) nest = nest_of(texts[t], "n=60");
        g_autoptr(HitModel) model = model_of(&nest, usual_cache);
        const Transform inside = point_of(&nest, 37, 5), beyond = point_of(&nest, 100, 1);
        assert_near(working_set_bytes(model, &inside), (37 * 37 + 37) * 8 + 64, 0);
        assert_near(working_set_bytes(model, &beyond), (60 * 60 + 60) * 8 + 64, 0);
    }
    g_auto(Nest) filter =
        nest_of("void f(int n, float *h, float *x, float *y) {" LOOP(i) LOOP(j) "y[i] += h[j] * x[i + j]; }", "n=99");
    g_autoptr(HitModel) model = model_of(&filter, usual_cache);
    const Transform point = point_of(&filter, 10, 2);
    assert_near(working_set_bytes(model, &point), (10 + 19) * 4 + 64, 0);
}

static void loops_that_never_run_never_miss(void **state)
{
    (void)state;
    g_auto(Nest) nest = nest_of(SQUARE("for (int i = 9; i < n; i++)" LOOP(j) "C[i][j] = A[j][i];"), "n=4");
    g_autoptr(HitModel) model = model_of(&nest, usual_cache);
    const Transform point = point_of(&nest, 2, 2);
    assert_near(hit_rate_exact(model, &point), 1, 0);
    assert_near(hit_rate_fast(model, &point), 1, 0);
}

static void open_sizes_and_missing_caches_are_refused(void **state)
{
    (void)state;
    g_auto(Nest) nest = nest_of(
        SQUARE("int rows = (int)A[0][0];\nfor (int i = 0; i < rows; i++)\n" LOOP(j) "C[i][j] = B[j][i];\n"), "n=50");
    g_autoptr(GError) open = NULL;
    assert_null(hit_model_new(nest.kernel, nest.band, &usual_cache, &open));
    assert_error(open, ERROR_INPUT, "f.c:6: the cache model needs one known value of `rows`");
    g_autoptr(GError) missing = NULL;
    assert_null(hit_model_new(nest.kernel, nest.band, &(CacheLevel){0}, &missing));
    assert_error(missing, ERROR_INPUT, "--cache");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_rates_are_those_of_generated_code_for_random_nests),
        cmocka_unit_test(exact_rates_are_those_of_generated_code_in_the_tile_space),
        cmocka_unit_test(fast_rates_are_close_to_exact_ones_and_repeat),
        cmocka_unit_test(fast_rates_are_close_for_random_nests),
        cmocka_unit_test(a_huge_product_misses_as_its_tiles_say),
        cmocka_unit_test(models_of_one_kernel_serve_separate_threads),
        cmocka_unit_test(a_product_works_on_a_square_a_row_and_a_line),
        cmocka_unit_test(loops_that_never_run_never_miss),
        cmocka_unit_test(open_sizes_and_missing_caches_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
