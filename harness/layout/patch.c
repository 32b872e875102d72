#include "layout/patch.h"

#include "assembly/reach.h"

#include <string.h>

/* Assembling this much takes longer than starting a second assembler. */
enum { PATCH_TEXT_BYTES = 100000 };

typedef struct {
    unsigned unit;
    unsigned first, end;   /* its placements */
    GString *declarations; /* of the symbols that it defines or names */
    /* A distance between its labels is assembled into a table that a patch would leave behind. */
    bool is_stuck;
} Chunk;

struct Patcher {
    const Code *code;
    GArray *chunks;
    GPtrArray *assemblies; /* each unit with its symbols exported */
    GPtrArray *objects;    /* NULL if patches cannot be made */
};

/* The chunk that each line belongs to, or ASM_NONE. An alias belongs with its function. */
static unsigned *chunks_of_lines(const Patcher *patcher, const Layout *plain, unsigned unit, const Assembly *assembly)
{
    unsigned *owners = memset(g_new(unsigned, assembly->line_count + 1), 0xff, assembly->line_count * sizeof *owners);
    for (unsigned c = 0; c < patcher->chunks->len; c++) {
        const Chunk *chunk = &g_array_index(patcher->chunks, Chunk, c);
        for (unsigned i = chunk->first; chunk->unit == unit && i < chunk->end; i++) {
            const AsmFunction *function = &assembly->functions[g_array_index(plain->placements, Placement, i).function];
            for (unsigned position = 0; position < function->lines->len; position++)
                owners[asm_function_line(function, position)] = c;
            for (unsigned line = function->exceptions.first; line < function->exceptions.end; line++)
                owners[line] = c;
        }
    }
    for (unsigned s = 0; s < assembly->symbol_count; s++)
        if (assembly->symbols[s].function != ASM_NONE)
            owners[assembly->symbols[s].line] =
                owners[asm_function_line(&assembly->functions[assembly->symbols[s].function], 0)];
    return owners;
}

/* Whether its symbols matter once the functions are written anew. */
static bool is_use(const Assembly *assembly, const AsmLine *line)
{
    if (line->kind == ASM_DECLARATION)
        return NAME_IN(line->name, ".set", ".equ");
    const AsmSectionKind kind = assembly->sections[line->section].kind;
    return kind != SECTION_DEBUG && (kind != SECTION_EXCEPTIONS || !g_str_equal(line->name, ".uleb128"));
}

typedef struct {
    const Assembly *assembly;
    unsigned unit;
    bool *is_exported;
} Exports;

static char *exported_name(unsigned symbol, const void *data)
{
    const Exports *exports = data;
    const char *name = exports->assembly->symbols[symbol].name;
    const int quotes = name[0] == '"';
    return exports->is_exported[symbol]
               ? g_strdup_printf("%.*scachetrial.%u.%s", quotes, name, exports->unit, name + quotes)
               : NULL;
}

static void find_exports(const Exports *exports, const unsigned *owners)
{
    const Assembly *assembly = exports->assembly;
    for (unsigned i = 0; i < assembly->line_count; i++) {
        const AsmLine *line = &assembly->lines[i];
        for (AsmWord word = {0}; is_use(assembly, line) && assembly_next_symbol(assembly, line, &word);) {
            const unsigned s = assembly_find_word(assembly, word);
            if (s != ASM_NONE && !assembly->symbols[s].is_global && owners[assembly->symbols[s].line] != owners[i])
                exports->is_exported[s] = true;
        }
    }
}

/* Gives a global name, unique to the unit, to each local symbol that is used across the edge of a chunk. */
static Assembly *export_symbols(const Patcher *patcher, const Layout *plain, unsigned unit)
{
    const Assembly *assembly = patcher->code->units[unit].assembly;
    g_autofree unsigned *owners = chunks_of_lines(patcher, plain, unit, assembly);
    g_autofree bool *is_exported = g_new0(bool, assembly->symbol_count + 1);
    const Exports exports = {assembly, unit, is_exported};
    find_exports(&exports, owners);

    g_autoptr(GString) text = g_string_new(NULL);
    bool is_inline = false;
    for (unsigned i = 0; i < assembly->line_count; i++) {
        const AsmLine *line = &assembly->lines[i];
        asm_write_inline_mark(&is_inline, line->is_inline, text);
        /* A common symbol that became global would move, so it gets an alias. */
        if (line->kind == ASM_DECLARATION && NAME_IN(line->name, ".local", ".comm", ".lcomm", ".largecomm"))
            asm_line_write(line, text);
        else
            asm_line_write_renamed(assembly, line, exported_name, &exports, text);
    }
    asm_write_inline_mark(&is_inline, false, text);
    for (unsigned s = 0; s < assembly->symbol_count; s++) {
        g_autofree char *name = exported_name(s, &exports);
        if (name)
            g_string_append_printf(text, "\t.globl %s\n\t.hidden %s\n", name, name);
        if (name && g_str_has_suffix(assembly->lines[assembly->symbols[s].line].name, "comm"))
            g_string_append_printf(text, "\t.set %s, %s\n", name, assembly->symbols[s].name);
    }
    return assembly_read(text->str, assembly->isa);
}

/* The lines that declare each symbol, by its name. */
static GHashTable *index_declarations(const Assembly *assembly)
{
    GHashTable *declarations =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (unsigned i = 0; i < assembly->line_count; i++) {
        AsmLine *line = &assembly->lines[i];
        char *name = line->kind == ASM_DECLARATION ? assembly_first_symbol(assembly, line) : NULL;
        if (!name)
            continue;
        GPtrArray *lines = g_hash_table_lookup(declarations, name);
        lines = lines ? g_ptr_array_ref(lines) : g_ptr_array_new();
        g_ptr_array_add(lines, line);
        g_hash_table_insert(declarations, name, lines);
    }
    return declarations;
}

static void declare(const GPtrArray *lines, bool is_defined_here, GString *text)
{
    for (unsigned i = 0; lines && i < lines->len; i++) {
        const AsmLine *line = lines->pdata[i];
        if (is_defined_here ? NAME_IN(line->name, ".globl", ".global", ".weak", ".hidden", ".protected", ".internal",
                                      ".type", ".set", ".equ", ".variant_pcs")
                            : NAME_IN(line->name, ".weak", ".weakref"))
            asm_line_write(line, text);
    }
}

static void declare_in_chunks(const Patcher *patcher, const Layout *plain, unsigned unit)
{
    const Assembly *assembly = patcher->assemblies->pdata[unit];
    g_autofree unsigned *owners = chunks_of_lines(patcher, plain, unit, assembly);
    g_autoptr(GHashTable) declarations = index_declarations(assembly);
    Chunk *chunks = (Chunk *)patcher->chunks->data;
    for (unsigned s = 0; s < assembly->symbol_count; s++)
        if (owners[assembly->symbols[s].line] != ASM_NONE)
            declare(g_hash_table_lookup(declarations, assembly->symbols[s].name), true,
                    chunks[owners[assembly->symbols[s].line]].declarations);
    for (unsigned i = 0; i < assembly->line_count; i++) {
        for (AsmWord word = {0}; owners[i] != ASM_NONE && assembly_next_symbol(assembly, &assembly->lines[i], &word);) {
            g_autofree char *name = g_strndup(word.start, word.length);
            declare(g_hash_table_lookup(declarations, name), false, chunks[owners[i]].declarations);
        }
    }
}

static void write_chunk(const Patcher *patcher, const Layout *layout, unsigned number, GString *text)
{
    const Chunk *chunk = &g_array_index(patcher->chunks, Chunk, number);
    g_autofree char *group = g_strdup_printf("cachetrial.chunk.%u", number);
    const Destination destination = {patcher->assemblies->pdata[chunk->unit], number, group, true, false, true};
    for (unsigned i = chunk->first; i < chunk->end; i++)
        placement_write(&g_array_index(layout->placements, Placement, i), &destination, text);
}

static void find_chunks(Patcher *patcher, const Layout *plain)
{
    g_autofree unsigned *numbers = layout_chunks(plain, patcher->code);
    for (unsigned i = 0; i < plain->placements->len; i++) {
        const Placement *placement = &g_array_index(plain->placements, Placement, i);
        if (numbers[i] == patcher->chunks->len)
            g_array_append_vals(patcher->chunks, &(Chunk){placement->unit, i, i, g_string_new(NULL), false}, 1);
        Chunk *chunk = &g_array_index(patcher->chunks, Chunk, numbers[i]);
        chunk->end = i + 1;
        const AsmFunction *function = &patcher->code->units[placement->unit].assembly->functions[placement->function];
        for (unsigned b = 0; b < function->block_count; b++)
            chunk->is_stuck |= function->blocks[b].is_anchored;
    }
}

/* NULL if exporting its symbols changed how the unit reads. */
static char *base_text(const Patcher *patcher, const Layout *plain, unsigned unit)
{
    const Assembly *assembly = patcher->assemblies->pdata[unit], *original = patcher->code->units[unit].assembly;
    g_autoptr(AsmEdit) edit = asm_edit_new(assembly);
    asm_edit_drop_debug(edit);
    for (unsigned c = 0; c < patcher->chunks->len; c++) {
        const Chunk *chunk = &g_array_index(patcher->chunks, Chunk, c);
        if (chunk->unit != unit)
            continue;
        for (unsigned i = chunk->first; i < chunk->end; i++) {
            const unsigned f = g_array_index(plain->placements, Placement, i).function;
            if (assembly->functions[f].fixed ||
                assembly->functions[f].block_count != original->functions[f].block_count)
                return NULL;
            asm_edit_drop_function(edit, &assembly->functions[f]);
        }
        write_chunk(patcher, plain, c, asm_edit_end(edit));
    }
    return asm_keep_in_reach(asm_edit_write(edit), assembly->isa, NULL);
}

Patcher *patcher_new(const Code *code, const Layout *plain)
{
    Patcher *patcher = g_new(Patcher, 1);
    *patcher = (Patcher){code, g_array_new(false, false, sizeof(Chunk)),
                         g_ptr_array_new_with_free_func((GDestroyNotify)assembly_free), NULL};
    if (!code->builder->takes_patches)
        return patcher;
    find_chunks(patcher, plain);
    g_autoptr(GPtrArray) texts = code_no_texts(code);
    for (unsigned u = 0; u < code->unit_count; u++) {
        g_ptr_array_add(patcher->assemblies, export_symbols(patcher, plain, u));
        if (!(texts->pdata[u] = base_text(patcher, plain, u)))
            return patcher;
        declare_in_chunks(patcher, plain, u);
    }
    patcher->objects = code_assemble(code, texts, NULL, NULL);
    return patcher;
}

void patcher_free(Patcher *patcher)
{
    if (!patcher)
        return;
    for (unsigned c = 0; c < patcher->chunks->len; c++)
        g_string_free(g_array_index(patcher->chunks, Chunk, c).declarations, true);
    g_array_unref(patcher->chunks);
    g_ptr_array_unref(patcher->assemblies);
    g_clear_pointer(&patcher->objects, g_ptr_array_unref);
    g_free(patcher);
}

static bool is_touched(const Layout *layout, const Chunk *chunk)
{
    for (unsigned i = chunk->first; i < chunk->end; i++)
        if (g_array_index(layout->placements, Placement, i).steps)
            return true;
    return false;
}

/* Shares a unit's chunks between two texts, which can be assembled side by side. False if one of them is stuck. */
static bool add_patches(const Patcher *patcher, const Layout *layout, unsigned unit, GPtrArray *texts)
{
    g_autoptr(GString) first = g_string_new(NULL), second = g_string_new(NULL);
    for (unsigned c = 0; c < patcher->chunks->len; c++) {
        const Chunk *chunk = &g_array_index(patcher->chunks, Chunk, c);
        if (chunk->unit != unit || !is_touched(layout, chunk))
            continue;
        if (chunk->is_stuck)
            return false;
        GString *text = first->len < PATCH_TEXT_BYTES || first->len <= second->len ? first : second;
        g_string_append(text, chunk->declarations->str);
        write_chunk(patcher, layout, c, text);
    }
    for (GString *const *half = (GString *[]){first, second, NULL}; *half && (*half)->len > 0; half++) {
        char *text = g_strconcat((*half)->str, "\t.section .note.GNU-stack,\"\",%progbits\n", NULL);
        if (!(text = asm_keep_in_reach(text, patcher->code->isa, NULL)))
            return false;
        g_ptr_array_add(texts, text);
    }
    return true;
}

Executable *patcher_try(const Patcher *patcher, const Layout *layout)
{
    const Code *code = patcher->code;
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) units = g_array_new(false, false, sizeof(unsigned));
    for (unsigned u = 0; u < code->unit_count; u++) {
        if (!patcher->objects || !add_patches(patcher, layout, u, texts))
            return NULL;
        while (units->len < texts->len)
            g_array_append_val(units, u);
    }
    g_autoptr(GPtrArray) patches = code_assemble(code, texts, (const unsigned *)units->data, NULL);
    g_autoptr(Executable) executable =
        patches ? code_link(code, patches, patcher->objects, LINK_MARKED | LINK_SORTED, NULL) : NULL;
    return executable && layout_confirm(layout, code, false, executable, NULL) ? g_steal_pointer(&executable) : NULL;
}

Executable *patcher_build(const Patcher *patcher, const Layout *layout, GError **error)
{
    Executable *executable = patcher_try(patcher, layout);
    return executable ? executable : layout_build(layout, patcher->code, error);
}
