/* The compiler and flags that build users' code, and what they target. */
#pragma once

#include "base/error.h"

#define DEFAULT_CC "cc"
#define DEFAULT_CFLAGS "-O3 -march=native"

typedef struct {
    GStrv cc;       /* the command, which may have several words */
    GStrv cflags;   /* -O3 -march=native unless given */
    GStrv libs;     /* linked after the sources, before -lm */
    char *version;  /* such as "gcc 12.2.0" */
    char *identity; /* changes with the compiler, the flags and the CPU that they resolve to */
    bool is_clang, is_aarch64;
    unsigned vector_bytes; /* the widest vectors under these flags */
    unsigned vector_registers;
} Toolchain;

/* Each argument is a shell-quoted list of words, or NULL for the default. Fails if the compiler does not run. */
Toolchain *toolchain_new(const char *cc, const char *cflags, const char *libs, GError **error);

/* The same with further flags, which then have the last word. */
Toolchain *toolchain_with(const Toolchain *toolchain, const char *more_cflags, GError **error);

/* As toolchain_new, from words. `cflags` and `libs` may be NULL, for none. */
Toolchain *toolchain_from_words(const char *const *cc, const char *const *cflags, const char *const *libs,
                                GError **error);

/* Splits the value of a flag such as --cflags as toolchain_new does. */
bool toolchain_split(const char *flag, const char *text, GStrv *words, GError **error);

void toolchain_free(Toolchain *toolchain);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Toolchain, toolchain_free)
