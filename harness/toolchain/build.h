/* Compiling and linking through a cache in $XDG_CACHE_HOME/cachetrial/builds, which processes and machines may share.
 * A product is reused only while the text, every header it read, the flags, the compiler and the CPU are the same. */
#pragma once

#include "toolchain/language.h"
#include "toolchain/toolchain.h"

typedef enum { BUILD_EXECUTABLE, BUILD_SHARED, BUILD_OBJECT, BUILD_ASSEMBLY } BuildKind;

typedef struct {
    BuildKind kind;
    const char *text;          /* source; or NULL to compile the file at `path` where it is */
    const char *path;          /* names the text in messages, and its folder serves #include "..."; may be NULL */
    const char *const *flags;  /* after the toolchain's, ended by NULL; may be NULL */
    const char *const *inputs; /* earlier products and -l options to link with, ended by NULL; may be NULL */

    Language language; /* a text is C or assembly */

    /* The rest is for a file compiled where it is, and may be left out. */
    const char *directory;    /* that the compiler runs in */
    const char *const *reads; /* files that the compiler reads but does not report, by their absolute paths */
    /* Flags that name scratch files, and a key for what those hold. It stands for them, and for `directory`, in the
     * cache, so that the next process finds the product too. */
    const char *const *scratch_flags;
    const char *scratch_key;
    double deadline; /* by clock_seconds: the compiler is stopped then, and the build fails; 0 for none */
} BuildRequest;

/* The product's path in the cache, for the caller to free and not to change. Text that does not compile is an input
 * error in the compiler's words, "file:line: what is wrong". Threads may call this at the same time. */
char *toolchain_build(const Toolchain *toolchain, const BuildRequest *request, GError **error);

/* One run of the compiler that goes past the cache. */
typedef struct {
    const char *name;         /* of what is built, for messages */
    const char *const *words; /* after the toolchain's flags, ended by NULL */
    const char *directory;    /* NULL: ours */
    const char *input;        /* its stdin, or NULL */
    bool is_link;
    double deadline; /* as in a BuildRequest */
} CompilerCall;

/* What it printed, for the caller to free. Fails as toolchain_build does. */
char *toolchain_call(const Toolchain *toolchain, const CompilerCall *call, GError **error);

/* The C or C++ file of the request and the headers that it includes, without compiling it. A header that is missing is
 * listed as if it were in the request's directory. NULL if the file cannot even be preprocessed. */
GStrv toolchain_includes(const Toolchain *toolchain, const BuildRequest *request);
