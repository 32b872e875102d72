/* Running the compiler once, and reading what it complains of. For this folder only. */
#pragma once

#include "base/process.h"
#include "base/words.h"
#include "toolchain/toolchain.h"

/* The compiler and its flags, to add further words to. */
GStrvBuilder *compiler_command(const Toolchain *toolchain);

/* Each may be left out. */
typedef struct {
    const char *temporaries; /* the folder for its temporary files */
    const char *directory, *input;
    bool may_be_long; /* a part of a whole program, not a kernel that a search is waiting for */
    bool is_link;
    double deadline;
} CompilerPlace;

/* Runs it under a time limit. Fails as process_run does. */
bool compiler_run(GStrvBuilder *command, const CompilerPlace *place, ProcessResult *result, GError **error);

/* One line on why a run failed: "file:line: what is wrong" where the compiler names a place. */
char *compiler_complaint(const ProcessResult *result);

/* Sets the error for a failed run on the source called `name`, and returns false. */
bool compiler_fail(const ProcessResult *result, const char *name, GError **error);
