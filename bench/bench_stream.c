/* stream/auto beside likwid-bench's best non-temporal kernels, and beside plain stores at every size from half the
 * first cache level to four times the last. Usage: bench_stream [FILTER], where FILTER picks the rows whose "likwid
 * KERNEL" or "sweep KERNEL" contains it. */
#include "base/process.h"
#include "base/units.h"
#include "cli/output.h"
#include "stats/speedup.h"
#include "stats/summary.h"
#include "strategy/stream.h"

#include <math.h>
#include <string.h>

enum { LIKWID_ROUNDS = 10, SWEEP_ROUNDS = 12, CONFIRMING_ROUNDS = 40 };

static const double LIKWID_CACHE_MULTIPLE = 12, WORST_SPEEDUP = 1 / 1.03;

/* Its output is read again, so it has the most to lose near the caches' size. */
static const char JACOBI[] = "void jacobi(long n, double a[n], double b[n])\n{\n"
                             "    for (int t = 0; t < 2; t++) {\n"
                             "        for (long i = 1; i < n - 1; i++)\n"
                             "            b[i] = (a[i - 1] + a[i] + a[i + 1]) * 0.3;\n"
                             "        for (long i = 1; i < n - 1; i++)\n"
                             "            a[i] = (b[i - 1] + b[i] + b[i + 1]) * 0.3;\n    }\n}\n";

typedef struct {
    const char *name, *scalars;
    unsigned bytes;   /* for each n */
    const char *peer; /* how the names of likwid-bench's non-temporal kernels for it start; or NULL */
    const char *text; /* NULL for a bundled kernel */
} Subject;

static const Subject SUBJECTS[] = {
    {"stream_triad", ",s=3", 24, "stream_mem", NULL},
    {"stream_copy", "", 16, "copy_mem", NULL},
    {"saxpy", ",a=1.5", 8, NULL, NULL},
    {"saxpy_out", ",a=1.5", 12, NULL, NULL},
    {"jacobi", "", 16, NULL, JACOBI},
};

typedef struct {
    Toolchain *toolchain;
    Core core;
    Table *peers, *sweep;
    bool is_met;
} Bench;

/* A kernel at one size, and what stream/auto makes of it. */
typedef struct {
    Kernel *kernel;
    Trials *trials;
    Proposal proposal;
    Variant variant;
} Contest;

static void contest_clear(Contest *contest)
{
    proposal_clear(&contest->proposal);
    trials_free(contest->trials);
    g_clear_pointer(&contest->kernel, kernel_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Contest, contest_clear)

static bool contest_open(Contest *contest, const Bench *bench, const Subject *subject, double bytes, GError **error)
{
    g_autofree char *path = g_strdup_printf("kernels/%s.c", subject->name);
    g_autofree char *set = g_strdup_printf("n=%.0f%s", bytes / subject->bytes, subject->scalars);
    const TrialSettings settings = {SWEEP_ROUNDS, .seed = 1, .cpu = bench->core.cpu};
    const Strategy *strategy = strategy_find("stream", "auto", error);
    contest->kernel = kernel_load(&(KernelRequest){path, subject->text, .set = set}, bench->toolchain, error);
    if (!contest->kernel || !(contest->trials = trials_open_kernel(contest->kernel, &settings, NULL, error)) ||
        !strategy->propose(strategy, &(StrategyRequest){contest->kernel, contest->trials, .seed = 1},
                           &contest->proposal, error))
        return false;
    const Function *function = contest->kernel->function;
    contest->variant =
        (Variant){"streamed", .path = function->path,
                  .text = contest->proposal.text ? contest->proposal.text : function->text, .is_exact = true};
    return true;
}

/* The time of one pass over so many bytes, on the trials' core. */
static bool time_likwid(const Bench *bench, const char *name, size_t bytes, double *seconds, GError **error)
{
    g_autofree char *work = g_strdup_printf("N:%zukB:1", bytes / 1000);
    const char *const argv[] = {"likwid-bench", "-t", name, "-i", "10", "-w", work, NULL};
    g_autofree char *output =
        process_output(&(ProcessRequest){argv, .setup = topology_pin, .setup_data = &bench->core}, error);
    const char *rate = output ? strstr(output, "MByte/s:") : NULL;
    if (!rate)
        return output && fail_step(error, "likwid-bench -t %s printed no bandwidth", name);
    *seconds = (double)bytes / 1e6 / g_ascii_strtod(rate + strlen("MByte/s:"), NULL);
    return true;
}

/* The fastest of the subject's peers that this CPU can run. */
static char *best_likwid(const Bench *bench, const Subject *subject, size_t bytes, GError **error)
{
    g_autofree char *list =
        process_output(&(ProcessRequest){.argv = (const char *[]){"likwid-bench", "-a", NULL}}, error);
    if (!list)
        return NULL;
    g_auto(GStrv) lines = g_strsplit(list, "\n", -1);
    const char *best = NULL;
    double best_seconds = INFINITY;
    for (char **name = lines; *name; name++) {
        (*name)[strcspn(*name, " ")] = '\0';
        double seconds = 0;
        if (g_str_has_prefix(*name, subject->peer) && (bench->toolchain->vector_bytes == 64 || !strstr(*name, "512")) &&
            time_likwid(bench, *name, bytes, &seconds, NULL) && seconds < best_seconds) {
            best = *name;
            best_seconds = seconds;
        }
    }
    if (!best)
        fail_step(error, "likwid-bench has no kernel %s* that runs here", subject->peer);
    return g_strdup(best);
}

static bool time_variant(const Contest *contest, const Variant *variant, double *seconds, GError **error)
{
    Probe probe = {0};
    if (!trials_probe(contest->trials, variant, 0, &probe, error))
        return false;
    *seconds = probe.seconds;
    return !verdict_is_failure(probe.verdict) || fail_step(error, "%s: %s", verdict_name(probe.verdict), probe.detail);
}

static bool race_likwid(Bench *bench, const Subject *subject, GError **error)
{
    g_auto(Contest) contest = {0};
    if (!contest_open(&contest, bench, subject, LIKWID_CACHE_MULTIPLE * caches_total_bytes(&bench->core.caches), error))
        return false;
    const size_t bytes = contest.kernel->bytes;
    g_autofree char *peer = best_likwid(bench, subject, bytes, error);
    double plain[LIKWID_ROUNDS];
    double streamed[LIKWID_ROUNDS];
    double likwid[LIKWID_ROUNDS];
    for (unsigned round = 0; round < LIKWID_ROUNDS; round++)
        if (!peer || !time_variant(&contest, NULL, &plain[round], error) ||
            !time_variant(&contest, &contest.variant, &streamed[round], error) ||
            !time_likwid(bench, peer, bytes, &likwid[round], error))
            return false;
    const Speedup speedup = speedup_estimate(likwid, streamed, LIKWID_ROUNDS, SPEEDUP_CONFIDENCE);
    Table *rows = bench->peers;
    g_autofree char *size = units_bytes((double)bytes);
    table_add_row(rows);
    table_set_text(rows, "kernel", subject->name);
    table_set_text(rows, "size", size);
    table_set_number(rows, "plain", (double)bytes / stats_median(plain, LIKWID_ROUNDS) / 1e9);
    table_set_number(rows, "streamed", (double)bytes / stats_median(streamed, LIKWID_ROUNDS) / 1e9);
    table_set_number(rows, "likwid", (double)bytes / stats_median(likwid, LIKWID_ROUNDS) / 1e9);
    table_set_text(rows, "peer", peer);
    table_set_format(rows, "x_likwid", "%.2f (%.2f-%.2f)", speedup.median, speedup.low, speedup.high);
    table_set_text(rows, "target", speedup.high >= 1 ? "met" : "MISSED");
    table_set_text(rows, "form", contest.proposal.detail);
    bench->is_met &= speedup.high >= 1;
    return true;
}

static bool compare_with_plain(const Contest *contest, Speedup *speedup, GError **error)
{
    const Variant variants[] = {trials_original(contest->trials), contest->variant};
    g_autoptr(GArray) judgements = trials_compare(contest->trials, &(Comparison){"sweep", variants, .count = 2}, error);
    if (!judgements)
        return false;
    const Judgement *streamed = &g_array_index(judgements, Judgement, 1);
    *speedup = (Speedup){streamed->speedup, streamed->speedup_low, streamed->speedup_high};
    return !verdict_is_failure(streamed->verdict) ||
           fail_step(error, "%s: %s", verdict_name(streamed->verdict), streamed->detail);
}

/* Whatever looks too slow is tried afresh, in enough rounds to confirm it. */
static bool sweep_point(Bench *bench, const Subject *subject, double bytes, GError **error)
{
    g_auto(Contest) contest = {0};
    if (!contest_open(&contest, bench, subject, bytes, error))
        return false;
    Table *rows = bench->sweep;
    g_autofree char *size = units_bytes(bytes);
    table_add_row(rows);
    table_set_text(rows, "kernel", subject->name);
    table_set_text(rows, "size", size);
    table_set_text(rows, "stores", "the original");
    table_set_text(rows, "target", "met");
    if (contest.proposal.kind != PROPOSAL_VARIANT)
        return true;
    Speedup speedup;
    g_autoptr(GArray) decisions = stream_decisions(contest.kernel, STREAM_RULE_AUTO, &bench->core.caches, error);
    if (!decisions || !compare_with_plain(&contest, &speedup, error))
        return false;
    trials_set_repeats(contest.trials, CONFIRMING_ROUNDS);
    if (speedup.median < WORST_SPEEDUP && !compare_with_plain(&contest, &speedup, error))
        return false;
    table_set_text(rows, "stores", g_array_index(decisions, StoreDecision, 0).streams ? "streamed" : "plain");
    table_set_format(rows, "x_plain", "%.2f (%.2f-%.2f)", speedup.median, speedup.low, speedup.high);
    table_set_text(rows, "target", speedup.high >= WORST_SPEEDUP ? "met" : "MISSED");
    bench->is_met &= speedup.high >= WORST_SPEEDUP;
    return true;
}

/* A virtual machine may get far less of the last level than it is told of, which only favours streaming. So the size
 * that matters most is the first that streams. */
static bool sweep(Bench *bench, const Subject *subject, GError **error)
{
    const Caches *caches = &bench->core.caches;
    const double last = (double)caches->data[caches->levels - 1].bytes;
    for (size_t bytes = caches->data[0].bytes / 2; (double)bytes < last / 2; bytes *= 8)
        if (!sweep_point(bench, subject, (double)bytes, error))
            return false;
    const double large[] = {last, 1.02 * stream_threshold_bytes(STREAM_RULE_AUTO, caches), 2 * last, 4 * last};
    for (size_t s = 0; s < G_N_ELEMENTS(large); s++)
        if (!sweep_point(bench, subject, large[s], error))
            return false;
    return true;
}

static bool is_picked(const char *part, const Subject *subject, const char *filter)
{
    g_autofree char *label = g_strjoin(" ", part, subject->name, NULL);
    if (strstr(label, filter))
        progress_note(output_progress(), "%s", label);
    return strstr(label, filter) != NULL;
}

static bool run(Bench *bench, const char *filter, GError **error)
{
    if (!(bench->toolchain = toolchain_new("gcc", NULL, NULL, error)) || !topology_host_core(-1, &bench->core, error))
        return false;
    if (bench->core.caches.levels == 0)
        return fail_step(error, "this machine does not tell its caches' sizes");
    for (const Subject *subject = SUBJECTS; subject < SUBJECTS + G_N_ELEMENTS(SUBJECTS); subject++)
        if ((subject->peer && is_picked("likwid", subject, filter) && !race_likwid(bench, subject, error)) ||
            (is_picked("sweep", subject, filter) && !sweep(bench, subject, error)))
            return false;
    return true;
}

static void print_rows(const char *heading, const Table *rows)
{
    if (table_row_count(rows) == 0)
        return;
    output_print("%s\n", heading);
    output_table(rows, false);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Table) peers = table_new("kernel,size,plain,streamed,likwid,peer,x_likwid,target,form");
    g_autoptr(Table) sizes = table_new("kernel,size,stores,x_plain,target");
    Bench bench = {.peers = peers, .sweep = sizes, .is_met = true};
    if (!run(&bench, argc > 1 ? argv[1] : "", &error))
        return output_finish(output_error(error));
    print_rows("GB/s on one core. Target: not slower than likwid-bench's best, within the 95% interval.", peers);
    print_rows("stream/auto against plain stores. Target: never confirmed more than 3% slower.", sizes);
    return output_finish(bench.is_met ? STATUS_DONE : STATUS_FAILED);
}
