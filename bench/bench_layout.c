/* `cachetrial layout` on the seven bundled programs, beside BOLT, the compiler's profile-guided build, and both. All
 * train on one input and are measured on another of a different kind. Then: how long does a candidate of the genetic
 * algorithm take to build? Operands pick programs by name, or `candidates`. */
#include "base/files.h"
#include "base/words.h"
#include "cli/options.h"
#include "cli/output.h"
#include "layout/genome.h"
#include "stats/summary.h"

#include <math.h>

#define FOLDER "kernels/programs/"
#define CFLAGS "-O3"
#define BOLT "llvm-bolt-19"
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const char CACHETRIAL[] = BUILD_FOLDER "/cachetrial";
static const double CANDIDATE_SECONDS = 0.060;

typedef struct {
    const char *name, *scale, *stdin_path;
    const char *sources[4];
} Subject;

static const Subject SUBJECTS[] = {
    {"duktape", "30", FOLDER "tasks.js", {FOLDER "duktape.c"}},
    {"json", "30", NULL, {FOLDER "json.cpp"}},
    {"images", "30", NULL, {FOLDER "images.c"}},
    {"font", "30", NULL, {FOLDER "font.c"}},
    {"render", "30", NULL, {FOLDER "render.cpp"}},
    {"lattice", "20", NULL, {FOLDER "lattice/main.f90", FOLDER "lattice/solver.f90", FOLDER "lattice/field.f90"}},
    {"spectrum", "30", NULL, {FOLDER "spectrum.c"}},
};

typedef enum { ORIGINAL, BOLTED, PLACED, GUIDED, GUIDED_BOLTED, AUTO, BUILDS } Build;
static const char *const BUILD_NAMES[BUILDS] = {"original", "bolt", "placement_only", "pgo", "pgo_bolt", "auto"};

/* It trains on input 1. */
static Program *load(const Subject *subject, GError **error)
{
    g_autofree char *arguments = g_strconcat(subject->scale, " 1", NULL);
    const ProgramRequest request = {
        .sources = subject->sources, .cflags = CFLAGS, .arguments = arguments, .stdin_path = subject->stdin_path};
    return program_load(&request, error);
}

static bool run(const char *const *argv, GError **error)
{
    g_autofree char *printed = process_output(&(ProcessRequest){.argv = argv}, error);
    return printed != NULL;
}

/* With the options that BOLT's own guide gives. Takes the executable, which must keep its relocations. */
static char *bolt(const Program *program, char *taken, GError **error)
{
    g_autofree char *executable = taken;
    if (!executable)
        return NULL;
    g_autofree char *counting = g_strconcat(executable, ".counting", NULL);
    g_autofree char *counts = g_strconcat(executable, ".fdata", NULL);
    g_autofree char *bolted = g_strconcat(executable, ".bolted", NULL);
    g_autofree char *tool = g_find_program_in_path(BOLT), *real = tool ? realpath(tool, NULL) : NULL;
    const char *path = real ? real : BOLT; /* it looks for its runtime beside itself */
    const bool ok =
        run(WORDS(path, executable, "-instrument", "-instrumentation-file", counts, "-o", counting), error) &&
        program_run(program, &(ProgramRun){.executable = counting}, NULL, error) &&
        run(WORDS(path, executable, "-data", counts, "-reorder-blocks=ext-tsp", "-reorder-functions=cdsort",
                  "-split-functions", "-split-all-cold", "-split-eh", "-o", bolted),
            error);
    return ok ? g_steal_pointer(&bolted) : NULL;
}

/* The compiler's build, and what BOLT makes of the same objects. */
static bool build_pair(const Program *program, const char *profile, char **plain, char **bolted, GError **error)
{
    g_auto(GStrv) objects = program_compile(program, BUILD_OBJECT, &(ProgramExtras){.profile = profile}, NULL, error);
    g_autofree char *relocatable = objects ? scratch_path("relocatable", error) : NULL;
    return relocatable && (*plain = scratch_path("plain", error)) &&
           program_link(program, words_of(objects), NULL, *plain, error) &&
           program_link(program, words_of(objects), WORDS("-Wl,--emit-relocs"), relocatable, error) &&
           (*bolted = bolt(program, g_steal_pointer(&relocatable), error));
}

/* By the command itself, so that what is measured is what a user would be handed. */
static char *lay_out(const Subject *subject, const char *seconds, const char *flag, GError **error)
{
    g_autofree char *executable = scratch_path("laid-out", error);
    g_autofree char *arguments = g_strconcat(subject->scale, " 1", NULL);
    if (!executable)
        return NULL;
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    words_add(command, WORDS(CACHETRIAL, "layout", "--cflags", CFLAGS, "--run", arguments, "-o", executable,
                             "--time-budget", seconds, flag));
    words_add(command, subject->stdin_path ? WORDS("--stdin", subject->stdin_path) : NULL);
    words_add(command, subject->sources);
    g_auto(GStrv) argv = g_strv_builder_end(command);
    g_autofree char *printed = process_output(&(ProcessRequest){.argv = words_of(argv)}, error);
    const char *outcome = printed ? strstr(printed, "Wrote") : NULL, *detail = outcome ? strstr(outcome, ": ") : NULL;
    if (detail)
        output_print("%s, %s%s%.*s\n", subject->name, flag ? "placement only" : "auto",
                     g_str_has_prefix(outcome, "Wrote the original") ? ", kept the original" : "",
                     (int)strcspn(detail, "\n"), detail);
    return printed ? g_steal_pointer(&executable) : NULL;
}

/* Even inputs are of the other kind, and each seed gives a new one. */
static bool measure(const Subject *subject, const Program *program, char *const *executables, const Options *options,
                    double *speedups, GError **error)
{
    g_autofree char *input = g_strdup_printf("%" G_GUINT64_FORMAT, 2 * (guint64)options->seed);
    const char *const arguments[] = {subject->scale, input, NULL};
    const TrialSettings settings = {.repeats = options->repeats, .seed = options->seed, .cpu = options->cpu};
    g_autoptr(Trials) trials = trials_open_program(program, executables[ORIGINAL], arguments, &settings, NULL, error);
    g_autoptr(GPtrArray) commands = g_ptr_array_new_with_free_func(g_free);
    Variant variants[BUILDS];
    for (Build build = 0; build < BUILDS; build++) {
        g_ptr_array_add(commands, program_command(program, executables[build], arguments));
        variants[build] = (Variant){.name = BUILD_NAMES[build], .command = commands->pdata[build]};
    }
    const Comparison comparison = {subject->name, variants, BUILDS, NULL, output_progress()};
    g_autoptr(GArray) judgements = trials ? trials_compare(trials, &comparison, error) : NULL;
    for (Build build = 0; judgements && build < BUILDS; build++) {
        const Judgement *judgement = &g_array_index(judgements, Judgement, build);
        if (verdict_is_failure(judgement->verdict))
            return fail_step(error, "%s, %s: %s", subject->name, judgement->variant, judgement->detail);
        speedups[build] = judgement->speedup;
    }
    return judgements != NULL;
}

static bool compare(const Subject *subject, const Options *options, const char *seconds, double *speedups,
                    GError **error)
{
    g_autoptr(Program) program = load(subject, error);
    g_autofree char *profile = program ? program_train(program, NULL, NULL, NULL, error) : NULL;
    char *executables[BUILDS] = {0};
    const bool ok = profile && build_pair(program, NULL, &executables[ORIGINAL], &executables[BOLTED], error) &&
                    build_pair(program, profile, &executables[GUIDED], &executables[GUIDED_BOLTED], error) &&
                    (executables[PLACED] = lay_out(subject, seconds, "--placement-only", error)) &&
                    (executables[AUTO] = lay_out(subject, seconds, NULL, error)) &&
                    measure(subject, program, executables, options, speedups, error);
    for (Build build = 0; build < BUILDS; build++)
        g_free(executables[build]);
    return ok;
}

static void add_row(Table *table, const char *name, const double *speedups)
{
    table_add_row(table);
    table_set_text(table, "program", name);
    for (Build build = BOLTED; build < BUILDS; build++) {
        table_add_column(table, BUILD_NAMES[build]);
        table_set_number(table, BUILD_NAMES[build], speedups[build]);
    }
}

static bool report(const char *target, bool is_met)
{
    output_print("%s: %s\n", target, is_met ? "met" : "MISSED");
    return is_met;
}

static bool is_picked(const Options *options, const char *name)
{
    return options->operand_count == 0 || g_strv_contains(words_of(options->operands), name);
}

static bool compare_all(const Options *options, const char *seconds, bool *is_met, GError **error)
{
    g_autoptr(Table) table = table_new("program");
    double columns[BUILDS][G_N_ELEMENTS(SUBJECTS)], speedups[BUILDS] = {0};
    size_t count = 0;
    for (const Subject *subject = SUBJECTS; subject < SUBJECTS + G_N_ELEMENTS(SUBJECTS); subject++) {
        if (!is_picked(options, subject->name))
            continue;
        if (!compare(subject, options, seconds, speedups, error))
            return false;
        add_row(table, subject->name, speedups);
        for (Build build = 0; build < BUILDS; build++)
            columns[build][count] = speedups[build];
        count++;
    }
    if (count == 0)
        return true;
    for (Build build = 0; build < BUILDS; build++)
        speedups[build] = stats_geometric_mean(columns[build], count);
    add_row(table, "(geometric mean)", speedups);
    output_table(table, options->csv);
    *is_met &= report("Placement alone gains at least what BOLT gains", speedups[PLACED] >= speedups[BOLTED]);
    *is_met &= report("auto gains twice what BOLT gains", speedups[AUTO] - 1 >= 2 * (speedups[BOLTED] - 1));
    *is_met &= report("auto is behind no peer",
                      speedups[AUTO] >= fmax(speedups[BOLTED], fmax(speedups[GUIDED], speedups[GUIDED_BOLTED])));
    return true;
}

/* One at a time, from the genes to a confirmed executable, for a first generation. */
static bool time_candidates(const Options *options, bool *is_met, GError **error)
{
    g_autoptr(Program) program = load(&SUBJECTS[0], error);
    g_autoptr(Code) code = program ? code_from_program(program, NULL, error) : NULL;
    if (!code)
        return false;
    g_auto(Genome) genome = genome_new(code);
    g_auto(Population) population = population_new(&GA_DEFAULTS, genome.sites->len, options->seed);
    const unsigned count = population.individuals->len;
    g_autofree double *seconds = g_new(double, 2 * (size_t)count);
    for (unsigned i = 0; i < 2 * count; i++) {
        const double start = clock_seconds();
        g_autoptr(Layout) layout =
            genome_layout(&genome, g_array_index(population.individuals, Individual, i % count).genes);
        g_autoptr(Executable) built =
            i < count ? patcher_build(genome.patcher, layout, error) : layout_build(layout, code, error);
        if (!built)
            return false;
        seconds[i] = clock_seconds() - start;
    }
    output_print("A candidate for duktape builds in %.1f ms (median of %u; slowest %.1f ms), and whole in %.1f ms.\n",
                 1e3 * stats_median(seconds, count), count, 1e3 * stats_quantile(seconds, count, 1),
                 1e3 * stats_median(seconds + count, count));
    *is_met &= report("A candidate builds in at most 60 ms", stats_median(seconds, count) <= CANDIDATE_SECONDS);
    return true;
}

int main(int argc, char **argv)
{
    g_auto(Options) options = {0};
    g_autoptr(GError) error = NULL;
    g_autofree char *seconds = NULL;
    const GOptionEntry own[] = {
        {"time-budget", 0, 0, G_OPTION_ARG_FILENAME, &seconds, "For each search (300)", "SECONDS"}, {0}};
    const Usage usage = {.operands = "[PROGRAM...] [candidates]",
                         .summary = "Measures `cachetrial layout` beside its peers.",
                         .shared = OPTION_REPEATS | OPTION_SEED | OPTION_CPU | OPTION_CSV,
                         .own = own};
    if (!options_parse(&usage, argc, argv, &options, &error))
        return output_finish(output_error(error));
    options.repeats = options.given & OPTION_REPEATS ? options.repeats : 60;
    bool is_met = true;
    if (!compare_all(&options, seconds ? seconds : "300", &is_met, &error) ||
        (is_picked(&options, "candidates") && !time_candidates(&options, &is_met, &error)))
        return output_finish(output_error(error));
    return output_finish(is_met ? STATUS_DONE : STATUS_FAILED);
}
