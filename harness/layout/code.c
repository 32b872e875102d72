#include "assembly/edit.h"
#include "layout/binary.h"
#include "layout/profile.h"
#include "toolchain/digest.h"

#include <string.h>

static bool link_original(Code *code, const char *const *texts, GError **error)
{
    g_autoptr(GPtrArray) copies = code_no_texts(code);
    for (unsigned u = 0; u < code->unit_count; u++)
        copies->pdata[u] = g_strdup(texts[u]);
    g_autoptr(GPtrArray) objects = code_assemble(code, copies, NULL, error);
    if (!objects)
        return false;
    for (unsigned u = 0; u < code->unit_count; u++)
        code->units[u].object = g_steal_pointer(&objects->pdata[u]);
    code->original = code_link(code, NULL, objects, 0, error);
    g_autoptr(Binary) binary = code->original ? binary_open(code->original->path, error) : NULL;
    if (binary)
        code->isa = binary_isa(binary);
    return binary != NULL;
}

/* Labels change no code, so a build with one round every function and block shows the original's addresses. */
static char *survey_text(const Assembly *assembly, unsigned unit)
{
    g_autoptr(AsmEdit) edit = asm_edit_new(assembly);
    for (unsigned f = 0; f < assembly->function_count; f++) {
        const AsmFunction *function = &assembly->functions[f];
        g_string_append_printf(asm_edit_before(edit, function->head), MARK_PREFIX "%u.%u:\n", unit, f);
        for (unsigned b = 0; !function->fixed && b < function->block_count; b++) {
            const AsmBlock *block = &function->blocks[b];
            if (block->instructions == 0)
                continue;
            g_string_append_printf(asm_edit_before(edit, block->start), MARK_PREFIX "%u.%u.%u:\n", unit, f, b);
            g_string_append_printf(asm_edit_after(edit, block->last), MARK_PREFIX "%u.%u.%u.end:\n", unit, f, b);
        }
        g_string_append_printf(asm_edit_after(edit, asm_function_line(function, function->lines->len - 1)),
                               MARK_PREFIX "%u.%u.end:\n", unit, f);
    }
    return asm_edit_write(edit);
}

static void add_routines(const Code *code, unsigned unit, const Binary *binary, GArray *routines)
{
    const Assembly *assembly = code->units[unit].assembly;
    for (unsigned f = 0; f < assembly->function_count; f++) {
        const AsmFunction *function = &assembly->functions[f];
        Routine routine = {unit, f, function, binary_mark(binary, "%u.%u", unit, f), 0, NULL, false};
        if (routine.address == 0)
            continue;
        routine.bytes = binary_mark(binary, "%u.%u.end", unit, f) - routine.address;
        routine.block_bytes = function->fixed ? NULL : g_new(unsigned, function->block_count);
        for (unsigned b = 0; routine.block_bytes && b < function->block_count; b++)
            routine.block_bytes[b] = (unsigned)(binary_mark(binary, "%u.%u.%u.end", unit, f, b) -
                                                binary_mark(binary, "%u.%u.%u", unit, f, b));
        g_array_append_val(routines, routine);
    }
}

static int by_address(const void *left, const void *right)
{
    const guint64 first = ((const Routine *)left)->address, second = ((const Routine *)right)->address;
    return (first > second) - (first < second);
}

static bool survey(Code *code, GError **error)
{
    g_autoptr(GPtrArray) texts = code_no_texts(code);
    for (unsigned u = 0; u < code->unit_count; u++)
        texts->pdata[u] = survey_text(code->units[u].assembly, u);
    g_autoptr(Executable) marked = code_build(code, texts, LINK_MARKED, error);
    g_autoptr(Binary) binary = marked ? binary_open(marked->path, error) : NULL;
    if (!binary)
        return false;
    GArray *routines = g_array_new(false, false, sizeof(Routine));
    for (unsigned u = 0; u < code->unit_count; u++) {
        const size_t count = code->units[u].assembly->function_count;
        code->units[u].routines = memset(g_new(unsigned, count + 1), 0xff, count * sizeof(unsigned));
        add_routines(code, u, binary, routines);
    }
    g_array_sort(routines, by_address);
    code->routine_count = routines->len;
    code->routines = (Routine *)g_array_free(routines, false);
    for (unsigned r = 0; r < code->routine_count; r++)
        code->units[code->routines[r].unit].routines[code->routines[r].index] = r;
    return code->routine_count > 0 ||
           fail_input(error, "the executable shows none of the sources' functions; give the C, C++ or Fortran files "
                             "that it is made of, and no flag that discards local symbols");
}

static char *take_digest(const Code *code)
{
    g_autoptr(GChecksum) digest = digest_new();
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned u = 0; u < code->unit_count; u++) {
        const Assembly *assembly = code->units[u].assembly;
        g_string_truncate(text, 0);
        for (unsigned i = 0; i < assembly->line_count; i++) {
            const AsmLine *line = &assembly->lines[i];
            if (assembly->sections[line->section].kind != SECTION_DEBUG && line->kind != ASM_LOC &&
                !g_str_equal(line->name, ".file") && !g_str_equal(line->name, ".ident"))
                asm_line_write(line, text);
        }
        digest_text(digest, text->str);
    }
    return digest_finish(digest);
}

Code *code_new(Builder *builder, const char *const *texts, GError **error)
{
    g_autoptr(Code) code = g_new0(Code, 1);
    code->builder = builder;
    while (texts[code->unit_count])
        code->unit_count++;
    code->units = g_new0(CodeUnit, code->unit_count + 1);
    if (!link_original(code, texts, error))
        return NULL;
    for (unsigned u = 0; u < code->unit_count; u++)
        code->units[u].assembly = assembly_read(texts[u], code->isa);
    code->digest = take_digest(code);
    return survey(code, error) ? g_steal_pointer(&code) : NULL;
}

void code_free(Code *code)
{
    if (!code)
        return;
    profile_free(code->profile);
    for (unsigned r = 0; r < code->routine_count; r++)
        g_free(code->routines[r].block_bytes);
    for (unsigned u = 0; u < code->unit_count; u++) {
        assembly_free(code->units[u].assembly);
        scratch_file_free(code->units[u].object);
        g_free(code->units[u].routines);
    }
    code->builder->free(code->builder);
    executable_free(code->original);
    g_free(code->routines);
    g_free(code->units);
    g_free(code->digest);
    g_free(code);
}

const Executable *code_original(const Code *code)
{
    return code->original;
}

const char *code_digest(const Code *code)
{
    return code->digest;
}

const Assembly *routine_assembly(const Code *code, const Routine *routine)
{
    return code->units[routine->unit].assembly;
}

const AsmLine *routine_line(const Code *code, const Routine *routine, unsigned position)
{
    return &routine_assembly(code, routine)->lines[asm_function_line(routine->function, position)];
}

bool block_is_site(const AsmBlock *block, const Assembly *assembly)
{
    return block->exit != ASM_NONE && assembly->lines[block->exit].flow != FLOW_BRANCH;
}

CodeSize code_size(const Code *code)
{
    CodeSize size = {0};
    for (unsigned r = 0; r < code->routine_count; r++) {
        const Routine *routine = &code->routines[r];
        size.functions += !routine->function->is_fragment;
        size.function_bytes += routine->bytes;
        for (unsigned b = 0; !routine->function->fixed && b < routine->function->block_count; b++)
            size.sites += block_is_site(&routine->function->blocks[b], routine_assembly(code, routine));
    }
    return size;
}
