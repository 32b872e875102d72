/* A suite's [workloads] lines, which read like a command line: `name = FILE.c --set n=300 --set-smoke n=64`. */
#pragma once

#include "base/entries.h"
#include "study/suite.h"

#define BUNDLED "bundled:"
#define BUNDLED_KERNELS "kernels/"

/* The words of an entry's value, split as a shell would. Fails if there are none. */
GStrv entry_words(const char *path, const IniEntry *entry, GError **error);

/* Adds the workloads that a line stands for under the profile: one, or one for each of its --orders, or none. */
bool workloads_add(Suite *suite, const IniEntry *entry, Profile profile, GError **error);
void workload_clear(void *workload);

/* Where a further file is that a workload's line names, as it names its kernel's. The error has no file and line. */
char *source_path(const char *suite_path, const char *file, GError **error);

/* Puts the bundled kernels on disk, and returns the path of this one, or with NULL of their folder. */
char *bundled_unpack(const char *name, GError **error);

/* Sets the kernel and the checksum. */
bool workload_load(Workload *workload, const Toolchain *toolchain, GError **error);

/* Sets the program and the checksum, or why it is skipped. The compiler is the toolchain's, whose flags come before the
 * line's own; the default ones give way to those. */
bool workload_load_program(const Suite *suite, Workload *workload, const Toolchain *toolchain, GError **error);

/* "sha256:" and the digits, which a spreadsheet then cannot take for a number. */
char *text_checksum(const char *text);
