/* Turns a kernel's source into a worker (runtime/worker.c) that can call it. A variant's own unit is only its text and
 * a few lines that include nothing. The call goes through a volatile pointer and every argument arrives at run time, so
 * the compiler can neither specialise the kernel nor remove it, and one build serves all sizes. */
#pragma once

#include "workload/kernel.h"
#include "workload/variant.h"

#include <stdint.h>

/* The text of a file of the runtime, such as "runtime/worker.c", with the others that it includes written out. */
char *driver_runtime_text(const char *name);

/* The part of the worker that all kernels share: the path of an object in the build cache. */
char *driver_build_runtime(const Toolchain *toolchain, GError **error);

/* The path of a worker in the build cache. Its slot i is the kernel's argument i, and the one after them the return
 * value. `variant` must name its toolchain, and `runtime` be that one's. A strict build rounds each operation as
 * written. Threads may call this at the same time. */
char *driver_build(const Kernel *kernel, const Variant *variant, const char *runtime, bool is_strict, GError **error);

/* The path, in the build cache, of the assembly that the original's worker is made of, without the shared part. */
char *driver_compile(const Kernel *kernel, GError **error);

/* Whether the argument takes part in trials: a constant global is the program's own business. */
bool driver_passes(const Argument *argument);

/* What random integers stay below. If they may be subscripts, that is the length of any array that looks like a table.
 */
uint32_t driver_integer_limit(const Kernel *kernel, ValueType type, bool may_index);
