/* Instructions that compute a value and do not branch. */
#include "vliw/compile/lower/lower.h"

#include <llvm/Config/llvm-config.h>
#include <string.h>

static Words divide(Lowering *lowering, LLVMValueRef division, bool is_signed, bool wants_remainder)
{
    Emitter *emitter = &lowering->emitter;
    const Words narrow_x = lower_operand(lowering, division, 0), narrow_y = lower_operand(lowering, division, 1);
    if (narrow_x.bits > 2 * WORD_BITS) {
        lower_refuse(lowering, "the model cannot divide integers of more than 64 bits; use narrower ones");
        return narrow_x;
    }
    const unsigned count = words_in(narrow_x.bits), bits = count * WORD_BITS;
    const Words x = words_resize(emitter, &narrow_x, bits, extension_for(is_signed));
    const Words y = words_resize(emitter, &narrow_y, bits, extension_for(is_signed));
    Words result;
    if (count == 1 && is_literal(y.word[0]) && y.word[0].constant != 0) {
        result = words_from(bits, word_divide(emitter, x.word[0], y.word[0].constant, is_signed));
    } else {
        static const char *const routines[][2] = {{"__vliw_divide_u32", "__vliw_divide_s32"},
                                                  {"__vliw_divide_u64", "__vliw_divide_s64"}};
        const Operand arguments[] = {x.word[0], count == 1 ? y.word[0] : x.word[1], y.word[0], y.word[1]};
        result = lower_library_call(lowering, routines[count - 1][is_signed], arguments, 2 * count, bits);
    }
    if (wants_remainder) {
        const Words product = words_apply(emitter, OP_MUL, &result, &y);
        result = words_apply(emitter, OP_SUB, &x, &product);
    }
    result.bits = narrow_x.bits;
    result.extension = extension_for(is_signed);
    return result;
}

static Words binary(Lowering *lowering, LLVMValueRef expression, Opcode opcode)
{
    const Words x = lower_operand(lowering, expression, 0), y = lower_operand(lowering, expression, 1);
    return words_apply(&lowering->emitter, opcode, &x, &y);
}

static Words compare(Lowering *lowering, LLVMValueRef comparison)
{
    static const Opcode tests[] = {
        [LLVMIntEQ] = OP_EQ,   [LLVMIntNE] = OP_NE,   [LLVMIntUGT] = OP_GTU, [LLVMIntUGE] = OP_GEU,
        [LLVMIntULT] = OP_LTU, [LLVMIntULE] = OP_LEU, [LLVMIntSGT] = OP_GT,  [LLVMIntSGE] = OP_GE,
        [LLVMIntSLT] = OP_LT,  [LLVMIntSLE] = OP_LE};
    const Words x = lower_operand(lowering, comparison, 0), y = lower_operand(lowering, comparison, 1);
    return words_from(1, words_compare(&lowering->emitter, tests[LLVMGetICmpPredicate(comparison)], &x, &y));
}

static Words convert(Lowering *lowering, LLVMValueRef cast, bool is_signed)
{
    const Words x = lower_operand(lowering, cast, 0);
    const unsigned bits = lower_bits(lowering, LLVMTypeOf(cast));
    if (bits == x.bits)
        return x;
    return words_resize(&lowering->emitter, &x, bits, bits < x.bits ? EXTENDED_ANYHOW : extension_for(is_signed));
}

static Words choose(Lowering *lowering, LLVMValueRef select)
{
    const Words if_true = lower_operand(lowering, select, 1), if_false = lower_operand(lowering, select, 2);
    return words_select(&lowering->emitter, lower_word(lowering, select, 0), &if_true, &if_false);
}

/* Reads or replaces a member of a structure. */
static Words member(Lowering *lowering, LLVMValueRef access, bool replaces)
{
    Words whole = lower_operand(lowering, access, 0);
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(access, 0));
    unsigned first = 0;
    for (unsigned level = 0; level < LLVMGetNumIndices(access); level++) {
        const unsigned index = LLVMGetIndices(access)[level];
        for (unsigned m = 0; m < index; m++)
            first += words_in(lower_bits(lowering, member_type(type, m)));
        type = member_type(type, index);
    }
    Words part = replaces ? lower_operand(lowering, access, 1) : lower_blank(lowering, type);
    memcpy(replaces ? whole.word + first : part.word, replaces ? part.word : whole.word + first,
           words_in(part.bits) * sizeof(Operand));
    return replaces ? whole : part;
}

Words lower_expression(Lowering *lowering, LLVMValueRef expression, LLVMOpcode opcode)
{
    static const struct {
        LLVMOpcode theirs;
        Opcode ours;
    } binaries[] = {{LLVMAdd, OP_ADD}, {LLVMSub, OP_SUB}, {LLVMMul, OP_MUL},  {LLVMAnd, OP_AND}, {LLVMOr, OP_OR},
                    {LLVMXor, OP_XOR}, {LLVMShl, OP_SHL}, {LLVMLShr, OP_SHR}, {LLVMAShr, OP_SAR}};
    for (size_t i = 0; i < G_N_ELEMENTS(binaries); i++)
        if (binaries[i].theirs == opcode)
            return binary(lowering, expression, binaries[i].ours);

    switch (opcode) {
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMURem:
    case LLVMSRem:
        return divide(lowering, expression, opcode == LLVMSDiv || opcode == LLVMSRem,
                      opcode == LLVMURem || opcode == LLVMSRem);
    case LLVMICmp:
        return compare(lowering, expression);
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMSExt:
#if LLVM_VERSION_MAJOR >= 22
    case LLVMPtrToAddr:
#endif
    case LLVMPtrToInt:
    case LLVMIntToPtr:
    case LLVMBitCast:
    case LLVMFreeze:
        return convert(lowering, expression, opcode == LLVMSExt);
    case LLVMSelect:
        return choose(lowering, expression);
    case LLVMExtractValue:
    case LLVMInsertValue:
        return member(lowering, expression, opcode == LLVMInsertValue);
    case LLVMGetElementPtr:
        return lower_address(lowering, expression);
    case LLVMAlloca:
        return lower_alloca(lowering, expression);
    case LLVMLoad:
        return lower_load(lowering, expression);
    case LLVMStore:
        return lower_store(lowering, expression);
    case LLVMCall:
        return lower_call(lowering, expression);
    default:
        lower_refuse(lowering, "the model has no operation for this; write it in plain integer C");
        return lower_blank(lowering, LLVMTypeOf(expression));
    }
}
