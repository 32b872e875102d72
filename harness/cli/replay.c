#include "search/replay.h"

#include "base/files.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/output.h"
#include "plot/curve_chart.h"
#include "search/space_file.h"
#include "table/csv.h"

#include <math.h>

enum { DEFAULT_SEEDS = 21, MAX_SEEDS = 100000, DEFAULT_BUDGET = 400, MOST_DRAWN = 5000 };

typedef struct {
    Options options;
    char *seeds_text, *time, *unit, *parameters;
    unsigned seeds;
    const Search *search;
    SearchSettings settings;
} ReplayCommand;

static void replay_command_clear(ReplayCommand *command)
{
    options_clear(&command->options);
    g_free(command->seeds_text);
    g_free(command->time);
    g_free(command->unit);
    g_free(command->parameters);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ReplayCommand, replay_command_clear)

static bool parse(ReplayCommand *command, int argc, char **argv, GError **error)
{
    const GOptionEntry own[] = {{"seeds", 0, 0, G_OPTION_ARG_FILENAME, (void *)&command->seeds_text,
                                 "Searches to run, with the seeds from --seed up (default: 21)", "N"},
                                {"time", 0, 0, G_OPTION_ARG_FILENAME, (void *)&command->time,
                                 "The column of times (default: seconds, time, runtime or the like)", "COLUMN"},
                                {"unit", 0, 0, G_OPTION_ARG_FILENAME, (void *)&command->unit,
                                 "Their unit (default: the one in the column's name, or s)", "s|ms|us|ns"},
                                {"parameters", 0, 0, G_OPTION_ARG_FILENAME, (void *)&command->parameters,
                                 "The columns to search over (default: all but measurements and bookkeeping)",
                                 "A,B,..."},
                                {0}};
    const Usage usage = {
        .operands = "SPACE.csv",
        .summary =
            "Runs a search over a space that is already measured, and counts its executions to within 5% of the\n"
            "best. The file has a row for each configuration, and columns for the parameters and the time.\n"
            "Strategies: auto (default), eo, exec-cs, exec-cm, mod-cs1, mod-cs2, mod-cm. Default budget: 400.",
        .examples = "Examples:\n"
                    "  cachetrial replay space.csv --seeds 101\n"
                    "  cachetrial replay export.csv --time kernel --unit ms --strategy eo --csv",
        .shared = OPTION_STRATEGY | OPTION_BUDGET | OPTIONS_FILTERS | OPTION_SEED | OPTION_OUT | OPTION_CSV,
        .own = own,
    };
    const Options *options = &command->options;
    guint64 seeds = DEFAULT_SEEDS;
    if (!options_parse(&usage, argc, argv, &command->options, error) ||
        (command->seeds_text && !options_integer("--seeds", command->seeds_text, 1, MAX_SEEDS, &seeds, error)))
        return false;
    if (options->operand_count != 1)
        return fail_input(error, "replay takes one measured space; try `cachetrial replay SPACE.csv`");
    command->seeds = (unsigned)seeds;
    command->settings = SEARCH_DEFAULTS;
    command->settings.seed = options->seed;
    command->search = search_find(options->strategy ? options->strategy : "auto", error);
    return command->search &&
           search_settings_read(&command->settings, options->alpha, options->beta, options->gamma, error);
}

static Table *tabulate(const ReplayCommand *command, const ReplayResult *results)
{
    Table *table = table_new("seed,executions_to_target,best_seconds");
    for (unsigned s = 0; s < command->seeds; s++) {
        table_add_row(table);
        table_set_integer(table, "seed", command->settings.seed + s);
        if (isfinite(results[s].executions_to_target))
            table_set_integer(table, "executions_to_target", (gint64)results[s].executions_to_target);
        if (isfinite(results[s].best_seconds))
            table_set_format(table, "best_seconds", "%.15g", results[s].best_seconds);
    }
    return table;
}

static char *summarise(const ReplayCommand *command, const SpaceFile *file, const Replay *replay,
                       const ReplayResult *results)
{
    g_autofree char *best = units_seconds(replay_best_seconds(replay));
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "%zu configurations of %u parameter%s, of which %zu failed. The best takes %s.\n",
                           file->space.points, file->space.parameter_count, file->space.parameter_count == 1 ? "" : "s",
                           file->failures, best);
    unsigned reached = 0;
    unsigned most_executions = 0;
    for (unsigned s = 0; s < command->seeds; s++) {
        reached += isfinite(results[s].executions_to_target) != 0;
        most_executions = MAX(most_executions, results[s].executions);
    }
    g_string_append_printf(text, "%s came within 5%% of it with %u of %u seeds, on a budget of %u.\n",
                           command->search->name, reached, command->seeds, replay->budget);
    if (reached == 0 && most_executions < replay->budget)
        g_string_append_printf(text,
                               "Its filter admitted only %u of the configurations; see --alpha, --beta and --gamma.\n",
                               most_executions);
    const double median = replay_median(results, command->seeds);
    if (isfinite(median))
        g_string_append_printf(text, "Median executions: %g.", median);
    else
        g_string_append(text, "Median executions: not reached.");
    g_string_append_printf(text, " Random search needs %zu.", replay_random_median(replay));
    return g_string_free(text, false);
}

static bool draw(const ReplayCommand *command, const Replay *replay, const ReplayResult *results, GError **error)
{
    const size_t count = CLAMP(MIN(replay->budget, replay->space->points), 2, MOST_DRAWN);
    g_autofree double *costs = g_new(double, count);
    g_autofree double *shares = g_new0(double, count);
    g_autofree double *chances = replay_random_chances(replay, count);
    for (size_t c = 0; c < count; c++) {
        costs[c] = (double)c + 1;
        for (unsigned s = 0; s < command->seeds; s++)
            shares[c] += results[s].executions_to_target <= costs[c] ? 1.0 / command->seeds : 0;
    }
    g_autofree char *name = g_filename_display_basename(command->options.operands[0]);
    g_autofree char *title = g_strdup_printf("Searching %s", name);
    g_autofree char *note =
        g_strdup_printf("Replayed over the file's times with %u seeds. Random search is exact.", command->seeds);
    const Curve curves[] = {{"random", 0, chances}, {command->search->name, CURVE_COLOURS - 1, shares}};
    const CurveChart chart = {.caption = {title, "The share of searches that have come within 5% of the best.", note},
                              .cost_title = "executions",
                              .share_title = "searches",
                              .key_title = "strategy",
                              .costs = costs,
                              .cost_count = count,
                              .curves = curves,
                              .curve_count = G_N_ELEMENTS(curves)};
    g_autofree char *stem = g_build_filename(command->options.out, "replay", NULL);
    return !figure_can_draw(output_progress()) || curve_chart_draw(&chart, stem, error);
}

static bool run(const ReplayCommand *command, GError **error)
{
    const Options *options = &command->options;
    const char *path = options->operands[0];
    g_autoptr(SpaceFile) file =
        space_file_read(path, &(SpaceColumns){command->time, command->unit, command->parameters}, error);
    if (!file || (options->out && !folder_create(options->out, error)))
        return false;
    for (unsigned n = 0; n < file->notes->len; n++)
        progress_note(output_progress(), "%s: %s", path, (const char *)file->notes->pdata[n]);
    const Replay replay = {&file->space, file->seconds, .budget = options->budget ? options->budget : DEFAULT_BUDGET};
    g_autofree ReplayResult *results =
        replay_seeds(&replay, command->search, &command->settings, command->seeds, output_progress(), error);
    if (!results) {
        g_prefix_error(error, "%s:1: ", path);
        return false;
    }
    g_autoptr(Table) table = tabulate(command, results);
    g_autofree char *summary = summarise(command, file, &replay, results);
    output_table(table, options->csv);
    if (!options->csv)
        output_print("\n%s\n", summary);
    g_autofree char *saved = options->out ? g_build_filename(options->out, "replay.csv", NULL) : NULL;
    return !saved || (table_write(table, saved, error) && draw(command, &replay, results, error));
}

int command_replay(int argc, char **argv)
{
    g_auto(ReplayCommand) command = {0};
    g_autoptr(GError) error = NULL;
    return parse(&command, argc, argv, &error) && run(&command, &error) ? STATUS_DONE : output_error(error);
}
