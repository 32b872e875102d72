#include "cli/options.h"

#include "cli/output.h"

#include <errno.h>
#include <stddef.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEFAULT_REPEATS = 20, MAX_COUNT = 1000000, MAX_TIMEOUT_SECONDS = 1000000 };

typedef struct {
    SharedOption option;
    const char *name, *value, *help;
} Flag;

static const Flag FLAGS[] = {
    {OPTION_FUNCTION, "function", "F", "The kernel's function, where the file leaves a choice"},
    {OPTION_SET, "set", "n=300,...", "Values of the kernel's sizes and scalars"},
    {OPTION_INIT, "init", "F", "A function of the file that fills the arrays (default: seeded values)"},
    {OPTION_STRATEGY, "strategy", "S", "The strategy to apply"},
    {OPTION_BUDGET, "budget", "N", "Executions that a search may spend"},
    {OPTION_ALPHA, "alpha", "SHARE", "exec-cs: the least hit rate, as a share of the incumbent's (default: 0.999)"},
    {OPTION_BETA, "beta", "SHARE", "exec-cm: the least working set, as a share of the cache (default: 0.4)"},
    {OPTION_GAMMA, "gamma", "SHARE", "exec-cm and mod-cm: the largest working set, likewise (default: 0.5)"},
    {OPTION_CC, "cc", "CC", "The compiler for the code on trial"},
    {OPTION_CFLAGS, "cflags", "'FLAGS'", "Its flags (default: -O3 -march=native)"},
    {OPTION_LIBS, "libs", "'LIBS'", "Libraries to link it with"},
    {OPTION_DATABASE, "compile-commands", "BUILD",
     "Take each source's compiler and flags from BUILD/compile_commands.json"},
    {OPTION_RUN, "run", "'ARGS'", "The program's arguments"},
    {OPTION_STDIN, "stdin", "FILE", "Give each run this file as its input"},
    {OPTION_OUTPUT, "output", "FILE", "A file that each run writes, to verify with its stdout; may be repeated"},
    {OPTION_IGNORE, "ignore", "REGEX", "Leave lines that match out of the output that is verified; may be repeated"},
    {OPTION_REPEATS, "repeats", "N", "Rounds, each of which runs every variant once (default: 20)"},
    {OPTION_SEED, "seed", "N", "Seed of the inputs, the run order and searches (default: 1)"},
    {OPTION_CPU, "cpu", "N", "The CPU to pin trials to (default: one of the fastest kind)"},
    {OPTION_TIMEOUT, "timeout", "S", "Seconds that one trial may take (default: from the baseline's time)"},
    {OPTION_EVENTS, "events", "E,...", "Counters to read beside the times, by their libpfm4 names"},
    {OPTION_CACHE, "cache", "48K:12:64,...",
     "size:ways:line of each cache level, or a preset (default: this machine's)"},
    {OPTION_OUT, "out", "DIR", "The folder for CSVs and figures"},
    {OPTION_CSV, "csv", NULL, "Print the table as CSV"},
};

void options_clear(Options *options)
{
    g_strfreev(options->operands);
    g_free(options->function);
    g_free(options->init);
    g_free(options->set);
    g_free(options->cc);
    g_free(options->cflags);
    g_free(options->libs);
    g_free(options->events);
    g_free(options->out);
    g_free(options->cache);
    g_free(options->strategy);
    g_free(options->alpha);
    g_free(options->beta);
    g_free(options->gamma);
    g_free(options->database);
    g_free(options->run);
    g_free(options->stdin_path);
    g_strfreev(options->outputs);
    g_strfreev(options->ignore);
    *options = (Options){0};
}

ProgramRequest options_program(const Options *options)
{
    return (ProgramRequest){
        .sources = words_of(options->operands),
        .database = options->database,
        .cc = options->cc,
        .cflags = options->cflags,
        .libs = options->libs,
        .arguments = options->run,
        .stdin_path = options->stdin_path,
        .outputs = words_of(options->outputs),
        .ignore = words_of(options->ignore),
    };
}

bool options_integer(const char *flag, const char *text, guint64 least, guint64 most, guint64 *value, GError **error)
{
    g_autofree char *digits = g_strstrip(g_strdup(text));
    return g_ascii_string_to_unsigned(digits, 10, least, most, value, NULL) ||
           fail_input(error, "%s is '%s'; give a whole number from %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT, flag,
                      text, least, most);
}

static bool take_count(const char *flag, const char *text, unsigned least, unsigned most, unsigned *count,
                       GError **error)
{
    guint64 value = 0;
    bool is_valid = options_integer(flag, text, least, most, &value, error);
    *count = (unsigned)value;
    return is_valid;
}

bool options_seconds(const char *flag, const char *text, double *seconds, GError **error)
{
    char *end;
    *seconds = g_ascii_strtod(text, &end);
    return (*seconds > 0 && *seconds <= (double)MAX_TIMEOUT_SECONDS && (!*end || strcmp(end, "s") == 0)) ||
           fail_input(error, "%s is '%s'; give seconds above 0 and up to %d, such as 2.5", flag, text,
                      MAX_TIMEOUT_SECONDS);
}

static bool take_text(const char *text, char **field)
{
    g_free(*field);
    *field = g_strdup(text);
    return true;
}

static bool take_name(const char *flag, const char *text, char **field, GError **error)
{
    return *text ? take_text(text, field) : fail_input(error, "%s is empty; give it a value or leave it out", flag);
}

static bool take_list(const char *text, char **field)
{
    g_autofree char *joined = *field ? g_strjoin(",", *field, text, NULL) : g_strdup(text);
    return take_text(joined, field);
}

static bool take_another(const char *text, GStrv *field)
{
    const unsigned count = *field ? g_strv_length(*field) : 0;
    *field = g_renew(char *, *field, count + 2);
    (*field)[count] = g_strdup(text);
    (*field)[count + 1] = NULL;
    return true;
}

static char letter_of(const Flag *flag)
{
    return flag->option == OPTION_DATABASE ? 'p' : '\0';
}

static gboolean take_flag(const char *flag, const char *text, void *data, GError **error)
{
    Options *options = data;
    const Flag *known = FLAGS;
    while (flag[1] == '-' ? strcmp(known->name, flag + strlen("--")) != 0 : flag[1] != letter_of(known))
        known++;
    options->given |= known->option;
    switch (known->option) {
    case OPTION_FUNCTION:
        return take_name(flag, text, &options->function, error);
    case OPTION_SET:
        return take_list(text, &options->set);
    case OPTION_INIT:
        return take_name(flag, text, &options->init, error);
    case OPTION_STRATEGY:
        return take_name(flag, text, &options->strategy, error);
    case OPTION_BUDGET:
        return take_count(flag, text, 1, MAX_COUNT, &options->budget, error);
    case OPTION_ALPHA:
        return take_name(flag, text, &options->alpha, error);
    case OPTION_BETA:
        return take_name(flag, text, &options->beta, error);
    case OPTION_GAMMA:
        return take_name(flag, text, &options->gamma, error);
    case OPTION_CC:
        return take_name(flag, text, &options->cc, error);
    case OPTION_CFLAGS:
        return take_text(text, &options->cflags);
    case OPTION_LIBS:
        return take_text(text, &options->libs);
    case OPTION_DATABASE:
        return take_name(flag, text, &options->database, error);
    case OPTION_RUN:
        return take_text(text, &options->run);
    case OPTION_STDIN:
        return take_name(flag, text, &options->stdin_path, error);
    case OPTION_OUTPUT:
        return take_another(text, &options->outputs);
    case OPTION_IGNORE:
        return take_another(text, &options->ignore);
    case OPTION_REPEATS:
        return take_count(flag, text, 1, MAX_COUNT, &options->repeats, error);
    case OPTION_SEED:
        return take_count(flag, text, 0, G_MAXUINT32, &options->seed, error);
    case OPTION_CPU:
        return take_count(flag, text, 0, MAX_COUNT, (unsigned *)&options->cpu, error);
    case OPTION_TIMEOUT:
        return options_seconds(flag, text, &options->timeout_seconds, error);
    case OPTION_EVENTS:
        return take_list(text, &options->events);
    case OPTION_CACHE:
        return take_name(flag, text, &options->cache, error);
    case OPTION_OUT:
        return take_name(flag, text, &options->out, error);
    default:
        options->csv = true;
        return true;
    }
}

static const char *help_of(const Usage *usage, const Flag *flag)
{
    for (size_t i = 0; i < G_N_ELEMENTS(usage->reworded); i++)
        if (usage->reworded[i].option == flag->option)
            return usage->reworded[i].help;
    return flag->help;
}

static GOptionGroup *option_group(const Usage *usage, Options *options, gboolean *wants_help)
{
    GOptionGroup *group = g_option_group_new(NULL, NULL, NULL, options, NULL);
    if (usage->own)
        g_option_group_add_entries(group, usage->own);
    for (const Flag *flag = FLAGS; flag < FLAGS + G_N_ELEMENTS(FLAGS); flag++) {
        const GOptionEntry entries[] = {
            {flag->name, letter_of(flag), flag->value ? G_OPTION_FLAG_FILENAME : G_OPTION_FLAG_NO_ARG,
             G_OPTION_ARG_CALLBACK, G_GNUC_EXTENSION(void *) take_flag, help_of(usage, flag), flag->value},
            {0}};
        if (usage->shared & flag->option)
            g_option_group_add_entries(group, entries);
    }
    const GOptionEntry always[] = {
        {"help", 'h', 0, G_OPTION_ARG_NONE, wants_help, "Show this help", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&options->operands, NULL, usage->operands},
        {0}};
    g_option_group_add_entries(group, always);
    return group;
}

/* GOption's own --help goes through the locale's character set, which turns its ellipsis into a question mark. */
static void print_help(GOptionContext *context)
{
    g_autofree char *help = g_option_context_get_help(context, true, NULL);
    g_autoptr(GString) text = g_string_new(g_strchomp(help));
    g_string_replace(text, "…", "...", 0);
    g_string_replace(text, "Application Options:", "Options:", 0);
    output_print("%s\n", text->str);
}

bool options_parse(const Usage *usage, int argc, char **argv, Options *options, GError **error)
{
    *options = (Options){.repeats = DEFAULT_REPEATS, .seed = 1, .cpu = -1};
    g_autofree char *command = g_strconcat("cachetrial ", argv[0], NULL);
    g_set_prgname(command);
    gboolean wants_help = false;
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, usage->summary);
    g_option_context_set_description(context, usage->examples);
    g_option_context_set_help_enabled(context, false);
    g_option_context_set_main_group(context, option_group(usage, options, &wants_help));

    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &cause))
        return cause->domain == CT_ERROR ? fail_input(error, "%s", cause->message)
                                         : fail_input(error, "%s; see `%s --help`", cause->message, command);
    if (wants_help) {
        print_help(context);
        exit(output_finish(STATUS_DONE));
    }
    if (!options->operands)
        options->operands = g_new0(char *, 1);
    options->operand_count = g_strv_length(options->operands);
    if (!usage->operands && options->operand_count > 0)
        return fail_input(error, "unexpected argument '%s'; see `%s --help`", options->operands[0], command);
    return true;
}

bool options_check_output(const char *flag, const char *output, const char *input, GError **error)
{
    struct stat from;
    struct stat to;
    const bool exists = stat(output, &to) == 0;
    if (exists && stat(input, &from) == 0 && from.st_dev == to.st_dev && from.st_ino == to.st_ino)
        return fail_input(error, "%s %s would overwrite the original; name another file", flag, output);
    if (exists && S_ISDIR(to.st_mode))
        return fail_input(error, "%s %s is a folder; name the file to write", flag, output);
    g_autofree char *folder = g_path_get_dirname(output);
    return access(exists ? output : folder, W_OK) == 0 ||
           fail_input(error, "%s %s cannot be written: %s; name a file in a folder of yours", flag, output,
                      g_strerror(errno));
}
