/* The flags that mean the same in every command that takes them.
 *
 *     g_auto(Options) options = {0};
 *     const Usage usage = {.operands = "FILE.c", .summary = "...", .shared = OPTIONS_KERNEL | OPTION_CSV, .own = own};
 *     if (!options_parse(&usage, argc, argv, &options, &error))
 *         return output_error(error);
 */
#pragma once

#include "workload/program.h"

typedef enum {
    OPTION_FUNCTION = 1 << 0,
    OPTION_SET = 1 << 1,
    OPTION_INIT = 1 << 2,
    OPTION_CC = 1 << 3,
    OPTION_CFLAGS = 1 << 4,
    OPTION_LIBS = 1 << 5,
    OPTION_REPEATS = 1 << 6,
    OPTION_SEED = 1 << 7,
    OPTION_CPU = 1 << 8,
    OPTION_TIMEOUT = 1 << 9,
    OPTION_EVENTS = 1 << 10,
    OPTION_OUT = 1 << 11,
    OPTION_CSV = 1 << 12,
    OPTION_CACHE = 1 << 13,
    OPTION_STRATEGY = 1 << 14,
    OPTION_BUDGET = 1 << 15,
    OPTION_ALPHA = 1 << 16,
    OPTION_BETA = 1 << 17,
    OPTION_GAMMA = 1 << 18,
    OPTION_DATABASE = 1 << 19,
    OPTION_RUN = 1 << 20,
    OPTION_STDIN = 1 << 21,
    OPTION_OUTPUT = 1 << 22,
    OPTION_IGNORE = 1 << 23,

    OPTIONS_KERNEL = OPTION_FUNCTION | OPTION_SET | OPTION_INIT,
    OPTIONS_TOOLCHAIN = OPTION_CC | OPTION_CFLAGS | OPTION_LIBS,
    OPTIONS_FILTERS = OPTION_ALPHA | OPTION_BETA | OPTION_GAMMA,
    OPTIONS_TRIALS = OPTION_REPEATS | OPTION_SEED | OPTION_CPU | OPTION_TIMEOUT | OPTION_EVENTS,
    OPTIONS_COMMAND = OPTION_STDIN | OPTION_OUTPUT | OPTION_IGNORE,
    OPTIONS_PROGRAM = OPTIONS_TOOLCHAIN | OPTION_DATABASE | OPTION_RUN | OPTIONS_COMMAND,
} SharedOption;

/* A string that was not given is NULL. */
typedef struct {
    GStrv operands; /* never NULL after parsing */
    unsigned operand_count;
    unsigned given; /* the SharedOptions that the user typed */

    char *function, *init;
    char *set; /* several --set are joined by commas, and likewise --events */
    char *cc, *cflags, *libs;
    unsigned repeats;       /* 20 */
    guint32 seed;           /* 1 */
    int cpu;                /* -1 */
    double timeout_seconds; /* 0 */
    char *events;
    char *out;
    bool csv;
    char *cache; /* for caches_parse */
    char *strategy;
    unsigned budget;            /* 0 */
    char *alpha, *beta, *gamma; /* for search_settings_read */
    char *database, *run, *stdin_path;
    GStrv outputs, ignore;
} Options;

void options_clear(Options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

typedef struct {
    const char *operands;    /* for --help: "A.c B.c..."; NULL if the command takes none */
    const char *summary;     /* above the flags in --help */
    const char *examples;    /* below them; may be NULL */
    unsigned shared;         /* SharedOptions */
    const GOptionEntry *own; /* may be NULL. Take text as G_OPTION_ARG_FILENAME, which passes any bytes in any locale */
    struct {
        SharedOption option;
        const char *help;
    } reworded[2]; /* shared flags whose default is another here */
} Usage;

/* Prints the help and exits on --help. Every error is an input error. */
bool options_parse(const Usage *usage, int argc, char **argv, Options *options, GError **error);

/* The program that the operands and OPTIONS_PROGRAM describe. It borrows from the options. */
ProgramRequest options_program(const Options *options);

/* For a command's own flags: a whole number in a range, or an input error that names the flag. */
bool options_integer(const char *flag, const char *text, guint64 least, guint64 most, guint64 *value, GError **error);
bool options_seconds(const char *flag, const char *text, double *seconds, GError **error);

/* Finds what would keep a result from being written, before the search and not after it. `input` must survive. */
bool options_check_output(const char *flag, const char *output, const char *input, GError **error);
