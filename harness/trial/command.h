/* A whole command as the user typed it, and what one run of it leaves behind. */
#pragma once

#include "trial/runner.h"

typedef struct {
    GStrv argv;         /* its words, or a shell's if it uses the shell's syntax */
    GBytes *executable; /* of a program that can be expected to run from elsewhere; otherwise NULL */
} Command;

Command *command_parse(const char *text, GError **error);
void command_free(Command *command);

/* Adds the command's program, and each file that it names and that has not changed since `since` (g_get_real_time). */
void command_digest(const char *text, gint64 since, GChecksum *digest);

/* What counts as a command's output. */
typedef struct OutputRules OutputRules;

OutputRules *output_rules_new(const CommandRequest *request, GError **error);
void output_rules_free(OutputRules *rules);

/* Runs the command, or with `as_copy` a new copy of its executable. Unless `measurement` is then a failure, the result
 * holds a GString of stdout and of each output file, less the ignored lines. NULL if it could not be started. */
GPtrArray *command_execute(const Trials *trials, const Command *command, bool as_copy, const OutputRules *rules,
                           Measurement *measurement, GError **error);

/* Where two runs' outputs first differ, or NULL. */
char *outputs_find_difference(const OutputRules *rules, const GPtrArray *expected, const GPtrArray *got);
