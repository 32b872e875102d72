/* Compiling a program again, with the compiler's own use of a profile or of the whole program. */
#pragma once

#include "layout/compiled.h"

typedef struct {
    const char *name; /* in a saved layout, so its meaning never changes */
    const char *summary;
    bool uses_profile, uses_lto;
    const char *const *gcc_flags, *const *clang_flags;
} Recipe;

/* In the order in which they are worth trying. */
extern const Recipe RECIPES[];
extern const unsigned RECIPE_COUNT;

/* NULL if there is none of that name. */
const Recipe *recipe_find(const char *name);

/* `profile` is a folder from program_train, for a recipe that uses one. `deadline` is as in ProgramExtras. */
Code *code_from_recipe(const Program *program, const Recipe *recipe, const char *profile, double deadline,
                       Progress *progress, GError **error);
