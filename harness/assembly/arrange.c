#include "assembly/arrange.h"

#include "assembly/edit.h"
#include "assembly/exceptions.h"
#include "assembly/isa.h"
#include "assembly/unwind.h"

#include <string.h>

enum { MOST_ALIGNMENT = 16, MOST_PADDING_BYTES = 1 << 24 };

GArray *asm_steps_as_compiled(const AsmFunction *function)
{
    GArray *steps = g_array_sized_new(false, false, sizeof(AsmStep), function->block_count);
    for (unsigned b = 0; b < function->block_count; b++)
        g_array_append_vals(steps, &(AsmStep){.block = b}, 1);
    return steps;
}

static const char *step_fault(const Assembly *assembly, const AsmFunction *function, const AsmStep *step, bool is_hot)
{
    if (step->block >= function->block_count)
        return "it has no such block";
    const AsmBlock *block = &function->blocks[step->block];
    if (step->alignment > MOST_ALIGNMENT || step->padding_bytes > MOST_PADDING_BYTES ||
        step->padding_bytes % isa_granule(assembly->isa) != 0)
        return "an alignment or a padding is out of range";
    if (step->is_copy && block->has_inline)
        return "inline assembly cannot be copied";
    return !is_hot && (step->is_copy || block->is_anchored) ? "a block that must be hot is cold" : NULL;
}

const char *asm_steps_fault(const Assembly *assembly, const AsmFunction *function, const AsmStep *steps, unsigned count,
                            unsigned hot_count)
{
    if (function->fixed)
        return function->fixed;
    if (hot_count == 0 || hot_count > count || steps[0].block != 0 || steps[0].is_copy)
        return "its entry is not first";
    g_autofree unsigned *uses = g_new0(unsigned, function->block_count);
    bool has_pads[2] = {false, false};
    for (unsigned i = 0; i < count; i++) {
        const char *fault = step_fault(assembly, function, &steps[i], i < hot_count);
        if (fault)
            return fault;
        uses[steps[i].block] += !steps[i].is_copy;
        has_pads[i < hot_count] |= !steps[i].is_copy && function->blocks[steps[i].block].is_landing_pad;
    }
    for (unsigned b = 0; b < function->block_count; b++)
        if (uses[b] != 1)
            return "a block is missing or repeated";
    return has_pads[0] && has_pads[1] ? "its landing pads are both hot and cold" : NULL;
}

bool asm_step_is_marked(const AsmArrangement *arrangement, unsigned step)
{
    return arrangement->mark && (arrangement->marks_all || step == 0 || step == arrangement->hot_count ||
                                 arrangement->steps[step - 1].padding_bytes > 0);
}

/* Writes one part: the hot steps or the cold. */
typedef struct {
    const Assembly *assembly;
    const AsmFunction *function;
    const AsmArrangement *arrangement;
    GString *text;
    char *const *labels; /* of each block that a new jump may need one for */

    const char *name; /* the label of the part's start */
    unsigned end;     /* of its steps */
    const UnwindState *unwind;
    unsigned loc, call_site;
    GArray *call_sites;
    bool is_inline;
} Writer;

static void enter_call_site(Writer *writer, unsigned call_site)
{
    if (call_site == writer->call_site)
        return;
    g_string_append_printf(writer->text, "%s.%u:\n", writer->name, writer->call_sites->len);
    g_array_append_val(writer->call_sites, call_site);
    writer->call_site = call_site;
}

static void enter_unwind(Writer *writer, const AsmLine *line)
{
    if (!line->unwind)
        return;
    unwind_write_change(writer->assembly->isa, writer->unwind, line->unwind, writer->text);
    writer->unwind = line->unwind;
}

/* Says all that held where the compiler put this instruction. */
static void introduce(Writer *writer, const AsmLine *line)
{
    if (!line->is_inline)
        asm_write_inline_mark(&writer->is_inline, false, writer->text);
    enter_unwind(writer, line);
    enter_call_site(writer, line->call_site);
    if (line->loc != writer->loc && line->loc != ASM_NONE && !writer->arrangement->omits_source_lines)
        asm_loc_write(&writer->assembly->lines[line->loc], writer->text);
    writer->loc = line->loc;
    asm_write_inline_mark(&writer->is_inline, line->is_inline, writer->text);
}

/* The block that control reaches by running on from this step. */
static unsigned follower(const Writer *writer, unsigned index)
{
    const AsmStep *step = &writer->arrangement->steps[index];
    return index + 1 < writer->end && step->padding_bytes == 0 ? step[1].block : ASM_NONE;
}

static void write_branch(Writer *writer, const AsmStep *step, unsigned following)
{
    const Isa isa = writer->assembly->isa;
    const AsmBlock *block = &writer->function->blocks[step->block];
    const AsmLine *branch = &writer->assembly->lines[block->exit];
    const bool taken_follows = following != ASM_NONE && block->taken == following;
    introduce(writer, branch);
    if (block->next == ASM_NONE || block->next == following) {
        asm_line_write(branch, writer->text);
    } else if (taken_follows || step->is_inverted) {
        isa_write_branch(isa, branch, true, writer->labels[block->next], writer->text);
        if (!taken_follows)
            isa_write_jump(isa, isa_destination(branch), writer->text);
    } else {
        asm_line_write(branch, writer->text);
        isa_write_jump(isa, writer->labels[block->next], writer->text);
    }
}

static void write_exit(Writer *writer, const AsmStep *step, unsigned following)
{
    const AsmBlock *block = &writer->function->blocks[step->block];
    const AsmLine *lines = writer->assembly->lines;
    asm_write_inline_mark(&writer->is_inline, false, writer->text);
    if (block->exit == ASM_NONE) {
        if (block->next == ASM_NONE || block->next == following)
            return;
        if (writer->function->blocks[block->next].start != ASM_NONE)
            enter_unwind(writer, &lines[writer->function->blocks[block->next].start]);
        isa_write_jump(writer->assembly->isa, writer->labels[block->next], writer->text);
    } else if (lines[block->exit].flow == FLOW_BRANCH) {
        write_branch(writer, step, following);
    } else if (lines[block->exit].flow == FLOW_JUMP &&
               (following == ASM_NONE || block->taken != following || !step[1].is_realigned)) {
        introduce(writer, &lines[block->exit]);
        asm_line_write(&lines[block->exit], writer->text);
    }
}

static void write_labels(const Writer *writer, const AsmStep *step)
{
    const Assembly *assembly = writer->assembly;
    const AsmBlock *block = &writer->function->blocks[step->block];
    for (unsigned position = block->first; position < block->end; position++) {
        const unsigned index = asm_function_line(writer->function, position);
        const AsmLine *line = &assembly->lines[index];
        if (index == block->start)
            break;
        if (line->kind == ASM_LABEL ? !step->is_copy && assembly->symbols[assembly_find(assembly, line->name)].is_needed
                                    : line->kind == ASM_ALIGN && !step->is_realigned)
            asm_line_write(line, writer->text);
    }
    if (!step->is_copy && !block->label && writer->labels[step->block])
        g_string_append_printf(writer->text, "%s:\n", writer->labels[step->block]);
}

static void write_body(Writer *writer, const AsmStep *step)
{
    const AsmBlock *block = &writer->function->blocks[step->block];
    for (unsigned position = block->first; position < block->end; position++) {
        const unsigned index = asm_function_line(writer->function, position);
        const AsmLine *line = &writer->assembly->lines[index];
        if (index < block->start || index > block->last ||
            (index == block->exit && (line->flow == FLOW_BRANCH || line->flow == FLOW_JUMP)))
            continue;
        if (line->kind == ASM_INSTRUCTION || line->kind == ASM_DATA || (line->is_inline && line->kind != ASM_LOC)) {
            introduce(writer, line);
            asm_line_write(line, writer->text);
        } else if (line->kind == ASM_ALIGN && !step->is_realigned) {
            asm_line_write(line, writer->text);
        }
    }
}

static void write_step(Writer *writer, unsigned index)
{
    const AsmArrangement *arrangement = writer->arrangement;
    const AsmStep *step = &arrangement->steps[index];
    if (step->is_realigned && step->alignment > 0 && step->most_skip > 0 && index > 0)
        g_string_append_printf(writer->text, "\t.p2align %u,,%u\n", step->alignment, step->most_skip);
    if (asm_step_is_marked(arrangement, index))
        g_string_append_printf(writer->text, "%s.%u:\n", arrangement->mark, index);
    write_labels(writer, step);
    write_body(writer, step);
    write_exit(writer, step, follower(writer, index));
    if (step->padding_bytes == 0)
        return;
    if (arrangement->mark)
        g_string_append_printf(writer->text, "%s.%u.end:\n", arrangement->mark, index);
    isa_write_padding(writer->assembly->isa, step->padding_bytes, writer->text);
}

/* Returns whether the function has a frame. */
static bool write_frame_header(const Writer *writer)
{
    bool has_frame = false;
    for (unsigned position = 0; position < writer->function->lines->len; position++) {
        const AsmLine *line = &writer->assembly->lines[asm_function_line(writer->function, position)];
        if (!unwind_is_header(line))
            continue;
        has_frame = true;
        if (g_str_equal(line->name, ".cfi_lsda"))
            g_string_append_printf(writer->text, "\t.cfi_lsda %.*s, %s.table\n", (int)strcspn(line->operands, ","),
                                   line->operands, writer->name);
        else
            asm_line_write(line, writer->text);
    }
    return has_frame;
}

static void write_part(Writer writer, unsigned first, const char *symbol, const char *pad_base)
{
    const AsmArrangement *arrangement = writer.arrangement;
    GString *text = writer.text;
    g_autoptr(GArray) call_sites = g_array_new(false, false, sizeof(unsigned));
    writer.call_sites = call_sites;
    writer.loc = writer.call_site = ASM_NONE;
    g_string_append_printf(text, "\t.section %s\n\t.balign %u\n",
                           first == 0 ? arrangement->hot_section : arrangement->cold_section,
                           MAX(first == 0 ? 1U << arrangement->alignment : 1, isa_granule(writer.assembly->isa)));
    if (first > 0)
        g_string_append_printf(text, "\t.type %s, %%function\n%s:\n", symbol, symbol);
    g_string_append_printf(text, "%s:\n", writer.name);
    const bool has_frame = write_frame_header(&writer);
    for (unsigned i = first; i < writer.end; i++)
        write_step(&writer, i);
    enter_call_site(&writer, ASM_NONE);
    g_string_append_printf(text, "%s\t.size %s, .-%s\n", has_frame ? "\t.cfi_endproc\n" : "", symbol, symbol);
    if (!writer.function->exceptions.call_sites)
        return;
    g_string_append_printf(text, "\t.section %s\n", arrangement->table_section);
    exceptions_write(writer.assembly, writer.function, &(ExceptionRegion){writer.name, pad_base, call_sites}, text);
}

/* Only a block that is fallen into from somewhere else than just before it is jumped to anew. */
static GPtrArray *label_blocks(const AsmFunction *function, const AsmArrangement *arrangement, const char *stem)
{
    GPtrArray *labels = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(labels, (int)function->block_count);
    for (unsigned i = 0; i < arrangement->count; i++) {
        const AsmStep *step = &arrangement->steps[i];
        const unsigned next = function->blocks[step->block].next;
        const bool follows = i + 1 < arrangement->count && i + 1 != arrangement->hot_count && step[1].block == next &&
                             step->padding_bytes == 0;
        if (next == ASM_NONE || follows || labels->pdata[next])
            continue;
        const char *own = function->blocks[next].label;
        labels->pdata[next] = own ? g_strdup(own) : g_strdup_printf("%s.block%u", stem, next);
    }
    return labels;
}

static bool has_cold_pads(const AsmFunction *function, const AsmArrangement *arrangement)
{
    for (unsigned i = arrangement->hot_count; i < arrangement->count; i++)
        if (function->blocks[arrangement->steps[i].block].is_landing_pad)
            return true;
    return false;
}

void asm_function_write(const Assembly *assembly, const AsmFunction *function, const AsmArrangement *arrangement,
                        GString *text)
{
    g_autofree char *hot = g_strdup_printf(".Lhot%td", function - assembly->functions);
    g_autofree char *cold = g_strdup_printf(".Lcold%td", function - assembly->functions);
    g_autoptr(GPtrArray) labels = label_blocks(function, arrangement, hot);
    const char *pad_base = has_cold_pads(function, arrangement) ? cold : hot;
    if (function->dialect != ASM_NONE)
        asm_line_write(&assembly->lines[function->dialect], text);
    Writer writer = {assembly, function, arrangement, text, (char **)labels->pdata, hot, .end = arrangement->hot_count};
    write_part(writer, 0, function->name, pad_base);
    if (arrangement->hot_count == arrangement->count)
        return;

    /* Nothing may lead to the cold part, and --gc-sections would then drop it. */
    g_string_append_printf(text, "\t.section %s\n\t.reloc %s, %s, %s\n", arrangement->hot_section, hot,
                           assembly->isa == ISA_X86_64 ? "R_X86_64_NONE" : "R_AARCH64_NONE", cold);
    g_autoptr(GString) symbol = g_string_new(function->name);
    g_string_insert(symbol, (gssize)symbol->len - (function->name[0] == '"'), ".split");
    writer.name = cold;
    writer.end = arrangement->count;
    write_part(writer, arrangement->hot_count, symbol->str, pad_base);
}
