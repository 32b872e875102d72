/* From C to one LLVM module, and from there to the compiler's own form. */
#pragma once

#include "vliw/compile/ir.h"

#include <llvm-c/Core.h>

/* A 32-bit target without vectors or conditions in its calling convention; only its data layout and costs matter. */
#define MODEL_TRIPLE "riscv32-unknown-elf"

/* A bitcode file for each source, and after them one for each of the library's. */
GStrv clang_compile(const VliwSources *sources, GError **error);

/* Drops what _start cannot reach, reduces the strength of loops' addresses and unrolls inner loops. */
bool module_optimise(LLVMModuleRef module, GError **error);

/* `first_source` is named in errors that have no line. */
VliwProgram *module_lower(LLVMModuleRef module, const char *first_source, GError **error);
