/* What every test needs: cmocka, temporary files, and the built command as a black box. Tests start in the project's
 * root. Whatever they create goes in the scratch folder, which is removed when the test program ends. */
#pragma once

#include "base/error.h"
#include "table/table.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* A new, empty folder, whose name holds a space, a quote and a non-ASCII letter. The caller frees the path. */
char *temp_folder(void);

/* Writes `name`, which may have folders in it, under `folder` (NULL: a new one), and returns its path. */
char *temp_file(const char *folder, const char *name, const char *text);

/* A new folder that holds `text` as in.c. */
char *folder_with(const char *text);

/* The text of `name` under `folder` (NULL: name is the whole path). The file must exist. */
char *read_file(const char *folder, const char *name);

/* The CSV file `name` under `folder`, which must exist. */
Table *saved_table(const char *folder, const char *name);

/* Plays a full disk: no file may grow past this size, until a call with SIZE_MAX. */
void limit_file_size(size_t bytes);

/* The absolute path of a file of the project, such as "kernels/mxm.c". */
char *project_path(const char *name);

/* The absolute path of the cachetrial that was built with this test. */
const char *cachetrial_path(void);

typedef struct {
    int status; /* 128 plus the signal if it was killed */
    char *out, *err;
} CommandRun;

void command_run_clear(CommandRun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CommandRun, command_run_clear)

/* Runs cachetrial in `folder` (NULL: a new one) with the arguments that follow, ended by NULL. */
CommandRun run_cachetrial(const char *folder, ...) G_GNUC_NULL_TERMINATED;

/* Runs a shell script there, in which "$CACHETRIAL" is the command. */
CommandRun run_shell(const char *folder, const char *script);

/* Each prints what it was given when it fails. */
#define assert_contains(text, part) check_contains(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_contains(text, part, false, __FILE__, __LINE__)
#define assert_status(run, expected) check_status(&(run), expected, __FILE__, __LINE__)
#define assert_no_error(error) check_no_error(error, __FILE__, __LINE__)
#define assert_error(error, code, part) check_error(error, code, part, __FILE__, __LINE__)
#define assert_near(value, expected, tolerance) check_near(value, expected, tolerance, __FILE__, __LINE__)

void check_contains(const char *text, const char *part, bool expected, const char *file, int line);
void check_status(const CommandRun *run, int expected, const char *file, int line);
void check_no_error(const GError *error, const char *file, int line);
void check_error(const GError *error, ErrorCode code, const char *part, const char *file, int line);
void check_near(double value, double expected, double tolerance, const char *file, int line);
