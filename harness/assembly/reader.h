/* The passes of assembly_read, in their order. For this folder only. */
#pragma once

#include "assembly/assembly.h"

void read_lines(Assembly *assembly, const char *text);
void read_sections(Assembly *assembly);
void read_symbols(Assembly *assembly);
void read_functions(Assembly *assembly);
void read_exceptions(Assembly *assembly, AsmFunction *function);
void read_unwind(Assembly *assembly, AsmFunction *function);
void read_blocks(Assembly *assembly);

/* Keeps the first reason. */
void function_fix(AsmFunction *function, const char *reason);

/* Frees `memory` with the assembly, and returns it. */
void *assembly_keep(Assembly *assembly, void *memory);

/* Of an alignment directive, as a power of two. */
unsigned alignment_of(const Assembly *assembly, const AsmLine *line);
