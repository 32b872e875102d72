#include "vliw/compile/liveness.h"

#include <string.h>

unsigned instruction_sources(const Instruction *instruction, Register sources[MOST_SOURCES])
{
    const Register named[] = {instruction->a, instruction->b, instruction->c};
    unsigned count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++)
        if (named[i] != REGISTER_ZERO)
            sources[count++] = named[i];
    for (unsigned i = 0; i < instruction->arguments; i++)
        sources[count++] = REGISTER_ARGUMENT + i;
    if (is_call(instruction) || is_return(instruction))
        sources[count++] = REGISTER_STACK;
    return count;
}

void liveness_start(Liveness *liveness, unsigned block)
{
    memcpy(liveness->now, live_at_entry(liveness, block + 1), liveness->words * sizeof(uint64_t));
}

void liveness_step(Liveness *liveness, const Instruction *instruction)
{
    uint64_t *now = liveness->now;
    if (instruction->opcode == OP_JUMP || instruction->opcode == OP_TRAP)
        memset(now, 0, liveness->words * sizeof *now);
    if (goes_to_block(instruction)) {
        const uint64_t *there = live_at_entry(liveness, instruction->constant);
        for (size_t w = 0; w < liveness->words; w++)
            now[w] |= there[w];
    }
    set_remove(now, instruction->result);
    for (unsigned i = 0; is_call(instruction) && i < REGISTER_ARGUMENTS; i++)
        set_remove(now, REGISTER_ARGUMENT + i);

    Register sources[MOST_SOURCES];
    for (unsigned i = instruction_sources(instruction, sources); i-- > 0;)
        set_add(now, sources[i]);
}

Liveness liveness_of(const Routine *function)
{
    Liveness liveness = {.words = (function->register_count + 63) / 64, .block_count = function->blocks->len};
    liveness.at_entry = g_new0(uint64_t, (liveness.block_count + 1) * liveness.words);
    liveness.now = g_new(uint64_t, liveness.words);
    const size_t bytes = liveness.words * sizeof(uint64_t);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (unsigned b = liveness.block_count; b-- > 0;) {
            const Block *block = routine_block(function, b);
            liveness_start(&liveness, b);
            for (unsigned i = block->code->len; i-- > 0;)
                liveness_step(&liveness, block_at(block, i));
            has_changed |= memcmp(live_at_entry(&liveness, b), liveness.now, bytes) != 0;
            memcpy(live_at_entry(&liveness, b), liveness.now, bytes);
        }
    }
    return liveness;
}

void liveness_clear(Liveness *liveness)
{
    g_free(liveness->at_entry);
    g_free(liveness->now);
}

static bool drop_dead_code_once(Routine *function)
{
    g_auto(Liveness) liveness = liveness_of(function);
    bool has_dropped = false;
    for (unsigned b = 0; b < function->blocks->len; b++) {
        const Block *block = routine_block(function, b);
        unsigned first_kept = block->code->len;
        liveness_start(&liveness, b);
        for (unsigned i = block->code->len; i-- > 0;) {
            const Instruction *instruction = block_at(block, i);
            if (instruction->result >= FIRST_VIRTUAL && !instruction->place.is_volatile &&
                !set_has(liveness.now, instruction->result))
                continue;
            liveness_step(&liveness, instruction);
            *block_at(block, --first_kept) = *instruction;
        }
        has_dropped |= first_kept > 0;
        g_array_remove_range(block->code, 0, first_kept);
    }
    return has_dropped;
}

void routine_drop_dead_code(Routine *function)
{
    while (drop_dead_code_once(function))
        continue;
}
