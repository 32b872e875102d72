/* Names that tell a profile's variables apart. */
#pragma once

#include "trace/variable.h"

/* Each one's name, with its place if several have that name, and then a count if that is not enough. A pointer or
 * container that has the name of its heap block is "&name". */
GStrv variable_labels(const DataVariable *const *variables, unsigned count);

/* The function that declares or allocates a variable; NULL if none does. */
const char *variable_function(const DataVariable *variable);

/* A function's name for a terminal: a long one loses its template arguments, and if need be its start. */
char *label_shorten(const char *function);
