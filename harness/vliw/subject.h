/* A workload made ready for the VLIW model: compiled for it and natively, with its input. Threads may share it. */
#pragma once

#include "vliw/native.h"
#include "workload/kernel.h"
#include "workload/program.h"

typedef struct {
    VliwProgram *program;
    NativeBuild native;
    SimulationRequest run; /* without limits */

    GStrv arguments;
    char *directory, *input;
} Subject;

/* Its sources must be C, and share their flags. Those for this machine's CPU, and the default ones, are left out.
 * Unless `input` is NULL, it takes the place of the program's stdin. */
Subject *subject_of_program(const Program *program, const GString *input, GError **error);

#define KERNEL_CALLER "cachetrial_caller" /* the function that prepares a kernel's call */

/* A program that fills the kernel's arrays, calls it once, and prints checksums. Only that call's cycles count. */
Subject *subject_of_kernel(const Kernel *kernel, guint32 seed, GError **error);

void subject_free(Subject *subject);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Subject, subject_free)
