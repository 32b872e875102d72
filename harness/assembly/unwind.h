/* Call-frame information as a state for each instruction, so that instructions can be written in any order. For this
 * folder only. */
#pragma once

#include "assembly/assembly.h"

/* Whether a CFI line describes the whole frame, as .cfi_startproc and .cfi_personality do. */
bool unwind_is_header(const AsmLine *line);

/* Appends the directives that turn one state into another. A NULL `from` is the state after .cfi_startproc. */
void unwind_write_change(Isa isa, const UnwindState *from, const UnwindState *to, GString *text);
