/* Arithmetic on integers of any width, in the machine's words. Both operands of each function have the same width. */
#pragma once

#include "vliw/compile/lower/emit.h"

enum { WORD_BITS = 32, MOST_WORDS = 32 };

/* What fills the last word above an integer's own bits. */
typedef enum { EXTENDED_ANYHOW, EXTENDED_ZERO, EXTENDED_SIGN } Extension;

typedef struct {
    unsigned bits;
    Extension extension;
    Operand word[MOST_WORDS]; /* lowest first */
} Words;

static inline unsigned words_in(unsigned bits)
{
    return (bits + WORD_BITS - 1) / WORD_BITS;
}

static inline Extension extension_for(bool is_signed)
{
    return is_signed ? EXTENDED_SIGN : EXTENDED_ZERO;
}

/* Sign-extended to that width. */
Words words_literal(unsigned bits, int64_t value);

/* From a word whose upper bits are 0. */
Words words_from(unsigned bits, Operand word);

/* Truncates or widens it. Widening, and the bits above the result's own, follow the extension. */
Words words_resize(Emitter *emitter, const Words *x, unsigned bits, Extension extension);

/* OP_ADD, OP_SUB, OP_MUL, OP_AND, OP_OR, OP_XOR, OP_SHL, OP_SHR, OP_SAR, or a minimum or maximum. */
Words words_apply(Emitter *emitter, Opcode opcode, const Words *x, const Words *y);
Words words_apply_literal(Emitter *emitter, Opcode opcode, const Words *x, int64_t y);

/* OP_EQ to OP_GEU. */
Operand words_compare(Emitter *emitter, Opcode opcode, const Words *x, const Words *y);

Words words_select(Emitter *emitter, Operand condition, const Words *if_true, const Words *if_false);

/* The quotient of a word by a constant other than 0, without dividing. */
Operand word_divide(Emitter *emitter, Operand x, uint32_t divisor, bool is_signed);
