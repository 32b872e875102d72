/* A whole program: C, C++ and Fortran sources, how each is compiled, and how the result is run. Its files are only
 * read, and nothing is written beside them. Once it is loaded, threads may share it.
 *
 *     g_autoptr(Program) program = program_load(&request, &error);
 *     g_auto(GStrv) files = program_compile(program, BUILD_ASSEMBLY, &extras, progress, &error);
 *     ... for each unit that program_unit_is_compiled: edit files[i], and program_assemble it ...
 *     program_link(program, objects, NULL, executable, &error);
 *
 * To time it, see trials_open_program. Every list of words here is ended by NULL, and may be NULL. */
#pragma once

#include "base/process.h"
#include "base/words.h"
#include "toolchain/build.h"

typedef struct {
    /* Files. With a database, files and folders that pick from it, or none for all of it. */
    const char *const *sources;
    const char *database; /* compile_commands.json or its folder; or NULL */
    /* As toolchain_new takes them. With a database, cc replaces each source's compiler and cflags follow its flags. */
    const char *cc, *cflags, *libs;
    const char *arguments;                      /* as typed in a shell, without redirections; or NULL */
    const char *stdin_path;                     /* or NULL */
    const char *const *outputs, *const *ignore; /* as in a CommandRequest */
    const char *directory; /* absolute: where its paths start, and where it is built and run; NULL for ours */
} ProgramRequest;

typedef struct {
    char *name; /* for messages, and as the compiler is given it */
    char *path; /* absolute */
    Language language;
    const Toolchain *toolchain; /* its compiler, without flags; NULL for LANGUAGE_OBJECT */
    GStrv flags;
    char *directory; /* that the compiler runs in */
    GStrv reads;     /* Fortran: the files that it includes, and the modules that it uses from outside the program */
} ProgramUnit;

typedef struct {
    ProgramUnit *units; /* in link order */
    unsigned unit_count;
    Toolchain *toolchain; /* the driver that links, with its flags and libraries; also what a manifest names */
    bool uses_lto;        /* some unit's flags ask for it, which assembly cannot honour */

    char *directory;
    GStrv arguments;
    char *stdin_path;
    GStrv outputs, ignore;

    GHashTable *compilers; /* owns the units' toolchains, by their commands */
    char *modules;         /* the folder of its Fortran modules, or NULL */
    char *modules_key;     /* a digest of them */
} Program;

/* Input errors include a missing source or compiler, and several sources that define main. */
Program *program_load(const ProgramRequest *request, GError **error);
void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

/* Whether it is C, C++ or Fortran. The user's assembly, objects and libraries are passed through. */
bool program_unit_is_compiled(const ProgramUnit *unit);

/* What a caller adds to the user's flags. A NULL one adds nothing. */
typedef struct {
    const char *const *flags;
    const char *const *gcc_flags, *const *clang_flags; /* for those compilers' units only; gfortran is gcc */
    const char *profile;                               /* from program_train, for a profile-guided build; or NULL */
    double deadline; /* by clock_seconds: compilers are stopped then, and the build fails; 0 for none */
} ProgramExtras;

/* A file for each unit, built on all cores through the build cache, and not to be changed. `kind` is BUILD_ASSEMBLY,
 * which is always machine code, -flto or not, or BUILD_OBJECT. A unit that is passed through gives a file to link. */
GStrv program_compile(const Program *program, BuildKind kind, const ProgramExtras *extras, Progress *progress,
                      GError **error);

/* Assembles `text` as the compiler of that unit would, into the file `object`. Nothing is cached. */
bool program_assemble(const Program *program, unsigned unit, const char *text, const char *object, GError **error);

/* Links objects, with `flags` after the user's flags and libraries, into the file `executable`. The same inputs give
 * the same bytes. */
bool program_link(const Program *program, const char *const *objects, const char *const *flags, const char *executable,
                  GError **error);

/* The same with a deadline, as in ProgramExtras, for a link that optimises. */
bool program_link_until(const Program *program, const char *const *objects, const char *const *flags,
                        const char *executable, double deadline, GError **error);

/* Compiles and links, with the extras in both steps. Without any it is the user's own build, -flto included. Returns a
 * new path in the scratch folder. */
char *program_build(const Program *program, const ProgramExtras *extras, Progress *progress, GError **error);

/* A digest of the code: the contents of `files`, which program_compile gave, and how they are linked. */
char *program_fingerprint(const Program *program, const char *const *files);

/* A digest of the sources with their headers, the compilers' versions and the input, made without compiling. */
char *program_checksum(const Program *program, GError **error);

/* The files whose change would change a run, by absolute paths: sources, headers, libraries named by path, and the
 * standard input. Of a source that cannot be preprocessed, only itself. A file may be listed twice, or not exist. */
GStrv program_inputs(const Program *program);

/* One untimed run, with the program's input. */
typedef struct {
    const char *executable;
    const char *const *wrapper;     /* words before it, such as valgrind's */
    const char *const *arguments;   /* NULL for the program's own */
    const char *const *environment; /* "NAME=value" */
    double timeout_seconds;         /* 0: none */
} ProgramRun;

/* Fails, saying how and what to do, unless it exits with status 0. `result` may be NULL. */
bool program_run(const Program *program, const ProgramRun *run, ProcessResult *result, GError **error);

/* Sets the error for a run that did not succeed, and returns false. */
bool program_fail_run(ProcessResult *result, GError **error);

/* The command of a Variant that runs `executable` with `arguments`, or with the program's own if they are NULL. */
char *program_command(const Program *program, const char *executable, const char *const *arguments);

/* Builds it with the compiler's own counters and the extras, and makes the run, whose executable is ignored and which
 * may be NULL. Returns the profile, for ProgramExtras with the same flags; it lasts as long as the process. */
char *program_train(const Program *program, const ProgramExtras *extras, const ProgramRun *run, Progress *progress,
                    GError **error);
