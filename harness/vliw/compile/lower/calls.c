/* The calling convention of code.h, from both sides. */
#include "vliw/compile/lower/lower.h"

#include <string.h>

/* Where the next word of the arguments goes. */
typedef struct {
    unsigned registers;
    uint32_t stack_bytes;
} Passing;

/* The word's register; or REGISTER_ZERO, and its offset on the stack. */
static Operand next_slot(Passing *passing, bool is_variadic)
{
    if (!is_variadic && passing->registers < REGISTER_ARGUMENTS)
        return (Operand){REGISTER_ARGUMENT + passing->registers++, 0};
    passing->stack_bytes += WORD_BYTES;
    return literal(passing->stack_bytes - WORD_BYTES);
}

/* va_arg expects each argument at its type's alignment. Without a prototype, only the definition knows which are its.
 */
static bool start_argument(const Lowering *lowering, LLVMValueRef call, unsigned index, Passing *passing)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);
    LLVMTypeRef type = LLVMIsAFunction(callee) ? LLVMGlobalGetValueType(callee) : LLVMGetCalledFunctionType(call);
    const bool is_variadic = LLVMIsFunctionVarArg(type) && index >= LLVMCountParamTypes(type);
    if (is_variadic)
        passing->stack_bytes = align_up(
            passing->stack_bytes, LLVMABIAlignmentOfType(lowering->layout, LLVMTypeOf(LLVMGetOperand(call, index))));
    return is_variadic;
}

uint32_t lower_outgoing_bytes(Lowering *lowering, LLVMValueRef call)
{
    Passing passing = {0};
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        const bool is_variadic = start_argument(lowering, call, i, &passing);
        for (unsigned w = words_in(lower_bits(lowering, LLVMTypeOf(LLVMGetOperand(call, i)))); w > 0; w--)
            next_slot(&passing, is_variadic);
    }
    return passing.stack_bytes;
}

static bool fits_registers(Lowering *lowering, const Words *result)
{
    if (words_in(result->bits) > REGISTER_ARGUMENTS)
        lower_refuse(lowering, "the result is too wide to return; pass a pointer to it");
    return !lowering->error;
}

static Words finish_call(Lowering *lowering, Operand target, unsigned registers, Words result)
{
    Emitter *emitter = &lowering->emitter;
    emit_raw(emitter, (Instruction){.opcode = OP_CALL,
                                    .result = REGISTER_LINK,
                                    .a = target.reg,
                                    .constant = target.constant,
                                    .arguments = (uint8_t)registers});
    /* Sharing a constant across a call would cost a saved register. */
    emit_into(emitter, emitter->block);
    for (unsigned w = 0; w < words_in(result.bits) && fits_registers(lowering, &result); w++)
        result.word[w] = emit_snapshot(emitter, REGISTER_ARGUMENT + w);
    return result;
}

Words lower_library_call(Lowering *lowering, const char *name, const Operand *arguments, unsigned count,
                         unsigned result_bits)
{
    for (unsigned i = 0; i < count; i++)
        emit_copy(&lowering->emitter, REGISTER_ARGUMENT + i, arguments[i]);
    LLVMValueRef function = LLVMGetNamedFunction(lowering->module, name);
    if (!function)
        lower_refuse(lowering, "this needs the C library's %s; give the program's own %s another name", name, name);
    const uint32_t index = function ? lower_function_index(lowering, function) : 0;
    return finish_call(lowering, literal(index), count, (Words){.bits = result_bits});
}

/* The empty statement that keeps a compiler from moving accesses has done its work by now. */
static Words lower_assembly(Lowering *lowering, LLVMValueRef call)
{
    char *text = LLVMPrintValueToString(LLVMGetCalledValue(call));
    const Words result = lower_blank(lowering, LLVMTypeOf(call));
    if (result.bits > 0 || !strstr(text, " \"\", "))
        lower_refuse(lowering, "the model cannot run inline assembly; write it in C");
    LLVMDisposeMessage(text);
    return result;
}

static Operand call_target(Lowering *lowering, LLVMValueRef callee)
{
    if (LLVMIsAFunction(callee))
        return literal(lower_function_index(lowering, callee));
    const Register pointer = emit_new_register(&lowering->emitter);
    emit_copy(&lowering->emitter, pointer, lower_value(lowering, callee).word[0]);
    return (Operand){pointer, 0};
}

Words lower_call(Lowering *lowering, LLVMValueRef call)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);
    if (LLVMIsAInlineAsm(callee))
        return lower_assembly(lowering, call);
    if (LLVMIsAIntrinsicInst(call))
        return lower_intrinsic(lowering, call);

    Emitter *emitter = &lowering->emitter;
    emitter->function->calls_setjmp |= strcmp(name_of(callee), "setjmp") == 0;
    const Operand target = call_target(lowering, callee);
    Passing passing = {0};
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        const bool is_variadic = start_argument(lowering, call, i, &passing);
        const Words argument = lower_operand(lowering, call, i);
        for (unsigned w = 0; w < words_in(argument.bits); w++) {
            const Operand slot = next_slot(&passing, is_variadic);
            if (is_literal(slot))
                lower_access(lowering, OP_STW, (Operand){REGISTER_STACK, slot.constant}, argument.word[w], (Place){0},
                             emitter->function->frame_site);
            else
                emit_copy(emitter, slot.reg, argument.word[w]);
        }
    }
    return finish_call(lowering, target, passing.registers, lower_blank(lowering, LLVMTypeOf(call)));
}

void lower_parameters(Lowering *lowering)
{
    Emitter *emitter = &lowering->emitter;
    const Register incoming = emit_new_register(emitter);
    emit_raw(emitter,
             (Instruction){.opcode = OP_ADD, .result = incoming, .a = REGISTER_STACK, .adds_frame_size = true});
    Passing passing = {0};
    for (LLVMValueRef given = LLVMGetFirstParam(lowering->subject); given; given = LLVMGetNextParam(given)) {
        Words parameter = lower_blank(lowering, LLVMTypeOf(given));
        for (unsigned w = 0; w < words_in(parameter.bits); w++) {
            const Operand slot = next_slot(&passing, false);
            parameter.word[w] = is_literal(slot)
                                    ? lower_access(lowering, OP_LDW, (Operand){incoming, slot.constant}, slot,
                                                   (Place){.kind = OBJECT_CONSTANT}, emitter->function->frame_site)
                                    : emit_snapshot(emitter, slot.reg);
        }
        lower_define(lowering, given, &parameter);
    }
    lowering->variadic_arguments = (Operand){incoming, passing.stack_bytes};
}

void lower_return(Lowering *lowering, LLVMValueRef ret)
{
    const Words result = LLVMGetNumOperands(ret) > 0 ? lower_operand(lowering, ret, 0) : (Words){0};
    const unsigned count = fits_registers(lowering, &result) ? words_in(result.bits) : 0;
    for (unsigned w = 0; w < count; w++)
        emit_copy(&lowering->emitter, REGISTER_ARGUMENT + w, result.word[w]);
    emit_raw(&lowering->emitter, (Instruction){.opcode = OP_JUMP, .a = REGISTER_LINK, .arguments = (uint8_t)count});
}
