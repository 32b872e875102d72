/* The code that is laid out: a program or a kernel, compiled to assembly once, and the executables made from it. */
#pragma once

#include "workload/kernel.h"
#include "workload/program.h"
#include "workload/variant.h"

/* A build in the scratch folder, which is removed with this. */
typedef struct {
    char *path;
    size_t text_bytes; /* of all its machine code, padding included, as read back from the file */
    char *command;     /* a program's, with its own arguments; otherwise NULL */
    char *assembly;    /* a kernel's; otherwise NULL */
} Executable;

void executable_free(Executable *executable);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Executable, executable_free)

/* Copies it to `path`, all or nothing. */
bool executable_save(const Executable *executable, const char *path, GError **error);

/* For trials. It borrows from both arguments. */
Variant executable_variant(const Executable *executable, const char *name);

typedef struct Code Code;

/* Compiles it, links it unchanged, and finds its functions in the result. The argument must outlive the code. */
Code *code_from_program(const Program *program, Progress *progress, GError **error);
Code *code_from_kernel(const Kernel *kernel, GError **error);

void code_free(Code *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Code, code_free)

/* The user's own build. */
const Executable *code_original(const Code *code);

typedef struct {
    unsigned functions;    /* compiled from the sources and kept by the linker; a cold part is not counted apart */
    size_t function_bytes; /* the sum of their sizes */
    unsigned sites;        /* where dead padding can go */
} CodeSize;

CodeSize code_size(const Code *code);

/* A digest of the instructions and data. Comments, line numbers and folders do not change it. */
const char *code_digest(const Code *code);
