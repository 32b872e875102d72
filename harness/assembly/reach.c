#include "assembly/reach.h"

#include "assembly/edit.h"
#include "assembly/isa.h"
#include "assembly/reader.h"

#include <string.h>

enum { INSTRUCTION_BYTES = 4, TEST_REACH = 1 << 15, BRANCH_REACH = 1 << 20 };

/* The most that a line can take. */
static gint64 line_bytes(const Assembly *assembly, const AsmLine *line)
{
    if (line->kind == ASM_INSTRUCTION)
        return line->flow == FLOW_BRANCH ? 2 * INSTRUCTION_BYTES : INSTRUCTION_BYTES;
    if (line->kind == ASM_ALIGN)
        return (gint64)1 << alignment_of(assembly, line);
    if (line->kind != ASM_DATA)
        return 0;
    return NAME_IN(line->name, ".skip", ".space", ".zero") ? g_ascii_strtoll(line->operands, NULL, 0)
                                                           : 8 * (gint64)strlen(line->operands);
}

/* Of each line in its function. The difference of two is never less than their distance. */
static gint64 *bound_offsets(const Assembly *assembly)
{
    gint64 *offsets = g_new0(gint64, assembly->line_count);
    for (unsigned f = 0; f < assembly->function_count; f++) {
        const AsmFunction *function = &assembly->functions[f];
        gint64 offset = 0;
        for (unsigned position = 0; position < function->lines->len; position++) {
            const unsigned index = asm_function_line(function, position);
            offsets[index] = offset;
            offset += line_bytes(assembly, &assembly->lines[index]);
        }
    }
    return offsets;
}

static void lengthen_branch(const Assembly *assembly, const gint64 *offsets, unsigned index, AsmEdit *edit)
{
    const AsmLine *branch = &assembly->lines[index];
    const AsmSymbol *target = &assembly->symbols[branch->target];
    const gint64 reach = branch->name[0] == 't' ? TEST_REACH : BRANCH_REACH;
    if (target->function == branch->function && ABS(offsets[target->line] - offsets[index]) < reach)
        return;
    GString *text = asm_edit_replace(edit, index);
    g_autofree char *past = g_strdup_printf(".Lpast%u", index);
    isa_write_branch(ISA_AARCH64, branch, true, past, text);
    isa_write_jump(ISA_AARCH64, isa_destination(branch), text);
    g_string_append_printf(text, "%s:\n", past);
}

/* An entry of a narrow table: gcc's are signed, "(A - B) / 4", and clang's are not, "(A-B)>>2". */
typedef struct {
    unsigned target, base; /* symbols */
    bool is_signed;
    unsigned bits;
} Entry;

static bool read_entry(const Assembly *assembly, const AsmLine *line, Entry *entry)
{
    if (line->kind != ASM_DATA || line->operands[0] != '(' || !NAME_IN(line->name, ".byte", ".2byte", ".hword"))
        return false;
    AsmWord word = {0};
    unsigned symbols[2];
    for (unsigned i = 0; i < 2; i++) {
        symbols[i] = assembly_next_symbol(assembly, line, &word) ? assembly_find_word(assembly, word) : ASM_NONE;
        if (symbols[i] == ASM_NONE || assembly->symbols[symbols[i]].function == ASM_NONE)
            return false;
    }
    *entry = (Entry){symbols[0], symbols[1], !strstr(line->operands, ">>"), g_str_equal(line->name, ".byte") ? 8 : 16};
    return assembly->sections[line->section].kind != SECTION_DEBUG;
}

static bool entry_fits(const Assembly *assembly, const gint64 *offsets, Entry entry)
{
    const gint64 steps = (offsets[assembly->symbols[entry.target].line] - offsets[assembly->symbols[entry.base].line]) /
                         INSTRUCTION_BYTES;
    return entry.is_signed ? ABS(steps) < 1 << (entry.bits - 1) : steps >= 0 && steps < 1 << entry.bits;
}

/* The nearest instruction in a direction, within the block, that matches; its groups are in `match`. */
static unsigned find_near(const Assembly *assembly, unsigned from, int direction, const char *pattern, GStrv *groups)
{
    for (unsigned i = from + (unsigned)direction; i < assembly->line_count; i += (unsigned)direction) {
        const AsmLine *line = &assembly->lines[i];
        if (line->kind != ASM_INSTRUCTION)
            continue;
        if (line->block != assembly->lines[from].block || line->function != assembly->lines[from].function)
            break;
        g_autofree char *text = g_strjoin(" ", line->name, line->operands, NULL);
        *groups = g_regex_split_simple(pattern, text, G_REGEX_RAW, 0);
        if (g_strv_length(*groups) > 1)
            return i;
        g_clear_pointer(groups, g_strfreev);
    }
    return ASM_NONE;
}

/* gcc loads the entry before the adr and extends it in the add; clang loads it after, and extends it in the load. */
static bool widen_dispatch(const Assembly *assembly, unsigned adr, bool is_signed, AsmEdit *edit)
{
    g_auto(GStrv) load = NULL, add = NULL;
    const unsigned load_line =
        find_near(assembly, adr, is_signed ? -1 : 1, "^ldr[bh] w(\\d+), \\[(\\w+), ?(\\w+)", &load);
    const unsigned add_line = find_near(assembly, adr, 1, "^add (\\w+, \\w+, \\w+), (?:sxt[bh]|lsl) #?2$", &add);
    if (load_line == ASM_NONE || add_line == ASM_NONE)
        return false;
    g_string_append_printf(asm_edit_replace(edit, load_line), "\t%s%s, [%s, %s, %s #2]\n",
                           is_signed ? "ldr\tw" : "ldrsw\tx", load[1], load[2], load[3],
                           load[3][0] == 'w' ? "uxtw" : "lsl");
    if (is_signed)
        g_string_append_printf(asm_edit_replace(edit, add_line), "\tadd\t%s, sxtw #2\n", add[1]);
    return true;
}

/* Tables that count from one label may share their code, so they are widened together. */
static bool widen_tables(const Assembly *assembly, const gint64 *offsets, AsmEdit *edit, GError **error)
{
    g_autofree Entry *too_far = g_new0(Entry, assembly->symbol_count); /* by base */
    Entry entry;
    for (unsigned i = 0; i < assembly->line_count; i++)
        if (read_entry(assembly, &assembly->lines[i], &entry) && !entry_fits(assembly, offsets, entry))
            too_far[entry.base] = entry;
    for (unsigned i = 0; i < assembly->line_count; i++) {
        const AsmLine *line = &assembly->lines[i];
        if (read_entry(assembly, line, &entry) && too_far[entry.base].bits > 0)
            g_string_append_printf(asm_edit_replace(edit, i), "\t.4byte\t(%s-%s)/4\n",
                                   assembly->symbols[entry.target].name, assembly->symbols[entry.base].name);
        const unsigned base =
            g_str_equal(line->name, "adr") ? assembly_find(assembly, isa_destination(line)) : ASM_NONE;
        if (base != ASM_NONE && too_far[base].bits > 0 && !widen_dispatch(assembly, i, too_far[base].is_signed, edit))
            return fail_step(error, "the jump table at %s is used in an unknown way; compile with -fno-jump-tables",
                             assembly->symbols[base].name);
    }
    return true;
}

char *asm_keep_in_reach(char *text, Isa isa, GError **error)
{
    if (isa != ISA_AARCH64)
        return text;
    g_autoptr(Assembly) assembly = assembly_read(text, isa);
    g_free(text);
    g_autofree gint64 *offsets = bound_offsets(assembly);
    g_autoptr(AsmEdit) edit = asm_edit_new(assembly);
    for (unsigned i = 0; i < assembly->line_count; i++) {
        const AsmLine *line = &assembly->lines[i];
        if (line->flow == FLOW_BRANCH && line->target != ASM_NONE && !line->is_inline)
            lengthen_branch(assembly, offsets, i, edit);
    }
    return widen_tables(assembly, offsets, edit, error) ? asm_edit_write(edit) : NULL;
}
