#include "cli/layout_options.h"

#include "cli/verdicts.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

enum { DEFAULT_SECONDS = 300, MOST_INDIVIDUALS = 100000, MOST_GENES = 1000, MOST_PADDING_BYTES = 16384 };

/* The command's own numbers, as they were typed. */
typedef struct {
    char *seconds, *population, *generations, *children, *newcomers, *genes, *padding, *sigma;
} Typed;

static void typed_clear(Typed *typed)
{
    char *const all[] = {typed->seconds,   typed->population, typed->generations, typed->children,
                         typed->newcomers, typed->genes,      typed->padding,     typed->sigma};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        g_free(all[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Typed, typed_clear)

static bool parse_flags(LayoutOptions *options, Typed *typed, int argc, char **argv, GError **error)
{
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionEntry own[] = {
        {"program", 'o', 0, text, &options->program, "The executable to write", "PROGRAM"},
        {"time-budget", 0, 0, text, &typed->seconds, "The time to keep to, after the first build (300)", "SECONDS"},
        {"placement-only", 0, 0, G_OPTION_ARG_NONE, &options->placement_only,
         "auto: only move the compiled code, and never compile it again", NULL},
        {"save", 0, 0, text, &options->save, "Where to save the layout (PROGRAM.layout)", "FILE"},
        {"apply", 0, 0, text, &options->apply, "Build a saved layout, and run nothing", "FILE"},
        {"population", 0, 0, text, &typed->population, "ga: individuals (30)", "N"},
        {"generations", 0, 0, text, &typed->generations, "ga: generations (40)", "N"},
        {"children", 0, 0, text, &typed->children, "ga: children in each generation (6)", "N"},
        {"newcomers", 0, 0, text, &typed->newcomers, "ga: random newcomers in each generation (3)", "N"},
        {"genes", 0, 0, text, &typed->genes, "ga: the most genes of an individual (60)", "N"},
        {"padding", 0, 0, text, &typed->padding, "ga: the most padding of a gene (4096)", "BYTES"},
        {"sigma", 0, 0, text, &typed->sigma, "ga: the spread of parents' ranks, as a share of the population (0.38)",
         "X"},
        {0},
    };
    const Usage usage = {
        .operands = "SRC... --run 'ARGS' -o PROGRAM",
        .summary =
            "Builds a C, C++ or Fortran program with its code placed for speed, and confirms the gain with fresh\n"
            "trials. The strategies are auto, which writes the original if nothing wins, ga, coloring and padded.",
        .examples = "Examples:\n"
                    "  cachetrial layout src/*.c --cflags -O2 --run 'typical.txt' -o app\n"
                    "  cachetrial layout -p build --libs -lz --stdin typical.txt -o app\n"
                    "  cachetrial layout src/*.c --cflags -O2 --apply app.layout -o app",
        .shared =
            OPTIONS_PROGRAM | OPTIONS_TRIALS | OPTION_OUT | OPTION_CSV | OPTION_CACHE | OPTION_STRATEGY | OPTION_BUDGET,
        .own = own,
    };
    return options_parse(&usage, argc, argv, &options->shared, error);
}

static bool read_count(const char *flag, const char *text, unsigned least, unsigned most, unsigned *count,
                       GError **error)
{
    guint64 value = *count;
    const bool ok = !text || options_integer(flag, text, least, most, &value, error);
    *count = (unsigned)value;
    return ok;
}

static bool read_positive(const char *flag, const char *text, double *value, GError **error)
{
    char *end = NULL;
    const double usual = *value;
    *value = text ? g_ascii_strtod(text, &end) : usual;
    return !text || (!*end && isfinite(*value) && *value > 0) ||
           fail_input(error, "%s %s: give a number above 0, such as %g", flag, text, usual);
}

static bool read_ga(LayoutOptions *options, const Typed *typed, GError **error)
{
    GaSettings *ga = &options->ga;
    *ga = GA_DEFAULTS;
    const bool sets_growth = typed->genes || typed->padding;
    const bool sets_breeding =
        typed->population || typed->generations || typed->children || typed->newcomers || typed->sigma;
    if ((sets_breeding && options->method != LAYOUT_GA) || (sets_growth && options->method == LAYOUT_AUTO))
        return fail_input(error, "those settings are the genetic algorithm's; add --strategy ga");
    return read_count("--population", typed->population, 2, MOST_INDIVIDUALS, &ga->population, error) &&
           read_count("--generations", typed->generations, 0, MOST_INDIVIDUALS, &ga->generations, error) &&
           read_count("--children", typed->children, 0, MOST_INDIVIDUALS, &ga->children, error) &&
           read_count("--newcomers", typed->newcomers, 0, MOST_INDIVIDUALS, &ga->newcomers, error) &&
           read_count("--genes", typed->genes, 1, MOST_GENES, &ga->most_genes, error) &&
           read_count("--padding", typed->padding, 1, MOST_PADDING_BYTES, &ga->most_padding_bytes, error) &&
           read_positive("--sigma", typed->sigma, &ga->sigma, error) && ga_settings_check(ga, error);
}

static bool read_method(LayoutOptions *options, GError **error)
{
    const char *typed = options->shared.strategy ? options->shared.strategy : "auto";
    const char *name = g_str_has_prefix(typed, "layout/") ? strchr(typed, '/') + 1 : typed;
    for (options->method = 0; options->method < LAYOUT_METHODS; options->method++)
        if (g_ascii_strcasecmp(name, layout_method_name(options->method)) == 0)
            return true;
    return fail_input(error, "there is no strategy %s; choose from auto, ga, coloring, padded", typed);
}

/* A --cache without an instruction cache means its first level. */
static bool read_cache(LayoutOptions *options, GError **error)
{
    Core core = {0};
    const char *given = options->shared.cache;
    if (given ? !caches_parse(given, &core.caches, error) : !topology_host_core(options->shared.cpu, &core, error))
        return false;
    options->cache = core.caches.instruction.bytes > 0 || !given ? core.caches.instruction : core.caches.data[0];
    return true;
}

static bool check_usage(LayoutOptions *options, GError **error)
{
    const Options *shared = &options->shared;
    if ((shared->operand_count == 0 && !shared->database) || !options->program)
        return fail_input(error, "give the sources, or -p BUILD, and the executable to write, as in `cachetrial layout "
                                 "main.c --run 'ARGS' -o PROGRAM`");
    if (options->apply && options->save)
        return fail_input(error, "--apply finds no new layout; leave out --save");
    if (!verdicts_check_repeats(shared, error))
        return false;
    const bool names_layout = options->apply || options->save;
    struct stat status;
    if (!names_layout && stat(options->program, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
        return fail_input(error, "-o %s is no file for a layout to lie beside; give --save FILE too", options->program);
    if (!names_layout)
        options->save = g_strconcat(options->program, ".layout", NULL);
    g_autofree char *program = g_canonicalize_filename(options->program, NULL);
    g_autofree char *layout = g_canonicalize_filename(options->apply ? options->apply : options->save, NULL);
    g_autofree char *folder = shared->out ? g_canonicalize_filename(shared->out, NULL) : NULL;
    if (g_strcmp0(folder, program) == 0 || g_strcmp0(folder, layout) == 0)
        return fail_input(error, "--out %s is also the executable or its layout; name another folder", shared->out);
    return !g_str_equal(program, layout) ||
           fail_input(error, "-o %s is also the layout's file; name another", options->program);
}

bool layout_options_parse(LayoutOptions *options, int argc, char **argv, GError **error)
{
    g_auto(Typed) typed = {0};
    options->seconds = DEFAULT_SECONDS;
    return parse_flags(options, &typed, argc, argv, error) && check_usage(options, error) &&
           read_method(options, error) && read_ga(options, &typed, error) &&
           read_positive("--time-budget", typed.seconds, &options->seconds, error) && read_cache(options, error);
}

static bool spares_inputs(const char *flag, const char *output, const Program *program, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (unsigned i = 0; i < program->unit_count; i++)
        g_strv_builder_add(builder, program->units[i].path);
    words_add(builder, words_of(program->toolchain->libs));
    words_add(builder, words_of(program->arguments));
    words_add(builder, words_of(program->outputs));
    g_strv_builder_add_many(builder, program->stdin_path, NULL);
    g_auto(GStrv) inputs = g_strv_builder_end(builder);
    for (GStrv input = inputs; *input; input++)
        if (!options_check_output(flag, output, *input, error))
            return false;
    return true;
}

static bool has_contents(const char *path, struct stat *status)
{
    return stat(path, status) == 0 && S_ISREG(status->st_mode) && status->st_size > 0;
}

/* Headers and data are named nowhere, and `-o *.c` names no source twice, so what is there must be of our kind. */
bool layout_options_check_outputs(const LayoutOptions *options, const Program *program, GError **error)
{
    struct stat status;
    if (!spares_inputs("-o", options->program, program, error) ||
        (options->save && !spares_inputs("--save", options->save, program, error)))
        return false;
    if (has_contents(options->program, &status) && !(status.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH)))
        return fail_input(error, "-o %s would overwrite a file that is not an executable; name another, or remove it",
                          options->program);
    return !options->save || !has_contents(options->save, &status) || layout_is_saved_in(options->save) ||
           fail_input(error, "%s would be overwritten, and is not a layout; give --save another file, or remove it",
                      options->save);
}

void layout_options_clear(LayoutOptions *options)
{
    options_clear(&options->shared);
    g_free(options->program);
    g_free(options->apply);
    g_free(options->save);
}

char *layout_options_describe(const LayoutOptions *options)
{
    const GaSettings *ga = &options->ga;
    if (options->method == LAYOUT_AUTO)
        return g_strdup(options->placement_only ? "placement only" : "with the compiler");
    if (options->method != LAYOUT_GA)
        return g_strdup_printf("cache %zu:%u:%u, %u genes of %u bytes", options->cache.bytes, options->cache.ways,
                               options->cache.line_bytes, ga->most_genes, ga->most_padding_bytes);
    return g_strdup_printf("population %u, %u generations, %u children, %u newcomers, %u genes of %u bytes, sigma %g",
                           ga->population, ga->generations, ga->children, ga->newcomers, ga->most_genes,
                           ga->most_padding_bytes, ga->sigma);
}
