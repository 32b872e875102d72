#include "study/run.h"
#include "base/words.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/report.h"

static void free_suite(void *suite)
{
    suite_free(suite);
}

/* Flags on the command line overrule what the suites say. */
static GPtrArray *read_suites(const Options *options, Profile profile, Caches *caches, GError **error)
{
    if (options->cache && !caches_parse(options->cache, caches, error))
        return NULL;
    g_autoptr(GPtrArray) suites = g_ptr_array_new_with_free_func(free_suite);
    g_auto(GStrv) sources = suite_expand(words_of(options->operands));
    for (GStrv source = sources; *source; source++) {
        Suite *suite = suite_read(*source, profile, error);
        if (!suite)
            return NULL;
        g_ptr_array_add(suites, suite);
        suite->caches = options->cache ? caches : NULL;
        suite->is_reduced |= (options->given & OPTION_REPEATS && options->repeats < suite->repeats) ||
                             (options->given & OPTION_BUDGET && options->budget < suite->budget);
        if (options->given & OPTION_REPEATS)
            suite->repeats = options->repeats;
        if (options->given & OPTION_BUDGET)
            suite->budget = options->budget;
    }
    return g_steal_pointer(&suites);
}

static bool check_usage(const Options *options, const char *name, GError **error)
{
    if (options->operand_count == 0)
        return fail_input(error, "no suite given; try `cachetrial run all`, or give an INI file");
    if (name && (!*name || *name == '.' || strchr(name, '/')))
        return fail_input(error,
                          "--name is '%s'; give one folder's name, with no / and no leading dot, and use --out "
                          "to say where it goes",
                          name);
    return true;
}

static int print_shard(const Findings *findings, const char *folder, const char *results)
{
    g_autofree char *command = words_quote((const char *[]){"cachetrial", "report", results, NULL});
    output_print("%s\nResults: %s\nWhen all shards have finished: %s\n", findings->text->str, folder, command);
    return findings->failures > 0 ? STATUS_FAILED : STATUS_DONE;
}

static int run_named(const Options *options, Profile profile, const char *name, Shard shard, GError **error)
{
    g_autoptr(Toolchain) toolchain = toolchain_new(options->cc, options->cflags, options->libs, error);
    Caches caches = {0};
    g_autoptr(GPtrArray) suites = toolchain ? read_suites(options, profile, &caches, error) : NULL;
    if (!suites)
        return output_error(*error);
    g_autofree char *run = name ? g_strdup(name) : run_default_name(toolchain, options->cpu, profile, error);
    if (!run)
        return output_error(*error);

    g_autofree char *results = g_build_filename(options->out ? options->out : "", "results", run, NULL);
    g_autofree char *plots = g_build_filename(options->out ? options->out : "", "plots", run, NULL);
    /* Even loading the kernels would disturb the trials of a run that is under way. */
    g_autofree char *folder = shard_folder(results, shard);
    if (!results_check_free(folder, error))
        return output_error(*error);
    for (guint i = 0; i < suites->len; i++)
        if (!suite_load_kernels(suites->pdata[i], toolchain, error))
            return output_error(*error);
    const RunRequest request = {
        .suites = suites,
        .profile = profile,
        .toolchain = toolchain,
        .settings = {.repeats = ((const Suite *)suites->pdata[0])->repeats,
                     .seed = options->seed,
                     .cpu = options->cpu,
                     .timeout_seconds = options->timeout_seconds,
                     .events = options->events},
        .results = results,
        .plots = plots,
        .progress = output_progress(),
        .shard = shard,
    };
    g_auto(Findings) findings = {0};
    if (!run_suites(&request, &findings, error))
        return output_error(*error);
    return shard.count > 0 ? print_shard(&findings, folder, results) : print_findings(&findings, results, plots);
}

int command_run(int argc, char **argv)
{
    g_autofree char *profile_text = NULL;
    g_autofree char *name = NULL;
    g_autofree char *shard_text = NULL;
    const GOptionEntry own[] = {
        {"profile", 0, 0, G_OPTION_ARG_FILENAME, (void *)&profile_text, "The scale (default: standard)",
         "smoke|standard|paper"},
        {"name", 0, 0, G_OPTION_ARG_FILENAME, (void *)&name, "The run's name (default: the platform and profile)",
         "RUN"},
        {"shard", 0, 0, G_OPTION_ARG_FILENAME, (void *)&shard_text,
         "Measure only part I of N; `cachetrial report` merges the parts", "I/N"},
        {0},
    };
    g_autofree char *bundled = suite_bundled_list();
    g_autofree char *examples = g_strconcat("Examples:\n"
                                            "  cachetrial run all --profile smoke\n"
                                            "  cachetrial run mine.ini --cc clang --name with-clang\n\n"
                                            "`all` is the matrix and the papers' studies.\n"
                                            "Bundled suites: all ",
                                            bundled, NULL);
    const Usage usage = {
        .operands = "SUITE...",
        .summary = "Runs suites, each an INI file or a bundled one's name, into results/RUN and plots/RUN.\n"
                   "The same command resumes an unfinished run. --repeats and --budget overrule the suites.",
        .examples = examples,
        .shared = OPTIONS_TOOLCHAIN | OPTIONS_TRIALS | OPTION_BUDGET | OPTION_CACHE | OPTION_OUT,
        .own = own,
    };
    g_auto(Options) options = {0};
    g_autoptr(GError) error = NULL;
    Profile profile = PROFILE_STANDARD;
    Shard shard = {0};
    if (!options_parse(&usage, argc, argv, &options, &error) || !check_usage(&options, name, &error) ||
        (profile_text && !profile_parse(profile_text, &profile, &error)) ||
        (shard_text && !shard_parse(shard_text, &shard, &error)))
        return output_error(error);
    return run_named(&options, profile, name, shard, &error);
}
