/* Loops with non-temporal stores: they change no bit at any length or address, they do stream, and each instruction set
 * gets its own instructions. */
#include "base/process.h"
#include "nest/emit/emit.h"
#include "nest/read/read.h"
#include "nest/streaming.h"
#include "support/native.h"
#include "support/support.h"
#include "toolchain/build.h"

#include <dlfcn.h>
#include <string.h>

#define STRICT "-std=c99 -Wall -Wextra -Wpedantic -Wshadow -Wcast-qual -Wno-unused-parameter -Werror -ffp-contract=off "

/* Every length up to the first is tried. Interleaving starts at a page, so a few longer ones follow. */
enum { EVERY_LENGTH = 200, LONGEST = 20000, ROWS = 3, LINE = STREAM_LINE_BYTES, ARRAYS = 3 };

typedef enum { BY_ELEMENTS, BY_LINES, INTERLEAVED, PREFETCHED } Form;

typedef struct {
    ValueType type;
    Form form;
    const char *loops;   /* over `int n, T *p, T *q, const T *x` */
    unsigned stores;     /* for each n */
    const char *feature; /* of the text */
} Case;

#define EACH "for (int i = 0; i < n; i++) "
#define EACH_ROW "for (int j = 0; j < 3; j++) "

static const Case CASES[] = {
    {VALUE_F32, BY_LINES, EACH "p[i] = 1.5f * x[i] + q[i];", 1, "float_x"},
    {VALUE_F32, BY_ELEMENTS, EACH "p[i] = 1.5f * x[i] + q[i];", 1, "element by element"},
    {VALUE_F64, BY_LINES, EACH "p[i] += 0.3 * x[i];", 1, "double_x"},
    {VALUE_F64, BY_ELEMENTS, EACH "{ p[i] = x[i] / 3; p[i] *= p[i]; q[i] -= p[i]; }", 2, "p_value"},
    {VALUE_F64, INTERLEAVED, EACH "p[i] = x[i] + 3 * q[i] + i;", 1, "2 interleaved streams"},
    {VALUE_I32, INTERLEAVED, EACH "{ p[i] = x[i] + 1; q[n - 1 - i] = x[i]; }", 2, "2 interleaved streams"},
    {VALUE_F64, PREFETCHED, EACH "p[i] = x[i];", 1, "__builtin_prefetch"},
    {VALUE_F32, BY_LINES, EACH "{ p[i] = x[i] * x[i]; q[i] = p[i] > 0.2f ? p[i] : -x[i]; }", 2, "q_line[lane]"},
    {VALUE_I64, BY_LINES, EACH "{ p[i] = x[i] >> 2; q[i] = p[i] - x[i]; }", 2, "p, q streamed in whole lines"},
    {VALUE_F64, BY_LINES, EACH "p[i] = x[i] + 1; " EACH "q[i] = 2 * p[i];", 2, "q streamed in whole lines"},
    {VALUE_I32, BY_LINES, "for (int i = n - 1; i >= 0; i--) p[i] = x[n - i] ^ i;", 1, "p_line[15 - lane]"},
    {VALUE_I16, BY_LINES, EACH "p[i] = x[i] + x[i + 1];", 1, "p_line[32]"},
    {VALUE_U8, INTERLEAVED, EACH "p[i] = x[i] / 3;", 1, "p_line[64]"},
    {VALUE_F64, BY_LINES, EACH_ROW EACH "p[j * n + i] = x[i * 3 + j];", ROWS, "whole lines"},
    {VALUE_F64, BY_LINES,
     EACH_ROW "{ double sum = 0; " EACH "{ p[j * n + i] = x[i] * j; sum += p[j * n + i]; } q[j] = sum; }", ROWS,
     "terms"},
    {VALUE_F32, BY_LINES, EACH "if (i < 7) p[i] = 0; else p[i] = x[i - 7];", 1, "whole lines"},
    {VALUE_U32, BY_LINES, EACH "p[2 * i] = x[i];", 1, "element by element"},
    {VALUE_F32, BY_LINES, EACH "p[i + 1] = p[i] * 0.5f + x[i];", 1, "element by element"},
};

/* Every store of an innermost loop streams. */
static Transform transform_in_form(const Band *band, Form form)
{
    Transform transform = streaming_start(band);
    for (unsigned o = 0; o < band->operands->len && band->loops > 0; o++)
        transform.streamed |= streaming_bit(band, g_ptr_array_index(band->operands, o));
    if (form != BY_ELEMENTS && transform.streamed)
        streaming_apply(band, &transform, transform.streamed, 32);
    Transform options[STREAM_MAX_OPTIONS];
    const unsigned count = streaming_options(band, &transform, options);
    if (form == INTERLEAVED || form == PREFETCHED)
        transform = options[form == INTERLEAVED ? 0 : count - 1];
    return transform;
}

static char *streamed(const char *text, Form form)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Function) function = function_read(&(ReadRequest){.path = "k.c", .text = text}, &error);
    assert_no_error(error);
    g_autoptr(NestPlan) plan = nest_plan_as_written(function);
    g_autofree Transform *transforms = g_new(Transform, plan->bands->len);
    for (unsigned b = 0; b < plan->bands->len; b++)
        transforms[b] = transform_in_form(g_ptr_array_index(plan->bands, b), form);
    return nest_plan_emit(plan, &(EmitRequest){.transforms = transforms});
}

static char *case_text(size_t c, const char *prefix)
{
    const char *type = value_type_name(CASES[c].type);
    return g_strdup_printf("void %s_%zu(int n, %s *p, %s *q, const %s *x)\n{\n    %s\n}\n", prefix, c, type, type, type,
                           CASES[c].loops);
}

/* Both forms of every case, in one file. */
static int write_cases(void **state)
{
    GString *file = g_string_new(NULL);
    for (size_t c = 0; c < G_N_ELEMENTS(CASES); c++) {
        g_autofree char *original = case_text(c, "original");
        g_autofree char *renamed = case_text(c, "streamed");
        g_autofree char *text = streamed(renamed, CASES[c].form);
        assert_contains(text, CASES[c].feature);
        g_string_append_printf(file, "%s%s", original, text);
    }
    *state = g_string_free(file, false);
    return 0;
}

static int free_cases(void **state)
{
    g_free(*state);
    return 0;
}

static void *load_counting(const char *text, const char *flags)
{
    g_autofree char *counting = native_counting_streams(text);
    g_autoptr(GError) error = NULL;
    g_autoptr(Toolchain) toolchain = toolchain_new(g_getenv("CACHETRIAL_TEST_CC"), flags, NULL, &error);
    assert_no_error(error);
    g_autofree char *path = toolchain_build(toolchain, &(BuildRequest){.kind = BUILD_SHARED, .text = counting}, &error);
    assert_no_error(error);
    void *library = dlopen(path, RTLD_NOW);
    assert_non_null(library);
    return library;
}

typedef void Loops(int n, void *p, void *q, const void *x);

typedef struct {
    const Case *item;
    Loops *forms[2];
    unsigned long *streamed_bytes, *fences;
    char *inputs, *memory[2];
} Runner;

/* The room for an array, with some to spare on either side. */
static size_t room_bytes(const Case *item, int n)
{
    const size_t used = (size_t)(strstr(item->loops, EACH_ROW) ? ROWS : 2) * (size_t)n * value_type_bytes(item->type);
    return (used / LINE + 4) * LINE;
}

static void *function_named(void *library, const char *prefix, size_t c)
{
    g_autofree char *name = g_strdup_printf("%s_%zu", prefix, c);
    return dlsym(library, name);
}

static Runner runner_new(void *library, size_t c)
{
    Runner runner = {&CASES[c], .streamed_bytes = dlsym(library, "streamed_bytes"), .fences = dlsym(library, "fences")};
    *(void **)&runner.forms[0] = function_named(library, "original", c);
    *(void **)&runner.forms[1] = function_named(library, "streamed", c);
    const size_t bytes = ARRAYS * room_bytes(runner.item, LONGEST);
    runner.inputs = g_malloc(bytes);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t at = 0; at < bytes; at += sizeof(double)) {
        const double value = g_rand_double(random) - 0.3;
        const float pair[2] = {(float)value, (float)g_rand_double(random)};
        memcpy(runner.inputs + at, runner.item->type == VALUE_F32 ? (const void *)pair : &value, sizeof value);
    }
    for (unsigned form = 0; form < 2; form++)
        runner.memory[form] = g_aligned_alloc(1, bytes, LINE);
    return runner;
}

static void runner_clear(Runner *runner)
{
    g_free(runner->inputs);
    g_aligned_free(runner->memory[0]);
    g_aligned_free(runner->memory[1]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Runner, runner_clear)

/* Runs both forms with the arrays at these offsets in bytes, and compares all the memory round them too. */
static void compare(const Runner *runner, int n, size_t p, size_t q, size_t x)
{
    const size_t bytes = ARRAYS * room_bytes(runner->item, n);
    *runner->streamed_bytes = *runner->fences = 0;
    for (unsigned form = 0; form < 2; form++) {
        char *memory = memcpy(runner->memory[form], runner->inputs, bytes);
        runner->forms[form](n, memory + LINE + p, memory + LINE + q, memory + LINE + x);
    }
    if (memcmp(runner->memory[0], runner->memory[1], bytes) != 0)
        fail_msg("`%s` differs for n=%d at offsets %zu, %zu and %zu", runner->item->loops, n, p, q, x);
}

/* A second output meets each misalignment of the first at every other one, over the lengths. */
static void check_case(void *library, size_t c)
{
    g_auto(Runner) runner = runner_new(library, c);
    const size_t element = value_type_bytes(runner.item->type);
    for (int n = 0; n <= LONGEST; n = n < EVERY_LENGTH ? n + 1 : n * 5 / 2 + 13) {
        const size_t room = room_bytes(runner.item, n);
        for (size_t skew = 0; skew < LINE; skew += element) {
            compare(&runner, n, skew, room + (size_t)n * element % LINE, 2 * room + (size_t)n / 3 * element % LINE);
            if (n <= 7) /* too short for some statement to run, which is left to the original loops */
                continue;
            assert_int_equal(*runner.streamed_bytes, (size_t)n * runner.item->stores * element);
            assert_int_equal(*runner.fences, 1);
        }
        for (size_t shift = 0; shift <= 2 * element; shift += element) {
            compare(&runner, n, element, room, shift);
            assert_true(n < 16 || *runner.streamed_bytes == 0);
            compare(&runner, n, element, shift, room);
        }
    }
}

static void every_length_misalignment_and_overlap_changes_no_bit(void **state)
{
    static const char *const flags[] = {STRICT "-fwrapv -O3 -march=native", STRICT "-fwrapv -O1"};
    for (size_t f = 0; f < G_N_ELEMENTS(flags); f++) {
        void *library = load_counting(*state, flags[f]);
        for (size_t c = 0; c < G_N_ELEMENTS(CASES); c++)
            check_case(library, c);
        dlclose(library);
    }
}

#define TRIAD                                                                                                          \
    "#ifndef REAL\n#define REAL double\n#endif\n"                                                                      \
    "void triad(int n, REAL *a, const REAL *b, const REAL *c)\n{\n    " EACH "a[i] = b[i] + 3 * c[i];\n}\n"

/* The host's objdump knows only the host, so for another target this is the assembly. White space is made one blank. */
static CommandRun disassembled(const char *text, const char *compiler, const char *flags)
{
    g_autofree char *folder = temp_folder();
    g_free(temp_file(folder, "k.c", text));
    g_autofree char *script =
        g_strdup_printf("%s " STRICT "-Wconversion -O2 %s k.c %s && tr -s ' \\t' ' ' <k.s", compiler, flags,
                        strstr(flags, "--target") ? "-S" : "-c && objdump -d k.o >k.s");
    CommandRun run = run_shell(folder, script);
    assert_status(run, 0);
    return run;
}

static void each_instruction_set_gets_its_own_stores_and_fence(void **state)
{
    (void)state;
    static const struct {
        const char *compiler, *flags, *wanted[3], *unwanted;
    } targets[] = {
        {"clang-19", "--target=x86_64-linux-gnu", {" movntps %xmm", "movnti", "sfence"}, "vmov"},
        {"clang-19", "--target=x86_64-linux-gnu -mavx2", {"vmovntps %ymm", "movnti", "sfence"}, "zmm"},
        {"clang-19", "--target=x86_64-linux-gnu -march=skylake-avx512", {"vmovntps %zmm", "movnti", "sfence"}, "call"},
        {"clang-19", "--target=aarch64-linux-gnu", {"stnp q", "stnp w", "dmb ishst"}, " bl "},
        {"clang-19", "--target=riscv64-linux-gnu", {"triad:", "sd ", "ret"}, "fence"},
#ifdef __x86_64__
        {"cc", "", {" movntps %xmm", "movnti", "sfence"}, "vmov"},
        {"cc", "-mavx2 -masm=intel", {"vmovntps %ymm", "movnti", "sfence"}, "zmm"},
        {"cc", "-mavx512f -DREAL=float", {"vmovntps %ymm", "movnti %e", "sfence"}, "call"},
        {"cc", "-mavx512f", {"vmovntps %zmm", "movnti", "sfence"}, "call"},
#else
        {"cc", "", {"stnp q", "stnp w", "dmb ishst"}, " bl "},
#endif
    };
    g_autofree char *text = streamed(TRIAD, BY_LINES);
    for (size_t t = 0; t < G_N_ELEMENTS(targets); t++) {
        g_auto(CommandRun) run = disassembled(text, targets[t].compiler, targets[t].flags);
        for (size_t w = 0; w < G_N_ELEMENTS(targets[t].wanted); w++)
            assert_contains(run.out, targets[t].wanted[w]);
        assert_lacks(run.out, targets[t].unwanted);
    }
}

static void clang_finds_nothing_to_warn_of(void **state)
{
    g_autofree char *folder = temp_folder();
    g_free(temp_file(folder, "k.c", *state));
    g_auto(CommandRun) run = run_shell(folder, "clang-19 " STRICT "-fsyntax-only k.c");
    assert_status(run, 0);
}

static void the_definitions_follow_a_byte_order_mark_and_the_line_ends(void **state)
{
    (void)state;
    g_autoptr(GString) original = g_string_new("\xEF\xBB\xBF" TRIAD);
    g_string_replace(original, "\n", "\r\n", 0);
    g_autofree char *text = streamed(original->str, BY_LINES);
    assert_true(g_str_has_prefix(text, "\xEF\xBB\xBF/* cachetrial: "));
    assert_false(g_regex_match_simple("[^\r]\n", text, G_REGEX_RAW, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_length_misalignment_and_overlap_changes_no_bit),
        cmocka_unit_test(each_instruction_set_gets_its_own_stores_and_fence),
        cmocka_unit_test(clang_finds_nothing_to_warn_of),
        cmocka_unit_test(the_definitions_follow_a_byte_order_mark_and_the_line_ends),
    };
    return cmocka_run_group_tests(tests, write_cases, free_cases);
}
