#include "base/files.h"
#include "base/resource.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/output.h"
#include "plot/figure.h"
#include "study/preload/figures.h"
#include "table/csv.h"
#include "vliw/listing.h"

#define PRELOADED "preloaded"

enum { DEFAULT_TIMEOUT_SECONDS = 60, SHOWN_FUNCTIONS = 8 };

typedef struct {
    Options options;
    char *machine_path, *queue_sizes, *listed;
    gboolean lists, shows_machine;
    VliwMachine machine;
    PreloadStrategy strategy;
    GArray *queues;
    Subject *subject;
} Preload;

static void preload_clear(Preload *preload)
{
    options_clear(&preload->options);
    g_free(preload->machine_path);
    g_free(preload->queue_sizes);
    g_free(preload->listed);
    g_clear_pointer(&preload->queues, g_array_unref);
    subject_free(preload->subject);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Preload, preload_clear)

static bool parse(Preload *preload, int argc, char **argv, GError **error)
{
    const GOptionEntry own[] = {
        {"machine", 0, 0, G_OPTION_ARG_FILENAME, &preload->machine_path,
         "The machine's description (default: an ST231-like one)", "FILE"},
        {"show-machine", 0, 0, G_OPTION_ARG_NONE, &preload->shows_machine,
         "Print the default description, to start another from", NULL},
        {"queue", 0, 0, G_OPTION_ARG_FILENAME, &preload->queue_sizes,
         "Sizes of the pending-load queue; 0 blocks (default: 0,1,8,16,32 and the machine's)", "N,..."},
        {"list", 0, 0, G_OPTION_ARG_NONE, &preload->lists,
         "List the bundles of each rescheduled function, before and after", NULL},
        {"list-function", 0, 0, G_OPTION_ARG_FILENAME, &preload->listed, "List those of this function", "F"},
        {0},
    };
    const Usage usage = {
        .operands = "SRC...",
        .summary = "Compiles an integer C program, or a kernel with --set, for an in-order VLIW model. Schedules its\n"
                   "loads early, and shows the cycles before and after. The strategies are auto and paper. The output\n"
                   "is checked against a native build by --cc.",
        .examples = "Examples:\n"
                    "  cachetrial preload encoder.c dct.c --run '352 288' --stdin frames.yuv\n"
                    "  cachetrial preload mvm.c --set n=1024 --strategy paper --queue 0,8 --list",
        .shared = OPTIONS_KERNEL | OPTION_CC | OPTION_CFLAGS | OPTION_DATABASE | OPTION_RUN | OPTION_STDIN |
                  OPTION_STRATEGY | OPTION_SEED | OPTION_TIMEOUT | OPTION_OUT | OPTION_CSV,
        .own = own,
        .reworded = {{OPTION_CFLAGS,
                      "Flags for the model's compiler and the native build (default: -O2 for the model)"},
                     {OPTION_TIMEOUT, "Seconds that one simulation may take (default: 60)"}},
    };
    return options_parse(&usage, argc, argv, &preload->options, error);
}

static bool check_usage(const Preload *preload, GError **error)
{
    const Options *options = &preload->options;
    if (options->operand_count == 0 && !options->database)
        return fail_input(error, "give the sources, as in `cachetrial preload main.c --run 'ARGS'`");
    if (options->given & OPTIONS_KERNEL &&
        (options->operand_count != 1 || options->given & (OPTION_DATABASE | OPTION_RUN | OPTION_STDIN)))
        return fail_input(error, "--set, --function and --init are for a kernel in one file, which has no --run, "
                                 "--stdin or -p; leave out one or the other");
    return !(options->csv && (preload->lists || preload->listed)) ||
           fail_input(error, "--csv leaves no room for a listing; --out DIR writes both to files");
}

static bool read_settings(Preload *preload, GError **error)
{
    const Options *options = &preload->options;
    if (!vliw_machine_read(preload->machine_path, &preload->machine, error) ||
        (options->strategy && !preload_strategy_find(options->strategy, &preload->strategy, error)))
        return false;
    g_autofree char *usual = g_strdup_printf(DEFAULT_QUEUES " %u", preload->machine.pending_loads);
    if (!(preload->queues = queues_parse(preload->queue_sizes ? preload->queue_sizes : usual, error))) {
        g_prefix_error(error, "--queue is '%s'; ", preload->queue_sizes);
        return false;
    }
    return !options->out || folder_create(options->out, error);
}

static Subject *load_subject(const Options *options, GError **error)
{
    progress_update(output_progress(), "compiling", 0);
    if (!(options->given & OPTIONS_KERNEL)) {
        const ProgramRequest request = options_program(options);
        g_autoptr(Program) program = program_load(&request, error);
        Subject *subject = program ? subject_of_program(program, NULL, error) : NULL;
        if (!subject && strstr((*error)->message, "no function main")) {
            g_autoptr(GError) cause = g_steal_pointer(error);
            fail_input(error, "%s, or a kernel's sizes with --set", cause->message);
        }
        return subject;
    }
    const KernelRequest request = {
        .path = options->operands[0], .function = options->function, .set = options->set, .init = options->init};
    g_autoptr(Toolchain) toolchain = toolchain_new(options->cc, options->cflags, NULL, error);
    g_autoptr(Kernel) kernel = toolchain ? kernel_load(&request, toolchain, error) : NULL;
    return kernel ? subject_of_kernel(kernel, options->seed, error) : NULL;
}

static bool is_rescheduled(const Preloaded *made, uint32_t function)
{
    for (uint32_t s = 0; s < made->image->site_count; s++)
        if (made->image->sites[s].function == function &&
            (made->distances[s].extra_cycles > 0 || made->distances[s].prefetches))
            return true;
    return false;
}

/* Of the function of this name, or with NULL of those that were rescheduled and ran. */
static char *listing_of(const Sweep *sweep, const char *name)
{
    const Preloaded *after = &sweep->schedules[1].made;
    GString *text = g_string_new(NULL);
    for (uint32_t f = 0; f < after->image->function_count; f++) {
        const char *function = after->image->functions[f].name;
        if (name ? !g_str_equal(function, name) : !is_rescheduled(after, f))
            continue;
        for (const SweptSchedule *schedule = sweep->schedules; schedule < sweep->schedules + sweep->count; schedule++) {
            g_string_append_printf(text, "\n%s, %s:\n", function, schedule->name);
            listing_append(text, schedule->made.image, f, schedule->made.simulation);
        }
    }
    return g_string_free(text, false);
}

static void show_cycles(const ModelTables *tables, bool as_csv)
{
    const Table *cycles = tables->of[MODEL_CYCLES];
    g_autoptr(Table) shown =
        table_new("variant,queue,cycles,calc,dcache,icache,interlock,branch,speedup,code_bytes,spills");
    for (size_t row = 0; row < table_row_count(cycles); row++) {
        table_copy_row(shown, cycles, row);
        const double before = model_cycles(tables, table_text(cycles, row, "workload"), ORIGINAL_SCHEDULE,
                                           table_number(cycles, row, "queue"), "cycles");
        table_set_number(shown, "speedup", before / table_number(cycles, row, "cycles"));
    }
    output_table(shown, as_csv);
}

/* The table has the same functions for each variant, the original's first. */
static void show_functions(const Table *functions, unsigned queue)
{
    g_autoptr(Table) shown = table_new("function,variant,cycles,calc,dcache,icache,interlock,branch,static,dynamic,"
                                       "overlap,normalised");
    const size_t count = table_row_count(functions) / 2;
    for (size_t i = 0; i < 2 * MIN(count, SHOWN_FUNCTIONS); i++) {
        const size_t row = i / 2 + i % 2 * count;
        table_copy_row(shown, functions, row);
        table_set_text(shown, "static", table_text(functions, row, "static_distance"));
        table_set_text(shown, "dynamic", table_text(functions, row, "dynamic_distance"));
        table_set_text(shown, "normalised", table_text(functions, row, "normalised_distance"));
    }
    output_print("\nThe functions that take longest with a queue of %u, and their mean load-use distances:\n\n", queue);
    output_table(shown, false);
    output_print("\n");
}

static void say_where_unused(const Sweep *sweep, bool as_csv)
{
    g_autoptr(GString) queues = g_string_new(NULL);
    for (guint q = 0; q < sweep->queues->len; q++)
        if (sweep->schedules[1].runs[q] == sweep->schedules[0].runs[q])
            g_string_append_printf(queues, "%s%u", queues->len > 0 ? " or " : "",
                                   g_array_index(sweep->queues, unsigned, q));
    if (queues->len > 0)
        output_say(as_csv, "With a queue of %s that schedule is slower, so the table keeps the original there.",
                   queues->str);
}

static bool save(const char *folder, const ModelTables *tables, const Sweep *sweep, const char *machine, GError **error)
{
    g_autofree char *listing = listing_of(sweep, NULL), *listing_path = g_build_filename(folder, "bundles.txt", NULL);
    g_autofree char *output_path = g_build_filename(folder, "stdout.txt", NULL);
    const GString *output = sweep->schedules[0].made.simulation->out;
    bool is_saved = file_write(listing_path, listing, -1, error) &&
                    file_write(output_path, output->str, (gssize)output->len, error);
    for (ModelTable t = 0; is_saved && t < MODEL_TABLE_COUNT; t++) {
        g_autofree char *path = g_strdup_printf("%s/%s.csv", folder, MODEL_TABLE_FORMS[t].name);
        is_saved = table_write(tables->of[t], path, error);
    }
    g_autofree char *note = g_strconcat("Simulated. ", machine, ".", NULL);
    for (ModelFigure f = 0; is_saved && f < MODEL_FIGURE_COUNT && figure_can_draw(output_progress()); f++) {
        g_autofree char *stem = g_build_filename(folder, model_figure_name(f), NULL);
        is_saved = model_figure_draw(f, tables, note, stem, error);
    }
    return is_saved;
}

static bool show(const Preload *preload, Sweep *sweep, GError **error)
{
    const Options *options = &preload->options;
    g_autofree char *machine = vliw_machine_describe(&preload->machine);
    g_autofree char *workload = g_path_get_basename(options->operand_count > 0 ? options->operands[0] : "program");
    sweep->schedules[1].name = PRELOADED;
    g_auto(ModelTables) tables = model_tables_new();
    model_tables_add(&tables, workload, sweep);
    output_say(options->csv, "Simulated on %s.\n", machine);
    show_cycles(&tables, options->csv);
    if (!options->csv)
        show_functions(tables.of[MODEL_FUNCTIONS], sweep->queue);
    output_say(options->csv, "%s, for a queue of %u: %s.", preload_strategy_name(preload->strategy), sweep->queue,
               sweep->schedules[1].made.detail);
    say_where_unused(sweep, options->csv);
    output_say(options->csv, "Every schedule passed the checker, and every run gave the native build's output%s.",
               preload->subject->native.has_model_sizes ? "" : " (in which long and pointers have 64 bits)");
    if (options->out && !save(options->out, &tables, sweep, machine, error))
        return false;
    g_autofree char *listing = preload->lists || preload->listed ? listing_of(sweep, preload->listed) : NULL;
    if (preload->listed && !*listing)
        return fail_input(error, "--list-function: the program has no function %s; it may have been inlined",
                          preload->listed);
    if (listing)
        output_print("%s", *listing ? listing : "No function was rescheduled; --list-function F lists any.\n");
    return true;
}

static bool run(Preload *preload, GError **error)
{
    const Options *options = &preload->options;
    if (preload->shows_machine) {
        output_print("%s", resource_text(VLIW_BUNDLED_MACHINE));
        return true;
    }
    if (!check_usage(preload, error) || !read_settings(preload, error) ||
        !(preload->subject = load_subject(options, error)))
        return false;
    const SweepRequest request = {.subject = preload->subject,
                                  .machine = &preload->machine,
                                  .queues = preload->queues,
                                  .strategies = &preload->strategy,
                                  .strategy_count = 1,
                                  .timeout_seconds = options->timeout_seconds > 0 ? options->timeout_seconds
                                                                                  : (double)DEFAULT_TIMEOUT_SECONDS,
                                  .progress = output_progress()};
    g_autoptr(Sweep) sweep = sweep_run(&request, error);
    return sweep && show(preload, sweep, error);
}

int command_preload(int argc, char **argv)
{
    g_auto(Preload) preload = {.strategy = PRELOAD_AUTO};
    g_autoptr(GError) error = NULL;
    return parse(&preload, argc, argv, &error) && run(&preload, &error) ? STATUS_DONE : output_error(error);
}
