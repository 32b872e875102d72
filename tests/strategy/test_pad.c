/* Padding where rows conflict and nowhere else, in code that does what the original does at any size. */
#include "strategy/strategy.h"
#include "support/native.h"
#include "support/support.h"

/* 16 sets, so that rows of 64 doubles fall in two of them. */
static const Caches CACHES = {{{8 << 10, 8, 64}}, .levels = 1};

#define NEST "for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) "
#define SQUARE(body) "void k(int n, double a[n][n], const double b[n][n])\n{\n" body "\n}\n"
#define FLAT(body) "void k(int n, double *a, const double *b)\n{\n" body "\n}\n"

static Toolchain *toolchain;

static Proposal proposal_for(const char *text, const char *set)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Kernel) kernel =
        kernel_load(&(KernelRequest){.path = "k.c", .text = text, .set = set}, toolchain, &error);
    assert_no_error(error);
    const Strategy *strategy = strategy_find(NULL, "pad/advised", NULL);
    Proposal proposal = {0};
    assert_true(strategy->propose(strategy, &(StrategyRequest){kernel, .caches = &CACHES}, &proposal, NULL));
    return proposal;
}

enum { ELEMENTS = 2 * 64 * 64 * 4 };

/* The arrays are the halves of what it returns, or with `overlap` one array. */
static double *result_of(void *library, int n, bool overlap)
{
    double *memory = g_new(double, ELEMENTS);
    for (int i = 0; i < ELEMENTS; i++)
        memory[i] = 1.0 / (i + 1);
    ((void (*)(int, double *, const double *))native_function(library, "k"))(n, memory,
                                                                             memory + (overlap ? 1 : ELEMENTS / 2));
    return memory;
}

static void conflicting_rows_are_padded_in_a_copy(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *text, *detail;
    } cases[] = {
        {SQUARE(NEST "a[j][i] += b[i][j];"), "a copy of b with 64 bytes after each 512"},
        {SQUARE("for (int j = 2; j < n - 1; j++) for (int i = 1; i < n; i++) a[i][j] += a[i - 1][j] * b[j][i];"),
         "a copy of a with"},
        {FLAT(NEST "a[i * n + j] += b[j * n + i];"), "a copy of a with 64 bytes after each 512"},
        {"void k(int n, double a[4][n][n], const double b[n])\n{\nfor (int p = 0; p < 4; p++) " NEST
         "a[p][i][j] += b[i];\n}\n",
         "a copy of a with 64 bytes after each 512"},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        g_auto(Proposal) proposal = proposal_for(cases[c].text, "n=64");
        assert_contains(proposal.detail, cases[c].detail);
        assert_contains(proposal.text, "_padded[");
        g_autofree char *original = temp_file(NULL, "k.c", cases[c].text),
                        *padded = temp_file(NULL, "k.c", proposal.text);
        void *before = native_load(original), *after = native_load(padded);
        static const int sizes[] = {64, 64, 37, 3, 1};
        for (size_t s = 0; s < G_N_ELEMENTS(sizes); s++) {
            g_autofree double *expected = result_of(before, sizes[s], s == 0),
                              *found = result_of(after, sizes[s], s == 0);
            assert_memory_equal(found, expected, ELEMENTS * sizeof(double));
        }
    }
}

static void assert_no_variant(const char *text, const char *set, ProposalKind kind, const char *detail)
{
    g_auto(Proposal) proposal = proposal_for(text, set);
    assert_contains(proposal.detail, detail);
    assert_int_equal(proposal.kind, kind);
}

static void rows_that_do_not_conflict_are_left(G_GNUC_UNUSED void **state)
{
    assert_no_variant(SQUARE(NEST "a[j][i] += b[i][j];"), "n=72", PROPOSAL_UNCHANGED, "no padding is advised");
    assert_no_variant(SQUARE(NEST "a[j][i] += b[j][i];"), "n=64", PROPOSAL_UNCHANGED, "no padding is advised");
    /* A column is more than the cache holds, however it is padded. */
    assert_no_variant(SQUARE(NEST "a[j][i] += b[i][j];"), "n=512", PROPOSAL_UNCHANGED, "no padding is advised");
}

static void a_copy_that_could_stray_is_refused(G_GNUC_UNUSED void **state)
{
    assert_no_variant(SQUARE(NEST "if (a[j][i] > 0) a[j][i] = b[i][j];"), "n=64", PROPOSAL_NOT_APPLICABLE,
                      "k.c:3: padding is advised for b, but whether it is used depends on data");
    assert_no_variant(FLAT("for (int j = 0; j < n; j++) for (int i = 0; i < n - j; i++) a[j * n + i] = b[i * n + j];"),
                      "n=64", PROPOSAL_NOT_APPLICABLE, "no rectangle");
}

int main(void)
{
    g_autoptr(Toolchain) owned = toolchain = toolchain_new(NULL, NULL, NULL, NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(conflicting_rows_are_padded_in_a_copy),
        cmocka_unit_test(rows_that_do_not_conflict_are_left),
        cmocka_unit_test(a_copy_that_could_stray_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
