/* The library functions that the runtime (runtime/tracer.c) wraps. */
#pragma once

#include <glib.h>

/* For each that some object calls without defining it, appends the line that makes its wrapper to `runtime`, and the
 * linker's flag to `flags`. */
void wrappers_choose(const char *const *objects, GString *runtime, GStrvBuilder *flags);
