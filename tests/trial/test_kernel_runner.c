/* Verifying kernels: what is right must pass, and each planted fault must be found. */
#include "support/support.h"
#include "trial/launch.h"
#include "trial/trial.h"

#include <math.h>

typedef struct {
    Kernel *kernel;
    Trials *trials; /* NULL after `error` */
    GError *error;
} Subject;

static void subject_clear(Subject *subject)
{
    trials_free(subject->trials);
    kernel_free(subject->kernel);
    g_clear_error(&subject->error);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Subject, subject_clear)

static Toolchain *toolchain;

static Subject open_with(const char *text, const char *set, const char *init, double timeout_seconds)
{
    Subject subject = {0};
    const KernelRequest request = {.path = "kernel.c", .text = text, .function = "f", .set = set, .init = init};
    subject.kernel = kernel_load(&request, toolchain, &subject.error);
    assert_no_error(subject.error);
    const TrialSettings settings = {.repeats = 2, .seed = 1, .cpu = -1, .timeout_seconds = timeout_seconds};
    subject.trials = trials_open_kernel(subject.kernel, &settings, NULL, &subject.error);
    return subject;
}

static Subject open_kernel(const char *text, const char *set)
{
    return open_with(text, set, NULL, 0);
}

/* One build holds several variants, among which FAULT chooses at run time. */
#define FAULTS "extern long cachetrial_knobs[];\n#define FAULT cachetrial_knobs[0]\n"

static Probe probe_until(const Subject *subject, const char *text, long fault, double cutoff_seconds)
{
    assert_no_error(subject->error);
    g_autoptr(GError) error = NULL;
    Probe probe;
    trials_probe(subject->trials, &(Variant){.text = text, .knobs = {fault}}, cutoff_seconds, &probe, &error);
    assert_no_error(error);
    return probe;
}

static void expect(const Subject *subject, const char *text, long fault, Verdict verdict, const char *detail)
{
    Probe probe = probe_until(subject, text, fault, 0);
    if (probe.verdict != verdict)
        fail_msg("fault %ld is %s, not %s: %s", fault, verdict_name(probe.verdict), verdict_name(verdict),
                 probe.detail);
    assert_contains(probe.detail, detail);
    assert_true(probe.seconds > 0);
}

static void expect_right(const Subject *subject, const char *text, long fault)
{
    expect(subject, text, fault, VERDICT_INCONCLUSIVE, "");
}

/* Sums in FAULT % 100 interleaved parts, and leaves out the term FAULT / 100 of the last row. */
static void check_sums(const char *type, const char *term, const char *set)
{
    g_autofree char *head = g_strdup_printf(
        "typedef %s real;\n#define TERM %s\nvoid f(int m, int n, const real A[m][n], const real x[n], real y[m])", type,
        term);
    g_autofree char *original = g_strconcat(
        head, "{ for (int i = 0; i < m; i++) { real s = 0; for (int j = 0; j < n; j++) s += TERM; y[i] = s; } }", NULL);
    g_autofree char *variant =
        g_strconcat(FAULTS, head,
                    "{ for (int i = 0; i < m; i++) { real part[99] = {0}; y[i] = 0;\n"
                    "  for (int j = n - 1; j >= 0; j--)\n"
                    "    if (i < m - 1 || j + 1 != FAULT / 100) part[j % (FAULT % 100)] += TERM;\n"
                    "  for (int k = 0; k < 99; k++) y[i] += part[k]; } }",
                    NULL);
    g_auto(Subject) subject = open_kernel(original, set);
    for (long parts = 1; parts <= 64; parts *= 4)
        expect_right(&subject, variant, parts);
    for (long dropped = 1; dropped <= 1000; dropped += 333)
        expect(&subject, variant, 100 * dropped + 8, VERDICT_WRONG, "rounding allows");
}

static void reordered_sums_pass_and_one_dropped_term_in_a_thousand_does_not(G_GNUC_UNUSED void **state)
{
    check_sums("float", "A[i][j] * x[j]", "m=1000,n=1000");
    check_sums("float", "A[i][j] * A[i][j]", "m=1,n=1000");
    check_sums("double", "A[i][j] * x[j]", "m=300,n=1000");
}

static void cancellation_widens_the_bound_only_as_far_as_it_must(G_GNUC_UNUSED void **state)
{
    g_auto(Subject) subject = open_kernel("void f(int n, const double x[n], double y[n]) {\n"
                                          "  for (int i = 0; i < n; i++) y[i] = (x[i] + 1e6) * x[i] - 1e6 * x[i]; }",
                                          "n=5000");
    const char *variant = FAULTS "void f(int n, const double x[n], double y[n]) {\n"
                                 "  for (int i = 0; i < n; i++) y[i] = x[i] * x[i] + FAULT * 1e-7; }";
    expect_right(&subject, variant, 0);
    expect(&subject, variant, 1, VERDICT_WRONG, "y[0]: expected");
}

#define SCALE_HEAD "static void f(int n, double a, const double x[n], double y[n], int k[n])"
#define SCALE_LOOP "for (int i = 0; i < n; i++) { y[i] += a * x[i]; k[i] += i; }"
#define SCALE SCALE_HEAD "{" SCALE_LOOP "}\nint main(void) { f(0, 0, 0, 0, 0); }"

static void each_planted_fault_is_found_and_placed(G_GNUC_UNUSED void **state)
{
    g_auto(Subject) subject = open_kernel(SCALE, "n=100,a=-1.5");
    const char *variant =
        "#include <stdio.h>\n#include <stdlib.h>\n" FAULTS SCALE_HEAD "{\n"
        "  static int calls; if (FAULT == 1 || (FAULT == 2 && calls++)) return;\n" SCALE_LOOP "  switch (FAULT) {\n"
        "  case 0: puts(\"noise\"); if (n != 100 || a != -1.5) abort(); break;\n"
        "  case 3: y[7] = __builtin_nan(\"\"); break;\n"
        "  case 4: k[99]++; break;\n"
        "  case 5: y[n] = 0; break;\n"
        "  case 6: ((double *)x)[3] = 0; break;\n"
        "  case 7: y[0] = x[n + 5000]; break;\n"
        "  case 8: fputs(\"last words\\n\", stderr); abort();\n"
        "  case 9: exit(0);\n"
        "  case 10: y[5] += 0 * x[n]; break;\n"
        "  case 11: for (;;) __asm__ volatile(\"\"); } }";
    expect_right(&subject, variant, 0);
    expect(&subject, variant, 1, VERDICT_WRONG, "left unchanged");
    expect(&subject, variant, 2, VERDICT_WRONG, "left unchanged");
    expect(&subject, variant, 3, VERDICT_WRONG, "got NaN");
    expect(&subject, variant, 4, VERDICT_WRONG, "k[99]: expected");
    expect(&subject, variant, 5, VERDICT_WRONG, "y[100], outside");
    expect(&subject, variant, 6, VERDICT_WRONG, "x[3], which is const");
    expect(&subject, variant, 8, VERDICT_CRASHED, "last words");
    expect(&subject, variant, 9, VERDICT_CRASHED, "status 0");
    expect(&subject, variant, 10, VERDICT_WRONG, "y[5]");
    assert_true(verdict_is_failure(probe_until(&subject, variant, 7, 0).verdict));
    Probe cut = probe_until(&subject, variant, 11, 1e-3);
    assert_int_equal(cut.verdict, VERDICT_TIMEOUT);
    assert_contains(cut.detail, "cut off");
}

static void an_exact_variant_may_not_differ_in_the_last_bit(G_GNUC_UNUSED void **state)
{
    g_auto(Subject) subject = open_kernel(SCALE, "n=100,a=-1.5");
    const char *rounded = SCALE_HEAD "{" SCALE_LOOP "y[2] *= 1 + 0x1p-52; }";
    const Variant variants[] = {
        trials_original(subject.trials),
        {.name = "close", .text = rounded},
        {.name = "not exact", .text = rounded, .is_exact = true},
        {.name = "exact", .text = SCALE_HEAD "{" SCALE_LOOP "}", .is_exact = true},
    };
    const Comparison comparison = {.workload = "scale", .variants = variants, .count = G_N_ELEMENTS(variants)};
    g_autoptr(GArray) judgements = trials_compare(subject.trials, &comparison, &subject.error);
    assert_no_error(subject.error);
    const Judgement *all = &g_array_index(judgements, Judgement, 0);
    assert_int_equal(judgements->len, 5);
    assert_int_equal(all[1].rounds, 2);
    assert_int_equal(all[2].verdict, VERDICT_WRONG);
    assert_contains(all[2].detail, "y[2]");
    assert_int_equal(all[3].rounds, 2);
    assert_int_equal(all[4].role, ROLE_CONTROL);
}

#define GLOBALS "double table[3] = {1, 2, 3}, in[64], out[64]; int cursor;\n"

static void globals_and_the_return_value_are_output(G_GNUC_UNUSED void **state)
{
    g_auto(Subject) subject =
        open_kernel(GLOBALS "inline long f(void) { out[cursor++] = in[5] * table[2]; return (long)table[1]; }", NULL);
    const char *variant = FAULTS GLOBALS "long f(void) { out[cursor] = in[5 + (FAULT == 1)] * 3;\n"
                                         "  cursor += 1 + (FAULT == 2); return FAULT == 3 ? -2 : 2; }";
    expect_right(&subject, variant, 0);
    expect(&subject, variant, 1, VERDICT_WRONG, "out[0]");
    expect(&subject, variant, 2, VERDICT_WRONG, "cursor: expected 1, got 2");
    expect(&subject, variant, 3, VERDICT_WRONG, "the return value: expected 2, got -2");
}

static void every_variant_gets_the_inputs_of_the_originals_init(G_GNUC_UNUSED void **state)
{
    g_auto(Subject) subject =
        open_with("void fill(int x[], int n) { for (int i = 0; i < n; i++) x[i] = i; }\n"
                  "int f(int n, const int x[n]) { int s = 0; for (int i = 0; i < n; i++) s += x[i]; return s; }",
                  "n=100", "fill", 0);
    const char *variant = FAULTS "/* no fill here */ int f(int n, const int x[n]) { return 50 * x[99] + FAULT; }";
    expect_right(&subject, variant, 0);
    expect(&subject, variant, 1, VERDICT_WRONG, "expected 4950, got 4951");
}

static void inputs_have_both_signs_unless_the_original_needs_positive_ones(G_GNUC_UNUSED void **state)
{
#define MAP(value) "void f(int n, const double x[n], double y[n]) { for (int i = 0; i < n; i++) y[i] = " value "; }"
    g_auto(Subject) magnitude = open_kernel(MAP("__builtin_fabs(x[i])"), "n=50");
    expect(&magnitude, MAP("x[i]"), 0, VERDICT_WRONG, "got -");
    g_auto(Subject) root = open_kernel(MAP("__builtin_sqrt(x[i])"), "n=50");
    expect_right(&root, MAP("__builtin_sqrt(x[i])"), 0);
}

static void an_infinity_that_the_original_means_keeps_both_signs(G_GNUC_UNUSED void **state)
{
    g_auto(Subject) mask = open_kernel(MAP("x[i] > 0 ? x[i] : -__builtin_inf()"), "n=50");
    expect_right(&mask, MAP("x[i] <= 0 ? -__builtin_inf() : x[i]"), 0);
    expect(&mask, MAP("x[i]"), 0, VERDICT_WRONG, "expected -inf");
    g_auto(Subject) overflow = open_kernel(MAP("x[i] * 1e300 * 1e300"), "n=50");
    assert_error(overflow.error, ERROR_FAILED, "infinity in y[");
}

#define INTEGERS(type, value)                                                                                          \
    "void f(int n, const " type " x[n], const int t[8], int y[n]) { for (int i = 0; i < n; i++) y[i] = " value "; }"

static void integers_fill_their_range_unless_they_may_be_subscripts(G_GNUC_UNUSED void **state)
{
    static const char *const wrong[][2] = {
        {INTEGERS("int", "x[i] > 0 ? x[i] : 0"), INTEGERS("int", "x[i]")},
        {INTEGERS("signed char", "x[i]"), INTEGERS("signed char", "(unsigned char)x[i]")},
        {INTEGERS("unsigned char", "x[i]"), INTEGERS("unsigned char", "(signed char)x[i]")},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++) {
        g_auto(Subject) subject = open_kernel(wrong[i][0], "n=50");
        expect(&subject, wrong[i][1], 0, VERDICT_WRONG, "y[");
    }
    g_auto(Subject) table = open_kernel(INTEGERS("int", "t[x[i]]"), "n=50");
    expect_right(&table, INTEGERS("int", "t[x[i] & 7]"), 0);
}

#define MIXED(value)                                                                                                   \
    "enum way { NO, YES }; _Bool f(_Bool b, enum way w, int n, const _Complex float x[n], _Complex double *y) {\n"     \
    "  for (int i = 0; i < n; i++) y[i] += " value "; return b; }"

static void flags_and_complex_arrays_are_numbers_too(G_GNUC_UNUSED void **state)
{
    g_auto(Subject) subject = open_kernel(MIXED("b && w == YES ? x[i] : 0"), "b=1,w=1,n=50");
    expect_right(&subject, MIXED("x[i]"), 0);
    expect(&subject, MIXED("i < n - 1 ? x[i] : __real__ x[i]"), 0, VERDICT_WRONG, "y[99]");
}

static void the_users_own_qsort_is_not_the_workers(G_GNUC_UNUSED void **state)
{
    g_auto(Subject) subject = open_kernel(MAP("x[i]"), "n=50");
    expect_right(&subject, "void qsort(int v[], int left, int right) { __builtin_trap(); }" MAP("x[i]"), 0);
}

/* Trials of arrays this large share their pages, so no fault may pass on what an earlier trial left, or spoil a later
 * one. Only every 4096th element is touched, to be quick. */
#define LARGE_HEAD "void f(int n, const double *x, double y[n])"
#define LARGE_LOOP "for (int i = 0; i < n; i += 4096) y[i] += x[i - 3];"

static void trials_on_kept_pages_neither_help_nor_harm_one_another(G_GNUC_UNUSED void **state)
{
    const char *variant = FAULTS LARGE_HEAD "{ if (FAULT == 1) return;" LARGE_LOOP "switch (FAULT) {\n"
                                            "  case 2: y[n - 1] = 0; break;\n"
                                            "  case 3: y[n] = 0; break;\n"
                                            "  case 4: ((double *)x)[4093] = 0; break;\n"
                                            "  case 5: y[0] += 0 * x[-4]; break;\n"
                                            "  case 6: y[0] *= 1 + 0x1p-52; } }";
    static const char *const details[] = {
        NULL, "left unchanged", "y[4300799]: expected", "y[4300800], outside", "x[4093], which is const", "got NaN"};
    static const char *const inits[] = {NULL, "fill"};
    for (size_t i = 0; i < G_N_ELEMENTS(inits); i++) {
        g_auto(Subject) subject =
            open_with(LARGE_HEAD "{" LARGE_LOOP "} void fill(double *x) { x[4093] = 7; }", "n=4300800", inits[i], 0);
        g_autofree Plan *plan = plan_new(subject.kernel, &(Counters){0}, NULL);
        assert_true(plan->keeps_pages);
        for (long fault = 1; fault < (long)G_N_ELEMENTS(details); fault++) {
            expect_right(&subject, variant, 0);
            expect(&subject, variant, fault, VERDICT_WRONG, details[fault]);
        }
        expect_right(&subject, variant, 6);
    }
}

/* The variant aborts if it is ever handed a value that repeated calls have driven far out of range. */
static void a_batch_of_short_calls_stops_before_values_leave_the_normal_range(G_GNUC_UNUSED void **state)
{
    g_auto(Subject) subject = open_kernel("void f(int n, double y[n]) { y[0] *= 1e100; }", "n=1");
    expect_right(&subject,
                 "void f(int n, double y[n]) { static int spoilt;\n"
                 "  if (__builtin_isinf(y[0]) && ++spoilt > 8) __builtin_trap(); y[0] *= 1e100; }",
                 0);
}

static void an_original_that_cannot_be_a_reference_is_refused(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"y[0] = y[0] + 0;", "changes no output"},
        {"y[3] = __builtin_sqrt(-y[0] * y[0]);", "NaN in y[3]"},
        {"y[0] = 1; __builtin_trap();", "killed by signal"},
        {"for (;;) y[0] = *(volatile double *)y;", "--timeout"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdup_printf("\nvoid f(int n, double y[n]) { %s }", cases[i][0]);
        g_auto(Subject) subject = open_with(text, "n=9", NULL, i == 3 ? 0.3 : 0);
        assert_error(subject.error, ERROR_FAILED, cases[i][1]);
        assert_contains(subject.error->message, "kernel.c:2: f ");
    }
}

static void an_original_with_hidden_state_is_blamed_instead_of_a_variant(G_GNUC_UNUSED void **state)
{
    g_auto(Subject) subject = open_kernel("int rand(void); void f(int n, double y[n]) { y[0] = rand(); }", "n=9");
    assert_no_error(subject.error);
    const Variant original = trials_original(subject.trials);
    assert_null(trials_compare(subject.trials, &(Comparison){.workload = "w", .variants = &original, .count = 1},
                               &subject.error));
    assert_error(subject.error, ERROR_FAILED, "called again");
}

int main(void)
{
    g_autofree char *cache = temp_folder();
    g_setenv("XDG_CACHE_HOME", cache, TRUE);
    toolchain = toolchain_new(NULL, "-O1 -march=native", NULL, NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reordered_sums_pass_and_one_dropped_term_in_a_thousand_does_not),
        cmocka_unit_test(cancellation_widens_the_bound_only_as_far_as_it_must),
        cmocka_unit_test(each_planted_fault_is_found_and_placed),
        cmocka_unit_test(an_exact_variant_may_not_differ_in_the_last_bit),
        cmocka_unit_test(globals_and_the_return_value_are_output),
        cmocka_unit_test(every_variant_gets_the_inputs_of_the_originals_init),
        cmocka_unit_test(inputs_have_both_signs_unless_the_original_needs_positive_ones),
        cmocka_unit_test(an_infinity_that_the_original_means_keeps_both_signs),
        cmocka_unit_test(integers_fill_their_range_unless_they_may_be_subscripts),
        cmocka_unit_test(flags_and_complex_arrays_are_numbers_too),
        cmocka_unit_test(the_users_own_qsort_is_not_the_workers),
        cmocka_unit_test(trials_on_kept_pages_neither_help_nor_harm_one_another),
        cmocka_unit_test(a_batch_of_short_calls_stops_before_values_leave_the_normal_range),
        cmocka_unit_test(an_original_that_cannot_be_a_reference_is_refused),
        cmocka_unit_test(an_original_with_hidden_state_is_blamed_instead_of_a_variant),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    toolchain_free(toolchain);
    return failures;
}
