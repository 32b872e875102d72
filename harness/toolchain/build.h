/* Compiling and linking through a cache in $XDG_CACHE_HOME/cachetrial/builds, which processes and machines may share.
 * A product is reused only while the text, every header it read, the flags, the compiler and the CPU are the same. */
#pragma once

#include "toolchain/toolchain.h"

typedef enum { BUILD_EXECUTABLE, BUILD_SHARED, BUILD_OBJECT, BUILD_ASSEMBLY } BuildKind;

typedef struct {
    BuildKind kind;
    const char *text;          /* C source */
    const char *path;          /* names the text in messages, and its folder serves #include "..."; may be NULL */
    const char *const *flags;  /* after the toolchain's, ended by NULL; may be NULL */
    const char *const *inputs; /* earlier products and -l options to link with, ended by NULL; may be NULL */
} BuildRequest;

/* The product's path in the cache, for the caller to free and not to change. Text that does not compile is an input
 * error in the compiler's words, "file:line: what is wrong". Threads may call this at the same time. */
char *toolchain_build(const Toolchain *toolchain, const BuildRequest *request, GError **error);
