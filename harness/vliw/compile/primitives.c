/* The functions of the C library that cannot be written in C. They use the machine's registers directly. */
#include "vliw/compile/ir.h"

#include <string.h>

enum { FIRST = REGISTER_ARGUMENT, SECOND = FIRST + 1, SYSTEM_ARGUMENTS = 4 };

bool is_primitive(const char *name)
{
    return g_strv_contains((const char *[]){"__vliw_system", "setjmp", "longjmp", NULL}, name);
}

/* Moves the registers that a call leaves alone to or from the jmp_buf. */
static void add_context(const Routine *function, const VliwMachine *machine, Opcode opcode)
{
    uint32_t offset = 0;
    for (Register r = REGISTER_STACK; r < machine->registers; r++) {
        if (r > REGISTER_LINK && r < first_preserved(machine))
            continue;
        Instruction access = frame_access(function, opcode, r, offset, &(Instruction){0});
        access.a = FIRST;
        g_array_append_val(routine_block(function, 0)->code, access);
        offset += WORD_BYTES;
    }
}

void routine_write_primitive(Routine *function, const VliwMachine *machine)
{
    Instruction end[] = {{.opcode = OP_SYSTEM, .result = FIRST, .arguments = SYSTEM_ARGUMENTS},
                         {.opcode = OP_JUMP, .a = REGISTER_LINK, .arguments = 1}};
    if (strcmp(function->name, "setjmp") == 0) {
        add_context(function, machine, OP_STW);
        end[0] = (Instruction){.opcode = OP_ADD, .result = FIRST};
    } else if (strcmp(function->name, "longjmp") == 0) {
        add_context(function, machine, OP_LDW);
        end[0] = (Instruction){.opcode = OP_SELECT, .result = FIRST, .a = SECOND, .constant = 1, .c = SECOND};
    }
    g_array_append_vals(routine_block(function, 0)->code, end, G_N_ELEMENTS(end));
}
