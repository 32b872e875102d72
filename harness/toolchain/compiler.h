/* Running the compiler once, and reading what it complains of. For this folder only. */
#pragma once

#include "base/process.h"
#include "toolchain/toolchain.h"

/* The compiler and its flags, to add further words to. */
GStrvBuilder *compiler_command(const Toolchain *toolchain);

/* `words` is ended by NULL, or is NULL. */
void compiler_add(GStrvBuilder *command, const char *const *words);

/* Runs it under a time limit, with its temporary files in `folder` unless that is NULL. Fails as process_run does. */
bool compiler_run(GStrvBuilder *command, const char *folder, ProcessResult *result, GError **error);

/* One line on why a run failed: "file:line: what is wrong" where the compiler names a place. */
char *compiler_complaint(const ProcessResult *result);

/* Sets the error for a failed run on the source called `name`, and returns false. */
bool compiler_fail(const ProcessResult *result, const char *name, GError **error);
