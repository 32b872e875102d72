/* The model's witness: the same sources and C library, built by this machine's compiler with the model's type sizes and
 * sign of char, and run on this machine. See runtime/vliw_host.c. */
#pragma once

#include "base/process.h"
#include "toolchain/toolchain.h"
#include "vliw/compile.h"
#include "vliw/simulator.h"

typedef struct {
    char *executable;
    /* False where neither the compiler nor gcc has a mode for 32-bit pointers, so that long and pointers have 64. */
    bool has_model_sizes;
} NativeBuild;

/* Only the toolchain's compiler is used, not its flags. The default one gives way to the model's clang where that has
 * the mode, so that both builds choose alike wherever C leaves a choice, as in the order of arguments. */
bool native_build(const VliwSources *sources, const Toolchain *toolchain, NativeBuild *build, GError **error);

/* Unlike a simulation, it writes its files to the disk. `wrapper` is the words before it, such as qemu's, or NULL. */
bool native_run(const NativeBuild *build, const char *const *wrapper, const SimulationRequest *request,
                ProcessResult *result, GError **error);

/* Fails, saying where, unless that run's stdout, exit status and files are the simulation's. */
bool native_agrees(const NativeBuild *build, const SimulationRequest *request, const ProcessResult *result,
                   const Simulation *simulation, GError **error);
