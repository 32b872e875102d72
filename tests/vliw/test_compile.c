#include "support/support.h"
#include "vliw/agreement.h"

#include <string.h>

static void assert_agrees(const VliwSources *sources)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Toolchain) toolchain = toolchain_new("clang-19", "", NULL, &error);
    assert_no_error(error);
    unsigned runs = 0;
    sources_agree(sources, toolchain, 300, 1, &runs, &error);
    assert_no_error(error);
    assert_true(runs > 0);
}

static VliwProgram *load_text(const char *text, GError **error)
{
    g_autofree char *folder = folder_with(text);
    return vliw_program_load(&(VliwSources){.sources = (const char *[]){"in.c", NULL}, .directory = folder}, error);
}

static Image *compile_text(const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(VliwProgram) program = load_text(text, &error);
    assert_no_error(error);
    const VliwMachine machine = vliw_machine_default();
    return vliw_compile(program, &machine, NULL);
}

static uint32_t index_of(const Image *image, const char *name)
{
    uint32_t f = 0;
    while (f < image->function_count && strcmp(image->functions[f].name, name) != 0)
        f++;
    assert_true(f < image->function_count);
    return f;
}

static void the_language_means_what_it_does_natively(G_GNUC_UNUSED void **state)
{
    const char *const files[] = {"tests/vliw/programs/language.c", NULL};
    assert_agrees(&(VliwSources){.sources = files});
    assert_agrees(&(VliwSources){.sources = files, .flags = (const char *[]){"-O0", NULL}});
}

static void arithmetic_is_right_at_every_width(G_GNUC_UNUSED void **state)
{
    const char *const files[] = {"tests/vliw/programs/arithmetic.c", NULL};
    assert_agrees(&(VliwSources){.sources = files});
}

static void random_programs_agree(G_GNUC_UNUSED void **state)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Toolchain) toolchain = toolchain_new("gcc", "", NULL, &error);
    unsigned agreed = 0;
    for (guint32 seed = 1; agreed < 3 && seed < 20; seed++) {
        unsigned runs = 0;
        random_program_agrees(seed, toolchain, &runs, &error);
        assert_no_error(error);
        agreed += runs > 0;
    }
    assert_int_equal(agreed, 3);
}

static void files_link_and_may_replace_the_library(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = folder_with("extern int table[]; int other(void); int atoi(const char *);\n"
                                          "static int own = 1; extern int absent(void) __attribute__((weak));\n"
                                          "int (*volatile parse)(const char *) = atoi;\n"
                                          "int main(void) { return own++ + other() + table[1] + parse(\"5\") +\n"
                                          "  (absent ? absent() : 0) + (sizeof(long) == 4 && (char)200 < 0); }\n");
    g_free(temp_file(folder, "-other.c",
                     "static int own = 20; int table[] = {0, SIZE}; int other(void) { return own++; }\n"
                     "int atoi(const char *text) { return 100; } float unreached(float x) { return x / 3; }\n"));
    g_autoptr(GError) error = NULL;
    const VliwSources sources = {(const char *[]){"in.c", "-other.c", NULL}, (const char *[]){"-DSIZE=4", NULL}, NULL,
                                 folder};
    g_autoptr(VliwProgram) program = vliw_program_load(&sources, &error);
    assert_no_error(error);
    const VliwMachine machine = vliw_machine_default();
    g_autoptr(Image) image = vliw_compile(program, &machine, NULL);
    g_autoptr(Simulation) run = vliw_simulate(image, &machine, &AGREEMENT_RUN, &error);
    assert_no_error(error);
    assert_int_equal(run->status, 1 + 20 + 4 + 100 + 1);

    const VliwSources twice = {.sources = (const char *[]){"in.c", "in.c", NULL}, .directory = folder};
    assert_null(vliw_program_load(&twice, &error));
    assert_error(error, ERROR_INPUT, "multiply defined");
}

static void what_the_model_lacks_is_refused_with_its_line(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"int absent(void);\nint main(void) {\n\n return absent(); }", "in.c:4: neither the sources nor"},
        {"int absent(void), (*volatile p)(void) = absent; int main(void) { return p(); }", "in.c: in p: neither"},
        {"extern int absent;\nint main(void) { return absent; }", "in.c:2: neither the sources nor"},
        {"int main(void) {\n __asm__ volatile(\"nop\"); }", "in.c:2: the model cannot run inline assembly"},
        {"volatile int __attribute__((vector_size(16))) v;\nint main(void) { v += v; }",
         "in.c:2: the model has no vec"},
        {"volatile char huge[3u << 29]; int main(void) { return huge[1]; }", "more than 1 GiB"},
        {"int f(void) { return 1; }", "in.c: there is no function main"},
        {"int main(void) {\n return x; }", "in.c:2: use of undeclared identifier"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(load_text(cases[i][0], &error));
        assert_error(error, ERROR_INPUT, cases[i][1]);
    }
}

static void floating_point_is_refused_only_if_it_runs(G_GNUC_UNUSED void **state)
{
    static const char *const uses[] = {"return n / 3.5;", "printf(\"%f\", 1.5);", "return sqrt(n) > 1;",
                                       "return pointer(n);", "return (long double)n * kept;"};
    const VliwMachine machine = vliw_machine_default();
    for (size_t i = 0; i < G_N_ELEMENTS(uses); i++) {
        g_autofree char *text =
            g_strdup_printf("#include <math.h>\n#include <stdio.h>\nfloat kept; float half(int n) { return n / 2.0f; } "
                            "float (*volatile pointer)(int) = half;\nint main(int n, char **v) { if (n > 1) { "
                            "puts(v[1]); %s } return 7; }",
                            uses[i]);
        g_autoptr(Image) image = compile_text(text);
        g_autoptr(GError) error = NULL;
        g_autoptr(Simulation) run = vliw_simulate(image, &machine, &AGREEMENT_RUN, &error);
        assert_no_error(error);
        assert_int_equal(run->status, 7);
        const SimulationRequest verbose = {(const char *[]){"-v", NULL}, .timeout_seconds = 300};
        assert_null(vliw_simulate(image, &machine, &verbose, &error));
        assert_error(error, ERROR_INPUT, "in.c:4: in main on the model, the program uses floating point");
    }
}

/* With one memory unit, two loads a term cannot take under two cycles; one term at a time takes eight. */
static void a_dot_product_keeps_the_memory_unit_busy(G_GNUC_UNUSED void **state)
{
    g_autoptr(Image) image =
        compile_text("__attribute__((noinline)) int dot(const int *x, const int *y, int n)\n"
                     "{ int sum = 0; for (int i = 0; i < n; i++) sum += x[i] * y[i]; return sum; }\n"
                     "int a[4000], b[4000]; int main(int n, char **v) { return dot(a, b, 4000 * n); }\n");
    const VliwMachine machine = vliw_machine_default();
    g_autoptr(Simulation) run = vliw_simulate(image, &machine, &AGREEMENT_RUN, NULL);
    const CycleParts *parts = &run->functions[index_of(image, "dot")].parts;
    assert_in_range(parts->calc + parts->interlock + parts->branch, 2 * 4000, 3 * 4000);
}

static void a_loop_that_asks_not_to_be_unrolled_is_not(G_GNUC_UNUSED void **state)
{
    g_autoptr(Image) image = compile_text("int main(int n, char **v) { int sum = 0;\n#pragma nounroll\n"
                                          "for (int i = 0; i < n; i++) sum += v[0][i]; return sum; }\n");
    unsigned loads = 0;
    for (const Site *site = image->sites; site < image->sites + image->site_count; site++)
        loads += site->function == index_of(image, "main") && !site->is_frame;
    assert_int_equal(loads, 2);
}

static void a_volatile_read_happens_though_its_value_is_unused(G_GNUC_UNUSED void **state)
{
    g_autoptr(Image) image =
        compile_text("volatile char a[100][32]; int main(void) { for (int i = 0; i < 100; i++) (void)a[i][0]; }");
    const VliwMachine machine = vliw_machine_default();
    g_autoptr(Simulation) run = vliw_simulate(image, &machine, &AGREEMENT_RUN, NULL);
    uint64_t reads = 0;
    for (uint32_t s = 0; s < image->site_count; s++)
        reads += image->sites[s].function == index_of(image, "main") && !image->sites[s].is_frame
                     ? run->sites[s].accesses
                     : 0;
    assert_int_equal(reads, 100);
}

static void a_load_moves_above_its_guard_and_cannot_fault(G_GNUC_UNUSED void **state)
{
    g_autoptr(Image) image = compile_text("__attribute__((noinline)) int third(const int *p, int *count)\n"
                                          "{ if (*count * 7 != 63 * (p == 0)) *count = p[2] * 5; return 0; }\n"
                                          "int count = 9, *volatile null;\n"
                                          "int main(void) { return third(null, &count) + count; }\n");
    const ImageFunction *third = &image->functions[index_of(image, "third")];
    const Operation *operation = &image->operations[image->bundles[third->first_bundle].first];
    unsigned dismissible = 0;
    for (; opcode_unit(operation->opcode) != UNIT_BRANCH; operation++)
        dismissible += operation->is_dismissible;
    assert_int_equal(dismissible, 1);
    const VliwMachine machine = vliw_machine_default();
    g_autoptr(GError) error = NULL;
    g_autoptr(Simulation) run = vliw_simulate(image, &machine, &AGREEMENT_RUN, &error);
    assert_no_error(error);
    assert_int_equal(run->status, 9);
}

static void spills_follow_the_number_of_registers(G_GNUC_UNUSED void **state)
{
    const VliwSources sources = {.sources = (const char *[]){"tests/vliw/programs/language.c", NULL}};
    g_autoptr(VliwProgram) program = vliw_program_load(&sources, NULL);
    VliwMachine machine = vliw_machine_default();
    uint32_t last = UINT32_MAX;
    for (machine.registers = 32; machine.registers <= 128; machine.registers *= 2) {
        g_autoptr(Image) image = vliw_compile(program, &machine, NULL);
        const uint32_t spills = image->functions[index_of(image, "crowd")].spills;
        assert_in_range(spills, 1, last - 1);
        assert_int_equal(image->functions[index_of(image, "draw")].spills, 0);
        last = spills;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_language_means_what_it_does_natively),
        cmocka_unit_test(arithmetic_is_right_at_every_width),
        cmocka_unit_test(random_programs_agree),
        cmocka_unit_test(files_link_and_may_replace_the_library),
        cmocka_unit_test(floating_point_is_refused_only_if_it_runs),
        cmocka_unit_test(what_the_model_lacks_is_refused_with_its_line),
        cmocka_unit_test(a_dot_product_keeps_the_memory_unit_busy),
        cmocka_unit_test(a_loop_that_asks_not_to_be_unrolled_is_not),
        cmocka_unit_test(a_volatile_read_happens_though_its_value_is_unused),
        cmocka_unit_test(a_load_moves_above_its_guard_and_cannot_fault),
        cmocka_unit_test(spills_follow_the_number_of_registers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
