/* Loops with non-temporal stores: they change no bit at any length or address, they do stream, and each instruction set
 * gets its own instructions. */
#include "nest/emit/emit.h"
#include "nest/read/read.h"
#include "nest/streaming.h"
#include "support/native.h"
#include "support/support.h"

#include <string.h>

#define STRICT "-std=c99 -Wall -Wextra -Wpedantic -Wshadow -Wcast-qual -Wno-unused-parameter -Werror -ffp-contract=off "

enum { ROWS = 3 };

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
    {VALUE_F32, BY_LINES, EACH "{ p[i] = x[i] * x[i]; q[i] = p[i] > 0.2f ? p[i] : -x[i]; }", 2, "float_x8_mask"},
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

static void compare_forms(const char *cases, Target target, const char *flags, int every_length)
{
    g_autofree char *counting = native_counting_streams(cases);
    g_autofree char *driver = read_file(NULL, "tests/nest/programs/compare_streams.c");
    g_autoptr(GString) text = g_string_new(counting);
    g_string_append_printf(text, "%sconst int EVERY_LENGTH = %d;\nconst LoopsPair PAIRS[] = {\n", driver, every_length);
    for (size_t c = 0; c < G_N_ELEMENTS(CASES); c++)
        g_string_append_printf(text,
                               "{{(void (*)(void))original_%zu, (void (*)(void))streamed_%zu}, %u, %u, %d, %d},\n", c,
                               c, value_type_bytes(CASES[c].type), CASES[c].stores,
                               strstr(CASES[c].loops, EACH_ROW) ? ROWS : 2, CASES[c].type == VALUE_F32);
    g_string_append(text, "{.forms = {0}}};\n");
    g_autofree char *compared = native_output(target, text->str, flags);
    assert_int_equal(g_ascii_strtoull(compared, NULL, 10), G_N_ELEMENTS(CASES));
}

static void every_length_misalignment_and_overlap_changes_no_bit(void **state)
{
    compare_forms(*state, TARGET_HOST, STRICT "-fwrapv -O3 -march=native", 200);
    compare_forms(*state, TARGET_HOST, STRICT "-fwrapv -O1", 200);
}

static void nor_does_it_on_aarch64(void **state)
{
    need_emulated_aarch64();
    compare_forms(*state, TARGET_AARCH64, STRICT "-fwrapv -O2", 70);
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
        cmocka_unit_test(nor_does_it_on_aarch64),
        cmocka_unit_test(each_instruction_set_gets_its_own_stores_and_fence),
        cmocka_unit_test(clang_finds_nothing_to_warn_of),
        cmocka_unit_test(the_definitions_follow_a_byte_order_mark_and_the_line_ends),
    };
    return cmocka_run_group_tests(tests, write_cases, free_cases);
}
