/* Files embedded at build time: harness/runtime, kernels, suites, and the scripts and pages under harness. */
#pragma once

#include <glib.h>

/* The text of a file, by its path from the project's root ("suites/matrix.ini"); NULL if there is none. */
const char *resource_text(const char *path);

/* The paths that start with `prefix` ("suites/"), sorted. The caller frees them. */
GStrv resource_list(const char *prefix);

/* Puts those files on disk for compilers, and returns the folder that stands for `prefix`. It is named after its
 * contents, so it is the same from one process to the next, and programs of different versions can share it. */
char *resource_unpack(const char *prefix, GError **error);
