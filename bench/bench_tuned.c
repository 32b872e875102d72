/* The tuned path beside its peers and the core's limits. For each kernel and size, the kernel is tuned from every loop
 * order, and one interleaved comparison times the results against gcc on its best order, Polly and OpenBLAS.
 * Usage: bench_tuned [FILTER], where FILTER picks the rows whose "kernel sizes" contains it. */
#include "cli/output.h"
#include "stats/summary.h"
#include "strategy/strategy.h"
#include "trial/roofline.h"
#include "workload/reorder.h"

#include <dlfcn.h>
#include <math.h>
#include <string.h>

enum { REPEATS = 20, SEARCH_BUDGET = 40, MAX_ORDERS = 6, ROOF_SAMPLES = 10 };
enum { GCC, POLLY, OPENBLAS, PEERS };

static const double COMPILER_TARGET = 3, OPENBLAS_TARGET = 1.1, PEAK_TARGET = 0.9;

typedef struct {
    const char *name, *init;
    const char *orders[MAX_ORDERS + 1];
    const char *sizes[7];
    const char *blas[3]; /* bodies for the kernel, of which the fastest is the peer */
    bool is_product;     /* has the targets */
} Subject;

#define PRODUCT(name, init, call)                                                                                      \
    {name,                                                                                                             \
     init,                                                                                                             \
     {"ijk", "ikj", "jik", "jki", "kij", "kji"},                                                                       \
     {"ni=256,nj=256,nk=256", "ni=300,nj=300,nk=300", "ni=301,nj=301,nk=301", "ni=1000,nj=1000,nk=1000",               \
      "ni=203,nj=1100,nk=157", "ni=900,nj=131,nk=610"},                                                                \
     {"cblas_dgemm(CblasRowMajor, CblasNoTrans, " call ");"},                                                          \
     true}

static const Subject SUBJECTS[] = {
    PRODUCT("mxm", NULL, "CblasNoTrans, ni, nj, nk, 1, A[0], nk, B[0], nj, 1, C[0], nj"),
    PRODUCT("fdct_columns", "basis", "CblasNoTrans, ni, nj, nk, 1, C[0], nk, B[0], nj, 1, T[0], nj"),
    PRODUCT("fdct_rows", "basis", "CblasTrans, ni, nj, nk, 1, T[0], nk, C[0], nk, 1, O[0], nj"),
    {"mvm",
     NULL,
     {"ij", "ji"},
     {"n=2048", "n=2300", "n=2301"},
     {"cblas_dgemv(CblasRowMajor, CblasNoTrans, n, n, 1, A[0], n, x, 1, 1, y, 1);"},
     false},
    {"fir",
     NULL,
     {"ij", "ji"},
     {"n=8192,taps=512", "n=8300,taps=512", "n=8301,taps=512"},
     {"for (int j = 0; j < taps; j++) cblas_daxpy(n, h[j], x + j, 1, y, 1);",
      "for (int i = 0; i < n; i++) y[i] += cblas_ddot(taps, h, 1, x + i, 1);"},
     false},
};

typedef struct {
    Toolchain *gcc, *polly, *polly_vectorising, *blas;
    Roof *peak;
    TrialSettings settings;
    Table *rows;
} Bench;

/* One kernel at one size. */
typedef struct {
    const Subject *subject;
    const char *sizes;
    char *path;
    GPtrArray *texts;   /* that the variants point at */
    GPtrArray *kernels; /* one for each order */
    Trials *trials;
    Variant variants[PEERS + MAX_ORDERS];
    unsigned count;
} Contest;

static void contest_clear(Contest *contest)
{
    trials_free(contest->trials);
    g_ptr_array_unref(contest->kernels);
    g_ptr_array_unref(contest->texts);
    g_free(contest->path);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Contest, contest_clear)

static const Kernel *kernel_at(const Contest *contest, unsigned order)
{
    return g_ptr_array_index(contest->kernels, order);
}

static bool load_orders(Contest *contest, const Bench *bench, GError **error)
{
    const Subject *subject = contest->subject;
    KernelRequest request = {.path = contest->path, .set = contest->sizes, .init = subject->init};
    g_autoptr(Kernel) written = kernel_load(&request, bench->gcc, error);
    for (const char *const *order = subject->orders; written && *order; order++) {
        g_autofree char *text = kernel_reordered_text(written, *order, error);
        request.text = text;
        Kernel *kernel = text ? kernel_load(&request, bench->gcc, error) : NULL;
        if (!kernel)
            return false;
        g_ptr_array_add(contest->kernels, kernel);
    }
    return written != NULL;
}

/* Makes `entrant` the peer if it beats the best time so far, at its best of three. */
static bool audition(Contest *contest, Variant entrant, Variant *peer, double *best_seconds, GError **error)
{
    for (unsigned run = 0; run < 3; run++) {
        Probe probe;
        if (!trials_probe(contest->trials, &entrant, peer->text ? 1.5 * *best_seconds : 0, &probe, error))
            return false;
        if (probe.verdict != VERDICT_INCONCLUSIVE)
            return peer->text ||
                   fail_step(error, "%s: %s: %s", entrant.name, verdict_name(probe.verdict), probe.detail);
        if (!peer->text || probe.seconds < *best_seconds) {
            *peer = entrant;
            *best_seconds = probe.seconds;
        }
    }
    return true;
}

/* The kernel's file with another body for its function, which is the file's last. */
static const char *calling_blas(Contest *contest, const char *body)
{
    const Function *function = kernel_at(contest, 0)->function;
    const int heading = (int)(strchr(function->text + function->begin, '{') - function->text);
    char *text = g_strdup_printf("#include <cblas.h>\n%.*s{\n    %s\n}\n", heading, function->text, body);
    g_ptr_array_add(contest->texts, text);
    return text;
}

static bool choose_peers(Contest *contest, const Bench *bench, GError **error)
{
    double seconds[PEERS] = {0};
    /* Polly reorders loops itself, and can take half a minute over a product, so it gets the source as written. */
    const char *written = kernel_at(contest, 0)->function->text;
    Variant entrants[2 + MAX_ORDERS] = {
        {"Polly", .path = contest->path, .text = written, .toolchain = bench->polly},
        {"Polly", .path = contest->path, .text = written, .toolchain = bench->polly_vectorising},
    };
    unsigned count = 2;
    for (unsigned order = 0; order < contest->kernels->len; order++)
        entrants[count++] = (Variant){"gcc", .path = contest->path, .text = kernel_at(contest, order)->function->text};
    trials_prepare(contest->trials, entrants, count);
    for (unsigned e = 0; e < count; e++) {
        const unsigned peer = entrants[e].toolchain ? POLLY : GCC;
        if (!audition(contest, entrants[e], &contest->variants[peer], &seconds[peer], error))
            return false;
    }
    for (const char *const *body = contest->subject->blas; *body; body++) {
        const Variant entrant = {"OpenBLAS", .path = contest->path, .text = calling_blas(contest, *body),
                                 .toolchain = bench->blas};
        if (!audition(contest, entrant, &contest->variants[OPENBLAS], &seconds[OPENBLAS], error))
            return false;
    }
    contest->count = PEERS;
    return true;
}

static bool tune_orders(Contest *contest, GError **error)
{
    const Strategy *strategy = strategy_find("tune", "auto", error);
    for (unsigned order = 0; order < contest->kernels->len; order++) {
        const Kernel *kernel = kernel_at(contest, order);
        g_auto(Proposal) proposal = {0};
        const StrategyRequest request = {kernel, contest->trials, SEARCH_BUDGET, .seed = 1};
        if (!strategy->propose(strategy, &request, &proposal, error))
            return false;
        g_debug("%s: %s", contest->subject->orders[order], proposal.detail);
        const char *text = proposal.text ? proposal.text : kernel->function->text;
        contest->variants[contest->count++] =
            (Variant){contest->subject->orders[order], .path = contest->path, .text = text, .is_exact = true};
        g_ptr_array_add(contest->texts, g_steal_pointer(&proposal.text));
    }
    return true;
}

/* A variant's rate, from its speedup in paired rounds over the first. */
static double gflops(const Contest *contest, const GArray *judgements, unsigned variant)
{
    return kernel_at(contest, 0)->operations / g_array_index(judgements, Judgement, 0).median_seconds *
           g_array_index(judgements, Judgement, variant).speedup / 1e9;
}

static void add_row(const Bench *bench, const Contest *contest, const GArray *judgements, double peak, double bandwidth)
{
    double rates[MAX_ORDERS];
    for (unsigned order = 0; order < contest->kernels->len; order++)
        rates[order] = gflops(contest, judgements, PEERS + order);
    const double tuned = stats_geometric_mean(rates, contest->kernels->len);
    const Kernel *kernel = kernel_at(contest, 0);
    Table *rows = bench->rows;
    table_add_row(rows);
    table_set_text(rows, "kernel", contest->subject->name);
    table_set_text(rows, "sizes", contest->sizes);
    for (unsigned peer = 0; peer < PEERS; peer++)
        table_set_number(rows, contest->variants[peer].name, gflops(contest, judgements, peer));
    table_set_number(rows, "tuned", tuned);
    table_set_number(rows, "worst_order", stats_quantile(rates, contest->kernels->len, 0));
    table_set_number(rows, "peak", peak / 1e9);
    table_set_number(rows, "x_compiler",
                     tuned / fmax(gflops(contest, judgements, GCC), gflops(contest, judgements, POLLY)));
    table_set_number(rows, "x_OpenBLAS", tuned / gflops(contest, judgements, OPENBLAS));
    table_set_number(rows, "of_peak", tuned * 1e9 / peak);
    table_set_number(rows, "of_bandwidth", tuned * 1e9 / kernel->operations * (double)kernel->bytes / bandwidth);
}

/* The clock drifts, so the peak is sampled all through the comparison, whenever that reports its progress. */
typedef struct {
    Progress progress;
    Roof *roof;
    GArray *rates;
} PeakSampler;

static void sample_peak(Progress *self, const char *label, double fraction)
{
    (void)label;
    PeakSampler *sampler = (PeakSampler *)self;
    double rate = 0;
    if (fraction * 2 * (double)REPEATS > sampler->rates->len && roof_measure(sampler->roof, 1, &rate, NULL))
        g_array_append_val(sampler->rates, rate);
}

static void pass_note(Progress *self, const char *text)
{
    (void)self;
    progress_note(output_progress(), "%s", text);
}

static bool hold_contest(const Bench *bench, const Subject *subject, const char *sizes, GError **error)
{
    g_auto(Contest) contest = {subject, sizes, g_strdup_printf("kernels/%s.c", subject->name),
                               g_ptr_array_new_with_free_func(g_free),
                               .kernels = g_ptr_array_new_with_free_func((GDestroyNotify)kernel_free)};
    if (!load_orders(&contest, bench, error) ||
        !(contest.trials = trials_open_kernel(kernel_at(&contest, 0), &bench->settings, NULL, error)) ||
        !choose_peers(&contest, bench, error) || !tune_orders(&contest, error))
        return false;
    g_autoptr(GArray) peaks = g_array_new(false, false, sizeof(double));
    PeakSampler sampler = {{sample_peak, pass_note}, bench->peak, peaks};
    const Comparison comparison = {subject->name, contest.variants, contest.count, .progress = &sampler.progress};
    g_autoptr(GArray) judgements = trials_compare(contest.trials, &comparison, error);
    for (unsigned v = 0; judgements && v < contest.count; v++) {
        const Judgement *judgement = &g_array_index(judgements, Judgement, v);
        if (verdict_is_failure(judgement->verdict))
            return fail_step(error, "%s: %s: %s", judgement->variant, verdict_name(judgement->verdict),
                             judgement->detail);
    }
    g_autoptr(Roof) read =
        judgements ? roof_open_read(kernel_at(&contest, 0)->bytes, bench->gcc, &bench->settings, error) : NULL;
    double bandwidth = 0;
    if (!read || !roof_measure(read, ROOF_SAMPLES, &bandwidth, error))
        return false;
    add_row(bench, &contest, judgements, stats_median((const double *)(void *)peaks->data, peaks->len), bandwidth);
    return true;
}

/* The geometric mean of a column over the rows of one kernel, or of all products if `name` is NULL. */
static double mean_of(const Table *rows, const char *column, const char *name)
{
    g_autofree double *values = g_new(double, table_row_count(rows));
    for (size_t row = 0; row < table_row_count(rows); row++) {
        values[row] = NAN;
        for (size_t s = 0; s < G_N_ELEMENTS(SUBJECTS); s++)
            if (g_str_equal(table_text(rows, row, "kernel"), SUBJECTS[s].name) &&
                (name ? g_str_equal(name, SUBJECTS[s].name) : SUBJECTS[s].is_product))
                values[row] = table_number(rows, row, column);
    }
    return stats_geometric_mean(values, table_row_count(rows));
}

/* A ratio that would take more than 90% of the peak is met by reaching that. */
static bool judge(const Table *rows, const char *what, const char *column, const char *name, double target)
{
    const double ratio = mean_of(rows, column, name);
    const double of_peak = mean_of(rows, "of_peak", name);
    if (isnan(ratio))
        return true;
    const bool is_met = ratio >= target || of_peak >= PEAK_TARGET;
    output_print("%s: %.2f× at %.1f%% of the peak (target: %g×, which is %.0f%% of the peak, or else 90%%): %s\n", what,
                 ratio, 100 * of_peak, target, 100 * of_peak * target / ratio, is_met ? "met" : "MISSED");
    return is_met;
}

/* OpenBLAS misjudges CPUs that are newer than it is, so it is told the best kernel for the vector width, whatever the
 * environment says. */
static bool choose_blas_kernel(const Toolchain *toolchain, GError **error)
{
    g_setenv("OPENBLAS_NUM_THREADS", "1", true);
    if (toolchain->vector_bytes >= 32)
        g_setenv("OPENBLAS_CORETYPE", toolchain->vector_bytes == 64 ? "SkylakeX" : "Haswell", true);
    g_unsetenv("OPENBLAS_L2_SIZE");
    void *library = dlopen("libopenblas.so.0", RTLD_LAZY);
    if (!library)
        return fail_step(error, "%s; install libopenblas-dev", dlerror());
    const char *(*configuration)(void) = NULL;
    *(void **)&configuration = dlsym(library, "openblas_get_config");
    output_print("%s on one thread; %s.\n", configuration(), toolchain->version);
    return true;
}

static bool run(Bench *bench, const char *filter, GError **error)
{
    if (!(bench->gcc = toolchain_new("gcc", NULL, NULL, error)) ||
        !(bench->blas = toolchain_new("gcc", NULL, "-lopenblas", error)) ||
        !(bench->polly = toolchain_new("clang-19", "-O3 -march=native -mllvm -polly", NULL, error)) ||
        !(bench->polly_vectorising = toolchain_new(
              "clang-19", "-O3 -march=native -mllvm -polly -mllvm -polly-vectorizer=stripmine", NULL, error)) ||
        !(bench->peak = roof_open_peak(sizeof(double), bench->gcc, &bench->settings, error)) ||
        !choose_blas_kernel(bench->gcc, error))
        return false;
    for (const Subject *subject = SUBJECTS; subject < SUBJECTS + G_N_ELEMENTS(SUBJECTS); subject++)
        for (const char *const *sizes = subject->sizes; *sizes; sizes++) {
            g_autofree char *label = g_strjoin(" ", subject->name, *sizes, NULL);
            if (!strstr(label, filter))
                continue;
            progress_note(output_progress(), "%s", label);
            if (!hold_contest(bench, subject, *sizes, error))
                return false;
        }
    return true;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Table) rows =
        table_new("kernel,sizes,gcc,Polly,OpenBLAS,tuned,worst_order,peak,x_compiler,x_OpenBLAS,of_peak,of_bandwidth");
    Bench bench = {.settings = {REPEATS, .seed = 1, .cpu = -1}, .rows = rows};
    if (!run(&bench, argc > 1 ? argv[1] : "", &error))
        return output_finish(output_error(error));
    output_print("Rates in GFLOP/s; tuned is the geometric mean over the loop orders that it started from.\n");
    output_table(rows, false);
    bool is_met = judge(rows, "Matrix multiply and FDCT over the faster compiler", "x_compiler", NULL, COMPILER_TARGET);
    is_met &= judge(rows, "Matrix multiply over OpenBLAS", "x_OpenBLAS", "mxm", OPENBLAS_TARGET);
    return output_finish(is_met ? STATUS_DONE : STATUS_FAILED);
}
