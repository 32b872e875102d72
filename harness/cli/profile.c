#include "base/files.h"
#include "cli/commands.h"
#include "cli/insight.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/sample.h"
#include "cli/watch.h"
#include "trace/profile_tables.h"
#include "trace/profiler.h"

#include <string.h>

enum {
    SHOWN_VARIABLES = 8,
    SHOWN_PLACES = 4,
    SHOWN_OUTPUT_LINES = 5,
    SHOWN_OUTPUT_BYTES = 600,
    SOURCE_LIMIT_BYTES = 64 << 20
};

typedef struct {
    Options options;
    gboolean counts_only, shows_patterns, watches;
    SampleOptions sample;
    char *protocol, *private_levels, *din;
    ProfileRequest request; /* without what is loaded for each run */
} Profiling;

static void profiling_clear(Profiling *self)
{
    options_clear(&self->options);
    g_free(self->protocol);
    g_free(self->private_levels);
    g_free(self->din);
    g_free(self->sample.event);
    g_free(self->sample.typed_period);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Profiling, profiling_clear)

static bool parse(Profiling *self, int argc, char **argv, GError **error)
{
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionEntry own[] = {
        {"counts-only", 0, 0, G_OPTION_ARG_NONE, &self->counts_only,
         "Count each level's misses, without kinds, variables or lines, which is faster", NULL},
        {"patterns", 0, 0, G_OPTION_ARG_NONE, &self->shows_patterns, PATTERNS_HELP, NULL},
        {"protocol", 0, 0, text, &self->protocol, "Coherence between threads (default: mesi)", "msi|mesi|moesi"},
        {"private-levels", 0, 0, text, &self->private_levels,
         "How many levels each thread has to itself (all but the last)", "N"},
        {"din", 0, 0, text, &self->din, "Also write every access to this file, as an extended din trace", "FILE"},
        {"watch", 0, 0, G_OPTION_ARG_NONE, &self->watches,
         "Run again whenever a source or header is saved, and keep the page up to date", NULL},
        {"sample", 0, 0, text, &self->sample.event,
         "Sample an event of this machine instead of simulating: loads, page-faults, or a name of libpfm4's", "EVENT"},
        {"period", 0, 0, text, &self->sample.typed_period,
         "Sample one event in N (every page fault; otherwise 4000 a second)", "N"},
        {0},
    };
    const Usage usage = {
        .operands = "SRC... --run 'ARGS'",
        .summary = "Runs a C, C++ or Fortran program, or one call of a kernel, on simulated caches, and explains its\n"
                   "misses by variable, line and cause. --function counts only that function and what it calls.",
        .examples = "Examples:\n"
                    "  cachetrial profile main.c solver.c --cflags '-O2 -fopenmp' --run '1000 input.txt'\n"
                    "  cachetrial profile -p build --function solve --out profile\n"
                    "  cachetrial profile mxm.c --set n=256 --cache 32K:8:64,1M:16:64",
        .shared = OPTIONS_KERNEL | OPTIONS_TOOLCHAIN | OPTION_DATABASE | OPTION_RUN | OPTION_STDIN | OPTION_TIMEOUT |
                  OPTION_CACHE | OPTION_OUT | OPTION_CSV,
        .own = own,
        .reworded = {{OPTION_TIMEOUT, "Seconds that the program may take (default: no limit)"}},
    };
    return options_parse(&usage, argc, argv, &self->options, error) &&
           (self->options.operand_count || self->options.database ||
            fail_input(error, "give the sources, or -p BUILD, as in `cachetrial profile main.c --run 'ARGS'`"));
}

static bool read_protocol(const char *typed, CoherenceProtocol *protocol, GError **error)
{
    for (*protocol = COHERENCE_MESI; protocol_name(*protocol); ++*protocol)
        if (!typed || g_ascii_strcasecmp(typed, protocol_name(*protocol)) == 0)
            return true;
    return fail_input(error, "--protocol %s: choose msi, mesi or moesi", typed);
}

static bool set_up(Profiling *self, GError **error)
{
    const Options *options = &self->options;
    const char *simulation_flag = self->counts_only      ? "--counts-only"
                                  : self->protocol       ? "--protocol"
                                  : self->private_levels ? "--private-levels"
                                  : self->din            ? "--din"
                                                         : NULL;
    if (!sample_check(&self->sample, options, simulation_flag, error))
        return false;
    if (self->sample.event)
        return !options->out || folder_create(options->out, error);
    Core core;
    if (options->cache ? !caches_parse(options->cache, &core.caches, error) : !topology_host_core(-1, &core, error))
        return false;
    if ((self->counts_only || self->sample.event) && self->shows_patterns)
        return fail_input(error, "%s records nothing for --patterns to look at; give one of them",
                          self->counts_only ? "--counts-only" : "--sample");
    guint64 private_levels = 0;
    if (self->private_levels && !options_integer("--private-levels", self->private_levels, 1,
                                                 MAX(core.caches.levels, 1), &private_levels, error))
        return false;
    for (unsigned i = 0; self->din && i < options->operand_count; i++)
        if (!options_check_output("--din", self->din, options->operands[i], error))
            return false;
    self->request = (ProfileRequest){.function = options->function,
                                     .caches = core.caches,
                                     .private_levels = (unsigned)private_levels,
                                     .counts_only = self->counts_only,
                                     .recording = RECORDING_USUAL,
                                     .timeout_seconds = options->timeout_seconds,
                                     .progress = output_progress()};
    return read_protocol(self->protocol, &self->request.protocol, error) &&
           (!options->out || folder_create(options->out, error));
}

/* One C file that never mentions main is a kernel, even if it has no sizes to set. */
static bool names_kernel(const Options *options)
{
    if (options->set || options->init)
        return true;
    if (options->operand_count != 1 || options->database || options->run || options->libs ||
        !g_str_has_suffix(options->operands[0], ".c"))
        return false;
    g_autofree char *text = file_read_text(options->operands[0], SOURCE_LIMIT_BYTES, NULL);
    return text && !strstr(text, "main") && !strstr(text, ".c\"");
}

static CacheProfile *profile_kernel(const Options *options, ProfileRequest request, GError **error)
{
    if (options->operand_count != 1 || options->database || options->run || options->stdin_path) {
        fail_input(error,
                   "--set and --init are for one kernel's file; give a program its input with --run and --stdin");
        return NULL;
    }
    const KernelRequest wanted = {
        .path = options->operands[0], .function = options->function, .set = options->set, .init = options->init};
    g_autoptr(Toolchain) toolchain = toolchain_new(options->cc, options->cflags, options->libs, error);
    g_autoptr(Kernel) kernel = toolchain ? kernel_load(&wanted, toolchain, error) : NULL;
    request.kernel = kernel;
    return kernel ? profiler_run(&request, error) : NULL;
}

static CacheProfile *profile_program(const Options *options, ProfileRequest request, GError **error)
{
    const ProgramRequest wanted = options_program(options);
    g_autoptr(Program) program = program_load(&wanted, error);
    request.program = program;
    return program ? profiler_run(&request, error) : NULL;
}

/* Reads the sources anew each time. */
static CacheProfile *take_profile(const Profiling *self, GError **error)
{
    ProfileRequest request = self->request;
    if (self->din && !(request.din = file_draft(self->din, error)))
        return NULL;
    g_autoptr(CacheProfile) profile =
        (names_kernel(&self->options) ? profile_kernel : profile_program)(&self->options, request, error);
    if (request.din && !profile)
        fclose(request.din);
    else if (request.din && !file_keep_draft(request.din, self->din, error))
        return NULL;
    return g_steal_pointer(&profile);
}

static void print_output(const GString *output)
{
    const char *end = output->str;
    for (unsigned lines = 0; lines < SHOWN_OUTPUT_LINES && *end; lines++)
        end = strchr(end, '\n') ? strchr(end, '\n') + 1 : strchr(end, '\0');
    const size_t bytes = MIN((size_t)(end - output->str), SHOWN_OUTPUT_BYTES);
    g_autofree char *start = g_strndup(output->str, bytes);
    if (*g_strchomp(start) && g_utf8_validate(start, -1, NULL))
        output_print("The program's output%s:\n%s\n\n", bytes < output->len ? " begins" : "", start);
}

/* Takes the table. */
static void print_section(const char *title, Table *table)
{
    if (table_row_count(table)) {
        output_print("\n%s\n", title);
        output_table(table, false);
    }
    table_free(table);
}

static void print_profile(const CacheProfile *profile, bool as_csv)
{
    if (!as_csv)
        print_output(profile->run.out);
    g_autoptr(Table) variables = profile_variables_table(profile, as_csv ? ALL_ROWS : SHOWN_VARIABLES);
    output_table(variables, as_csv);
    if (as_csv)
        return;
    if (profile->function_count > 1)
        print_section("By function:", profile_functions_table(profile, SHOWN_PLACES));
    print_section("By line:", profile_lines_table(profile, SHOWN_PLACES));
    print_section("Who evicts whom:", profile_evictions_table(profile, SHOWN_PLACES));
    print_section("Sharing between threads:", profile_sharing_table(profile, SHOWN_VARIABLES));
    print_section("Coherence traffic:", profile_traffic_table(profile));
}

static bool save(const CacheProfile *profile, const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "output.txt", NULL);
    return profile_tables_write(profile, folder, error) &&
           file_write(path, profile->run.out->str, (gssize)profile->run.out->len, error);
}

static bool check_run(CacheProfile *profile, GError **error)
{
    if (process_succeeded(&profile->run))
        return true;
    program_fail_run(&profile->run, error);
    g_prefix_error(error, "the counts go as far as the run did: ");
    return false;
}

static bool run(const void *data, PageTarget *page, GError **error)
{
    const Profiling *self = data;
    const Options *options = &self->options;
    if (self->sample.event)
        return sample_report(&self->sample, options, page, error);
    g_autoptr(CacheProfile) profile = take_profile(self, error);
    if (!profile)
        return false;
    if (options->function && !profile->totals[0].accesses)
        progress_note(output_progress(), "%s made no access in this run", options->function);
    print_profile(profile, options->csv);
    g_auto(Insight) insight = {0};
    if (!self->counts_only && !insight_report(profile, options, self->shows_patterns, &insight, error))
        return false;
    if (page->folder && !insight.patterns)
        insight.patterns = patterns_find(profile);
    const ProfileView view = {.profile = profile, .patterns = insight.patterns, .advice = insight.advice};
    return (!options->out || save(profile, options->out, error)) && page_target_write(page, options, view, error) &&
           check_run(profile, error);
}

int command_profile(int argc, char **argv)
{
    g_auto(Profiling) self = {0};
    g_autoptr(GError) error = NULL;
    if (!parse(&self, argc, argv, &error) || !set_up(&self, &error))
        return output_error(error);
    const bool ok = self.watches ? watch_loop(&self.options, run, &self, &error)
                                 : run(&self, &(PageTarget){.folder = self.options.out}, &error);
    return ok ? STATUS_DONE : output_error(error);
}
