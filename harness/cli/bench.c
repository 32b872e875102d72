#include "base/files.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/verdicts.h"
#include "stats/speedup.h"

enum { SOURCE_LIMIT_BYTES = 64 << 20 };

typedef struct {
    Options options;
    GStrv commands;
    char *fail_if;

    GStrv operands; /* the files or the commands; borrowed */
    unsigned count;
    Variant *variants;
    GPtrArray *strings; /* that the variants point at */
    Toolchain *toolchain;
    Kernel *kernel;
    Trials *trials;
} Bench;

static void bench_clear(Bench *bench)
{
    trials_free(bench->trials);
    g_clear_pointer(&bench->kernel, kernel_free);
    toolchain_free(bench->toolchain);
    g_ptr_array_unref(bench->strings);
    g_free(bench->variants);
    g_free(bench->fail_if);
    g_strfreev(bench->commands);
    options_clear(&bench->options);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bench, bench_clear)

static bool parse(Bench *bench, int argc, char **argv, GError **error)
{
    const GOptionEntry own[] = {
        {"command", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &bench->commands,
         "A whole command to time; the first is the baseline", "CMD"},
        {"fail-if", 0, 0, G_OPTION_ARG_FILENAME, &bench->fail_if, "Exit with status 1 if a variant is slower",
         "slower"},
        {0},
    };
    const Usage usage = {
        .operands = "A.c B.c...",
        .summary =
            "Verifies variants of a kernel, or whole commands, against the first, and times them in paired rounds.",
        .examples =
            "Examples:\n"
            "  cachetrial bench naive.c tiled.c --set n=300\n"
            "  cachetrial bench --command './old in.txt' --command './new in.txt' --fail-if slower\n\n"
            "A command is split into words as a shell would, and run directly. One with a pipe, a redirection,\n"
            "a variable or a wildcard is given to /bin/sh, whose start is then part of its time.",
        .shared = OPTIONS_KERNEL | OPTIONS_TOOLCHAIN | OPTIONS_COMMAND | OPTIONS_TRIALS | OPTION_OUT | OPTION_CSV,
        .own = own,
    };
    if (!options_parse(&usage, argc, argv, &bench->options, error))
        return false;
    bench->operands = bench->commands ? bench->commands : bench->options.operands;
    bench->count = g_strv_length(bench->operands);
    return true;
}

static bool check_usage(const Bench *bench, GError **error)
{
    const Options *options = &bench->options;
    if (bench->commands && options->operand_count > 0)
        return fail_input(error, "'%s' is not part of a --command; quote each whole command, and do not mix in C files",
                          options->operands[0]);
    if (bench->commands && options->given & (OPTIONS_KERNEL | OPTIONS_TOOLCHAIN))
        return fail_input(error, "--function, --set, --init, --cc, --cflags and --libs are for C files; leave them out "
                                 "with --command");
    if (!bench->commands && options->given & OPTIONS_COMMAND)
        return fail_input(error, "--stdin, --output and --ignore go with --command; for a folder of results use --out");
    if (bench->count == 0)
        return fail_input(error, "nothing to time; give C files, as in `cachetrial bench A.c B.c`, or --command twice");
    if (!bench->fail_if)
        return true;

    /* A gate that can never close must not look like one that passed. */
    if (!g_str_equal(bench->fail_if, "slower"))
        return fail_input(error, "--fail-if %s: the only condition is 'slower'", bench->fail_if);
    if (bench->count < 2)
        return fail_input(error, "--fail-if slower has nothing to judge; give a second file or command");
    size_t least = stats_least_count(speedup_corrected_confidence(SPEEDUP_CONFIDENCE, bench->count - 1));
    return options->repeats >= least ||
           fail_input(error, "--fail-if slower can decide nothing in %u rounds; give --repeats %zu or more",
                      options->repeats, least);
}

/* Rows are told apart by name, so a second a.c is "a.c #2". */
static void name_variants(Bench *bench)
{
    bench->variants = g_new0(Variant, bench->count);
    for (unsigned i = 0; i < bench->count; i++) {
        unsigned number = 1;
        for (unsigned earlier = 0; earlier < i; earlier++)
            number += g_str_equal(bench->operands[earlier], bench->operands[i]) ? 1 : 0;
        g_autofree char *typed = g_utf8_make_valid(bench->operands[i], -1);
        g_strstrip(g_strdelimit(typed, "\r\n", ' '));
        char *name = number > 1 ? g_strdup_printf("%s #%u", typed, number) : g_strdup(typed);
        g_ptr_array_add(bench->strings, name);
        bench->variants[i].name = name;
    }
}

static bool open_commands(Bench *bench, const TrialSettings *settings, GError **error)
{
    for (unsigned i = 0; i < bench->count; i++)
        bench->variants[i].command = bench->commands[i];
    const ProgramRequest run = options_program(&bench->options);
    const CommandRequest request = {run.stdin_path, run.outputs, run.ignore, NULL};
    bench->trials = trials_open_command(bench->commands[0], &request, settings, output_progress(), error);
    return bench->trials != NULL;
}

static bool open_kernels(Bench *bench, const TrialSettings *settings, GError **error)
{
    const Options *options = &bench->options;
    bench->toolchain = toolchain_new(options->cc, options->cflags, options->libs, error);
    const KernelRequest request = {
        .path = bench->operands[0], .function = options->function, .set = options->set, .init = options->init};
    bench->kernel = bench->toolchain ? kernel_load(&request, bench->toolchain, error) : NULL;
    if (!bench->kernel)
        return false;
    for (unsigned i = 0; i < bench->count; i++) {
        Variant *variant = &bench->variants[i];
        variant->path = bench->operands[i];
        variant->text = bench->kernel->function->text;
        if (g_str_equal(variant->path, request.path))
            continue;
        char *text = file_read_text(variant->path, SOURCE_LIMIT_BYTES, error);
        g_ptr_array_add(bench->strings, text);
        variant->text = text;
        if (!text || !kernel_accepts(bench->kernel, variant->path, text, bench->toolchain, error))
            return false;
    }
    bench->trials = trials_open_kernel(bench->kernel, settings, output_progress(), error);
    return bench->trials != NULL;
}

static int exit_status(const Bench *bench, const GArray *judgements)
{
    int status = STATUS_DONE;
    for (unsigned i = 1; i < bench->count; i++) {
        const Judgement *judgement = &g_array_index(judgements, Judgement, i);
        bool fails_gate = bench->fail_if && judgement->verdict == VERDICT_SLOWER;
        if (fails_gate)
            progress_note(output_progress(), "failing, as --fail-if asks: %s is slower", judgement->variant);
        if (fails_gate || verdict_is_failure(judgement->verdict))
            status = STATUS_FAILED;
    }
    return status;
}

static bool compare(const Bench *bench, int *status, GError **error)
{
    const Options *options = &bench->options;
    g_autoptr(TrialLog) log = verdicts_open_log(options, bench->toolchain, NULL, error);
    if (!log)
        return false;
    const unsigned earlier = trial_log_records(log)->len;
    const Comparison comparison = {"bench", bench->variants, bench->count, log, output_progress()};
    g_autoptr(GArray) judgements = trials_compare(bench->trials, &comparison, error);
    if (!judgements)
        return false;
    if (earlier > 0)
        progress_note(output_progress(), "resumed %s: %u trials were there already, and %u are new", options->out,
                      earlier, trial_log_records(log)->len - earlier);
    verdicts_print(judgements, log, options->csv);
    *status = exit_status(bench, judgements);
    g_autofree char *title = g_strconcat("Speedups over ", bench->variants[0].name, NULL);
    return !options->out || verdicts_save(judgements, log, title, options->out, error);
}

int command_bench(int argc, char **argv)
{
    g_auto(Bench) bench = {.strings = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GError) error = NULL;
    if (!parse(&bench, argc, argv, &error) || !check_usage(&bench, &error))
        return output_error(error);
    name_variants(&bench);
    const TrialSettings settings = verdicts_settings(&bench.options);
    int status = STATUS_DONE;
    if (!(bench.commands ? open_commands : open_kernels)(&bench, &settings, &error) ||
        !compare(&bench, &status, &error))
        return output_error(error);
    return status;
}
