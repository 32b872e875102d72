/* The two rules on loops whose answers can be worked out on paper, and the generated code's own choice beside them. */
#include "base/resource.h"
#include "strategy/stream.h"
#include "support/native.h"
#include "support/support.h"

#include <dlfcn.h>
#include <string.h>

/* 64 KiB in all. */
static const Caches CACHES = {{{16 << 10, 4, 64}, {48 << 10, 12, 64}}, .levels = 2};

#define EACH "for (int i = 0; i < n; i++) "
#define ROWS "for (int j = 0; j < m; j++) "

static Kernel *kernel_of(const char *text, const char *set)
{
    static Toolchain *toolchain;
    g_autoptr(GError) error = NULL;
    toolchain = toolchain ? toolchain : toolchain_new(NULL, NULL, NULL, &error);
    Kernel *kernel = kernel_load(&(KernelRequest){.path = "k.c", .text = text, .set = set}, toolchain, &error);
    assert_no_error(error);
    return kernel;
}

static Kernel *loops_of(const char *loops, int n, int m)
{
    g_autofree char *text = g_strdup_printf(
        "void k(int n, int m, double p[400000], double q[400000], const double x[400000])\n{\n%s\n}\n", loops);
    g_autofree char *set = g_strdup_printf("n=%d,m=%d", n, m);
    return kernel_of(text, set);
}

/* The arrays whose stores stream at the kernel's sizes, one letter each. */
static char *streamed_arrays(const Kernel *kernel, StreamRule rule, GString *reasons)
{
    g_autoptr(GArray) decisions = stream_decisions(kernel, rule, &CACHES, NULL);
    GString *arrays = g_string_new(NULL);
    for (unsigned d = 0; d < decisions->len; d++) {
        const StoreDecision *store = &g_array_index(decisions, StoreDecision, d);
        g_string_append(arrays, store->streams ? store->array : "");
        g_string_append(reasons, store->reason);
    }
    return g_string_free(arrays, false);
}

/* The bytes that the strategy's code streams in one call. */
static unsigned long bytes_streamed(const Kernel *kernel, const char *name, int n, int m)
{
    const Strategy *strategy = strategy_find("stream", name, NULL);
    g_auto(Proposal) proposal = {0};
    assert_true(strategy->propose(strategy, &(StrategyRequest){kernel, .caches = &CACHES}, &proposal, NULL));
    if (proposal.kind != PROPOSAL_VARIANT)
        return 0;
    g_autofree char *counting = native_counting_streams(proposal.text);
    g_autofree char *path = temp_file(NULL, "k.c", counting);
    void *library = native_load(path);
    g_autofree double *memory = g_new0(double, 1200000);
    ((void (*)(int, int, double *, double *, const double *))native_function(library, "k"))(
        n, m, memory, memory + 400000, memory + 800000);
    return *(const unsigned long *)dlsym(library, "streamed_bytes");
}

static void each_rule_streams_what_it_should_and_the_code_agrees(void **state)
{
    (void)state;
    static const struct {
        const char *loops;
        int n, m;
        const char *paper, *automatic;
        unsigned long elements; /* that stream/auto streams */
        const char *reason;
    } cases[] = {
        {EACH "p[i] = x[i];", 4000, 1, "", "", 0, "not at these sizes"},
        {EACH "p[i] = x[i];", 5000, 1, "p", "", 0, "passes 80 KiB"},
        {EACH "p[i] = x[i];", 5200, 1, "p", "p", 5200, "after 16*n bytes"},
        {EACH "p[i] += x[i];", 50000, 1, "p", "", 0, "just loaded the line"},
        {EACH "p[2 * i] = x[i];", 50000, 1, "p", "", 0, "strided"},
        {EACH "if (x[i] > 0) p[i] = 1;", 50000, 1, "p", "", 0, "partial lines"},
        {EACH "{ p[i] = x[i]; q[i] = p[i] * p[i]; }", 50000, 1, "pq", "pq", 100000, ""},
        {ROWS "{ " EACH "q[i] = x[j * n + i]; " EACH "p[j * n + i] = q[i]; }", 200, 200, "p", "p", 40000, ""},
        {ROWS EACH "{ q[i] = x[j * n + i]; p[j * n + i] = 1; }", 200, 200, "p", "p", 40000, ""},
        {ROWS EACH "{ q[i] = x[j * n + i]; p[j * n + i] = 1; }", 20000, 2, "qp", "qp", 80000, ""},
        {ROWS "{ " EACH "q[i] = p[j * n + i]; " EACH "p[j * n + i] = q[n - 1 - i]; }", 200, 200, "p", "", 0,
         "has just brought the data"},
        {ROWS EACH "p[j * n + i] = x[j * n + i];", 16, 4000, "p", "p", 64000, ""},
        {ROWS EACH "p[j * n + i] = x[j * n + i];", 17, 4000, "p", "", 0, "long enough"},
        {ROWS "for (int i = 0; i < 8; i++) p[j * 32 + i] = x[j];", 1, 10000, "p", "", 0, "too short"},
        {ROWS "{ double s = 0; " EACH "s += x[i]; p[j] = s; }", 10, 50000, "", "", 0, "not in an innermost loop"},
        {EACH "{ p[i] = 1; p[i + n] = 2; p[i + 2 * n] = 3; q[i] = 4; q[i + n] = 5; }", 20000, 1, "pppqq", "pppq", 80000,
         "write-combining"},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        g_autoptr(Kernel) kernel = loops_of(cases[c].loops, cases[c].n, cases[c].m);
        g_autoptr(GString) reasons = g_string_new(NULL);
        g_autofree char *automatic = streamed_arrays(kernel, STREAM_RULE_AUTO, reasons);
        g_autofree char *paper = streamed_arrays(kernel, STREAM_RULE_PAPER, reasons);
        if (strcmp(paper, cases[c].paper) != 0 || strcmp(automatic, cases[c].automatic) != 0)
            fail_msg("`%s` streams `%s` and `%s`: %s", cases[c].loops, paper, automatic, reasons->str);
        assert_contains(reasons->str, cases[c].reason);
        assert_int_equal(bytes_streamed(kernel, "auto", cases[c].n, cases[c].m), cases[c].elements * sizeof(double));
    }
}

static void the_papers_rule_streams_in_place_and_at_any_size(void **state)
{
    (void)state;
    g_autoptr(Kernel) kernel = loops_of(EACH "p[i] += x[i];", 50000, 1);
    assert_int_equal(bytes_streamed(kernel, "paper", 20, 1), 20 * sizeof(double));
}

static void mega_stream_streams_r_alone_in_both_layouts(void **state)
{
    (void)state;
    static const char *const layouts[][2] = {{"kernels/mega_stream.c", "ni=32,nj=2,nk=2,nl=2,nm=64"},
                                             {"kernels/mega_stream_blocked.c", "ng=4,nj=2,nk=2,nl=2,nm=64"}};
    for (size_t l = 0; l < G_N_ELEMENTS(layouts); l++) {
        g_autoptr(Kernel) kernel = kernel_of(resource_text(layouts[l][0]), layouts[l][1]);
        g_autoptr(GString) reasons = g_string_new(NULL);
        g_autofree char *arrays = streamed_arrays(kernel, STREAM_RULE_AUTO, reasons);
        assert_string_equal(arrays, "r");
    }
}

static void the_original_loops_stay_hot_and_aligned_where_sizes_choose(void **state)
{
    (void)state;
    g_autoptr(Kernel) kernel = loops_of(EACH "p[i] = x[i];", 10, 1);
    Caches caches;
    assert_true(caches_parse("32K:8:64", &caches, NULL));
    const Strategy *strategy = strategy_find(NULL, "stream/auto", NULL);
    g_auto(Proposal) proposal = {0};
    assert_true(strategy->propose(strategy, &(StrategyRequest){.kernel = kernel, .caches = &caches}, &proposal, NULL));
    assert_contains(proposal.text, "__builtin_expect(!!(applies), 0)");
    assert_contains(proposal.text, "align-loops=64");
    g_autofree char *always = stream_force(kernel, (const char *[]){"p", NULL}, true, NULL);
    assert_lacks(always, "__builtin_expect");
    assert_lacks(always, "align-loops");
}

static void forced_forms_stream_only_what_is_named(void **state)
{
    (void)state;
    g_autoptr(Kernel) kernel = loops_of(EACH "{ p[i] += x[i]; q[i] = x[i]; }", 10, 1);
    g_autofree char *scalar = stream_force(kernel, (const char *[]){"p", NULL}, false, NULL);
    assert_contains(scalar, "/* cachetrial: p streamed element by element. */");
    g_autofree char *vector = stream_force(kernel, (const char *[]){"q", NULL}, true, NULL);
    assert_contains(vector, "/* cachetrial: q streamed in whole lines. */");
    g_autofree char *plain = stream_force(kernel, (const char *[]){NULL}, true, NULL);
    assert_contains(plain, "register tile of 8 i");
    assert_lacks(plain, "cachetrial_stream");
    g_autoptr(GError) error = NULL;
    assert_null(stream_force(kernel, (const char *[]){"x", NULL}, true, &error));
    assert_error(error, ERROR_INPUT, "stores to `x`");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rule_streams_what_it_should_and_the_code_agrees),
        cmocka_unit_test(the_papers_rule_streams_in_place_and_at_any_size),
        cmocka_unit_test(mega_stream_streams_r_alone_in_both_layouts),
        cmocka_unit_test(the_original_loops_stay_hot_and_aligned_where_sizes_choose),
        cmocka_unit_test(forced_forms_stream_only_what_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
