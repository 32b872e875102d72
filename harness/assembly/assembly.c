#include "assembly/reader.h"
#include "base/files.h"

#include <string.h>

/* For the source ./a.c, clang writes `.file 1 "." "a.c"`. Its own assembler takes that for file 0, and then knows no
 * file 1, unless it is spelled "./a.c". */
static void join_current_folder(char *text)
{
    static const char apart[] = " \".\" \"", joined[] = "   \"./";
    for (char *at = text; (at = strstr(at, "\n\t.file\t"));) {
        at += strlen("\n\t.file\t");
        at += strspn(at, "0123456789");
        if (strncmp(at, apart, strlen(apart)) == 0)
            memcpy(at, joined, sizeof joined - 1);
    }
}

char *assembly_file_text(const char *path, GError **error)
{
    size_t bytes = 0;
    char *text = file_read(path, G_MAXINT, &bytes, error);
    for (char *end = text; text && (end += strlen(end)) < text + bytes;)
        *end = ' ';
    if (text)
        join_current_folder(text);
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
