#include "assembly/reader.h"
#include "base/files.h"

#include <string.h>

char *assembly_file_text(const char *path, GError **error)
{
    size_t bytes = 0;
    char *text = file_read(path, G_MAXINT, &bytes, error);
    for (char *end = text; text && (end += strlen(end)) < text + bytes;)
        *end = ' ';
    return text;
}

Assembly *assembly_read(const char *text, Isa isa)
{
    Assembly *assembly = g_new(Assembly, 1);
    *assembly = (Assembly){
        .isa = isa,
        .symbol_numbers = g_hash_table_new(g_str_hash, g_str_equal),
        .strings = g_string_chunk_new(4096),
        .memory = g_ptr_array_new_with_free_func(g_free),
    };
    read_lines(assembly, text);
    read_sections(assembly);
    read_symbols(assembly);
    read_functions(assembly);
    for (unsigned i = 0; i < assembly->function_count; i++) {
        read_unwind(assembly, &assembly->functions[i]);
        read_exceptions(assembly, &assembly->functions[i]);
    }
    read_blocks(assembly);
    return assembly;
}

void assembly_free(Assembly *assembly)
{
    if (!assembly)
        return;
    for (unsigned i = 0; i < assembly->function_count; i++) {
        g_array_unref(assembly->functions[i].lines);
        g_clear_pointer(&assembly->functions[i].exceptions.call_sites, g_array_unref);
    }
    g_hash_table_unref(assembly->symbol_numbers);
    g_string_chunk_free(assembly->strings);
    g_ptr_array_unref(assembly->memory);
    g_free(assembly);
}

void *assembly_keep(Assembly *assembly, void *memory)
{
    g_ptr_array_add(assembly->memory, memory);
    return memory;
}

void function_fix(AsmFunction *function, const char *reason)
{
    if (!function->fixed)
        function->fixed = reason;
}
