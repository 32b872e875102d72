/* Addresses, locals, loads and stores. */
#include "vliw/compile/lower/lower.h"

enum { SHORT_FILL_BYTES = 64, MOST_FRAME_BYTES = 1 << 30 };

static uint32_t bytes_of(const Lowering *lowering, LLVMTypeRef type)
{
    return (uint32_t)LLVMABISizeOfType(lowering->layout, type);
}

/* Constants are kept apart to the end, so that neighbouring elements share a base register. */
Words lower_address(Lowering *lowering, LLVMValueRef element_pointer)
{
    Emitter *emitter = &lowering->emitter;
    const Operand start = emit_unfolded(emitter, lower_word(lowering, element_pointer, 0));
    Operand base = {start.reg, 0};
    uint32_t offset = start.constant;
    LLVMTypeRef type = LLVMGetGEPSourceElementType(element_pointer);
    for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(element_pointer); i++) {
        const Words given = lower_operand(lowering, element_pointer, i);
        const Operand index = emit_unfolded(emitter, words_resize(emitter, &given, WORD_BITS, EXTENDED_SIGN).word[0]);
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            offset += member_offset(lowering, type, index.constant);
            type = member_type(type, index.constant);
            continue;
        }
        type = i > 1 ? LLVMGetElementType(type) : type;
        offset += index.constant * bytes_of(lowering, type);
        base = emit(emitter, OP_ADD, base,
                    emit(emitter, OP_MUL, (Operand){index.reg, 0}, literal(bytes_of(lowering, type))));
    }
    return words_from(WORD_BITS, emit(emitter, OP_ADD, base, literal(offset)));
}

bool is_fixed_alloca(LLVMValueRef alloca)
{
    LLVMBasicBlockRef block = LLVMGetInstructionParent(alloca);
    return block == LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(block)) &&
           LLVMIsAConstantInt(LLVMGetOperand(alloca, 0));
}

static Operand reserve_in_frame(Lowering *lowering, uint64_t bytes, uint32_t alignment)
{
    Routine *function = lowering->emitter.function;
    const uint32_t offset = align_up(function->frame_bytes, alignment);
    if (offset + bytes > MOST_FRAME_BYTES)
        lower_refuse(lowering, "the local variables take more than 1 GiB; make them smaller");
    else
        function->frame_bytes = align_up(offset + (uint32_t)bytes, WORD_BYTES);
    return (Operand){function->moves_stack ? REGISTER_FRAME : REGISTER_STACK, offset};
}

/* The outgoing arguments stay at the stack pointer, so the new space lies above them. */
static Operand grow_stack(Lowering *lowering, Operand bytes)
{
    Emitter *emitter = &lowering->emitter;
    const Operand lower = emit(emitter, OP_SUB, emit_snapshot(emitter, REGISTER_STACK), bytes);
    const Operand top = emit(emitter, OP_AND, lower, literal(-(uint32_t)STACK_ALIGNMENT));
    emit_copy(emitter, REGISTER_STACK, top);
    return emit(emitter, OP_ADD, top, literal(lowering->outgoing_bytes));
}

Words lower_alloca(Lowering *lowering, LLVMValueRef alloca)
{
    Emitter *emitter = &lowering->emitter;
    const uint32_t alignment = LLVMGetAlignment(alloca), slack = alignment > STACK_ALIGNMENT ? alignment - 1 : 0;
    const uint32_t size = bytes_of(lowering, LLVMGetAllocatedType(alloca));
    const Words given = lower_operand(lowering, alloca, 0);
    const Operand count = words_resize(emitter, &given, WORD_BITS, EXTENDED_ZERO).word[0];
    const Operand start =
        is_fixed_alloca(alloca)
            ? reserve_in_frame(lowering, (uint64_t)size * count.constant + slack, MIN(alignment, STACK_ALIGNMENT))
            : grow_stack(lowering, emit(emitter, OP_ADD, emit(emitter, OP_MUL, count, literal(size)), literal(slack)));
    return words_from(WORD_BITS, emit(emitter, OP_AND, emit(emitter, OP_ADD, start, literal(slack)), literal(~slack)));
}

Operand lower_access(Lowering *lowering, Opcode opcode, Operand address, Operand value, Place place, uint32_t site)
{
    Emitter *emitter = &lowering->emitter;
    const bool has_result = opcode_is_load(opcode) && opcode != OP_PREFETCH;
    const Instruction access = {.opcode = opcode,
                                .b = opcode_is_store(opcode) ? emit_in_register(emitter, value) : REGISTER_ZERO,
                                .result = has_result ? emit_new_register(emitter) : REGISTER_ZERO,
                                .a = address.reg,
                                .constant = address.constant,
                                .is_dismissible = opcode == OP_PREFETCH,
                                .site = site,
                                .place = place};
    emit_raw(emitter, access);
    return (Operand){access.result, 0};
}

/* Where a value is, or is to go. */
typedef struct {
    Operand address;
    Place place;
    bool is_store, is_signed;
} Transfer;

static Transfer transfer_at(Lowering *lowering, LLVMValueRef pointer, LLVMValueRef access, bool is_store)
{
    return (Transfer){emit_unfolded(&lowering->emitter, lower_value(lowering, pointer).word[0]),
                      lower_place(lowering, pointer, access), is_store, false};
}

/* Up to a word; three bytes take two accesses. */
static Operand transfer_bytes(Lowering *lowering, const Transfer *transfer, uint32_t offset, unsigned bytes,
                              Operand value)
{
    Emitter *emitter = &lowering->emitter;
    if (bytes == 3) {
        const Operand low = transfer_bytes(lowering, transfer, offset, 2, value);
        const Operand high =
            transfer_bytes(lowering, transfer, offset + 2, 1, emit(emitter, OP_SHR, value, literal(16)));
        return emit(emitter, OP_OR, low, emit(emitter, OP_SHL, high, literal(16)));
    }
    static const Opcode stores[] = {OP_STB, OP_STH, OP_STW};
    static const Opcode loads[][3] = {{OP_LDBU, OP_LDHU, OP_LDW}, {OP_LDB, OP_LDH, OP_LDW}};
    return lower_access(lowering, transfer->is_store ? stores[bytes / 2] : loads[transfer->is_signed][bytes / 2],
                        (Operand){transfer->address.reg, transfer->address.constant + offset}, value, transfer->place,
                        lower_new_site(lowering, transfer->is_store, false));
}

/* Returns the word after the last that it used. */
static Operand *transfer_value(Lowering *lowering, const Transfer *transfer, uint32_t offset, LLVMTypeRef type,
                               Operand *words)
{
    if (is_aggregate(type)) {
        for (unsigned m = 0; m < member_count(type); m++)
            words = transfer_value(lowering, transfer, offset + member_offset(lowering, type, m), member_type(type, m),
                                   words);
        return words;
    }
    const unsigned bytes = (lower_bits(lowering, type) + 7) / 8;
    for (unsigned done = 0; done < bytes; done += WORD_BYTES, words++)
        *words = transfer_bytes(lowering, transfer, offset + done, MIN(bytes - done, WORD_BYTES), *words);
    return words;
}

static bool is_sign_extended(LLVMValueRef value)
{
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsASExtInst(user) || (LLVMIsAICmpInst(user) && LLVMGetICmpPredicate(user) >= LLVMIntSGT))
            return true;
    }
    return false;
}

Words lower_load(Lowering *lowering, LLVMValueRef load)
{
    Words value = lower_blank(lowering, LLVMTypeOf(load));
    Transfer transfer = transfer_at(lowering, LLVMGetOperand(load, 0), load, false);
    transfer.place.is_volatile = LLVMGetVolatile(load);
    if (value.bits == 8 || value.bits == 16) {
        transfer.is_signed = is_sign_extended(load);
        value.extension = extension_for(transfer.is_signed);
    }
    transfer_value(lowering, &transfer, 0, LLVMTypeOf(load), value.word);
    return value;
}

Words lower_store(Lowering *lowering, LLVMValueRef store)
{
    Words value = lower_operand(lowering, store, 0);
    const Transfer transfer = transfer_at(lowering, LLVMGetOperand(store, 1), store, true);
    transfer_value(lowering, &transfer, 0, LLVMTypeOf(LLVMGetOperand(store, 0)), value.word);
    return (Words){0};
}

bool lower_short_fill(Lowering *lowering, LLVMValueRef call, bool is_copy)
{
    const Operand length = lower_word(lowering, call, 2);
    if (!is_literal(length) || length.constant > SHORT_FILL_BYTES)
        return false;
    const Transfer to = transfer_at(lowering, LLVMGetOperand(call, 0), NULL, true);
    Operand words[SHORT_FILL_BYTES / WORD_BYTES];
    for (uint32_t done = 0; done < length.constant; done += WORD_BYTES) {
        if (is_copy) {
            const Transfer from = transfer_at(lowering, LLVMGetOperand(call, 1), NULL, false);
            words[done / WORD_BYTES] =
                transfer_bytes(lowering, &from, done, MIN(length.constant - done, WORD_BYTES), literal(0));
        } else {
            const Operand byte = emit(&lowering->emitter, OP_AND, lower_word(lowering, call, 1), literal(0xFF));
            words[done / WORD_BYTES] = emit(&lowering->emitter, OP_MUL, byte, literal(0x01010101));
        }
    }
    for (uint32_t done = 0; done < length.constant; done += WORD_BYTES)
        transfer_bytes(lowering, &to, done, MIN(length.constant - done, WORD_BYTES), words[done / WORD_BYTES]);
    return true;
}
