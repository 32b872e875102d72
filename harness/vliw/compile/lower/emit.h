/* Writes instructions into a function, sparing those that constants or earlier ones make needless. */
#pragma once

#include "vliw/compile/ir.h"

/* A word: a register's value plus a constant. */
typedef struct {
    Register reg;
    uint32_t constant;
} Operand;

static inline Operand literal(uint32_t constant)
{
    return (Operand){REGISTER_ZERO, constant};
}

static inline bool is_literal(Operand operand)
{
    return operand.reg == REGISTER_ZERO;
}

static inline bool equals_literal(Operand operand, uint32_t constant)
{
    return is_literal(operand) && operand.constant == constant;
}

typedef struct {
    Routine *function;
    uint32_t block;
    uint32_t file, line;
    GPtrArray *formulas; /* by register: what `emit` computed it from, or NULL */
    GHashTable *known;   /* the formulas of this block */
    GHashTable *carried; /* registers that are written again on each trip round a loop */
    size_t emitted;
} Emitter;

Emitter emitter_new(Routine *function);
void emitter_clear(Emitter *emitter);

void emit_into(Emitter *emitter, uint32_t block);
Register emit_new_register(Emitter *emitter);

/* Just as given, at the current source line. */
void emit_raw(Emitter *emitter, Instruction instruction);
void emit_copy(Emitter *emitter, Register to, Operand from);

/* A new register that holds what `from` holds now. */
Operand emit_snapshot(Emitter *emitter, Register from);

/* These and the rest take only registers that are written once. */
Register emit_in_register(Emitter *emitter, Operand operand);
Operand emit(Emitter *emitter, Opcode opcode, Operand a, Operand x);
Operand emit_select(Emitter *emitter, Operand condition, Operand if_true, Operand if_false);

/* The same word, with any constant that was added to its register brought out. */
Operand emit_unfolded(const Emitter *emitter, Operand operand);

/* Whether `emit` made it as `a OPCODE constant`. */
bool emit_was(const Emitter *emitter, Operand operand, Opcode opcode, Operand a, uint32_t constant);

/* Ends the block. */
void emit_jump(Emitter *emitter, uint32_t block);
void emit_branch(Emitter *emitter, Operand condition, uint32_t if_true, uint32_t if_false, bool is_true_likelier);
