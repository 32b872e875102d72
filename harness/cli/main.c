#include "base/version.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/stack_guard.h"

#include <locale.h>
#include <signal.h>
#include <string.h>

typedef struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} Command;

static const Command COMMANDS[] = {
    {"doctor", command_doctor, "Show what this machine can measure, and remedies for what it cannot"},
    {"bench", command_bench, "Verify and time variants of a kernel, or whole commands, against the first"},
    {"tune", command_tune, "Search loop transformations of a kernel, and write a drop-in replacement"},
    {"stream", command_stream, "Insert non-temporal stores where they pay, and explain each decision"},
    {"layout", command_layout, "Place a program's code for speed, and write the executable"},
    {"preload", command_preload, "Schedule a program's loads early on an in-order VLIW model, and count its cycles"},
    {"profile", command_profile, "Explain a program's cache misses by variable, line and cause"},
    {"simulate", command_simulate, "Count the cache misses of an address trace, by level and kind"},
    {"replay", command_replay, "Run a search over a space that is already measured"},
    {"run", command_run, "Run suites of kernels and strategies, or resume them, and write a report"},
    {"report", command_report, "Redraw a run's figures and report from its CSVs"},
    {"compare", command_compare, "Put runs side by side: platforms, claims, the matrix and absolute rates"},
    {"verify", command_verify, "Check a run against itself and against the reference results"},
    {"reference", command_reference, "Store a finished run as the reference, with the variation over its repeats"},
};

static char *overview(void)
{
    GString *text = g_string_new("Usage: cachetrial COMMAND [OPTION...]\n\n"
                                 "Puts cache optimisations on trial, with verified, pinned and paired timings.\n\n"
                                 "Commands:\n");
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        g_string_append_printf(text, "  %-10s%s\n", COMMANDS[i].name, COMMANDS[i].summary);
    g_string_append(text, "\n`cachetrial COMMAND --help` lists a command's options; --version shows the version.\n"
                          "Exit status: 0 done, 1 a variant was wrong or a step failed, 2 bad usage or input.");
    return g_string_free(text, false);
}

static bool is_help(const char *argument)
{
    return g_strv_contains((const char *const[]){"--help", "-h", "help", NULL}, argument);
}

static int dispatch(int argc, char **argv)
{
    g_autofree char *help = overview();
    g_autoptr(GError) error = NULL;
    if (argc == 0) {
        fail_input(&error, "no command given\n\n%s", help);
        return output_error(error);
    }
    if (is_help(argv[0]) && argc > 1 && !is_help(argv[1]))
        return dispatch(2, (char *[]){argv[1], (char[]){"--help"}, NULL});
    if (is_help(argv[0])) {
        output_print("%s\n", help);
        return STATUS_DONE;
    }
    if (strcmp(argv[0], "--version") == 0) {
        output_print("cachetrial %s%s%s\n", CACHETRIAL_VERSION, *version_commit() ? " " : "", version_commit());
        return STATUS_DONE;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        if (strcmp(argv[0], COMMANDS[i].name) == 0)
            return COMMANDS[i].run(argc, argv);
    fail_input(&error, "no command '%s'; `cachetrial --help` lists them", argv[0]);
    return output_error(error);
}

static void ignore_signal(G_GNUC_UNUSED int number)
{
}

int main(int argc, char **argv)
{
    /* Only the character set follows the user's locale: numbers always have a decimal point. */
    setlocale(LC_CTYPE, "");
    /* Passing `ulimit -f` becomes a failed write. Children would inherit SIG_IGN, but do not inherit a handler. */
    signal(SIGXFSZ, ignore_signal);
    /* Were this inherited as ignored, children would leave no status to wait for. */
    signal(SIGCHLD, SIG_DFL);
    stack_guard_start();
    return output_finish(dispatch(argc - 1, argv + 1));
}
