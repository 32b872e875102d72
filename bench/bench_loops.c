/* tune/auto with its default budget on each kernel of a suite, and then one interleaved comparison of the result with
 * gcc and with clang's Polly.
 * Usage: bench_loops [FILTER [SUITE]], where FILTER picks the workloads whose name contains it. */
#include "base/process.h"
#include "cli/output.h"
#include "stats/summary.h"
#include "study/suite.h"

#include <math.h>
#include <string.h>

enum { REPEATS = 10, POLLIES = 2 };
enum { GCC, TUNED, POLLY };
enum { ENTRANTS = POLLY + POLLIES };

static const double SPEEDUP_TARGET = 2, WORST_LOSS = 0.03, SEARCH_SECONDS = 60, SEARCH_CALLS = 20;

static const char *const POLLY_FLAGS[POLLIES] = {DEFAULT_CFLAGS " -mllvm -polly",
                                                 DEFAULT_CFLAGS " -mllvm -polly -mllvm -polly-vectorizer=stripmine"};

typedef struct {
    Toolchain *gcc, *pollies[POLLIES];
    Table *rows;
    GArray *speedups;
    bool loses, overruns;
} Bench;

static void add_row(Bench *bench, const char *name, const Judgement *judged, double search_seconds)
{
    /* A build of Polly's that is wrong, crashes or hangs is no rival. */
    double polly = NAN;
    for (unsigned p = POLLY; p < ENTRANTS; p++)
        polly = verdict_is_failure(judged[p].verdict) ? polly : fmax(polly, judged[p].speedup);
    const double speedup = judged[TUNED].speedup / fmax(1, polly);
    table_add_row(bench->rows);
    table_set_text(bench->rows, "kernel", name);
    table_set_number(bench->rows, "gcc_seconds", judged[GCC].median_seconds);
    table_set_number(bench->rows, "polly_x_gcc", polly);
    table_set_number(bench->rows, "tuned_x_gcc", judged[TUNED].speedup);
    table_set_number(bench->rows, "tuned_x_faster", speedup);
    table_set_number(bench->rows, "search_seconds", search_seconds);
    g_array_append_val(bench->speedups, speedup);
    bench->loses |= judged[TUNED].speedup_high < 1 - WORST_LOSS;
    bench->overruns |= search_seconds > SEARCH_SECONDS + SEARCH_CALLS * judged[GCC].median_seconds;
}

static bool hold_contest(Bench *bench, const Workload *workload, GError **error)
{
    const Kernel *kernel = workload->kernel;
    const double start = clock_seconds();
    g_autoptr(Trials) trials = trials_open_kernel(kernel, &(TrialSettings){REPEATS, .seed = 1, .cpu = -1}, NULL, error);
    const Strategy *strategy = strategy_find("tune", "auto", error);
    g_auto(Proposal) proposal = {0};
    if (!trials || !strategy->propose(strategy, &(StrategyRequest){kernel, trials, .seed = 1}, &proposal, error))
        return false;
    const double search_seconds = clock_seconds() - start;
    progress_note(output_progress(), "%s: %s", workload->name, proposal.detail);

    const char *path = kernel->function->path, *original = kernel->function->text;
    const Variant variants[ENTRANTS] = {
        trials_original(trials),
        {"tuned", .path = path, .text = proposal.text ? proposal.text : original, .is_exact = true},
        {"Polly", .path = path, .text = original, .toolchain = bench->pollies[0]},
        {"Polly with its vectoriser", .path = path, .text = original, .toolchain = bench->pollies[1]},
    };
    g_autoptr(GArray) judgements =
        trials_compare(trials, &(Comparison){workload->name, variants, .count = ENTRANTS}, error);
    if (!judgements)
        return false;
    const Judgement *judged = (const Judgement *)(void *)judgements->data;
    if (verdict_is_failure(judged[TUNED].verdict))
        return fail_step(error, "%s: %s: %s", workload->name, verdict_name(judged[TUNED].verdict),
                         judged[TUNED].detail);
    add_row(bench, workload->name, judged, search_seconds);
    return true;
}

static bool run(Bench *bench, const char *filter, const char *source, GError **error)
{
    if (!(bench->gcc = toolchain_new("gcc", NULL, NULL, error)))
        return false;
    for (unsigned p = 0; p < POLLIES; p++)
        if (!(bench->pollies[p] = toolchain_new("clang-19", POLLY_FLAGS[p], NULL, error)))
            return false;
    g_autoptr(Suite) suite = suite_read(source, PROFILE_STANDARD, error);
    if (!suite || !suite_load_kernels(suite, bench->gcc, error))
        return false;
    for (unsigned w = 0; w < suite->workloads->len; w++) {
        const Workload *workload = &g_array_index(suite->workloads, Workload, w);
        if (workload->kernel && strstr(workload->name, filter) && !hold_contest(bench, workload, error))
            return false;
    }
    return bench->speedups->len > 0 || fail_input(error, "no kernel of %s has `%s` in its name", source, filter);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Table) rows = table_new("kernel,gcc_seconds,polly_x_gcc,tuned_x_gcc,tuned_x_faster,search_seconds");
    g_autoptr(GArray) speedups = g_array_new(false, false, sizeof(double));
    Bench bench = {.rows = rows, .speedups = speedups};
    if (!run(&bench, argc > 1 ? argv[1] : "", argc > 2 ? argv[2] : "loops", &error))
        return output_finish(output_error(error));
    output_table(rows, false);
    const double mean = stats_geometric_mean((const double *)(void *)speedups->data, speedups->len);
    output_print("Geometric mean over the faster compiler: %.2f× (target: %g×): %s\n", mean, SPEEDUP_TARGET,
                 mean >= SPEEDUP_TARGET ? "met" : "MISSED");
    output_print("No kernel is confirmed over 3%% slower than its original: %s\n", bench.loses ? "MISSED" : "met");
    output_print("Each search takes at most a minute and 20 calls: %s\n", bench.overruns ? "MISSED" : "met");
    return output_finish(mean >= SPEEDUP_TARGET && !bench.loses && !bench.overruns ? STATUS_DONE : STATUS_FAILED);
}
