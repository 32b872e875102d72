#include "layout/counting.h"

#include "assembly/edit.h"
#include "assembly/isa.h"
#include "assembly/reach.h"
#include "base/resource.h"

#include <string.h>
#include <unistd.h>

#define COUNTERS "cachetrial_counters"

enum { WORD = sizeof(guint64), MOST_COLUMNS = 1024, FIRST_COUNT = 2 * WORD };

size_t count_offset(const Counting *counting, unsigned routine, unsigned block)
{
    return FIRST_COUNT + (counting->profile->firsts[routine] + block) * sizeof(BlockCount);
}

size_t row_offset(const Counting *counting, unsigned routine)
{
    return FIRST_COUNT + counting->block_count * sizeof(BlockCount) + (size_t)routine * counting->callers->len * WORD;
}

/* In each, @ stands for an address or a column. No probe changes a register, live flags, or the 128 bytes under the
 * stack pointer that a leaf may be using. */
typedef struct {
    const char *count, *count_keeping_flags, *leave_column, *count_column;
    const char *runtime;
} Probes;

#define X86_SAVING(body) "\tleaq -128(%rsp), %rsp\n\tpushq %rax\n" body "\tpopq %rax\n\tleaq 128(%rsp), %rsp\n"
#define AARCH64_SAVING(body) "\tstp x16, x17, [sp, -16]!\n" body "\tldp x16, x17, [sp], 16\n"
#define AARCH64_ADDRESS "\tadrp x16, " COUNTERS "+@\n\tadd x16, x16, :lo12:" COUNTERS "+@\n"
#define AARCH64_COUNT "\tldr x17, [x16]\n\tadd x17, x17, 1\n\tstr x17, [x16]\n"

static const Probes PROBES[] = {
    [ISA_X86_64] =
        {
            "\tincq " COUNTERS "+@(%rip)\n",
            X86_SAVING("\tmovq " COUNTERS "+@(%rip), %rax\n\tleaq 1(%rax), %rax\n\tmovq %rax, " COUNTERS "+@(%rip)\n"),
            "\tmovq $@, " COUNTERS "(%rip)\n",
            X86_SAVING("\tleaq " COUNTERS "+@(%rip), %rax\n\taddq " COUNTERS "(%rip), %rax\n\tincq (%rax)\n"
                       "\tmovq $0, " COUNTERS "(%rip)\n"),
            "harness/runtime/counters_x86_64.s",
        },
    [ISA_AARCH64] =
        {
            AARCH64_SAVING(AARCH64_ADDRESS AARCH64_COUNT),
            AARCH64_SAVING(AARCH64_ADDRESS AARCH64_COUNT),
            AARCH64_SAVING("\tadrp x16, " COUNTERS "\n\tmov x17, @\n\tstr x17, [x16]\n"),
            AARCH64_SAVING("\tadrp x16, " COUNTERS "\n\tldr x17, [x16]\n\tstr xzr, [x16]\n" AARCH64_ADDRESS
                           "\tadd x16, x16, x17\n" AARCH64_COUNT),
            "harness/runtime/counters_aarch64.s",
        },
};

static void write_probe(const char *probe, size_t number, GString *text)
{
    for (const char *at; (at = strchr(probe, '@')); probe = at + 1)
        g_string_append_printf(text, "%.*s%zu", (int)(at - probe), probe, number);
    g_string_append(text, probe);
}

static bool has_jump_table(const AsmFunction *function)
{
    for (unsigned b = 1; b < function->block_count; b++)
        if (function->blocks[b].is_address_taken && !function->blocks[b].is_landing_pad)
            return true;
    return false;
}

static bool calls_by_pointer(const AsmFunction *function, const AsmLine *line)
{
    return !line->is_inline && !line->is_glued && !strchr(line->operands, '@') &&
           (line->flow == FLOW_INDIRECT_CALL || (line->flow == FLOW_INDIRECT_JUMP && !has_jump_table(function)));
}

void counting_number(Counting *counting)
{
    const Code *code = counting->code;
    g_array_set_size(counting->callers, 1);
    for (unsigned r = 0; r < code->routine_count; r++) {
        const Routine *routine = &code->routines[r];
        counting->profile->firsts[r] = counting->block_count;
        counting->block_count += routine->function->block_count;
        bool needs_column = false;
        for (unsigned position = 0; !needs_column && position < routine->function->lines->len; position++)
            needs_column = calls_by_pointer(routine->function, routine_line(code, routine, position));
        if (needs_column && counting->callers->len < MOST_COLUMNS)
            counting->columns[r] = g_array_append_val(counting->callers, r)->len - 1;
    }
}

static void write_count(const Counting *counting, const Routine *routine, unsigned position, size_t offset,
                        GString *text)
{
    const Probes *probes = &PROBES[counting->code->isa];
    const bool flags_live = isa_flags_live(routine_assembly(counting->code, routine), routine->function, position);
    write_probe(flags_live ? probes->count_keeping_flags : probes->count, offset, text);
}

static void instrument(const Counting *counting, unsigned r, AsmEdit *edit)
{
    const Routine *routine = &counting->code->routines[r];
    const AsmFunction *function = routine->function;
    const Probes *probes = &PROBES[counting->code->isa];
    for (unsigned position = 0; position < function->lines->len; position++) {
        const unsigned index = asm_function_line(function, position);
        const AsmLine *line = routine_line(counting->code, routine, position);
        const AsmBlock *block = &function->blocks[line->block];
        const size_t offset = count_offset(counting, r, line->block);
        if (index == block->start) {
            GString *text = (isa_is_landing_mark(line) ? asm_edit_after : asm_edit_before)(edit, index);
            write_count(counting, routine, position, offset, text);
            if (line->block == 0 && !function->is_fragment && counting->callers->len > 1)
                write_probe(probes->count_column, row_offset(counting, r), text);
        }
        if (calls_by_pointer(function, line))
            write_probe(probes->leave_column, (size_t)counting->columns[r] * WORD, asm_edit_before(edit, index));
        if (index == block->last && block->next != ASM_NONE)
            write_count(counting, routine, position + 1, offset + offsetof(BlockCount, fell),
                        asm_edit_after(edit, index));
    }
}

static void write_runtime(Isa isa, const char *path, size_t bytes, GString *text)
{
    g_autofree char *escaped = g_strescape(path, NULL);
    g_string_append_printf(text,
                           "%s\t.data\n\t.balign 8\n" COUNTERS "_bytes:\n\t.8byte %zu\n" COUNTERS
                           "_path:\n\t.asciz \"%s\"\n\t.bss\n\t.balign %d\n" COUNTERS ":\n\t.skip %zu\n",
                           resource_text(PROBES[isa].runtime), bytes, escaped, getpagesize(), bytes);
}

Executable *counting_build(const Counting *counting, const char *path, size_t bytes, GError **error)
{
    const Code *code = counting->code;
    g_autoptr(GPtrArray) texts = code_no_texts(code);
    for (unsigned u = 0; u < code->unit_count; u++) {
        g_autoptr(AsmEdit) edit = asm_edit_new(code->units[u].assembly);
        asm_edit_drop_debug(edit);
        for (unsigned r = 0; r < code->routine_count; r++)
            if (code->routines[r].unit == u && !code->routines[r].function->fixed)
                instrument(counting, r, edit);
        g_string_append(asm_edit_end(edit), code->isa == ISA_X86_64 ? "\t.att_syntax\n" : "");
        g_string_append(asm_edit_end(edit), "\t.globl " COUNTERS "\n\t.hidden " COUNTERS "\n");
        if (u == 0)
            write_runtime(code->isa, path, bytes, asm_edit_end(edit));
        if (!(texts->pdata[u] = asm_keep_in_reach(asm_edit_write(edit), code->isa, error)))
            return NULL;
    }
    return code_build(code, texts, 0, error);
}
