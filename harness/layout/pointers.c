/* Which functions' addresses a program can see. Names are matched across all files, which errs on the safe side. */
#include "layout/compiled.h"

static bool may_take_address(const Assembly *assembly, const AsmLine *line)
{
    if (assembly->sections[line->section].kind == SECTION_DEBUG)
        return false;
    return line->kind == ASM_INSTRUCTION ? line->flow == FLOW_ON : line->kind == ASM_DATA;
}

static void add_names(const Assembly *assembly, GHashTable *names)
{
    for (const AsmLine *line = assembly->lines; line < assembly->lines + assembly->line_count; line++)
        for (AsmWord word = {0}; may_take_address(assembly, line) && assembly_next_symbol(assembly, line, &word);)
            if (!g_str_has_prefix(word.start, ".L"))
                g_hash_table_add(names, g_strndup(word.start, word.length));
}

/* The user's objects and assembly files may name any global. */
static bool has_unread_units(const Program *program)
{
    for (unsigned i = 0; program && i < program->unit_count; i++)
        if (!program_unit_is_compiled(&program->units[i]))
            return true;
    return false;
}

void code_find_pointers(Code *code)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned u = 0; u < code->unit_count; u++)
        add_names(code->units[u].assembly, names);
    const bool shows_globals = has_unread_units(code->program);
    for (const CodeUnit *unit = code->units; unit < code->units + code->unit_count; unit++) {
        for (unsigned s = 0; s < unit->assembly->symbol_count; s++) {
            const AsmSymbol *symbol = &unit->assembly->symbols[s];
            if (symbol->function != ASM_NONE && unit->routines[symbol->function] != ASM_NONE)
                code->routines[unit->routines[symbol->function]].may_be_pointed_at |=
                    (symbol->is_global && shows_globals) || g_hash_table_contains(names, symbol->name);
        }
    }
}
