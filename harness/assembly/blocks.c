/* Which labels matter, and the basic blocks that they and the branches mark off. */
#include "assembly/isa.h"
#include "assembly/reader.h"

#include <string.h>

static bool is_direct(const AsmLine *line)
{
    return line->flow == FLOW_CALL || line->flow == FLOW_JUMP || line->flow == FLOW_BRANCH;
}

static bool is_inner_label(const Assembly *assembly, const AsmSymbol *symbol)
{
    const AsmLine *line = &assembly->lines[symbol->line];
    return line->kind == ASM_LABEL && line->function != ASM_NONE && !symbol->is_function &&
           !g_str_has_suffix(symbol->name, "$local");
}

static bool in_exception_table(const AsmFunction *function, unsigned index)
{
    const AsmExceptions *table = &function->exceptions;
    return table->call_sites && index >= table->first && index < table->end;
}

/* `anchored` gets the lines whose blocks are. */
static void note_inner_use(Assembly *assembly, unsigned index, AsmSymbol *symbol, GArray *anchored)
{
    const AsmLine *line = &assembly->lines[index];
    AsmFunction *function = &assembly->functions[symbol->function];
    const AsmSectionKind kind = assembly->sections[line->section].kind;
    if (kind == SECTION_EXCEPTIONS || kind == SECTION_OTHER)
        function_fix(function, "an unusual table points into it");
    if (line->flow == FLOW_CALL && !line->is_inline)
        function_fix(function, "it calls into its own middle");
    if (is_direct(line) && !line->is_inline && !g_str_equal(isa_destination(line), symbol->name))
        function_fix(function, "it jumps to a computed distance from a label");
    if (line->kind == ASM_INSTRUCTION && (line->is_inline || !is_direct(line)) &&
        (assembly->isa == ISA_AARCH64 || line->is_inline || strchr(line->operands, '-'))) {
        g_array_append_val(anchored, index);
        g_array_append_val(anchored, symbol->line);
    }
}

static void note_uses(Assembly *assembly, unsigned index, GArray *anchored)
{
    AsmLine *line = &assembly->lines[index];
    unsigned first_inner = ASM_NONE;
    for (AsmWord word = {0}; assembly_next_symbol(assembly, line, &word);) {
        if (word.length == 1 && *word.start == '.' && line->function != ASM_NONE && !line->is_inline)
            function_fix(&assembly->functions[line->function], "it counts bytes from an instruction");
        const unsigned number = assembly_find_word(assembly, word);
        if (number == ASM_NONE)
            continue;
        AsmSymbol *symbol = &assembly->symbols[number];
        const bool is_inner = is_inner_label(assembly, symbol);
        if (symbol->function != ASM_NONE && in_exception_table(&assembly->functions[symbol->function], index))
            continue;
        symbol->is_needed = true;
        symbol->is_address_taken |=
            !is_direct(line) || line->is_inline || (is_inner && line->function != symbol->function);
        if (is_direct(line))
            line->target = number;
        if (!is_inner)
            continue;
        note_inner_use(assembly, index, symbol, anchored);
        if (first_inner != ASM_NONE)
            g_array_append_vals(anchored, (unsigned[]){first_inner, symbol->line}, 2);
        first_inner = symbol->line;
    }
}

static const AsmSymbol *leader_at(const Assembly *assembly, const AsmLine *line)
{
    const unsigned number =
        line->kind == ASM_LABEL && !line->is_inline ? assembly_find(assembly, line->name) : ASM_NONE;
    return number != ASM_NONE && assembly->symbols[number].is_needed ? &assembly->symbols[number] : NULL;
}

static AsmBlock empty_block(unsigned first)
{
    return (AsmBlock){.first = first,
                      .end = first,
                      .start = ASM_NONE,
                      .last = ASM_NONE,
                      .exit = ASM_NONE,
                      .taken = ASM_NONE,
                      .next = ASM_NONE};
}

static bool ends_before(const Assembly *assembly, const AsmBlock *block, const AsmLine *line, bool is_leader)
{
    if (is_leader)
        return block->instructions > 0;
    if (block->exit == ASM_NONE || (line->kind != ASM_INSTRUCTION && line->kind != ASM_DATA && !line->is_inline))
        return false;
    const AsmFlow flow = assembly->lines[block->exit].flow;
    return !(flow == FLOW_STOP || flow == FLOW_INDIRECT_JUMP) || !isa_is_barrier(line);
}

/* A block ends with its last instruction, and what follows that belongs to the next. */
static void split(Assembly *assembly, AsmFunction *function)
{
    GArray *blocks = g_array_new(false, false, sizeof(AsmBlock));
    AsmBlock block = empty_block(0);
    for (unsigned position = 0; position < function->lines->len; position++) {
        const unsigned index = asm_function_line(function, position);
        const AsmLine *line = &assembly->lines[index];
        const AsmSymbol *leader = leader_at(assembly, line);
        if (ends_before(assembly, &block, line, leader != NULL)) {
            g_array_append_val(blocks, block);
            block = empty_block(block.end);
        }
        if (leader) {
            block.label = is_inner_label(assembly, leader) ? leader->name : block.label;
            block.is_address_taken |= leader->is_address_taken;
        } else if (line->kind == ASM_INSTRUCTION || line->kind == ASM_DATA || line->is_inline) {
            if (line->kind == ASM_DATA && !line->is_inline && block.instructions == 0 && block.is_address_taken &&
                blocks->len > 0)
                function_fix(function, "it has data among its instructions");
            block.start = MIN(block.start, index);
            block.last = index;
            block.end = position + 1;
            block.instructions++;
            block.has_inline |= line->is_inline;
            if (line->flow >= FLOW_BRANCH && !line->is_inline)
                block.exit = index;
        }
    }
    block.end = function->lines->len;
    g_array_append_val(blocks, block);
    function->block_count = blocks->len;
    function->blocks = assembly_keep(assembly, g_array_free(blocks, false));
    for (unsigned b = 0; b < function->block_count; b++)
        for (unsigned position = function->blocks[b].first; position < function->blocks[b].end; position++)
            assembly->lines[asm_function_line(function, position)].block = b;
}

static void link_blocks(Assembly *assembly, AsmFunction *function)
{
    for (unsigned b = 0; b < function->block_count; b++) {
        AsmBlock *block = &function->blocks[b];
        const AsmLine *exit = block->exit != ASM_NONE ? &assembly->lines[block->exit] : NULL;
        if ((!exit || exit->flow == FLOW_BRANCH) && b + 1 < function->block_count)
            block->next = b + 1;
        if (!exit || exit->target == ASM_NONE)
            continue;
        const AsmSymbol *target = &assembly->symbols[exit->target];
        if (is_inner_label(assembly, target) && target->function == exit->function)
            block->taken = assembly->lines[target->line].block;
        if (block->taken != ASM_NONE && assembly->lines[target->line].is_inline)
            function_fix(function, "it jumps into inline assembly");
    }
    const GArray *sites = function->exceptions.call_sites;
    for (unsigned i = 0; sites && i < sites->len; i++) {
        const unsigned pad = g_array_index(sites, AsmCallSite, i).landing_pad;
        if (pad != ASM_NONE)
            function->blocks[assembly->lines[assembly->symbols[pad].line].block].is_landing_pad = true;
    }
}

static bool is_use(const Assembly *assembly, const AsmLine *line)
{
    if (line->kind == ASM_DECLARATION)
        return NAME_IN(line->name, ".set", ".equ");
    return assembly->sections[line->section].kind != SECTION_DEBUG;
}

void read_blocks(Assembly *assembly)
{
    for (unsigned i = 0; i < assembly->symbol_count; i++) {
        AsmSymbol *symbol = &assembly->symbols[i];
        symbol->is_needed |= symbol->is_function || !g_str_has_prefix(symbol->name, ".L");
    }
    g_autoptr(GArray) anchored = g_array_new(false, false, sizeof(unsigned));
    for (unsigned i = 0; i < assembly->line_count; i++)
        if (is_use(assembly, &assembly->lines[i]))
            note_uses(assembly, i, anchored);
    for (unsigned i = 0; i < assembly->function_count; i++) {
        split(assembly, &assembly->functions[i]);
        link_blocks(assembly, &assembly->functions[i]);
    }
    for (unsigned i = 0; i < anchored->len; i++) {
        const AsmLine *line = &assembly->lines[g_array_index(anchored, unsigned, i)];
        if (line->function != ASM_NONE)
            assembly->functions[line->function].blocks[line->block].is_anchored = true;
    }
}
