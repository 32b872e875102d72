#include "base/process.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/output.h"
#include "platform/clock.h"
#include "platform/counters.h"
#include "platform/machine.h"
#include "platform/memory.h"
#include "trial/roofline.h"
#include "vliw/compile.h"

#include <math.h>
#include <string.h>

#define USUAL_EVENTS "cycles,instructions,cache-misses,L1-dcache-load-misses,page-faults"

enum {
    ROOF_TRIALS = 3,
    NOISE_FOOTPRINT_BYTES = 256 << 10,
    LEAST_MEMORY_FOOTPRINT_BYTES = 64 << 20,
    MAX_MEMORY_FOOTPRINT_BYTES = 1 << 30
};

/* Past these, a remedy is offered. */
static const double SLOW_CLOCK_SECONDS = 2e-7, HIGH_NOISE = 0.02, BUSY_LOAD_PER_CORE = 0.5;

typedef struct {
    Table *findings;
    const Machine *machine;
    const Toolchain *toolchain;
    TrialSettings settings;
} Examination;

/* `remedy` is NULL where all is well. */
static G_GNUC_PRINTF(4, 5) void report(Table *findings, const char *check, const char *remedy, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *finding = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    table_add_row(findings);
    table_set_text(findings, "check", check);
    table_set_text(findings, "finding", finding);
    table_set_text(findings, "remedy", remedy);
}

static const char *or_unknown(const char *fact)
{
    return *fact ? fact : "unknown";
}

static void check_cores(Table *findings, const Machine *machine)
{
    report(findings, "cpu", NULL, "%s, %s, %s", or_unknown(machine->cpu_model), machine->architecture, machine->kernel);
    report(findings, "cores",
           machine->core.can_pin ? NULL : "trials are not pinned; unset HWLOC_SYNTHETIC and HWLOC_XMLFILE",
           "%u (CPUs %s); trials run on CPU %d", machine->cores, machine->cpus, machine->core.cpu);
    report(findings, "smt", machine->core.threads > 1 ? "keep the core's other thread idle while trials run" : NULL,
           "%s", machine->smt);
    bool is_scaling = *machine->governor && strcmp(machine->governor, "performance") != 0;
    report(findings, "clock speed",
           is_scaling ? "for steadier times, run `sudo cpupower frequency-set -g performance`" : NULL,
           "governor %s, turbo %s", or_unknown(machine->governor), or_unknown(machine->turbo));
    report(findings, "load",
           machine->load > BUSY_LOAD_PER_CORE * machine->cores ? "stop other work while trials run" : NULL, "%.2f",
           machine->load);
}

static void check_memory(Table *findings, const Machine *machine)
{
    const Caches *caches = &machine->core.caches;
    if (caches->levels == 0)
        report(findings, "caches", "where a command takes --cache, give the sizes from the CPU's manual", "unknown");
    for (unsigned i = 0; i < caches->levels; i++) {
        const CacheLevel *level = &caches->data[i];
        g_autofree char *name = g_strdup_printf("L%u cache", i + 1);
        g_autofree char *size = units_bytes((double)level->bytes);
        g_autofree char *ways = level->ways ? g_strdup_printf("%u", level->ways) : g_strdup("unknown");
        report(findings, name, NULL, "%s, %s ways, %u-byte lines", size, ways, level->line_bytes);
    }
    g_autofree char *available = units_bytes((double)memory_available_bytes());
    g_autofree char *page = units_bytes((double)machine->page_bytes);
    report(findings, "memory", NULL, "%s available, %s pages, transparent huge pages %s", available, page,
           or_unknown(machine->huge_pages));
}

static void check_timer(Table *findings)
{
    double seconds = clock_resolution_seconds();
    g_autofree char *source = clock_source(), *step = units_seconds(seconds);
    report(findings, "timer",
           seconds > SLOW_CLOCK_SECONDS
               ? "short calls need long batches; use the tsc clock source if the kernel offers it"
               : NULL,
           "%s, steps of %s", or_unknown(source), step);
}

/* A row for the events that count, and one for each obstacle. */
static void check_counters(Table *findings, const Counters *counters)
{
    for (size_t i = 0; i < counters->count; i++) {
        const char *obstacle = counters->events[i].obstacle;
        g_autofree char *names = counters_sharing_obstacle(counters, i);
        if (names)
            report(findings, "counters", obstacle, "%s %s", obstacle ? "cannot count" : "can count", names);
    }
}

static void check_clang(Table *findings)
{
    g_autofree char *clang = vliw_clang(), *found = g_find_program_in_path(clang);
    report(findings, "VLIW model", found ? NULL : "install the clang of our LLVM: `sudo apt-get install clang-19`",
           "%s", found ? found : "clang is missing");
}

static void check_gnuplot(Table *findings)
{
    const ProcessRequest request = {.argv = (const char *const[]){"gnuplot", "--version", NULL}, .timeout_seconds = 30};
    g_autofree char *version = process_output(&request, NULL);
    report(findings, "figures", version ? NULL : "install it: `sudo apt-get install gnuplot-nox`", "%s",
           version ? g_strstrip(version) : "gnuplot is missing");
}

static bool check_noise(const Examination *examination, GError **error)
{
    g_autoptr(Roof) roof = roof_open_read(NOISE_FOOTPRINT_BYTES, examination->toolchain, &examination->settings, error);
    if (!roof)
        return false;
    const Variant original = trials_original(roof_trials(roof));
    const Comparison comparison = {.workload = "noise", .variants = &original, .count = 1};
    g_autoptr(GArray) judgements = trials_compare(roof_trials(roof), &comparison, error);
    if (!judgements)
        return false;
    double noise = g_array_index(judgements, Judgement, comparison.count).noise;
    if (isnan(noise))
        report(examination->findings, "noise", "raise --repeats", "too few rounds to tell");
    else
        report(examination->findings, "noise",
               noise > HIGH_NOISE ? "to decide smaller differences, raise --repeats or quieten the machine" : NULL,
               "%.1f%% over %u rounds of a kernel against itself", 100 * noise, examination->settings.repeats);
    return true;
}

static bool check_peak(const Examination *examination, const char *check, size_t element_bytes, GError **error)
{
    g_autoptr(Roof) roof = roof_open_peak(element_bytes, examination->toolchain, &examination->settings, error);
    double rate;
    if (!roof || !roof_measure(roof, ROOF_TRIALS, &rate, error))
        return false;
    report(examination->findings, check, NULL, "%.1f GFLOP/s", rate / 1e9);
    return true;
}

static bool check_bandwidth(const Examination *examination, const char *level, size_t bytes, GError **error)
{
    g_autoptr(Roof) roof = roof_open_read(bytes, examination->toolchain, &examination->settings, error);
    double rate;
    if (!roof || !roof_measure(roof, ROOF_TRIALS, &rate, error))
        return false;
    g_autofree char *check = g_strconcat(level, " bandwidth", NULL), *footprint = units_bytes((double)bytes);
    report(examination->findings, check, NULL, "%.1f GB/s reading %s", rate / 1e9, footprint);
    return true;
}

static bool check_speeds(const Examination *examination, GError **error)
{
    Progress *progress = output_progress();
    progress_update(progress, "noise", 0);
    if (!check_noise(examination, error))
        return false;
    progress_update(progress, "peak", 0.2);
    if (!check_peak(examination, "double peak", sizeof(double), error) ||
        !check_peak(examination, "float peak", sizeof(float), error))
        return false;

    const Caches *caches = &examination->machine->core.caches;
    size_t inner_bytes = 0;
    for (unsigned i = 0; i < caches->levels; i++) {
        progress_update(progress, "bandwidth", 0.4 + 0.3 * i / caches->levels);
        g_autofree char *level = g_strdup_printf("L%u", i + 1);
        /* Well beyond the level before, and well inside this one, which others may share. */
        size_t bytes = i == 0 ? caches->data[i].bytes / 2 : MIN(caches->data[i].bytes / 2, 8 * inner_bytes);
        if (!check_bandwidth(examination, level, bytes, error))
            return false;
        inner_bytes = caches->data[i].bytes;
    }
    progress_update(progress, "bandwidth", 0.7);
    size_t bytes = CLAMP(4 * inner_bytes, (size_t)LEAST_MEMORY_FOOTPRINT_BYTES, (size_t)MAX_MEMORY_FOOTPRINT_BYTES);
    if (bytes < memory_available_bytes() / 4)
        return check_bandwidth(examination, "memory", bytes, error);
    report(examination->findings, "memory bandwidth", "free some memory", "too little memory to get beyond the caches");
    return true;
}

/* False if trials cannot run here. */
static bool check_trials(Table *findings, const Machine *machine, const Options *options)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Toolchain) toolchain = toolchain_new(options->cc, options->cflags, NULL, &error);
    if (!toolchain) {
        report(findings, "compiler", error->message, "does not work");
        return false;
    }
    g_autofree char *flags = g_strjoinv(" ", toolchain->cflags);
    report(findings, "compiler", NULL, "%s %s: %u vector registers of %u bytes", toolchain->version, flags,
           toolchain->vector_registers, toolchain->vector_bytes);
    const TrialSettings settings = {.repeats = options->repeats, .seed = options->seed, .cpu = machine->core.cpu};
    if (check_speeds(&(Examination){findings, machine, toolchain, settings}, &error))
        return true;
    report(findings, "trials", error->message, "do not work");
    return false;
}

/* Remedies are long, so each goes under its finding instead of in a column. */
static void print_findings(const Table *findings)
{
    for (size_t row = 0; row < table_row_count(findings); row++) {
        output_print("%-18s%s\n", table_text(findings, row, "check"), table_text(findings, row, "finding"));
        if (*table_text(findings, row, "remedy"))
            output_print("%-18s-> %s\n", "", table_text(findings, row, "remedy"));
    }
}

int command_doctor(int argc, char **argv)
{
    const Usage usage = {
        .summary = "Shows this machine's cores, caches, counters, timer, noise and limits, and a remedy for\n"
                   "whatever is amiss. Exits with 1 if trials cannot run.",
        .shared = OPTION_CC | OPTION_CFLAGS | OPTION_REPEATS | OPTION_CPU | OPTION_EVENTS | OPTION_CSV};
    g_autoptr(GError) error = NULL;
    g_auto(Options) options = {0};
    if (!options_parse(&usage, argc, argv, &options, &error))
        return output_error(error);
    g_autoptr(Machine) machine = machine_describe(options.cpu, &error);
    if (!machine)
        return output_error(error);
    g_autoptr(Counters) counters =
        counters_new(options.events ? options.events : USUAL_EVENTS, machine->core.cpu, NULL, &error);
    if (!counters)
        return output_error(error);

    g_autoptr(Table) findings = table_new("check,finding,remedy");
    check_cores(findings, machine);
    check_memory(findings, machine);
    check_timer(findings);
    check_counters(findings, counters);
    check_gnuplot(findings);
    check_clang(findings);
    bool can_measure = check_trials(findings, machine, &options);
    if (options.csv)
        output_table(findings, true);
    else
        print_findings(findings);
    return can_measure ? STATUS_DONE : STATUS_FAILED;
}
