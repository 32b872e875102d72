/* Random nests under random transformations, compiled and run beside their original loops.
 * CACHETRIAL_TEST_BATCHES and CACHETRIAL_TEST_SEED run more or other cases. */
#include "model/candidates.h"
#include "nest/affine.h"
#include "nest/ahead.h"
#include "nest/emit/emit.h"
#include "nest/read/read.h"
#include "nest/reshape/options.h"
#include "nest/streaming.h"
#include "support/native.h"
#include "support/random_nest.h"
#include "support/random_solver.h"
#include "support/support.h"

#include <string.h>

#define FLAGS                                                                                                          \
    "-O0 -ffp-contract=off -fwrapv -Wall -Wextra -Wshadow -Wno-unused-parameter -Wno-unknown-pragmas "                 \
    "-Wno-misleading-indentation -Werror "

enum { CASES_IN_BATCH = 20, ATTEMPTS = 40 };

typedef struct {
    char *original, *transformed;
    ValueType type;
} Case;

static void case_clear(void *item)
{
    g_free(((Case *)item)->original);
    g_free(((Case *)item)->transformed);
}

static guint32 setting(const char *name, guint32 otherwise)
{
    const char *text = g_getenv(name);
    return text ? (guint32)g_ascii_strtoull(text, NULL, 10) : otherwise;
}

/* One of those that the tuner would measure on small tiles and vectors; one of the rarer kinds if there is any. */
static Transform choose_candidate(GRand *random, const Band *band)
{
    /* Sums of unsigned integers are the same in any order. */
    Setting setting = {.band = band,
                       .vector_bytes = 16,
                       .vector_registers = 12,
                       .reassociates = band_statement(band, 0)->value->type == VALUE_U32};
    for (unsigned loop = 0; loop < band->loops; loop++)
        setting.extents[loop] = g_rand_int_range(random, 4, 20);
    g_autoptr(GArray) candidates = band_candidates(&setting);
    const unsigned start = (unsigned)g_rand_int_range(random, 0, (int)candidates->len);
    for (unsigned c = 0; c < candidates->len; c++) {
        const Transform *transform = &g_array_index(candidates, Candidate, (start + c) % candidates->len).transform;
        if (transform->pack || transform->skew > 0 || transform->reassociates)
            return *transform;
    }
    return g_array_index(candidates, Candidate, start).transform;
}

/* Streams some of the stores under a random order and tiles, or else under the original ones. */
static Transform choose_streaming(GRand *random, const Band *band)
{
    Transform transform = band->loops > 0 ? random_transform(random, band, false) : transform_identity();
    transform.jam = 1;
    if (g_rand_boolean(random) || !transform_check(&transform, band, "random.c", NULL))
        transform = streaming_start(band);
    for (unsigned o = 0; o < band->operands->len; o++)
        if (g_rand_double(random) < 0.8)
            transform.streamed |= streaming_bit(band, g_ptr_array_index(band->operands, o));
    if (transform.streamed && g_rand_double(random) < 0.9)
        streaming_apply(band, &transform, transform.streamed, 8U << g_rand_int_range(random, 1, 4));
    Transform options[STREAM_MAX_OPTIONS];
    const unsigned pick = (unsigned)g_rand_int_range(random, 0, STREAM_MAX_OPTIONS + 1);
    return pick < streaming_options(band, &transform, options) ? options[pick] : transform;
}

/* Looks for a transformation that the check passes or, if not `legal`, one that only dependences forbid. */
static Transform choose(GRand *random, const Band *band, bool legal)
{
    const bool is_wavefront = band->loops > 1 && band->recurs[band->loops - 1] && band->recurs[band->loops - 2];
    if (legal && band->loops > 0 && g_rand_double(random) < (is_wavefront ? 0.8 : 0.4))
        return choose_candidate(random, band);
    const bool with_vectors = legal && g_rand_double(random) < 0.65;
    for (unsigned attempt = 0; attempt < ATTEMPTS && band->loops > 0; attempt++) {
        const Transform transform = random_transform(random, band, with_vectors && attempt < ATTEMPTS * 3 / 4);
        if (transform_check(&transform, band, "random.c", NULL) == legal)
            return transform;
    }
    return transform_identity();
}

static void share_among_threads(GRand *random, const Band *band, Transform *transform)
{
    if (transform->streamed || transform->ahead || transform->outside >= band->loops || g_rand_double(random) < 0.7)
        return;
    Transform shared = *transform;
    shared.threads = (unsigned)g_rand_int_range(random, 2, 4);
    shared.parallel_loop = shared.order[g_rand_int_range(random, (int)shared.outside, (int)band->loops)];
    if (transform_check(&shared, band, "random.c", NULL))
        *transform = shared;
}

/* At most one of the options, with small blocks. */
static GPtrArray *choose_reshapings(GRand *random, const Function *function)
{
    g_autoptr(NestPlan) plan = nest_plan_new(function);
    GPtrArray *options = reshaping_options(plan);
    while (options->len > 1)
        g_ptr_array_remove_index(options, (unsigned)g_rand_int_range(random, 0, (int)options->len));
    for (unsigned axis = 0; axis < MAX_AXES && options->len > 0; axis++)
        ((Reshaping *)options->pdata[0])->sizes[axis] = (unsigned)g_rand_int_range(random, 1, 14);
    return options;
}

/* Threads take their turns backwards, which shows a dependence between them as a race might not. */
static GString *with_threads_reversed(const char *text)
{
    g_autoptr(GRegex) loop = g_regex_new("for \\(long (thread\\w*) = 0; \\w+ < (\\d+); \\w+\\+\\+\\)", 0, 0, NULL);
    g_autofree char *reversed = g_regex_replace(loop, text, -1, 0, "for (long \\1 = \\2; \\1-- > 0;)", 0, NULL);
    return g_string_new(reversed);
}

/* The new loops count their runs, since falling back to the original ones would pass every comparison. */
static char *counting_runs(const char *text)
{
    GString *counting = with_threads_reversed(text);
    const char *choice = strstr(counting->str, "const int applies");
    if (choice)
        g_string_insert(counting, strstr(strstr(choice, "if ("), "{") + 1 - counting->str, " new_runs++;");
    g_string_replace(counting, "original_", "transformed_", 0);
    return g_string_free(counting, false);
}

static Case make_case(GRand *random, unsigned number, bool legal)
{
    Case made = {0};
    g_autofree char *name = g_strdup_printf("original_%u", number);
    const bool is_solver = legal && number % 4 >= 2;
    made.original = (is_solver ? random_solver : random_nest)(random, name, &made.type);
    made.original = random_dialect(random, made.original, name, made.type);
    g_autoptr(GError) error = NULL;
    g_autoptr(Function) function = function_read(&(ReadRequest){.path = "random.c", .text = made.original}, &error);
    assert_no_error(error);
    /* Now and then a loop is empty, or a flat subscript leaves its row. Too many would fail the count of new runs. */
    if (function->regions->len == 0) {
        made.transformed = counting_runs(made.original);
        return made;
    }
    const bool streams = legal && number % 4 == 0;
    g_autoptr(GPtrArray) reshapings = legal && !streams && number != 2 ? choose_reshapings(random, function) : NULL;
    g_autoptr(NestPlan) plan =
        streams && g_rand_boolean(random) ? nest_plan_as_written(function) : nest_plan_reshaped(function, reshapings);
    g_autofree Transform *transforms = g_new(Transform, plan->bands->len);
    for (unsigned b = 0; b < plan->bands->len; b++) {
        const Band *band = g_ptr_array_index(plan->bands, b);
        transforms[b] = streams ? choose_streaming(random, band) : choose(random, band, legal);
        if (legal && number % 4 == 1 && band->loops > 0 && ahead_chunk(band, &transforms[b]) > 0)
            transforms[b].ahead = 16;
        if (legal)
            share_among_threads(random, band, &transforms[b]);
    }
    /* A search stops isl wherever it has got to, which must leave no trace. */
    quota_begin(function->isl, 1UL << g_rand_int_range(random, 4, 15));
    g_free(nest_plan_emit(plan, &(EmitRequest){.transforms = transforms}));
    quota_end(function->isl);
    g_autofree char *text = nest_plan_emit(plan, &(EmitRequest){.transforms = transforms});
    made.transformed = counting_runs(text);
    return made;
}

static void append_pair(GString *text, const Case *item, unsigned number)
{
    g_string_append_printf(text, "{{(void (*)(void))original_%u, (void (*)(void))transformed_%u}, ", number, number);
    if (strstr(item->original, "_global"))
        g_string_append_printf(text, "{original_%u_global, transformed_%u_global}", number, number);
    else
        g_string_append(text, "{0, 0}");
    g_string_append_printf(text, ", %u, %d},\n", value_type_bytes(item->type), value_type_is_floating(item->type));
}

/* The line of programs/compare_nests.c for each case. */
static GStrv compare_forms(const GArray *cases, Target target)
{
    g_autoptr(GString) text = g_string_new("unsigned long new_runs;\n");
    for (unsigned c = 0; c < cases->len; c++)
        g_string_append_printf(text, "%s\n%s\n", g_array_index(cases, Case, c).original,
                               g_array_index(cases, Case, c).transformed);
    g_autofree char *driver = read_file(NULL, "tests/nest/programs/compare_nests.c");
    g_string_append_printf(text, "%sconst int NEST_WIDTH = %d, NEST_ARRAYS = %d;\nconst NestPair NEST_PAIRS[] = {\n",
                           driver, RANDOM_NEST_WIDTH, RANDOM_NEST_ARRAYS);
    for (unsigned c = 0; c < cases->len; c++)
        append_pair(text, &g_array_index(cases, Case, c), c);
    g_string_append(text, "{.forms = {0}}};\n");
    g_autofree char *output = native_output(target, text->str, target == TARGET_HOST ? FLAGS "-march=native" : FLAGS);
    GStrv lines = g_strsplit(g_strchomp(output), "\n", -1);
    assert_int_equal(g_strv_length(lines), cases->len);
    return lines;
}

typedef struct {
    Target target;
    unsigned cases, ran_new_loops, disagreed;
    GString *texts; /* of the cases whose new loops ran */
} Tally;

static void run_batch(guint32 seed, bool legal, Tally *tally)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GArray) cases = g_array_new(false, false, sizeof(Case));
    g_array_set_clear_func(cases, case_clear);
    for (unsigned number = 0; number < CASES_IN_BATCH; number++) {
        const Case made = make_case(random, number, legal);
        g_array_append_val(cases, made);
    }
    g_auto(GStrv) lines = compare_forms(cases, tally->target);
    for (unsigned number = 0; number < cases->len; number++) {
        const Case *item = &g_array_index(cases, Case, number);
        const bool agreed = g_str_has_prefix(lines[number], "agrees"), is_new = strstr(lines[number], "new loops");
        if (legal && !agreed) {
            fputs(item->transformed, stderr);
            fail_msg("seed %u, case %u differs from its original", seed, number);
        }
        tally->cases++;
        tally->disagreed += !agreed;
        tally->ran_new_loops += is_new;
        if (is_new)
            g_string_append(tally->texts, item->transformed);
    }
}

static void legal_transformations_change_no_bit(void **state)
{
    (void)state;
    g_autoptr(GString) texts = g_string_new(NULL);
    Tally tally = {.texts = texts};
    const guint32 first = setting("CACHETRIAL_TEST_SEED", 1);
    for (guint32 seed = first; seed < first + setting("CACHETRIAL_TEST_BATCHES", 10); seed++)
        run_batch(seed, true, &tally);
    print_message("%u nests, of which %u ran new loops\n", tally.cases, tally.ran_new_loops);
    assert_true(tally.ran_new_loops > tally.cases * 19 / 20);
    static const char *const features[] = {"time tiles of",
                                           "followed by its updates",
                                           "after its updates",
                                           "fused in blocks",
                                           "loop split round",
                                           "behind the last",
                                           "_stage[",
                                           "_any",
                                           "sums reassociated",
                                           "threads",
                                           "_kernel(size_t n",
                                           "_global[",
                                           "_AT(",
                                           "(*(",
                                           "B[101][101]",
                                           "typedef double",
                                           "#pragma scop",
                                           "sqrt(",
                                           "_kernel(unsigned n",
                                           "_most(B",
                                           "_MIN(m",
                                           "fmin(",
                                           "*row",
                                           "continue;",
                                           "(holds)",
                                           "omp simd",
                                           "while (",
                                           "tiles of",
                                           "unrolled and jammed",
                                           "register tile",
                                           " packed",
                                           "transposed in registers",
                                           "_each[",
                                           "terms[",
                                           "__builtin_convertvector",
                                           "in whole lines",
                                           "element by element",
                                           "interleaved streams",
                                           "iterations ahead"};
    for (size_t f = 0; f < G_N_ELEMENTS(features); f++)
        if (!strstr(texts->str, features[f]))
            fail_msg("no case had \"%s\"", features[f]);
}

static void nor_do_they_on_aarch64(void **state)
{
    (void)state;
    need_emulated_aarch64();
    g_autoptr(GString) texts = g_string_new(NULL);
    Tally tally = {.target = TARGET_AARCH64, .texts = texts};
    const guint32 first = setting("CACHETRIAL_TEST_SEED", 1);
    for (guint32 seed = first; seed < first + setting("CACHETRIAL_TEST_BATCHES", 2); seed++)
        run_batch(seed, true, &tally);
    assert_true(tally.ran_new_loops > tally.cases * 9 / 10);
    static const char *const features[] = {"register tile", " packed", "time tiles of", "fused in blocks",
                                           "in whole lines"};
    for (size_t f = 0; f < G_N_ELEMENTS(features); f++)
        assert_contains(texts->str, features[f]);
}

/* Shows both that the comparison can fail and that the check does not refuse idly. A dependence between sums of
 * integers, or on a value that is overwritten anyway, may be broken without a trace. */
static void refused_transformations_often_would_change_results(void **state)
{
    (void)state;
    g_autoptr(GString) texts = g_string_new(NULL);
    Tally tally = {.texts = texts};
    for (guint32 seed = 1; seed <= 3; seed++)
        run_batch(seed, false, &tally);
    print_message("%u of %u refused transformations changed a result\n", tally.disagreed, tally.ran_new_loops);
    assert_true(tally.disagreed * 4 > tally.ran_new_loops);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(legal_transformations_change_no_bit),
        cmocka_unit_test(nor_do_they_on_aarch64),
        cmocka_unit_test(refused_transformations_often_would_change_results),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
