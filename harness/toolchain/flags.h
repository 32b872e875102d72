/* Sorting a user's compiler flags by the step that they are for. */
#pragma once

#include "toolchain/language.h"

/* Those that bear on the code of a unit in this language: not the step to stop at, nor files to write on the side. For
 * Fortran, folders to search are made absolute from `directory`, which becomes one of them. */
GStrv flags_for_compiling(const char *const *flags, Language language, const char *directory);

/* The same flags for a compiler that runs elsewhere: folders to search and files to include get absolute paths. */
GStrv flags_from_anywhere(const char *const *flags, const char *directory);

/* Adds, of a unit's flags, those that the linker must be told too and that `link_flags` (of strings) lacks. */
void flags_add_for_linking(GPtrArray *link_flags, const char *const *flags);

/* Whether the last word on link-time optimisation is for it. */
bool flags_ask_for_lto(const char *const *flags);
