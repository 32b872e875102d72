/* What is known of each instruction set's mnemonics. */
#pragma once

#include "assembly/assembly.h"

AsmFlow isa_flow(Isa isa, const AsmLine *line);

/* Whether a mnemonic is only a prefix of another. */
bool isa_is_prefix(Isa isa, const char *name);

/* Whether this instruction or datum and the next must stay side by side. */
bool isa_holds_next(Isa isa, const AsmLine *line);

/* Why nothing may be moved or inserted round this instruction, or NULL. */
const char *isa_fragility(Isa isa, const AsmLine *line);

/* endbr64, bti and their like, which must stay first where an indirect branch lands. */
bool isa_is_landing_mark(const AsmLine *line);

/* int3, isb and their like, which stop speculation when they follow a return or an indirect jump. */
bool isa_is_barrier(const AsmLine *line);

/* Whether the condition flags may be read, from this position of a function's lines on, before they are all set. */
bool isa_flags_live(const Assembly *assembly, const AsmFunction *function, unsigned position);

/* The text that a direct branch or jump goes to. */
const char *isa_destination(const AsmLine *line);

/* Each appends a line. A branch is written with a new destination, and on the opposite condition if `is_inverted`. */
void isa_write_branch(Isa isa, const AsmLine *branch, bool is_inverted, const char *destination, GString *text);
void isa_write_jump(Isa isa, const char *destination, GString *text);

/* Bytes that trap if they are ever run. `bytes` is a multiple of isa_granule. */
void isa_write_padding(Isa isa, size_t bytes, GString *text);

/* The bytes that every instruction's address is a multiple of. */
unsigned isa_granule(Isa isa);
