/* AArch64's conditional branches and jump tables reach only so far, and its assembler does not lengthen them. */
#pragma once

#include "assembly/assembly.h"
#include "base/error.h"

/* Takes the text of an edited file, and returns it with a long form for each branch that may no longer reach or that
 * leaves its function, and with wider entries in each jump table that needs them. For x86-64 it is the same text. */
char *asm_keep_in_reach(char *text, Isa isa, GError **error);
