/* A build's compile_commands.json, as CMake, Meson and bear write it. */
#pragma once

#include "toolchain/toolchain.h"

typedef struct {
    char *name; /* the source, as the command spells it */
    char *path; /* absolute, with links resolved */
    char *directory;
    GStrv cc;
    GStrv flags; /* every word but the compiler and the source */
} CompileCommand;

/* Its CompileCommands in order, from the file or its folder. Of a source that is compiled twice, only the first. */
GPtrArray *database_read(const char *path, GError **error);

/* What builds the C file `source` there. `cc` replaces its compiler and `cflags` follow its flags; these and `libs` are
 * as for toolchain_new. */
Toolchain *database_toolchain(const char *path, const char *source, const char *cc, const char *cflags,
                              const char *libs, GError **error);

/* An absolute path without links, as far as it exists; a relative one starts from `directory`, or NULL for ours. */
char *database_resolve(const char *path, const char *directory);
