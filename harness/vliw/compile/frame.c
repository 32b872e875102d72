/* A function's first and last instructions. */
#include "vliw/compile/liveness.h"

Instruction frame_access(const Routine *function, Opcode opcode, Register value, uint32_t offset,
                         const Instruction *near)
{
    return (Instruction){.opcode = opcode,
                         .result = opcode_is_load(opcode) ? value : REGISTER_ZERO,
                         .a = function->moves_stack ? REGISTER_FRAME : REGISTER_STACK,
                         .b = opcode_is_store(opcode) ? value : REGISTER_ZERO,
                         .constant = offset,
                         .site = function->frame_site,
                         .place = {.kind = OBJECT_SPILLS},
                         .file = near->file,
                         .line = near->line};
}

typedef struct {
    const Routine *function;
    Register saved[FIRST_VIRTUAL];
    unsigned saved_count;
    Register pointer;
    uint32_t bytes;
} Frame;

static Frame plan_frame(const Routine *function, const VliwMachine *machine)
{
    Frame frame = {.function = function, .pointer = machine->registers - 1};
    MachineRegisters written = {0};
    for (unsigned b = 0; b < function->blocks->len; b++) {
        const Block *block = routine_block(function, b);
        for (unsigned i = 0; i < block->code->len; i++)
            set_add(written.bits, block_at(block, i)->result);
    }
    if (function->moves_stack)
        set_add(written.bits, frame.pointer);
    for (Register r = 0; r < machine->registers; r++)
        if (set_has(written.bits, r) && (r == REGISTER_LINK || r >= first_preserved(machine)))
            frame.saved[frame.saved_count++] = r;
    frame.bytes = align_up(function->frame_bytes + frame.saved_count * WORD_BYTES, STACK_ALIGNMENT);
    return frame;
}

static void add_sum(GArray *code, Register result, Register a, uint32_t constant, const Instruction *near)
{
    const Instruction sum = {
        .opcode = OP_ADD, .result = result, .a = a, .constant = constant, .file = near->file, .line = near->line};
    if (result != a || constant != 0)
        g_array_append_val(code, sum);
}

static void add_saved(GArray *code, const Frame *frame, Opcode opcode, const Instruction *near)
{
    for (unsigned i = 0; i < frame->saved_count; i++) {
        Instruction access =
            frame_access(frame->function, opcode, frame->saved[i], frame->function->frame_bytes + i * WORD_BYTES, near);
        access.a = REGISTER_STACK;
        g_array_append_val(code, access);
    }
}

static void add_prologue(GArray *code, const Frame *frame, const Instruction *near)
{
    add_sum(code, REGISTER_STACK, REGISTER_STACK, -frame->bytes, near);
    add_saved(code, frame, OP_STW, near);
    if (frame->function->moves_stack)
        add_sum(code, frame->pointer, REGISTER_STACK, 0, near);
}

static void add_epilogue(GArray *code, const Frame *frame, const Instruction *near)
{
    if (frame->function->moves_stack)
        add_sum(code, REGISTER_STACK, frame->pointer, 0, near);
    add_saved(code, frame, OP_LDW, near);
    add_sum(code, REGISTER_STACK, REGISTER_STACK, frame->bytes, near);
}

void routine_add_frame(Routine *function, const VliwMachine *machine)
{
    const Frame frame = plan_frame(function, machine);
    for (unsigned b = 0; b < function->blocks->len; b++) {
        Block *block = routine_block(function, b);
        GArray *code = instructions_new();
        if (b == 0)
            add_prologue(code, &frame, block->code->len > 0 ? block_at(block, 0) : &(Instruction){0});
        for (unsigned i = 0; i < block->code->len; i++) {
            Instruction instruction = *block_at(block, i);
            instruction.constant += instruction.adds_frame_size ? frame.bytes : 0;
            instruction.adds_frame_size = false;
            if (is_return(&instruction))
                add_epilogue(code, &frame, &instruction);
            g_array_append_val(code, instruction);
        }
        block_replace(block, code);
    }
}
