/* What a Fortran source needs from other files, which decides the order of compiling and when to compile again. */
#pragma once

#include "base/error.h"

typedef struct {
    /* Modules in lower case, and a submodule as "ancestor@name", which is how gfortran names their files. */
    GStrv defines, uses;
    GStrv reads; /* the files that it includes, however deeply, and those of used modules, as far as they are found */
} FortranNeeds;

/* Looks for those files beside the source and in `folders`. Both sides of an #if count. */
bool fortran_scan(const char *path, const char *const *folders, FortranNeeds *needs, GError **error);

void fortran_needs_clear(FortranNeeds *needs);
