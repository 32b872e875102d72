/* A changed copy of an assembly file. Every text that is put in is of whole lines.
 *
 *     g_autoptr(AsmEdit) edit = asm_edit_new(assembly);
 *     g_string_append(asm_edit_before(edit, line), "\tcall probe\n");
 *     g_autofree char *text = asm_edit_write(edit);
 *
 * On AArch64, an edit that lengthens functions needs reach.h afterwards. */
#pragma once

#include "assembly/assembly.h"

typedef struct AsmEdit AsmEdit;

/* The assembly must outlive the edit. */
AsmEdit *asm_edit_new(const Assembly *assembly);
void asm_edit_free(AsmEdit *edit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AsmEdit, asm_edit_free)

/* What goes before a line, after it, and after the whole file, for the caller to append to. */
GString *asm_edit_before(AsmEdit *edit, unsigned line);
GString *asm_edit_after(AsmEdit *edit, unsigned line);
GString *asm_edit_end(AsmEdit *edit);

/* Leaves a line out, and returns what goes before it. */
GString *asm_edit_replace(AsmEdit *edit, unsigned line);

/* Leaves out the compiler's description of types and variables, which counts on the code's order. The assembler still
 * makes a table of source lines. */
void asm_edit_drop_debug(AsmEdit *edit);

/* Leaves out a function's code and exception table, and the debug information. Its symbols stay declared. */
void asm_edit_drop_function(AsmEdit *edit, const AsmFunction *function);

char *asm_edit_write(const AsmEdit *edit);

void asm_line_write(const AsmLine *line, GString *text);

/* A .loc line without the views and flags that only hold in the compiler's order. */
void asm_loc_write(const AsmLine *line, GString *text);

/* The new name of a symbol, which the caller frees; or NULL to keep it. */
typedef char *AsmRename(unsigned symbol, const void *data);
void asm_line_write_renamed(const Assembly *assembly, const AsmLine *line, AsmRename *rename, const void *data,
                            GString *text);

/* Marks where the user's own assembly starts or stops, if it does, so that the text can be read again. */
void asm_write_inline_mark(bool *is_inline, bool will_be_inline, GString *text);
