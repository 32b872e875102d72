/* The languages of a program's files, and the compiler for each. */
#pragma once

#include "base/error.h"

typedef enum {
    LANGUAGE_C,
    LANGUAGE_CXX,
    LANGUAGE_FORTRAN,
    LANGUAGE_ASSEMBLY, /* .s and .S */
    LANGUAGE_OBJECT,   /* .o, .a and .so */
} Language;

/* By the file's suffix, as gcc tells them. False if it is none of these. */
bool language_of_path(const char *path, Language *language);

/* The command that goes with the compiler `cc` for this language: g++-12 for gcc-12, gfortran for clang. */
GStrv language_compiler(Language language, const char *const *cc);

/* False for a flag that is meant for another language, as -std=c11 is for C++. */
bool language_takes_flag(Language language, const char *flag);
