/* Types, constants, and the words that each value has been given. */
#include "vliw/compile/lower/lower.h"

#include <string.h>

bool is_aggregate(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind || LLVMGetTypeKind(type) == LLVMArrayTypeKind;
}

bool is_floating(LLVMTypeRef type)
{
    const LLVMTypeKind kind = LLVMGetTypeKind(type);
    return (kind >= LLVMHalfTypeKind && kind <= LLVMPPC_FP128TypeKind) || kind == LLVMBFloatTypeKind;
}

unsigned member_count(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMCountStructElementTypes(type)
                                                       : (unsigned)LLVMGetArrayLength2(type);
}

LLVMTypeRef member_type(LLVMTypeRef type, unsigned member)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMStructGetTypeAtIndex(type, member)
                                                       : LLVMGetElementType(type);
}

uint32_t member_offset(const Lowering *lowering, LLVMTypeRef type, unsigned member)
{
    return (uint32_t)(LLVMGetTypeKind(type) == LLVMStructTypeKind
                          ? LLVMOffsetOfElement(lowering->layout, type, member)
                          : LLVMABISizeOfType(lowering->layout, LLVMGetElementType(type)) * member);
}

unsigned lower_bits(Lowering *lowering, LLVMTypeRef type)
{
    enum { MOST_BITS = MOST_WORDS * WORD_BITS };
    if (LLVMGetTypeKind(type) == LLVMVoidTypeKind)
        return 0;
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind || !LLVMTypeIsSized(type)) {
        lower_refuse(lowering, "the model has no vector types; use arrays");
        return WORD_BITS;
    }
    uint64_t bits = is_aggregate(type) ? 0 : LLVMSizeOfTypeInBits(lowering->layout, type);
    for (unsigned m = 0; is_aggregate(type) && m < member_count(type) && bits <= MOST_BITS; m++)
        bits += (uint64_t)words_in(lower_bits(lowering, member_type(type, m))) * WORD_BITS;
    if (bits > MOST_BITS)
        lower_refuse(lowering, "a value here has more than %d bits; split it", MOST_BITS);
    return (unsigned)MIN(bits, MOST_BITS);
}

Words lower_blank(Lowering *lowering, LLVMTypeRef type)
{
    const unsigned bits = lower_bits(lowering, type);
    return (Words){.bits = bits, .extension = bits == 1 ? EXTENDED_ZERO : EXTENDED_ANYHOW};
}

/* The C interface gives the low 64 bits of an integer, and the rest only as text. */
static void read_integer(LLVMValueRef constant, Words *value)
{
    if (value->bits <= 64) {
        *value = words_literal(value->bits, LLVMConstIntGetSExtValue(constant));
        return;
    }
    char *text = LLVMPrintValueToString(constant);
    const char *digit = strchr(text, ' ') + 1;
    const bool is_negative = *digit == '-';
    for (digit += is_negative; *digit; digit++) {
        int64_t carry = is_negative ? '0' - *digit : *digit - '0';
        for (unsigned w = 0; w < words_in(value->bits); w++) {
            carry += (int64_t)value->word[w].constant * 10;
            value->word[w].constant = (uint32_t)carry;
            carry >>= WORD_BITS;
        }
    }
    LLVMDisposeMessage(text);
}

static Words constant_words(Lowering *lowering, LLVMValueRef constant)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    Words value = lower_blank(lowering, type);
    if (lowering->error || LLVMIsNull(constant) || LLVMIsUndef(constant))
        return value;
    if (LLVMIsAConstantExpr(constant))
        return lower_expression(lowering, constant, LLVMGetConstOpcode(constant));
    if (LLVMIsAGlobalAlias(constant))
        return constant_words(lowering, LLVMAliasGetAliasee(constant));
    if (LLVMIsAConstantFP(constant))
        return constant_words(lowering,
                              LLVMConstBitCast(constant, LLVMIntTypeInContext(LLVMGetTypeContext(type), value.bits)));

    if (LLVMIsAConstantInt(constant)) {
        read_integer(constant, &value);
    } else if (LLVMIsAFunction(constant) || LLVMIsAGlobalVariable(constant)) {
        value.word[0] = literal(lower_global_address(lowering, constant));
    } else if (LLVMIsABlockAddress(constant)) {
        LLVMValueRef label = LLVMGetOperand(constant, (unsigned)LLVMGetNumOperands(constant) - 1);
        value.word[0] = literal(label_number(LLVMValueAsBasicBlock(label)));
    } else if (is_aggregate(type)) {
        for (unsigned m = 0, filled = 0; m < member_count(type); m++) {
            const Words member = lower_value(lowering, LLVMGetAggregateElement(constant, m));
            for (unsigned w = 0; w < words_in(member.bits); w++)
                value.word[filled++] = member.word[w];
        }
    } else {
        lower_refuse(lowering, "the model cannot hold this kind of constant; use integers and pointers");
    }
    return value;
}

Words lower_value(Lowering *lowering, LLVMValueRef value)
{
    if (LLVMIsAConstant(value)) {
        const Words constant = constant_words(lowering, value);
        return constant.bits == 0 ? constant
                                  : words_resize(&lowering->emitter, &constant, constant.bits, EXTENDED_ZERO);
    }
    const Words *kept = g_hash_table_lookup(lowering->values, value);
    g_assert(kept);
    return *kept;
}

Words lower_operand(Lowering *lowering, LLVMValueRef user, unsigned index)
{
    return lower_value(lowering, LLVMGetOperand(user, index));
}

Operand lower_word(Lowering *lowering, LLVMValueRef user, unsigned index)
{
    return lower_operand(lowering, user, index).word[0];
}

void lower_define(Lowering *lowering, LLVMValueRef value, const Words *words)
{
    const Words kept = words->bits == 1 ? words_resize(&lowering->emitter, words, 1, EXTENDED_ZERO) : *words;
    g_hash_table_insert(lowering->values, value, g_memdup2(&kept, sizeof kept));
}
