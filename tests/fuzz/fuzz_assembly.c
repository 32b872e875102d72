/* Reads assembly, and then does to it what layout and profile do. */
#include "assembly/arrange.h"
#include "assembly/edit.h"
#include "assembly/reach.h"
#include "fuzz/fuzz.h"
#include "trace/probe/probe.h"

static void arrange(const Assembly *assembly, const AsmFunction *function, AsmEdit *edit)
{
    g_autoptr(GArray) steps = asm_steps_as_compiled(function);
    const AsmArrangement arrangement = {.steps = (const AsmStep *)steps->data,
                                        .count = steps->len,
                                        .hot_count = (steps->len + 1) / 2,
                                        .hot_section = ".text.hot",
                                        .cold_section = ".text.cold",
                                        .table_section = ".gcc_except_table"};
    if (asm_steps_fault(assembly, function, arrangement.steps, arrangement.count, arrangement.hot_count))
        return;
    asm_edit_drop_function(edit, function);
    asm_function_write(assembly, function, &arrangement, asm_edit_end(edit));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = assembly_file_text(fuzz_file(data, size), NULL);
    const Isa isa = strstr(text, "%r") ? ISA_X86_64 : ISA_AARCH64;
    g_autoptr(Assembly) assembly = assembly_read(text, isa);
    g_autoptr(AsmEdit) edit = asm_edit_new(assembly);
    for (unsigned f = 0; f < assembly->function_count; f++)
        if (!assembly->functions[f].fixed)
            arrange(assembly, &assembly->functions[f], edit);
    g_free(asm_keep_in_reach(asm_edit_write(edit), isa, NULL));
    g_free(probe_insert(text, isa, true, NULL));
    return 0;
}
