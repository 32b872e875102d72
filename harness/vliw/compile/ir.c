#include "vliw/compile/ir.h"

GArray *instructions_new(void)
{
    return g_array_new(false, false, sizeof(Instruction));
}

void block_replace(Block *block, GArray *code)
{
    g_array_unref(block->code);
    block->code = code;
}

static void block_clear(void *block)
{
    block_replace(block, NULL);
}

GArray *blocks_new(void)
{
    GArray *blocks = g_array_new(false, false, sizeof(Block));
    g_array_set_clear_func(blocks, block_clear);
    return blocks;
}

uint32_t blocks_add(GArray *blocks, unsigned depth)
{
    const Block block = {instructions_new(), depth};
    g_array_append_val(blocks, block);
    return blocks->len - 1;
}

Routine *routine_new(const char *name)
{
    Routine *function = g_new(Routine, 1);
    *function = (Routine){.name = g_strdup(name), .blocks = blocks_new(), .register_count = FIRST_VIRTUAL};
    return function;
}

Routine *routine_copy(const Routine *function)
{
    Routine *copy = g_memdup2(function, sizeof *function);
    copy->name = g_strdup(function->name);
    copy->blocks = blocks_new();
    for (unsigned b = 0; b < function->blocks->len; b++) {
        const Block *block = routine_block(function, b);
        const Block same = {g_array_copy(block->code), block->depth};
        g_array_append_val(copy->blocks, same);
    }
    return copy;
}

void routine_free(Routine *function)
{
    if (!function)
        return;
    g_free(function->name);
    g_array_unref(function->blocks);
    g_free(function);
}

void vliw_program_free(VliwProgram *program)
{
    if (!program)
        return;
    g_ptr_array_unref(program->functions);
    g_array_unref(program->taken);
    g_array_unref(program->sites);
    g_ptr_array_unref(program->files);
    g_byte_array_unref(program->data);
    g_free(program);
}
