/* A suite's [workloads] lines, which read like a command line: `name = FILE.c --set n=300 --set-smoke n=64`. */
#pragma once

#include "study/entries.h"
#include "study/suite.h"

/* The words of an entry's value, split as a shell would. Fails if there are none. */
GStrv entry_words(const char *path, const IniEntry *entry, GError **error);

/* Fills a zeroed workload from a line of the suite at `path`. The caller clears it, even after a failure. */
bool workload_parse(const char *path, const IniEntry *entry, Profile profile, Workload *workload, GError **error);
void workload_clear(Workload *workload);

/* Sets the kernel and the checksum. */
bool workload_load(Workload *workload, const Toolchain *toolchain, GError **error);

/* "sha256:" and the digits, which a spreadsheet then cannot take for a number. */
char *text_checksum(const char *text);
