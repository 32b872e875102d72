#include "study/compare/verify.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/output.h"
#include "study/compare/audit.h"
#include "study/report.h"
#include "study/run.h"

/* The folder that `run` would write under the same flags. */
static char *default_folder(const Options *options, const char *profile_text, const char *name, GError **error)
{
    Profile profile = PROFILE_STANDARD;
    if (profile_text && !profile_parse(profile_text, &profile, error))
        return NULL;
    g_autoptr(Toolchain) toolchain = name ? NULL : toolchain_new(options->cc, options->cflags, NULL, error);
    g_autofree char *run = toolchain ? run_default_name(toolchain, options->cpu, profile, error) : g_strdup(name);
    g_autofree char *folder = run ? g_build_filename(options->out ? options->out : "", "results", run, NULL) : NULL;
    if (!folder || g_file_test(folder, G_FILE_TEST_IS_DIR))
        return g_steal_pointer(&folder);
    fail_input(error,
               "%s: there is no such run; make it first, with `make reproduce` or `cachetrial run`, or name another",
               folder);
    return NULL;
}

static bool is_run(const char *folder)
{
    g_autofree char *manifest = g_build_filename(folder, "manifest.csv", NULL);
    return g_file_test(manifest, G_FILE_TEST_EXISTS);
}

/* `given` is a run, a folder that has one for each profile, or NULL for the usual such folder. */
static char *reference_folder(const Run *run, const char *given)
{
    return given && is_run(given) ? g_strdup(given)
                                  : g_build_filename(given ? given : "results/" REFERENCE_FOLDER,
                                                     results_fact(run->results, "profile"), NULL);
}

static size_t count_passed(const Table *checks)
{
    size_t count = 0;
    for (size_t row = 0; row < table_row_count(checks); row++)
        count += g_str_equal(table_text(checks, row, "verdict"), "passed");
    return count;
}

static int verify(const char *folder, const char *given, bool as_csv, GError **error)
{
    g_autoptr(Run) run = run_open(folder, error);
    if (!run)
        return output_error(*error);
    g_autofree char *stored = reference_folder(run, given);
    g_autoptr(Run) reference = is_run(stored) ? run_open(stored, error) : NULL;
    g_autoptr(Table) checks = table_new(CHECK_COLUMNS);
    audit_run(run, checks);
    if (reference)
        audit_reference(reference, checks);
    const size_t own = count_passed(checks);
    if (*error || (reference && !verify_against(run, reference, checks, error)))
        return output_error(*error);
    if (!reference)
        verify_note_decided(run, "the run", checks);
    output_table(checks, as_csv);
    if (checks_have_failed(checks)) {
        output_say(as_csv, "\n%s FAILED verification.", folder);
        return STATUS_FAILED;
    }
    if (!reference) {
        fail_input(error,
                   "%s: there is no reference of this profile, so the run was only checked against itself; give "
                   "--reference, or store one with `make reference`",
                   stored);
        return output_error(*error);
    }
    if (count_passed(checks) > own)
        output_say(as_csv, "\n%s passed verification against %s.", folder, stored);
    else
        output_say(as_csv, "\n%s passed its own checks, but has nothing that can be held to %s.", folder, stored);
    return STATUS_DONE;
}

int command_verify(int argc, char **argv)
{
    g_autofree char *reference = NULL, *profile = NULL, *name = NULL;
    const GOptionEntry own[] = {
        {"reference", 0, 0, G_OPTION_ARG_FILENAME, (void *)&reference,
         "A run, or a folder with one for each profile (default: results/reference)", "DIR"},
        {"profile", 0, 0, G_OPTION_ARG_FILENAME, (void *)&profile, "As given to run", "P"},
        {"name", 0, 0, G_OPTION_ARG_FILENAME, (void *)&name, "As given to run", "RUN"},
        {0},
    };
    const Usage usage = {
        .operands = "[results/RUN]",
        .summary = "Checks a run against itself and against the reference of its profile; exits with 1 if it fails.\n"
                   "With no folder, takes the run that `run` would write under the same flags.",
        .examples = "Examples:\n  cachetrial verify results/laptop\n  cachetrial verify --profile paper --cc clang",
        .shared = OPTION_CC | OPTION_CFLAGS | OPTION_CPU | OPTION_OUT | OPTION_CSV,
        .own = own,
        .reworded = {{OPTION_OUT, "The folder that holds results/ (default: this one)"}},
    };
    g_auto(Options) options = {0};
    g_autoptr(GError) error = NULL;
    if (!options_parse(&usage, argc, argv, &options, &error))
        return output_error(error);
    if (options.operand_count > 1) {
        fail_input(&error, "verify takes one run's folder; give the one to hold it to with --reference");
        return output_error(error);
    }
    g_autofree char *folder =
        options.operand_count ? g_strdup(options.operands[0]) : default_folder(&options, profile, name, &error);
    return folder ? verify(folder, reference, options.csv, &error) : output_error(error);
}
