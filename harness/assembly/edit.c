#include "assembly/edit.h"

#include <string.h>

typedef struct {
    GString *before, *after;
    bool is_dropped;
} Change;

struct AsmEdit {
    const Assembly *assembly;
    Change *changes; /* for each line, and one for the end */
    bool drops_debug;
};

AsmEdit *asm_edit_new(const Assembly *assembly)
{
    AsmEdit *edit = g_new(AsmEdit, 1);
    *edit = (AsmEdit){assembly, g_new0(Change, (size_t)assembly->line_count + 1), false};
    return edit;
}

void asm_edit_free(AsmEdit *edit)
{
    if (!edit)
        return;
    for (unsigned i = 0; i <= edit->assembly->line_count; i++) {
        if (edit->changes[i].before)
            g_string_free(edit->changes[i].before, true);
        if (edit->changes[i].after)
            g_string_free(edit->changes[i].after, true);
    }
    g_free(edit->changes);
    g_free(edit);
}

static GString *string_at(GString **place)
{
    if (!*place)
        *place = g_string_new(NULL);
    return *place;
}

GString *asm_edit_before(AsmEdit *edit, unsigned line)
{
    return string_at(&edit->changes[line].before);
}

GString *asm_edit_after(AsmEdit *edit, unsigned line)
{
    return string_at(&edit->changes[line].after);
}

GString *asm_edit_end(AsmEdit *edit)
{
    return asm_edit_before(edit, edit->assembly->line_count);
}

GString *asm_edit_replace(AsmEdit *edit, unsigned line)
{
    edit->changes[line].is_dropped = true;
    return asm_edit_before(edit, line);
}

void asm_edit_drop_debug(AsmEdit *edit)
{
    edit->drops_debug = true;
}

void asm_edit_drop_function(AsmEdit *edit, const AsmFunction *function)
{
    for (unsigned position = 0; position < function->lines->len; position++)
        edit->changes[asm_function_line(function, position)].is_dropped = true;
    const AsmExceptions *table = &function->exceptions;
    for (unsigned i = table->first; table->call_sites && i < table->end; i++)
        edit->changes[i].is_dropped = true;
    asm_edit_drop_debug(edit);
}

static void write_name(const AsmLine *line, GString *text)
{
    g_string_append_c(text, '\t');
    if (*line->prefix)
        g_string_append_c(g_string_append(text, line->prefix), ' ');
    g_string_append(text, line->name);
    if (*line->operands)
        g_string_append_c(text, '\t');
}

void asm_line_write(const AsmLine *line, GString *text)
{
    if (line->kind == ASM_LABEL) {
        g_string_append_c(g_string_append(text, line->name), ':');
    } else {
        write_name(line, text);
        g_string_append(text, line->operands);
    }
    g_string_append_c(text, '\n');
}

void asm_loc_write(const AsmLine *line, GString *text)
{
    g_string_append(text, "\t.loc\t");
    g_string_append_len(text, line->operands, (gssize)strspn(line->operands, "0123456789 \t"));
    g_string_append_c(text, '\n');
}

void asm_line_write_renamed(const Assembly *assembly, const AsmLine *line, AsmRename *rename, const void *data,
                            GString *text)
{
    if (line->kind == ASM_LABEL) {
        const unsigned symbol = assembly_find(assembly, line->name);
        g_autofree char *name = symbol != ASM_NONE ? rename(symbol, data) : NULL;
        g_string_append(g_string_append(text, name ? name : line->name), ":\n");
        return;
    }
    write_name(line, text);
    const char *written = line->operands;
    for (AsmWord word = {0}; assembly_next_symbol(assembly, line, &word);) {
        const unsigned symbol = assembly_find_word(assembly, word);
        g_autofree char *name = symbol != ASM_NONE ? rename(symbol, data) : NULL;
        if (name) {
            g_string_append(g_string_append_len(text, written, word.start - written), name);
            written = word.start + word.length;
        }
    }
    g_string_append_c(g_string_append(text, written), '\n');
}

void asm_write_inline_mark(bool *is_inline, bool will_be_inline, GString *text)
{
    if (*is_inline != will_be_inline)
        g_string_append(text, will_be_inline ? "\t#APP\n" : "\t#NO_APP\n");
    *is_inline = will_be_inline;
}

static void write_insertion(const GString *insertion, bool *is_inline, GString *text)
{
    if (!insertion)
        return;
    asm_write_inline_mark(is_inline, false, text);
    g_string_append_len(text, insertion->str, (gssize)insertion->len);
}

static bool is_debug(const Assembly *assembly, const AsmLine *line)
{
    return assembly->sections[line->section].kind == SECTION_DEBUG && !line->is_inline &&
           line->kind != ASM_DECLARATION && line->kind != ASM_OTHER;
}

char *asm_edit_write(const AsmEdit *edit)
{
    const Assembly *assembly = edit->assembly;
    GString *text = g_string_sized_new((size_t)assembly->line_count * 24);
    bool is_inline = false;
    for (unsigned i = 0; i < assembly->line_count; i++) {
        const AsmLine *line = &assembly->lines[i];
        const Change *change = &edit->changes[i];
        write_insertion(change->before, &is_inline, text);
        if (!change->is_dropped && !(edit->drops_debug && is_debug(assembly, line))) {
            asm_write_inline_mark(&is_inline, line->is_inline, text);
            (edit->drops_debug && line->kind == ASM_LOC ? asm_loc_write : asm_line_write)(line, text);
        }
        write_insertion(change->after, &is_inline, text);
    }
    write_insertion(edit->changes[assembly->line_count].before, &is_inline, text);
    return g_string_free(text, false);
}
