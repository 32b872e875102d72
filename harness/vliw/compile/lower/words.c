#include "vliw/compile/lower/words.h"

Words words_literal(unsigned bits, int64_t value)
{
    Words literals = {.bits = bits};
    for (unsigned w = 0; w < words_in(bits); w++)
        literals.word[w] = literal((uint32_t)(value >> MIN(w * WORD_BITS, 63)));
    return literals;
}

Words words_from(unsigned bits, Operand word)
{
    return (Words){bits, EXTENDED_ZERO, {word}};
}

static Operand extend_word(Emitter *emitter, Operand word, unsigned bits, Extension extension)
{
    if (extension == EXTENDED_ZERO)
        return emit(emitter, OP_AND, word, literal((UINT32_C(1) << bits) - 1));
    if ((bits == 8 || bits == 16) && !is_literal(word))
        return emit(emitter, bits == 8 ? OP_SXTB : OP_SXTH, word, literal(0));
    const Operand spare = literal(WORD_BITS - bits);
    return emit(emitter, OP_SAR, emit(emitter, OP_SHL, word, spare), spare);
}

Words words_resize(Emitter *emitter, const Words *x, unsigned bits, Extension extension)
{
    Words result = *x;
    const unsigned kept = MIN(x->bits, bits), last = words_in(kept) - 1;
    if (extension != EXTENDED_ANYHOW && kept % WORD_BITS != 0 && (kept < x->bits || x->extension != extension))
        result.word[last] = extend_word(emitter, x->word[last], kept % WORD_BITS, extension);
    for (unsigned w = last + 1; w < words_in(bits); w++)
        result.word[w] =
            extension == EXTENDED_SIGN ? emit(emitter, OP_SAR, result.word[last], literal(31)) : literal(0);
    result.bits = bits;
    result.extension = extension;
    return result;
}

static Words add_or_subtract(Emitter *emitter, Opcode opcode, const Words *x, const Words *y)
{
    Words result = {.bits = x->bits};
    Operand carry = literal(0);
    for (unsigned w = 0; w < words_in(x->bits); w++) {
        const Operand partial = emit(emitter, opcode, x->word[w], y->word[w]);
        result.word[w] = emit(emitter, opcode, partial, carry);
        if (w + 1 == words_in(x->bits))
            break;
        const Operand addend = equals_literal(x->word[w], 0) ? x->word[w] : y->word[w];
        const Operand first =
            opcode == OP_ADD ? emit(emitter, OP_LTU, partial, addend) : emit(emitter, OP_LTU, x->word[w], y->word[w]);
        carry = emit(emitter, OP_OR, first, emit(emitter, OP_LTU, opcode == OP_ADD ? result.word[w] : partial, carry));
    }
    return result;
}

static bool is_signed_word(const Emitter *emitter, const Words *x)
{
    return is_literal(x->word[0]) ? equals_literal(x->word[1], x->word[0].constant >> 31 ? UINT32_MAX : 0)
                                  : emit_was(emitter, x->word[1], OP_SAR, x->word[0], 31);
}

static Words multiply(Emitter *emitter, const Words *x, const Words *y)
{
    const unsigned count = words_in(x->bits);
    Words product = words_literal(x->bits, 0);
    if (count == 2 && is_signed_word(emitter, x) && is_signed_word(emitter, y)) {
        product.word[0] = emit(emitter, OP_MUL, x->word[0], y->word[0]);
        product.word[1] = emit(emitter, OP_MULH, x->word[0], y->word[0]);
        return product;
    }
    for (unsigned i = 0; i < count; i++) {
        for (unsigned j = 0; i + j < count; j++) {
            Words term = words_literal(x->bits, 0);
            term.word[i + j] = emit(emitter, OP_MUL, x->word[i], y->word[j]);
            if (i + j + 1 < count)
                term.word[i + j + 1] = emit(emitter, OP_MULHU, x->word[i], y->word[j]);
            product = add_or_subtract(emitter, OP_ADD, &product, &term);
        }
    }
    return product;
}

/* The bits of `neighbour` that a shift by `amount` within words pushes into the next word. */
static Operand shifted_out(Emitter *emitter, Operand neighbour, Operand amount, Opcode backwards)
{
    if (!is_literal(amount))
        return emit(emitter, backwards, emit(emitter, backwards, neighbour, literal(1)),
                    emit(emitter, OP_XOR, amount, literal(31)));
    return amount.constant % WORD_BITS == 0 ? literal(0)
                                            : emit(emitter, backwards, neighbour, literal(-amount.constant & 31));
}

/* Moves whole words by each bit of the amount in turn, and then bits. */
static Words shift(Emitter *emitter, Opcode opcode, const Words *x, const Words *y)
{
    const unsigned count = words_in(x->bits);
    const bool is_left = opcode == OP_SHL;
    const Operand amount = y->bits >= 8 ? y->word[0] : words_resize(emitter, y, y->bits, EXTENDED_ZERO).word[0];
    Words moved = words_resize(emitter, x, x->bits, is_left ? EXTENDED_ANYHOW : extension_for(opcode == OP_SAR));
    const Operand fill = opcode == OP_SAR ? emit(emitter, OP_SAR, moved.word[count - 1], literal(31)) : literal(0);
    for (unsigned step = 1; step < count; step *= 2) {
        const Operand moves = emit(emitter, OP_AND, amount, literal(step * WORD_BITS));
        const Words before = moved;
        for (unsigned w = 0; w < count; w++) {
            const unsigned from = is_left ? w - step : w + step;
            moved.word[w] = emit_select(emitter, moves, from < count ? before.word[from] : fill, before.word[w]);
        }
    }
    Words result = moved;
    for (unsigned w = 0; w < count; w++) {
        const unsigned neighbour = is_left ? w - 1 : w + 1;
        result.word[w] = emit(emitter, is_left || neighbour == count ? opcode : OP_SHR, moved.word[w], amount);
        if (neighbour < count)
            result.word[w] = emit(emitter, OP_OR, result.word[w],
                                  shifted_out(emitter, moved.word[neighbour], amount, is_left ? OP_SHR : OP_SHL));
    }
    return result;
}

static Words word_by_word(Emitter *emitter, Opcode opcode, const Words *x, const Words *y)
{
    Words result = {.bits = x->bits, .extension = x->extension == y->extension ? x->extension : EXTENDED_ANYHOW};
    if (opcode == OP_AND && (x->extension == EXTENDED_ZERO || y->extension == EXTENDED_ZERO))
        result.extension = EXTENDED_ZERO;
    for (unsigned w = 0; w < words_in(x->bits); w++)
        result.word[w] = emit(emitter, opcode, x->word[w], y->word[w]);
    return result;
}

static Words extreme(Emitter *emitter, Opcode opcode, const Words *x, const Words *y)
{
    const bool is_signed = opcode == OP_MIN || opcode == OP_MAX, is_least = opcode == OP_MIN || opcode == OP_MINU;
    const Words a = words_resize(emitter, x, x->bits, extension_for(is_signed));
    const Words b = words_resize(emitter, y, y->bits, extension_for(is_signed));
    if (x->bits <= WORD_BITS)
        return word_by_word(emitter, opcode, &a, &b);
    return words_select(emitter, words_compare(emitter, is_signed ? OP_LT : OP_LTU, &a, &b), is_least ? &a : &b,
                        is_least ? &b : &a);
}

Words words_apply(Emitter *emitter, Opcode opcode, const Words *x, const Words *y)
{
    if (opcode == OP_ADD || opcode == OP_SUB)
        return add_or_subtract(emitter, opcode, x, y);
    if (opcode == OP_MUL)
        return multiply(emitter, x, y);
    if (opcode >= OP_SHL && opcode <= OP_SAR)
        return shift(emitter, opcode, x, y);
    return opcode >= OP_MIN ? extreme(emitter, opcode, x, y) : word_by_word(emitter, opcode, x, y);
}

Words words_apply_literal(Emitter *emitter, Opcode opcode, const Words *x, int64_t y)
{
    const Words constant = words_literal(x->bits, y);
    return words_apply(emitter, opcode, x, &constant);
}

Operand words_compare(Emitter *emitter, Opcode opcode, const Words *x, const Words *y)
{
    const bool is_equality = opcode == OP_EQ || opcode == OP_NE, is_signed = opcode >= OP_LT && opcode <= OP_GE;
    const Extension extension = extension_for(is_equality ? x->extension == EXTENDED_SIGN : is_signed);
    const Words a = words_resize(emitter, x, x->bits, extension), b = words_resize(emitter, y, y->bits, extension);
    const unsigned count = words_in(x->bits);
    if (is_equality && count > 1) {
        Operand difference = literal(0);
        for (unsigned w = 0; w < count; w++)
            difference = emit(emitter, OP_OR, difference, emit(emitter, OP_XOR, a.word[w], b.word[w]));
        return emit(emitter, opcode, difference, literal(0));
    }
    Operand result = literal(0);
    for (unsigned w = 0; w < count; w++) {
        static const Opcode unsigned_tests[] = {[OP_LT] = OP_LTU, [OP_LE] = OP_LEU, [OP_GT] = OP_GTU, [OP_GE] = OP_GEU};
        const Opcode test = is_signed && w + 1 < count ? unsigned_tests[opcode] : opcode;
        const Operand here = emit(emitter, test, a.word[w], b.word[w]);
        result = w == 0 ? here : emit_select(emitter, emit(emitter, OP_EQ, a.word[w], b.word[w]), result, here);
    }
    return result;
}

Words words_select(Emitter *emitter, Operand condition, const Words *if_true, const Words *if_false)
{
    Words result = {.bits = if_true->bits,
                    .extension = if_true->extension == if_false->extension ? if_true->extension : EXTENDED_ANYHOW};
    for (unsigned w = 0; w < words_in(result.bits); w++)
        result.word[w] = emit_select(emitter, condition, if_true->word[w], if_false->word[w]);
    return result;
}

/* After Granlund and Montgomery, "Division by Invariant Integers using Multiplication". */
Operand word_divide(Emitter *emitter, Operand x, uint32_t divisor, bool is_signed)
{
    const bool is_negative = is_signed && divisor >> 31;
    const uint64_t size = is_negative ? (UINT64_C(1) << WORD_BITS) - divisor : divisor;
    const uint32_t log = size == 1 ? 0 : g_bit_storage(size - 1);
    const bool is_power = size == UINT64_C(1) << log;
    Operand quotient;
    if (!is_signed && is_power) {
        quotient = emit(emitter, OP_SHR, x, literal(log));
    } else if (!is_signed) {
        const uint64_t factor = (((UINT64_C(1) << log) - size) << WORD_BITS) / size + 1;
        const Operand high = emit(emitter, OP_MULHU, x, literal((uint32_t)factor));
        const Operand half = emit(emitter, OP_SHR, emit(emitter, OP_SUB, x, high), literal(1));
        quotient = emit(emitter, OP_SHR, emit(emitter, OP_ADD, high, half), literal(log - 1));
    } else if (is_power) {
        const Operand bias = emit(emitter, OP_AND, emit(emitter, OP_SAR, x, literal(31)), literal((uint32_t)size - 1));
        quotient = emit(emitter, OP_SAR, emit(emitter, OP_ADD, x, bias), literal(log));
    } else {
        const uint64_t factor = (UINT64_C(1) << (WORD_BITS + log - 1)) / size + 1;
        const Operand high = emit(emitter, OP_ADD, emit(emitter, OP_MULH, x, literal((uint32_t)factor)), x);
        quotient =
            emit(emitter, OP_SUB, emit(emitter, OP_SAR, high, literal(log - 1)), emit(emitter, OP_SAR, x, literal(31)));
    }
    return is_negative ? emit(emitter, OP_SUB, literal(0), quotient) : quotient;
}
